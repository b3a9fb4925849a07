"""The mark by which the mod knows a folder of the game's user data as one that we made."""

from pathlib import Path

_MARK = "made-by-game-mod.txt"
_TEXT = "`game-mod launch` made this folder. While this file is here, the mod may overwrite it.\n"


def mark_as_ours(folder: Path) -> None:
    (folder / _MARK).write_text(_TEXT, encoding="utf-8")


def unmark(folder: Path) -> None:
    (folder / _MARK).unlink(missing_ok=True)


def is_ours(folder: Path) -> bool:
    return folder.is_absolute() and (folder / _MARK).is_file()
