"""The script that starts a scenario, and the scenario's file."""

import difflib
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from game_mod.client import scripts
from game_mod.client.errors import RefusedError, problem
from game_mod.client.scripts import ACTION_TIMEOUT, Script
from game_mod.home.text_files import NotTextError, read_text
from game_mod.protocol import routes
from game_mod.protocol.messages import State
from game_mod.protocol.printable import safe
from game_mod.protocol.scenarios import Room, Scenario

VERSION = 1
# This is several times the largest scenario, with a line for each card.
_MOST_FILE_BYTES = 2**17
_EXAMPLE = 'Write it as character = "IRONCLAD", hp = 40, deck = ["JAB", "JAB+"], a line for each.'


def start_scenario(
    character: str,
    *,
    seed: str | None = None,
    ascension: int | None = None,
    deck: Sequence[str] | None = None,
    relics: Sequence[str] | None = None,
    potions: Sequence[str] | None = None,
    hp: int | None = None,
    max_hp: int | None = None,
    gold: int | None = None,
    encounter: str | None = None,
    event: str | None = None,
    room: Room | None = None,
    gain: str | None = None,
    note: str | None = None,
    operation_id: str | None = None,
    timeout: float = ACTION_TIMEOUT,
) -> Script[State]:
    """Start a run that has this deck and these belongings, and stands in this fight or event.

    Things are named by the ids or names of `lookup`, and a card whose name ends with + is upgraded.
    `gain` is a relic to pick up, in place of a room. The run that is under way or saved is lost.
    """
    body = {"character": character, "seed": seed, "ascension": ascension, "note": note}
    owned = {"deck": deck, "relics": relics, "potions": potions, "gold": gold}
    health = {"hp": hp, "max_hp": max_hp}
    place = {"encounter": encounter, "event": event, "room": room, "gain": gain}
    sending = scripts.command(routes.SCENARIO, body | owned | health | place, timeout, operation_id)
    return (yield from sending).state


def read(file: Path) -> Scenario:
    """Read a scenario's TOML file. Raises `RefusedError` if it is unusable, as the mod would."""
    try:
        # Text that is copied from a web page can have no-break spaces, which nobody can see.
        given = tomllib.loads(read_text(file, _MOST_FILE_BYTES).replace("\xa0", " ") + "\n")
    except (OSError, NotTextError) as error:
        raise _invalid(f"{file} cannot be read: {error}", "Name a TOML file, in UTF-8.") from None
    except (ValueError, RecursionError) as error:
        remedy = f"{_EXAMPLE} Use straight quotes."
        raise _invalid(f"{file} is not valid TOML: {error}", remedy) from None
    if given.pop("version", VERSION) not in (VERSION, str(VERSION)):
        raise _invalid(f"{file} is not of version {VERSION}", "Update sts2-game-mod.")
    if unknown := next((key for key in given if key not in Scenario.model_fields), None):
        near = difflib.get_close_matches(unknown[:80].lower(), Scenario.model_fields, 1, 0.7)
        keys = f"The keys are {', '.join(Scenario.model_fields)}, outside any [table]."
        remedy = (
            f"Did you mean {near[0]}?" if near and not isinstance(given[unknown], dict) else keys
        )
        raise _invalid(f"{file} has the unknown key {unknown[:80]!r}", remedy)
    if type(given.get("seed")) is int:
        given["seed"] = str(given["seed"])
    try:
        return Scenario.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
    key = f", {first['loc'][0]}" if first["loc"] else ""
    cause = re.sub("[Tt]uple", "list", first["msg"].removeprefix("Value error, "))
    raise _invalid(f"In {file}{key}: {cause}", _EXAMPLE)


def _invalid(cause: str, remedy: str) -> RefusedError:
    return RefusedError(problem("invalid_scenario", safe(f"{cause}."), remedy))
