"""A bot that takes the first action never meets an empty list."""

import threading
from dataclasses import replace

import pytest

import game_mod
from game_mod.client import scripts
from tests.support.ascension import TOKEN
from tests.support.kept import borrow
from tests.support.simulated import BRISK, launch
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def process(tmp_path_factory):
    with borrow(tmp_path_factory.mktemp("game"), replace(BRISK, time_scale=4)) as process:
        yield process


@pytest.fixture
def game(process):
    with game_mod.connect(process.url, token=TOKEN) as game:
        yield game
        game.abandon_run()


def travel(process, game, fault, **options):
    """Go from the first map into a fight, which the fault then covers."""
    state = game.start_run("ironclad")
    process.command(fault)
    return game.act(state, state.actions[0], **options)


def test_a_screen_that_passes_is_never_seen(process, game):
    assert travel(process, game, "passing-screen").screen == "combat"


def test_a_screen_with_one_button_is_ordinary(process, game):
    state = travel(process, game, "one-button-screen")
    assert (state.screen, [one.id for one in state.actions]) == ("unsupported", ["proceed"])
    assert game.health().status == "ready"
    assert game.act(state, state.actions[0]).screen == "combat"


def test_any_other_unknown_screen_is_an_error_that_names_it(process, game, monkeypatch):
    monkeypatch.setattr(scripts, "_PASSING_SECONDS", 0.2)
    with pytest.raises(
        game_mod.GameError, match=r"NMinigame.*Spin the wheel \(press/button.*Rules"
    ) as raised:
        travel(process, game, "room Arcade")
    error = raised.value
    assert (error.code, error.touched, error.outcome.status) == ("no_decision", "yes", "settled")
    assert error.state.screen == "unsupported"


def test_a_bot_waits_while_a_person_looks_at_the_map(process, game):
    def close_it():
        with game_mod.connect(process.url, token=TOKEN, all_actions=True) as person:
            paused = eventually(lambda: (now := person.decision()).screen == "paused" and now)
            person.act(paused, "resume")

    (watcher := threading.Thread(target=close_it)).start()
    assert travel(process, game, "person-map").screen == "combat"
    watcher.join()


@pytest.mark.own_process
def test_a_missing_member_that_leaves_no_action_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(scripts, "_PASSING_SECONDS", 0.2)
    with (
        launch(tmp_path, replace(BRISK, without="EndPlayerTurnAction")) as process,
        game_mod.connect(process.url, token=TOKEN) as game,
        pytest.raises(game_mod.GameError, match=r"^no_decision.*lacks .*EndPlayerTurnAction"),
    ):
        play_first_actions(game)


def play_first_actions(game):
    state = game.start_run("ironclad")
    for _ in range(20):
        state = game.act(state, state.actions[0])


@pytest.mark.own_process
def test_a_fault_without_a_number_meets_the_first_input():
    with game_mod.simulate(seed="ABC", faults="one-button-screen") as game:
        state = game.start_run("ironclad")
        assert game.act(state, state.actions[0]).screen == "unsupported"
    for faults in (["hang"], "hang@", "nope"):
        with pytest.raises(game_mod.ToolError, match="invalid_option"):
            game_mod.simulate(faults=faults).__enter__()
