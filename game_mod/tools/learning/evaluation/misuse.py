"""The error for options of an evaluation that cannot be right, whatever the files and the game."""

from game_mod.protocol.errors import ToolError


class MisuseError(ToolError):
    """The command reports this as it does a wrong flag."""


def misuse(cause: str, remedy: str) -> MisuseError:
    return MisuseError("invalid_option", cause, remedy)
