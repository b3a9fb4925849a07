"""Notices when another program deletes, replaces or changes the files of an open journal.

SQLite would go on writing to a deleted file without an error. It also maps the file of its index
into memory, so using an index that has been emptied would end the game with SIGBUS.
"""

import os
from pathlib import Path


class FileWatch:
    def __init__(self, file: Path) -> None:
        self.file = file
        self._paths = [os.fsencode(f"{file}{end}") for end in ("", "-wal", "-shm")]
        self._seen = self._look()

    def accept(self) -> None:
        """Take the files as they are now, after a write of our own."""
        self._seen = self._look()

    def has_changed(self) -> bool:
        return self._look() != self._seen

    def _look(self) -> tuple[object, ...]:
        # The files are never opened here, since closing one would drop SQLite's locks on it.
        try:
            main, log, index = map(os.stat, self._paths)
        except OSError:
            return ()
        # Windows updates the times of an open file late, and any reader can write to the index.
        times = (main.st_mtime_ns, log.st_mtime_ns) if os.name == "posix" else ()
        return [(one.st_ino, one.st_size) for one in (main, log, index)], times
