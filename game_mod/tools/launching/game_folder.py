"""Finds the installed game, and says what kind it is."""

import json
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import platformdirs

from game_mod.home import steam
from game_mod.home.folder import IN_WSL, NAME, broken_link, find_home, is_in_wsl, proton_home
from game_mod.protocol.errors import ToolError
from game_mod.tools.building.platforms import (
    MANIFEST,
    MOD_ID,
    PLATFORMS,
    WINDOWS,
    Platform,
    unsupported,
)
from game_mod.tools.system.disk import MEND_THE_LINK
from game_mod.tools.system.running import is_running

_GAME = "SlayTheSpire2"
_IN_A_LIBRARY = "common/Slay the Spire 2"
_WORKSHOP = f"workshop/content/{steam.APP_ID}"
_NAME_IT = (
    "Give --game-dir, or game_dir in Python, the folder that Steam shows under Manage, "
    "Browse local files."
)


@dataclass(frozen=True)
class GameFolder:
    path: Path
    platform: Platform

    @property
    def mod(self) -> Path:
        """Where `install` puts the mod."""
        return self.path / "mods" / MOD_ID

    @property
    def is_under_proton(self) -> bool:
        return self.platform is WINDOWS and sys.platform != "win32"

    def copies_of_the_mod(self) -> list[Path]:
        """The folders that hold our manifest. The game loads the first that is switched on."""
        local = [self.mod] if os.path.isfile(self.mod / MANIFEST) else []  # noqa: PTH113
        return local + self.workshop_copies()

    def workshop_folders(self) -> list[Path]:
        """Where Steam may have put this game's items, the game's own library first."""
        return [library / _WORKSHOP for library in (self.path.parent.parent, *steam.libraries())]

    def workshop_copies(self) -> list[Path]:
        """The folders in which Steam has put the mod, those in the game's own library first."""
        found = (
            manifest.parent.resolve()
            for folder in self.workshop_folders()
            for item in ("*", "*/*")
            for manifest in sorted(folder.glob(f"{item}/{MANIFEST}"))
        )
        return list(dict.fromkeys(found))

    def version(self) -> str | None:
        with suppress(OSError, ValueError, LookupError, TypeError):
            return str(json.loads((self.path / "release_info.json").read_bytes())["version"])
        return None

    def user_data(self) -> Path:
        """Where the game keeps its log and its saves."""
        if self.is_under_proton:
            return _proton_data(self._proton_library())
        ordinary = platformdirs.user_data_path(_GAME, appauthor=False, roaming=True)
        places = [ordinary, *(folder / _GAME for folder in steam.confined_data_folders())]
        # A library on another drive does not show which kind of Steam runs the game, so use
        # the place with the newest log.
        return max(places, key=lambda place: _modified(place / "logs/godot.log"))

    def home(self) -> Path:
        """The mod's folder for this user, as the game sees it."""
        if self.is_under_proton:
            return proton_home(self._proton_library())
        data = self.user_data().parent
        return data / NAME if data in steam.confined_data_folders() else find_home()

    def is_running(self) -> bool:
        return is_running(self.path, _GAME)

    def has_mod_at(self, reported: str) -> bool:
        """Whether a mod that reports this as its own folder is one of this game's."""
        return any(_is_shown_as(one, reported) for one in (self.mod, *self.workshop_copies()))

    def _proton_library(self) -> Path:
        """A Steam Deck keeps the prefix on its internal drive, even for a game on the card."""

        def last_use(library: Path) -> tuple[float, float]:
            log = _proton_data(library) / "logs/godot.log"
            return _modified(log), _modified(steam.proton_user(library))

        return max([self.path.parent.parent, *steam.libraries()], key=last_use)


def _is_shown_as(folder: Path, reported: str) -> bool:
    parts = PureWindowsPath(reported).parts[1:]
    # Wine shows the whole file system as one drive.
    for place in (Path(reported), Path("/", *parts)):
        with suppress(OSError, ValueError):
            return place.samefile(folder)
    # A sandbox can show the game at another path, which ends alike.
    return parts[-3:] == folder.parts[-3:]


def _proton_data(library: Path) -> Path:
    return steam.proton_user(library) / "AppData/Roaming" / _GAME


def find_game(given: Path | None) -> GameFolder:
    if sys.platform == "darwin":
        raise unsupported("macOS")
    if given is not None:
        return _examine(given)
    if not (found := _in_libraries()):
        places = (library / _IN_A_LIBRARY for library in steam.libraries())
        if link := next(filter(None, map(broken_link, places)), None):
            raise ToolError("game_not_found", link, MEND_THE_LINK)
        remedy = IN_WSL if is_in_wsl() else _NAME_IT
        raise ToolError("game_not_found", "no Steam library has Slay the Spire 2", remedy)
    if len(found) > 1:
        cause = f"the game is in {' and in '.join(map(str, found))}"
        raise ToolError("several_games", cause, "Give --game-dir the one that you play.")
    return _examine(found[0])


def _in_libraries() -> list[Path]:
    """Links can lead from several libraries to one game."""
    places = (library / _IN_A_LIBRARY for library in steam.libraries())
    return list(dict.fromkeys(place.resolve() for place in places if _platform_of(place)))


def _examine(path: Path) -> GameFolder:
    if link := broken_link(path):
        raise ToolError("not_the_game", link, MEND_THE_LINK)
    path = path.resolve()
    if platform := _platform_of(path):
        # WSL sees neither the processes of Windows, nor its locks, nor which user plays.
        if platform is WINDOWS and is_in_wsl() and path not in _in_libraries():
            raise ToolError("unsupported_platform", f"{path} is a game for Windows", IN_WSL)
        return GameFolder(path, platform)
    try:
        names = os.listdir(path)  # noqa: PTH208
    except PermissionError as error:
        raise no_permission(error) from error
    except OSError:
        names = []
    if f"{_GAME}.app" in (*names, *path.parts):
        raise unsupported("macOS")
    near = next(
        (one for one in (*path.parents, path / "Slay the Spire 2") if _platform_of(one)), None
    )
    remedy = f"Did you mean {near}?" if near else _NAME_IT
    raise ToolError("not_the_game", f"{path} is not the folder of Slay the Spire 2", remedy)


def no_permission(error: OSError) -> ToolError:
    cause = f"you may not change {error.filename}"
    return ToolError("no_permission", cause, "Run this as the user who installed the game.")


def _platform_of(path: Path) -> Platform | None:
    """Return the platform of the game in this folder, or None if there is no game.

    Switching between native and Proton can leave both builds behind. The build that Steam wrote
    last is the one in use.
    """
    times = {one: _modified(path / one.data_folder / "sts2.dll") for one in PLATFORMS.values()}
    newest = max(times, key=times.__getitem__)
    return newest if times[newest] >= 0 else None


def _modified(file: Path) -> float:
    try:
        return file.stat().st_mtime
    except OSError:
        return -1
