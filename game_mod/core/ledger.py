"""Admits work for the game thread, and records what becomes of it."""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from game_mod.core.feed import Feed
from game_mod.core.host import Observed
from game_mod.core.lease import Fence, FencedError, Lease
from game_mod.core.limits import Clock, Limits
from game_mod.core.operation import (
    TRANSITIONS,
    Event,
    Intent,
    Key,
    Operation,
    Reason,
    Receipt,
    State,
)
from game_mod.core.queue import BoundedQueue
from game_mod.core.receipts import Receipts
from game_mod.core.snapshots import Snapshots, boot_of
from game_mod.errors import StorageError

Result = TypeVar("Result")

_INVALID = (Reason.STALE, Reason.NOT_LEGAL, Reason.UNREADABLE)


@dataclass(eq=False)
class Errand(Generic[Result]):
    """Work for the game thread that is no move in the game, and so leaves no receipt."""

    work: Callable[[], Result]
    future: Future[Result] = field(default_factory=Future)


class ConflictError(Exception):
    """The operation id is taken by a different request."""

    def __init__(self, receipt: Receipt[Any]) -> None:
        super().__init__(receipt.key.operation_id)
        self.receipt = receipt


class Ledger(Generic[Observed]):
    """Any thread may call it. `notify` is called after each change that a caller may wait for.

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
        self.queue: BoundedQueue[Operation[Observed] | Errand[Any]]
        self.queue = BoundedQueue(limits.queue_capacity)
        self.outcomes: Counter[State] = Counter()
        self.pumping_thread: int | None = None
        self._receipts = receipts
        self._feed = feed
        self._snapshots = snapshots
        self._clock = clock
        self._limits = limits
        self._wake = wake
        self._notify = notify
        self._fence = Fence()
        self._unfinished: dict[Key, Operation[Observed]] = {}
        # Two locks, because storing an intent may wait for a disk and a pump must not. A pump
        # takes only the second, which makes starting and withdrawing exclude each other.
        self._admitting = threading.RLock()
        self._advancing = threading.Lock()

    def bind(self, lease: Lease) -> None:
        """Pass the fence, or raise `FencedError`. A new holder cancels the old one's queue."""
        with self._admitting:
            if self._fence.bind(lease):
                self._advance_all(Event.WITHDRAW, Reason.LEASE_CHANGED)

    @property
    def is_leased(self) -> bool:
        return self._fence.bound is not None

    def release(self, lease: Lease | None = None) -> bool:
        """As `Fence.release`, and cancel what was queued under the lease."""
        with self._admitting:
            if was_leased := self._fence.release(lease):
                self._advance_all(Event.WITHDRAW, Reason.LEASE_CHANGED)
            return was_leased

    def submit(self, lease: Lease | None, operation_id: str, intent: Intent) -> Operation[Observed]:
        """Queue an action, or return the earlier operation that this one is a retry of.

        Raises `FencedError`, `ConflictError`, `QueueClosedError`, `QueueFullError` or
        `StorageError`, and has then stored nothing.
        """
        self._refuse_in_a_frame()
        key = _key(lease, operation_id)
        with self._admitting:
            if lease:
                self.bind(lease)
            if known := self._find_retried(key, intent):
                return known
            # Only now, so that a retry is not told that it never ran.
            if lease is None and self.is_leased:
                raise FencedError
            if self._may_have_run(intent):
                return Operation(Receipt(key, intent, State.UNKNOWN, Reason.FORGOTTEN, None))
            self.queue.require_room()
            receipt = Receipt(key, intent, State.QUEUED, None, self._snapshots.latest)
            self._receipts.admit(receipt)
            operation = Operation(receipt, self._clock() + self._limits.start_timeout)
            with self._advancing:
                self._unfinished[key] = operation
                self.queue.put_nowait(operation)
        self._wake()
        return operation

    def send_errand(self, work: Callable[[], Result]) -> Future[Result]:
        """Queue work for the game thread. If `cancel` on the result succeeds, it never runs."""
        errand = Errand(work)

        def finish(_: Future[Result]) -> None:
            self.queue.remove(errand)
            self._notify()

        errand.future.add_done_callback(finish)
        with self._admitting:
            self.queue.put_nowait(errand)
        self._wake()
        return errand.future

    def find(self, lease: Lease | None, operation_id: str) -> Operation[Observed] | None:
        self.expire()
        key = _key(lease, operation_id)
        if operation := self._unfinished.get(key):
            return operation
        receipt = self._receipts.find(key)
        return Operation(receipt) if receipt else None

    def save(self) -> None:
        """Call it before telling anybody of an outcome or a state, never on the game thread."""
        self._refuse_in_a_frame()
        latest = self._snapshots.latest
        self._receipts.save(latest.generation if latest else 0)

    @property
    def storage_fault(self) -> StorageError | None:
        return self._receipts.fault

    def cancel(self, operation: Operation[Observed]) -> bool:
        """Return whether it was withdrawn, which is possible only until it starts."""
        return self.advance(operation, Event.WITHDRAW, Reason.CANCELLED)

    def time_to_start(self, operation: Operation[Observed]) -> float:
        """After this long, `expire` withdraws it if it is still queued."""
        return max(operation.start_by - self._clock(), 0)

    def expire(self) -> None:
        """Withdraw what has waited too long. Callers do this too, since frames can stop."""
        for job in self.queue.waiting():
            if isinstance(job, Operation) and self._clock() >= job.start_by:
                self.advance(job, Event.WITHDRAW, Reason.EXPIRED)

    def close(self) -> None:
        """Stop admission and give all accepted work its final answer."""
        with self._admitting:
            self.queue.close()
            self._advance_all(Event.CLOSE, Reason.CLOSED)
            for job in self.queue.waiting():
                if isinstance(job, Errand):
                    job.future.cancel()

    def advance(
        self, operation: Operation[Observed], event: Event, reason: Reason | None = None
    ) -> bool:
        """Apply an event, and return whether the operation's state allowed it."""
        with self._advancing:
            state = TRANSITIONS.get((operation.receipt.state, event))
            if state is None:
                return False
            latest = self._snapshots.latest
            before = latest if event is Event.START else operation.receipt.before
            receipt = replace(
                operation.receipt, state=state, reason=reason, snapshot=latest, before=before
            )
            if receipt.is_final:
                # The store comes first: `find` turns to it as soon as the operation is finished.
                keep = receipt.intent.keep_if_invalid or reason not in _INVALID
                self._receipts.finish(receipt, keep=keep)
                del self._unfinished[receipt.key]
                self.outcomes[state] += 1
            self.queue.remove(operation)
            operation.receipt = receipt
        if receipt.is_final:
            self._feed.add(receipt)
            self._notify()
        return True

    def _advance_all(self, event: Event, reason: Reason) -> None:
        with self._advancing:
            operations = list(self._unfinished.values())
        for operation in operations:
            self.advance(operation, event, reason)

    def _refuse_in_a_frame(self) -> None:
        if self.pumping_thread == threading.get_ident():
            raise RuntimeError("this can wait for a disk, so a frame must not call it")

    def _find_retried(self, key: Key, intent: Intent) -> Operation[Observed] | None:
        self.expire()
        unfinished = self._unfinished.get(key)
        if unfinished and intent.is_retry_of(unfinished.receipt.intent):
            return unfinished
        # An id can have a receipt in each boot, and the state that is named says which is meant.
        stored = self._receipts.find(key, intent.generation)
        if stored and intent.is_retry_of(stored.intent):
            return Operation(stored)
        if taken := unfinished.receipt if unfinished else stored:
            raise ConflictError(taken)
        return None

    def _may_have_run(self, intent: Intent) -> bool:
        """Whether calling this request stale would wrongly tell its sender that it never ran."""
        return self._receipts.may_have_lost(intent.generation, boot_of(intent.state_id or ""))


def _key(lease: Lease | None, operation_id: str) -> Key:
    # No lease has an empty instance or session.
    return Key(lease.instance, lease.session, operation_id) if lease else Key("", "", operation_id)
