"""Lists the things of which `lookup` gives little more than a title.

Events and encounters come from the game's lists, since a scenario can begin in each of those. The
rest come from its text tables. An event makes its options as it runs, so only the tables know them
all beforehand.
"""

import itertools
import re
from collections.abc import Iterator

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, GameAccess
from game_mod.ingame.sts2.reader.query import Query, all_of, each, fields
from game_mod.ingame.sts2.state.things import ENTRY, TEXT_IF_ANY
from game_mod.protocol.model import TitledKind

# These names and the form of the keys are those under which Alchyr/BaseLib-StS2 adds content.
_KINDS: dict[str, TitledKind] = {
    "events": "option",
    "ancients": "option",
    "enchantments": "enchantment",
    "afflictions": "affliction",
    "orbs": "orb",
    "acts": "act",
    "characters": "character",
}
_TITLE = re.compile(r"(?P<id>[^.]+)(\..+\.options\.(?P<option>[^.]+))?\.title")


def _texts_of(table: str) -> Query:
    # A table's own keys lack what has no translation yet. This also gives the English texts.
    texts = sts2.LocManager.GetTable(table) / sts2.LocTable.GetLocStringsWithPrefix("")
    text = fields(key=sts2.LocString.LocEntryKey, text=sts2.LocString.GetRawText)
    # The game throws if it has no such table, which must fail only this field.
    return fields(texts=sts2.LocManager.Instance / texts / each(text))


_TABLES = {table: _texts_of(table) for table in _KINDS}
_EVENT = fields(entry=ENTRY, name=sts2.EventModel.Title / TEXT_IF_ANY)
_ENCOUNTER = fields(
    entry=ENTRY, name=sts2.EncounterModel.Title / TEXT_IF_ANY, type=sts2.EncounterModel.RoomType
)
_ENCOUNTERS = fields(rooms=sts2.ModelDb.AllEncounters / each(_ENCOUNTER))
# The list of events may hold the ancients too, so those come first.
_LISTS: tuple[tuple[TitledKind, str | None, Query], ...] = (
    ("event", "Ancient", fields(rooms=sts2.ModelDb.AllAncients / each(_EVENT))),
    ("event", "Event", fields(rooms=sts2.ModelDb.AllEvents / each(_EVENT))),
    ("encounter", None, _ENCOUNTERS),
)
FEATURES = {
    "lookup.titles": _TABLES["events"],
    "lookup.event": all_of(*(query for kind, _, query in _LISTS if kind == "event")),
    "lookup.encounter": _ENCOUNTERS,
}


def read(game: GameAccess) -> Iterator[tuple[TitledKind, Fields]]:
    """Yield each thing once, although several events can have an option with the same id."""
    seen: set[tuple[TitledKind, str]] = set()
    for kind, record in itertools.chain(_rooms(game), _titled(game)):
        if (kind, record.entry) not in seen:
            seen.add((kind, record.entry))
            yield kind, record


def _rooms(game: GameAccess) -> Iterator[tuple[TitledKind, Fields]]:
    for kind, type, query in _LISTS:
        for room in game.reader(query).read().get("rooms") or ():
            if "entry" in room and room.get("name", "") is not None:
                yield kind, Fields({"type": type} | room)


def _titled(game: GameAccess) -> Iterator[tuple[TitledKind, Fields]]:
    for table, query in _TABLES.items():
        for text in game.reader(query).read().get("texts") or ():
            title, kind = _TITLE.fullmatch(text.get("key") or ""), _KINDS[table]
            if title and (entry := title["option" if kind == "option" else "id"]):
                yield kind, Fields(entry=entry, name=text.get("text"))
