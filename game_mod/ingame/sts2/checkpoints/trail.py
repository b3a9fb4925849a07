"""Remembers the actions since the game's latest save, and the states that they led to."""

from dataclasses import dataclass, replace
from functools import cached_property

from game_mod.ingame.core.host import Action, View
from game_mod.ingame.core.snapshots import Snapshot
from game_mod.protocol import projection
from game_mod.protocol.checkpoints import MOST_ACTIONS
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.model import Ending, Kind, Observation

Shown = Snapshot[Observation] | View[Observation]

_NEXT_ROOM = "Take one in the next room. A person's moves count while `game-mod record` runs."
_NOT_SAVED = ("The game has not saved this run.", "Start runs with `save` true, the default.")
_NOT_FOLLOWED = (
    "Since the game last saved, it has moved in a way that the mod could not follow.",
    _NEXT_ROOM,
)
_TOO_LONG = (f"More than {MOST_ACTIONS} actions were taken since the game last saved.", _NEXT_ROOM)
_LOADS = (Kind.CONTINUE_RUN, Kind.RESTORE, Kind.START_SCENARIO)


@dataclass(frozen=True, eq=False)
class Waypoint:
    """A decision, and the action that led to it."""

    action: Action
    shown: Shown
    reseeded: int | None = None
    """For the first decision after a save, the number of the latest reshuffle before that."""

    @property
    def observation(self) -> Observation:
        return self.shown.observation

    @cached_property
    def digest(self) -> str:
        """A digest costs more than a decision does, so it is computed only when it is needed."""
        return digest_of(self.shown)

    def shows(self, now: Shown) -> bool:
        return now is self.shown or digest_of(now) == self.digest


def digest_of(shown: Shown) -> str:
    return projection.digest(shown.observation, (action.id for action in shown.actions))


def _is_aside(shown: Shown) -> bool:
    return projection.way_past(shown.observation) is not None


class Trail:
    """Only the game thread may call the trail. Saves are named by the numbers of `SaveCounter`."""

    def __init__(self) -> None:
        self._points: list[Waypoint] = []
        """The first decision after the save and each one since, or none if that is not known."""
        self._save: int | None = None
        self._why_none = _NOT_FOLLOWED

    def add(
        self,
        before: Shown,
        action: Action,
        after: Shown,
        saves: tuple[int, int],
        reseeded: int | None,
    ) -> None:
        """Note an action that has settled. `saves` has the latest save before it and after it."""
        points = self._points
        if after.observation.run is None or after.observation.party:
            self.lose()
        elif saves[1] > saves[0] or action.kind in _LOADS:
            self._points, self._save = [Waypoint(action, after, reseeded)], saves[1]
        elif before.observation.run is None:
            self.lose(_NOT_SAVED)
        elif not points:
            return
        elif _is_aside(before):
            # What comes after it is credited to the action that it has interrupted.
            if _is_aside(points[-1].shown):
                points[-1] = replace(points[-1], shown=after)
        elif not points[-1].shows(before):
            # Closing what a person has opened, such as a dialog, leads back to the last decision.
            # If it does not, the next action or checkpoint finds that out.
            if not projection.may_be_a_persons(before.observation):
                self.lose()
        elif len(points) > MOST_ACTIONS:
            self.lose(_TOO_LONG)
        else:
            points.append(Waypoint(action, after))

    def lose(self, why: tuple[str, str] = _NOT_FOLLOWED) -> None:
        """Give no checkpoint until the next save."""
        self._points, self._why_none = [], why

    def up_to(self, now: Shown, save: int) -> tuple[Waypoint, ...]:
        """Return the way from the latest save to the present decision. Raises `ProblemError`."""
        seen = now.observation
        if seen.run is None or isinstance(seen.screen, Ending):
            raise refusal(409, "no_run", "No run is under way.", "Start one, or restore one.")
        if seen.party or seen.run.multiplayer:
            cause, remedy = "A co-op run has no checkpoints.", "Play alone."
            raise refusal(409, "multiplayer_unsupported", cause, remedy)
        if _is_aside(now):
            raise _unavailable("A tutorial or the pause menu is showing.", "Close it first.")
        if not self._points:
            raise _unavailable(*self._why_none)
        if save != self._save or not self._points[-1].shows(now):
            raise _unavailable(*_NOT_FOLLOWED)
        return tuple(self._points)


def _unavailable(cause: str, remedy: str) -> ProblemError:
    return refusal(409, "checkpoint_unavailable", cause, remedy)
