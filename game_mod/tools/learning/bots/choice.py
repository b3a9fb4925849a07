"""What a bot may return, and what it may raise without losing the run."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import Action

Move = Action | str | Sequence[Action | str]
"""An action or its id, or a list of them as a plan."""


@dataclass(frozen=True)
class Choice:
    """A bot's action or plan, with a `note` for spectators and `metrics` to add to the run's.

    A plan stops where the game does something that the bot has not seen. The bot is then asked
    again. A note of more than 500 characters is cut.
    """

    action: Move
    note: str | None = None
    metrics: Mapping[str, float] = field(default_factory=dict)


class TryAgain(Exception):
    """Something that the bot needs is away, such as its model. That is no loss.

    The bot is asked for the same decision again, after a growing pause or else `after` seconds. If
    it keeps raising this, the run gets no result.
    """

    def __init__(self, why: str = "", after: float | None = None) -> None:
        super().__init__(why)
        self.after = after

    @property
    def seconds(self) -> float | None:
        """`after` may come from a server's header, which can also hold a date."""
        with suppress(TypeError, ValueError):
            if self.after is not None and (seconds := float(self.after)) >= 0:
                return seconds
        return None


class CannotPlay(ToolError):
    """No run can be played until a person acts, as with a wrong key. That is no loss.

    It ends the whole command with `code`, `cause` and `remedy`.
    """


def signal_in(error: BaseException) -> TryAgain | CannotPlay | None:
    """Task groups, and libraries that retry, wrap what a bot has raised."""
    chain = [error]
    for one in chain:
        members = one.exceptions if isinstance(one, BaseExceptionGroup) else ()
        chain += [x for x in (one.__cause__, *members) if x and x not in chain]
        if isinstance(one, TryAgain | CannotPlay):
            return one
    return None
