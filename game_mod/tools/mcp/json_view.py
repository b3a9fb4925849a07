"""Keeps the JSON view of a state short enough that a client does not cut it off."""

from collections.abc import Callable
from functools import partial
from typing import Any

from game_mod.tools.mcp.messages import Turn

# Claude Code cuts a result at 25,000 tokens, and JSON can take a token for every two bytes.
MOST_BYTES = 32_000

_Seen = dict[str, Any]


def _blank(owner: str, name: str, seen: _Seen) -> bool:
    if was_there := bool(seen[owner] and seen[owner][name]):
        seen[owner][name] = None
    return was_there


def _blank_everywhere(name: str, part: object) -> bool:
    was_there = False
    if isinstance(part, dict) and part.get(name):
        part[name], was_there = None, True
    inner = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    return sum(_blank_everywhere(name, one) for one in inner) > 0 or was_there


# The parts that a decision needs least come first.
_CUTS: dict[str, Callable[[_Seen], bool]] = {
    "run.deck (call cards)": partial(_blank, "run", "deck"),
    **{
        f"fight.{pile} (call cards)": partial(_blank, "fight", pile)
        for pile in ("exhaust", "discard", "draw")
    },
    "all tips (call lookup)": partial(_blank_everywhere, "tips"),
    "all upgrades (call lookup)": partial(_blank_everywhere, "upgrade"),
}


def fitted(turn: Turn) -> Turn | None:
    """Set parts of the turn's state to null until it fits. Return None if it never does."""
    assert turn.state is not None
    seen, cuts = turn.state["observation"], iter(_CUTS.items())
    while len(turn.model_dump_json(exclude_defaults=True).encode()) > MOST_BYTES:
        name = next((name for name, cut in cuts if cut(seen)), None)
        if name is None:
            return None
        turn = turn.model_copy(update={"left_out": (*turn.left_out, name)})
    return turn
