"""Admits work for the game thread, and records what becomes of it."""

import math
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from game_mod.ingame.core.feed import Feed
from game_mod.ingame.core.fence import AnyLease, Fence, FencedError
from game_mod.ingame.core.host import Observed
from game_mod.ingame.core.limits import Clock, Limits
from game_mod.ingame.core.operation import (
    TRANSITIONS,
    Operation,
    OperationKey,
    Reason,
    Receipt,
    Stage,
    Submission,
    Trigger,
)
from game_mod.ingame.core.queue import BoundedQueue
from game_mod.ingame.core.receipts import Receipts, StorageError
from game_mod.ingame.core.snapshots import Snapshots, boot_of, generation_of

Result = TypeVar("Result")

_INVALID = (Reason.STALE, Reason.NOT_LEGAL, Reason.UNREADABLE)
_REFUSED = (Stage.REJECTED, Stage.CANCELLED)


@dataclass(eq=False)
class GameThreadCall(Generic[Result]):
    """Work for the game thread that is no move in the game, and so leaves no receipt."""

    work: Callable[[], Result]
    future: Future[Result] = field(default_factory=Future)


class ConflictError(Exception):
    """The operation id is taken by a different request."""

    def __init__(self, receipt: Receipt[Any]) -> None:
        super().__init__(receipt)
        self.receipt = receipt


