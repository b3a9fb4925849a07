"""Turns the game's text into plain text."""

import re

_MARKUP = re.compile(r"\[img\b[^\]]*\].*?\[/img\]|\[/?[a-z_]+(?:[ =][^\]]*)?\]")
# The game writes "energy" and "star" as icons, with one icon for each unit.
_ICONS = re.compile(r"(\[img\b[^\]]*\][^\[]*(energy|star)_icon[^\[]*\[/img\])\1*")
# Any other icon is spelled by its file's name, so that a new one is not lost without a trace.
_OTHER_ICON = re.compile(r"\[img\b[^\]]*\][^\[]*?(\w+?)_icon[^\[/]*\[/img\]")
# Matches a number followed only by spaces and tags, such as the tag that ends its colour.
_AMOUNT = re.compile(r"(?:\d|\bX)((?:[ \xa0]|\[/?(?!img)[a-z_]+\])*)\Z")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


def plain(text: str | None) -> str | None:
    """Strip the markup, and replace lone surrogates, which .NET allows and UTF-8 does not."""
    if text is None:
        return None
    spelled = _OTHER_ICON.sub(r"\1", _ICONS.sub(_spell_icons, text))
    return _MARKUP.sub("", spelled).encode(errors="replace").decode()


def _spell_icons(icons: re.Match[str]) -> str:
    count = len(icons[0]) // len(icons[1])
    # A single icon after a number names the unit, and is not itself a count.
    amount = _AMOUNT.search(icons.string[: icons.start()])
    if amount and (count == 1 or not amount[1]):
        return icons[2] if _MARKUP.sub("", amount[1]) else f" {icons[2]}"
    return f"{count} {icons[2]}"


def snake_case(name: str) -> str:
    return _WORD_START.sub("_", name).lower()
