"""What each option of a game may be. Python's arguments and the commands' flags share these rules.

A rule returns the value to use, or raises `ValueError` with what the value should have been.
"""

import os
import re
import reprlib
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any, get_args

from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import SEED_PATTERN, Speed
from game_mod.tools.building.variants import Api
from game_mod.tools.launching.simulator import FAULTS, Campaign, Profile

Rule = Callable[[Any], Any]

# At a gigabyte or more each, no machine holds more, and a slip of the finger must not swamp one.
MOST_GAMES = 256
_MOST_INPUTS = 10**6


def checked(**given: object) -> dict[str, Any]:
    """Return the options as they are to be used. Raises `ToolError` for the first that is wrong."""
    return checked_by(RULES, **given)


def checked_by(rules: Mapping[str, Rule], /, **given: object) -> dict[str, Any]:
    options = {}
    for name, value in given.items():
        try:
            options[name] = rules[name](value)
        except ValueError as wanted:
            cause = f"`{name}` cannot be {reprlib.repr(value)}"
            raise ToolError("invalid_option", cause, f"Use {wanted}.") from None
    return options


def whole(least: int, most: int) -> Callable[[Any], int]:
    def rule(value: Any) -> int:
        is_whole = isinstance(value, Integral) and not isinstance(value, bool)
        if not (is_whole and least <= value <= most):
            raise ValueError(f"a whole number from {least} to {most}")
        return int(value)

    return rule


def path(value: object) -> Path:
    """A shell expands "~" only in some places, and an MCP client starts us without one."""
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or not text or "\0" in text:
        raise ValueError("a path")
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path's own raises for an unknown user


def _above_zero(value: Any) -> float:
    if not isinstance(value, Real) or isinstance(value, bool) or not float(value) > 0:
        raise ValueError("a number above 0")
    return float(value)


def _switch(value: object) -> bool:
    if value not in (True, False):
        raise ValueError("True or False")
    return bool(value)


def one_of(kind: object) -> Rule:
    def rule(value: object) -> object:
        if value not in get_args(kind):
            raise ValueError(f"one of {', '.join(map(repr, get_args(kind)))}")
        return value

    return rule


def _seed(value: object) -> str:
    if not (isinstance(value, str) and re.fullmatch(SEED_PATTERN, value)):
        raise ValueError("text of 1-64 letters, digits, hyphens or underscores")
    return value


def _faults(value: object) -> str:
    """Give each fault the number of its input, which is the first by default."""

    def numbered(fault: str) -> str:
        if event := re.fullmatch(r"hang-event:([A-Za-z0-9_]{1,64})", fault):
            return f"hang-event:{event[1].upper()}"
        found = re.fullmatch(r"([a-z-]+)(?:@([0-9]{1,7}))?", fault)
        if not (found and found[1] in FAULTS and 1 <= int(found[2] or 1) <= _MOST_INPUTS):
            raise wanted
        return f"{found[1]}@{found[2] or 1}"

    wanted = ValueError(
        f"one of {', '.join(FAULTS)}, or several with commas, "
        f'each with an input from 1 to {_MOST_INPUTS} or none, as in "crash@9,hang"; '
        'or "hang-event:" and the id of an event'
    )
    if not isinstance(value, str):
        raise wanted
    return value and ",".join(map(numbered, value.split(",")))


def _members(value: object) -> str:
    if not (isinstance(value, str) and re.fullmatch(r"([\w.]+(,[\w.]+)*)?", value)):
        raise ValueError('a name such as "Player.Relics", or several with commas')
    return value


def _changes(value: object) -> str:
    one = r"([\w.]+(\(\))?|node:[\w%/]+)"
    if not (isinstance(value, str) and re.fullmatch(rf"({one}(,{one})*)?", value)):
        raise ValueError(
            'a name such as "Player.Relics", "NGame.LoadRun()" or "node:%Chest", '
            "or several with commas"
        )
    return value


def _mods(value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(id, str) for id in value):
        raise ValueError('a list of ids, such as ["BaseLib"]')
    return tuple(value)


def optional(rule: Rule) -> Rule:
    return lambda value: None if value is None else rule(value)


SIMULATION: dict[str, Rule] = {
    "campaign": one_of(Campaign),
    "profile": one_of(Profile),
    "api": one_of(Api),
    "speed": one_of(Speed),
    "fps": whole(0, 10_000),
    "time_scale": whole(1, 1000),
    "latency_ms": whole(0, 86_400_000),
    "without": _changes,
    "throwing": _members,
    "faults": _faults,
}
"""Whatever starts a simulated game takes all of these."""

RULES: dict[str, Rule] = {
    **SIMULATION,
    **dict.fromkeys(("sim", "headless", "all_actions", "watch"), _switch),
    **dict.fromkeys(("game_dir", "folder"), optional(path)),
    "games": whole(1, MOST_GAMES),
    "hang_seconds": _above_zero,
    "memory_mib": optional(_above_zero),
    "mods": _mods,
    "seed": optional(_seed),
}
