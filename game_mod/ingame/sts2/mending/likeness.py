"""Says how alike two names are, and whether one is clearly the other after a rename."""

import re
from collections.abc import Callable, Iterable, Sequence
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


def closest(old: str, others: Iterable[str], name_of: Callable[[str], str] = str) -> list[str]:
    """Return those of the others that the slightest rename leads to, if any is slight."""
    ranks = {other: _slightness(old, name_of(other)) for other in others}
    best = max(ranks.values(), default=0)
    return [other for other, rank in ranks.items() if best and rank == best]


def the_only(names: Sequence[str]) -> str | None:
    return names[0] if len(names) == 1 else None


def _slightness(old: str, new: str) -> int:
    """Rank a change of underscores, of capitals, of one letter and of a few words, in that order.

    A wrong mend would pass other data off as this name's. So a word that is swapped for another,
    as in IsLocked and IsUnlocked, gives 0 however alike the names look. So does a plural.
    """
    shorter, longer = sorted((old, new), key=lambda name: len(_plain(name)))
    few, many = _plain(shorter), _plain(longer)
    if few == many:
        return 4 if old.strip("_") == new.strip("_") else 3
    if len(many) == len(few) + 1:
        is_a_letter_less = any(few == many[:at] + many[at + 1 :] for at in range(len(many)))
        return 2 if is_a_letter_less and many != f"{few}s" else 0
    kept, words = _words(shorter), _words(longer)
    remaining = iter(words)
    return int(
        all(word in remaining for word in kept)
        and not _OF_WEIGHT & (set(words) - set(kept))
        and likeness(old, new) >= _LEAST_FOR_ADDED_WORDS
    )


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
