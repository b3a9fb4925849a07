"""Has the shim call Python inside one of the game's events."""

import json
import logging
from collections.abc import Callable
from typing import Any

from cffi import FFI

from game_mod.ingame.sts2.reader.access import Fields, GameAccess, Ref
from game_mod.ingame.sts2.reader.query import Member, Query

logger = logging.getLogger(__name__)

_ffi = FFI()


class Alarm:
    """It stays silent for an argument of which `concern` gives null."""

    _hear: Callable[[Fields, Ref], None]

    def __init__(self, game: GameAccess, event: Member, concern: Query) -> None:
        self._compiled = game.alarm(event, concern)
        self._function: Any = _ffi.callback("void(void)", self._ring)

    def turn_on(self, hear: Callable[[Fields, Ref], None]) -> None:
        """`hear` gets the description of the event's last argument, and that argument.

        Turn the alarm off before it is freed, or the game would call a function that has gone.
        """
        self._hear = hear
        self._compiled.Handler = int(_ffi.cast("uintptr_t", self._function))

    def turn_off(self) -> None:
        self._compiled.Handler = 0

    def attach(self, owner: Ref) -> None:
        """Listen to this object too. Call this on the game thread only."""
        self._compiled.Attach(owner)

    def _ring(self) -> None:
        try:
            description = json.loads(self._compiled.Description, object_hook=Fields)
            self._hear(description, self._compiled.Argument)
        except Exception:
            logger.exception("callback_failed: an input of the person was lost. Report this.")
