"""Reads cards, wherever they lie."""

from collections.abc import Mapping, Sequence

from game_mod.sts2.game import Record
from game_mod.sts2.members import AbstractModel, CardEnergyCost, CardModel, ModelId
from game_mod.sts2.model import Card
from game_mod.sts2.query import HANDLE, Query, fields
from game_mod.sts2.text import plain, snake_case

ENTRY = AbstractModel.Id / ModelId.Entry


def card_fields(pile: str, **more: Query) -> Query:
    """`pile` is a PileType, since a card's text depends on where it is."""
    return fields(
        handle=HANDLE,
        entry=ENTRY,
        name=CardModel.Title,
        costs_x=CardModel.EnergyCost / CardEnergyCost.CostsX,
        cost=CardModel.EnergyCost / CardEnergyCost.GetWithModifiers("All"),
        upgraded=CardModel.IsUpgraded,
        rarity=CardModel.Rarity,
        text=CardModel.GetDescriptionForPile(pile),
        **more,
    )


def to_cards(records: Sequence[Record], ids: Mapping[int, str]) -> tuple[Card, ...]:
    return tuple(
        Card(
            id=ids[card["handle"]],
            name=plain(card.get("name")),
            cost="X" if card["costs_x"] else card["cost"] if card["cost"] >= 0 else None,
            upgraded=card["upgraded"],
            rarity=snake_case(card["rarity"]),
            text=plain(card.get("text")),
        )
        for card in records
    )
