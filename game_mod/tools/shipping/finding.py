"""What one of `doctor`'s checks has found."""

from typing import Literal, NamedTuple

INSTALL = "Quit the game and run `game-mod install`."


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]
    check: str
    detail: str
    remedy: str = ""
