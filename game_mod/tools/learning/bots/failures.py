"""How a bot's run can fail, and whose fault that is."""

from game_mod.protocol.errors import ToolError
from game_mod.protocol.printable import safe

_MOST_ERROR_CHARACTERS = 300


class BotError(Exception):
    """The bot has failed this run. The text is a code and a cause."""

    def __init__(self, code: str, cause: str) -> None:
        super().__init__(code, cause)
        self.code, self.cause = code, _shown(cause)

    def __str__(self) -> str:
        return f"{self.code}: {self.cause}"


class RequestError(ToolError):
    """The request is the bot's own mistake. This is raised in the bot, which may catch it.

    Any other error of a request never reaches the bot: its process is ended instead.
    """


class DisturbedError(Exception):
    """The bot has failed, but perhaps not through its own fault."""

    def __str__(self) -> str:
        return _shown(super().__str__())


class OutOfMemoryError(DisturbedError):
    """If this comes at the same decision of every try, the bot asks for too much."""


class UnavailableError(Exception):
    """The bot has kept raising `TryAgain`, so this run has no result."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = _shown(cause)

    def __str__(self) -> str:
        return f"bot_unavailable: {self.cause}"


def _shown(cause: str) -> str:
    return safe(cause)[:_MOST_ERROR_CHARACTERS]
