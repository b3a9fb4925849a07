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
    fight: object = None


class Changes:
    """Remembers what was told of the latest states."""

    def __init__(self) -> None:
        self._told: dict[str, _Told] = {}

    def tell(
        self, state_id: str, sections: Sequence[Section], since: str | None, fight: object = None
    ) -> str:
        """Return what is new in `sections`, or all of it if the state `since` is not remembered.

        `fight` tells one fight from another, and is None outside them. A fight is told from the
        beginning, since a client may by then have dropped the earlier results.
        """
        before = self._told.get(since or "")
        old = before or _Told(())
        known = _Told(()) if fight not in (None, old.fight) else old
        now = _Told(sections, dict(known.explained), set(known.notes), dict(old.lasting), fight)
        changed, emptied = _compare(known.sections, now), _emptied(old.sections, sections)
        news = one_to_a_line([*changed, *emptied, *_new_notes(now)])
        self._told.pop(state_id, None)
        self._told = dict([*self._told.items(), (state_id, now)][-_KEPT_STATES:])
        return news if before else show_sections(sections)


def _compare(before: Sequence[Section], now: _Told) -> Iterator[str]:
    items_before = {section.line: section.items for section in before}
    for section in (one for one in now.sections if one.role != "notes"):
        earlier = items_before.get(section.line)
        if section.items or earlier:
            yield from _compare_items(section, earlier or (), now)
        elif section.role == "vital" or (earlier is None and not _is_known(section, now)):
            yield section.line


def _emptied(before: Sequence[Section], now: Sequence[Section]) -> Iterator[str]:
    """A section that is gone would look unchanged, unless its whole screen or fight has gone."""
    titles, parts = {one.title for one in now}, {one.part for one in now}
    missed = (one for one in before if one.part in parts and one.role not in ("notes", "lasting"))
    for title in dict.fromkeys(one.title for one in missed):
        if title and title not in titles:
            yield f"{title}: none"


def _compare_items(section: Section, earlier: Sequence[Item], now: _Told) -> Iterator[str]:
    # A choice is for good, so its items are explained when it comes up, even if seen before.
    is_a_choice = section.role == "choice"
    known = {one.name: one.explanation for one in earlier} if is_a_choice else now.explained
    if is_a_choice:
        # An offer can read otherwise than the card of its name in the hand, and is now the latest.
        now.explained |= {one.name: one.explanation for one in section.items}
    ids, earlier_ids = {one.id for one in section.items}, {one.id for one in earlier}
    # A reader must not have to piece the hand, or the actions, together from several results.
    has_drawn = section.role == "hand" and not ids <= earlier_ids
    has_actions = section.role != "plain" and any(x.action for x in (*earlier, *section.items))
    if has_drawn or has_actions or ids.isdisjoint(earlier_ids):
        yield section.line
        yield from (_explain(one, known) for one in section.items)
        return
    if gone := [quoted(one.id) for one in earlier if one.id and one.id not in ids]:
        yield f"{section.title} lost {', '.join(gone)}"
    if news := [_explain(one, known) for one in section.items if one not in earlier]:
        yield f"{section.title}, new or changed:"
        yield from news


def _new_notes(now: _Told) -> Iterator[str]:
    """A note explains a keyword or a power, so it is not repeated before the next fight."""
    for section in (one for one in now.sections if one.role == "notes"):
        if new := [note.line() for note in section.items if note not in now.notes]:
            yield from (section.line, *new)
        now.notes.update(section.items)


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
