"""Where Steam keeps its games, and where a game that it confines keeps its data."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

APP_ID = 2868840

_FLATPAK = ".var/app/com.valvesoftware.Steam"


def libraries() -> list[Path]:
    """Return the steamapps folder of each Steam library, on any drive."""
    found = []
    for root in _steam_folders():
        found.append(root / "steamapps")
        with suppress(OSError):
            listing = root / "steamapps/libraryfolders.vdf"
            text = listing.read_text(encoding="utf-8", errors="surrogateescape")
            found += [Path(path, "steamapps") for path in values_in(text, "path")]
    return list(dict.fromkeys(one.resolve() for one in found if os.path.isdir(one)))  # noqa: PTH112


def values_in(text: str, *keys: str) -> list[str]:
    """Return the values of these keys, at any depth, in the text of one of Steam's .vdf files."""
    quoted = re.findall(rf'"(?:{"|".join(keys)})"\s+"((?:[^"\\]|\\.)*)"', text)
    return [re.sub(r"\\(.)", r"\1", one) for one in quoted]


def proton_user(library: Path) -> Path:
    """Return the folder that the Windows game sees as its user's folder under Proton."""
    return library / f"compatdata/{APP_ID}/pfx/drive_c/users/steamuser"


def confined_data_folders() -> list[Path]:
    """Return the data folders that a game sees when Steam is a Flatpak or a Snap."""
    folders = (f"{_FLATPAK}/.local/share", f"{_FLATPAK}/data", "snap/steam/common/.local/share")
    return [Path.home() / folder for folder in folders]


def _steam_folders() -> Iterator[Path]:
    if sys.platform == "win32":
        import winreg

        with (
            suppress(OSError),
            winreg.OpenKey(winreg.HKEY_CURRENT_USER, r"Software\Valve\Steam") as key,
        ):
            yield Path(winreg.QueryValueEx(key, "SteamPath")[0])
        yield Path(r"C:\Program Files (x86)\Steam")
    else:
        for folder in (".steam/root", ".local/share/Steam"):
            yield Path.home() / folder
        yield from (folder / "Steam" for folder in confined_data_folders())
