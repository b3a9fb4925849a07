"""Reads the cards outside the hand: the deck, and the draw, discard and exhaust piles.

They are most of the cards, their text is costly, and they decide nothing about what is legal. So a
look shows them at rest, without the effects of a fight on their text and numbers, and reads a card
again only when its key says that the card itself has changed. `live` reads their text as it stands.
"""

import json
from collections import Counter

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, Records, once_per_part
from game_mod.ingame.sts2.reader.query import (
    HANDLE,
    NOTHING,
    each,
    exceeds,
    fields,
    identified,
    kept,
    shared,
    unless,
    when,
)
from game_mod.ingame.sts2.state.things import (
    COSTS,
    ENTRY,
    KEYWORDS,
    LANGUAGE,
    card_fields,
    to_card,
)
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Card

_HAS_A_STAR_COST = exceeds(sts2.CardModel.CanonicalStarCost, NOTHING, by=-1)
# Unlike the rest of a key these getters are costly, but nothing cheaper shows a change of cost.
_COSTS = {"cost": COSTS["cost"], "star_cost": when(_HAS_A_STAR_COST) / COSTS["star_cost"]}
_KEY = {
    # Two cards can differ in ways that no member shows. If they shared what is kept, one would get
    # the text of the other, and that text would tell which of them lies first in the draw pile.
    "card": HANDLE,
    "language": LANGUAGE,
    "upgraded": sts2.CardModel.IsUpgraded,
    "target": sts2.CardModel.TargetType,
    "keywords": KEYWORDS,
    "numbers": sts2.CardModel.DynamicVars
    / sts2.DynamicVarSet.Values
    / each(sts2.DynamicVar.BaseValue),
    "enchantment": sts2.CardModel.Enchantment
    / fields(entry=ENTRY, amount=sts2.EnchantmentModel.DisplayAmount),
    "affliction": sts2.CardModel.Affliction
    / fields(entry=ENTRY, amount=sts2.AfflictionModel.Amount),
}

_ROOM = sts2.RunManager.Instance / sts2.RunManager.DebugOnlyGetState / sts2.RunState.CurrentRoom
_IS_FIGHTING = sts2.CombatManager.Instance / sts2.CombatManager.IsInProgress
# A fight is played with copies of the deck's cards, so its effects do not reach the deck.
_IN_THE_DECK = kept(
    card_fields("Deck"), **_KEY, room=_ROOM / HANDLE, costs=unless(_IS_FIGHTING) / fields(**_COSTS)
)
# A copy of a card lies in no pile, so the fight has no effect on its text and numbers.
_IN_A_PILE = kept(card_fields("Deck", of_a_copy=True), **_KEY, **_COSTS)

DECK = sts2.CardPile.Cards / shared(each(identified(_IN_THE_DECK)))
# A pile changes with nearly every action, and most of its cards then need not be decoded again.
PILE = sts2.CardPile.Cards / shared(each(shared(identified(_IN_A_PILE))))


@once_per_part
def unordered(pile: Records) -> tuple[Card, ...]:
    """Number the draw pile's cards in sorted order, so that the ids do not reveal the real one."""
    counts: Counter[str] = Counter()
    cards = []
    for card in in_visible_order(pile):
        counts[stem := id_part(card.entry)] += 1
        cards.append(to_card(card, f"draw:{stem}:{counts[stem]}"))
    return tuple(cards)


def in_visible_order(pile: Records) -> list[Fields]:
    return sorted(pile, key=_content)


@once_per_part
def _content(card: Fields) -> str:
    return json.dumps({name: value for name, value in card.items() if name != "handle"})
