"""Draws a state for a person. Game text is wrapped in `Text`, so rich never reads it as markup."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from game_mod.protocol import model
from game_mod.protocol.messages import Action, State
from game_mod.protocol.model import Kind
from game_mod.protocol.printable import safe
from game_mod.protocol.text.labels import goods_of, name_of, names_in
from game_mod.protocol.text.things import cost_of, describe, intents_of, powers_of
from game_mod.tools.terminal.map_picture import draw_map

_BAR_CELLS = 12
# With this many rows of the map, the choices still fit in a small terminal.
_ROWS_AHEAD = 4
_CARD_STYLES = {"attack": "red", "skill": "green", "power": "blue"}
_SIDE_MOVES = model.ON_REQUEST | {Kind.DISCARD_POTION, Kind.SAVE_QUIT}


def show_state(state: State, note: RenderableType | None = None) -> RenderableType:
    seen = state.observation
    parts = [*(_run(seen.run) if seen.run else ())]
    if seen.party:
        parts.append(_party(state, seen.party))
    if seen.fight:
        parts += _fight(seen, seen.fight)
    parts += _screen(state)
    parts.append(_actions(state))
    return Group(*parts, *([note] if note else ()))


def show_deck(run: model.Run) -> RenderableType:
    counts = Counter(map(describe, run.deck or ())).items()
    lines = [_text(f"{count}x {card}") for card, count in counts]
    lines += [_text(f"Relic: {describe(relic)}") for relic in run.relics or ()]
    lines += [_text(f"Potion: {describe(potion)}") for potion in run.potions or ()]
    return _panel("Deck", Group(*lines))


def show_map(
    nodes: Sequence[model.MapNode], position: str | None, keys: Mapping[str | None, str]
) -> RenderableType:
    return _panel("Map", Group(*draw_map(nodes, position, keys)))


def keys_of(state: State) -> dict[str, Action]:
    """Return the key that takes each action. Ending the turn is always e, wherever it is listed."""
    numbered = [action for action in state.actions if action.kind != "end_turn"]
    keys = {str(number): action for number, action in enumerate(numbered, 1)}
    ending = next((action for action in state.actions if action.kind == "end_turn"), None)
    return keys | {"e": ending} if ending else keys


def _text(words: str, style: str = "") -> Text:
    return Text(safe(words), style)


def _panel(title: str, content: RenderableType) -> Panel:
    return Panel(content, box.SQUARE, title=_text(title), title_align="left", border_style="dim")


def _grid() -> Table:
    return Table.grid(padding=(0, 2))


def _health(hp: int | None, most: int | None) -> Text:
    if hp is None or most is None:
        return Text()
    full = min(max(-(-hp * _BAR_CELLS // max(most, 1)), 0), _BAR_CELLS)
    return Text.assemble(("■" * full, "red"), ("·" * (_BAR_CELLS - full), "dim"), f" {hp}/{most}")


def _run(run: model.Run) -> Iterator[RenderableType]:
    place = f"act {(run.act or 0) + 1}, floor {run.floor or 0}"
    name, gold = _text((run.character or "").title(), "bold"), Text(f"{run.gold} gold", "yellow")
    yield Text("  ").join([name, _health(run.hp, run.max_hp), gold, Text(place)])
    for title, things in (("Relics", run.relics), ("Potions", run.potions)):
        if things:
            yield _text(f"{title}: {', '.join(map(name_of, things))}", "dim")


def _party(state: State, party: model.Party) -> RenderableType:
    labels = {action.id: action.label for action in state.actions}
    votes = {
        vote.player: labels.get(vote.choice or "") or (vote.choice or "voted").replace("_", " ")
        for vote in party.votes
    }
    allies = _grid()
    for ally in party.allies:
        standing = (
            ally.connected is False and "disconnected",
            ally.energy is not None and f"energy {ally.energy}",
            ally.cards_in_hand is not None and f"hand {ally.cards_in_hand}",
            ally.block and f"block {ally.block}",
            powers_of(ally.powers),
        )
        allies.add_row(
            _text(f"{(ally.character or '').title()} ({ally.id})", "bold"),
            _health(ally.hp, ally.max_hp),
            _text(", ".join(str(part) for part in standing if part), "cyan"),
            _text(votes.get(ally.id, ""), "yellow"),
        )
    awaited = ", ".join("you" if id == party.me else id for id in party.waiting_for)
    warnings = [*party.troubles]
    if not party.may_act:
        warnings.append("A person set up this game. Actions need the setting coop.")
    content = Group(allies, *(_text(words, "bold red") for words in warnings))
    return _panel(f"Allies, waiting for {awaited}" if awaited else "Allies", content)


def _fight(seen: model.Observation, fight: model.Fight) -> Iterator[RenderableType]:
    names, creatures = names_in(seen), _grid()
    for one in (*(fight.enemies or ()), *(fight.pets or ())):
        creatures.add_row(
            _text(names.get(one.id) or f"{name_of(one)} (yours)", "bold"),
            Text("∞", "red") if one.hp_is_infinite else _health(one.hp, one.max_hp),
            _text(intents_of(one).replace("_", " "), "bold yellow"),
            _text(f"{f'block {one.block}' if one.block else ''} {powers_of(one.powers)}", "cyan"),
        )
    yield _panel(f"Turn {fight.turn}", creatures)
    hand = _grid()
    for card in fight.hand or ():
        style = "dim" if card.unplayable else _CARD_STYLES.get(card.type or "", "")
        hand.add_row(
            _text(name_of(card), style),
            _text(f"costs {cost_of(card)}", "yellow"),
            _text(card.text or ""),
        )
    standing = (
        f"Energy {fight.energy}" + (f"/{fight.max_energy}" if fight.max_energy else ""),
        fight.stars and f"stars {fight.stars}",
        f"block {fight.block or 0}",
        powers_of(fight.powers),
        fight.orbs and f"orbs {' '.join(fight.orbs)}",
        f"draw {len(fight.draw or ())}",
        f"discard {len(fight.discard or ())}",
    )
    yield _panel(", ".join(str(part) for part in standing if part), hand)


def _screen(state: State) -> Iterator[RenderableType]:
    match screen := state.observation.screen:
        case model.Map() if screen.nodes:
            keys = {action.subject: key for key, action in keys_of(state).items()}
            first = min((node.row for node in screen.nodes if node.id in screen.options), default=0)
            near = [node for node in screen.nodes if node.row < first + _ROWS_AHEAD]
            yield show_map(near, screen.position, keys)
        case model.Selection():
            offers = (
                _text("✓ " * (one.id in screen.picked) + describe(one)) for one in screen.offers
            )
            yield _panel(
                screen.prompt or screen.source.replace("_", " ").capitalize(), Group(*offers)
            )
        case model.Shop():
            goods = _grid()
            for item in screen.items:
                words = describe(item.goods) if item.goods else goods_of(item)
                goods.add_row(Text(f"{item.price} gold", "yellow"), _text(words))
            yield _panel("Shop", goods)
        case model.Event():
            options = (
                _text(f"- {describe(one)}") for one in screen.options if one.name or one.text
            )
            title = screen.name or screen.kind.replace("_", " ").capitalize()
            yield _panel(title, Group(*([_text(screen.text)] if screen.text else ()), *options))
        case model.Ending():
            yield Text("Victory", "bold green") if screen.won else Text("Defeat", "bold red")
        case model.Unsupported():
            yield _text(f"The mod does not know this screen: {screen.name}", "bold")
        case model.Foreign():
            yield _panel(screen.name, _text(json.dumps(screen.data, ensure_ascii=False)))
        case model.Combat():
            pass
        case _:
            yield Text(screen.type.replace("_", " ").capitalize(), "bold")


def _actions(state: State) -> RenderableType:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(justify="right", style="bold cyan")
    for key, action in keys_of(state).items():
        grid.add_row(f"{key:>2}", _text(action.label, "dim" if action.kind in _SIDE_MOVES else ""))
    return grid if state.actions else Text("There is nothing to choose yet.", "dim")
