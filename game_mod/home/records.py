"""Discovery: each running game keeps a record of how to reach it."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from game_mod.home import locks
from game_mod.home.folder import draft, find_homes, make_private_folder

UNIX = "unix:"


class GameRecord(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1
    id: str
    """The id of the game's boot, which also appears in its state ids."""
    pid: int
    started: float
    """The time of the start, in seconds since 1970."""
    mod_version: str
    url: str
    """http://host:port, or unix: and the path of a socket."""
    token: str = Field(repr=False)
    read_token: str = Field(repr=False)
    state_dir: str | None = None
    """The folder of the game's journal."""
    mod_folder: str | None = None
    """The folder that the mod was loaded from. Both paths are as the game sees them."""
    given_name: str | None = None
    """The setting `name`, which also outlasts a restart at another port."""

    @property
    def name(self) -> str:
        """A name after the game's address, which unlike the id outlasts a restart."""
        if on_loopback := re.fullmatch(r"http://127\.0\.0\.1:([0-9]+)", self.url):
            return f"game-{on_loopback[1]}"
        return f"game-{hashlib.sha256(os.fsencode(self.url)).hexdigest()[:8]}"


class Announcement:
    """Publishes a game's record. A lock shows that the game still runs, since pids are reused."""

    def __init__(self, home: Path, record: GameRecord) -> None:
        folder = home / "games"
        make_private_folder(home)
        make_private_folder(folder)
        for file in folder.glob("*.json"):
            if not locks.is_held(file.with_suffix(".lock")):
                _remove(file)
        self._file = folder / f"{record.id}.json"
        self._lock = locks.hold(self._file.with_suffix(".lock"))
        with draft(folder, record.model_dump_json(indent=2)) as written:
            written.replace(self._file)

    def withdraw(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None
        _remove(self._file)


def running_games(*homes: Path) -> list[GameRecord]:
    """List the running games, oldest first. Without `homes`, search all of this user's homes."""
    records = {}
    for home in homes or find_homes():
        for file in (home / "games").glob("*.json"):
            with suppress(OSError, ValidationError):
                if locks.is_held(file.with_suffix(".lock")):
                    records[file.name] = GameRecord.model_validate_json(file.read_bytes())
    return sorted(records.values(), key=lambda record: record.started)


def _remove(record: Path) -> None:
    for file in (record, record.with_suffix(".lock")):
        with suppress(OSError):
            file.unlink()
