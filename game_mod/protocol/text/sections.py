"""The text view as values. The plain view joins them, and MCP compares them between two states."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from game_mod.protocol.printable import one_to_a_line, quoted

Role = Literal["plain", "hand", "choice", "notes", "lasting", "vital"]
"""What a section is to a reader.

A `lasting` one is hidden in a fight, and seldom changes. A `vital` one is needed for the decision
at hand, whether or not it has changed.
"""


class Item(NamedTuple):
    id: str | None
    name: str
    explanation: str = ""
    """What the thing does. It follows the name as it is, so it begins with its own punctuation."""
    action: str | None = None
    """The action that takes the thing. It holds the id, and so it stands in the id's place."""

    def line(self, *, explained: bool = True) -> str:
        start = "-" if self.id is None else f"- {self.action or quoted(self.id)}"
        return f"{start} {self.name}{self.explanation if explained else ''}"


class Section(NamedTuple):
    """A line, and the items that are listed below it, if any."""

    title: str | None
    """What the section is called in every state. It is None if its absence needs no mention."""
    line: str
    items: Sequence[Item] = ()
    role: Role = "plain"
    facts: Sequence[str] = ()
    """The parts of a lasting line that may fall away one by one, as the rooms in a row do."""
    part: str = ""
    """What the section belongs to, and goes away with: the run, the fight or a screen."""


Sections = Iterator[Section]


def listed(title: str, items: Iterable[Item], role: Role = "plain") -> Sections:
    """Yield a section of these items, unless there are none."""
    if items := tuple(items):
        yield Section(title, f"{title}:", items, role)


def show_sections(sections: Iterable[Section]) -> str:
    lines = []
    for section in sections:
        lines.append(section.line)
        lines += map(Item.line, section.items)
    return one_to_a_line(lines)
