"""Reads, waits, acts, cancels and leases. Everything here runs on the I/O thread."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import trio

from game_mod.ingame.core.aftermath import EarlyDecision
from game_mod.ingame.core.assembly import Core
from game_mod.ingame.core.controls import Advice
from game_mod.ingame.core.fence import FencedError
from game_mod.ingame.core.ledger import ConflictError, key_of
from game_mod.ingame.core.operation import Operation, Reason, Stage, Submission
from game_mod.ingame.core.queue import QueueClosedError, QueueFullError
from game_mod.ingame.core.receipts import StorageError
from game_mod.ingame.core.snapshots import UnreadableError
from game_mod.ingame.service.events import Deliver, Listeners, follow_events
from game_mod.ingame.service.plans import PLAN_PROFILE, Plans, Progress
from game_mod.ingame.service.values import GameReceipt, GameSnapshot
from game_mod.ingame.service.wakeup import Wakeup
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.lease import Lease, TimeLimits
from game_mod.protocol.model import Observation

Result = TypeVar("Result")

# How long a request may wait unless it says otherwise. AI-Ascension's gateway gives up after 5 s.
HOLD_SECONDS = 4.0
# When a request's own wait is over, this much time is added for the look that answers it.
_LOOK_SECONDS = 1.0
# The ledger has a clock of its own, which may be a little behind trio's.
_CLOCK_SLACK = 0.02
# An outcome that nobody has been told is stored within this time. Until then a plan can store it
# together with its next step, in one transaction.
_UNTOLD_SECONDS = 0.05
_NO_LIMITS = TimeLimits()
_REFUSALS = (FencedError, QueueFullError, QueueClosedError, StorageError)


@dataclass(frozen=True)
class Statistics:
    """The mod's current status. Collecting it never waits for the game thread."""

    latest: GameSnapshot | None
    is_readable: bool
    obstacle: str
    storage_fault: str | None
    is_leased: bool
    queue_depth: int
    outcomes: Mapping[Stage, int]
    early_count: int
    early_decisions: Sequence[EarlyDecision[Observation]]
    frame_cost_counts: Sequence[int]
    frame_cost_total: float


class Service:
    def __init__(self, core: Core[Observation], wakeup: Wakeup) -> None:
        self._core = core
        self._wakeup = wakeup
        self._shared_calls: dict[str, Future[Any]] = {}
        self._listeners = Listeners()
        self.plans = Plans(core, partial(_outcome, core, wakeup))
        self.tasks = (self._keep_saving, self._keep_taking_advice, self.plans.run)
        """Each of these must run beside the requests, until it is cancelled."""

    @contextmanager
    def call(self, limits: TimeLimits = _NO_LIMITS) -> Iterator["ServiceCall"]:
        """Wrap one request. The core's refusals leave the block as `ProblemError`.

        Whatever the request is about to be told is stored before the block ends.
        """
        try:
            yield ServiceCall(self, limits)
        except _REFUSALS as error:
            raise _explain(error) from error
        except ConflictError:
            cause = "That operation id was used for a different request."
            raise refusal(409, "operation_conflict", cause, "Use a new id.") from None
        finally:
            self._core.ledger.save()

    async def _keep_saving(self) -> None:
        """Store the outcomes that no request is waiting for."""
        while True:
            self._core.ledger.save()
            await self._wakeup.next()
            await trio.sleep(_UNTOLD_SECONDS)

    async def _keep_taking_advice(self) -> None:
        """Submit what the person has asked for. The game thread must not wait for the journal."""
        while advice := await self._wakeup.until(self._core.controls.take_due, math.inf):
            with suppress(*_REFUSALS):
                self._core.ledger.submit_step(advice.key, advice.submission, advice.handovers)


