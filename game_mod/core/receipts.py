"""The port for where receipts are kept."""

from typing import Protocol

from game_mod.core.host import Observed
from game_mod.core.operation import Key, Receipt
from game_mod.errors import StorageError


class Receipts(Protocol[Observed]):
    """The game thread calls `finish` alone. The others may wait for a disk."""

    @property
    def first_generation(self) -> int:
        """Above that of every earlier boot."""

    @property
    def fault(self) -> StorageError | None:
        """The latest failure, until an action is admitted again."""

    def find(self, key: Key, generation: int | None = None) -> Receipt[Observed] | None:
        """A finished one, from the boot that made `generation`, or else the session's latest.

        Raises `StorageError`.
        """

    def admit(self, receipt: Receipt[Observed]) -> None:
        """Store the intent, before the game can be touched. Raises `StorageError`."""

    def finish(self, receipt: Receipt[Observed], *, keep: bool) -> None:
        """Note the outcome, without waiting. Unless it is kept, its id is free again."""

    def save(self, generation: int) -> None:
        """Store what was noted, and see that no later boot uses this generation. Never raises."""

    def may_have_lost(self, generation: int, boot: str | None) -> bool:
        """Whether an action made against this state may have run and left no receipt."""
