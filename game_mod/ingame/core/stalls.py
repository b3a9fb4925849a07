"""Follows whether play is stalled, and on which condition."""

import logging
from collections.abc import Callable
from typing import Literal, NamedTuple

from game_mod.ingame.core.host import Action, Unmet

logger = logging.getLogger(__name__)

StallKind = Literal["not_at_rest", "never_quiet", "nothing_offered", "unproven", "action_failed"]


class Stall(NamedTuple):
    kind: StallKind
    unmet: Unmet
    action: Action | None = None
    """The action whose outcome is unknown because of this."""
    account: str = ""
    """What became of that action."""


class StallWatch:
    """Only the game thread may call it."""

    def __init__(self) -> None:
        self.on_change: Callable[[Stall | None], None] = lambda _: None
        """This is called on the game thread with each new stall, and with None when it is over."""
        self._current: tuple[StallKind, str] | None = None
        self._outlasts_changes = False

    def note(self, stall: Stall, *, keeps_changing: bool = False) -> None:
        """Call this while the stall lasts. If the game `keeps_changing`, no change ends it."""
        self._outlasts_changes = keeps_changing
        if stall.action or self._current != (stall.kind, stall.unmet.condition):
            self._current = (stall.kind, stall.unmet.condition)
            self._tell(stall)

    def note_change(self) -> None:
        if self._current and not self._outlasts_changes:
            self.end()

    def end(self) -> None:
        if self._current:
            self._current = None
            self._tell(None)

    def _tell(self, stall: Stall | None) -> None:
        try:
            self.on_change(stall)
        except Exception:
            logger.exception("callback_failed: a stall could not be described. Report this.")
