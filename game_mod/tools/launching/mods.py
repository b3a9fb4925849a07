"""Chooses the mods of a launched game. The game runs every mod that its settings leave unnamed."""

import json
import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import Health
from game_mod.tools.building.platforms import MOD_ID

logger = logging.getLogger(__name__)

# A launched game has Steam off, so it loads none of the Workshop's own folders. It does load the
# second of these, into which modders copy Workshop mods.
MOD_FOLDERS = ("mods", "mods_STEAMTEST")
_ID = re.compile(r'"id"\s*:\s*("(?:[^"\\]|\\.)*")')


def other_mods_in(folders: Iterable[Path]) -> set[str]:
    return {id for file in _json_files(folders) for id in _ids_in(file)} - {MOD_ID}


def unwanted_mods(game: Path, wanted: Sequence[str]) -> list[str]:
    """Return the ids to switch off. Raises `ToolError` if a wanted mod is not installed."""
    others = other_mods_in(game / top for top in MOD_FOLDERS)
    if absent := set(wanted) - others - {MOD_ID}:
        remedy = f"Give the `id` from a mod's manifest. The others are: {_listed(others)}."
        cause = f"the game's folder `mods` has no mod {_listed(absent)}"
        raise ToolError("mod_not_found", cause, remedy)
    return sorted(others - set(wanted))


def require_mods(health: Health, wanted: Sequence[str]) -> None:
    """Only the game knows which manifests it has understood, so its word is the last."""
    if health.mods is None:
        logger.warning("mods_unknown: the game does not say which mods are on.")
        return
    running = {mod.id for mod in health.mods}
    if unwanted := running - {MOD_ID, *wanted}:
        cause = f"the game runs {_listed(unwanted)}, which could not be switched off"
        remedy = "Move it out of the game's folder, or ask for it with --mod, or `mods` in Python."
        raise ToolError("mod_unwanted", cause, remedy)
    if off := set(wanted) - running:
        remedy = "Also ask for the mods that it depends on, and see that it loads in your own game."
        raise ToolError("mod_not_loaded", f"the game did not load {_listed(off)}", remedy)


def _json_files(tops: Iterable[Path]) -> Iterator[Path]:
    """The game takes any JSON file at any depth for a manifest. Modders often link a folder in."""
    seen: set[Path] = set()
    for top in tops:
        for name, folders, files in os.walk(top, followlinks=True):
            if (folder := Path(name).resolve()) in seen:
                folders.clear()
                continue
            seen.add(folder)
            yield from (folder / file for file in files if file.lower().endswith(".json"))


def _ids_in(file: Path) -> Iterator[str]:
    """The game may read what we cannot, so from an invalid file take all that could be its id."""
    try:
        content = file.read_bytes()
    except OSError:
        return
    text = content.decode(json.detect_encoding(content), errors="replace")
    try:
        manifest = json.loads(text)
    except (ValueError, RecursionError):
        for quoted in _ID.findall(text):
            with suppress(ValueError):
                yield json.loads(quoted)
    else:
        if isinstance(manifest, dict) and isinstance(id := manifest.get("id"), str):
            yield id


def _listed(ids: set[str]) -> str:
    return ", ".join(map(repr, sorted(ids))) or "none"
