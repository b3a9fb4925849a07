"""`game-mod coach` and `game-mod record`, as processes beside the simulator's person."""

import os
import signal
import subprocess
from contextlib import contextmanager

import pytest

import game_mod
from game_mod.recording import file
from game_mod.tools.learning.bots.greedy import choose
from tests.support.kept import borrow
from tests.support.model_server import model_server, without_keys
from tests.support.person import (
    AT_A_PERSONS_PACE,
    MAY_RESTORE,
    at_rest,
    connect,
    inputs_of_programs,
    inputs_of_the_person,
    let_the_person_play,
    press,
    shown,
    wait_until_shown,
)
from tests.support.servers import GAME_MOD
from tests.support.waiting import eventually

pytestmark = pytest.mark.own_process

BOT = """
from game_mod import Choice

def choose(state):
    if state.observation.fight and state.observation.fight.turn == 1:
        raise ValueError("no idea")
    return Choice(state.actions[0], note="The first one.")

class Counter:
    calls = 0

    def choose(self, state):
        self.calls += 1
        return Choice(state.actions[0], note=f"Call {self.calls}.")
"""


@pytest.fixture
def game(tmp_path):
    with borrow(tmp_path, AT_A_PERSONS_PACE, GAME_MOD_SEED="") as game:
        yield game


@pytest.fixture
def client(game):
    with connect(game) as client:
        yield client


@contextmanager
def running(game, *words):
    """Once the command is ready, yield a function for its output. Interrupt it at the end."""
    output = game.home.parent / f"{words[0]}.txt"
    environment = os.environ | {"GAME_MOD_HOME": str(game.home)}
    with (
        output.open("w") as log,
        subprocess.Popen(
            [GAME_MOD, *words], env=environment, cwd=output.parent, stdout=log, stderr=log
        ) as process,
    ):
        try:
            eventually(lambda: "Ctrl-C" in output.read_text() or process.poll() is not None, 0.02)
            assert process.poll() is None, output.read_text()
            yield output.read_text
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130, output.read_text()


def test_a_coach_acts_only_when_asked_and_then_plays_on_until_it_is_stopped(game, client):
    with running(game, "coach", "greedy") as printed:
        wait_until_shown(game, "greedy is waiting")
        client.start_run("ironclad", seed="A")
        state = let_the_person_play(game, client, 1)
        wait_until_shown(game, "F6 takes it")
        inputs = inputs_of_programs(game)
        assert inputs[1:] == inputs_of_the_person(game)
        press(game, "F6")
        eventually(lambda: at_rest(client).observation != state.observation)
        wait_until_shown(game, "F6 takes it")
        assert len(inputs_of_programs(game)) == len(inputs) + 1

        press(game, "F7")
        eventually(lambda: at_rest(client).observation.run.floor >= 4, 0.05)
        press(game, "F9")
        wait_until_shown(game, "F6 takes it")
        assert game.inputs()[-1] == "key F9"
        press(game, "F7")
        eventually(lambda: at_rest(client).screen == "ending", 0.05)
        # The next run is the person's again.
        assert wait_until_shown(game, "greedy is waiting").startswith("You are playing")
    assert "floor 4: " in printed()
    eventually(lambda: shown(game) == "")


