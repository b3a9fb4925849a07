"""Skips work on the parts of an answer that the reader has given again unchanged."""

import operator
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

Parts = TypeVarTuple("Parts")
Result = TypeVar("Result")


def reusing_the_last(build: Callable[[*Parts], Result]) -> Callable[[*Parts], Result]:
    """Give the last result again if the arguments are the very same objects. None may change."""
    last: tuple[tuple[object, ...], Result] | None = None

    def reuse_or_build(*parts: *Parts) -> Result:
        nonlocal last
        if last is None or not all(map(operator.is_, parts, last[0])):
            last = (parts, build(*parts))
        return last[1]

    return reuse_or_build
