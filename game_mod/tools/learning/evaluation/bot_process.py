"""Runs a bot in a process of its own, and tells the bot's failures from those of the machine."""

import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

from game_mod.protocol.messages import State
from game_mod.tools.learning.bots.choice import CannotPlay, TryAgain
from game_mod.tools.learning.bots.desk import TIMED, Desk
from game_mod.tools.learning.bots.failures import (
    BotError,
    DisturbedError,
    OutOfMemoryError,
    RequestError,
)
from game_mod.tools.learning.bots.mind import Decided
from game_mod.tools.learning.bots.naming import PLACES, Bot
from game_mod.tools.learning.bots.secrecy import hide, secrets_in, secrets_in_parameters
from game_mod.tools.learning.bots.turns import fault_in, fitting
from game_mod.tools.learning.evaluation.bot_output import Output
from game_mod.tools.learning.evaluation.parts import WRITTEN, Parts
from game_mod.tools.learning.evaluation.parts_watcher import take_news
from game_mod.tools.learning.evaluation.stopwatch import TICK_SECONDS, Stopwatch
from game_mod.tools.system.disk import require_room
from game_mod.tools.system.scratch import scratch_folder
from game_mod.tools.system.tether import tethered

# A bot's file may import a large library or read a model.
LOAD_SECONDS = 300
# When its time is up, the process prints where it hangs. This much later it is killed.
_GRACE_SECONDS = 1
# How a process ends when a person, a scheduler or a shortage of memory has killed it.
if sys.platform == "win32":
    _KILLED = {1, 0xC000013A}
else:
    _KILLED = {-signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP, -signal.SIGXCPU}