class ServiceCall:
    """What one request can ask of the game. All its waits end at one deadline.

    A caller without a lease gives None for it, and can act only while no lease is bound.
    """

    def __init__(self, service: Service, limits: TimeLimits) -> None:
        self._core = service._core
        self._wakeup = service._wakeup
        self._shared_calls = service._shared_calls
        self._listeners = service._listeners
        self._plans = service.plans
        self._limits = limits
        self._deadline = trio.current_time() + HOLD_SECONDS

    def allow(self, seconds: float) -> None:
        """Move the deadline to this many seconds from now."""
        self._deadline = trio.current_time() + seconds

    async def pause(self, seconds: float) -> None:
        await self._wakeup.until(lambda: None, min(self._deadline, trio.current_time() + seconds))

    async def give_way(self) -> None:
        """Let frames and other requests go first, in the middle of a long computation."""
        await trio.lowlevel.checkpoint()

    # Reading

    @property
    def latest(self) -> GameSnapshot | None:
        """The last snapshot that was published. It may be old."""
        return self._core.snapshots.latest

    def is_current(self, generation: int, state_id: str | None = None) -> bool:
        """Whether an action on this state would not be stale, as of the latest snapshot."""
        return self.latest is not None and self._core.snapshots.is_current(generation, state_id)

    async def read(self) -> GameSnapshot | None:
        """Return the current snapshot, or None if the game is unreadable or gives no frame."""
        try:
            return await self._wakeup.until(self._core.snapshots.read, self._deadline)
        except UnreadableError:
            return None

    async def read_anyway(self) -> GameSnapshot | None:
        """Read as `read` does, even if the request has used up its time."""
        self.allow(_LOOK_SECONDS)
        return await self.read()

    async def read_when(self, is_wanted: Callable[[GameSnapshot], bool]) -> GameSnapshot | None:
        """Return the first snapshot that is wanted, or the current one if time runs out."""

        def check() -> GameSnapshot | None:
            snapshot = self.ask_for_a_look()
            return snapshot if snapshot and is_wanted(snapshot) else None

        with self._core.feed.following():
            if snapshot := await self._wakeup.until(check, self._deadline):
                return snapshot
        return await self.read_anyway()

    def ask_for_a_look(self) -> GameSnapshot | None:
        """Have the game thread look, without waiting. Gives the snapshot if it is current."""
        with suppress(UnreadableError):
            return self._core.snapshots.read()
        return None

    def require_room_to_listen(self, *, is_player: bool) -> None:
        self._listeners.require_room(is_player=is_player)

    async def follow_events(self, last_id: str, deliver: Deliver, *, is_player: bool) -> None:
        """Deliver each state and outcome after `last_id`.

        It ends when the game shuts down, or when a player needs this spectator's place.
        """
        with self._listeners.place(is_player=is_player):
            await deliver("", None)
            await follow_events(self._core, self._wakeup, self.read_anyway, last_id, deliver)

    def statistics(self) -> Statistics:
        snapshots, ledger = self._core.snapshots, self._core.ledger
        dispatcher = self._core.dispatcher
        return Statistics(
            latest=snapshots.latest,
            is_readable=snapshots.is_readable,
            obstacle=snapshots.obstacle,
            storage_fault=str(ledger.storage_fault) if ledger.storage_fault else None,
            is_leased=ledger.is_leased,
            queue_depth=len(ledger.queue.waiting()),
            outcomes=ledger.outcomes.copy(),
            early_count=dispatcher.aftermath.count,
            early_decisions=dispatcher.aftermath.latest,
            frame_cost_counts=tuple(dispatcher.frame_cost_counts),
            frame_cost_total=dispatcher.frame_cost_total,
        )

    # Acting

    async def act(self, lease: Lease | None, operation_id: str, what: Submission) -> GameReceipt:
        """Submit an action, and return its receipt when it is final or the deadline passes.

        The operation exists before the first wait, so it can be found and cancelled meanwhile.
        Raises `ConflictError` if a different request has used the id.
        """
        return await _outcome(
            self._core, self._wakeup, self._submit(lease, operation_id, what), self._deadline
        )

    async def plan(self, lease: Lease | None, operation_id: str, first: Submission) -> Progress:
        """Submit a plan's first step as `act` does, and wait until the plan is over."""
        is_new = self._core.ledger.find_step(key_of(lease, operation_id), first) is None
        operation = self._submit(lease, operation_id, first)
        if is_new:
            self._plans.start(operation)
        return await self._plans.follow(operation, self._deadline)

    async def find_plan(self, lease: Lease | None, operation_id: str) -> Progress | None:
        """Wait until the plan is over. Return None if the id is not a plan's."""
        operation = self._core.ledger.find(lease, operation_id)
        if operation is None or operation.receipt.submission.profile != PLAN_PROFILE:
            return None
        return await self._plans.follow(operation, self._deadline)

    def _submit(
        self, lease: Lease | None, operation_id: str, what: Submission
    ) -> Operation[Observation]:
        return self._core.ledger.submit(
            lease,
            operation_id,
            what,
            may_wait=self._deadline - trio.current_time() - 2 * _CLOCK_SLACK,
            start_within=self._limits.start_by - time.time(),
            lease_lasts=self._limits.lease_ends - time.time(),
        )

    async def find(
        self, lease: Lease | None, operation_id: str, wait: float = 0
    ) -> GameReceipt | None:
        """Return the operation's receipt, after waiting up to `wait` seconds for it to be final."""
        if operation := self._core.ledger.find(lease, operation_id):
            return await _outcome(
                self._core, self._wakeup, operation, min(self._deadline, trio.current_time() + wait)
            )
        return None

    def cancel(self, lease: Lease | None, operation_id: str) -> GameReceipt | None:
        """Withdraw the operation unless it has started. Its receipt says which was the case.

        A plan takes no further step.
        """
        if lease:
            self.bind(lease)
        if operation := self._core.ledger.find(lease, operation_id):
            self._plans.cancel(operation.receipt.key)
            self._core.ledger.cancel(operation)
            return operation.receipt
        return None

    # Advising

    def advise(self, lease: Lease | None, operation_id: str, text: str, what: Submission) -> None:
        """Have the game show advice. If the person takes it, `what` is submitted under this id."""
        self._pass_the_fence(lease)
        key = key_of(lease, operation_id)
        self._core.controls.advise(Advice(text, what, key, self._core.ledger.handovers))

    def withdraw_advice(self, lease: Lease | None) -> None:
        self._pass_the_fence(lease)
        self._core.controls.withdraw_advice()

    def _pass_the_fence(self, lease: Lease | None) -> None:
        if lease:
            self.bind(lease)
        elif self._core.ledger.is_leased:
            raise FencedError

    # Leases

    def bind(self, lease: Lease) -> None:
        """Raises `FencedError` if another lease holds the game."""
        self._core.ledger.bind(lease, self._limits.lease_ends - time.time())

    def release(self, lease: Lease | None) -> bool:
        """Return whether a lease was bound. Passing None releases any lease."""
        return self._core.ledger.release(lease)

    # Work that is no move in the game

    def require_room(self) -> None:
        """Refuse at once if the queue is full or closed."""
        self._core.ledger.queue.require_room()

    async def on_game_thread(self, work: Callable[[], Result], shared_as: str = "") -> Result:
        """Run `work` in a frame. Callers with the same `shared_as` share one queued call."""
        pending: Future[Result] | None = self._shared_calls.get(shared_as)
        if pending is None or pending.done():
            pending = self._core.ledger.call_on_game_thread(work)
        if shared_as:
            self._shared_calls[shared_as] = pending
        await self._wakeup.until(lambda: pending.done() or None, self._deadline)
        if pending.cancel():
            remedy = "It never ran. See that the game is running."
            raise refusal(504, Reason.EXPIRED, "The game gave no frame.", remedy)
        if not pending.done():
            cause = "The game did not finish in time."
            raise refusal(504, "main_thread_outcome_unknown", cause, "Read the state.")
        try:
            return pending.result()
        except ProblemError:
            raise
        except Exception as error:
            cause = f"The game threw {type(error).__name__}."
            raise refusal(503, "main_thread_outcome_unknown", cause, "Read the state.") from error


