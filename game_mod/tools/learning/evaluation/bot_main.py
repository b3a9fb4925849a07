"""The program of a bot's process. It reads a request on each line, and answers with a line.

The first line has the bot. The requests are `load`, which comes once, and then for each run `seed`,
a `state` for each decision, `finish` and `end`. Before it answers `state` or `finish`, the process
may make requests of its own for the bot's context, each of which is answered with a line.
"""

import errno
import faulthandler
import json
import os
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from game_mod.protocol.errors import Problem, ToolError
from game_mod.protocol.messages import State
from game_mod.tools.learning.bots.choice import CannotPlay, TryAgain, signal_in
from game_mod.tools.learning.bots.context import Context
from game_mod.tools.learning.bots.loading import UnfitError, extend_path, load
from game_mod.tools.learning.bots.mind import Loop, Mind
from game_mod.tools.learning.bots.naming import PLACES, Bot
from game_mod.tools.learning.bots.secrecy import secrets_in
from game_mod.tools.learning.evaluation.bot_output import END_OF_OUTPUT
from game_mod.tools.learning.evaluation.independence import OwnModules, seed_dice
from game_mod.tools.learning.evaluation.parts_watcher import PartsWatcher

_SHORTAGES = {errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.ENFILE, errno.EIO}


class _Line:
    """The pipes to the process that owns the game, and the clock of the request under way."""

    def __init__(self) -> None:
        # The pipes are moved out of the bot's way, so that it can print, and reads no request.
        self.incoming = os.fdopen(os.dup(0), encoding="utf-8")
        self._outgoing = os.fdopen(os.dup(1), "w")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._began = 0.0

    def start_clock(self, limit: float, used: float = 0.0) -> None:
        self._began = time.monotonic() - used
        # This shows where a bot hangs, even if it holds the GIL.
        faulthandler.dump_traceback_later(max(limit - used, 0.001), file=2)

    def stop_clock(self) -> float:
        faulthandler.cancel_dump_traceback_later()
        return time.monotonic() - self._began

    def send(self, message: dict[str, Any]) -> None:
        print(json.dumps(message), file=self._outgoing, flush=True)

    def ask(self, request: dict[str, Any]) -> Any:
        """The clock stands still while the game answers."""
        used = self.stop_clock()
        self.send(request | {"seconds": used})
        answer = json.loads(self.incoming.readline())
        used = time.monotonic() - self._began if answer["is_timed"] else used
        self.start_clock(answer["limit"], used)
        if "error" in answer:
            raise ToolError(*answer["error"])
        return answer["value"]


class _Session:
    def __init__(self, bot: Bot, line: _Line) -> None:
        self._bot, self._line, self._loop = bot, line, Loop()
        self._output, self._pid = os.dup(2), os.getpid()
        self._parts, self._modules = _watch(bot)
        self._runs = 0
        # A thread of the bot's that asks between two decisions waits for the next one.
        self._may_ask = threading.Lock()
        self._may_ask.acquire()

    def load(self, _: str) -> dict[str, Any]:
        """Import the bot's modules, so that the first run begins as each later one does."""
        self._parts.note_source(self._bot.playing_source, self._bot.folder)
        # A parameter can name a model's file as a string in the source can.
        self._parts.note_source(repr([*self._bot.parameters.values()]), self._bot.folder)
        with suppress(TryAgain):  # Each run waits for that.
            self.seed("0")
        self._modules.remember()
        return self.end("")

    def seed(self, seed: str) -> dict[str, Any]:
        """Run the bot's file afresh and make its class anew, so that nothing is left of a run."""
        seed_dice(seed)
        self._context = Context(partial(self._ask, self._runs))
        self._mind = Mind(load(self._bot), self._bot.parameters, self._context, self._loop)
        return {}

    def state(self, content: str) -> dict[str, Any]:
        with self._deciding(content) as state:
            return self._mind.choose(state)._asdict()

    def finish(self, content: str) -> dict[str, Any]:
        with self._deciding(content) as state:
            self._mind.finish(state)
        return {}

    def end(self, _: str) -> dict[str, Any]:
        self._runs += 1
        self._parts.note_the_rest()
        os.write(self._output, END_OF_OUTPUT)
        return {"is_spent": self._modules.have_changed()}

    def secrets(self, *, with_variables: bool) -> list[str]:
        """Going through the environment takes too long to do it at each decision."""
        return [*self._parts.secrets, *(secrets_in(os.environ) if with_variables else ())]

    @contextmanager
    def _deciding(self, content: str) -> Iterator[State]:
        stopped, _, state = content.partition("\t")
        self._context.stopped = Problem.model_validate_json(stopped) if stopped else None
        self._parts.note_play()
        self._may_ask.release()
        try:
            yield State.model_validate_json(state)
        finally:
            self._may_ask.acquire()

    def _ask(self, run: int, name: str, arguments: dict[str, Any]) -> Any:
        if run == self._runs and os.getpid() == self._pid:
            with self._may_ask:
                if run == self._runs:
                    secrets = self.secrets(with_variables=name == "keep")
                    return self._line.ask({"asks": name, "with": arguments, "secrets": secrets})
        cause = "this context belongs to an earlier run, or to another process"
        raise ToolError("invalid_request", cause, "Use the one that `choose` has just been given.")


def _places() -> list[Path]:
    return [Path(place) for place in json.loads(os.environ[PLACES])]


def _watch(bot: Bot | None = None) -> tuple[PartsWatcher, OwnModules]:
    parts = PartsWatcher(*_places())
    return parts, OwnModules(parts.note_module, parts.is_own, bot)


def main() -> None:
    line = _Line()
    faulthandler.enable()
    bot = Bot(*json.loads(line.incoming.readline()))
    extend_path(bot)
    sys.path.insert(0, str(_places()[0]))
    session = _Session(bot, line)
    for request in line.incoming:
        kind, seconds, content = request.removesuffix("\n").split(" ", 2)
        line.start_clock(float(seconds))
        try:
            reply = getattr(session, kind)(content)
        except UnfitError as error:
            reply = {"error": str(error)}
        except BaseException as error:  # noqa: BLE001 - a bot may also call sys.exit
            reply = _signalled(error) or {"error": _told(error), "lacks": _lacks(error)}
        reply["seconds"] = line.stop_clock()
        reply["secrets"] = session.secrets(with_variables="ids" not in reply or bool(reply["note"]))
        line.send(reply)


def _signalled(error: BaseException) -> dict[str, Any] | None:
    match signal := signal_in(error):
        case CannotPlay():
            return {"stop": [str(x) for x in (signal.code, signal.cause, signal.remedy)]}
        case TryAgain():
            print(f"TryAgain: {signal}", file=sys.stderr)
            return {"again": [str(signal), signal.seconds]}
    return None


def _told(error: BaseException) -> str:
    traceback.print_exception(error)
    return f"{type(error).__name__}: {error}"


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
