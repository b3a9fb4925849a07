"""Whatever a bot does, its process answers with an action or with a failure of that run."""

import os
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager

import pytest

from game_mod import ToolError
from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.bots.failures import BotError, DisturbedError
from game_mod.tools.learning.bots.naming import find_bot
from game_mod.tools.learning.evaluation.bot_process import BotProcess
from game_mod.tools.learning.evaluation.stopwatch import Stopwatch
from game_mod.tools.learning.seat import Seat
from tests.support.waiting import eventually
from tests.tools.learning.states import crowded_fight

BOT = """
import argparse, multiprocessing, os, random, stat, sys
from beside import END
argparse.ArgumentParser().parse_args()
calls = 0

def choose(state):
    global calls
    calls += 1
    match len(state.observation.fight.hand):
        case 0: return END if calls == 1 else "a later call"
        case 1: sys.exit(3)
        case 2: return None
        case 3: return "fly"
        case 4: input()
        case 5: os._exit(0)
        case 6:
            print("x" * 10**6 + "é", stat.S_ISFIFO(os.fstat(1).st_mode))
            return state.actions[1]
        case 7: return random.choice(state.actions)
        case 8: open("/dev/full", "wb", 0).write(b"a note")
        case 9: os.kill(os.getpid(), 9)
        case 10: raise RuntimeError("MemoryError, wrapped") from MemoryError()
        case 11:
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                return pool.apply(ponder)

def ponder():
    return END
"""


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a: bot")
    (folder / "beside.py").write_text("END = 'end_turn'")
    (folder / "bot.py").write_text(BOT, encoding="utf-8-sig", newline="\r\n")
    with closing(BotProcess(find_bot(f"{folder}/bot.py:choose"), 60)) as bot:
        yield bot


def test_a_bots_file_is_decoded_as_python_would(tmp_path):
    source, file = "# coding: latin-1\nNAME = 'Zoé'\n", tmp_path / "bot.py"
    file.write_text(source, encoding="latin-1", newline="\r\n")
    assert find_bot(f"{file}:choose").source == source
    file.write_text(source, encoding="utf-16")
    with pytest.raises(ToolError, match=r"invalid_bot.*saved as UTF-8"):
        find_bot(f"{file}:choose")


def play(bot, cards, seed="1"):
    """Return the bot's choice, and what it has printed."""
    bot.load()
    bot.begin(seed)
    try:
        (choice,) = bot.choose(crowded_fight(cards, 5, 0), Desk(Seat())).ids
    finally:
        log = bot.end()
    return choice, log


@pytest.mark.parametrize(
    ("cards", "error"),
    [
        (1, "bot_threw: SystemExit: 3"),
        (2, "illegal_action: it returned a value of type NoneType"),
        (3, r"illegal_action: it returned fly, .*\. The nearest actions: .*end_turn"),
        (4, "bot_threw: EOFError"),
        (5, "bot_crashed"),
    ],
)
def test_after_a_failure_the_next_run_has_a_fresh_bot(bot, cards, error):
    with pytest.raises(BotError, match=error):
        play(bot, cards)
    assert play(bot, 0) == ("end_turn", "")


@pytest.mark.parametrize(
    ("cards", "cause"), [(8, "No space left"), (9, "killed"), (10, "MemoryError")]
)
def test_a_shortage_of_the_machine_is_not_the_bots_failure(bot, cards, cause):
    with pytest.raises(DisturbedError, match=cause):
        play(bot, cards)
    assert play(bot, 0) == ("end_turn", "")


def test_only_the_end_of_what_a_bot_prints_is_kept_and_none_of_it_on_a_disk(bot):
    choice, log = play(bot, 6)
    assert (choice, len(log.encode())) == ("play_card/card:JAB:0", 2**16)
    assert log.endswith("xé True\n")
    assert play(bot, 0)[1] == ""


def test_the_seed_fixes_a_bots_dice(bot):
    assert play(bot, 7, "1") == play(bot, 7, "1") != play(bot, 7, "2")


@contextmanager
def bot_of(folder, source, seconds=60, **modules):
    for name, text in (modules | {"bot": source}).items():
        (folder / f"{name}.py").write_text(text)
    with closing(BotProcess(find_bot(f"{folder}/bot.py:choose"), seconds)) as bot:
        yield bot


def test_a_bot_can_use_a_pool_of_spawned_processes(tmp_path):
    with bot_of(tmp_path, BOT, beside="END = 'end_turn'") as bot:
        (tmp_path / "bot.py").write_text("raise ValueError('an edit during the evaluation')")
        assert play(bot, 11) == ("end_turn", "")


def test_a_bot_that_was_stopped_past_its_limit_has_not_hung(tmp_path):
    source = "import os, signal\ndef choose(state): os.kill(os.getpid(), signal.SIGSTOP)"
    with bot_of(tmp_path, source, 0.2) as bot, pytest.raises(DisturbedError, match="pause"):
        play(bot, 0)


def test_time_in_which_a_bot_waits_for_a_processor_is_not_its_own():
    def pin():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    with ExitStack() as stack:
        for _ in range(2):
            spinning = [sys.executable, "-c", "while True: pass"]
            rival = stack.enter_context(subprocess.Popen(spinning, preexec_fn=pin))
            stack.callback(rival.kill)
        watch = Stopwatch(rival.pid)
        eventually(lambda: watch.own(60) < 59.9)


DRAWS = {
    "draws as it loads": "[random.random() for _ in range(9)]\ndraw = random.random",
    "has a random table": "TABLE = random.random()\ndef draw(): return TABLE + random.random()",
    "imports late": "def draw():\n import late\n return late.X + random.random()",
    "uses NumPy's dice": "import numpy\ndef draw(): return numpy.random.random()",
    "has a generator": "import numpy\nG = numpy.random.default_rng(1)\ndraw = lambda: G.random()",
    "has its own dice": "draw = random.Random(1).random",
    "caches": "from functools import *\nG = cache(random.Random)\ndraw = lambda: G(1).random()",
    "counts": "n = 0\ndef draw():\n global n\n n += 1\n return n",
    "remembers": "class M:\n a = []\n def f(m): return m.a.append(1) or len(m.a)\ndraw = M().f",
}


@pytest.mark.parametrize("module", DRAWS.values(), ids=DRAWS)
def test_a_run_does_not_depend_on_the_runs_before_it(tmp_path, module):
    source = "import policy\ndef choose(state): return print(policy.draw()) or 'end_turn'"
    late = "import random\nX = random.random()"
    with bot_of(tmp_path, source, policy=f"import random\n{module}", late=late) as bot:
        first = play(bot, 0, "2")
        assert float(first[1])
        assert play(bot, 0, "2") == first


def test_a_module_that_no_run_changes_is_loaded_once(tmp_path):
    source = "import model, os\ndef choose(_): return print(os.getpid(), model.f(1)) or 'end_turn'"
    model = (
        "import functools, logging\nfrom random import choice\n"
        "LOG = logging.getLogger('model')\nTABLE = list(range(10**6))\n"
        "@functools.cache\ndef f(x): return LOG.debug('thinking') or choice(TABLE) * 0"
    )
    with bot_of(tmp_path, source, model=model) as bot:
        assert play(bot, 0, "1") == play(bot, 0, "2")
