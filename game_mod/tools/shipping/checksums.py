"""The list of a bundle's files, in the format of sha256sum. It also says which files are ours."""

import hashlib
import re
from pathlib import Path

FILE = "SHA256SUMS"

# The pattern allows no name that leads out of the folder, even if somebody has edited the list.
_PART = r"(?!\.\.?(?:/|$))[^/\\:\0]+"
_LINE = re.compile(rf"([0-9a-f]{{64}})  ({_PART}(?:/{_PART})*)")


def write(folder: Path) -> None:
    lines = (f"{digest(folder / name)}  {name}\n" for name in files_in(folder) if name != FILE)
    (folder / FILE).write_bytes("".join(lines).encode())


def read(folder: Path) -> dict[str, str]:
    """Return each listed file's digest by its name. The result is empty if there is no list."""
    try:
        lines = (folder / FILE).read_text(encoding="utf-8-sig", errors="replace").splitlines()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    return {match[2]: match[1] for match in map(_LINE.fullmatch, lines) if match}


def find_wrong(folder: Path) -> list[str]:
    """The files that are missing or changed."""
    if not (listed := read(folder)):
        return [FILE]
    return [
        name
        for name, expected in listed.items()
        if not (folder / name).is_file() or digest(folder / name) != expected
    ]


def files_in(folder: Path) -> list[str]:
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in found)


def digest(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
