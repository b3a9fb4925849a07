"""Builds HTML and SVG as a tree, so that no text of a bot or of the game can become markup."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

from game_mod.protocol.printable import escape

Content = Element | str


def tag(name: str, /, *content: Content, **attributes: object) -> Element:
    """An underscore in an attribute's name stands for a hyphen, and a last one is dropped."""
    named = {key.rstrip("_").replace("_", "-"): escape(str(x)) for key, x in attributes.items()}
    element = Element(name, named)
    for part in content:
        if not isinstance(part, str):
            element.append(part)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + escape(part)
        else:
            element.text = (element.text or "") + escape(part)
    return element


def table(headings: Sequence[str], rows: Iterable[Sequence[Content]], kind: str = "") -> Element:
    head = tag("thead", tag("tr", *(tag("th", heading) for heading in headings)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body, class_=kind), class_="wide")
