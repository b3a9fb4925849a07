"""Turns a state into the rows of the observation's tables.

A word is a kind and an id of the game's, such as `card:JAB`, so it is the same in every language.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from game_mod.protocol import model
from game_mod.protocol.messages import State
from game_mod.protocol.model import Kind
from game_mod.tools.learning.environment.actions import Choices, Offer, Thing
from game_mod.tools.learning.environment.tables import LIMIT, Row

# An ancient's option has the id of the relic that it gives. No table shows a keyword.
_SHOWN_AS: dict[str, list[str]] = {
    "relic": ["relic", "option"],
    "enemy": ["enemy", "pet"],
    "encounter": ["boss"],
    "keyword": [],
}


def rows_of(state: State, choices: Choices) -> dict[str, Sequence[Row]]:
    run, fight, screen = state.observation.run, state.observation.fight, state.observation.screen
    usable = {one.subject for one in state.actions if one.kind in (Kind.PLAY_CARD, Kind.USE_POTION)}
    tables: dict[str, Sequence[Row]] = {
        "scene": [_scene(state.observation, choices)],
        "options": [_option(offer, screen, choices) for offer in choices.offers()],
    }
    if run:
        tables["deck"] = _pile(run.deck)
        tables["potions"] = [
            {"name": _name(one), "usable": one.id in usable} for one in run.potions or ()
        ]
        tables["relics"] = [
            {"name": _name(one), "counter": one.counter, "melted": one.melted}
            for one in run.relics or ()
        ]
    if fight:
        tables |= {
            "hand": [{**_card(one), "playable": one.id in usable} for one in fight.hand or ()],
            "enemies": [_creature("enemy", one) for one in fight.enemies or ()],
            "pets": [_creature("pet", one) for one in fight.pets or ()],
            "powers": _powers(fight),
            "orbs": [
                {"name": _word("orb", one.definition), "passive": one.passive, "evoke": one.evoke}
                for one in fight.orb_details or ()
            ],
            "draw": _pile(fight.draw),
            "discard": _pile(fight.discard),
            "exhaust": _pile(fight.exhaust),
        }
    if isinstance(screen, model.Map):
        tables["map"] = _map(screen)
    return tables


def words_of(catalogue: Iterable[model.Entry]) -> list[str]:
    """Return each word under which the tables can show one of these things."""
    shown = (one for one in catalogue if one.kind != "encounter" or one.type == "boss")
    return [f"{kind}:{one.id}" for one in shown for kind in _SHOWN_AS.get(one.kind, [one.kind])]


def _word(kind: str, id: str | None) -> str | None:
    return None if id is None else f"{kind}:{id}"


def _entry(id: str) -> str:
    """Return what an id such as `option:GAZE:1` names. An id of one part names itself."""
    return id.split(":")[1] if ":" in id else id


def _name(thing: Thing | model.Gold) -> str:
    match thing:
        case model.Card() | model.Relic() | model.Potion():
            return f"{thing.kind}:{thing.definition or _entry(thing.id)}"
        case model.MapNode():
            return f"node:{thing.kind}"
        case model.Option() if thing.id.startswith("cell:"):
            return f"cell:{thing.id.rpartition(':')[2]}"
        case model.Option():
            return f"option:{_entry(thing.id)}"
        case model.Item():
            return _name(thing.goods) if thing.goods else "thing:removal"
    return f"thing:{thing.kind}"


def _scene(seen: model.Observation, choices: Choices) -> Row:
    screen = seen.screen
    row: dict[str, object] = {
        "screen": _word("screen", screen.type),
        "page": choices.page,
        "pages": choices.pages,
    }
    if run := seen.run:
        row |= _fields(run, "hp max_hp gold floor act ascension potion_slots")
        row |= {
            "character": _word("character", run.character),
            "act_name": _word("act", run.act_id),
            "boss": _word("boss", run.boss.definition if run.boss else None),
            "room": _word("room", run.room),
            "deck": len(run.deck or ()),
        }
    if fight := seen.fight:
        intents = [intent for enemy in fight.enemies or () for intent in enemy.intents or ()]
        row |= _fields(fight, "turn energy max_energy stars block orb_slots")
        row |= {pile: len(getattr(fight, pile) or ()) for pile in ("draw", "discard", "exhaust")}
        row |= {"in_fight": True, "incoming": _damage(intents)}
    if isinstance(screen, model.Selection):
        row |= _fields(screen, "least most")
        row |= {"purpose": _word("selection", screen.source), "picked": len(screen.picked)}
    elif isinstance(screen, model.Event):
        row |= {"purpose": _word("event", screen.id), "tries": screen.tries}
    return row


def _fields(thing: object, names: str) -> dict[str, object]:
    return {name: getattr(thing, name) for name in names.split()}


def _damage(intents: Iterable[model.Intent]) -> int:
    return sum((intent.damage or 0) * (intent.hits or 0) for intent in intents)


def _modifier(kind: str, modifier: model.Modifier | None) -> str | None:
    return _word(kind, modifier.definition if modifier else None)


def _card(card: model.Card) -> Row:
    numbers = card.numbers or {}
    return {
        "name": _name(card),
        "type": _word("type", card.type),
        "enchantment": _modifier("enchantment", card.enchantment),
        "affliction": _modifier("affliction", card.affliction),
        "cost": 0 if card.cost == "X" else card.cost,
        "x_cost": "X" in (card.cost, card.star_cost),
        "star_cost": 0 if card.star_cost == "X" else card.star_cost,
        "upgraded": card.upgraded,
        "damage": numbers.get("calculated_damage", numbers.get("damage")),
        "block": numbers.get("block"),
    }


def _pile(cards: Iterable[model.Card] | None) -> list[Row]:
    """Count equal cards, and sort them by name, so that the order of a pile means nothing."""
    counts = Counter(
        (_name(card), bool(card.upgraded), _modifier("enchantment", card.enchantment))
        for card in cards or ()
    )
    return [
        {"name": name, "upgraded": upgraded, "enchantment": enchantment, "count": count}
        for (name, upgraded, enchantment), count in sorted(counts.items(), key=str)
    ]


def _creature(kind: str, creature: model.Creature) -> Row:
    intents = creature.intents or ()
    kinds = (_word("intent", intent.kind) for intent in intents)
    return {
        "name": _word(kind, _entry(creature.id)),
        "damage": _damage(intents),
        "hits": sum(intent.hits or 0 for intent in intents),
        **dict(zip(("intent", "second_intent"), kinds, strict=False)),
        **_fields(creature, "hp max_hp block"),
        **({"hp": LIMIT, "max_hp": LIMIT} if creature.hp_is_infinite else {}),
    }


def _powers(fight: model.Fight) -> list[Row]:
    owners = [
        (0, fight.powers),
        *((place, enemy.powers) for place, enemy in enumerate(fight.enemies or (), 1)),
        *((-place, pet.powers) for place, pet in enumerate(fight.pets or (), 1)),
    ]
    return [
        {"name": _word("power", _entry(power.id)), "owner": owner, "amount": power.amount}
        for owner, powers in owners
        for power in powers or ()
    ]


def _option(offer: Offer, screen: model.Screen, choices: Choices) -> Row:
    thing, action = offer
    row: dict[str, object] = {}
    if action:
        row |= {
            "action": _word("action", action.kind),
            "legal": True,
            "target": choices.aim_of(action),
        }
    if thing:
        row |= {"name": _name(thing), **_details(thing)}
        row["picked"] = isinstance(screen, model.Selection) and thing.id in screen.picked
    return row


def _details(thing: Thing) -> Row:
    match thing:
        case model.Card():
            return _card(thing)
        case model.Bundle():
            names = map(_name, thing.cards)
            return dict(zip(("goods", "second_goods", "third_goods"), names, strict=False))
        case model.Item():
            return {**(_details(thing.goods) if thing.goods else {}), "price": thing.price}
        case model.MapNode():
            return {"x": thing.column, "y": thing.row}
        case model.Option() if thing.id.startswith("cell:"):
            _, x, y, _ = thing.id.split(":")
            return {"x": int(x), "y": int(y)}
        case model.Option():
            return {
                "goods": _name(thing.goods) if thing.goods else None,
                "gold": thing.goods.amount if isinstance(thing.goods, model.Gold) else None,
                **_fields(thing, "kills skipped"),
            }
    return {}


def _map(screen: model.Map) -> list[Row]:
    columns = {node.id: node.column for node in screen.nodes or ()}
    rows: list[Row] = []
    for node in screen.nodes or ():
        children = [columns[child] for child in node.children if child in columns]
        rows.append(
            {
                "name": _name(node),
                "visited": node.id in (screen.visited or ()),
                "children": len(children),
                "leftmost_child": min(children, default=None),
                "rightmost_child": max(children, default=None),
                **_details(node),
            }
        )
    return rows
