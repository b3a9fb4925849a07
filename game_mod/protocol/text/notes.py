"""Collects the explanations of the keywords, powers and intents that the text view names."""

from collections.abc import Iterable, Iterator

from game_mod.protocol import model
from game_mod.protocol.text.sections import Item, Sections, listed
from game_mod.protocol.text.things import Described, powers_of


def notes(tips: Iterable[model.Tip]) -> Sections:
    distinct = dict.fromkeys((tip.name or "Note", tip.text) for tip in tips if tip.text)
    return listed("Notes", (Item(None, name, f": {text}") for name, text in distinct), "notes")


def tips_in(seen: model.Observation) -> Iterator[model.Tip]:
    """Yield the explanations of all that the view shows in full."""
    things: list[Described | model.Power | model.Gold | None] = []
    if run := seen.run:
        things += [*(run.relics or ()), *(run.potions or ())]
        if isinstance(seen.screen, model.Map):  # They never change, so one screen is enough.
            yield from run.ascension_effects or ()
    if fight := seen.fight:
        things += [*(fight.powers or ()), *(fight.hand or ())]
        for creature in (*(fight.pets or ()), *(fight.enemies or ())):
            things += creature.powers or ()
            # The numbers of a plain attack say all that its text does.
            others = (one for one in creature.intents or () if one.kind != "attack")
            yield from (model.Tip(name=one.kind, text=one.text) for one in others)
    match screen := seen.screen:
        case model.Selection():
            things += screen.offers
        case model.Shop():
            things += (item.goods for item in screen.items)
        case model.Rewards() | model.Event():
            things += screen.options
    for thing in things:
        yield from tips_of(thing)


def tips_of(thing: Described | model.Power | model.Gold | None) -> Iterator[model.Tip]:
    match thing:
        case None | model.Gold():
            return
        case model.Bundle():
            yield from (tip for card in thing.cards for tip in tips_of(card))
            return
        case model.Card():
            modifiers = filter(None, (thing.enchantment, thing.affliction))
            yield from (model.Tip(name=one.name, text=one.text) for one in modifiers)
        case model.Power():
            yield model.Tip(name=powers_of([thing]), text=thing.text)
        case model.Option():
            yield from tips_of(thing.goods)
    yield from thing.tips or ()
