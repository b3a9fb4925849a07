"""Whether the game in a folder is running."""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path

_WRITE, _SHARE_ALL, _EXISTING = 0x40000000, 7, 3
_SHARING_VIOLATION = 32

if sys.platform == "win32":

    def is_running(folder: Path, name: str) -> bool:
        """Try to open the program for writing, which Windows refuses while the program runs."""
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateFileW.restype = ctypes.c_ssize_t
        program = str(folder / f"{name}.exe")
        handle = kernel.CreateFileW(program, _WRITE, _SHARE_ALL, None, _EXISTING, 0, None)
        if handle == -1:
            return ctypes.get_last_error() == _SHARING_VIOLATION
        kernel.CloseHandle(ctypes.c_ssize_t(handle))
        return False

else:

    def is_running(folder: Path, name: str) -> bool:
        """Look at the files that each process has mapped. Under Proton the executable is Wine."""
        # Match only the end of the path, because a sandbox can show the whole path differently.
        inside = os.fsencode(Path(*folder.parts[-4:])) + b"/"
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                is_named = (process / "comm").read_bytes().startswith(name.encode())
                if is_named and inside in (process / "maps").read_bytes():
                    return True
        return False
