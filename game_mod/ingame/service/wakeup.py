"""Wakes the tasks that wait on the I/O thread when something has happened on any thread."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import trio

Result = TypeVar("Result")


class Wakeup:
    def __init__(self) -> None:
        self._token: trio.lowlevel.TrioToken | None = None
        self._event = trio.Event()
        self.has_ended = False

    def attach(self) -> None:
        """Call this on the I/O thread, before anything waits."""
        self._event = trio.Event()
        self._token = trio.lowlevel.current_trio_token()

    def notify(self) -> None:
        if self._token is not None:
            with suppress(trio.RunFinishedError):
                self._token.run_sync_soon(self._wake_all, idempotent=True)

    def end(self) -> None:
        """End every current and future wait. Call this on the I/O thread."""
        self.has_ended = True
        self._wake_all()

    async def next(self) -> None:
        await self._event.wait()

    async def until(self, check: Callable[[], Result | None], deadline: float) -> Result | None:
        # Most reads need no wait, and setting a deadline costs more than the rest of such a read.
        if (result := check()) is not None:
            return result
        with trio.move_on_at(deadline):
            while (result := check()) is None and not self.has_ended:
                await self._event.wait()
            return result
        return None

    def _wake_all(self) -> None:
        self._event.set()
        self._event = trio.Event()
