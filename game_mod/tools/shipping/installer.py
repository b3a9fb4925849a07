"""Installs and uninstalls the mod. Settings, tokens and the journal are elsewhere, and are kept."""

import errno
import filecmp
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from game_mod.home.folder import broken_link
from game_mod.protocol.errors import ToolError
from game_mod.tools.building import cache
from game_mod.tools.building.platforms import MANIFEST, MOD_ID
from game_mod.tools.launching.game_folder import GameFolder, no_permission
from game_mod.tools.launching.second_folder import second_folders
from game_mod.tools.shipping import checksums
from game_mod.tools.system.disk import MEND_THE_LINK, NO_ROOM, unusable

UNSUBSCRIBE = "To remove it, unsubscribe from it in Steam's Workshop."

# This is several times the size of a real bundle.
_MOST_UNPACKED_BYTES = 400 * 2**20
_MOST_NAMES_SHOWN = 5
_NEW = f"new/{MOD_ID}"


def require_closed(game: GameFolder) -> None:
    if game.is_running():
        raise ToolError("game_running", "the game is running", "Quit it, and run this again.")


def install(game: GameFolder, bundle: Path) -> None:
    with replacing(game) as new:
        unpack(game, bundle, new)


@contextmanager
def replacing(game: GameFolder) -> Iterator[Path]:
    """Yield the path at which to make a mod, and then install all of that or nothing.

    Files in the mod's folder that are not ours are kept.
    """
    with _locked(game) as mod:
        staging = _make_staging(game, mod)
        yield (new := staging / _NEW)
        if mod.exists():
            _carry_over(mod, new)
            mod.rename(staging / "old")
        new.rename(mod)


def uninstall(game: GameFolder) -> list[str]:
    """Remove the mod's files. Return the files that were left because they are not ours."""
    with _locked(game) as mod:
        if not (ours := _our_files(mod)):
            if game.mod not in (copies := game.copies_of_the_mod()) and copies:
                cause = f"the mod is in {copies[0]}, whose files are Steam's"
                raise ToolError("from_workshop", cause, UNSUBSCRIBE)
            cause = f"{mod} has no {checksums.FILE} of ours" if mod.exists() else "it is not there"
            raise ToolError(
                "not_installed", f"the mod cannot be removed: {cause}", "Nothing was changed."
            )
        # The manifest goes first, so that the game never loads half a mod. The list of checksums
        # goes last, so that an interrupted uninstall can be run again.
        present = ours.intersection(checksums.files_in(mod)) - {checksums.FILE}
        for name in (MANIFEST, *present, checksums.FILE):
            (mod / name).unlink(missing_ok=True)
        for folder in sorted(_folders_of(ours), reverse=True):
            with suppress(OSError):
                (game.mod / folder).rmdir()
        return checksums.files_in(mod)


def remove_second_folders(game: GameFolder) -> list[Path]:
    """Remove what the launcher has made for a mod from the Workshop, and return those folders."""
    folders = second_folders(game)
    for folder in (game.path, *folders):
        require_closed(GameFolder(folder, game.platform))
    for folder in folders:
        try:
            cache.remove(folder)
        except OSError as error:
            raise unusable("cache_unusable", folder, error, "Delete that folder.") from error
    return folders


@contextmanager
def _locked(game: GameFolder) -> Iterator[Path]:
    """Lock out other installers, and yield the mod's folder with its links followed."""
    require_closed(game)
    if link := broken_link(game.mod):
        raise ToolError("install_failed", link, MEND_THE_LINK)
    mod, lock = game.mod.resolve(), game.path / f".{MOD_ID}.lock"
    if mod in game.workshop_copies():
        cause = f"{game.mod} is a link to {mod}, whose files are Steam's"
        raise ToolError("from_workshop", cause, "Remove the link, and run this again.")
    try:
        with FileLock(lock, timeout=0):
            _tidy(game, mod)  # An installer that was killed may have left files behind.
            try:
                yield mod
            finally:
                _tidy(game, mod)
                # On systems that cannot delete a held lock file, releasing the lock deletes it.
                with suppress(OSError):
                    lock.unlink()
    except Timeout:
        raise ToolError("install_running", "another install is running", "Wait for it.") from None
    except OSError as error:
        if isinstance(error, PermissionError) or error.errno == errno.EROFS:
            raise no_permission(error) from error
        is_full = error.errno in NO_ROOM
        remedy = f"{'Free some space' if is_full else 'Mend that'}, and run this again."
        raise ToolError("install_failed", f"cannot change {mod}: {error}", remedy) from error