class BotProcess:
    """Only `kill` may be called from another thread.

    What the bot raises as `TryAgain` or `CannotPlay` is raised here too, with its secrets hidden.
    """

    def __init__(self, bot: Bot, seconds: float) -> None:
        self._bot, self._seconds = bot, seconds
        self._stack = ExitStack()
        self._process: subprocess.Popen[bytes] | None = None
        self._scratch: Path | None = None
        self._parts: Parts = {}
        self._read = 0
        self._secrets = {*secrets_in(os.environ), *secrets_in_parameters(bot.parameters)}

    def load(self) -> None:
        """Start a process with the bot in it, unless there is one. Call `end` if this fails."""
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._start()
            try:
                self._ask("load", max(LOAD_SECONDS, self._seconds), "")
            except CannotPlay:
                self.close()
                raise
            self._output.take()

    def begin(self, seed: str) -> None:
        self._ask("seed", max(LOAD_SECONDS, self._seconds), seed)

    def choose(self, state: State, desk: Desk) -> Decided:
        """Return an answer whose first action is on offer, and whose note the game takes."""
        reply = self._show("state", state, desk)
        decided = Decided(reply["ids"], fitting(reply["note"], self.hide), reply["fault"])
        if fault := fault_in(decided, state):
            raise _blame("illegal_action", self.hide(fault))
        return decided

    def finish(self, state: State, desk: Desk) -> None:
        self._show("finish", state, desk)

    def printed(self) -> str:
        """Return the lines that the bot has printed since the last call. `end` gives the rest."""
        return self.hide(self._output.take_lines())

    def hide(self, text: str) -> str:
        """Take out all of the bot's secrets that are known by now."""
        return hide(text, self._secrets)

    def end(self) -> str:
        """End the run, and return the last of what the bot has printed in it."""
        is_spent = True
        with suppress(BotError, DisturbedError):
            is_spent = self._ask("end", LOAD_SECONDS, "")["is_spent"]
        if is_spent:
            self.close()
        return self.hide(self._output.take())

    def take_parts(self) -> Parts:
        """Return the parts that the bot has used, or that have changed, since the last call."""
        self._collect_parts()
        parts, self._parts = self._parts, {}
        return parts

    def kill(self) -> None:
        if process := self._process:
            process.kill()

    def close(self) -> None:
        """End the process, and those that the bot has started."""
        self.kill()
        self._collect_parts()
        self._process = self._scratch = None
        with suppress(BrokenPipeError):  # Closing its input sends what it has not read.
            self._stack.close()

    def _collect_parts(self) -> None:
        if self._scratch:
            news, self._read = take_news(self._scratch, self._bot.folder, self._read)
            self._parts |= {name: x for name, x in news.items() if self._parts.get(name) != WRITTEN}

    def _start(self) -> None:
        self._scratch, self._read = self._stack.enter_context(scratch_folder()), 0
        self._bot.make_importable(self._scratch)
        file = self._bot.file or self._bot.folder / self._bot.name
        program = "game_mod.tools.learning.evaluation.bot_main"
        command = [sys.executable, "-P", "-u", "-m", program]
        # With a fixed hash seed, a bot goes through a set in the same order in every process.
        fixed = {"PYTHONHASHSEED": "0", "PYTHONIOENCODING": "utf-8:backslashreplace"}
        places = (self._scratch, file, self._bot.own_package)
        fixed[PLACES] = json.dumps([str(place) for place in places if place])
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started = tethered(command, env=os.environ | fixed, cwd=self._bot.cwd, **pipes)
        process = self._stack.enter_context(started)
        assert process.stdout is not None
        assert process.stderr is not None
        self._process, self._output = process, Output(process.stderr)
        self._replies = queue.SimpleQueue[bytes]()
        # The thread has a pipe of its own, because closing one waits for whoever reads it.
        replies = os.fdopen(os.dup(process.stdout.fileno()), "rb")
        threading.Thread(target=_read, args=(replies, self._replies), daemon=True).start()
        _send(process, json.dumps(self._bot))

    def _show(self, kind: str, state: State, desk: Desk) -> dict[str, Any]:
        desk.open()
        stopped = desk.stopped.model_dump_json() if desk.stopped else ""
        return self._ask(kind, self._seconds, f"{stopped}\t{state.model_dump_json()}", desk)

    def _ask(
        self, kind: str, limit: float, content: str, desk: Desk | None = None
    ) -> dict[str, Any]:
        if (process := self._process) is None:
            raise DisturbedError("its process has ended")
        watch = Stopwatch(process.pid)
        _send(process, f"{kind} {limit} {content}")
        try:
            reply, seconds = self._serve(process, watch, limit, desk)
        except BaseException:
            # Ctrl-C must not wait for the bot. And if the game has failed in a request, the bot
            # must not learn of it, or it could go on without an answer, or fail in its own way.
            self.close()
            raise
        if "stop" in reply:
            code, cause, remedy = map(self.hide, reply["stop"])
            raise CannotPlay(code, cause, remedy)
        if "again" in reply:
            why, after = reply["again"]
            raise TryAgain(self.hide(why), after)
        if "error" in reply:
            failure = "bot_threw", self.hide(reply["error"])
        elif reply and watch.own(reply["seconds"]) <= seconds:
            return reply
        elif reply or process.poll() is None:
            failure = "bot_hung", f"it gave no answer within {seconds:g} s"
        else:
            failure = "bot_crashed", "its process ended"
        was_killed = process.poll() in _KILLED
        if "error" not in reply:
            self.close()
        if was_killed:
            raise DisturbedError("its process was killed, perhaps for lack of memory")
        if watch.was_paused:
            raise DisturbedError(f"{failure[1]}, during a pause")
        if lacks := reply.get("lacks"):
            raise (OutOfMemoryError if lacks == "memory" else DisturbedError)(failure[1])
        raise _blame(*failure)

    def _serve(
        self, process: "subprocess.Popen[bytes]", watch: Stopwatch, limit: float, desk: Desk | None
    ) -> tuple[dict[str, Any], float]:
        """Answer the context's requests until the reply comes. Also return the limit by then."""
        seconds = limit
        while "asks" in (reply := self._await_reply(process, watch, seconds + _GRACE_SECONDS)):
            assert desk is not None
            try:
                answer = {"value": desk.answer(reply["asks"], reply["with"])}
            except RequestError as error:
                answer = {"error": [error.code, error.cause, error.remedy]}
            seconds = limit + desk.allowed_seconds
            if not (is_timed := reply["asks"] in TIMED):
                watch.resume(reply["seconds"])
            _send(process, json.dumps(answer | {"limit": seconds, "is_timed": is_timed}))
        return reply, seconds

    def _await_reply(
        self, process: "subprocess.Popen[bytes]", watch: Stopwatch, seconds: float
    ) -> dict[str, Any]:
        """Return nothing if the process has ended, or if its time is up."""
        line = b""
        while not line and process.poll() is None and watch.own() <= seconds:
            with suppress(queue.Empty):
                line = self._replies.get(timeout=TICK_SECONDS)
            watch.tick()
        reply: dict[str, Any] = json.loads(line) if line else {}
        self._secrets.update(reply.get("secrets", ()))
        return reply


def _blame(code: str, cause: str) -> BotError:
    """Raises `ToolError` instead if a disk is full, which not every library reports as such."""
    for folder in (tempfile.gettempdir(), os.curdir):
        require_room(Path(folder))
    return BotError(code, cause)


def _send(process: "subprocess.Popen[bytes]", line: str) -> None:
    assert process.stdin is not None
    # If the process has ended, the missing reply shows that.
    with suppress(OSError):
        process.stdin.write(f"{line}\n".encode())
        process.stdin.flush()


def _read(pipe: IO[bytes], replies: queue.SimpleQueue[bytes]) -> None:
    with pipe:
        for line in pipe:
            if line.endswith(b"\n"):
                replies.put(line)
