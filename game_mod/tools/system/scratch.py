"""Temporary folders. Making one sweeps up those whose owner was killed before it could.

An owner holds a lock, which the system keeps while the owner is suspended and drops when it ends.
"""

import atexit
import os
import shutil
import socket
import stat
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from game_mod.home import locks
from game_mod.home.folder import make_private_folder
from game_mod.tools.system.disk import require_room, unusable

_PREFIX = "game-mod-"
_FILES = "files"

_held: dict[Path, int | None] = {}
"""The folders of this process, each with its lock."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield an empty folder that only this user can read. Raises `ToolError` if there is none."""
    _sweep()
    root = None
    try:
        try:
            root = Path(tempfile.mkdtemp(prefix=_PREFIX))
            _held[root] = None
            _held[root] = locks.hold(_lock_of(root))
            # A sweep passes over a folder without this, so none comes before the lock is held.
            (root / _FILES).mkdir()
        except OSError as error:
            require_room(_wanted_place())
            remedy = "Set TMPDIR to a folder that you can write."
            raise unusable("launch_failed", _wanted_place(), error, remedy) from error
        yield root / _FILES
    finally:
        if root in _held:
            _remove(root, _held.pop(root))


@contextmanager
def named_or_scratch(named: Path | None, code: str = "launch_failed") -> Iterator[Path]:
    """Yield the folder that the user has named, which is kept, or else a temporary one."""
    if named is None:
        with scratch_folder() as folder:
            yield folder
        return
    try:
        make_private_folder(named)
        # To name what a killed program has left is to keep it.
        for root in (folder := named.resolve(), *folder.parents):
            if _is_scratch(root) and not locks.is_held(_lock_of(root)):
                _lock_of(root).unlink(missing_ok=True)
    except OSError as error:
        raise unusable(code, named, error, "Name a folder that you can write.") from error
    _sweep()
    yield folder


def _wanted_place() -> Path:
    names = ("TMPDIR", "TEMP", "TMP")
    return Path(tempfile.tempdir or next(filter(None, map(os.environ.get, names)), "/tmp"))


def _lock_of(root: Path) -> Path:
    """A folder that was renamed or copied has no such file, and neither has another machine's.

    On a shared drive, one machine may not see the locks of another.
    """
    return root / f"{zlib.crc32(os.fsencode(f'{socket.gethostname()}/{root.name}')):08x}.lock"


def _is_scratch(root: Path) -> bool:
    with suppress(OSError):
        status = root.lstat()
        is_ours = sys.platform == "win32" or status.st_uid == os.geteuid()
        is_whole = _lock_of(root).is_file() and (root / _FILES).is_dir()
        return is_ours and stat.S_ISDIR(status.st_mode) and is_whole
    return False


def _sweep() -> None:
    # `tempfile` passes over a place that is full, which is where a sweep helps most.
    _sweep_in(wanted := _wanted_place())
    with suppress(OSError):
        if (used := Path(tempfile.gettempdir())) != wanted:
            _sweep_in(used)


def _sweep_in(place: Path) -> None:
    for root in place.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if _is_scratch(root) and (lock := locks.hold(_lock_of(root))) is not None:
                _remove(root, lock)


def _remove(root: Path, lock: int | None) -> None:
    """The lock's file goes last, so that a later sweep takes what cannot be removed now."""
    shutil.rmtree(root / _FILES, ignore_errors=True)
    if lock is not None:
        os.close(lock)
    if not (root / _FILES).exists():
        shutil.rmtree(root, ignore_errors=True)


@atexit.register
def _remove_all() -> None:
    """A program can end without leaving the block, as when it never closes an environment."""
    while _held:
        _remove(*_held.popitem())


def _disown() -> None:
    """A forked child must neither remove its parent's folders nor keep them from a sweep."""
    while _held:
        if (lock := _held.popitem()[1]) is not None:
            os.close(lock)


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown)
