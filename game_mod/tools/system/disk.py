"""Tells why a folder or a file cannot be used."""

import errno
import shutil
import tempfile
from pathlib import Path

from game_mod.home.folder import broken_link
from game_mod.protocol.errors import ToolError
from game_mod.tools.system.memory import MIB

MEND_THE_LINK = "Connect its drive, or mend the link."
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
# A journal's write that fails gives its room back, so a disk can be too full with some to spare.
_LEAST_FREE = MIB


def require_room(folder: Path) -> None:
    """A game cannot tell us that its disk is full, because its log is on that disk."""
    if _is_full(folder):
        raise _disk_full(folder)


def unusable(code: str, path: Path, error: OSError, remedy: str) -> ToolError:
    """Explain a failed write. The error has this `code` and `remedy` unless the disk is full."""
    if link := broken_link(path):
        return ToolError(code, f"cannot use {path}: {link}", MEND_THE_LINK)
    # The error of a copy of several files has no number.
    if error.errno in NO_ROOM or (error.errno is None and _is_full(path)):
        return _disk_full(path)
    return ToolError(code, f"cannot use {path}: {error}", remedy)


def _disk_full(path: Path) -> ToolError:
    remedy = "Free some space, or use another disk. TMPDIR says where temporary folders go."
    return ToolError("disk_full", f"no space is left on the disk of {path}", remedy)


def _is_full(folder: Path) -> bool:
    try:
        # Only a write shows that a quota, or the number of files, is used up.
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(4096))
        usage = shutil.disk_usage(folder)
    except OSError as error:
        return error.errno in NO_ROOM
    # Some network drives report no size at all.
    return usage.free < _LEAST_FREE < usage.total
