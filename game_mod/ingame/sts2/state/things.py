"""Reads cards, relics and potions, wherever they lie."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeVar

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, Records, maybe, once_per_part
from game_mod.ingame.sts2.reader.query import (
    HANDLE,
    IT,
    Query,
    each,
    fields,
    identified,
    kept,
    let,
    var,
    when,
)
from game_mod.ingame.sts2.state.ids import enemy_id
from game_mod.ingame.sts2.state.text import plain, snake_case
from game_mod.ingame.sts2.state.tips import TIPS, tips_of
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Card, Modifier, Potion, Relic, Upgrade

Thing = TypeVar("Thing", Card, Relic)

ENTRY = sts2.AbstractModel.Id / sts2.ModelId.Entry
TEXT = sts2.LocString.GetFormattedText
# The game defines some models for its own tests. Their texts do not exist, and would throw.
TEXT_IF_ANY = when(sts2.LocString.Exists) / TEXT
LANGUAGE = sts2.LocManager.Instance / sts2.LocManager.Language
_REFRESH = sts2.CardModel.UpdateDynamicVarPreview(
    "Normal", sts2.CardModel.CurrentTarget, sts2.CardModel.DynamicVars
)
COSTS = {
    "costs_x": sts2.CardModel.EnergyCost / sts2.CardEnergyCost.CostsX,
    "cost": sts2.CardModel.EnergyCost / sts2.CardEnergyCost.GetWithModifiers("All"),
    "stars_x": sts2.CardModel.HasStarCostX,
    "star_cost": sts2.CardModel.GetStarCostWithModifiers,
}
NUMBERS = sts2.DynamicVarSet.Values / each(
    fields(name=sts2.DynamicVar.Name, value=sts2.DynamicVar.PreviewValue)
)
KEYWORDS = sts2.CardModel.Keywords / each(IT)
_ENCHANTMENT = sts2.CardModel.Enchantment / fields(
    entry=ENTRY,
    name=sts2.EnchantmentModel.Title / TEXT,
    text=sts2.EnchantmentModel.DynamicDescription / TEXT,
    amount=when(sts2.EnchantmentModel.ShowAmount) / sts2.EnchantmentModel.DisplayAmount,
)
_AFFLICTION = sts2.CardModel.Affliction / fields(
    entry=ENTRY,
    name=sts2.AfflictionModel.Title / TEXT,
    text=sts2.AfflictionModel.DynamicDescription / TEXT,
    amount=when(sts2.AfflictionModel.IsStackable) / sts2.AfflictionModel.Amount,
)
# What is kept about a card is read again when its words change, as they do with the language.
_CARD_KEY = {
    "entry": ENTRY,
    "text": var("card_text"),
    "upgraded": sts2.CardModel.IsUpgraded,
    "enchantment": sts2.CardModel.Enchantment / ENTRY,
    "affliction": sts2.CardModel.Affliction / ENTRY,
}

# A calculated number comes first, since it already includes the card's printed one.
_NAMES_OF_HITS = ("calculated_hits", "calculated_hit_count", "hit_count", "repeat")


def card_fields(pile: str, *, of_a_copy: bool = False, **more: Query) -> Query:
    """Make a card's query. `pile` names a PileType, since a card's text depends on its pile.

    With `of_a_copy`, the text and numbers are a copy's. If that fails, the text is the card's.
    """
    copy = let("worded") / sts2.CardModel.MutableClone / let("worded") if of_a_copy else IT
    worded = var("worded") if of_a_copy else IT
    return fields(
        entry=ENTRY,
        name=sts2.CardModel.Title,
        # The refresh must come before the text, or the text would show out-of-date numbers.
        refreshed=copy / _REFRESH,
        text=worded / sts2.CardModel.GetDescriptionForPile(pile) / let("card_text"),
        **COSTS,
        upgraded=sts2.CardModel.IsUpgraded,
        type=sts2.CardModel.Type,
        rarity=sts2.CardModel.Rarity,
        target=sts2.CardModel.TargetType,
        # The draw pile is sorted by these fields, and recordings hold its order. Add new ones last.
        numbers=worded / sts2.CardModel.DynamicVars / NUMBERS,
        keywords=KEYWORDS,
        enchantment=_ENCHANTMENT,
        affliction=_AFFLICTION,
        tips=kept(sts2.CardModel.HoverTips / TIPS, **_CARD_KEY),
        **more,
    )


def upgraded_copy(copy: Query) -> Query:
    """Read a card's upgrade. Upgrading changes a card, so `copy` must give a copy of it."""
    return (
        when(sts2.CardModel.IsUpgradable)
        / copy
        / fields(
            upgraded=sts2.CardModel.UpgradeInternal,
            refreshed=_REFRESH,
            name=sts2.CardModel.Title,
            text=sts2.CardModel.GetDescriptionForPile("None"),
            **COSTS,
            numbers=sts2.CardModel.DynamicVars / NUMBERS,
        )
    )


UPGRADE = kept(upgraded_copy(sts2.CardModel.MutableClone), **_CARD_KEY, cost=COSTS["cost"])
"""A field for `card_fields`, whose reading of the card's text it depends on."""
OFFERED_CARD = identified(card_fields("None", upgrade=UPGRADE))


def potion_fields(**more: Query) -> Query:
    return fields(
        handle=HANDLE,
        entry=ENTRY,
        name=sts2.PotionModel.Title / TEXT,
        text=sts2.PotionModel.DynamicDescription / TEXT / let("potion_text"),
        target=sts2.PotionModel.TargetType,
        rarity=sts2.PotionModel.Rarity,
        tips=kept(sts2.PotionModel.ExtraHoverTips / TIPS, entry=ENTRY, text=var("potion_text")),
        **more,
    )


