"""Chooses a journal's file, and opens it without harming a file that cannot be used."""

import logging
import os
import re
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from game_mod.home import locks
from game_mod.home.folder import make_private_folder
from game_mod.ingame.core.receipts import StorageError

logger = logging.getLogger(__name__)

VERSION = 1
# This is more games than one machine can run.
_MOST_JOURNALS = 256
_MAGIC = b"SQLite format 3\0"
_VERSION_BYTES = slice(60, 64)

_SCHEMA = f"""
BEGIN;
CREATE TABLE boots (
    first_generation INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    mod_version TEXT NOT NULL,
    system_started REAL NOT NULL,
    reserved INTEGER NOT NULL,
    lost_up_to INTEGER NOT NULL,
    ending TEXT
);
CREATE TABLE receipts (
    number INTEGER PRIMARY KEY,
    instance TEXT NOT NULL,
    session TEXT NOT NULL,
    boot INTEGER NOT NULL,
    operation_id TEXT NOT NULL,
    seen INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    intent TEXT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT,
    before INTEGER,
    after INTEGER
);
CREATE INDEX receipts_by_key ON receipts (instance, session, boot, operation_id);
CREATE TABLE snapshots (generation INTEGER PRIMARY KEY, content BLOB NOT NULL);
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Claim:
    """Locks a journal that no other game is writing. A game finds its own again by `address`."""

    def __init__(self, folder: Path, address: str) -> None:
        make_private_folder(folder)
        names = [folder / f"journal-{number}" for number in range(1, _MOST_JOURNALS + 1)]
        used = set(folder.glob("journal-*.lock"))
        owner = address.encode(errors="replace")
        ours = [one for one in names if _lock_of(one) in used and _owner_of(one) == owner]
        for name in (*ours, *names):
            if (lock := locks.hold(_lock_of(name))) is not None:
                break
        else:
            raise OSError(f"{_MOST_JOURNALS} games are using {folder}")
        self._lock: int | None = lock
        self.file = name.with_suffix(".sqlite3")
        self.is_first = not used
        """Whether no game has kept a journal in this folder before."""
        with suppress(OSError):
            os.ftruncate(lock, 0)
            os.write(lock, owner)

    def release(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None


def open_database(file: Path) -> sqlite3.Connection:
    """Raises `StorageError` for a newer format, and `OSError` or `sqlite3.Error` for the rest."""
    if file.exists():
        # The version is read as bytes, since merely opening and closing a database can write to it.
        with file.open("rb") as opened:
            header = opened.read(100)
        if header.startswith(_MAGIC):
            _refuse_if_newer(file, int.from_bytes(header[_VERSION_BYTES]))
        if connection := _open_if_sound(file):
            return connection
        set_aside(file)
    elif file.with_name(f"{file.name}-wal").exists():
        set_aside(file)
    file.touch(mode=0o600)
    return create(connect(file))


def connect(file: Path | str) -> sqlite3.Connection:
    # Never wait for a lock. Only a person's own tool can hold one, and a wait would also stall the
    # reads of the game, which share this thread.
    return sqlite3.connect(file, timeout=0, isolation_level=None, check_same_thread=False)


def create(connection: sqlite3.Connection) -> sqlite3.Connection:
    # The schema is written before WAL is on, so that the version is in the main file.
    connection.executescript(_SCHEMA)
    connection.execute("PRAGMA journal_mode = WAL")
    return connection


def open_to_read(file: Path) -> sqlite3.Connection:
    """Open read-only, so that closing does not fold the write-ahead log into the file.

    Raises `StorageError` if the file has a newer format.
    """
    # SQLite takes no host in a URI, so the server of a UNC path has to stay a part of the path.
    uri = re.sub("^file://(?!/)", "file:////", file.absolute().as_uri())
    connection = sqlite3.connect(f"{uri}?mode=ro", uri=True)
    try:
        _refuse_if_newer(file, _version_of(connection))
    except BaseException:
        connection.close()
        raise
    return connection


def _version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _open_if_sound(file: Path) -> sqlite3.Connection | None:
    try:
        with closing(open_to_read(file)) as probe:
            is_whole = probe.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
            if not is_whole or _version_of(probe) != VERSION:
                return None
    except sqlite3.DatabaseError as error:
        # A first start that was killed halfway leaves a rollback, which only a writer can do.
        unfinished = error.sqlite_errorname == "SQLITE_READONLY_ROLLBACK"
        if isinstance(error, sqlite3.OperationalError) and not unfinished:
            raise
        return None
    connection = connect(file)
    connection.execute("PRAGMA journal_mode = WAL")
    return connection


def _refuse_if_newer(file: Path, version: int) -> None:
    if version > VERSION:
        cause = f"{file} has format {version}, and this mod knows {VERSION}"
        raise StorageError("journal_too_new", cause, "Update the mod, or use another state_dir.")


def set_aside(file: Path) -> None:
    aside = f"{file.stem}.damaged-{time.time_ns()}{file.suffix}"
    for suffix in ("-wal", "-shm", "-journal", ""):
        with suppress(FileNotFoundError):
            file.with_name(file.name + suffix).rename(file.with_name(aside + suffix))
    logger.warning(
        "journal_damaged: %s is set aside as %s, and earlier operations are unknown. "
        "Delete it when you no longer want it.",
        file,
        aside,
    )


def _lock_of(name: Path) -> Path:
    return name.with_suffix(".lock")


def _owner_of(name: Path) -> bytes:
    try:
        return _lock_of(name).read_bytes()
    except OSError:  # Windows cannot read the file while its lock is held.
        return b""
