"""Finds the game's definition for each name in a scenario. This only reads the game."""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from game_mod.ingame.core.host import DeclinedError
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, GameAccess, Ref
from game_mod.ingame.sts2.reader.query import HANDLE, Query, all_of, each, fields
from game_mod.ingame.sts2.screens import menu
from game_mod.ingame.sts2.state.text import plain
from game_mod.ingame.sts2.state.things import ENTRY, TEXT_IF_ANY
from game_mod.protocol.ids import id_part
from game_mod.protocol.printable import safe
from game_mod.protocol.scenarios import Scenario

_MOST_SUGGESTED = 5
_LEAST_LIKENESS = 0.4


class _Shelf(NamedTuple):
    """One of the game's lists. Names are text, which is costly, so they are read only if needed."""

    ids: Query
    names: Query


def _shelf(listing: Query, name: Query) -> _Shelf:
    of_each = fields(handle=HANDLE, entry=ENTRY), fields(name=name)
    return _Shelf(*(listing / each(query) for query in of_each))


_EVENT_NAME = sts2.EventModel.Title / TEXT_IF_ANY
# The list of events may hold the ancients too, so those come first.
_SHELVES = {
    "card": [_shelf(sts2.ModelDb.AllCards, sts2.CardModel.Title)],
    "relic": [_shelf(sts2.ModelDb.AllRelics, sts2.RelicModel.Title / TEXT_IF_ANY)],
    "potion": [_shelf(sts2.ModelDb.AllPotions, sts2.PotionModel.Title / TEXT_IF_ANY)],
    "encounter": [_shelf(sts2.ModelDb.AllEncounters, sts2.EncounterModel.Title / TEXT_IF_ANY)],
    "event": [_shelf(x, _EVENT_NAME) for x in (sts2.ModelDb.AllAncients, sts2.ModelDb.AllEvents)],
}
NEEDS = {kind: all_of(*(one.ids for one in shelves)) for kind, shelves in _SHELVES.items()}
CHARACTERS = fields(**menu.CHARACTERS, stats=menu.STATS)


class Thing(NamedTuple):
    entry: str
    definition: Ref
    is_upgraded: bool = False
    is_an_ancient: bool = False


class Things(NamedTuple):
    """What a scenario names. What it leaves out is None."""

    character: Thing
    deck: list[Thing] | None
    relics: list[Thing] | None
    potions: list[Thing] | None
    encounter: Thing | None
    event: Thing | None
    gain: Thing | None


def find_things(game: GameAccess, scenario: Scenario) -> Things:
    """Raises `DeclinedError` at the first name that is wrong."""
    character = _find_character(game, scenario)
    finder = _Finder(game, character.entry)

    def several(kind: str, names: Sequence[str] | None) -> list[Thing] | None:
        return None if names is None else [finder.find(kind, name) for name in names]

    def single(kind: str, name: str | None) -> Thing | None:
        return None if name is None else finder.find(kind, name)

    return Things(
        character,
        several("card", scenario.deck),
        several("relic", scenario.relics),
        several("potion", scenario.potions),
        single("encounter", scenario.encounter),
        single("event", scenario.event),
        single("relic", scenario.gain),
    )


def _find_character(game: GameAccess, scenario: Scenario) -> Thing:
    reader = game.reader(CHARACTERS)
    seen = reader.read()
    offered = {_key(one["entry"]): one for one in menu.playable(seen)}
    if (found := offered.get(_key(scenario.character))) is None:
        others = ", ".join(id_part(one["entry"]) for one in offered.values())
        cause = f"The game has no character {_shown(scenario.character)}, or it is not unlocked"
        raise DeclinedError(f"{cause}. It has {others}")
    name = id_part(found["entry"])
    highest = menu.ascensions(seen)[name] if "stats" in seen else None
    if highest is not None and (scenario.ascension or 0) > highest:
        raise DeclinedError(f"This profile has unlocked ascension {highest} at most for {name}")
    return Thing(found["entry"], reader.ref(found["handle"]))


class _Finder:
    def __init__(self, game: GameAccess, character: str) -> None:
        self._game = game
        self._character = character
        self._found: dict[tuple[str, str], Thing] = {}

    def find(self, kind: str, name: str) -> Thing:
        if (kind, name) not in self._found:
            self._found[kind, name] = (
                self._find_upgraded(name.rstrip()[:-1])
                if kind == "card" and name.rstrip().endswith("+")
                else self._search(kind, name)
            )
        return self._found[kind, name]

    def _find_upgraded(self, name: str) -> Thing:
        card = self._search("card", name)
        if not self._game.reader(sts2.CardModel.IsUpgradable).read(card.definition):
            raise DeclinedError(f"The card {id_part(card.entry)} has no upgrade")
        return card._replace(is_upgraded=True)

    def _search(self, kind: str, name: str) -> Thing:
        """An id comes before a name. The characters have cards of the same name, such as Strike."""
        wanted = _key(name)
        rows = self._rows(kind)
        matches = [row for row in rows if wanted in (_key(row.entry), _key(id_part(row.entry)))]
        if not matches:
            titles = self._titles(kind)
            matches = [row for row, title in zip(rows, titles, strict=True) if title == wanted]
            if not matches:
                nearest = ", ".join(_nearest(wanted, rows, titles))
                others = f" The nearest are {nearest}" if nearest else " No name is near it"
                if other := self._kind_of(wanted):
                    others = f" That is the id of one of its {other}s"
                raise DeclinedError(f"The game has no {kind} {_shown(name)}.{others}")
        matches = [x for x in matches if x.entry.endswith(f"_{self._character}")] or matches
        if len(ids := dict.fromkeys(id_part(row.entry) for row in matches)) > 1:
            raise DeclinedError(f"More than one {kind} is called {_shown(name)}: {', '.join(ids)}")
        row = matches[0]
        shelves = _SHELVES[kind]
        definition = self._game.reader(shelves[row["shelf"]].ids).ref(row["handle"])
        return Thing(row.entry, definition, is_an_ancient=kind == "event" and row["shelf"] == 0)

    def _kind_of(self, wanted: str) -> str | None:
        kinds = (kind for kind in _SHELVES if self._game.has(NEEDS[kind]))
        return next((x for x in kinds if wanted in (_key(y.entry) for y in self._rows(x))), None)

    def _rows(self, kind: str) -> list[Fields]:
        return [
            Fields(row, shelf=place)
            for place, shelf in enumerate(_SHELVES[kind])
            for row in self._game.reader(shelf.ids).read()
        ]

    def _titles(self, kind: str) -> list[str | None]:
        rows = (row for shelf in _SHELVES[kind] for row in self._game.reader(shelf.names).read())
        return [_key(name) if (name := plain(row.get("name"))) else None for row in rows]


def _nearest(wanted: str, rows: list[Fields], titles: list[str | None]) -> list[str]:
    """Give the ids that hold what was typed, and then those whose id or name is most like it."""
    ids = {title: row.entry for title, row in zip(titles, rows, strict=True) if title}
    ids |= {_key(row.entry): row.entry for row in rows}
    holding = sorted((key for key in ids if wanted and wanted in key), key=len)
    alike = difflib.get_close_matches(wanted, ids, 2 * _MOST_SUGGESTED, _LEAST_LIKENESS)
    return list(dict.fromkeys(id_part(ids[key]) for key in holding + alike))[:_MOST_SUGGESTED]


def _key(name: str) -> str:
    """Make names equal that differ only in their case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def _shown(name: str) -> str:
    return f'"{safe(name)}"'
