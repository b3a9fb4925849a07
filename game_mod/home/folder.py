"""Finds the user's folder, and writes files into it safely."""

import os
import secrets
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from game_mod.home import steam
from game_mod.protocol.errors import ToolError

NAME = "sts2-game-mod"
IN_WSL = "This is WSL. For a game on Windows, install and run this package in Windows' own Python."


def find_home(environment: Mapping[str, str] = os.environ) -> Path:
    """Return the home. It is not in the mods folder, where any JSON file counts as a manifest."""
    if given := environment.get("GAME_MOD_HOME"):
        return Path(given).expanduser().absolute()
    return platformdirs.user_data_path(NAME, appauthor=False)


def find_homes() -> list[Path]:
    """Return our home, and those of games that Flatpak, Snap or Proton keeps from seeing it."""
    if os.environ.get("GAME_MOD_HOME") or sys.platform != "linux":
        return [find_home()]
    confined = (folder / NAME for folder in steam.confined_data_folders())
    return list(dict.fromkeys([find_home(), *confined, *map(proton_home, steam.libraries())]))


def is_in_wsl() -> bool:
    """A service or `sudo` has no such variable, but the kernel is still Microsoft's."""
    if sys.platform != "linux":
        return False
    return "WSL_DISTRO_NAME" in os.environ or "microsoft" in os.uname().release.lower()


def proton_home(library: Path) -> Path:
    return steam.proton_user(library) / "AppData/Local" / NAME


def home_unusable(error: OSError) -> ToolError:
    remedy = "Set GAME_MOD_HOME to a folder that you can write."
    return ToolError("home_unusable", str(error), remedy)


def broken_link(path: Path) -> str | None:
    """Name a link on this path that leads nowhere. The system's errors for one are misleading."""
    for part in (path, *path.parents):
        try:
            part.stat()
        except PermissionError:
            continue
        except OSError:
            with suppress(OSError):
                return f"{part} is a link to {part.readlink()}, which is not there"
    return None


def make_private_folder(folder: Path) -> None:
    if not folder.is_dir():
        if link := broken_link(folder):
            raise OSError(link)
        if folder.is_file():
            raise NotADirectoryError(f"{folder} is a file, and not a folder")
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)


@contextmanager
def draft(
    folder: Path, text: str, *, mode: int = 0o600, is_durable: bool = False
) -> Iterator[Path]:
    """Write a temporary file, for the caller to name in one step. A durable one is on the disk."""
    path = folder / f".draft-{secrets.token_hex(8)}"
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(text.encode())
            if is_durable:
                file.flush()
                os.fsync(file.fileno())
        yield path
    finally:
        with suppress(OSError):
            path.unlink()
