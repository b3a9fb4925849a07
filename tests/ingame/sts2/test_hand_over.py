"""The stop key takes the controls from any program. The game's own log of inputs is the witness."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import game_mod
from game_mod.ingame.core.operation import Stage
from game_mod.recording.export import find_run
from game_mod.tools.learning.bots.greedy import choose
from tests.stress import size
from tests.support.direct import problem
from tests.support.information import Saves
from tests.support.kept import borrow
from tests.support.person import (
    AT_A_PERSONS_PACE,
    at_rest,
    connect,
    inputs_of_programs,
    let_the_person_play,
    press,
    shown,
    wait_until_shown,
)
from tests.support.rig import GameRig
from tests.support.scenes import as_the_demo_does
from tests.support.schemas import POTION
from tests.support.simulated import BRISK, play
from tests.support.waiting import eventually

HELD = "person_has_controls"
YOURS = "You have the controls. Programs are stopped until F7."
THEIRS = "Programs have the controls. F9 stops them."


@pytest.fixture
def client(game):
    with connect(game) as client:
        yield client


def test_actions_are_refused_untouched_until_the_person_hands_back(game, direct):
    direct.decision()
    assert shown(game) == ""
    state = direct.enter_fight()
    assert (state["controls"], wait_until_shown(game, "controls")) == ("program", THEIRS)
    inputs = inputs_of_programs(game)
    press(game, "F9")
    assert problem(direct.act(state, "end_turn")) == (409, HELD, "no")
    assert problem(direct.call("POST", "run/abandon", {})) == (409, HELD, "no")
    assert (direct.decision()["controls"], wait_until_shown(game, "You")) == ("person", YOURS)
    assert "the person at the game has the controls" in direct.get("state", view="text")
    assert inputs_of_programs(game) == inputs

    press(game, "F7")
    assert direct.act(state, "end_turn").json()["status"] == "settled"
    assert wait_until_shown(game, "Programs have") == THEIRS


def test_each_of_ai_ascensions_profiles_is_refused_with_the_code(game):
    gateway, saves = game.gateway, Saves(game.gateway)
    menu = gateway.decision()
    baseline = saves.current()["baseline"]
    press(game, "F9")
    generation = gateway.state()["generation"]
    refusals = [
        gateway.dispatch(menu, menu["legal_actions"][0]),
        gateway.seeded_start(gateway.seeded_request(generation, "ABC")),
        saves.select("op-1", "profile2", baseline),
    ]
    assert inputs_of_programs(game) == []
    press(game, "F7")
    state = next(one for one, _ in play(gateway) if one.legal("use_potion"))
    offered = gateway.expert_state()["legal_actions"]
    use = next(one for one in offered if one["action"]["kind"] == "use_potion")
    inputs = inputs_of_programs(game)
    press(game, "F9")
    state = gateway.decision()
    refusals += [
        gateway.v2_end_turn("op-2", state["generation"]),
        gateway.expert_act(POTION, state, use),
    ]
    assert [(one["status"], HELD in str(one)) for one in refusals] == [("rejected", True)] * 5
    assert inputs_of_programs(game) == inputs


def test_a_waiting_client_goes_on_when_the_person_hands_back(game, client):
    state = client.start_run("ironclad", seed="A")
    press(game, "F9")
    with pytest.raises(game_mod.StaleError, match=HELD):
        client.act(state, state.actions[0])
    with pytest.raises(game_mod.StaleError, match=HELD):
        client.decision(timeout=0.05)
    with ThreadPoolExecutor() as pool, connect(game) as other:
        waiting = pool.submit(other.decision)
        theirs = let_the_person_play(game, client, 2)
        assert not waiting.done()
        press(game, "F7")
        assert waiting.result().observation == theirs.observation != state.observation


def test_a_plan_stops_at_the_key_and_says_what_ran(tmp_path):
    with borrow(tmp_path, replace(BRISK, faults="key:F9@3")) as game, connect(game) as client:
        state = client.start_run("ironclad", seed="A")
        state = client.act(state, state.actions[0])
        duck, jab = (next(x for x in state.actions if name in x.id) for name in ("DUCK", "JAB"))
        outcome = client.plan(state, [duck, jab, "end_turn"])
        assert sorted(game.inputs()[2:]) == ["key F9", "play_card DUCK"]
    assert [one.status for one in outcome.steps] == ["settled", "rejected", "skipped"]
    assert outcome.stopped.code == HELD


@pytest.mark.sweep
@pytest.mark.parametrize(("campaign", "profile"), [("short", "fresh"), ("rare", "unlocked")])
def test_each_action_gives_an_input_in_the_frame_that_starts_it(
    assemblies, tmp_path, campaign, profile
):
    """Otherwise its first input could come after the stop key."""
    rig, late = GameRig(assemblies, tmp_path, campaign=campaign, profile=profile), set()
    snapshot = rig.decision()
    while snapshot.observation.screen.type != "ending":
        action, inputs = as_the_demo_does(snapshot), rig.input_count()
        operation = rig.begin(action)
        assert operation.receipt.stage is Stage.RUNNING
        late |= {action.id} if rig.input_count() == inputs else set()
        snapshot = rig.bench.finish(operation).snapshot
    assert "click DialogueHitbox" in rig.inputs()
    assert late == set()


def test_the_persons_moves_between_two_keys_are_in_the_recording(tmp_path):
    with borrow(tmp_path, AT_A_PERSONS_PACE) as game, connect(game) as client:
        client.start_run("ironclad", seed="A")
        press(game, "F9")
        let_the_person_play(game, client, 3)
        press(game, "F7")
        state = client.decision()
        client.act(state, choose(state))
        recording = find_run([tmp_path], 1, with_states=False)
    players = [one.by for one in recording.decisions]
    assert (players[0], {*players[1:-1]}, players[-1]) == ("program", {"person"}, "program")
    assert recording.header.gaps == ()


@pytest.mark.parametrize("box", ["line", "text"])
def test_keys_are_ignored_while_a_text_box_has_the_focus(game, client, box):
    client.decision()
    game.command(f"typing:{box}")
    press(game, "F9")
    state = client.start_run("ironclad", seed="A")
    game.command("typing:no")
    press(game, "F9")
    assert (state.controls, at_rest(client).controls) == ("program", "person")


def test_keys_are_settings(tmp_path):
    keys = {"GAME_MOD_KEY_STOP": "pause", "GAME_MOD_KEY_GO": "F9"}
    with borrow(tmp_path, **keys) as game, connect(game) as client:
        client.decision()
        press(game, "Pause", "F7")
        assert at_rest(client).controls == "person"
        assert wait_until_shown(game, "You") == YOURS.replace("F7", "F9")
        press(game, "F9")
        assert client.decision().controls == "program"


def test_nothing_is_drawn_when_headless(tmp_path):
    with borrow(tmp_path, replace(BRISK, headless=True)) as game, connect(game) as client:
        state = client.start_run("ironclad", seed="A")
        client.advise(state, state.actions[0], "Go.")
        client.act(state, state.actions[0])
        assert "Label:" not in game.read_log()


def play_quickly(game, is_over):
    """Act on whatever is shown, without waiting for the hand-back.

    Return how often that was refused, and the places of the inputs that only went on with an action
    that had begun, such as the later lines of a dialogue.
    """
    refusals, later_inputs = 0, set()
    with connect(game) as client:
        while not is_over.is_set():
            state = at_rest(client)
            cards = [one.id for one in state.actions if one.kind == "play_card"]
            try:
                if cards and state.generation % 2:
                    client.plan(state, [cards[0], "end_turn"])
                elif state.screen == "combat":
                    client.act(state, choose(state))
                else:
                    first = len(inputs_of_programs(game))
                    client.act(state, choose(state))
                    later_inputs.update(range(first + 1, len(inputs_of_programs(game))))
            except game_mod.StaleError as error:
                refusals += error.code == HELD
    return refusals, later_inputs


@pytest.mark.sized
@pytest.mark.parametrize("arena", [10, 0])
def test_no_action_starts_after_the_frame_that_saw_the_key(tmp_path, arena):
    presses, is_over = size(60, 1000), threading.Event()
    options = replace(BRISK, arena=arena, time_scale=20, fps=500)
    with borrow(tmp_path, options) as game, ThreadPoolExecutor() as pool:
        bot = pool.submit(play_quickly, game, is_over)
        try:
            eventually(game.inputs)
            game.command(f"stop-and-go:{presses}")
            eventually(lambda: "the last key" in game.read_log() or bot.done(), 0.1, seconds=900)
        finally:
            is_over.set()
        (refusals, later_inputs), inputs = bot.result(), game.inputs()
    taken, while_held, key = 0, {}, None
    for line in inputs:
        if line.startswith("key "):
            key = line
        else:
            while_held |= {taken: line} if key == "key F9" else {}
            taken += 1
    print(f"{presses} presses, {taken} inputs, {refusals} refusals, {len(while_held)} later inputs")
    assert inputs.count("key F9") == presses
    assert [line for place, line in while_held.items() if place not in later_inputs] == []
    assert min(taken, refusals) > presses / 4
