"""What must never reach the game. The witness is the simulator's own log of inputs."""

import json
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing

import pytest

from game_mod.tools.launching.simulator import Options
from tests.support.kept import borrow
from tests.support.schemas import V3
from tests.support.simulated import launch, play, timeless
from tests.support.waiting import eventually

SETUP = ["start_run IRONCLAD DEM0", "travel 0 1"]


@pytest.fixture
def fight(game):
    return game.enter_fight()


@pytest.fixture
def end_turn(fight):
    return fight.legal("end_turn")[0]


def test_a_replay_returns_the_first_result_although_play_has_moved_on(game, fight, end_turn):
    first = game.gateway.dispatch(fight, end_turn, "op-1")
    game.gateway.act(first, end_turn)
    renewed = game.gateway.leased(lease_id="lease-2", lease_epoch=2)

    for again in (
        game.gateway.dispatch(fight, end_turn, "op-1"),
        renewed.dispatch(fight, end_turn, "op-1"),
        renewed.wait("op-1"),
        renewed.reconcile("op-1"),
    ):
        assert again.outcome == (200, "settled", None)
        assert (again["transition"], timeless(again)) == (first["transition"], timeless(first))
    assert game.inputs() == [*SETUP, "end_turn 1", "end_turn 2"]


def test_a_reply_that_was_lost_can_be_had_again(game, fight, end_turn):
    gateway = game.gateway
    named = {"generation": fight["generation"], "state_id": fight["state_id"]}
    message = gateway.message(V3, "dispatch_action", operation_id="op-1", action=end_turn, **named)
    body = json.dumps(message).encode()
    with socket.create_connection(("127.0.0.1", gateway.port)) as connection:
        head = gateway.head("POST", "/api/v3/runtime/action", body, message["correlation_id"])
        connection.sendall(head + body)
        eventually(lambda: game.inputs() != SETUP)

    assert gateway.dispatch(fight, end_turn, "op-1").outcome == (200, "settled", None)
    assert game.inputs() == [*SETUP, "end_turn 1"]


def test_an_id_reused_for_something_else_is_a_conflict(game, fight, end_turn):
    after = game.gateway.dispatch(fight, end_turn, "op-1")
    for reply in (
        game.gateway.dispatch(fight, fight.legal("play_card")[0], "op-1"),
        game.gateway.dispatch(after, end_turn, "op-1"),
        game.gateway.v2_end_turn("op-1", after["generation"]),
    ):
        assert reply.outcome == (409, "rejected", "idempotency_conflict")
    assert game.gateway.reconcile("op-1")["status"] == "settled"
    assert game.inputs() == [*SETUP, "end_turn 1"]


def test_a_stale_action_is_rejected_with_the_current_state_and_frees_its_id(game, fight, end_turn):
    now = game.gateway.act(fight, fight.legal("play_card")[0])
    for state in (
        fight,
        now | {"generation": now["generation"] + 1},
        now | {"state_id": fight["state_id"]},
    ):
        reply = game.gateway.dispatch(state, end_turn, "op-1")
        assert reply.outcome == (409, "rejected", "stale_generation")
        assert reply["state_id"] == now["state_id"]
    assert len(game.inputs()) == len(SETUP) + 1
    assert game.gateway.dispatch(now, end_turn, "op-1")["status"] == "settled"


def test_an_action_must_match_a_listed_one_in_both_id_and_payload(game, fight, end_turn):
    aimed = next(one for one in fight.legal("play_card") if one["action"]["target_id"])
    for action in (
        end_turn | {"action_id": "0"},
        aimed | {"action": end_turn["action"]},
        aimed | {"action": aimed["action"] | {"target_id": None}},
        {"action_id": "rest", "action": {"kind": "rest"}},
    ):
        reply = game.gateway.dispatch(fight, action)
        assert reply.outcome == (409, "rejected", "action_not_current")
    assert game.inputs() == SETUP


def test_an_expired_action_does_not_run_when_frames_resume(game, fight, end_turn):
    expired = (504, "cancelled", "main_thread_timeout_before_dispatch")
    with game.frozen(), ThreadPoolExecutor() as pool:
        v2 = pool.submit(game.gateway.v2_end_turn, "op-2", fight["generation"])
        assert game.gateway.dispatch(fight, end_turn, "op-1").outcome == expired
        assert v2.result().outcome == (409, "rejected", f"sts2.runtime/{expired[2]}")
        assert game.gateway.state().http == 503, "an old snapshot passed for a current one"
        assert game.gateway.ready().http == 200

    assert game.gateway.state()["state_id"] == fight["state_id"]
    assert game.gateway.dispatch(fight, end_turn, "op-1").outcome == expired
    assert game.gateway.reconcile("op-1").outcome == expired
    assert game.gateway.wait("op-1")["wait_outcome"] == "recovery_required"
    assert game.inputs() == SETUP


def test_of_many_callers_at_once_exactly_one_acts(game, fight, end_turn):
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda _: game.gateway.dispatch(fight, end_turn), range(12)))
    assert sorted(reply["status"] for reply in replies) == ["rejected"] * 11 + ["settled"]
    assert game.inputs() == [*SETUP, "end_turn 1"]


