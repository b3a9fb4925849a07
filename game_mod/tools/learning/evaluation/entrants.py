"""Makes the bots of an evaluation from what its caller gives: names, or objects of its own."""

import functools
import inspect
import reprlib
import sys
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from game_mod.protocol.errors import ToolError
from game_mod.protocol.printable import safe
from game_mod.tools.learning.bots.loading import is_bot
from game_mod.tools.learning.bots.naming import Bot, find_bot
from game_mod.tools.learning.bots.spelling import spelled
from game_mod.tools.learning.evaluation.changed_modules import refuse_changed_modules
from game_mod.tools.learning.evaluation.misuse import misuse
from game_mod.tools.learning.evaluation.own_code import own_paths
from game_mod.tools.learning.evaluation.parts import whole

_PLAIN = (str, int, float, bool, type(None))

Bots = object
"""A name, a function, a class or an instance; or a list of them, or a dictionary by labels."""


def bots_of(given: Iterable[Bots], ignored: Container[str] = ()) -> list[Bot]:
    bots = [_bot_of(label, thing, ignored) for label, thing in _labelled(given)]
    if not bots:
        raise misuse("no bot is given", 'Give one, as in evaluate("greedy", output="results").')
    if twice := [name for name, count in Counter(bot.name for bot in bots).items() if count > 1]:
        remedy = 'Give each bot a label: a=BOT, or from Python {"a": first, "b": second}.'
        raise misuse(f"{twice[0]} is named twice", remedy)
    return bots


def _labelled(given: Iterable[Bots]) -> Iterator[tuple[str, object]]:
    for one in given:
        if is_bot(one) or not isinstance(one, Mapping | list | tuple):
            yield "", one
        elif isinstance(one, Mapping):
            yield from ((safe(str(label)), thing) for label, thing in one.items())
        else:
            yield from _labelled(one)


def _bot_of(label: str, thing: object, ignored: Container[str]) -> Bot:
    if isinstance(thing, str):
        bot = find_bot(thing, own_paths())
        # A bot in a file imports from beside it, whichever program names it.
        bot = bot if bot.module else bot._replace(paths=())
    elif is_bot(thing) and not inspect.ismodule(thing):
        bot = _in_its_module(thing) or _copied(thing, label or _name_of(thing))
        refuse_changed_modules(thing, bot, ignored)
    else:
        remedy = 'Give a function, a class with a method choose, or a name such as "bot.py:choose".'
        raise ToolError("invalid_bot", f"{reprlib.repr(thing)} is no bot", remedy)
    return bot._replace(name=label or bot.name)


def _in_its_module(thing: object) -> Bot | None:
    """Such a bot is the one that the command knows by `package.module:name`."""
    where, name = getattr(thing, "__module__", ""), getattr(thing, "__qualname__", "")
    module = sys.modules.get(where)
    if where != "__main__" and getattr(module, name, None) is thing:
        with suppress(ToolError):
            bot = find_bot(f"{where}:{name}", own_paths())
            return bot if bot.file == getattr(module, "__file__", None) else None
    return None


def _copied(thing: object, name: str) -> Bot:
    # Only this needs cloudpickle, and other programs start sooner without it.
    from game_mod.tools.learning.evaluation.copying import copy_of

    source, fingerprint = copy_of(thing, name)
    # The bot's parts are named from the script's folder, wherever the script is run.
    script = getattr(sys.modules["__main__"], "__file__", None)
    folder = whole(script).parent if script and not _is_a_tool(whole(script)) else Path.cwd()
    file, paths = str(folder / "<object>"), tuple(own_paths())
    return Bot(name, file, source, "bot", place="an object", paths=paths, fingerprint=fingerprint)


def _is_a_tool(script: Path) -> bool:
    """The script may be that of pytest, or of a notebook's kernel."""
    return str(script.parent) not in own_paths()


def _name_of(thing: Any) -> str:
    if isinstance(thing, functools.partial):
        plain = {key: str(x) for key, x in thing.keywords.items() if isinstance(x, _PLAIN)}
        return safe(_name_of(thing.func) + spelled(plain))
    return safe(getattr(thing, "__name__", type(thing).__name__).strip("<>"))
