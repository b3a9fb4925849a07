"""How much memory a process has taken for itself.

What has been swapped out counts too. On a small machine the resident part of a process that grows
without end would never reach a limit.
"""

import ctypes
import re
import subprocess
import sys
from pathlib import Path

MIB = 2**20

if sys.platform == "win32":

    class _Counters(ctypes.Structure):
        """PROCESS_MEMORY_COUNTERS, of which only PagefileUsage is used."""

        _fields_ = (
            ("size_and_faults", ctypes.c_uint32 * 2),
            ("sets_and_pools", ctypes.c_size_t * 6),
            ("committed", ctypes.c_size_t),
            ("peak", ctypes.c_size_t),
        )

    def bytes_used(process: "subprocess.Popen[bytes]") -> int:
        """Return 0 for a process that has ended."""
        counters, handle = _Counters(), ctypes.c_void_p(process._handle)  # type: ignore[attr-defined]
        ask = ctypes.windll.kernel32.K32GetProcessMemoryInfo
        ask(handle, ctypes.byref(counters), ctypes.sizeof(counters))
        return int(counters.committed)

else:

    def bytes_used(process: "subprocess.Popen[bytes]") -> int:
        """Return 0 for a process that has ended."""
        try:
            status = Path(f"/proc/{process.pid}/status").read_bytes()
        except (FileNotFoundError, ProcessLookupError):
            return 0
        return 1024 * sum(map(int, re.findall(rb"^Vm(?:RSS|Swap):\s*(\d+)", status, re.MULTILINE)))
