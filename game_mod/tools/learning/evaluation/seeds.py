"""Reads the seeds of an evaluation, which are a count or a list."""

import itertools
import re
import reprlib
from collections.abc import Iterable, Mapping
from numbers import Integral

from game_mod.protocol.messages import SEED_PATTERN
from game_mod.tools.learning.evaluation.misuse import misuse

# The report has a row for each seed, and a browser is slow on more.
MOST_SEEDS = 100_000
Seeds = int | Iterable[int | str]

_LOOK_ALIKES = str.maketrans("OI", "01")
_TYPED = (
    f"a count from 1 to {MOST_SEEDS}, or a list such as 3,17,ABC or 101-200. "
    "A single number with a comma after it is one seed"
)


def as_played(seed: str) -> str:
    """The game reads a seed in capitals, and takes the letters O and I for digits."""
    return seed.upper().translate(_LOOK_ALIKES)


def parse_seeds(text: str) -> int | list[str]:
    """Read the value of `--seeds`. Raises `ValueError` with what it should have been."""
    text = text.strip()
    if re.fullmatch(r"[0-9]{1,6}", text) and 1 <= int(text) <= MOST_SEEDS:
        return int(text)
    # Each of these was meant as a count, such as 1,000, 1e3 or 10k, and must not pass for seeds.
    if re.fullmatch(r"-?[0-9_]*|[0-9]{1,3},000|[0-9]{1,3}(e[0-9]|k)", text):
        raise ValueError(_TYPED)
    seeds: list[str] = []
    for word in filter(None, re.split(r"[\s,]+", text)):
        ends = re.fullmatch(r"([0-9]{1,18})-([0-9]{1,18})", word)
        some = range(int(ends[1]), int(ends[2]) + 1) if ends else [word]
        if not 0 < len(some) <= MOST_SEEDS - len(seeds):
            raise ValueError(_TYPED)
        seeds += map(str, some)
    return seeds


def listed(seeds: Seeds, first: int | None) -> list[str]:
    """Return the seeds that a count or a list stands for. Raises `ToolError`."""
    if isinstance(seeds, Integral) and not isinstance(seeds, bool):
        begin = 1 if first is None else first
        seeds = range(begin, begin + int(seeds))
    elif first is not None:
        raise misuse("a first seed is given for seeds that are listed", "Leave it out.")
    if isinstance(seeds, str | bytes | Mapping) or not isinstance(seeds, Iterable):
        cause = f"`seeds` cannot be {reprlib.repr(seeds)}"
        raise misuse(cause, 'Use a count, or a list such as [3, 17, "ABC"].')
    some = list(itertools.islice(seeds, MOST_SEEDS + 1))
    if not 0 < len(some) <= MOST_SEEDS:
        raise misuse("there are no seeds, or too many", f"Use from 1 to {MOST_SEEDS}.")
    found: dict[str, str] = {}
    for seed in some:
        is_plain = isinstance(seed, str | Integral) and not isinstance(seed, bool)
        if not (is_plain and re.fullmatch(SEED_PATTERN, text := str(seed))):
            remedy = "Use 1 to 64 letters, digits, hyphens or underscores."
            raise misuse(f"{reprlib.repr(seed)} is no seed", remedy)
        if as_played(text) in found:
            cause = f"{found[as_played(text)]} and {text} are the same seed to the game"
            raise misuse(cause, "List it once.")
        found[as_played(text)] = text
    return list(found.values())
