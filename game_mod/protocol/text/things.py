"""Describes cards, relics, potions, options and what creatures intend."""

import re
from collections import Counter
from collections.abc import Iterable

from game_mod.protocol import model
from game_mod.protocol.printable import quoted
from game_mod.protocol.text.labels import name_of
from game_mod.protocol.text.phrases import aside, tally
from game_mod.protocol.text.sections import Item

_NUMBER = re.compile(r"\d+")

Described = model.Card | model.Relic | model.Potion | model.Option | model.Bundle


def describe(thing: Described) -> str:
    item = item_of(thing)
    return item.name + item.explanation


def item_of(thing: Described) -> Item:
    if isinstance(thing, model.Bundle):
        return Item(thing.id, "; ".join(map(describe, thing.cards)))
    note = more = ""
    match thing:
        case model.Card():
            note, more = f"{_modifiers(thing)} [{cost_of(thing)}]", _beyond_the_text(thing)
        case model.Relic():
            note = aside(
                thing.counter is not None and str(thing.counter), thing.melted and "melted"
            )
        case model.Option():
            note = aside(
                thing.locked and "locked", thing.kills and "kills you", thing.skipped and "skipped"
            )
            more = _gift(thing)
    text = " ".join(filter(None, [thing.text, more.strip()]))
    return Item(thing.id, name_of(thing) + note, text and f": {text}")


def _modifiers(card: model.Card) -> str:
    if not (card.enchantment or card.affliction):
        return ""
    return "".join(
        f" <{one.name or one.definition}{'' if one.amount is None else f' {one.amount}'}>"
        for one in (card.enchantment, card.affliction)
        if one
    )


def _beyond_the_text(card: model.Card) -> str:
    """Give the keywords and numbers that the card's text does not tell."""
    text, numbers = (card.text or "").casefold(), _final(card.numbers or {})
    written = _NUMBER.findall(text)
    untold = [keyword for keyword in card.keywords or () if keyword not in text]
    if card.unplayable is None and card.against is None:
        # Outside the hand, a number that is calculated from the fight is 0, and means nothing.
        written.append("0")
    if card.hits is not None and str(card.hits) not in written:
        untold.append(f"hits {card.hits} times")
    for name, value in numbers.items():
        if name.endswith(("damage", "block")) and str(value) not in written:
            untold.append(f"{_plainly(name)} now {value}")
    for enemy, aimed in (card.against or {}).items():
        for name, value in _final(aimed).items():
            if value != numbers.get(name):
                untold.append(f"{_plainly(name)} {value} against {quoted(enemy)}")
    return aside(*untold)


def _plainly(number: str) -> str:
    return number.removeprefix("calculated_").replace("_", " ")


def _final(numbers: dict[str, int]) -> dict[str, int]:
    """Drop each number from which the game calculates the one that counts."""
    return {name: value for name, value in numbers.items() if f"calculated_{name}" not in numbers}


def _gift(option: model.Option) -> str:
    if option.card:
        return describe(option.card)
    goods = option.goods
    if goods is None or isinstance(goods, model.Gold):  # The name of a gold reward has its amount.
        return ""
    name = "" if goods.name == option.name else f"Gives {name_of(goods)}."
    text = "" if goods.text == option.text else goods.text or ""
    return f"{name} {text}".strip() + aside(goods.rarity)


def offer_of(thing: Described, *, with_upgrade: bool = False) -> Item:
    """Describe a thing that can be taken, with what helps to choose it."""
    id, name, explanation, _ = item_of(thing)
    if isinstance(thing, model.Relic | model.Potion):
        explanation += aside(thing.rarity)
    elif with_upgrade and isinstance(thing, model.Card) and thing.upgrade:
        explanation += f" Upgraded [{cost_of(thing.upgrade)}]: {thing.upgrade.text or ''}"
    return Item(id, name, explanation)


def cost_of(card: model.Card | model.Upgrade | model.Entry) -> str:
    energy = "-" if card.cost is None else str(card.cost)
    return f"{energy}+{card.star_cost} stars" if card.star_cost else energy


def intents_of(creature: model.Creature) -> str:
    return ", ".join(
        (intent.kind or "unknown")
        + (f" {intent.damage}" if intent.damage is not None else "")
        + (f"x{intent.hits}" if intent.hits not in (None, 1) else "")
        + (f" ({intent.cards} cards)" if intent.cards else "")
        for intent in creature.intents or ()
    )


def powers_of(powers: Iterable[model.Power] | None) -> str:
    return ", ".join(f"{name_of(power)} {power.amount}" for power in powers or ())


def counted(cards: Iterable[model.Card]) -> str:
    """Count cards by name. Cards that share a name and differ also say how they differ."""
    looks = [(name_of(card) + _modifiers(card), cost_of(card), _wording(card)) for card in cards]
    costs = Counter(name for name, _ in {(name, cost) for name, cost, _ in looks})
    texts = Counter(name for name, _ in {(name, text) for name, _, text in looks})
    return ", ".join(
        tally(
            name + f" [{cost}]" * (costs[name] > 1) + f" ({text})" * (texts[name] > 1)
            for name, cost, text in looks
        )
    )


def _wording(card: model.Card) -> str:
    return (card.text or "") + _beyond_the_text(card)
