"""What becomes of a bot's answer, in an evaluation, in `play` and in the environment alike."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from game_mod import text
from game_mod.protocol.messages import State, cut_note
from game_mod.tools.learning.bots.choice import TryAgain
from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.bots.failures import UnavailableError
from game_mod.tools.learning.bots.mind import Decided
from game_mod.tools.learning.seat import MovedOnError, Taken

Result = TypeVar("Result")

# An outage of about a minute is sat out. After a longer one, it is better to resume later.
PAUSES = (1, 2, 4, 8, 16, 32)
_MOST_PAUSE_SECONDS = 300


def patiently(ask: Callable[[], Result], pause: Callable[[float, str], object]) -> Result:
    """Ask until the bot no longer raises `TryAgain`. `pause` gets the seconds and the reason."""
    for seconds in (*PAUSES, None):
        try:
            return ask()
        except TryAgain as again:
            why, after = str(again) or "it gave no reason", again.seconds
        if seconds is not None:
            pause(seconds if after is None else min(after, _MOST_PAUSE_SECONDS), why)
    raise UnavailableError(f"it raised TryAgain {len(PAUSES) + 1} times in a row: {why}")


def fault_in(decided: Decided, state: State) -> str | None:
    """Say why an answer is illegal. The game checks the later steps of a plan as they come."""
    if not decided.ids:
        return decided.fault or "it returned an empty plan"
    if cause := text.why_not(state, decided.ids[0]):
        return f"it returned {decided.ids[0]}, which is not among state.actions. {cause}"
    return None


def fitting(note: str | None, hide: Callable[[str], str]) -> str | None:
    """Make a note one that the game takes. Cut first, it could keep half of a secret."""
    if not note:
        return None
    return cut_note(hide(note).encode(errors="replace").decode())


def take_turn(desk: Desk, ids: Sequence[str], note: str | None) -> Taken:
    """Take a legal answer. If the game has moved on by itself, no action runs."""
    try:
        taken = desk.seat.take(ids, note)
    except MovedOnError as moved:
        taken = Taken((), moved.state, moved.problem if ids[1:] else None)
    desk.stopped = taken.stopped
    return taken