def test_a_bot_remembers_its_run_past_a_quit_and_a_load(game, client, tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    state = client.start_run("ironclad", seed="A")
    with running(game, "coach", "bot.py:Counter"):
        wait_until_shown(game, "Call 1.")
        menu = client.act(state, "save_quit")
        wait_until_shown(game, "is waiting")
        client.act(menu, "continue_run")
        wait_until_shown(game, "Call 2.")


def test_advice_that_the_stop_key_has_caught_halfway_is_shown_again(game, client):
    client.start_run("ironclad", seed="A")
    with running(game, "coach", "greedy"):
        wait_until_shown(game, "F6 takes it")
        inputs = inputs_of_programs(game)
        with game.frozen():
            press(game, "F6", "F9")
        assert at_rest(client).controls == "person"
        wait_until_shown(game, "F6 takes it")
    assert inputs_of_programs(game) == inputs


def test_a_bots_failure_costs_only_that_advice(game, client, tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    state = client.start_run("ironclad", seed="A")
    with running(game, "coach", "bot.py:choose") as printed:
        assert f"Advice: {state.actions[0].label}" in wait_until_shown(game, "first one.")
        press(game, "F6")
        assert "F6" not in wait_until_shown(game, "has failed")
        client.act(at_rest(client), "end_turn")
        wait_until_shown(game, "F6 takes it")
    assert "has failed at this decision" in printed()


def test_the_language_model_coaches_with_its_reason(game, client, monkeypatch):
    without_keys(monkeypatch)
    state = client.start_run("ironclad", seed="A")
    client.act(state, state.actions[0])
    with model_server() as server, running(game, "coach", f"llm,model=m,base_url={server.url}"):
        wait_until_shown(game, "looks best.")
        # A hand-over is a new state, for which the model need not be paid again.
        press(game, "F9")
        at_rest(client)
        press(game, "F6")
        eventually(lambda: game.inputs()[-1].startswith("play_card"))
        eventually(lambda: len(server.requests) == 2)
        wait_until_shown(game, "looks best.")
    assert len(server.requests) == 2


def test_each_run_is_kept_and_a_bot_is_evaluated_from_the_persons_checkpoint(
    game, client, tmp_path
):
    with running(game, "record", "--output", "runs") as printed:
        let_the_person_play(game, client)
        first = len(inputs_of_the_person(game))
        state = let_the_person_play(game, client, 4)
        client.checkpoint(tmp_path / "point.json")
        let_the_person_play(game, client)
        eventually(lambda: printed().count("by a person") == 2)
    paths = sorted((tmp_path / "runs").iterdir(), key=os.path.getmtime)
    runs = [game_mod.read_recording(path) for path in paths]
    assert [run[-1].next_state.screen for run in runs] == ["ending"] * 2
    assert {one.by for run in runs for one in run} == {"person"}
    assert first - 5 <= len(runs[0]) <= first

    points = tmp_path / "point.json"
    results = game_mod.evaluate("greedy", output=tmp_path / "out", checkpoints=points, sim=True)
    assert state.observation.fight
    assert [(one.seed, one.won) for one in results.results] == [(state.observation.run.seed, True)]


def test_a_run_that_is_under_way_is_kept_from_a_checkpoint(game, client, tmp_path):
    let_the_person_play(game, client, 3)
    with running(game, "record"):
        while not any(tmp_path.glob("recordings/*.jsonl")):
            assert let_the_person_play(game, client, 2).observation.run
        state = let_the_person_play(game, client, 5)
    (path,) = (tmp_path / "recordings").iterdir()
    recording = file.read(path)
    assert (recording.decisions[0].action, recording.header.gaps) == ("restore", ())
    with borrow(tmp_path / "other", **MAY_RESTORE) as other, connect(other) as elsewhere:
        assert elsewhere.replay(path).observation.run == state.observation.run


def test_a_quick_bots_run_that_is_under_way_is_kept_too(game, client, tmp_path):
    state = let_the_person_play(game, client, 1)
    with running(game, "record"):
        while state.screen != "ending":
            state = client.act(state, choose(state))
    (path,) = (tmp_path / "recordings").iterdir()
    assert file.read(path).decisions[-1].summary["screen"] == "ending"


def test_a_run_is_kept_when_the_game_is_killed_and_its_journal_deleted(game, client, tmp_path):
    def kept():
        return [len(file.read(one).decisions) for one in tmp_path.glob("recordings/*.jsonl")]

    with running(game, "record") as printed:
        let_the_person_play(game, client, 7)
        eventually(lambda: kept() == [7], 0.05)
        game.kill()
        for journal in tmp_path.glob("journal-*"):
            journal.unlink()
        eventually(lambda: "Waiting for the game" in printed(), 0.05)
    assert (kept(), "journal_deleted" in printed()) == ([7], True)


def test_the_simulators_person_is_steered_by_typed_lines(tmp_path):
    command = [GAME_MOD, "sim", "--person", "--port=0", "--time-scale=5", f"--state-dir={tmp_path}"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **streams) as process:
        try:
            assert any("is listening on" in line for line in process.stdout)
            print("crash", " Play  2\r", sep="\n", file=process.stdin, flush=True)
            assert any("The person has stopped" in line for line in process.stdout)
            print("f9", file=process.stdin, flush=True)
            assert any("Label: You have the controls" in line for line in process.stdout)
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()
        assert (process.returncode, process.stderr.read().count("invalid_input")) == (130, 1)
    assert (tmp_path / "logs/person.log").read_text().count("move ") == 2
