"""Lists the things that have no definition in `lookup`, by the titles in the game's text tables.

An event makes its options as it runs, so only those tables know them all beforehand.
"""

import re
from collections.abc import Iterator

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, GameAccess
from game_mod.ingame.sts2.reader.query import Query, each, fields
from game_mod.protocol.model import TitledKind

# These names and the form of the keys are those under which Alchyr/BaseLib-StS2 adds content.
_KINDS: dict[str, TitledKind] = {
    "events": "event",
    "ancients": "event",
    "encounters": "encounter",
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
NEEDS = _TABLES["events"]


def read(game: GameAccess) -> Iterator[tuple[TitledKind, Fields]]:
    """Yield each thing once, although several events can have an option with the same id."""
    seen: set[tuple[TitledKind, str]] = set()
    for table, query in _TABLES.items():
        for text in game.reader(query).read().get("texts") or ():
            if title := _TITLE.fullmatch(text.get("key") or ""):
                kind: TitledKind = "option" if title["option"] else _KINDS[table]
                if (kind, entry := title["option"] or title["id"]) not in seen:
                    seen.add((kind, entry))
                    yield kind, Fields(entry=entry, name=text.get("text"))
