"""The compact view, for language models and terminals.

Text from the game or a caller can never start a line, or reach a terminal as a control character.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter

from game_mod.protocol import model
from game_mod.protocol.errors import Problem
from game_mod.protocol.messages import Outcome, State
from game_mod.protocol.text.labels import goods_of, left_behind, name_of
from game_mod.protocol.text.party_text import lobby_lines, party_lines

_PLAIN_ID = re.compile(r"[A-Za-z0-9_.:/-]+")

# On other screens the upgrades would only double the length of a long list.
_SHOWS_UPGRADES = ("upgrade", "hand", "card_reward")

Lines = Iterator[str]
Described = model.Card | model.Relic | model.Potion | model.Option | model.Bundle


def safe(text: str) -> str:
    """Put the text on one line, and write each unprintable character as an escape."""
    return escape(" ".join(text.split()))


def escape(text: str) -> str:
    """Write each unprintable character but the line feed as an escape, so no terminal obeys it."""
    if text.isprintable():
        return text
    return "".join(x if x.isprintable() or x == "\n" else ascii(x)[1:-1] for x in text)


def quoted(id: str) -> str:
    """Write an id as a JSON string if it is at all unusual, so that it can be sent back exactly."""
    return id if _PLAIN_ID.fullmatch(id) else json.dumps(id).replace(" ", r"\u0020")


def show_state(state: State) -> str:
    head = _join([f"state {quoted(state.state_id)} {state.screen}"])
    actions = [f"- {quoted(action.id)}" for action in state.actions]
    choices = _join(["Actions:" if actions else "Actions: none now", *actions])
    return head + show_observation(state.observation) + choices


def show_observation(seen: model.Observation) -> str:
    run = _run(seen.run, with_deck=seen.fight is None) if seen.run else ()
    fight = _fight(seen.fight) if seen.fight else ()
    party = party_lines(seen.party, seen.screen) if seen.party else ()
    return _join([*run, *fight, *party, *_screen(seen.screen), *_notes(_tips_in(seen))])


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
        lines += (f"- {one}" for one in _tally(map(describe, cards or ())))
    tips = (tip for cards in piles.values() for card in cards or () for tip in _tips_of(card))
    return _join([*lines, *_notes(tips)] or ["There are no cards outside a run."])


def show_log(log: Sequence[model.LogEntry]) -> str:
    """Show what has happened. The text is empty if nothing has."""
    lines = []
    for start, entries in groupby(map(_happening, log), key=itemgetter(0)):
        ends = (_tally_of(end, len(list(same))) for (_, end), same in groupby(entries))
        lines.append(f"- {start} {', '.join(ends)}")
    return _join(["Happened:", *lines]) if lines else ""


def _happening(entry: model.LogEntry) -> tuple[str, str]:
    """Word an entry in two parts. Entries in a row whose first parts are equal share a line."""
    match entry:
        case model.CardEvent():
            target = f" on {_who(entry.target)}" if entry.target else ""
            start = f"{_who(entry.by)} {entry.kind}" if entry.by else entry.kind
            return start, f"{entry.name or entry.definition}{target}"
        case model.Damage():
            dealer = entry.card or entry.source
            start = (
                f"{dealer} hit {_who(entry.target)}" if dealer else f"{_who(entry.target)} was hit"
            )
            return f"{start} for", f"{entry.amount}" + _aside(
                entry.blocked and f"{entry.blocked} blocked"
            )
        case model.EnemyMove():
            return f"{_who(entry.enemy)} moved:", " and ".join(entry.intents or ["unknown"])
        case model.PowerChange():
            return _who(entry.target), f"{entry.name or entry.id} {_signed(entry.amount)}"
        case model.NumberChange():
            return _who(entry.target), f"{entry.kind} {_signed(entry.amount)}"
        case model.ThingChange():
            return f"{entry.kind} {entry.thing}", entry.name or entry.id


def _who(creature: str | None) -> str:
    return quoted(creature) if creature else "someone"


def _signed(amount: int | None) -> str:
    return "changed" if amount is None else f"{amount:+}"


def show_outcome(outcome: Outcome) -> str:
    lines = [f"{outcome.status} {quoted(outcome.action)} as {quoted(outcome.operation_id)}"]
    if outcome.error:
        lines.append(show_problem(outcome.error))
    return _join(lines)


def show_problem(problem: Problem) -> str:
    touched = {"no": "was not", "maybe": "may have been", "yes": "was"}[problem.touched]
    return safe(f"{problem.code}: {problem.message} The game {touched} touched. {problem.remedy}")


def show_map(act_map: model.ActMap) -> str:
    position = quoted(act_map.position) if act_map.position else "the start"
    return _join([f"Act {act_map.act + 1}, at {position}", *_rows(act_map.nodes)])


def describe(thing: Described) -> str:
    if isinstance(thing, model.Bundle):
        return "; ".join(map(describe, thing.cards))
    note = more = ""
    match thing:
        case model.Card():
            note, more = f"{_modifiers(thing)} [{cost_of(thing)}]", _beyond_the_text(thing)
        case model.Relic():
            note = _aside(
                thing.counter is not None and str(thing.counter), thing.melted and "melted"
            )
        case model.Option():
            note = _aside(
                thing.locked and "locked", thing.kills and "kills you", thing.skipped and "skipped"
            )
            more = _gift(thing)
    text = " ".join(filter(None, [thing.text, more.strip()]))
    return f"{name_of(thing)}{note}" + (f": {text}" if text else "")


def _aside(*parts: object) -> str:
    return f" ({_parts(*parts)})" if any(parts) else ""


def _modifiers(card: model.Card) -> str:
    return "".join(
        f" <{one.name or one.definition}{'' if one.amount is None else f' {one.amount}'}>"
        for one in (card.enchantment, card.affliction)
        if one
    )


def _beyond_the_text(card: model.Card) -> str:
    """Give the keywords and numbers that the card's text does not tell."""
    text, numbers = (card.text or "").casefold(), _final(card.numbers or {})
    written = re.findall(r"\d+", text)
    return _aside(
        *(keyword for keyword in card.keywords or () if keyword not in text),
        card.hits is not None and str(card.hits) not in written and f"hits {card.hits} times",
        *(
            f"{name} now {value}"
            for name, value in numbers.items()
            if name.endswith(("damage", "block")) and str(value) not in written
        ),
        *(
            f"{name} {value} against {quoted(enemy)}"
            for enemy, aimed in (card.against or {}).items()
            for name, value in _final(aimed).items()
            if value != numbers.get(name)
        ),
    )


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
    return f"{name} {text}".strip() + _aside(goods.rarity)


