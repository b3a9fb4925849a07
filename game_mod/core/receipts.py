"""Where receipts are kept. A durable journal can take this seam."""

import threading
from collections import OrderedDict
from typing import Generic, Protocol

from game_mod.core.host import Observed
from game_mod.core.operation import Key, Receipt

# As many as the original mod keeps: several whole runs.
RECEIPT_CAPACITY = 4096


class Receipts(Protocol[Observed]):
    """`update` and `discard` are called on the game thread too, so they must not wait for I/O."""

    def find(self, key: Key) -> Receipt[Observed] | None: ...

    def admit(self, receipt: Receipt[Observed]) -> None:
        """Store the intent, before the game can be touched. Never called on the game thread."""

    def update(self, receipt: Receipt[Observed]) -> None: ...

    def discard(self, key: Key) -> None: ...

    def may_have_lost(self, generation: int) -> bool:
        """Whether an action made against this generation may have run and left no receipt."""


class MemoryReceipts(Generic[Observed]):
    """Keeps the newest receipts, and every unfinished one, until the process ends."""

    def __init__(self, capacity: int = RECEIPT_CAPACITY) -> None:
        self._capacity = capacity
        self._receipts: OrderedDict[Key, Receipt[Observed]] = OrderedDict()
        self._lost_up_to = -1
        self._lock = threading.Lock()

    def find(self, key: Key) -> Receipt[Observed] | None:
        with self._lock:
            return self._receipts.get(key)

    def admit(self, receipt: Receipt[Observed]) -> None:
        with self._lock:
            self._receipts[receipt.key] = receipt
            if len(self._receipts) > self._capacity:
                self._forget_oldest()

    def update(self, receipt: Receipt[Observed]) -> None:
        with self._lock:
            self._receipts[receipt.key] = receipt

    def discard(self, key: Key) -> None:
        with self._lock:
            del self._receipts[key]

    def may_have_lost(self, generation: int) -> bool:
        return generation <= self._lost_up_to

    def _forget_oldest(self) -> None:
        oldest = next((kept for kept in self._receipts.values() if kept.is_final), None)
        if oldest is None:
            return
        # A refused request can name any generation, a future one too, so it must not count.
        if oldest.may_have_acted:
            self._lost_up_to = max(self._lost_up_to, oldest.intent.generation)
        del self._receipts[oldest.key]
