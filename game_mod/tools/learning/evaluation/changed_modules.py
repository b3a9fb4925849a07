"""Notices that a caller has changed a value in a bot's module, as by training a network there.

The bot's process imports its modules anew, so the untrained network would play without a word.
Run as a program, this imports them likewise, and says what they hold.
"""

import importlib
import json
import os
import subprocess
import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from game_mod.protocol.errors import ToolError
from game_mod.tools.learning.bots.naming import PLACES, Bot
from game_mod.tools.learning.evaluation.bot_process import LOAD_SECONDS
from game_mod.tools.learning.evaluation.insides import digest_of, everything_in, inside_of
from game_mod.tools.learning.evaluation.parts import whole
from game_mod.tools.learning.evaluation.parts_watcher import is_library
from game_mod.tools.system.scratch import scratch_folder
from game_mod.tools.system.tether import tethered

# Code with one of these can reach a value that it does not name.
_REACH_ANYTHING = {"getattr", "globals", "vars"}


def refuse_changed_modules(thing: object, bot: Bot, ignored: Container[str]) -> None:
    here = _Uses(thing, bot.module).digests(ignored)
    anew = _digests_anew(here, bot.module) if here else {}
    if changed := sorted(name for name in anew if anew[name] != here[name]):
        cause = (
            f"the bot would play with a fresh import, which differs in {', '.join(changed)}. "
            "This program has changed or filled that, or it comes out differently at each import"
        )
        remedy = (
            "Have the module load the value from a file, or give the value to the bot, as in "
            "functools.partial(choose, network=network). If the difference cannot affect play, as "
            f"with a cache, a client or a value that you have given, pass ignore={changed}."
        )
        raise ToolError("invalid_bot", cause, remedy)


def _is_own(named: str, module: str) -> bool:
    """The package of the module that a bot is `named` by is its own, even if it is installed."""
    if module == "__main__" or module.partition(".")[0] == named.partition(".")[0] != "game_mod":
        return True
    held = getattr(sys.modules.get(module), "__dict__", {})
    places = [held["__file__"]] if held.get("__file__") else held.get("__path__", ())
    return any(not is_library(whole(place)) for place in places)


class _Uses:
    """Finds the values of a bot's own modules whose names stand in code that the bot can reach."""

    def __init__(self, thing: object, named: str) -> None:
        self._is_own = cache(partial(_is_own, named))
        self._modules: set[str] = set()
        self._names: set[str] = set()
        for part in everything_in(thing, self._inside_of_copy):
            self._note(part, is_copied=_is_copied(part))

    def digests(self, ignored: Container[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        inside = partial(inside_of, is_own=self._is_own)
        while more := {name: value for name, value in self._values() if name not in found}:
            for name, value in more.items():
                found[name] = digest_of(map(self._note, everything_in(value, inside)))
        # A package gains each of its modules as that is imported.
        return {
            name: x for name, x in found.items() if not (name in ignored or name in sys.modules)
        }

    def _values(self) -> Iterator[tuple[str, object]]:
        has_reach = not _REACH_ANYTHING.isdisjoint(self._names)
        for module in sorted(filter(self._is_own, self._modules - {"__main__"})):
            for name, value in getattr(sys.modules.get(module), "__dict__", {}).copy().items():
                may_be_reached = has_reach and not issubclass(type(value), ModuleType)
                if (name in self._names or may_be_reached) and not name.startswith("__"):
                    yield f"{module}.{name}", value

    def _inside_of_copy(self, thing: Any) -> Iterable[object]:
        """A function that is copied takes its global values along."""
        yield from inside_of(thing, self._is_own)
        if type(thing) is FunctionType and _is_copied(thing):
            yield from map(thing.__globals__.get, _names_in(thing.__code__))

    def _note(self, thing: Any, *, is_copied: bool = False) -> object:
        if issubclass(type(thing), ModuleType):
            self._modules.add(thing.__name__)
        elif type(thing) is FunctionType and self._is_own(thing.__globals__.get("__name__", "")):
            names = set(_names_in(thing.__code__))
            self._names |= names
            # The function may import a module, by its whole name or from its package.
            self._modules |= {*names, thing.__globals__.get("__package__") or "__main__"}
            if not is_copied:
                self._modules.add(thing.__globals__["__name__"])
        if type(thing) is FunctionType or issubclass(type(thing), type):
            module = str(thing.__module__)
            if self._is_own(module) and not _is_copied(thing):
                self._modules.add(module)
                self._names.add(thing.__qualname__.partition(".")[0])
        return thing


def _is_copied(thing: Any) -> bool:
    """Any other function or class is imported by its name."""
    is_named = type(thing) is FunctionType or issubclass(type(thing), type)
    return is_named and (thing.__module__ == "__main__" or "<" in thing.__qualname__)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    if "import_module" in code.co_names:
        yield from (constant for constant in code.co_consts if isinstance(constant, str))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _digests_anew(names: Iterable[str], named: str) -> dict[str, str]:
    """Leave out a module that fails to import, which the bot's process will then report."""
    with scratch_folder() as scratch:
        asked, answer = scratch / "asked.json", scratch / "answer.json"
        asked.write_text(json.dumps([list(map(str, sys.path)), named, list(names)]))
        command = [sys.executable, "-P", "-m", __name__, str(asked), str(answer)]
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with (
            tethered(command, env=os.environ | {PLACES: "[]"}, **quiet) as process,
            suppress(subprocess.TimeoutExpired),
        ):
            process.wait(LOAD_SECONDS)
        if not answer.exists():
            cause = f"a fresh import of the bot's modules has crashed, or taken {LOAD_SECONDS} s"
            remedy = (
                "So nothing shows that they would hold what they hold here. Free memory and try "
                'again, or give the bot by its name, as in "policy:choose".'
            )
            raise ToolError("bot_disturbed", cause, remedy)
        return dict(json.loads(answer.read_text()))


def main() -> None:
    # As in the bot's process, a module that parses its arguments finds none.
    answer, asked = Path(sys.argv.pop()), Path(sys.argv.pop())
    sys.path[:], named, names = json.loads(asked.read_text())
    inside, digests = partial(inside_of, is_own=cache(partial(_is_own, named))), {}
    modules = {name.rpartition(".")[0] for name in names}
    # One module may fill another as it is imported, so nothing is digested until all are.
    for module in sorted(modules):
        with suppress(Exception, SystemExit):
            importlib.import_module(module)
    for name in names:
        module, _, key = name.rpartition(".")
        if module in sys.modules:
            value = vars(sys.modules[module]).get(key, ...)
            digests[name] = digest_of(everything_in(value, inside))
    answer.write_text(json.dumps(digests))
    os._exit(0)  # A module may have started a thread that never ends.


if __name__ == "__main__":
    main()
