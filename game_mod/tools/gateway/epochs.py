"""Stores each instance's latest lease epoch in a file that all of a user's gateways share."""

import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from game_mod.home import locks
from game_mod.home.folder import draft, make_private_folder
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.ids import MAX_INTEGER

_MOST_BYTES = 1024


class _Stored(BaseModel):
    version: Literal[1]
    epoch: int = Field(strict=True, ge=1, lt=MAX_INTEGER)


class Epochs:
    """Only the gateway that holds the lock advances the epoch, so two never lend a game at once."""

    def __init__(self, folder: Path, instance: str) -> None:
        self._file = folder / f"{instance}.json"
        self._lock: int | None = None

    def advance(self) -> int:
        """Take the lock if need be, and store the next epoch. Raises `ProblemError`."""
        try:
            self._take_lock()
            stored = _Stored(version=1, epoch=self._read() + 1)
            with draft(self._file.parent, stored.model_dump_json(), is_durable=True) as written:
                written.replace(self._file)
            if os.name == "posix":
                _flush(self._file.parent)
        except OSError as error:
            raise _unusable(f"{error}.", "Free some space, or mend its folder.") from error
        except ValidationError:
            # Starting again from epoch 1 would make old leases valid again.
            remedy = "Update this package. If it is damaged, close that game and delete the file."
            raise _unusable(f"{self._file} is not of format 1.", remedy) from None
        return stored.epoch

    def unlock(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def _take_lock(self) -> None:
        if self._lock is None:
            make_private_folder(self._file.parent)
            self._lock = locks.hold(self._file.with_suffix(".lock"))
        if self._lock is None:
            message = "Another gateway or MCP server of this user holds the game."
            raise refusal(409, "instance_busy", message, "Stop that one, or use another game.")

    def _read(self) -> int:
        if not self._file.exists():
            return 0
        with self._file.open("rb") as opened:
            return _Stored.model_validate_json(opened.read(_MOST_BYTES)).epoch


def _flush(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _unusable(cause: str, remedy: str) -> ProblemError:
    return refusal(503, "epochs_unusable", f"No lease is given without a record: {cause}", remedy)
