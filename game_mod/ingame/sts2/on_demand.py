"""Reads what is needed only on request: the map, live cards, definitions and a screenshot."""

from collections.abc import Callable, Iterator

from game_mod.ingame.core.host import DeclinedError
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, GameAccess, maybe
from game_mod.ingame.sts2.reader.query import HANDLE, Query, all_of, each, fields, optional
from game_mod.ingame.sts2.screens import map as map_screen
from game_mod.ingame.sts2.state import titles
from game_mod.ingame.sts2.state.live import LiveCards
from game_mod.ingame.sts2.state.text import plain
from game_mod.ingame.sts2.state.things import (
    ENTRY,
    KEYWORDS,
    LANGUAGE,
    NUMBERS,
    RELIC,
    TEXT_IF_ANY,
    keywords_of,
    potion_fields,
    to_cost,
    to_numbers,
    upgrade_of,
    upgraded_copy,
    word,
)
from game_mod.ingame.sts2.state.tips import TIPS
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import ActMap, DefinedKind, Entry, EntryKind, Observation

# A card's definition has no owner, so we read its printed costs and not the modified ones.
_CARD = fields(
    entry=ENTRY,
    name=sts2.CardModel.Title,
    text=sts2.CardModel.GetDescriptionForPile("None"),
    costs_x=sts2.CardModel.EnergyCost / sts2.CardEnergyCost.CostsX,
    cost=sts2.CardModel.EnergyCost / sts2.CardEnergyCost.Canonical,
    stars_x=sts2.CardModel.HasStarCostX,
    star_cost=sts2.CardModel.CanonicalStarCost,
    type=sts2.CardModel.Type,
    rarity=sts2.CardModel.Rarity,
    pool=sts2.CardModel.Pool / sts2.CardPoolModel.Title,
    target=sts2.CardModel.TargetType,
    keywords=KEYWORDS,
    numbers=sts2.CardModel.DynamicVars / NUMBERS,
    tips=sts2.CardModel.HoverTips / TIPS,
    upgrade=upgraded_copy(sts2.CardModel.ToMutable),
)
_POWER = fields(
    entry=ENTRY,
    name=sts2.PowerModel.Title / TEXT_IF_ANY,
    text=sts2.PowerModel.Description / TEXT_IF_ANY,
    type=optional(sts2.PowerModel.Type),
)
_ENEMY = fields(
    entry=ENTRY,
    name=sts2.MonsterModel.Title / TEXT_IF_ANY,
    min_hp=sts2.MonsterModel.MinInitialHp,
    max_hp=sts2.MonsterModel.MaxInitialHp,
)
_SHELVES: dict[DefinedKind, tuple[Query, Query]] = {
    "card": (sts2.ModelDb.AllCards / each(HANDLE), _CARD),
    "relic": (sts2.ModelDb.AllRelics / each(HANDLE), RELIC),
    "potion": (sts2.ModelDb.AllPotions / each(HANDLE), potion_fields()),
}
_LISTS = all_of(*(listing for listing, _ in _SHELVES.values()), ENTRY)
# The lookup works without these, if the game lacks their lists.
_MORE_SHELVES: dict[DefinedKind, tuple[Query, Query]] = {
    "power": (sts2.ModelDb.AllPowers / each(HANDLE), _POWER),
    "enemy": (sts2.ModelDb.Monsters / each(HANDLE), _ENEMY),
}
_IMAGE = (
    sts2.Engine.GetMainLoop
    / sts2.SceneTree.Root
    / sts2.Viewport.GetTexture
    / sts2.Texture2D.GetImage
)
_SCREENSHOT = all_of(_IMAGE, sts2.Image.SavePngToBuffer)

FEATURES = {
    "whole_map": map_screen.WHOLE,
    "lookup": _LISTS,
    **{f"lookup.{kind}": one for kind, (_, one) in _SHELVES.items()},
    **{f"lookup.{kind}": all_of(*shelf) for kind, shelf in _MORE_SHELVES.items()},
    **titles.FEATURES,
    "language": LANGUAGE,
    "screenshot": _SCREENSHOT,
}


class Sts2OnDemandReads:
    """Implements the direct API's `OnDemandReads`. Use it on the game thread only."""

    def __init__(self, game: GameAccess) -> None:
        self._game = game

    def act_map(self) -> ActMap | None:
        self._require(map_screen.WHOLE)
        whole = self._game.reader(map_screen.WHOLE).read()
        return map_screen.to_act_map(whole) if whole and whole["graph"] else None

    def live_cards(self) -> Callable[[Observation], Observation]:
        return LiveCards(self._game).put_into

    def entries(self) -> Iterator[Entry]:
        self._require(_LISTS)
        tips: dict[str | None, Fields] = {}
        names: set[str | None] = set()
        for kind, record in self._definitions():
            yield (entry := _to_entry(kind, record))
            tips |= {plain(tip.get("name")): tip for tip in record.get("tips") or () if tip}
            if kind in ("card", "power"):
                names |= {entry.name, entry.upgrade.name if entry.upgrade else None}
        # The game has no list of its keywords. They are the tips that explain no card or power.
        for name, tip in tips.items():
            if name and name not in names:
                id = name.upper() if name.isascii() else tip.get("id") or name
                yield _to_entry("keyword", Fields(tip, entry=id))

    def _definitions(self) -> Iterator[tuple[DefinedKind, Fields]]:
        more = {kind: one for kind, one in _MORE_SHELVES.items() if self._game.has(one[0])}
        for kind, (listing, one) in (_SHELVES | more).items():
            shelf = self._game.reader(listing)
            for definition in [shelf.ref(handle) for handle in shelf.read()]:
                record = self._game.reader(one).read(definition)
                if record.get("name", "") is not None:
                    yield kind, record

    def titles(self) -> Iterator[Entry]:
        return (_to_entry(kind, record) for kind, record in titles.read(self._game))

    def language(self) -> str | None:
        return maybe(self._game.reader(LANGUAGE).read) or None

    def screenshot(self) -> bytes | None:
        self._require(_SCREENSHOT)
        game = self._game
        if (image := game.fetch(_IMAGE)) is None:
            return None
        try:
            return game.to_bytes(game.call(sts2.Image.SavePngToBuffer, image)) or None
        finally:
            # The pixels lie outside .NET's heap, so the garbage collector does not count them.
            game.call(sts2.IDisposable.Dispose, image)

    def _require(self, needs: Query) -> None:
        if not self._game.has(needs):
            raise DeclinedError


def _to_entry(kind: EntryKind, record: Fields) -> Entry:
    return Entry(
        kind=kind,
        id=id_part(record["entry"]),
        name=plain(record.get("name")),
        text=plain(record.get("text")),
        cost=maybe(lambda: to_cost(record["costs_x"], record["cost"])),
        star_cost=maybe(lambda: to_cost(record["stars_x"], record["star_cost"])),
        type=word(record, "type"),
        rarity=word(record, "rarity"),
        pool=pool.lower() if (pool := plain(record.get("pool"))) else None,
        target=word(record, "target"),
        keywords=keywords_of(record),
        numbers=maybe(lambda: to_numbers(record["numbers"])),
        upgrade=upgrade_of(record),
        min_hp=record.get("min_hp"),
        max_hp=record.get("max_hp"),
    )
