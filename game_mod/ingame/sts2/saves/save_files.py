"""What we keep beside a person's saves: which runs a program started, and copies of saves.

A run is known by the second at which it began, which the game keeps in each of its saves. The seed
would not do, since a person can start a run with the same one.
"""

import logging
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, StrictInt, ValidationError

from game_mod.home.folder import draft
from game_mod.ingame.core.host import UncopiedError

logger = logging.getLogger(__name__)

COPIES = "game-mod-copies"
# Each owner has this many copies of about 60 kB, so a program's runs never push out a person's.
MOST_COPIES = 20

_STARTED = "game-mod-started.json"

Owner = Literal["person", "program"]
Mode = Literal["solo", "coop"]


class _Save(BaseModel):
    start_time: StrictInt


class _Started(BaseModel):
    version: Literal[1] = 1
    runs: dict[Mode, StrictInt] = {}


def start_time_of(save: Path) -> int | None:
    """Return None if the save does not say, or cannot be read."""
    with suppress(OSError, ValueError):
        return _Save.model_validate_json(save.read_text(encoding="utf-8-sig")).start_time
    return None


def read_started(folder: Path) -> dict[Mode, int]:
    """Return the start time of the latest run of each mode that a program began in this profile."""
    with suppress(OSError, ValidationError):
        return _Started.model_validate_json((folder / _STARTED).read_bytes()).runs
    return {}


def note_started(folder: Path, mode: Mode, start_time: int) -> None:
    started = _Started(runs=read_started(folder) | {mode: start_time})
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with draft(folder, started.model_dump_json()) as written:
            written.replace(folder / _STARTED)
    except OSError as error:
        logger.warning("run_not_noted: after a restart this run counts as a person's: %s", error)


def keep_a_copy(save: Path, kind: Mode | Literal["progress"], owner: Owner) -> None:
    """Copy a save that may be lost, unless the latest copy is the same. Raises `UncopiedError`."""
    folder = save.parent / COPIES / owner
    try:
        folder.mkdir(parents=True, exist_ok=True)
        earlier = sorted(folder.glob(f"{'[0-9]' * 9}-*.save"))
        if earlier and earlier[-1].read_bytes() == save.read_bytes():
            return
        number = int(earlier[-1].name[:9]) + 1 if earlier else 1
        with draft(folder, "") as copy:
            shutil.copy2(save, copy)
            copy.replace(folder / f"{number:09}-{kind}.save")
    except OSError as error:
        raise UncopiedError(error.strerror) from error
    for old in earlier[: 1 - MOST_COPIES]:
        with suppress(OSError):
            old.unlink()
