"""Tells the local player's actions from the allies', in the one queue that a co-op run has."""

from collections.abc import Callable

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, GameAccess, Ref
from game_mod.ingame.sts2.reader.query import TYPE_NAME, all_of, fields
from game_mod.ingame.sts2.state.run import is_queue_idle

_ACTION = fields(name=TYPE_NAME, owner=sts2.GameAction.OwnerId, state=sts2.GameAction.State)
NEEDS = all_of(_ACTION, sts2.ActionQueueSet.ActionEnqueued)

# This is more actions than four players queue in a frame.
_MOST_WAITING = 64
_OVER = ("Finished", "Canceled")


class OwnActions:
    """On a client the action that we hand to the game never runs.

    It goes to the host, and a copy comes back and is queued. So our action is known by its owner
    and its type as it enters the queue.
    """

    def __init__(self, game: GameAccess) -> None:
        self._listener = game.listener(sts2.ActionQueueSet.ActionEnqueued, _MOST_WAITING)
        self._reader = game.reader(_ACTION)
        self._unfinished: list[Ref] = []
        self._expected: tuple[str, list[Ref]] = ("", [])

    @property
    def is_busy(self) -> bool:
        return bool(self._unfinished)

    def start(self, queue: Ref) -> None:
        self._listener.start(queue)
        self._unfinished = []

    def catch_up(self, me: int, run: Fields | None) -> None:
        name, found = self._expected
        for action in self._listener.take():
            seen = self._reader.read(action)
            if seen.get("owner") == me:
                self._unfinished.append(action)
                if seen["name"] == name and not found:
                    found.append(action)
        # An action that the game drops without a word must not keep us busy for ever.
        left = () if is_queue_idle(run) else self._unfinished
        self._unfinished = [one for one in left if self._reader.read(one).get("state") not in _OVER]

    def expect(self, name: str) -> Callable[[], Ref | None]:
        """Return a function that gives our next action of this type, once it has been queued."""
        found: list[Ref] = []
        self._expected = (name, found)
        return lambda: found[0] if found else None
