"""Installs the mod so that the game runs the Python of a clone. Nothing writes to the clone."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from game_mod.home.clone import Clone, is_a_clone, native_sources
from game_mod.protocol.errors import ProblemError, ToolError
from game_mod.tools.building.build import SOURCE
from game_mod.tools.building.platforms import PLATFORMS, Platform
from game_mod.tools.launching.game_folder import GameFolder
from game_mod.tools.shipping import checksums, installer
from game_mod.tools.shipping.bundle import NATIVE_SOURCES, bundle
from game_mod.tools.shipping.carried import find_carried
from game_mod.tools.shipping.redaction import redact

# Windows has no such names, and Wine has none for bytes that are not UTF-8.
_NOT_FOR_WINDOWS = re.compile(r'[<>:"|?*\\\x00-\x1f\ud800-\udfff]|[. ](/|$)')


def mark_in(mod: Path, platform: Platform) -> Path:
    """The file that names the clone. The mod looks for it beside its own package."""
    return mod / platform.name / "packages/game_mod.editable"


def install_editable(game: GameFolder, given: Path, given_bundle: Path | None) -> Path:
    """Install a mod that runs the clone at or above `given`, and return the clone's folder."""
    folder = _find_clone(given, game)
    clone = Clone(folder, redact(str(folder)), native_sources(folder))
    with _as_a_tools_error():
        clone.compile()
    base = given_bundle or _choose_binaries(game, clone)
    with installer.replacing(game) as new:
        if base is not given_bundle and base.is_dir():
            for name in checksums.read(base):
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(base / name, new / name)
        else:
            installer.unpack(game, base, new)
        _require_a_match(clone, _built_from(new))
        # A copy from the Workshop has both platforms, and Steam can switch the game between them.
        for mark in (mark_in(new, platform) for platform in PLATFORMS.values()):
            if mark.parent.is_dir():
                clone.write(mark)
        checksums.write(new)
    return folder


def _find_clone(given: Path, game: GameFolder) -> Path:
    start, folder = given.resolve(), None
    with suppress(OSError):
        folder = next(filter(is_a_clone, (start, *start.parents) if start.exists() else ()), None)
    if folder is None:
        remedy = "Run this in a clone of sts2-game-mod, or give --editable the clone's folder."
        raise ToolError("clone_missing", f"{start} is not a clone of the mod's source", remedy)
    if any(folder.is_relative_to(one.resolve()) for one in (game.mod.parent, game.mod)):
        cause = f"{folder} is among the game's mods, where every JSON file counts as a manifest"
        raise ToolError("clone_unusable", cause, "Move the clone elsewhere.")
    if game.is_under_proton and _NOT_FOR_WINDOWS.search(str(folder)):
        remedy = 'Use a path without < > : " | ? * \\, in which no name ends in a dot or space.'
        raise ToolError("clone_unusable", f"a game under Proton cannot name {folder}", remedy)
    return folder


def _choose_binaries(game: GameFolder, clone: Clone) -> Path:
    """Return a zip or an installed copy that suits the clone. A build is the last resort."""
    own = native_sources(SOURCE)
    if own == clone.native and (carried := find_carried(game.platform)):
        return carried
    for copy in game.copies_of_the_mod():
        with suppress(OSError):
            is_whole = (copy / game.platform.library).exists() and not checksums.find_wrong(copy)
            if is_whole and _built_from(copy) == clone.native:
                return copy
    _require_a_match(clone, own)  # Check before a build, which can take minutes.
    return bundle(game.platform)


def _built_from(mod: Path) -> tuple[str, ...]:
    """A bundle without this list cannot run a clone, and so matches none."""
    with suppress(FileNotFoundError):
        return tuple((mod / NATIVE_SOURCES).read_text(encoding="utf-8").splitlines())
    return ()


def _require_a_match(clone: Clone, native: tuple[str, ...]) -> None:
    with _as_a_tools_error():
        replace(clone, native=native).require_a_match()


@contextmanager
def _as_a_tools_error() -> Iterator[None]:
    try:
        yield
    except ProblemError as error:
        remedy = "Mend that, and run this again." if error.code == "clone_broken" else error.remedy
        raise ToolError(error.code, error.cause, remedy) from error
