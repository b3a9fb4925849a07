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
_LONGEST_CAUSE = 300


class Failures:
    """The recent failures. Only the game thread notes them, but any thread may read `latest`."""

    def __init__(self, game: GameAccess) -> None:
        self._game = game
        self._noted: dict[str, str] = {}
        self.latest: tuple[str, ...] = ()

    def note_reads(self) -> None:
        """Note the getters that have thrown since the last call."""
        for cause in sorted(self._game.thrown):
            self._note(f"read_failed: {cause}")
        self._game.thrown.clear()

    def note_unknown_outcome(self, action: Action, cause: str) -> None:
        self._note(f"proof_failed: {action.id}: {cause}")

    def _note(self, failure: str) -> None:
        failure = " ".join(failure.split())[:_LONGEST_CAUSE].encode(errors="replace").decode()
        # A failure first seen between two screens is noted again once a screen can be named.
        if failure in self._noted and not self._noted[failure].endswith("screens)"):
            return
        seen = self._game.reader(NODES).read()
        nodes = ", ".join(f"{n} {name}" for name, n in Counter(seen.get("nodes") or ()).items())
        where = f"on {seen['screen']}, with {nodes or 'no nodes'}" if seen.get("screen") else None
        if failure in self._noted and not where:
            return
        self._noted[failure] = f"{failure} ({where or 'between two screens'})"
        self._noted = dict(list(self._noted.items())[-_MOST:])
        self.latest = tuple(self._noted.values())
        logger.warning("%s. Please report it with `game-mod selftest`.", self._noted[failure])