async def _outcome(
    core: Core[Observation], wakeup: Wakeup, operation: Operation[Observation], deadline: float
) -> GameReceipt:
    # If frames have stopped, nobody else withdraws the operation when its time to start is up.
    start_by = trio.current_time() + core.ledger.time_to_start(operation) + _CLOCK_SLACK
    for moment in (min(start_by, deadline), deadline):
        if await wakeup.until(lambda: operation.receipt.is_final or None, moment):
            break
        core.ledger.expire()
    return operation.receipt


@contextmanager
def explaining_refusals() -> Iterator[None]:
    """Raise the core's refusals as `ProblemError`. None of them has touched the game."""
    try:
        yield
    except _REFUSALS as error:
        raise _explain(error) from error


def _explain(error: FencedError | QueueFullError | QueueClosedError | StorageError) -> ProblemError:
    match error:
        case FencedError():
            remedy = "Send that lease's x-sts2 headers, or release it with DELETE /play/v1/lease."
            return refusal(409, "lease_held", "A gateway holds the lease on this game.", remedy)
        case QueueFullError():
            return refusal(503, "queue_full", f"No room: {error}.", "Try again in a moment.")
        case QueueClosedError():
            remedy = "Start it again, and read the state."
            return refusal(503, Reason.CLOSED, "The game is shutting down.", remedy)
        case StorageError():
            cause = f"No action is taken without a record, and {error.cause}."
            return refusal(503, error.code, cause, error.remedy)
