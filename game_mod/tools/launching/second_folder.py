"""A second folder for an installed game, by which a launched game gets a mod from the Workshop.

A launched game has Steam off, so it finds only the mods beside its executable. The second folder
is in our cache, and has a copy of the executable and of the mod, and links to the rest of the game.
The person's own installation stays as it is, and an update by Steam leads to a new second folder.
"""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from game_mod.tools.building import cache
from game_mod.tools.building.platforms import MOD_ID, PLATFORMS
from game_mod.tools.launching.game_folder import GameFolder
from game_mod.tools.launching.mods import MOD_FOLDERS

# The first would lead the game to Steam. The others are our installer's.
_LEFT_OUT = ("steam_appid.txt", f".{MOD_ID}.lock", f".{MOD_ID}.installing")


def second_folder(game: GameFolder, executable: Path, mod: Path, *, with_other_mods: bool) -> Path:
    shared = [
        one
        for one in game.path.iterdir()
        if one.name not in (*_LEFT_OUT, *MOD_FOLDERS, executable.name)
    ]
    if with_other_mods:
        others = (one for name in MOD_FOLDERS for one in (game.path / name).glob("*"))
        shared += [one for one in others if one != game.mod]
    shared = sorted(one for one in shared if one.exists())

    def make(folder: Path) -> None:
        print("Making a second folder of the game, with the Workshop's mod", file=sys.stderr)
        shutil.copy(executable, folder)
        unused = shutil.ignore_patterns(*(set(PLATFORMS) - {game.platform.name}))
        shutil.copytree(mod, folder / "mods" / MOD_ID, ignore=unused, copy_function=shutil.copyfile)
        for source in shared:
            (target := folder / source.relative_to(game.path)).parent.mkdir(exist_ok=True)
            _share(source, target)

    stamps = ascii(list(_stamps([executable, mod, *shared])))
    return cache.cached(f"{_kind(game)}-{hashlib.sha256(stamps.encode()).hexdigest()[:16]}", make)


def second_folders(game: GameFolder) -> list[Path]:
    return [one for one in cache.cache_folder().glob(f"{_kind(game)}-*") if one.is_dir()]


def _kind(game: GameFolder) -> str:
    return f"game-{hashlib.sha256(os.fsencode(game.path)).hexdigest()[:12]}"


def _stamps(sources: Iterable[Path]) -> Iterator[tuple[str, int, int]]:
    for source in sources:
        for file in filter(Path.is_file, (source, *sorted(source.rglob("*")))):
            status = file.stat()
            yield str(file), status.st_size, status.st_mtime_ns


def _share(source: Path, target: Path) -> None:
    """Windows lets few users make symbolic links, and some tools there delete through junctions."""
    if sys.platform != "win32":
        target.symlink_to(source)
    elif source.is_dir():
        shutil.copytree(source, target, copy_function=_link_or_copy)
    else:
        _link_or_copy(source, target)


def _link_or_copy(source: Path | str, target: Path | str) -> None:
    try:
        os.link(source, target)
    except OSError:  # The cache is on another drive, or on one without hard links.
        shutil.copy(source, target)
