"""Turns what the mod reports about itself into faults."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from game_mod.client.errors import GameError
from game_mod.protocol.mends import Lack
from game_mod.protocol.messages import Health
from game_mod.protocol.text.stalls import show_stall
from game_mod.tools.shipping.log_excerpt import read_excerpt
from game_mod.tools.sweep.results import FailedError, Fault

# These say why one action or screen is stuck, and so belong to the thing that was being played.
_OF_THE_MOMENT = ("proof_failed", "play_blocked", "stalled", "unsupported_screen")
_LOG_LINES = 8
_WHERE = re.compile(r"(.*?) \(((?:on \S+, with |between two screens).*)\)")


def lasting_faults(health: Health) -> Iterator[Fault]:
    """What the mod has found wrong since the game started, whether or not it has stopped play."""
    explanations: defaultdict[Lack, list[str]] = defaultdict(list)
    for text in (*health.reasons, *health.failures):
        if lack := next((one for one in health.missing if text.endswith(one.advice)), None):
            explanations[lack].append(text.removesuffix(lack.advice).rstrip())
        elif not text.startswith(_OF_THE_MOMENT):
            cause, *where = found.groups() if (found := _WHERE.fullmatch(text)) else (text,)
            yield Fault(cause=cause, explanation=tuple(where))
    # A type that is missing is one cause, however many members it takes with it.
    for lack, texts in explanations.items():
        cause = _cause_of(lack, texts[0].partition(":")[0])
        mends = ((lack.table, lack.line),) if lack.line else ()
        yield Fault(cause=cause, explanation=(*texts, lack.advice), mends=mends)
    for early in health.moved_on.latest:
        when = f"{early.seconds:.2f} s after {early.action} had settled"
        cause = f"moved_on: {early.screen} changed after it was offered as a decision"
        yield Fault(cause=cause, explanation=(when,))


def explain(error: GameError | FailedError, health: Health | None, stalls_before: int) -> Fault:
    """A stall names the condition that did not hold, which an error's own message does not."""
    stalls = [one for one in (health.stalls if health else ()) if one.number > stalls_before]
    if stalls:
        return Fault(cause=stalls[0].cause, explanation=(str(error), *show_stall(stalls[0])))
    lacks = health.missing if health else ()
    if isinstance(error, FailedError):
        names = ", ".join(one.name for one in lacks)
        hint = (f"This may follow from what the game lacks: {names}",) if names else ()
        return Fault(cause=str(error), explanation=hint)
    if error.code == "member_missing":
        named = re.findall(r"\w+(?::\w+)?", error.cause)
        if lack := next((one for one in lacks if one.name.replace(".", ":") in named), None):
            return Fault(cause=_cause_of(lack, error.code), explanation=(lack.advice,))
    reasons = (one for one in (health.reasons if health else ()) if one.startswith(_OF_THE_MOMENT))
    # An id differs from thing to thing, and would split one cause into many groups.
    cause = re.sub(r"(?<=\w)/\w+:[\w:/-]+", "", f"{error.code}: {error.cause}")
    return Fault(cause=cause, explanation=(error.remedy, *reasons))


def _cause_of(lack: Lack, code: str) -> str:
    return f"{code}: the game has no {lack.name} that the mod can use"


def last_words(folder: Path, suffix: str = ".log") -> Iterator[str]:
    """How a game's logs end, without the lines that could name a player."""
    for name in ("godot", "stderr"):
        with suppress(OSError):
            for lines in read_excerpt(folder / "logs" / f"{name}{suffix}"):
                yield from (f"{name}.log: {line}" for line in lines[-_LOG_LINES:])
