"""`doctor`'s checks of the installed copies of the mod: which one the game loads, and its files."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from game_mod import __version__
from game_mod.home.clone import Clone
from game_mod.protocol.errors import ProblemError
from game_mod.tools.building.platforms import MANIFEST, MOD_ID
from game_mod.tools.launching.game_folder import GameFolder
from game_mod.tools.shipping import checksums
from game_mod.tools.shipping.carried import find_carried
from game_mod.tools.shipping.editable import mark_in
from game_mod.tools.shipping.finding import INSTALL, Finding

CONSENT = "Start the game, accept its question about mods, and restart it."

_SUBSCRIBE_AGAIN = "Quit the game. In Steam, unsubscribe from the mod and subscribe again."


def check_copies(game: GameFolder) -> Iterator[Finding]:
    copies = game.copies_of_the_mod() or [game.mod]
    consent, switched_on = _check_consent(game, copies)
    # A copy in `mods` overrides the Workshop's only while it is switched on.
    loaded = (switched_on or copies)[0]
    yield from _check_source(game, loaded, copies)
    yield from _check_carried(game, loaded)
    yield _check_files(game, loaded)
    yield from _check_clone(game, loaded)
    yield consent


def _check_source(game: GameFolder, loaded: Path, copies: list[Path]) -> Iterator[Finding]:
    if loaded != game.mod:
        yield Finding("ok", "source", f"the Steam Workshop, in {loaded}")
    elif loaded.is_dir():
        yield Finding("ok", "source", f"the game's own folder, in {loaded}")
    for other in (one for one in copies if one != loaded):
        if loaded == game.mod:
            detail = f"it overrides the Workshop's copy in {other}, version {_version_of(other)}"
            yield Finding("note", "source", detail, "To use that one, run `game-mod uninstall`.")
        elif other == game.mod:
            detail = f"the copy in {other} is switched off, but launched games run it"
            yield Finding("note", "source", detail, "`game-mod uninstall` removes it.")
        else:
            detail = f"the Workshop has another copy in {other}, which the game may load instead"
            yield Finding("note", "source", detail, "In Steam, subscribe to only one of them.")
    if loaded != game.mod and (version := _version_of(loaded)) != __version__:
        detail = f"the Workshop's copy is {version}, and this command {__version__}"
        remedy = "Get the command of that version, or override the copy with `game-mod install`."
        yield Finding("note", "version", detail, remedy)


def _version_of(copy: Path) -> str:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads((copy / MANIFEST).read_bytes())["version"])
    return "unknown"


def _check_carried(game: GameFolder, loaded: Path) -> list[Finding]:
    """Check the bundle that `install` would use, if this package carries one."""
    try:
        carried = find_carried(game.platform)
    except ProblemError as error:
        return [Finding("FAIL", "bundle", error.cause, error.remedy)]
    if carried is None:
        return []
    # A mod that is not installed, or cannot be read, is reported by the check of the files.
    with suppress(OSError), zipfile.ZipFile(carried) as archive:
        is_plain = loaded == game.mod and not mark_in(loaded, game.platform).exists()
        listed = archive.read(f"{MOD_ID}/{checksums.FILE}")
        if is_plain and (loaded / checksums.FILE).read_bytes() != listed:
            detail = "the installed mod is not the one that this package carries"
            return [Finding("note", "bundle", detail, INSTALL)]
    return [Finding("ok", "bundle", f"this package carries a sound one for {game.platform.name}")]


def _check_files(game: GameFolder, loaded: Path) -> Finding:
    remedy = INSTALL if loaded == game.mod else _SUBSCRIBE_AGAIN
    if not loaded.is_dir():
        return Finding("FAIL", "files", f"there is no {loaded}", remedy)
    try:
        wrong = checksums.find_wrong(loaded)
    except OSError as error:
        return Finding("FAIL", "files", str(error), remedy)
    if wrong:
        detail = f"{len(wrong)} missing or changed, such as {', '.join(wrong[:3])}"
        return Finding("FAIL", "files", detail, f"{remedy} An antivirus program can do this.")
    if not (loaded / game.platform.library).exists():
        return Finding("FAIL", "files", f"they are not for {game.platform.name}", INSTALL)
    if strays := [one for one in game.mod.parent.rglob(f"{MOD_ID}.dll") if one.parent != game.mod]:
        return Finding(
            "FAIL", "files", f"there is a second copy in {strays[0].parent}", "Delete it."
        )
    return Finding("ok", "files", "all match their checksums")


def _check_clone(game: GameFolder, loaded: Path) -> Iterator[Finding]:
    try:
        if (mark := mark_in(loaded, game.platform)).exists():
            clone = Clone.read(mark)
            yield Finding("ok", "source", f"editable: the game runs the Python of {clone.folder}")
            clone.compile()
            yield Finding("ok", "clone", "it compiles, and its C and C# are those of the mod")
    except ProblemError as error:
        yield Finding("FAIL", "clone", f"{error.code}: {error.cause}", error.remedy)
    except OSError:
        return  # The check of the files has reported that they cannot be read.


def _check_consent(game: GameFolder, copies: list[Path]) -> tuple[Finding, list[Path]]:
    """Also return the copies that the game's list of mods leaves switched on."""
    user_data = game.user_data()
    try:
        # If there are several accounts, check the account that played last.
        file = max(user_data.glob("*/*/settings.save"), key=lambda one: one.stat().st_mtime)
        mods = json.loads(file.read_bytes()).get("mod_settings") or {}
        is_enabled = mods.get("mods_enabled")
        ours = [one for one in mods.get("mod_list") or () if one.get("id") == MOD_ID]
    except (OSError, ValueError, AttributeError, TypeError):
        detail = f"no settings.save can be read in {user_data}"
        return Finding("FAIL", "consent", detail, CONSENT), []
    switched_on = [one for one in copies if _is_on(ours, is_of_workshop=one != game.mod)]
    if not is_enabled:
        return Finding("FAIL", "consent", "mods have not been accepted", CONSENT), switched_on
    if not switched_on:
        remedy = "Enable it in the game's mod list."
        return Finding("FAIL", "consent", "this mod is switched off", remedy), []
    return Finding("ok", "consent", "mods are accepted"), switched_on


def _is_on(entries: list[dict[str, Any]], *, is_of_workshop: bool) -> bool:
    """An entry counts for the source that it names, and a mod without one is on."""
    other_source = "mods_directory" if is_of_workshop else "steam_workshop"
    own = [one for one in entries if one.get("source") != other_source]
    return not own or any(one.get("is_enabled") for one in own)
