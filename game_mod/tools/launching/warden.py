"""Keeps one process of a game within its limits on memory and on its logs."""

import subprocess
import threading
from collections.abc import Sequence

from game_mod.tools.launching.logs import Log
from game_mod.tools.system.memory import MIB, bytes_used

# A game that runs away takes a few hundred megabytes in this time.
_LOOK_SECONDS = 0.1
# Only on a file system that cannot free a part of a file. There it is the one way to bound a log.
_MOST_SPOOL_MIB = 256


class Warden:
    """Watches inside a `with` block, and kills a process that passes a limit.

    It has a thread of its own, because the supervisor can wait long for a game that is in trouble.
    The system's own limits would not do: they fail an allocation, which .NET turns into an
    exception that the game may catch, and so leave a broken game that names no cause.
    """

    def __init__(
        self, process: "subprocess.Popen[bytes]", logs: Sequence[Log], memory_mib: float
    ) -> None:
        self._process = process
        self._logs = logs
        self._memory_mib = memory_mib
        self._breach: str | None = None
        self._is_done = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="warden", daemon=True)

    def __enter__(self) -> "Warden":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_done.set()
        self._thread.join()

    def why_ended(self) -> str | None:
        """Return None while the process runs."""
        if (status := self._process.poll()) is None:
            return None
        return self._breach or f"it ended with status {status}"

    def _watch(self) -> None:
        while not self._is_done.wait(_LOOK_SECONDS):
            if breach := self._check_memory() or self._tend_logs():
                self._breach = breach
                self._process.kill()
                return

    def _check_memory(self) -> str | None:
        if (used := bytes_used(self._process) / MIB) <= self._memory_mib:
            return None
        limit = f"{self._memory_mib:g} MiB, which --memory-mib or `memory_mib` can raise"
        return f"it used {used:.0f} MiB of memory, more than its limit of {limit}"

    def _tend_logs(self) -> str | None:
        for log in self._logs:
            log.collect()
            if log.spool.free() > _MOST_SPOOL_MIB * MIB:
                return f"its log passed {_MOST_SPOOL_MIB} MiB on a disk without sparse files"
        return None
