"""The sections of the text view that belong to one screen."""

import json
from collections.abc import Sequence

from game_mod.protocol import model
from game_mod.protocol.printable import quoted
from game_mod.protocol.text.labels import goods_of, left_behind
from game_mod.protocol.text.phrases import aside
from game_mod.protocol.text.sections import Item, Section, Sections, listed
from game_mod.protocol.text.things import item_of, offer_of

# On other screens the upgrades would only double the length of a long list.
_SHOWS_UPGRADES = ("upgrade", "hand", "card_reward")


def screen_sections(screen: model.Screen) -> Sections:
    match screen:
        case model.Unsupported():
            line = f"The mod does not know this screen, or cannot read it: {screen.name}"
            yield Section(None, line)
            if buttons := tuple(map(item_of, screen.buttons)):
                how = "taken by proceed, or" if len(buttons) == 1 else "each taken"
                yield Section("Buttons", f"Buttons, {how} as press/ID on request:", buttons)
        case model.Paused():
            line = "A person has opened something over the run. On request, resume closes it."
            yield Section("Pause", line)
        case model.Lobby():
            yield _lobby(screen)
        case model.Map():
            yield from map_sections(reachable(screen.nodes or (), screen.options))
        case model.Rewards():
            yield from listed("Options", map(item_of, screen.options), "choice")
            if left := left_behind(screen):
                yield Section(None, f"proceed leaves behind: {left}")
        case model.RestSite():
            yield from listed("Options", map(item_of, screen.options), "choice")
        case model.Selection():
            yield from _selection(screen)
        case model.Shop():
            yield Section("Goods", "Goods:", tuple(map(_for_sale, screen.items)), "choice")
        case model.Event():
            yield from _event(screen)
        case model.Foreign():
            yield Section("Data", f"Data: {json.dumps(screen.data, ensure_ascii=False)}")
        case model.Ending():
            result = "Victory" if screen.won else "Defeat"
            yield Section(result, result)
            if screen.score is not None:
                yield Section("Score", f"Score: {screen.score}")


def map_sections(nodes: Sequence[model.MapNode]) -> Sections:
    columns = {node.id: str(node.column) for node in nodes}
    if nodes:
        yield Section("Map", "Map (row: column kind>next columns):", role="lasting")
    for row in sorted({node.row for node in nodes}):
        rooms = [
            f"{node.column} {node.kind}>{','.join(columns.get(id, '?') for id in node.children)}"
            for node in nodes
            if node.row == row
        ]
        line = f"{row}: {' | '.join(rooms)}".removesuffix(">")
        yield Section(f"Row {row}", line, role="lasting", facts=rooms)


def reachable(nodes: Sequence[model.MapNode], starts: Sequence[str]) -> list[model.MapNode]:
    """Return the rooms `starts` and all to which they lead, row by row."""
    ahead = set(starts)
    nodes = sorted(nodes, key=lambda node: node.row)
    for node in nodes:
        if node.id in ahead:
            ahead.update(node.children)
    return [node for node in nodes if node.id in ahead]


def _lobby(lobby: model.Lobby) -> Section:
    seats = f" for {lobby.seats} players" if lobby.seats else ""
    level = f" at ascension {lobby.ascension}" if lobby.ascension else ""
    kind = "saved" if lobby.saved else "new"
    return Section("Lobby", f"Lobby of a {kind} run{level}{seats}. You play {lobby.character}.")


def _selection(screen: model.Selection) -> Sections:
    amount = screen.most if screen.least == screen.most else f"{screen.least}-{screen.most}"
    then = " and confirm" if screen.needs_confirmation and amount != 1 else ""
    yield Section("Pick", f"Pick {amount}{then} ({screen.source}) {screen.prompt or ''}")
    if given := screen.enchantment:
        yield Section("Enchantment", f"Enchantment: {given.name} {given.amount or ''}")
    offers = (offer_of(one, with_upgrade=screen.source in _SHOWS_UPGRADES) for one in screen.offers)
    yield from listed("Offers", offers, "choice")
    yield from listed("Instead", map(item_of, screen.alternatives))
    if screen.picked:
        yield Section("Picked", "Picked: " + " ".join(map(quoted, screen.picked)))


def _for_sale(item: model.Item) -> Item:
    goods = offer_of(item.goods) if item.goods else Item(None, goods_of(item))
    price = f"{item.price} gold{aside(item.on_sale and 'on sale')}"
    return Item(item.id, f"{price}, {goods.name}", goods.explanation)


def _event(screen: model.Event) -> Sections:
    yield Section("Here", f"Here: {screen.name or screen.id}. {screen.text or ''}")
    yield from listed("Cards", map(item_of, screen.cards or ()))
    if screen.tries is not None:
        yield Section("Tries", f"Tries left: {screen.tries}")
    if screen.size:
        yield Section("Size", f"Size: {screen.size[0]} by {screen.size[1]}")
    if screen.finds:
        finds = (f"{x.x}:{x.y} {x.item}{aside(x.good is False and 'bad')}" for x in screen.finds)
        yield Section("Uncovered", f"Uncovered: {', '.join(finds)}")
    if screen.kind == "crystal_sphere":
        line = "A cell's action uncovers it. With big, it also uncovers those around it."
        yield Section(None, line)
    else:
        yield from listed("Options", map(item_of, screen.options), "choice")
