"""Makes user data for one game, so that it never sees the player's own saves and settings."""

import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from game_mod.home.user_data import mark_as_ours, unmark

# Without these and the consent to mods, the first start would load no mod and wait at a notice.
_SETTINGS = {
    "schema_version": 8,
    "seen_ea_disclaimer": True,
    "skip_intro_logo": True,
    "fullscreen": False,
    "volume_master": 0,
    "language": "eng",
}
# An entry of the list of mods may count only for a mod from the source that it names.
_MOD_SOURCES = ("mods_directory", "steam_workshop")


def make_user_data(folder: Path, mods_off: Sequence[str], *, is_ours: bool) -> dict[str, str]:
    """Prepare `folder` for a start, and return the variables that lead the game to it."""
    user_data = folder / "SlayTheSpire2"
    account = user_data / "default/1"
    account.mkdir(parents=True, exist_ok=True)
    mod_list = [
        {"id": id, "source": source, "is_enabled": False}
        for id in mods_off
        for source in _MOD_SOURCES
    ]
    settings = _SETTINGS | {"mod_settings": {"mods_enabled": True, "mod_list": mod_list}}
    (account / "settings.save").write_text(json.dumps(settings), encoding="utf-8")
    (mark_as_ours if is_ours else unmark)(user_data)
    if sys.platform == "win32":
        places = {"APPDATA": folder, "LOCALAPPDATA": folder / "local"}
    else:
        places = {
            "XDG_DATA_HOME": folder,
            "XDG_CONFIG_HOME": folder / "config",
            "XDG_CACHE_HOME": folder / "cache",
        }
    for place in places.values():
        place.mkdir(exist_ok=True)
    return {name: str(place) for name, place in places.items()}


def remove_coop_saves(folder: Path) -> None:
    """Remove each profile's co-op run, with its backup and any copy that the game set aside."""
    for save in list(folder.rglob("current_run_mp.*")):
        # The game may be writing it. The caller sees from the menu whether to try again.
        with suppress(OSError):
            save.unlink()
