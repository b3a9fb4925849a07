"""An action, and the moments on either side of it, as a game or a recording tells of them."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from game_mod.protocol.messages import Player, State
from game_mod.protocol.model import Kind, Log, Run
from game_mod.protocol.projection import Summary, summarise
from game_mod.recording.glimpse import Glimpse

GOING_BACK = (Kind.RESTORE, Kind.CONTINUE_RUN)
"""A save holds a room as it was entered, so a run that is continued can go back too."""


class Move(NamedTuple):
    """An action that ran, or may have."""

    action: str
    note: str | None
    is_settled: bool
    by: Player = "program"

    @property
    def kind(self) -> str:
        return self.action.partition("/")[0]

    @property
    def is_a_leap(self) -> bool:
        """Whether what follows the action has nothing to do with what came before it."""
        return self.kind in (Kind.START_RUN, Kind.START_SCENARIO, *GOING_BACK)


@dataclass(frozen=True, eq=False)
class Moment:
    """A state, or else as much as a recording knows of one. That may be nothing."""

    state: State | None = None
    summary: Summary = field(default_factory=dict)
    glimpse: Glimpse | None = None

    @classmethod
    def of(cls, state: State | None, summary: Summary | None = None) -> Self:
        if state:
            return cls(state, summarise(state.observation), Glimpse.of(state))
        return cls(None, summary or {}, Glimpse.of_summary(summary or {}))

    @property
    def log(self) -> Log:
        return self.state.observation.log if self.state else ()

    @property
    def generation(self) -> int:
        return self.state.generation if self.state else -1

    @property
    def boot(self) -> str | None:
        """Differs with each start of the game."""
        return self.state.state_id.partition(":")[0] if self.state else None

    @property
    def run(self) -> Run | None:
        return self.state.observation.run if self.state else None

    @property
    def floor(self) -> int | None:
        return self.glimpse.floor if self.glimpse else None

    @property
    def hp(self) -> int | None:
        return self.glimpse.hp if self.glimpse else None

    @property
    def fallen(self) -> Glimpse | None:
        """The glimpse, if the player has fallen and the allies fight on."""
        seen = self.glimpse
        return seen if seen and seen.hp == 0 and seen.enemies and self.waits_for_allies else None

    @property
    def waits_for_allies(self) -> bool:
        return bool(self.state and self.state.observation.party and not self.state.actions)


def place_of(before: Moment, after: Moment) -> float:
    """Order a game's decisions by generation, also those whose outcome is unknown."""
    return after.generation if after.state else before.generation + 0.5
