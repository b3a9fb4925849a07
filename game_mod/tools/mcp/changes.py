"""Shortens the text of a state to what has changed since the state that was acted on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from game_mod.protocol.printable import one_to_a_line, quoted
from game_mod.protocol.text.sections import Item, Section, show_sections

# A model acts on the latest state, but several clients can share the server.
_KEPT_STATES = 16


@dataclass
class _Told:
    """What a reader knows who has followed the results up to one state."""

    sections: Sequence[Section]
    explained: dict[str, str] = field(default_factory=dict)
    """The latest explanation that was given for each name."""
    notes: set[Item] = field(default_factory=set)
    lasting: dict[str | None, set[str]] = field(default_factory=dict)
    """The facts of the deck and of each row of the map, as they were last given."""


class Changes:
    """Remembers what was told of the latest states."""

    def __init__(self) -> None:
        self._told: dict[str, _Told] = {}

    def tell(self, state_id: str, sections: Sequence[Section], since: str | None) -> str:
        """Return what is new in `sections`, or all of it if the state `since` is not remembered."""
        before = self._told.get(since or "")
        old = before or _Told(())
        now = _Told(sections, dict(old.explained), set(old.notes), dict(old.lasting))
        news = one_to_a_line(_compare(old.sections, now))
        self._told.pop(state_id, None)
        self._told = dict([*self._told.items(), (state_id, now)][-_KEPT_STATES:])
        return news if before else show_sections(sections)


def _compare(before: Sequence[Section], now: _Told) -> Iterator[str]:
    items_before = {section.line: section.items for section in before}
    for section in now.sections:
        earlier = items_before.get(section.line)
        if section.role == "notes":
            yield from _new_notes(section, now)
        elif section.items or earlier:
            yield from _compare_items(section, earlier or (), now)
        elif earlier is None and not _is_known(section, now):
            yield section.line
    # A section that is gone would otherwise look unchanged.
    titles = {section.title for section in now.sections}
    missed = (one.title for one in before if one.role not in ("notes", "lasting"))
    if ended := dict.fromkeys(title for title in missed if title and title not in titles):
        yield f"Empty or gone: {', '.join(ended)}"


def _compare_items(section: Section, earlier: Sequence[Item], now: _Told) -> Iterator[str]:
    # A choice is for good, so each of its items is explained even if it has been seen before.
    known = {} if section.role == "choice" else now.explained
    ids, earlier_ids = {one.id for one in section.items}, {one.id for one in earlier}
    # After a draw, a reader would have to piece the hand together from several turns.
    has_drawn = section.role == "hand" and not ids <= earlier_ids
    if has_drawn or ids.isdisjoint(earlier_ids):
        yield section.line
        yield from (_explain(one, known) for one in section.items)
        return
    if gone := [quoted(one.id) for one in earlier if one.id and one.id not in ids]:
        yield f"{section.title} lost {', '.join(gone)}"
    if news := [_explain(one, known) for one in section.items if one not in earlier]:
        yield f"{section.title}, new or changed:"
        yield from news


def _new_notes(section: Section, now: _Told) -> list[str]:
    """A note explains a keyword or a power, so it is given only once."""
    new = [note.line() for note in section.items if note not in now.notes]
    now.notes.update(section.items)
    return [section.line, *new] if new else []


def _is_known(section: Section, now: _Told) -> bool:
    """Whether the deck, or every room in this row of the map, has been given before."""
    if section.role != "lasting":
        return False
    facts = set(section.facts or [section.line])
    if facts <= now.lasting.get(section.title, set()):
        return True
    now.lasting[section.title] = facts
    return False


def _explain(item: Item, known: dict[str, str]) -> str:
    """Leave out what a thing does if that was said when a thing of its name was last explained."""
    is_known = known.get(item.name) == item.explanation
    known[item.name] = item.explanation
    return item.line(explained=not is_known)
