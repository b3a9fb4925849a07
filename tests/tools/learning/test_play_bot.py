"""`game-mod play --bot` plays one run in a game that is not its own."""

import json
import os
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import game_mod
from game_mod.tools import cli
from game_mod.tools.terminal.bot_run import Wanted, first_decision
from tests.support.kept import borrow
from tests.support.servers import GAME_MOD
from tests.support.simulated import BRISK

BOT = """
import time
from game_mod import Choice

def choose(state, context, then: str = "play"):
    if state.observation.fight and then != "play":
        time.sleep(600 if then == "think" else 1 / 0)
    print("looking at", state.screen)
    context.keep(state.screen)
    action = "end_turn" if state.observation.fight else state.actions[0]
    return Choice(action, note="\\x1b[2Jcalm", metrics={"calls": 1})
"""


@pytest.fixture(autouse=True)
def _with_a_bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(BOT)


@pytest.fixture
def running(game, monkeypatch):
    monkeypatch.setenv("GAME_MOD_HOME", str(game.home))


@pytest.mark.usefixtures("running")
def test_a_run_is_started_stopped_played_on_and_followed_by_another(capsys):
    command = ["play", "--seed", "Boa", "--character", "silent", "--bot"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([GAME_MOD, *command, "bot.py:choose,then=think"], **streams) as process:
        assert any("calm" in line for line in process.stdout)
        os.kill(process.pid, signal.SIGINT)
        printed, said = process.communicate()
    assert (process.returncode, printed) == (130, "calls: 1\n")
    assert said.splitlines()[:2] == [
        "looking at map",
        "Stopped. The same command goes on with the run.",
    ]

    assert cli.main(["play", "--bot", "greedy", "--seed", "OTHER"]) == 1
    assert "run_exists: a run with the seed B0A is under way" in capsys.readouterr().err

    assert cli.main([*command, "bot.py:choose", "--output", "out"]) == 0
    first, move, note, *_, outcome, _, calls = capsys.readouterr().out.splitlines()
    decisions = len(Path("out/kept.jsonl").read_text().splitlines())
    assert first == "bot.py:choose plays Silent, seed B0A"
    assert (move.split()[:3], note.strip()) == (["1", "floor", "1"], r"\x1b[2Jcalm")
    assert outcome.startswith("Defeat on floor ")
    assert outcome.endswith(f"after {decisions} decisions.")
    assert calls == f"calls: {decisions}"
    notes = [one.note for one in game_mod.read_recording("out/recording.jsonl")]
    assert notes.count("\x1b[2Jcalm") == decisions + 1
    assert json.loads(Path("out/kept.jsonl").read_text().splitlines()[0])["value"] == "combat"

    assert cli.main(["play", "--bot", "greedy", "--output", "out"]) == 1
    assert "output_in_use" in capsys.readouterr().err
    assert cli.main(["play", "--bot", "bot.py:choose,then=throw"]) == 1
    printed, said = capsys.readouterr()
    assert "plays Ironclad" in printed
    assert ("Traceback" in said, "bot_threw: ZeroDivisionError" in said) == (True, True)


def test_the_questions_of_a_new_profile_do_not_keep_a_run_from_starting(tmp_path, monkeypatch):
    with borrow(tmp_path / "game", replace(BRISK, profile="fresh"), GAME_MOD_SEED="") as game:
        monkeypatch.setenv("GAME_MOD_HOME", str(game.home))
        with game_mod.connect() as client:
            assert first_decision(client, Wanted(None, None, None)).observation.run


def test_a_saved_run_is_left_as_it_is(tmp_path, monkeypatch, capsys):
    with borrow(tmp_path / "game", replace(BRISK, profile="played")) as game:
        monkeypatch.setenv("GAME_MOD_HOME", str(game.home))
        assert cli.main(["play", "--bot", "random"]) == 1
        assert "run_exists: a run is saved" in capsys.readouterr().err
        with game_mod.connect() as client:
            assert client.decision().observation.screen.has_save


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--ascension", "0"], "--ascension is for a bot"),
        (["--bot", "greedy", "--watch"], "--watch is for --sim"),
        (["--bot", "greedy", "--fps", "1"], "--fps is for a simulated game"),
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(arguments, complaint, capsys):
    with pytest.raises(SystemExit):
        cli.main(["play", *arguments])
    assert complaint in capsys.readouterr().err
