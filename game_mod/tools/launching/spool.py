"""A file that a game writes and we read, which takes up space only for what is still unread.

Godot's log must be an ordinary file: given a pipe or the null device, Godot 4.5 crashes. It never
reopens that file and keeps its own position in it, so the file can be neither rotated nor cut.
Instead, the system is asked to free the part that has been read.
"""

import ctypes
import os
import secrets
import sys
from contextlib import suppress
from io import FileIO
from pathlib import Path

from game_mod.tools.system.memory import MIB

_FREED_AT_ONCE = MIB


class Spool:
    """The writer creates `path`. Its name is new each time, as Windows may hold on to the last."""

    def __init__(self, log: Path) -> None:
        for left_behind in log.parent.glob(f"{log.stem}.*.spool"):
            _remove(left_behind)
        self.path = log.with_suffix(f".{secrets.token_hex(4)}.spool")
        self._file: FileIO | None = None
        self._freed = 0

    def read(self, most: int) -> bytes:
        if self._file is None:
            try:
                self._file = FileIO(self.path, "r+")
            except OSError:
                return b""
            # Linux lets the name go at once, so that not even a killed launcher leaves the file.
            _remove(self.path)
        return self._file.read(most)

    def skip_all_but(self, latest: int) -> int:
        """Return how many bytes were skipped."""
        if self._file is None:
            return 0
        skipped = max(os.fstat(self._file.fileno()).st_size - self._file.tell() - latest, 0)
        self._file.seek(skipped, os.SEEK_CUR)
        return skipped

    def free(self) -> int:
        """Free what has been read, and return how much of it still takes up space."""
        if self._file is None:
            return 0
        if (position := self._file.tell()) - self._freed >= _FREED_AT_ONCE:
            with suppress(OSError):
                _free_start(self._file.fileno(), position)
                self._freed = position
        return position - self._freed

    def close(self) -> None:
        if self._file:
            self._file.close()
        _remove(self.path)


def _remove(file: Path) -> None:
    with suppress(OSError):
        file.unlink()


if sys.platform == "win32":
    import msvcrt

    _SET_SPARSE, _SET_ZERO_DATA = 0x900C4, 0x980C8

    def _free_start(descriptor: int, length: int) -> None:
        control = ctypes.WinDLL("kernel32", use_last_error=True).DeviceIoControl
        file, span = (
            ctypes.c_void_p(msvcrt.get_osfhandle(descriptor)),
            (ctypes.c_int64 * 2)(0, length),
        )
        no_output = (None, 0, ctypes.byref(ctypes.c_uint32()), None)
        if not (
            control(file, _SET_SPARSE, None, 0, *no_output)
            and control(file, _SET_ZERO_DATA, span, ctypes.sizeof(span), *no_output)
        ):
            raise ctypes.WinError(ctypes.get_last_error())

else:
    _KEEP_SIZE, _PUNCH_HOLE = 1, 2

    def _free_start(descriptor: int, length: int) -> None:
        allocate = ctypes.CDLL(None, use_errno=True).fallocate
        if allocate(descriptor, _KEEP_SIZE | _PUNCH_HOLE, ctypes.c_int64(), ctypes.c_int64(length)):
            raise OSError(error := ctypes.get_errno(), os.strerror(error))
