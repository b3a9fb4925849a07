"""Makes the folder for Mega Crit's uploader to the Steam Workshop: one item for all platforms."""

import json
import shutil
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

import game_mod
from game_mod.protocol.errors import ToolError
from game_mod.tools.building.layout import PATHS
from game_mod.tools.building.platforms import MOD_ID
from game_mod.tools.shipping import checksums

_DESCRIPTION = """\
Lets a program on your computer observe and play the game, for bots, AI agents and research. By \
default it listens on this computer only, and answers only a program that has your token.

This is the mod alone, with a Python of its own, for Windows and Linux. The command game-mod, the \
Python client and the MCP server are in the Python package sts2-game-mod.

The picture shows the project's viewer with its simulated game."""


def make_workspace(folder: Path, bundles: Sequence[Path], image: Path) -> None:
    """Replace only what we make. The uploader keeps the item's id here, in `mod_id.txt`."""
    content, settings = folder / "content", folder / "workshop.json"
    # The uploader refuses a folder without this file, so half an item cannot be uploaded.
    settings.unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        shutil.rmtree(content)
    for name, data in _merge(bundles).items():
        (content / name).parent.mkdir(parents=True, exist_ok=True)
        (content / name).write_bytes(data)
    checksums.write(content)
    shutil.copyfile(image, folder / "image.png")
    described = _describe(is_new=not (folder / "mod_id.txt").exists())
    settings.write_bytes(f"{json.dumps(described, indent=2)}\n".encode())


def _merge(bundles: Sequence[Path]) -> dict[PurePosixPath, bytes]:
    """The item is all bundles in one folder. The shim takes its own platform's lines of paths."""
    files: dict[PurePosixPath, bytes] = {}
    for bundle in bundles:
        with zipfile.ZipFile(bundle) as archive:
            for entry in (one for one in archive.infolist() if not one.is_dir()):
                name, data = PurePosixPath(entry.filename).relative_to(MOD_ID), archive.read(entry)
                if str(name) == PATHS:
                    files[name] = files.get(name, b"") + data
                elif str(name) != checksums.FILE and files.setdefault(name, data) != data:
                    cause = f"the bundles differ in {name}, of which the item has only one"
                    raise ToolError("bad_bundle", cause, "Make them from the same source.")
    return files


def _describe(*, is_new: bool) -> dict[str, object]:
    described: dict[str, object] = {
        "title": "Game Mod",
        "description": _DESCRIPTION,
        "changeNote": f"Version {game_mod.__version__}",
        "tags": ["Tools & APIs"],
        "dependencies": [],
        "contentDescriptors": [],
    }
    # Each upload applies this key, so in an update it would hide an item that is public by now.
    return described | ({"visibility": "private"} if is_new else {})