def _offer(thing: Described, *, with_upgrade: bool = False) -> str:
    """Describe a thing that can be taken, with what helps to choose it."""
    if isinstance(thing, model.Relic | model.Potion):
        return describe(thing) + _aside(thing.rarity)
    if with_upgrade and isinstance(thing, model.Card) and thing.upgrade:
        return f"{describe(thing)} Upgraded [{cost_of(thing.upgrade)}]: {thing.upgrade.text or ''}"
    return describe(thing)


def cost_of(card: model.Card | model.Upgrade) -> str:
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
        _tally(
            name + f" [{cost}]" * (costs[name] > 1) + f" ({text})" * (texts[name] > 1)
            for name, cost, text in looks
        )
    )


def _wording(card: model.Card) -> str:
    return (card.text or "") + _beyond_the_text(card)


def _tally(names: Iterable[str]) -> list[str]:
    return [_tally_of(name, count) for name, count in Counter(names).items()]


def _tally_of(name: str, count: int) -> str:
    return f"{count}x {name}" if count > 1 else name


def _notes(tips: Iterable[model.Tip]) -> Lines:
    notes = dict.fromkeys(f"- {tip.name or 'Note'}: {tip.text}" for tip in tips if tip.text)
    if notes:
        yield "Notes:"
        yield from notes


def _join(lines: Iterable[str]) -> str:
    return "".join(f"{safe(line)}\n" for line in lines)


def _parts(*parts: object) -> str:
    return ", ".join(str(part) for part in parts if part)


def _listed(
    title: str, things: Sequence[Described] | None, show: Callable[[Described], str] = describe
) -> Lines:
    if things:
        yield f"{title}:"
        yield from (f"- {quoted(thing.id)} {show(thing)}" for thing in things)


def _run(run: model.Run, *, with_deck: bool) -> Lines:
    yield "Run: " + _parts(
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
    yield _parts(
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
    return f"- {quoted(creature.id)} " + _parts(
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
            show = partial(_offer, with_upgrade=screen.source in _SHOWS_UPGRADES)
            yield from _listed("Offers", screen.offers, show)
            yield from _listed("Instead", screen.alternatives)
            if screen.picked:
                yield "Picked: " + " ".join(map(quoted, screen.picked))
        case model.Shop():
            yield "Goods:"
            for item in screen.items:
                goods = _offer(item.goods) if item.goods else goods_of(item)
                sale = _aside(item.on_sale and "on sale")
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
                    f"{find.x}:{find.y} {find.item}{_aside(find.good is False and 'bad')}"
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
