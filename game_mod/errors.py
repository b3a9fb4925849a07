"""Failures whose text is all that a user needs to see."""

REINSTALL = "Reinstall the mod with `game-mod install`."


class _ExplainedError(Exception):
    def __init__(self, code: str, cause: str, remedy: str) -> None:
        super().__init__(code, cause, remedy)
        self.code = code
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.code}: {self.cause}. {self.remedy}"


class StartError(_ExplainedError):
    """Why the mod is off. Its text is the line for the game's log."""


class StorageError(_ExplainedError):
    """Receipts cannot be stored or read, so no action may be taken."""


class ToolError(_ExplainedError):
    """A command could not fetch, build, install or start something."""
