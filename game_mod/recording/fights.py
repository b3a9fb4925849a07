"""Finds the fights of a run in its states, as it is played or in its recording. It does no I/O."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from game_mod.protocol.messages import State
from game_mod.protocol.model import Ending, Kind, Observation
from game_mod.protocol.text.labels import name_of
from game_mod.recording import states
from game_mod.recording.file import Recording


class FightSummary(NamedTuple):
    """None is what the game did not show."""

    act: int | None
    floor: int | None
    kind: str | None
    """The kind of the room, such as `elite`."""
    enemies: tuple[str, ...]
    """The names of those that were there at the first decision, sorted."""
    hp_before: int | None
    """The health at the first decision."""
    hp_after: int | None
    """The health at the first decision after the fight, or else at the last one in it."""
    max_hp: int | None
    first_decision: int
    """The number that the first action in the fight has in a recording."""
    decisions: int = 0
    turns: int | None = None
    """The last turn in which the player had a decision."""
    cards_played: int = 0
    potions_used: int = 0
    outcome: Literal["won", "lost", "unfinished"] = "unfinished"
    """A fight is won if the run goes on after it, also if the enemies have fled."""


class FightFinder:
    """Follows one run, from the action that starts it."""

    def __init__(self) -> None:
        self.fights: list[FightSummary] = []
        self._is_fighting = False
        self._decisions = 0

    def see(self, action: str, after: State | None) -> None:
        """Take an action's id, and the state that followed it if that is known."""
        self._decisions += 1
        kind = action.partition("/")[0]
        # These leave a fight without ending it. If it comes again, it is another one.
        self._is_fighting &= kind not in (Kind.RESTORE, Kind.SAVE_QUIT, Kind.ABANDON_RUN)
        if self._is_fighting:
            fight = self.fights[-1]
            self.fights[-1] = fight._replace(
                decisions=fight.decisions + 1,
                cards_played=fight.cards_played + (kind == Kind.PLAY_CARD),
                potions_used=fight.potions_used + (kind == Kind.USE_POTION),
            )
        if after:
            self.look(after)

    def look(self, state: State) -> None:
        """Take the latest state, also if it has come without an action."""
        if self._is_fighting:
            self._follow(state.observation)
        if not self._is_fighting:
            self._begin(state.observation)

    def _begin(self, seen: Observation) -> None:
        run, fight = seen.run, seen.fight
        # The fight in which the player has died is still there beneath the ending.
        if run and fight and not isinstance(seen.screen, Ending):
            enemies = tuple(sorted(map(name_of, fight.enemies or ())))
            place, health = (run.act, run.floor, run.room), (run.hp, run.hp, run.max_hp)
            begun = FightSummary(*place, enemies, *health, self._decisions + 1, turns=fight.turn)
            self.fights.append(begun)
            self._is_fighting = True

    def _follow(self, seen: Observation) -> None:
        run, fight = seen.run, self.fights[-1]
        if isinstance(seen.screen, Ending):
            fight = fight._replace(outcome="won" if seen.screen.won else "lost")
        elif run and seen.fight and run.floor == fight.floor:
            fight = fight._replace(turns=seen.fight.turn)
        elif run:
            fight = fight._replace(outcome="won")
        self.fights[-1] = fight._replace(hp_after=run.hp) if run else fight
        self._is_fighting = run is not None and fight.outcome == "unfinished"


def fights_of(steps: Iterable[tuple[str, State | None]]) -> list[FightSummary]:
    """Each step is an action's id and the state after it. The first action starts the run."""
    finder = FightFinder()
    for action, after in steps:
        finder.see(action, after)
    return finder.fights


def fights_in(recording: Recording) -> list[FightSummary]:
    """A recording without states shows none. Raises `ToolError` if its states are damaged."""
    actions = (decision.action for decision in recording.decisions)
    return fights_of(zip(actions, states.unpack(recording), strict=True))
