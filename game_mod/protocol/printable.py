"""Keeps text from the game or a caller from starting a line, or from commanding a terminal."""

import json
import re
from collections.abc import Iterable

_PLAIN_ID = re.compile(r"[A-Za-z0-9_.:/-]+")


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


def one_to_a_line(lines: Iterable[str]) -> str:
    return "".join(f"{safe(line)}\n" for line in lines)