class Ledger(Generic[Observed]):
    """Any thread may call the ledger. It calls `notify` after each change that a caller may await.

    A caller without a lease gives None, and can act only while no lease is bound.
    """

    def __init__(
        self,
        receipts: Receipts[Observed],
        snapshots: Snapshots[Observed],
        feed: Feed[Any],
        clock: Clock,
        limits: Limits,
        wake: Callable[[], None],
        notify: Callable[[], None],
    ) -> None:
        self.queue: BoundedQueue[Operation[Observed] | GameThreadCall[Any]]
        self.queue = BoundedQueue(limits.queue_capacity)
        self.outcomes: Counter[Stage] = Counter()
        self.handovers = 0
        """How often the game has changed hands, or a lease has been released."""
        self.on_hand_over: Callable[[], None] = lambda: None
        self.pumping_thread: int | None = None
        self._receipts = receipts
        self._feed = feed
        self._snapshots = snapshots
        self._clock = clock
        self._limits = limits
        self._wake = wake
        self._notify = notify
        self._fence = Fence(clock)
        self._unfinished: dict[OperationKey, Operation[Observed]] = {}
        # There are two locks because storing a submission may wait for a disk, and a pump must not.
        # A pump takes only the second lock, which keeps a start and a withdrawal from overlapping.
        self._admitting = threading.RLock()
        self._advancing = threading.Lock()

    def bind(self, lease: AnyLease, lasts: float = math.inf) -> None:
        """Pass the fence, or raise `FencedError`. A new holder cancels the old one's queue."""
        with self._admitting:
            if self._fence.bind(lease, lasts):
                self._hand_over()

    @property
    def is_leased(self) -> bool:
        return self._fence.bound is not None

    def release(self, lease: AnyLease | None = None) -> bool:
        """Release the lease as `Fence.release` does, and cancel what was queued under it."""
        with self._admitting:
            if was_leased := self._fence.release(lease):
                self._hand_over()
            return was_leased

    def submit(
        self,
        lease: AnyLease | None,
        operation_id: str,
        submission: Submission,
        *,
        may_wait: float = 0.0,
        start_within: float = math.inf,
        lease_lasts: float = math.inf,
    ) -> Operation[Observed]:
        """Queue an action, or return the earlier operation that this one is a retry of.

        An action for the next decision stays queued for up to `may_wait` seconds. No action
        starts after `start_within` seconds, or after its lease has ended.
        Raises `FencedError`, `ConflictError`, `QueueClosedError`, `QueueFullError` or
        `StorageError`. In each of those cases nothing has been stored.
        """
        self._forbid_in_a_frame()
        key, arrived = key_of(lease, operation_id), self._clock()
        with self._admitting:
            if lease:
                self.bind(lease, lease_lasts)
            if known := self._find_retried(key, submission):
                return known
            # This check follows the search for a retry, so that no retry is told that it never ran.
            if lease is None and self.is_leased:
                raise FencedError
            if self._may_have_run(submission):
                return Operation(Receipt(key, submission, Stage.UNKNOWN, Reason.FORGOTTEN, None))
            self.queue.require_room()
            receipt = Receipt(key, submission, Stage.QUEUED, None, self._snapshots.latest)
            self._receipts.admit(receipt)
            patience = max(self._limits.start_timeout, may_wait * submission.waits_for_decision)
            operation = Operation(receipt, arrived + min(patience, start_within, lease_lasts))
            with self._advancing:
                self._unfinished[key] = operation
                self.queue.put_nowait(operation)
        self._wake()
        return operation

    def submit_step(
        self, key: OperationKey, submission: Submission, handovers: int
    ) -> Operation[Observed]:
        """Submit on behalf of a caller who had the game at that count of `handovers`.

        It raises as `submit` does, and `FencedError` if that caller no longer has the game.
        """
        with self._admitting:
            lease = self._fence.bound
            if handovers != self.handovers or key != key_of(lease, key.operation_id):
                raise FencedError
            lasts = self._fence.seconds_left
            return self.submit(lease, key.operation_id, submission, lease_lasts=lasts)

    def find_step(self, key: OperationKey, submission: Submission) -> Receipt[Observed] | None:
        """Find the receipt of exactly this submission. None means that it was never made."""
        with suppress(ConflictError):
            if known := self._find_retried(key, submission):
                return known.receipt
        if self._may_have_run(submission):
            return Receipt(key, submission, Stage.UNKNOWN, Reason.FORGOTTEN, None)
        return None

    def call_on_game_thread(self, work: Callable[[], Result]) -> Future[Result]:
        """Queue work for the game thread. If `cancel` on the result succeeds, it never runs."""
        call = GameThreadCall(work)

        def finish(_: Future[Result]) -> None:
            self.queue.remove(call)
            self._notify()

        call.future.add_done_callback(finish)
        with self._admitting:
            self.queue.put_nowait(call)
        self._wake()
        return call.future

    def find(self, lease: AnyLease | None, operation_id: str) -> Operation[Observed] | None:
        self.expire()
        key = key_of(lease, operation_id)
        if operation := self._unfinished.get(key):
            return operation
        receipt = self._receipts.find(key)
        return Operation(receipt) if receipt else None

    def save(self) -> None:
        """Write to the store before reporting an outcome or a state. No frame may call this."""
        self._forbid_in_a_frame()
        latest = self._snapshots.latest
        self._receipts.save(latest.generation if latest else 0)

    @property
    def storage_fault(self) -> StorageError | None:
        return self._receipts.fault

    def cancel(self, operation: Operation[Observed]) -> bool:
        """Return whether the operation was withdrawn, which is possible only until it starts."""
        return self.advance(operation, Trigger.WITHDRAW, Reason.CANCELLED)

    def time_to_start(self, operation: Operation[Observed]) -> float:
        """Return the seconds until `expire` withdraws the operation, if it is still queued."""
        return max(operation.start_by - self._clock(), 0)

    def expire(self) -> None:
        """Withdraw operations that have waited too long. Callers do so too, as frames can stop."""
        for job in self.queue.waiting():
            if isinstance(job, Operation) and self._clock() >= job.start_by:
                self.advance(job, Trigger.WITHDRAW, Reason.EXPIRED)

    def close(self) -> None:
        """Stop admission and give all accepted work its final answer."""
        with self._admitting:
            self.queue.close()
            self._advance_all(Trigger.CLOSE, Reason.CLOSED)
            for job in self.queue.waiting():
                if isinstance(job, GameThreadCall):
                    job.future.cancel()

    def advance(
        self,
        operation: Operation[Observed],
        trigger: Trigger,
        reason: Reason | None = None,
        cause: str = "",
    ) -> bool:
        """Apply a trigger, and return whether the operation's stage allowed it."""
        with self._advancing:
            stage = TRANSITIONS.get((operation.receipt.stage, trigger))
            if stage is None:
                operation.must_stop |= trigger is Trigger.WITHDRAW
                return False
            latest = self._snapshots.latest
            receipt = replace(
                operation.receipt, stage=stage, reason=reason, snapshot=latest, cause=cause
            )
            if trigger is Trigger.START:
                receipt = _started(receipt)
            elif trigger is Trigger.DECLINE:
                receipt = _declined(receipt)
            if receipt.is_final:
                # Tell the store first, because `find` looks there once the operation is finished.
                keep = receipt.submission.keep_if_invalid or reason not in _INVALID
                self._receipts.finish(receipt, keep=keep)
                del self._unfinished[receipt.key]
                self.outcomes[stage] += 1
            self.queue.remove(operation)
            operation.receipt = receipt
        if receipt.is_final:
            self._feed.add(receipt)
            self._notify()
        return True

    def add_finished(self, receipt: Receipt[Observed]) -> None:
        """Note a move that was never submitted, because a person has made it."""
        self._receipts.add(receipt)
        self._feed.add(receipt)
        self._notify()

    def _hand_over(self) -> None:
        self.handovers += 1
        self._advance_all(Trigger.WITHDRAW, Reason.LEASE_CHANGED)
        self.on_hand_over()

    def _advance_all(self, trigger: Trigger, reason: Reason) -> None:
        with self._advancing:
            operations = list(self._unfinished.values())
        for operation in operations:
            self.advance(operation, trigger, reason)

    def _forbid_in_a_frame(self) -> None:
        if self.pumping_thread == threading.get_ident():
            raise RuntimeError("this can wait for a disk, so a frame must not call it")

    def _find_retried(
        self, key: OperationKey, submission: Submission
    ) -> Operation[Observed] | None:
        self.expire()
        unfinished = self._unfinished.get(key)
        if unfinished and submission.is_retry_of(unfinished.receipt.submission):
            return unfinished
        # A submission that names no state is known for a retry by its wording, in any boot.
        earlier = submission.waits_for_decision and self._receipts.find_retried(key, submission)
        if earlier:
            return Operation(earlier)
        # An id can have a receipt in each boot, and the named state says which boot is meant.
        stored = self._receipts.find(key, submission.generation)
        if stored and submission.is_retry_of(stored.submission):
            return Operation(stored)
        # A request without a state that was refused leaves its id free for a corrected request.
        if stored and stored.stage in _REFUSED and stored.submission.generation == 0:
            stored = None
        if taken := unfinished.receipt if unfinished else stored:
            raise ConflictError(taken)
        return None

    def _may_have_run(self, submission: Submission) -> bool:
        """Return whether the submission may have run and lost its receipt.

        Calling such a request stale would wrongly tell its sender that it never ran.
        """
        named = submission.state_id or submission.since or ""
        generation = submission.generation or generation_of(named) or 0
        return self._receipts.may_have_lost(generation, boot_of(named))


def _started(receipt: Receipt[Observed]) -> Receipt[Observed]:
    """Note the state that is acted on. An action for the next decision learns its state here."""
    submission, now = receipt.submission, receipt.snapshot
    if submission.waits_for_decision and now:
        submission = replace(submission, generation=now.generation, state_id=now.state_id)
    return replace(receipt, submission=submission, before=now)


def _declined(receipt: Receipt[Observed]) -> Receipt[Observed]:
    """An action for the next decision names no state again, like any other that was refused."""
    if not receipt.submission.waits_for_decision:
        return receipt
    return replace(receipt, submission=replace(receipt.submission, generation=0, state_id=None))


def key_of(lease: AnyLease | None, operation_id: str) -> OperationKey:
    # A lease never has an empty instance or session, so keys without a lease cannot collide.
    return (
        OperationKey(lease.instance, lease.session, operation_id)
        if lease
        else OperationKey("", "", operation_id)
    )
