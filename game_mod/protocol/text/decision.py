"""The view of a decision that a model reads: the text view, with each id written once.

The line of a card, a reward or a room begins with the action that takes it, and a last line has the
actions that are left. The game does not load this module.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from game_mod.protocol import model
from game_mod.protocol.messages import Action, State
from game_mod.protocol.model import Kind
from game_mod.protocol.printable import one_to_a_line, quoted
from game_mod.protocol.text.paths import path_sections
from game_mod.protocol.text.sections import Item, Section, Sections, show_sections
from game_mod.protocol.text.view import heading, parts_of

# What to choose on these screens depends on the player's health or gold.
_NEED_THE_RUN = ("map", "rest_site", "shop")


class Decision(NamedTuple):
    sections: list[Section]
    last_line: str
    """The actions that begin no line of the sections. It is empty if there are none."""


def show_decision(state: State) -> str:
    """Show all that the player sees, and every action.

    In an action, `<enemy>`, `<ally>` and `<potion>` stand for the id of any one that is listed.
    """
    sections, last_line = decision_of(state)
    return heading(state) + show_sections(sections) + last_line


def decision_of(state: State) -> Decision:
    left = _patterns(state)
    sections = [
        section._replace(items=[_with_action(item, left) for item in section.items])
        for section in _sections(state.observation)
    ]
    others = " ".join(pattern for patterns in left.values() for pattern in patterns)
    if any(item.action for section in sections for item in section.items):
        return Decision(sections, one_to_a_line([f"Other actions: {others}"] if others else []))
    return Decision(sections, one_to_a_line([f"Actions: {others or 'none now'}"]))


def _sections(seen: model.Observation) -> Sections:
    screen = seen.screen
    parts = {name: list(sections) for name, sections in parts_of(seen).items()}
    if isinstance(screen, model.Map):
        parts[screen.type] += path_sections(screen.nodes or (), screen.options)
    for part, sections in parts.items():
        for section in sections:
            if section.title == "Run" and screen.type in _NEED_THE_RUN:
                section = section._replace(role="vital")
            if isinstance(screen, model.Selection):
                if section.title == "Picked":
                    continue
                section = _during(screen, section)
            yield section._replace(part=part)


def _during(selection: model.Selection, section: Section) -> Section:
    """Mark the picks among the offers, and leave out of the hand what the offers show."""
    if section.title == "Offers":
        items = [
            one._replace(name=f"(picked) {one.name}") if one.id in selection.picked else one
            for one in section.items
        ]
        return section._replace(items=items)
    if section.role == "hand":
        offered = {offer.id for offer in selection.offers}
        rest = [one for one in section.items if one.id not in offered]
        if len(rest) < len(section.items):
            line = "Hand, besides the offers:" if rest else "Hand: the offers below"
            return section._replace(line=line, items=rest)
    return section


def _with_action(item: Item, left: dict[str | None, list[str]]) -> Item:
    patterns = left.get(item.id) if item.id else None
    return item._replace(action=patterns.pop(0)) if patterns else item


def _patterns(state: State) -> dict[str | None, list[str]]:
    """Write the actions, by their subjects. A placeholder is used only if it fits all of a kind."""
    seen = state.observation
    groups: dict[tuple[str, str | None], list[Action]] = defaultdict(list)
    for action in state.actions:
        groups[action.kind, action.subject].append(action)
    potions = {one.id for one in (seen.run and seen.run.potions) or ()}
    discards = {subject for kind, subject in groups if kind == Kind.DISCARD_POTION}
    patterns: dict[str | None, list[str]] = defaultdict(list)
    for (kind, subject), actions in groups.items():
        if kind != Kind.DISCARD_POTION or discards != potions:
            patterns[subject] += _aimed(actions, seen)
    if discards and discards == potions:
        patterns[None].append(f"{Kind.DISCARD_POTION}/<potion>")
    return patterns


def _aimed(actions: Sequence[Action], seen: model.Observation) -> Iterator[str]:
    """Write actions that differ only in their targets."""
    start = f"{actions[0].kind}/{actions[0].subject}"
    ids = [action.id for action in actions]
    kinds: dict[str, Sequence[model.Creature | model.Ally]] = {
        "<enemy>": (seen.fight and seen.fight.enemies) or (),
        "<ally>": seen.party.allies if seen.party else (),
    }
    for placeholder, targets in kinds.items():
        every = [f"{start}/{target.id}" for target in targets]
        # An id that must be written as a JSON string cannot be put together from its parts.
        if every and all(id in ids and quoted(id) == id for id in every):
            ids = [id for id in ids if id not in every]
            yield f"{start}/{placeholder}"
    yield from map(quoted, ids)
