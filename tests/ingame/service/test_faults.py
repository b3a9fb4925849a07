"""The simulator's faults, and what other bridges got wrong in the same spot."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from game_mod.tools.launching.simulator import Options
from tests.support.kept import borrow
from tests.support.schemas import POTION
from tests.support.simulated import BRISK
from tests.support.waiting import eventually

STALLED = (503, "unknown", "settlement_deadline_exceeded")


def at_the_first_input_of_the_fight(state_dir, fault):
    options = replace(BRISK, faults=f"{fault}@3")
    return borrow(state_dir, options, GAME_MOD_ACTION_TIMEOUT_MS="2000")


def code_of(state):
    return state["observation"]["state"].get("code")


def test_one_call_ends_a_long_turn_and_a_short_wait_gives_an_id_to_wait_on(tmp_path):
    with borrow(tmp_path, Options(fps=240, counted_fps=60, animation_ms=1500)) as game:
        gateway, fight = game.gateway, game.enter_fight()
        after = gateway.dispatch(fight, fight.legal("end_turn")[0])
        assert (after["status"], after["observation"]["state"]["turn_index"]) == ("settled", 2)

        with ThreadPoolExecutor() as pool:
            pool.submit(gateway.dispatch, after, after.legal("end_turn")[0], "op-long")
            eventually(lambda: "end_turn 2" in game.inputs())
            with game.frozen():
                early = gateway.wait("op-long", millis=10)
        assert (early["wait_outcome"], early["operation_id"]) == ("timeout", "op-long")
        assert gateway.wait("op-long")["observation"]["state"]["turn_index"] == 3


def test_an_action_that_never_ends_is_named_and_never_called_done(tmp_path):
    with at_the_first_input_of_the_fight(tmp_path, "hang") as game:
        fight = game.enter_fight()
        assert game.gateway.dispatch(fight, fight.legal("end_turn")[0], "op-1").outcome == STALLED
        assert game.gateway.wait("op-1").outcome == STALLED
        assert "the outcome of end_turn is unknown" in game.wait_for_log("settlement_deadline")
        assert game.gateway.state()["legal_actions"] == []


@pytest.mark.parametrize(
    ("kind", "outcome"),
    [("play_card", (503, "unknown", "host_action_exception")), ("end_turn", STALLED)],
)
def test_a_throw_halfway_is_neither_a_defeat_nor_a_rejection(tmp_path, kind, outcome):
    with at_the_first_input_of_the_fight(tmp_path, "throw") as game:
        fight = game.enter_fight()
        assert game.gateway.dispatch(fight, fight.legal(kind)[0]).outcome == outcome
        assert game.gateway.state().screen == "combat"


def test_after_an_ignored_action_play_resumes(tmp_path):
    with at_the_first_input_of_the_fight(tmp_path, "ignore") as game:
        fight = game.enter_fight()
        assert game.gateway.dispatch(fight, fight.legal("end_turn")[0]).outcome == STALLED
        again = game.gateway.decision()
        assert game.gateway.act(again, again.legal("end_turn")[0]).screen == "combat"
        assert game.inputs()[2:] == ["end_turn 1", "end_turn 1"]


def test_a_turn_that_a_person_ended_at_the_same_moment_is_not_claimed(tmp_path):
    with at_the_first_input_of_the_fight(tmp_path, "person") as game:
        fight = game.enter_fight()
        assert game.gateway.dispatch(fight, fight.legal("end_turn")[0]).outcome == STALLED
        assert game.gateway.decision()["observation"]["state"]["turn_index"] == 2


def test_when_frames_stop_the_reply_still_comes_and_the_action_settles_later(tmp_path):
    with borrow(tmp_path, replace(BRISK, faults="stopped-frames@3")) as game:
        fight = game.enter_fight()
        held = game.gateway.dispatch(fight, fight.legal("end_turn")[0], "op-1")
        assert held.outcome == (503, "unknown", "settlement_unproven")
        game.command("thaw")
        assert game.gateway.wait("op-1")["status"] == "settled"


def test_slow_frames_only_make_it_slow(tmp_path):
    with borrow(tmp_path, replace(BRISK, faults="slow-frames@3")) as game:
        fight = game.enter_fight()
        after = game.gateway.act(fight, fight.legal("play_card")[0])
        assert game.gateway.state()["state_id"] == after["state_id"]
        assert len(game.inputs()) == 3


def test_an_unknown_screen_is_named_and_offers_nothing_until_it_goes(game):
    game.enter_fight()
    game.command("unknown-screen")
    state = eventually(lambda: (now := game.gateway.state()).screen == "recovery" and now)
    assert (code_of(state), state["legal_actions"]) == ("unsupported_screen:NMinigame", [])
    assert game.gateway.expert_state()["state"]["code"] == code_of(state)
    game.command("close-screen")
    assert game.gateway.decision().screen == "combat"


def test_a_pause_refuses_the_queued_action_and_can_be_resumed_on_request(game):
    gateway, fight = replace(game.gateway, offer="all"), game.enter_fight()
    with ThreadPoolExecutor() as pool:
        with game.frozen():
            queued = pool.submit(gateway.dispatch, fight, fight.legal("end_turn")[0], "op-1")
            eventually(lambda: gateway.reconcile("op-1")["status"] == "accepted")
            game.command("pause")
        reply = queued.result()
    assert (reply["status"], code_of(reply)) == ("rejected", "game_paused")
    assert (game.gateway.state()["legal_actions"], len(game.inputs())) == ([], 2)
    paused = gateway.decision()
    assert gateway.act(paused, paused.ours("resume")[0]).screen == "combat"


def test_in_a_multiplayer_run_actions_are_refused_with_a_code_of_their_own(game):
    gateway, fight = game.gateway, game.enter_fight()
    game.command("multiplayer")
    state = eventually(lambda: not (now := gateway.state())["legal_actions"] and now)
    code = "multiplayer_unsupported"
    potion = {
        "action_id": "a",
        "action": {"kind": "use_potion", "potion_id": "p", "target_id": None},
    }

    assert gateway.dispatch(state, fight.legal("end_turn")[0]).outcome == (409, "rejected", code)
    for reply in (
        gateway.v2_end_turn("op-2", state["generation"]),
        gateway.expert_act(POTION, state, potion),
    ):
        assert reply.outcome == (409, "rejected", f"sts2.game-mod/{code}")
    assert len(game.inputs()) == 2


def test_an_index_is_no_way_to_name_a_card(game):
    fight = game.enter_fight()
    listed = fight.legal("play_card")[0]
    for index in (5, "5", -1, "-1", True, "0"):
        action = listed | {"action": listed["action"] | {"card_id": index}}
        assert game.gateway.dispatch(fight, action).http == (409 if type(index) is str else 400)
    assert len(game.inputs()) == 2
