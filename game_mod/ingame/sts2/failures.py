"""Notes each failed read and proof, with the details needed to reproduce it in the simulator."""

import logging
from collections import Counter

from game_mod.ingame.core.host import Action
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import GameAccess
from game_mod.ingame.sts2.reader.query import TYPE_NAME, each, fields
from game_mod.ingame.sts2.screens.base import CURRENT_SCREEN
from game_mod.ingame.sts2.screens.controls import find

logger = logging.getLogger(__name__)

NODES = fields(
    screen=CURRENT_SCREEN / TYPE_NAME, nodes=CURRENT_SCREEN / find(sts2.Node) / each(TYPE_NAME)
)

# This is more failures than a report needs. Beyond it, the oldest are dropped.
_MOST = 32
_LONGEST_CAUSE = 400


class Failures:
    """The recent failures. Only the game thread notes them, but any thread may read `latest`."""

    def __init__(self, game: GameAccess) -> None:
        self._game = game
        self._noted: dict[str, str] = {}
        self.latest: tuple[str, ...] = ()

    def note_reads(self) -> None:
        """Note the getters that have thrown since the last call."""
        for cause in sorted(self._game.thrown):
            self._note_read(_in_short(f"read_failed: {cause}"))
        self._game.thrown.clear()

    def note_unknown_outcome(self, action: Action, cause: str) -> None:
        """The screen is left to the stall that is noted for the same action."""
        failure = _in_short(f"proof_failed: {action.id}: {cause}")
        self._keep(failure, failure)

    def _note_read(self, failure: str) -> None:
        # A failure first seen between two screens is noted again once a screen can be named.
        if failure in self._noted and not self._noted[failure].endswith("screens)"):
            return
        seen = self._game.reader(NODES).read()
        nodes = ", ".join(f"{n} {name}" for name, n in Counter(seen.get("nodes") or ()).items())
        where = f"on {seen['screen']}, with {nodes or 'no nodes'}" if seen.get("screen") else None
        if failure in self._noted and not where:
            return
        self._keep(failure, f"{failure} ({where or 'between two screens'})")
        logger.warning("%s. Please report it with `game-mod selftest`.", self._noted[failure])

    def _keep(self, failure: str, text: str) -> None:
        self._noted[failure] = text
        self._noted = dict(list(self._noted.items())[-_MOST:])
        self.latest = tuple(self._noted.values())


def _in_short(failure: str) -> str:
    return " ".join(failure.split())[:_LONGEST_CAUSE].encode(errors="replace").decode()
