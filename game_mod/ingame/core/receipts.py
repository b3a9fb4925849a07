"""The interface to the store that keeps receipts."""

from typing import Protocol

from game_mod.ingame.core.host import Observed
from game_mod.ingame.core.operation import OperationKey, Receipt, Submission


class StorageError(Exception):
    """Receipts cannot be stored or read, so no action may be taken."""

    def __init__(self, code: str, cause: str, remedy: str) -> None:
        super().__init__(code, cause, remedy)
        self.code = code
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.code}: {self.cause}. {self.remedy}"


class Receipts(Protocol[Observed]):
    """The game thread may call only `finish` and `add`, because the rest may wait for a disk."""

    @property
    def first_generation(self) -> int:
        """This boot's first generation, which is above every generation of the earlier boots."""

    @property
    def fault(self) -> StorageError | None:
        """The latest failure of the store. It is cleared when an action is admitted again."""

    def find(self, key: OperationKey, generation: int | None = None) -> Receipt[Observed] | None:
        """Return the finished receipt from the boot that made `generation`.

        Without a generation, look in the session's latest boot. Raises `StorageError`.
        """

    def find_retried(self, key: OperationKey, submission: Submission) -> Receipt[Observed] | None:
        """Find the newest receipt of any boot that this is a retry of. Raises `StorageError`."""

    def admit(self, receipt: Receipt[Observed]) -> None:
        """Store the submission, before the game can be touched. Raises `StorageError`."""

    def finish(self, receipt: Receipt[Observed], *, keep: bool) -> None:
        """Note the outcome, without waiting. Unless `keep` is set, the id becomes free again."""

    def add(self, receipt: Receipt[Observed]) -> None:
        """Note a final receipt that was never admitted, without waiting."""

    def save(self, generation: int) -> None:
        """Store the noted outcomes, and keep later boots from using `generation`. Never raises."""

    def may_have_lost(self, generation: int, boot: str | None) -> bool:
        """Return whether an action made against this state may have run and left no receipt."""
