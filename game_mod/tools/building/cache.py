"""The user's cache of tools and builds. It is one folder, and deleting it is always safe."""

import re
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from game_mod.home.folder import NAME
from game_mod.protocol.errors import ToolError

# An entry with a digest in its name is replaced by another whenever its source changes.
_DIGEST = re.compile(r"\b[0-9a-f]{16}\b")
# This many of a kind are kept, so that a few checkouts or installed versions can share the cache.
KEPT = 3
# Another process may still be copying from an entry that it asked for this recently.
_IN_USE_SECONDS = 3600
_MARK = ".complete"


def cache_folder() -> Path:
    return platformdirs.user_cache_path(NAME, appauthor=False)


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """Return the cache folder of this name. `make` fills it if it is missing or incomplete."""
    root = cache_folder()
    folder = root / name
    done = folder / _MARK
    if done.exists():
        with suppress(OSError):  # A cache that is read-only still serves.
            done.touch()
        return folder
    try:
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(root / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                done.touch()
    except OSError as error:
        remedy = "Free some space, or set XDG_CACHE_HOME to a folder that you can write."
        raise ToolError("cache_unusable", f"cannot fill {folder}: {error}", remedy) from error
    with suppress(OSError):  # Another process may be pruning too.
        _prune(root, _DIGEST.sub("*", name))
    return folder


def remove(entry: Path) -> None:
    (entry / _MARK).unlink(missing_ok=True)
    shutil.rmtree(entry)
    entry.with_name(f"{entry.name}.lock").unlink(missing_ok=True)


def _prune(root: Path, kind: str) -> None:
    marks = [
        one for one in root.glob(f"{kind}/{_MARK}") if _DIGEST.sub("*", one.parent.name) == kind
    ]
    for mark in sorted(marks, key=lambda one: one.stat().st_mtime)[:-KEPT]:
        if time.time() - mark.stat().st_mtime > _IN_USE_SECONDS:
            remove(mark.parent)
