"""The numbers that a bot counts. They are summed over a run, by name."""

import reprlib
from collections.abc import Mapping
from contextlib import suppress
from typing import SupportsFloat

from game_mod.protocol.errors import ToolError

Metrics = dict[str, float]

# The report has a row for each name.
MOST_NAMES = 100
_MOST_NAME_CHARACTERS = 64
# No sum of such numbers, nor its square, is too large for a float.
_MOST_SIZE = 1e100


def checked(metrics: object) -> Metrics:
    """Raises `ToolError` unless these are finite numbers by short names."""
    if not isinstance(metrics, Mapping):
        raise _invalid(f"they are of the type {type(metrics).__name__}")
    check_count(len(metrics))
    return {_name(name): _number(name, value) for name, value in metrics.items()}


def check_count(names: int) -> None:
    if names > MOST_NAMES:
        raise _invalid(f"a run can have {MOST_NAMES} names, and this makes {names}")


def summed(*all_metrics: Mapping[str, float]) -> Metrics:
    total: Metrics = {}
    for metrics in all_metrics:
        for name, value in metrics.items():
            total[name] = total.get(name, 0.0) + value
    return total


def _name(name: object) -> str:
    if isinstance(name, str) and 0 < len(name) <= _MOST_NAME_CHARACTERS and name.isprintable():
        return name
    # To quote a part of the name could show a part of a secret, which nothing would hide.
    raise _invalid(f"a name is no text of 1 to {_MOST_NAME_CHARACTERS} printable characters")


def _number(name: str, value: object) -> float:
    if isinstance(value, str | bytes) or not isinstance(value, SupportsFloat):
        raise _invalid(f"{name} is of the type {type(value).__name__}")
    with suppress(OverflowError, TypeError, ValueError):
        if abs(number := float(value)) <= _MOST_SIZE:
            return number
    raise _invalid(f"{name} is {reprlib.repr(value)}")


def _invalid(cause: str) -> ToolError:
    remedy = "Give finite numbers by a few fixed names, and use `context.keep` for all else."
    return ToolError("invalid_metrics", cause, remedy)
