"""The one error type. It says what went wrong, whether the game was touched, and what to do."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from game_mod.protocol.printable import escape, safe

REINSTALL = "Reinstall the mod with `game-mod install`."

Touched = Literal["no", "maybe", "yes"]


class Problem(BaseModel):
    """What went wrong, whether the game was touched, and what to do."""

    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)

    code: str
    message: str
    touched: Touched
    remedy: str


class _RaisedAgain(type):
    """`type(error)(error)` gives the error, since Gymnasium raises a worker's error that way."""

    def __call__(cls, *arguments: object, **keywords: object) -> object:
        if len(arguments) == 1 and isinstance(arguments[0], cls):
            return arguments[0]
        return super().__call__(*arguments, **keywords)


class ProblemError(Exception, metaclass=_RaisedAgain):
    """A failure whose text is all that a user needs to see.

    `code` is stable. A server answers with `status`, and AI-Ascension's routes add `details` to
    the body.
    """

    def __init__(
        self,
        code: str,
        cause: str,
        remedy: str,
        status: int = 503,
        touched: Touched = "no",
        **details: str,
    ) -> None:
        super().__init__(code, cause, remedy)
        self.code = code
        self.cause = cause
        self.remedy = remedy
        self.status = status
        self.touched: Touched = touched
        self.details = details

    @property
    def problem(self) -> Problem:
        """The error as it is sent over the wire."""
        return Problem(code=self.code, message=self.cause, touched=self.touched, remedy=self.remedy)

    def __str__(self) -> str:
        return f"{self.code}: {self.cause.removesuffix('.')}. {self.remedy}"


class ToolError(ProblemError):
    """A command could not fetch, build, install or start something."""

    def __init__(self, code: str, cause: str, remedy: str, status: int = 503) -> None:
        # Most causes name a file or quote a user, and end up in a terminal.
        super().__init__(code, safe(cause), escape(remedy), status)


def refusal(status: int, code: str, cause: str, remedy: str, **details: str) -> ProblemError:
    """Make an error for a request. A 500 is our own fault, so the game may have been touched."""
    return ProblemError(code, cause, remedy, status, "maybe" if status == 500 else "no", **details)
