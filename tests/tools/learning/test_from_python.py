"""`game_mod.evaluate`, called as a researcher calls it."""

import asyncio
import os
import re
import subprocess
import sys
import threading

import pandas as pd
import pytest

import game_mod
from game_mod.recording import file as recordings
from game_mod.recording.fights import fights_in
from game_mod.tools.system import progress
from tests.support.evaluation import results_in

# The player of this fight dies within a few turns.
FIGHT = {"character": "ironclad", "hp": 1, "encounter": "ATTIC_KING_BOSS", "deck": ["DUCK"] * 5}
SCRIPT = f"""
import dataclasses, enum, functools, sys
import game_mod, policy

print("the script runs")
KINDS = {{"end_turn", "play_card", "use_potion"}}
Mood = enum.Enum("Mood", "CALM WILD")

def choose(state, context, weight=int(sys.argv[1])):
    context.keep(state.screen)
    return game_mod.Choice(policy.last(state, KINDS), metrics={{"weight": weight}})

@dataclasses.dataclass
class Counting:
    mood: Mood = Mood.CALM
    calls: int = 0

    async def choose(self, state):
        self.calls += 1
        return game_mod.Choice(state.actions[-1], metrics={{"first": self.calls == 1}})

bots = [choose, functools.partial(choose, weight=5), Counting, policy.first]
labelled = {{"wild": Counting(Mood.WILD)}}
found = game_mod.evaluate(bots, labelled, scenarios={FIGHT}, seeds=2, output="out", sim=True, fps=0)
print(sorted(found.standings))
"""
POLICY = """
def first(state): return state.actions[0]
def last(state, kinds): return [one for one in state.actions if one.kind in kinds][-1]
"""


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "code").mkdir()
    (tmp_path / "code/policy.py").write_text(POLICY)


def run_script(folder, source, argument="1"):
    (folder / "code/script.py").write_text(source)
    command = [sys.executable, "code/script.py", argument]
    return subprocess.run(
        command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ).stdout


def test_a_script_without_a_guard_passes_its_own_objects_and_resumes(tmp_path):
    printed = run_script(tmp_path, SCRIPT)
    assert "['Counting', 'choose', 'choose,weight=5', 'policy:first', 'wild']" in printed
    assert printed.count("the script runs") == 1
    results = results_in(tmp_path / "out")
    assert {one["outcome"] for one in results} == {"defeat"}
    for one in results:
        weight = {"choose": 1, "choose,weight=5": 5}.get(one["bot"])
        # Each run gets the object as it was at the call.
        counted = {"weight": weight * one["decisions"]} if weight else {"first": 1}
        assert one["metrics"] == ({} if one["bot"] == "policy:first" else counted)
        assert not one["log"]
    assert (
        len((tmp_path / "out" / results[0]["kept"]).read_text().splitlines())
        == (results[0]["decisions"])
    )
    assert re.search(r"(?m)^wild +first +2 +1 +2 of 2$", printed)

    assert "10 of 10 runs are done" in run_script(tmp_path, f"import xml.dom\n\n\n{SCRIPT}")
    assert "another evaluation: choose has changed" in run_script(tmp_path, SCRIPT, "2")
    (tmp_path / "code/policy.py").write_text(POLICY + "\n# Edited")
    assert "the file policy.py of choose has changed" in run_script(tmp_path, SCRIPT)


def test_a_script_that_names_itself_without_a_guard_is_told_so(tmp_path):
    call = "game_mod.evaluate('code/script.py:choose', output='out', sim=True)"
    printed = run_script(tmp_path, f"import game_mod\ndef choose(state): pass\n{call}")
    assert "loading a bot has called game_mod.evaluate" in printed
    assert 'under `if __name__ == "__main__":`' in printed


