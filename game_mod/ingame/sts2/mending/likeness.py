"""Says how alike two names are, and whether one is clearly the other after a rename."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

MOST_NEAREST = 5
_LEAST_FOR_ADDED_WORDS = 0.8
# With one of these words more or less, a name means something else.
_OF_WEIGHT = {
    *("no", "non", "not", "min", "max", "base", "total", "first", "second", "last", "next"),
    *("prev", "previous", "old", "new", "initial", "starting", "other", "extra", "all", "count"),
}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")


def likeness(one: str, other: str) -> float:
    """Give from 0 to 1. Capitals and underscores make no difference."""
    return SequenceMatcher(None, _plain(one), _plain(other)).ratio()


def by_likeness(name: str, others: Iterable[str]) -> list[str]:
    return sorted(set(others), key=lambda other: (-likeness(name, other), other))


def is_renamed(old: str, new: str) -> bool:
    """Whether the names differ by no more than a letter, or a few added or dropped words.

    A wrong mend would pass other data off as this name's. So a word that is swapped for another,
    as in IsLocked and IsUnlocked, is never clear, however alike the names look. Nor is a plural.
    """
    shorter, longer = sorted((old, new), key=lambda name: len(_plain(name)))
    few, many = _plain(shorter), _plain(longer)
    if len(many) - len(few) <= 1:
        cuts = {many[:at] + many[at + 1 :] for at in range(len(many) + 1)}
        return few in cuts and many != f"{few}s"
    kept, words = _words(shorter), _words(longer)
    remaining = iter(words)
    return (
        all(word in remaining for word in kept)
        and not _OF_WEIGHT & (set(words) - set(kept))
        and likeness(old, new) >= _LEAST_FOR_ADDED_WORDS
    )


def the_only(names: Iterable[str]) -> str | None:
    match list(names):
        case [name]:
            return name
        case _:
            return None


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
