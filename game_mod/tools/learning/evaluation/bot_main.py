"""The program of a bot's process. It reads a request on each line, and answers with a line.

The first line has the bot. The requests are `load`, which comes once, and then for each run `seed`,
a `state` for each decision, and `end`.
"""

import errno
import faulthandler
import json
import linecache
import os
import sys
import time
import traceback
from concurrent.futures import BrokenExecutor
from pathlib import Path
from types import ModuleType
from typing import Any

from game_mod.protocol.messages import Action, State
from game_mod.tools.learning.evaluation.bot_output import END_OF_OUTPUT
from game_mod.tools.learning.evaluation.bots import MODULE, PLACES, Bot
from game_mod.tools.learning.evaluation.independence import OwnModules, seed_dice
from game_mod.tools.learning.evaluation.parts_watcher import PartsWatcher
from game_mod.tools.learning.evaluation.secrecy import secrets_in

_SHORTAGES = {errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.ENFILE, errno.EIO}


class _NoFunctionError(Exception):
    """A traceback of this would show only our own code."""


class _Session:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._output = os.dup(2)
        self._parts, self._modules = _watch()

    def load(self, _: str) -> dict[str, Any]:
        """Import the bot's modules, so that the first run begins as each later one does."""
        self._parts.note_source(self._bot.source, self._bot.folder)
        self.seed("0")
        self._modules.remember()
        return self.end("")

    def seed(self, seed: str) -> dict[str, Any]:
        """Run the bot's file afresh, so that it keeps nothing from earlier runs."""
        seed_dice(seed)
        source, file = self._bot.source, self._bot.file or f"<{self._bot.name}>"
        module = sys.modules[MODULE] = ModuleType(MODULE)
        module.__file__ = file
        # Tracebacks then quote the source that runs, also on a machine that lacks the file.
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        exec(compile(source, file, "exec"), vars(module))
        self._choose: Any = getattr(module, self._bot.function, None)
        if not callable(self._choose):
            raise _NoFunctionError(f"the file has no function {self._bot.function}")
        return {}

    def state(self, state: str) -> dict[str, Any]:
        self._parts.note_play()
        choice = self._choose(State.model_validate_json(state))
        if not isinstance(choice, Action | str):
            choice = f"a value of type {type(choice).__name__}"
        return {"action": choice.id if isinstance(choice, Action) else choice}

    def end(self, _: str) -> dict[str, Any]:
        self._parts.note_the_rest()
        os.write(self._output, END_OF_OUTPUT)
        return {"is_spent": self._modules.have_changed()}

    def secrets(self, *, with_variables: bool) -> list[str]:
        """Going through the environment takes too long to do it at each decision."""
        return [*self._parts.secrets, *(secrets_in(os.environ) if with_variables else ())]


def _places() -> list[Path]:
    return [Path(place) for place in json.loads(os.environ[PLACES])]


def _watch() -> tuple[PartsWatcher, OwnModules]:
    parts = PartsWatcher(*_places())
    return parts, OwnModules(parts.note_module)


def main() -> None:
    # The pipes are moved out of the bot's way, so that it can print, and reads no request.
    requests, replies = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    bot = Bot(*json.loads(requests.readline()))
    sys.path[:0] = [str(_places()[0]), str(bot.folder)] if bot.file else []
    session = _Session(bot)
    for line in requests:
        kind, seconds, content = line.removesuffix("\n").split(" ", 2)
        # This shows where a bot hangs, even if it holds the GIL.
        faulthandler.dump_traceback_later(float(seconds), file=2)
        began = time.monotonic()
        try:
            reply = getattr(session, kind)(content)
        except _NoFunctionError as error:
            reply = {"error": str(error)}
        except BaseException as error:  # noqa: BLE001 - a bot may also call sys.exit
            traceback.print_exc()
            reply = {"error": f"{type(error).__name__}: {error}", "lacks": _lacks(error)}
        faulthandler.cancel_dump_traceback_later()
        reply["seconds"] = time.monotonic() - began
        reply["secrets"] = session.secrets(with_variables="action" not in reply)
        print(json.dumps(reply), file=replies, flush=True)


def _lacks(error: BaseException) -> str | None:
    """Name what the machine may be short of. A pool breaks when a worker is killed."""
    chain: list[BaseException] = [error]
    for one in chain:
        members = one.exceptions if isinstance(one, BaseExceptionGroup) else ()
        chain += [x for x in (one.__cause__, one.__context__, *members) if x and x not in chain]
    for one in chain:
        is_of_the_system = isinstance(one, OSError) and one.errno in _SHORTAGES
        # The last is PyTorch's, for a graphics card, which all games' bots share.
        if is_of_the_system or isinstance(one, BrokenExecutor) or "OutOfMemory" in repr(type(one)):
            return "resources"
    return "memory" if any(isinstance(one, MemoryError) for one in chain) else None


if __name__ == "__main__":
    main()
elif __name__ == "__mp_main__":  # This is a spawned worker of the bot's pool.
    _watch()[0].note_play(is_worker=True)
