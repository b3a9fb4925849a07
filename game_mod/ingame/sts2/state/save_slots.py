"""The game's three save profiles, and which of them are free.

Only the disk can tell that of a profile that is not loaded. It is read when the main menu has
changed, and never during a run.
"""

import os
from pathlib import Path

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields
from game_mod.protocol.saves import PROFILES

FOLDERS = {
    f"folder_{number}": sts2.ProjectSettings.GlobalizePath(
        sts2.UserDataPathProvider.GetProfileScopedPath(str(number), "saves")
    )
    for number in PROFILES.values()
}

_CLAIM = "game-mod-disposable.txt"
_CLAIM_TEXT = "sts2-game-mod gave this profile to a program. Empty this folder to free it again.\n"


def profile_id(number: int | None) -> str | None:
    return f"profile:{number}" if number else None


def find_free(detail: Fields, current: int, has_played: bool) -> dict[str, Path] | None:
    """Return the folder of each free profile, or None if that cannot be told.

    `detail` has the answers to `FOLDERS`. `has_played` is about the current profile.
    """
    folders = {id: Path(detail[f"folder_{number}"] or "") for id, number in PROFILES.items()}
    if not all(folder.is_absolute() for folder in folders.values()):
        return None
    empty = {id: folder for id, folder in folders.items() if _is_empty(folder)}
    # If a profile that was played has no file, the game keeps its saves somewhere else.
    if empty.pop(profile_id(current) or "", None) and has_played:
        return None
    return empty


def claim(folder: Path) -> bool:
    """Put a file in a free profile, since the game may write none until it is played."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / _CLAIM).open("x", encoding="utf-8") as file:
            file.write(_CLAIM_TEXT)
    except OSError:
        return False
    return True


def _is_empty(folder: Path) -> bool:
    """A folder that cannot be read may hold a profile, so it does not count as empty."""
    try:
        with os.scandir(folder) as entries:
            return all(
                one.is_dir(follow_symlinks=False) and _is_empty(Path(one)) for one in entries
            )
    except FileNotFoundError:
        return not folder.is_symlink()
    except OSError:
        return False
