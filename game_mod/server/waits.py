"""Lets requests wait for what the game thread does."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

import trio

from game_mod.core.admission import RefusalError
from game_mod.core.assembly import Core
from game_mod.core.operation import Operation, Reason
from game_mod.core.snapshots import UnreadableError
from game_mod.profiles.route import GameReceipt, GameSnapshot
from game_mod.sts2.model import Observation

Result = TypeVar("Result")

# AI-Ascension's gateway gives up on an exchange after 5 s.
HOLD_SECONDS = 4.0
# The ledger has a clock of its own.
_CLOCK_SLACK = 0.02


class Changes:
    """Carries "something happened" from any thread to the tasks that wait on the I/O thread."""

    def __init__(self) -> None:
        self._token: trio.lowlevel.TrioToken | None = None
        self._event = trio.Event()
        self.has_ended = False

    def attach(self) -> None:
        """Call on the I/O thread, before anything waits."""
        self._event = trio.Event()
        self._token = trio.lowlevel.current_trio_token()

    def notify(self) -> None:
        if self._token is not None:
            with suppress(trio.RunFinishedError):
                self._token.run_sync_soon(self._wake_all, idempotent=True)

    def end(self) -> None:
        """On the I/O thread: end every wait, now and from now on."""
        self.has_ended = True
        self._wake_all()

    async def until(self, check: Callable[[], Result | None], deadline: float) -> Result | None:
        # Most reads need no wait, and a deadline costs more than all else that they do.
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


class RequestWaits:
    """The `Waits` of one request."""

    def __init__(self, core: Core[Observation], changes: Changes) -> None:
        self._core = core
        self._changes = changes
        self._deadline = trio.current_time() + HOLD_SECONDS

    @property
    def is_ending(self) -> bool:
        return self._changes.has_ended

    def allow(self, seconds: float) -> None:
        self._deadline = trio.current_time() + seconds

    async def until(self, check: Callable[[], Result | None]) -> Result | None:
        return await self._changes.until(check, self._deadline)

    async def pause(self, seconds: float) -> None:
        await self._changes.until(lambda: None, min(self._deadline, trio.current_time() + seconds))

    async def snapshot(self) -> GameSnapshot | None:
        try:
            return await self.until(self._core.snapshots.read)
        except UnreadableError:
            return None

    async def outcome(
        self, operation: Operation[Observation], seconds: float | None = None
    ) -> GameReceipt:
        deadline = self._deadline
        if seconds is not None:
            deadline = min(deadline, trio.current_time() + seconds)
        # With frames stopped, nobody else would withdraw it when its time to start is up.
        start_by = trio.current_time() + self._core.ledger.time_to_start(operation) + _CLOCK_SLACK
        for moment in (min(start_by, deadline), deadline):
            await self._changes.until(lambda: operation.receipt.is_final or None, moment)
            self._core.ledger.expire()
        return operation.receipt

    async def result(self, errand: Future[Result]) -> Result:
        await self.until(lambda: errand.done() or None)
        if errand.cancel():
            remedy = "It never ran. See that the game is running."
            raise RefusalError(504, Reason.EXPIRED, remedy, message="The game gave no frame.")
        if not errand.done():
            raise RefusalError(504, "main_thread_outcome_unknown", "Read the state.")
        try:
            return errand.result()
        except RefusalError:
            raise
        except Exception as error:
            remedy = f"The game threw {type(error).__name__}. Read the state."
            raise RefusalError(503, "main_thread_outcome_unknown", remedy) from error