_RELIC = fields(
    entry=ENTRY,
    name=sts2.RelicModel.Title / TEXT,
    text=sts2.RelicModel.DynamicDescription / TEXT / let("relic_text"),
    counts=sts2.RelicModel.ShowCounter,
    counter=sts2.RelicModel.DisplayAmount,
    rarity=sts2.RelicModel.Rarity,
    melted=sts2.RelicModel.IsMelted,
    tips=kept(sts2.RelicModel.HoverTipsExcludingRelic / TIPS, entry=ENTRY, text=var("relic_text")),
)
RELIC = identified(_RELIC)


def word(record: Fields, name: str) -> str | None:
    """Return the enum value in the field `name` in snake case, or None if there is none."""
    return snake_case(record[name]) if record.get(name) else None


def to_cost(is_x: bool, cost: int) -> int | Literal["X"] | None:
    return "X" if is_x else cost if cost >= 0 else None


def definition_of(thing: Fields) -> str | None:
    return id_part(thing["entry"]) if thing.get("entry") else None


def to_numbers(numbers: Sequence[Fields]) -> dict[str, int]:
    """The game drops a number's fraction when it shows the number."""
    return {snake_case(number["name"]): int(number["value"]) for number in numbers}


def numbers_of(card: Fields) -> dict[str, int] | None:
    """Return None if the refresh failed, since the numbers may then be out of date."""
    return maybe(lambda: to_numbers(card["numbers"])) if "refreshed" in card else None


def keywords_of(card: Fields) -> tuple[str, ...] | None:
    return maybe(lambda: tuple(sorted(snake_case(x) for x in card["keywords"] if x != "None")))


def upgrade_of(card: Fields) -> Upgrade | None:
    copy = card.get("upgrade")
    # Without both of these steps, the copy would pass the old numbers off as the new ones.
    if not copy or not {"upgraded", "refreshed"} <= copy.keys():
        return None
    return Upgrade(
        name=plain(copy.get("name")),
        text=plain(copy.get("text")),
        cost=maybe(lambda: to_cost(copy["costs_x"], copy["cost"])),
        star_cost=maybe(lambda: to_cost(copy["stars_x"], copy["star_cost"])),
        numbers=numbers_of(copy),
    )


def to_modifier(modifier: Fields | None) -> Modifier | None:
    if modifier is None:
        return None
    return Modifier(
        definition=definition_of(modifier),
        name=plain(modifier.get("name")),
        text=plain(modifier.get("text")),
        amount=modifier.get("amount"),
    )


@once_per_part
def to_card(card: Fields, id: str) -> Card:
    reasons, numbers = card.get("unplayable"), numbers_of(card)
    return Card(
        id=id,
        name=plain(card.get("name")),
        text=plain(card.get("text")),
        cost=maybe(lambda: to_cost(card["costs_x"], card["cost"])),
        star_cost=maybe(lambda: to_cost(card["stars_x"], card["star_cost"])),
        upgraded=card.get("upgraded"),
        type=word(card, "type"),
        rarity=word(card, "rarity"),
        target=word(card, "target"),
        unplayable=reasons and tuple(snake_case(x) for x in reasons.split(", ") if x != "None"),
        definition=definition_of(card),
        numbers=numbers,
        hits=_hits(numbers or {}) if card.get("type") == "Attack" else None,
        against=maybe(lambda: _against(card["against"])),
        keywords=keywords_of(card),
        enchantment=to_modifier(card.get("enchantment")),
        affliction=to_modifier(card.get("affliction")),
        tips=tips_of(card),
        upgrade=upgrade_of(card),
    )


def _hits(numbers: Mapping[str, int]) -> int | None:
    return next((numbers[name] for name in _NAMES_OF_HITS if name in numbers), None)


def _against(aims: Sequence[Fields | None] | None) -> dict[str, dict[str, int]] | None:
    known = {enemy_id(aim): numbers_of(aim) for aim in aims or () if aim}
    return None if None in known.values() else {id: x or {} for id, x in known.items()}


def to_cards(cards: Sequence[Fields], ids: Mapping[int, str]) -> tuple[Card, ...]:
    return tuple([to_card(card, ids[card["handle"]]) for card in cards])


def to_things(
    records: Records, build: Callable[[Fields, str], Thing], ids: Mapping[int, str]
) -> tuple[Thing, ...]:
    """Build a `shared` list of things. While it and their ids are the same, so is the tuple."""
    return _to_things(records, build, tuple([ids[one["handle"]] for one in records]))


@once_per_part
def _to_things(
    records: Records, build: Callable[[Fields, str], Any], ids: tuple[str, ...]
) -> tuple[Any, ...]:
    return tuple(map(build, records, ids))


@once_per_part
def to_relic(relic: Fields, id: str) -> Relic:
    return Relic(
        id=id,
        name=plain(relic.get("name")),
        text=plain(relic.get("text")),
        counter=relic.get("counter") if relic.get("counts") else None,
        definition=definition_of(relic),
        rarity=word(relic, "rarity"),
        melted=relic.get("melted"),
        tips=tips_of(relic),
    )


def to_potion(potion: Fields, id: str, slot: int | None = None) -> Potion:
    return Potion(
        id=id,
        name=plain(potion.get("name")),
        text=plain(potion.get("text")),
        target=word(potion, "target"),
        slot=slot,
        definition=definition_of(potion),
        rarity=word(potion, "rarity"),
        tips=tips_of(potion),
    )
