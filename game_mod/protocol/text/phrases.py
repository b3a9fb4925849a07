"""Joins the small parts of a line."""

from collections import Counter
from collections.abc import Iterable


def commas(*parts: object) -> str:
    return ", ".join(str(part) for part in parts if part)


def aside(*parts: object) -> str:
    return f" ({commas(*parts)})" if any(parts) else ""


def tally(names: Iterable[str]) -> list[str]:
    return [tally_of(name, count) for name, count in Counter(names).items()]


def tally_of(name: str, count: int) -> str:
    return f"{count}x {name}" if count > 1 else name