def test_it_works_in_a_threads_event_loop_and_says_what_is_under_way(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.05)
    cell = {"__name__": "__main__"}
    exec("from game_mod.tools.learning.bots import greedy\nbot = lambda s: greedy.choose(s)", cell)

    async def notebook():
        cell["found"] = game_mod.evaluate(cell["bot"], "greedy", seeds=[3], output="out", sim=True)

    thread = threading.Thread(target=asyncio.run, args=(notebook(),))
    thread.start()
    thread.join()
    found, printed = cell["found"], capsys.readouterr()
    assert re.search(r"\[0/2\] Under way: lambda, seed 3: floor \d+, decision \d+", printed.err)
    assert str(found) in printed.out
    own, built_in = found.results
    assert own.digest == built_in.digest
    assert (found.standings["lambda"].runs, found.standings["lambda"].floor.value) == (1, own.floor)
    assert [(one.measure, one.tied, one.better) for one in found.verdicts] == [
        *(("Win rate", 1, None), ("Floor", 1, None))
    ]
    table = pd.read_csv(found.fights).query("bot == 'lambda'")
    recorded = fights_in(recordings.read(found.folder / own.recording))
    assert len(table) == len(recorded) > 3
    assert list(table.hp_after) == [one.hp_after for one in recorded]
    assert (table.floor.iloc[-1], table.won.iloc[-1]) == (own.floor, own.won)

    # This is how an earlier release has left its folders.
    before = found.fights.read_bytes()
    for file in (found.fights, *found.folder.glob(".fights/*")):
        file.unlink()
    game_mod.evaluate("greedy", seeds=[3], output="out", sim=True)
    assert found.fights.read_bytes() == before


CELL = """
import abc, functools, logging, os, pathlib, re, typing
import numpy, pydantic

KEY, LOG, WORD = os.environ["MODEL_API_KEY"], logging.getLogger("bot"), re.compile("a+")
TABLE = numpy.arange(6.0), frozenset("abcdef"), pathlib.Path("prompt.txt")

class Reply(pydantic.BaseModel):
    pick: int = 3

class Point(typing.NamedTuple):
    x: int = 1

@functools.lru_cache(5)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

class Base(abc.ABC):
    @functools.cached_property
    def table(self):
        return TABLE, KEY, LOG, WORD, Point()

class Bot(Base):
    def choose(self, state):
        return fibonacci(Reply().pick + state) + len(self.table)

from game_mod.tools.learning.evaluation.entrants import bots_of
(bot,) = bots_of([Bot])
exec(bot.source, copy := {})
assert copy["bot"] is not Bot
del fibonacci
print(bot.digest, copy["bot"]().choose(27), "import numpy" in bot.source)
"""


def test_what_a_notebook_holds_is_copied_and_has_one_digest_in_every_process():
    def copied(cell, number):
        variables = {"PYTHONHASHSEED": number, "MODEL_API_KEY": number * 20}
        command = [sys.executable, "-c", cell]
        return subprocess.check_output(command, text=True, env=os.environ | variables).split()

    first = copied(CELL, "1")
    assert first[1:] == ["832045", "True"]
    assert copied(f"unused = [1]\n{CELL}", "2") == first
    assert copied(CELL.replace("pick: int = 3", "pick: int = 4"), "1")[0] != first[0]


def test_a_bot_that_ends_the_evaluation_leaves_a_summary_of_what_it_has_spent(capsys):
    def broke(state, context):
        context.count(usd=3)
        raise game_mod.CannotPlay("no_credit", "the account is empty", "Pay.")

    with pytest.raises(game_mod.ToolError, match="no_credit"):
        game_mod.evaluate(broke, output="out", sim=True)
    assert re.search(r"(?m)^broke +usd +0 of 0 +3$", capsys.readouterr().out)


def locked(lock):
    return lambda state: lock and state


@pytest.mark.parametrize(
    ("bots", "options", "complaint"),
    [
        ([], {}, "no bot is given"),
        ([5], {}, "invalid_bot: 5 is no bot"),
        ([re], {}, "is no bot"),
        ([locked(1), locked(2)], {}, "lambda is named twice"),
        ([locked(threading.Lock())], {}, "cannot be copied .*_thread.lock.* __init__"),
        ([locked(bytes(2**26))], {}, "takes more than"),
        (["greedy"], {"games": "2"}, "`games` cannot be '2'"),
        (["greedy"], {"ray": "local"}, "HOST:PORT"),
        (["greedy"], {"sim": False, "campaign": "full"}, "campaign"),
    ],
)
def test_what_cannot_work_gets_a_clear_error(bots, options, complaint):
    with pytest.raises(game_mod.ToolError, match=complaint):
        game_mod.evaluate(*bots, output="out", **{"sim": True} | options)