def _staging_places(game: GameFolder, mod: Path) -> list[Path]:
    """The places for an install's scratch folder, best first. The game scans the last for mods."""
    return [place / f".{MOD_ID}.installing" for place in (game.path, mod.parent.parent, mod.parent)]


def _make_staging(game: GameFolder, mod: Path) -> Path:
    """The swap needs a folder on the mod's drive, and only a rename shows which folders are."""
    *outside, beside = _staging_places(game, mod)
    beside.mkdir(parents=True)
    for place in outside:
        with suppress(OSError):
            return beside.rename(place)
    return beside


def _tidy(game: GameFolder, mod: Path) -> None:
    for staging in _staging_places(game, mod):
        if (old := staging / "old").exists():
            if not mod.exists():
                old.rename(mod)
            elif (staging / _NEW).exists():
                raise _in_the_way(f"an interrupted install has left the earlier files in {old}")
        shutil.rmtree(staging, ignore_errors=True)


def _our_files(mod: Path) -> set[str]:
    """A list that does not name our manifest is somebody else's."""
    listed = checksums.read(mod)
    return {*listed, checksums.FILE} if MANIFEST in listed else set()


def _folders_of(names: Iterable[str]) -> set[Path]:
    return {folder for name in names for folder in Path(name).parents}


def _carry_over(mod: Path, new: Path) -> None:
    """Copy what is not ours into the new folder. Raises `ToolError` if that has the same name."""
    if not mod.is_dir():
        raise _in_the_way(f"{mod} is a file")
    ours = _our_files(mod)
    foreign = [name for name in checksums.files_in(mod) if name not in ours]
    taken = [name for name in foreign if (new / name).exists() or _is_below_a_file(new, name)]
    same = {name for name in taken if _is_same_file(mod / name, new / name)}
    if clashes := [name for name in taken if name not in same]:
        names = ", ".join(clashes[:_MOST_NAMES_SHOWN])
        raise _in_the_way(f"{mod} has files of yours whose names the bundle needs, such as {names}")
    left_out = {*map(Path, ours | same), *(_folders_of(ours) - _folders_of(foreign))}

    def ignored(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name).relative_to(mod) in left_out]

    # A copy also sets times and modes, which not every drive allows.
    if any(Path(one.name) not in left_out for one in mod.iterdir()):
        shutil.copytree(mod, new, symlinks=True, ignore=ignored, dirs_exist_ok=True)


def _is_below_a_file(folder: Path, name: str) -> bool:
    return any((folder / above).is_file() for above in Path(name).parents)


def _is_same_file(one: Path, other: Path) -> bool:
    return other.is_file() and not one.is_symlink() and filecmp.cmp(one, other, shallow=False)


def _in_the_way(cause: str) -> ToolError:
    return ToolError("file_in_the_way", cause, "Move that elsewhere, and run this again.")


def unpack(game: GameFolder, bundle: Path, new: Path) -> None:
    if not os.access(bundle, os.R_OK) or not bundle.is_file():
        raise _bad_bundle(bundle, broken_link(bundle) or "there is no such file to read")
    try:
        with zipfile.ZipFile(bundle) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_UNPACKED_BYTES:
                raise _bad_bundle(bundle, "it is far too large")
            archive.extractall(new.parent)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise _bad_bundle(bundle, str(error)) from error
    if checksums.find_wrong(new) or not (new / game.platform.library).is_file():
        raise _bad_bundle(bundle, f"it is damaged, or is not for {game.platform.name}")


def _bad_bundle(bundle: Path, cause: str) -> ToolError:
    remedy = "Leave out --bundle, to use this package's own."
    return ToolError("bad_bundle", f"cannot use {bundle}: {cause}", remedy)
