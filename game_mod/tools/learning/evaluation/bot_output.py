"""Keeps the end of what a bot prints. It stays in memory, so that no bot can fill a disk."""

import os
import threading
from typing import IO

END_OF_OUTPUT = b"\0"
"""The bot's process prints this after a run, to show that nothing of that run is still to come."""

_MOST_BYTES = 2**16
# The pipe is empty much sooner, unless a program that the bot has started keeps printing.
_DRAIN_SECONDS = 5


class Output:
    """Reads and closes `pipe`, on a thread of its own."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._end = b""
        self._marks = 0
        self._is_closed = False
        self._changed = threading.Condition()
        threading.Thread(target=self._read, args=(os.dup(pipe.fileno()),), daemon=True).start()
        pipe.close()

    def take(self) -> str:
        """Wait for the mark or for the end of the process, and return what came before."""
        with self._changed:
            self._changed.wait_for(lambda: self._marks or self._is_closed, _DRAIN_SECONDS)
            text, self._end, self._marks = self._end.decode(errors="replace"), b"", 0
        return text

    def take_lines(self) -> str:
        """Return the whole lines that have come so far, without waiting."""
        with self._changed:
            lines, last, self._end = self._end.rpartition(b"\n")
        return (lines + last).decode(errors="replace")

    def _read(self, pipe: int) -> None:
        while not self._is_closed:
            chunk = os.read(pipe, _MOST_BYTES)
            with self._changed:
                self._end = (self._end + chunk.replace(END_OF_OUTPUT, b""))[-_MOST_BYTES:]
                self._marks += chunk.endswith(END_OF_OUTPUT)
                self._is_closed = not chunk
                self._changed.notify_all()
        os.close(pipe)
