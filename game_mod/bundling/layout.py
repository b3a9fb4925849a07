"""Lays out the mod in a game's mods folder, to run on the Python packages installed here."""

import importlib.metadata
import json
import shutil
from pathlib import Path

import game_mod
from game_mod.bundling.build import build
from game_mod.bundling.toolchain import find_python

MOD_ID = "sts2_game_mod"

_MANIFEST = {
    "id": MOD_ID,
    "name": "Game Mod",
    "author": "The sts2-game-mod contributors",
    "description": "Lets a program on this computer observe and play the game.",
    "version": game_mod.__version__,
    "has_dll": True,
    "has_pck": False,
    "affects_gameplay": False,
    "min_game_version": "0.103.2",
}


def install_mod(mods: Path) -> Path:
    """Return the mod's folder. The manifest is its only JSON file, as the loader demands."""
    folder = mods / MOD_ID
    shutil.copytree(build() / "mod", folder)
    pythonnet = importlib.metadata.distribution("pythonnet")
    packages = Path(str(pythonnet.locate_file("")))
    shutil.copy(packages / "pythonnet/runtime/Python.Runtime.dll", folder)
    (folder / f"{MOD_ID}.json").write_text(json.dumps(_MANIFEST, indent=2), encoding="utf-8")
    python = find_python()
    lines = (
        f"library={python.library}",
        f"home={python.home}",
        f"path={Path(game_mod.__file__).parents[1]}",
        f"path={packages}",
    )
    (folder / "python.paths").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder
