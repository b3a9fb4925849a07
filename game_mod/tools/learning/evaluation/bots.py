"""Finds the bot that a name such as `file.py:function` stands for."""

import hashlib
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from game_mod.home.user_files import write_text
from game_mod.protocol.errors import ToolError
from game_mod.protocol.printable import safe

MODULE = "evaluated_bot"
"""The name of the module in which a bot runs."""
PLACES = "EVALUATED_BOT"
"""This variable names a folder from which the bot can be imported, and the bot's file.

The workers of a pool inherit it. Arguments would upset a bot that parses its own.
"""

_MOST_BYTES = 2**23
_BUILT_IN = {
    "random": "import random\ndef choose(state): return random.choice(state.actions)",
    "greedy": "from game_mod.tools.learning.greedy import choose",
}


class Bot(NamedTuple):
    """The source is read once, so an edit during an evaluation does not change what plays."""

    name: str
    file: str | None
    source: str
    function: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.source.encode()).hexdigest()[:32]

    @property
    def folder(self) -> Path:
        return Path(self.file).parent if self.file else Path.cwd()

    def make_importable(self, folder: Path) -> None:
        """The workers of a process pool import the bot, and must get the source that plays."""
        code = f"__file__ = {self.file!a}\nexec(compile({self.source!a}, __file__, 'exec'))"
        write_text(folder / f"{MODULE}.py", code)


def find_bot(name: str) -> Bot:
    if name in _BUILT_IN:
        return Bot(name, None, _BUILT_IN[name], "choose")
    path, _, function = name.rpartition(":")
    if not path or not function.isidentifier():
        remedy = "Write it as file.py:function, or use random or greedy."
        raise ToolError("invalid_bot", f"{name} names no bot", remedy)
    file = Path(path).expanduser()
    try:
        with file.open("rb") as opened:
            if len(data := opened.read(_MOST_BYTES + 1)) > _MOST_BYTES:
                raise ValueError(f"it is larger than {_MOST_BYTES} bytes")
        source = decode_source(data)
    except (OSError, SyntaxError, ValueError) as error:
        cause = f"cannot read {file}: {error}"
        raise ToolError("invalid_bot", cause, "Name a Python file, saved as UTF-8.") from None
    return Bot(safe(f"{file.as_posix()}:{function}"), str(file.absolute()), source, function)
