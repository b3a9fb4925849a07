"""Locks that the system drops when their process ends, however it ends.

These are the locks that the game takes, and those that are held while a process lives and that
others look at without taking them. `filelock` can do neither: it has no such look, does not see a
lock that is held under Proton, and is not in the bundle. The tools use it for a block of work.
"""

import os
import sys
from pathlib import Path

if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int, *, shared: bool) -> None:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError as error:
            raise BlockingIOError from error  # Wine gives no cause

else:
    import fcntl

    def _lock(descriptor: int, *, shared: bool) -> None:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)


def hold(file: Path) -> int | None:
    """Lock the file. Return the descriptor to close when done, or None if the lock is taken."""
    descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        _lock(descriptor, shared=False)
    except (BlockingIOError, PermissionError):
        os.close(descriptor)
        return None
    return descriptor


def is_held(file: Path) -> bool:
    try:
        descriptor = os.open(file, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        _lock(descriptor, shared=True)
        if sys.platform != "win32":
            # A lock that a game holds under Proton shows here as a `lockf` lock, not a `flock` one.
            fcntl.lockf(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return True
    finally:
        os.close(descriptor)
    return False
