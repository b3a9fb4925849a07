"""The compact view of a state, for language models and terminals."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from game_mod.protocol import model
from game_mod.protocol.messages import State
from game_mod.protocol.printable import one_to_a_line, quoted
from game_mod.protocol.text.labels import goods_of, left_behind, name_of
from game_mod.protocol.text.party import lobby_lines, party_lines
from game_mod.protocol.text.phrases import aside, commas, tally
from game_mod.protocol.text.things import (
    Described,
    counted,
    describe,
    describe_offer,
    intents_of,
    powers_of,
)

# On other screens the upgrades would only double the length of a long list.
_SHOWS_UPGRADES = ("upgrade", "hand", "card_reward")

Lines = Iterator[str]


def show_state(state: State) -> str:
    head = one_to_a_line([f"state {quoted(state.state_id)} {state.screen}"])
    actions = [f"- {quoted(action.id)}" for action in state.actions]
    choices = one_to_a_line(["Actions:" if actions else "Actions: none now", *actions])
    return head + show_observation(state.observation) + choices


def show_observation(seen: model.Observation) -> str:
    run = _run(seen.run, with_deck=seen.fight is None) if seen.run else ()
    fight = _fight(seen.fight) if seen.fight else ()
    party = party_lines(seen.party, seen.screen) if seen.party else ()
    return one_to_a_line([*run, *fight, *party, *_screen(seen.screen), *_notes(_tips_in(seen))])


def show_cards(seen: model.Observation) -> str:
    """Show the deck and the piles in full. Cards that read the same share a line."""
    piles = {"Deck": seen.run.deck} if seen.run else {}
    if fight := seen.fight:
        piles |= {
            "Draw, in no order": fight.draw,
            "Discard": fight.discard,
            "Exhaust": fight.exhaust,
        }
    lines = []
    for title, cards in piles.items():
        lines.append(f"{title} ({'unknown' if cards is None else len(cards)}):")
        lines += (f"- {one}" for one in tally(map(describe, cards or ())))
    tips = (tip for cards in piles.values() for card in cards or () for tip in _tips_of(card))
    return one_to_a_line([*lines, *_notes(tips)] or ["There are no cards outside a run."])


def show_map(act_map: model.ActMap) -> str:
    position = quoted(act_map.position) if act_map.position else "the start"
    return one_to_a_line([f"Act {act_map.act + 1}, at {position}", *_rows(act_map.nodes)])


def _notes(tips: Iterable[model.Tip]) -> Lines:
    notes = dict.fromkeys(f"- {tip.name or 'Note'}: {tip.text}" for tip in tips if tip.text)
    if notes:
        yield "Notes:"
        yield from notes


def _listed(
    title: str, things: Sequence[Described] | None, show: Callable[[Described], str] = describe
) -> Lines:
    if things:
        yield f"{title}:"
        yield from (f"- {quoted(thing.id)} {show(thing)}" for thing in things)


def _run(run: model.Run, *, with_deck: bool) -> Lines:
    yield "Run: " + commas(
        run.character,
        run.ascension and f"ascension {run.ascension}",
        run.act is not None and f"act {run.act + 1}",
        run.act_name,
        run.floor and f"floor {run.floor}",
        f"HP {run.hp}/{run.max_hp}",
        f"{run.gold} gold",
        *(f"boss {boss.name or boss.definition}" for boss in (run.boss, run.second_boss) if boss),
    )
    if run.mode_unsupported:
        yield f"The mod does not know the mode {run.mode}, so some choices may be missing."
    yield from _listed("Relics", run.relics)
    yield from _listed("Potions", run.potions)
    if with_deck and run.deck is not None:
        yield f"Deck: {counted(run.deck)}"


def _fight(fight: model.Fight) -> Lines:
    yield commas(
        f"Turn {fight.turn}",
        fight.players_turn is False and "the enemy's",
        f"energy {fight.energy}",
        fight.stars and f"stars {fight.stars}",
        fight.block and f"block {fight.block}",
        powers_of(fight.powers),
        fight.orb_slots and f"orbs ({_orbs(fight)}) in {fight.orb_slots} slots",
        fight.arrows and f"arrows {sum(fight.arrows)}/{len(fight.arrows)}",
        fight.melodies and f"melodies played {' '.join(fight.melodies)}",
    )
    for title, creatures in (("Pets", fight.pets), ("Enemies", fight.enemies)):
        if creatures:
            yield f"{title}:"
            yield from map(_creature, creatures)
    if fight.fallen:
        yield f"Fallen: {', '.join(map(name_of, fight.fallen))}"
    yield from _listed("Hand", fight.hand)
    piles = {"Draw": fight.draw, "Discard": fight.discard, "Exhaust": fight.exhaust}
    yield from (f"{title}: {counted(cards)}" for title, cards in piles.items() if cards)


def _orbs(fight: model.Fight) -> str:
    if fight.orb_details is None:
        return " ".join(fight.orbs or ())
    return "; ".join(
        f"{orb.name or orb.definition} passive {orb.passive} evoke {orb.evoke}"
        for orb in fight.orb_details
    )


def _creature(creature: model.Creature) -> str:
    return f"- {quoted(creature.id)} " + commas(
        name_of(creature),
        creature.hp is not None and f"HP {creature.hp}/{creature.max_hp}",
        creature.hp_is_infinite and "health shown as infinite",
        creature.block and f"block {creature.block}",
        powers_of(creature.powers),
        creature.intents and f"intends {intents_of(creature)}",
    )


def _screen(screen: model.Screen) -> Lines:
    match screen:
        case model.Unsupported():
            yield f"The mod does not know this screen, or cannot read it: {screen.name}"
            how = "taken by proceed, or" if len(screen.buttons) == 1 else "each taken"
            yield from _listed(f"Buttons, {how} as press/ID on request", screen.buttons)
        case model.Paused():
            yield "A person has opened something over the run. On request, resume closes it."
        case model.Lobby():
            yield from lobby_lines(screen)
        case model.Map():
            yield from _rows(_reachable(screen))
        case model.Rewards():
            yield from _listed("Options", screen.options)
            if left := left_behind(screen):
                yield f"proceed leaves behind: {left}"
        case model.RestSite():
            yield from _listed("Options", screen.options)
        case model.Selection():
            amount = screen.most if screen.least == screen.most else f"{screen.least}-{screen.most}"
            then = " and confirm" if screen.needs_confirmation and amount != 1 else ""
            yield f"Pick {amount}{then} ({screen.source}) {screen.prompt or ''}"
            if screen.enchantment:
                yield f"Enchantment: {screen.enchantment.name} {screen.enchantment.amount or ''}"
            show = partial(describe_offer, with_upgrade=screen.source in _SHOWS_UPGRADES)
            yield from _listed("Offers", screen.offers, show)
            yield from _listed("Instead", screen.alternatives)
            if screen.picked:
                yield "Picked: " + " ".join(map(quoted, screen.picked))
        case model.Shop():
            yield "Goods:"
            for item in screen.items:
                goods = describe_offer(item.goods) if item.goods else goods_of(item)
                sale = aside(item.on_sale and "on sale")
                yield f"- {quoted(item.id)} {item.price} gold{sale}, {goods}"
        case model.Event():
            yield f"Here: {screen.name or screen.id}. {screen.text or ''}"
            yield from _listed("Cards", screen.cards)
            if screen.tries is not None:
                yield f"Tries left: {screen.tries}"
            if screen.size:
                yield f"Size: {screen.size[0]} by {screen.size[1]}"
            if screen.finds:
                yield "Uncovered: " + ", ".join(
                    f"{find.x}:{find.y} {find.item}{aside(find.good is False and 'bad')}"
                    for find in screen.finds
                )
            if screen.kind == "crystal_sphere":
                yield "A cell's action uncovers it. With big, it also uncovers those around it."
            else:
                yield from _listed("Options", screen.options)
        case model.Foreign():
            yield f"Data: {json.dumps(screen.data, ensure_ascii=False)}"
        case model.Ending():
            yield "Victory" if screen.won else "Defeat"
            if screen.score is not None:
                yield f"Score: {screen.score}"


def _reachable(screen: model.Map) -> list[model.MapNode]:
    ahead = set(screen.options)
    nodes = sorted(screen.nodes or (), key=lambda node: node.row)
    for node in nodes:
        if node.id in ahead:
            ahead.update(node.children)
    return [node for node in nodes if node.id in ahead]


def _rows(nodes: Sequence[model.MapNode]) -> Lines:
    columns = {node.id: str(node.column) for node in nodes}
    if nodes:
        yield "Map (row: column kind>next columns):"
    for row in sorted({node.row for node in nodes}):
        yield f"{row}: " + " | ".join(
            f"{node.column} {node.kind}>{','.join(columns.get(id, '?') for id in node.children)}"
            for node in nodes
            if node.row == row
        ).removesuffix(">")


def _tips_in(seen: model.Observation) -> Iterator[model.Tip]:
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
        yield from _tips_of(thing)


def _tips_of(thing: Described | model.Power | model.Gold | None) -> Iterator[model.Tip]:
    match thing:
        case None | model.Gold():
            return
        case model.Bundle():
            yield from (tip for card in thing.cards for tip in _tips_of(card))
            return
        case model.Card():
            modifiers = filter(None, (thing.enchantment, thing.affliction))
            yield from (model.Tip(name=one.name, text=one.text) for one in modifiers)
        case model.Power():
            yield model.Tip(name=powers_of([thing]), text=thing.text)
        case model.Option():
            yield from _tips_of(thing.goods)
    yield from thing.tips or ()