def test_an_action_that_overlaps_a_running_one_is_rejected(tmp_path):
    with borrow(tmp_path, Options(animation_ms=1666)) as game, ThreadPoolExecutor() as pool:
        gateway, menu = game.gateway, game.gateway.decision()
        first, second = menu["legal_actions"][:2]
        held = pool.submit(gateway.dispatch, menu, first, "op-1")
        eventually(game.inputs)
        with game.frozen():  # so that the action outlasts the time for which its reply is held
            assert held.result().outcome == (503, "unknown", "settlement_unproven")

        assert gateway.dispatch(menu, second).outcome == (409, "rejected", "operation_in_progress")
        busy = gateway.v2_end_turn("op-2", menu["generation"])
        assert busy.outcome == (409, "rejected", "sts2.runtime/operation_in_progress")
        assert gateway.state()["legal_actions"] == []
        assert gateway.wait("op-1", millis=1)["wait_outcome"] == "timeout"

        settled = eventually(lambda: (reply := gateway.wait("op-1")).http == 200 and reply)
        assert (settled.screen, settled["wait_outcome"]) == ("map", "successor")
        assert game.inputs() == SETUP[:1]


def test_a_full_queue_refuses_the_excess_and_a_new_holder_cancels_the_rest(tmp_path):
    with borrow(tmp_path, STS2_RUNTIME_QUEUE_CAPACITY="2") as game, ThreadPoolExecutor(5) as pool:
        gateway, menu = game.gateway, game.gateway.decision()
        successor = gateway.leased(caller_id="another", lease_epoch=2)
        with game.frozen():
            sent = [pool.submit(gateway.dispatch, menu, menu["legal_actions"][0]) for _ in range(5)]
            replies = (done.result() for done in as_completed(sent))
            for _ in range(3):
                assert next(replies).outcome == (503, None, "runtime_queue_full")
            assert gateway.v1_probe(0).outcome == (503, None, "runtime_queue_full")
            assert gateway.ready().http == 200
            successor.reconcile("op-none")
            assert [reply.outcome for reply in replies] == [(409, "cancelled", "lease_changed")] * 2

        assert successor.state()["state_id"] == menu["state_id"]
        assert game.inputs() == []
        assert successor.act(menu, menu["legal_actions"][0]).screen == "map"


def test_a_fenced_lease_touches_nothing(game):
    holder = game.gateway.leased(lease_epoch=5)
    menu = holder.decision()
    for change in (
        {"lease_epoch": 4},
        {"lease_id": "lease-2"},
        {"caller_id": "another"},
        {"session_id": "session-2"},
        {"instance_id": "instance-2", "lease_epoch": 6},
    ):
        fenced = holder.leased(**change)
        for reply in (fenced.dispatch(menu, menu["legal_actions"][0]), fenced.v2_state()):
            assert (reply.http, reply) == (409, {"error_code": "runtime_v2_identity_fence"})
        assert fenced.v1_state().http == 200
    assert holder.state().http == 200
    assert game.inputs() == []


@pytest.mark.own_process
def test_after_a_restart_every_profile_replays_and_a_reused_id_is_a_new_operation(tmp_path):
    with launch(tmp_path) as game:
        gateway, menu = game.gateway, game.gateway.decision()
        request = gateway.seeded_request(menu["generation"], "ABC", "start")
        started = gateway.seeded_start(request)
        *_, (before, _) = play(gateway, until=("combat",))
        played = gateway.dispatch(before, before["legal_actions"][0], "op-1")
        ended = gateway.v2_end_turn("end", played["generation"])
        assert {one["status"] for one in (started, played, ended)} == {"settled"}

    def same(reply, original):
        return reply | {"correlation_id": None} == original | {"correlation_id": None}

    with launch(tmp_path) as game:
        gateway, menu = game.gateway, game.gateway.decision()
        assert menu["generation"] > ended["generation"]
        assert same(gateway.seeded_start(request), started)
        assert same(gateway.v2_end_turn("end", played["generation"]), ended)
        assert gateway.reconcile("op-1")["state_id"] == played["state_id"]
        assert game.inputs() == []

        assert gateway.dispatch(menu, menu["legal_actions"][0], "op-1").screen == "map"
        assert gateway.reconcile("op-1").screen == "map"
        assert gateway.reconcile("end").outcome == (503, "unknown", "operation_not_found")
        assert same(gateway.dispatch(before, before["legal_actions"][0], "op-1"), played)
        assert game.inputs() == SETUP[:1]


@pytest.mark.own_process
def test_a_game_with_a_damaged_journal_plays_and_with_a_newer_one_is_only_read(tmp_path):
    (journal := tmp_path / "journal-1.sqlite3").write_text("no database")
    with launch(tmp_path) as game:
        game.wait_for_log("journal_damaged")
        assert game.enter_fight().screen == "combat"
    with closing(sqlite3.connect(journal)) as database:
        database.execute("PRAGMA user_version = 99")
    with launch(tmp_path) as game:
        menu = game.gateway.decision()
        refused = game.gateway.dispatch(menu, menu["legal_actions"][0])
        assert (refused.outcome, game.inputs()) == ((503, None, "journal_too_new"), [])
