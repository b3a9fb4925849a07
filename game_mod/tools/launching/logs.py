"""A log of one start of a game. It keeps the start and the latest lines, however much comes."""

import shutil
from contextlib import suppress
from pathlib import Path

from game_mod.tools.launching.spool import Spool
from game_mod.tools.system.memory import MIB

# The start says which game and mods ran. It is far shorter than this, even with many mods.
_START_BYTES = MIB // 4
# This holds hundreds of stack traces.
_END_BYTES = MIB
# The room beyond those two parts lets most lines be appended, without writing the file anew.
MOST_BYTES = 4 * MIB


class Log:
    """Copies from `spool` to `file`. One thread at a time may change it, and any may read `lines`.

    On Windows a file that another program has open cannot be renamed, and perhaps not written. That
    must never cost a game, so nothing is renamed, and a write that fails is made up for later.
    """

    def __init__(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):
            shutil.copyfile(file, file.with_suffix(".previous.log"))
        self.spool = Spool(file)
        self._file = file
        self._start = self._end = b""
        self._total = 0
        self._file_size: int | None = None
        """This is None while the file must be written anew."""

    def collect(self) -> None:
        """Take what the game has written since the last call."""
        self._add(self.spool.read(_START_BYTES))
        if len(self._start) == _START_BYTES:
            if skipped := self.spool.skip_all_but(_END_BYTES):
                self._end, self._total, self._file_size = b"", self._total + skipped, None
            self._add(self.spool.read(_END_BYTES))

    def note(self, line: str) -> None:
        """Add a line of the launcher's own. The game's last line may have been cut off."""
        self._add(f"\n[launcher] {line}\n".encode())

    def close(self) -> None:
        self.collect()
        self.spool.close()

    def lines(self) -> list[str]:
        return self._kept().decode(errors="replace").splitlines()

    def _add(self, data: bytes) -> None:
        room = _START_BYTES - len(self._start)
        self._start += data[:room]
        self._end = (self._end + data[room:])[-_END_BYTES:]
        self._total += len(data)
        try:
            self._save(data)
        except OSError:
            self._file_size = None

    def _save(self, data: bytes) -> None:
        if self._file_size is None or self._file_size + len(data) > MOST_BYTES:
            self._file_size = self._file.write_bytes(self._kept())
        elif data:
            with self._file.open("ab") as file:
                self._file_size += file.write(data)

    def _kept(self) -> bytes:
        start, end = self._start, self._end
        if self._total <= len(start) + len(end):
            return start + end
        start, end = start[: start.rfind(b"\n") + 1], end[end.find(b"\n") + 1 :]
        left_out = self._total - len(start) - len(end)
        return start + f"[launcher] {left_out:,} bytes are left out here.\n".encode() + end
