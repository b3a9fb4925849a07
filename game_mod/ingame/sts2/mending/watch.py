"""Notices what shows only during play: a node path that is gone, or a subclass that lacks a member.

Play often goes on without it, with an action or a text the fewer, so nothing else would tell.
"""

import logging
import re

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.mending.expected import DUE, Due
from game_mod.ingame.sts2.reader.access import Fields, GameAccess, maybe
from game_mod.ingame.sts2.reader.query import HANDLE, TYPE_NAME, Query, fields, unless
from game_mod.ingame.sts2.screens import SCREENS
from game_mod.ingame.sts2.screens.base import QuickLook
from game_mod.ingame.sts2.screens.controls import NODE_NAME
from game_mod.protocol.mends import FILE, Lack

logger = logging.getLogger(__name__)

_ON_A_SUBCLASS = re.compile(r"this game has no (\S+) on (\S+)$")


def _if_gone(due: Due) -> Query:
    lookup = sts2.Node.GetNodeOrNull(due.path)
    return due.start / unless(lookup) / fields(handle=HANDLE, type=TYPE_NAME)


ABSENT = {
    one.name: one.node / fields(**{due.path.text: _if_gone(due) for due in DUE[one.name]})
    for one in SCREENS
    if one.name in DUE
}
"""For each screen, the node at which each path starts that leads nowhere."""


class LackWatch:
    """Only the game thread looks, but any thread may read `found` and `notes`."""

    def __init__(self, game: GameAccess) -> None:
        self._game = game
        self._readers = {name: game.reader(query) for name, query in ABSENT.items()}
        self._looked_at = -1
        self._known: set[object] = set()
        self._without_a_new_name: dict[str, int] = {}
        self.found: dict[str, Lack] = {}
        """Each lack by its message. The dict is replaced, and never changed."""
        self.notes: tuple[str, ...] = ()

    def look(self, now: QuickLook) -> None:
        """Call this only if the screen is at rest or has stalled, and so is not being built."""
        if now.reader.changes == self._looked_at:
            return
        self._looked_at = now.reader.changes
        for cause in self._game.lacked - self._known:
            self._note_member(cause)
        screen = now.screen.name if now.screen else ""
        if due := [one for one in DUE.get(screen, ()) if one.when(now.seen)]:
            absent = maybe(self._readers[screen].read) or {}
            for one in due:
                if start := absent.get(one.path.text):
                    self._note_path(screen, one, start)
                elif one.path.text in self._game.renames.paths:
                    self._check_mend(now, one)

    def _note_member(self, cause: str) -> None:
        self._known.add(cause)
        if lacked := _ON_A_SUBCLASS.search(cause):
            from game_mod.ingame.sts2.mending.lacks import Lacks

            lack = Lacks(self._game).of_member(lacked[1], lacked[2])
            self._note(f"member_missing: {lack.name} on the subclass {lacked[2]}", lack)

    def _note_path(self, screen: str, due: Due, start: Fields) -> None:
        path, place = due.path.text, (due.path.text, start["type"])
        if place in self._known or self._without_a_new_name.get(path) == start["handle"]:
            return
        from game_mod.ingame.sts2.mending.nearby import explain_path

        others = [one.path for one in DUE[screen] if one is not due]
        node = self._readers[screen].ref(start["handle"])
        lack = explain_path(self._game, node, due.path, others)
        if not due.is_sure and not lack.line:
            self._without_a_new_name[path] = start["handle"]
            return
        self._known.add(place)
        self._note(f"path_missing: {path} is gone from {start['type']}, and not just hidden", lack)
        if new := self._game.renames.paths.get(path):
            self._add_note(
                f"mend_not_found: {FILE} gives {new} for {path}, but {start['type']} has neither. "
                "Correct it, unless another screen needs it."
            )

    def _check_mend(self, now: QuickLook, due: Due) -> None:
        """Say so if the node that was found is the declared one."""
        assert now.screen
        path, place = due.path, (due.path.text, now.screen.name)
        if place in self._known or self._game.renames.paths[path.text].endswith(path.name):
            return
        named = fields(name=sts2.Node.GetNodeOrNull(path) / NODE_NAME)
        if (found := self._game.read_once(now.screen.node / due.start / named)) is not None:
            self._known.add(place)
            if found.get("name") == path.name:
                self._add_note(
                    f"mend_not_needed: {FILE} mends {path.text}, which the screen "
                    f"{now.screen.name} still has. Remove the line, unless another screen needs it."
                )

    def _note(self, cause: str, lack: Lack) -> None:
        self.found = self.found | {(message := f"{cause}. {lack.advice}"): lack}
        logger.warning("%s", message)

    def _add_note(self, note: str) -> None:
        self.notes += (note,)
        logger.warning("%s", note)
