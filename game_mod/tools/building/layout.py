"""Lays out the mod in a game's mods folder, to run on the Python packages installed here."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import game_mod
from game_mod.tools.building.build import build
from game_mod.tools.building.game_python import find_python
from game_mod.tools.building.platforms import MANIFEST, MOD_ID

OLDEST_GAME = "0.107.1"
PATHS = "python.paths"

_DESCRIBED = {
    "id": MOD_ID,
    "name": "Game Mod",
    "author": "The sts2-game-mod contributors",
    "description": "Lets a program on this computer observe and play the game.",
    "version": game_mod.__version__,
    "has_dll": True,
    "has_pck": False,
    "affects_gameplay": False,
    "min_game_version": OLDEST_GAME,
}


def install_mod(mods: Path) -> Path:
    """Install the mod, and return its folder.

    The game's loader demands that the manifest is the only JSON file in that folder.
    """
    folder = mods / MOD_ID
    shutil.copytree(build() / "mod", folder)
    python = find_python()
    shutil.copy(python.packages / "pythonnet/runtime/Python.Runtime.dll", folder)
    write_manifest(folder)
    paths = [Path(game_mod.__file__).parents[1], python.packages]
    if not (python.packages / "game_mod").exists():
        paths.reverse()  # Our package may lie beside dependencies that are for another Python.
    write_paths(folder, python.library, python.home, paths)
    return folder


def write_manifest(folder: Path) -> None:
    (folder / MANIFEST).write_bytes(json.dumps(_DESCRIBED, indent=2).encode())


def write_paths(folder: Path, library: Path, home: Path, paths: Sequence[Path]) -> None:
    lines = [("library", library), ("home", home), *(("path", path) for path in paths)]
    text = "".join(f"{key}={path.as_posix()}\n" for key, path in lines)
    (folder / PATHS).write_bytes(text.encode())
