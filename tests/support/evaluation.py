"""Runs `game-mod evaluate`, and finds the games that a process of the tests has started."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.servers import GAME_MOD

# A bot in a package, which finds its files in each of the usual ways.
PROJECT = {
    "mybot/__init__.py": "",
    "mybot/main.py": """
from pathlib import Path
import helpers
from . import policy

class Bot:
    def __init__(self, prompt="prompt.txt", style="bold"):
        self.words = Path(prompt).read_text(), Path(f"style-{style}.txt").read_text()

    def choose(self, state):
        print(*self.words, policy.RULES, helpers.weights())
        return state.actions[-1]
""",
    "mybot/policy.py": "import pkgutil\nRULES = pkgutil.get_data('mybot', 'data/a.txt').decode()",
    "mybot/data/a.txt": "3 rules",
    "mybot/api_key.txt": "a secret",
    "helpers.py": """
from pathlib import Path
def weights(): return Path(__file__).with_name("weights.bin").read_text()
""",
    "weights.bin": "heavy",
    "prompt.txt": "Win.",
    "style-bold.txt": "Be bold.",
    "unused.py": "",
    "diary.txt": "private",
    ".env": "API_KEY=secret",
}


def write_project(folder):
    for name, content in PROJECT.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


@contextmanager
def evaluating(output, *arguments):
    """Run the command in the folder above `output`, where the tests keep their bots."""
    command = [GAME_MOD, "evaluate", "--sim", "--output", output, *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=output.parent, text=True, **streams) as process:
        try:
            yield process
        finally:
            process.terminate()


def evaluate(output, *arguments, status=0):
    """Return what the command has printed."""
    with evaluating(output, *arguments) as process:
        printed, _ = process.communicate()
    assert process.returncode == status, printed
    return printed


def results_in(output):
    return [json.loads(line) for line in (output / "results.jsonl").read_text().splitlines()]


def courses(output):
    """Return the results without what depends on the machine."""
    return [result | {"seconds": 0, "tries": 0} for result in results_in(output)]


def wait_for(process, check):
    """Poll `check` for as long as the process lives. The test's own timeout is the only limit."""
    while not check():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)


def descendants(pid):
    children = {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            parent = int(file.read_text().rpartition(") ")[2].split()[1])
            children.setdefault(parent, []).append(int(file.parent.name))
    found = list(children.get(pid, ()))
    for one in found:
        found += children.get(one, ())
    return found


def games_below(pid):
    games = []
    for one in descendants(pid):
        with suppress(OSError):
            if b"--force-steam=off" in Path(f"/proc/{one}/cmdline").read_bytes():
                games.append(one)
    return games


def kill(pids):
    assert pids
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True
