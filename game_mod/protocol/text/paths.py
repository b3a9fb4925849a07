"""Tells what lies ahead of each room that the player can go to next."""

from collections.abc import Sequence
from typing import NamedTuple

from game_mod.protocol import model
from game_mod.protocol.text.screens import map_sections, reachable
from game_mod.protocol.text.sections import Item, Section, Sections, show_sections
from game_mod.protocol.text.view import place_on

_LEGEND = "Paths, with the fewest-most rooms after each (and the steps to the nearest):"


class _Ahead(NamedTuple):
    """The rooms of one kind on the paths from one room."""

    fewest: int
    most: int
    steps: int


def show_paths(act_map: model.ActMap) -> str:
    """Show the part of the map that paths still lead to, and what lies ahead of each next room."""
    here = next((node for node in act_map.nodes if node.id == act_map.position), None)
    first_row = min((node.row for node in act_map.nodes), default=0)
    starts = here.children if here else [x.id for x in act_map.nodes if x.row == first_row]
    nodes = reachable(act_map.nodes, starts)
    if not nodes:
        return show_sections([place_on(act_map), Section(None, "No room lies ahead in this act.")])
    return show_sections([place_on(act_map), *map_sections(nodes), *path_sections(nodes, starts)])


def path_sections(nodes: Sequence[model.MapNode], starts: Sequence[str]) -> Sections:
    kinds = {node.id: node.kind for node in nodes}
    ahead: dict[str, dict[str, _Ahead]] = {}
    for node in reversed(reachable(nodes, starts)):
        ways = [_through(kinds[id], ahead[id]) for id in node.children if id in ahead]
        ahead[node.id] = {kind: _over(ways, kind) for way in ways for kind in way}
    if items := [Item(id, _in_words(ahead[id])) for id in starts if id in ahead]:
        yield Section("Paths", _LEGEND, items, "choice")


def _through(kind: str, beyond: dict[str, _Ahead]) -> dict[str, _Ahead]:
    """Count a room of this kind along with what lies beyond it."""
    fewest, most, _ = beyond.get(kind, (0, 0, 0))
    further = {name: one._replace(steps=one.steps + 1) for name, one in beyond.items()}
    return further | {kind: _Ahead(fewest + 1, most + 1, 1)}


def _over(ways: Sequence[dict[str, _Ahead]], kind: str) -> _Ahead:
    fewest, most, steps = zip(*(way[kind] for way in ways if kind in way), strict=True)
    return _Ahead(min(fewest) if len(fewest) == len(ways) else 0, max(most), min(steps))


def _in_words(ahead: dict[str, _Ahead]) -> str:
    nearest_first = sorted(ahead.items(), key=lambda one: (one[1].steps, one[0]))
    counts = [
        f"{fewest if fewest == most else f'{fewest}-{most}'} {kind} (in {steps})"
        for kind, (fewest, most, steps) in nearest_first
    ]
    return ", ".join(counts) or "the last room of the act"
