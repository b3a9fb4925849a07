"""Disturbs evaluations at random. It runs in a mount namespace, where it can fill small disks.

Run as a program, it takes a folder with `write_bots`' files, a seed, a number of disturbances and
their kinds. It ends with an assertion error if an evaluation's results differ from `expected.json`.
"""

import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from tests.support.evaluation import courses, descendants, games_below, is_gone
from tests.support.servers import GAME_MOD
from tests.support.waiting import eventually

BOT_SECONDS = 2
WORK = ("bot.py:idle", "bot.py:eager", "--seeds", "3", "--bot-timeout", str(BOT_SECONDS))
_MOST_COMMANDS = 200

# Between them the bots win, die, throw and hang. Both print and write, and need a while to think.
_BOT = """
import os, random, tempfile, time
from pathlib import Path
import tables
from game_mod.tools.learning.bots.greedy import choose as greedy
FOLDER, decisions = tempfile.gettempdir(), 0

def think(state):
    global decisions
    decisions += 1
    print(state)
    if decisions < 5:
        Path("thinking").touch()
        time.sleep(0.15)
    with tempfile.TemporaryFile("w", dir=FOLDER) as notes:
        notes.write(str(state))

def idle(state):
    think(state)
    ends = [action for action in state.actions if action.kind == "end_turn" and decisions > 6]
    return random.choice(ends or state.actions)

def eager(state):
    think(state)
    match state.observation.run.seed, decisions:
        case "2", 9: raise ValueError("no idea")
        case "3", 9: time.sleep(600)
    return greedy(state) if decisions > 3 else random.choice(state.actions)
"""


def write_bots(folder):
    (folder / "bot.py").write_text(_BOT)
    (folder / "tables.py").write_text("import random\nNOISE = [random.random() for _ in range(9)]")


class Disturbed:
    """One evaluation, over as many commands as it needs."""

    def __init__(self, folder, dice):
        self._folder, self._dice = folder, dice
        self.output = folder / "results-disk" / "out"
        shutil.rmtree(self.output, ignore_errors=True)
        self._commands = 0
        self._resume()

    def finish(self):
        self._await(lambda: False)

    def is_done(self):
        """Resume the evaluation if its command has ended without all results."""
        if self._command.poll() is None:
            return False
        printed = (self._folder / "printed.txt").read_text()
        assert "Traceback" not in printed, printed
        if self._command.returncode:
            self._resume()
        return self._command.returncode == 0

    def await_a_moment(self):
        """Return False if the evaluation has ended first.

        The moment is while a bot thinks, or some time after that, or at any time, even in a start.
        Now and then a result must come first, so that the disturbances meet every run.
        """
        done = self._runs_done()
        if self._dice.random() < 0.25 and not self._await(lambda: self._runs_done() > done):
            return False
        (mark := self._folder / "thinking").unlink(missing_ok=True)
        is_aimed, delay = self._dice.choice(((True, 0), (True, 0), (True, 3), (False, 3)))
        if is_aimed and not self._await(mark.exists):
            return False
        until = time.monotonic() + self._dice.uniform(0, delay)
        return self._await(lambda: time.monotonic() >= until)

    def _runs_done(self):
        return len(list(self.output.glob("recordings/*.jsonl")))

    def _await(self, check):
        while not self.is_done():
            if check():
                return True
            time.sleep(0.01)
        return False

    # Each disturbance returns whether it has met anything.

    def suspend_the_command(self):
        return self._suspend([self._command.pid])

    def suspend_everything(self):
        return self._suspend([self._command.pid, *descendants(self._command.pid)])

    def kill_the_command(self):
        return self._end([self._command.pid], self._dice.choice((signal.SIGINT, signal.SIGTERM)))

    def kill_a_bots_parent(self):
        parents = []
        for pid in self._bots():
            with suppress(OSError):
                parents.append(Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[1])
        # A bot whose parent has just ended is adopted by a process that is not ours.
        ours = {self._command.pid, *descendants(self._command.pid)}
        return self._end([pid for pid in map(int, parents) if pid in ours][:1], signal.SIGKILL)

    def kill_a_game(self):
        return _send(self._one_of(games_below(self._command.pid)), signal.SIGKILL)

    def kill_the_bots(self):
        return _send(self._bots(), self._dice.choice((signal.SIGKILL, signal.SIGTERM)))

    def fill_the_temporary_disk(self):
        return self._fill(self._folder / "temporary-disk")

    def fill_the_results_disk(self):
        return self._fill(self._folder / "results-disk")

    def _resume(self):
        """Each command has a number of games of its own."""
        self._commands += 1
        assert self._commands < _MOST_COMMANDS, (self._folder / "printed.txt").read_text()
        games = str(self._dice.randint(1, 3))
        with (self._folder / "printed.txt").open("w") as printed:
            self._command = subprocess.Popen(
                [GAME_MOD, "evaluate", *WORK, "--sim", "--games", games, "--output", self.output],
                cwd=self._folder,
                env=os.environ | {"TMPDIR": str(self._folder / "temporary-disk")},
                stdout=printed,
                stderr=printed,
            )

    def _bots(self):
        bots = []
        for pid in descendants(self._command.pid):
            with suppress(OSError):
                if b"evaluation.bot_main" in Path(f"/proc/{pid}/cmdline").read_bytes():
                    bots.append(pid)
        return bots

    def _one_of(self, pids):
        return self._dice.sample(pids, min(len(pids), 1))

    def _suspend(self, pids):
        has_met = _send(pids, signal.SIGSTOP)
        time.sleep(BOT_SECONDS + self._dice.uniform(1.5, 2.5))
        _send(pids, signal.SIGCONT)
        return has_met

    def _end(self, pids, number):
        started = descendants(self._command.pid)
        if not (started and _send(pids, number)):
            return False
        self._command.wait()
        eventually(lambda: all(map(is_gone, started)))
        return True

    def _fill(self, disk):
        """Room that becomes free is taken too."""
        until = time.monotonic() + self._dice.uniform(1, 2.5)
        with (disk / "filler").open("wb") as filler:
            while time.monotonic() < until:
                with suppress(OSError):
                    free = shutil.disk_usage(disk).free
                    os.posix_fallocate(filler.fileno(), filler.seek(0, os.SEEK_END), free)
                time.sleep(0.01)
        (disk / "filler").unlink()
        return True


KINDS = [name for name in vars(Disturbed) if name.startswith(("suspend", "kill", "fill"))]


def _send(pids, number):
    has_met = False
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)
            has_met = True
    return has_met


def main(folder, seed, count, *kinds):
    folder, dice, made = Path(folder), random.Random(seed), Counter()
    expected = json.loads((folder / "expected.json").read_text())
    for name, size in (("temporary-disk", "500m"), ("results-disk", "20m")):
        (folder / name).mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", f"size={size}", "none", folder / name]
        subprocess.run(mount, check=True)
    # Every kind comes once before any comes again.
    rounds = (dice.sample(kinds, len(kinds)) for _ in range(int(count)))
    plan = list(itertools.islice(itertools.chain.from_iterable(rounds), int(count)))
    evaluations = 0
    while plan:
        evaluation, evaluations = Disturbed(folder, dice), evaluations + 1
        while plan and evaluation.await_a_moment():
            if getattr(evaluation, plan[0])():
                made[plan.pop(0)] += 1
        evaluation.finish()
        for got, wanted in zip(courses(evaluation.output), expected, strict=True):
            assert got == wanted, f"a result differs:\n{got}\n{wanted}"
    print(f"{made.total()} disturbances of {evaluations} evaluations: {dict(made)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
