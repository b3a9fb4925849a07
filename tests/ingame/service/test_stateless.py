"""A request that names no state is an operation from its arrival, and stays one across restarts."""

import socket

import pytest

import game_mod
from tests.support.ascension import TOKEN
from tests.support.direct import Direct, problem
from tests.support.party import settled, unused_port
from tests.support.simulated import launch
from tests.support.waiting import eventually


def test_it_can_be_found_and_cancelled_while_it_waits_for_a_decision(game, direct):
    with game_mod.connect(game.url, token=TOKEN) as client:
        state = client.start_run("ironclad")
        game.command("hang")
        with pytest.raises(game_mod.StillRunningError):
            client.act(state, state.actions[0], timeout=0.2)
        inputs = game.inputs()
        body = {"operation_id": "a1", "timeout": 0}
        assert direct.call("POST", "run/abandon", body).json()["status"] == "queued"
        assert direct.call("GET", "operations/a1").json()["status"] == "queued"
        assert client.cancel("a1")
        eventually(lambda: direct.get("operations/a1")["status"] == "cancelled")
        corrected = direct.call("POST", "run", body | {"character": "silent"})
        assert corrected.json().get("status") == "queued"
    assert game.inputs() == inputs


def test_a_request_that_the_game_itself_declined_leaves_its_id_free_too(game, direct):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        body = {"operation_id": "h1", "port": taken.getsockname()[1]}
        assert problem(direct.call("POST", "coop/host", body))[1] == "action_rejected"
    settled(direct.call("POST", "coop/host", body | {"port": unused_port()}))
    assert direct.get("operations/h1")["status"] == "settled"
    inputs = game.inputs()
    assert problem(direct.call("POST", "coop/host", body))[1] == "action_rejected"
    assert (
        problem(direct.call("POST", "coop/host", body | {"seed": "A"}))[1] == "operation_conflict"
    )
    assert game.inputs() == inputs


@pytest.mark.own_process
def test_a_retry_after_a_restart_does_not_abandon_the_next_run(tmp_path):
    with launch(tmp_path) as game, Direct(game.url) as direct:
        direct.call("POST", "run", {"character": "ironclad"})
        first = direct.call("POST", "run/abandon", {"operation_id": "a1"}).json()
        assert first["status"] == "settled"
    with launch(tmp_path) as game, Direct(game.url) as direct:
        direct.call("POST", "run", {"character": "silent"})
        inputs = game.inputs()
        assert direct.call("POST", "run/abandon", {"operation_id": "a1"}).json() == first
        assert game.inputs() == inputs


@pytest.mark.own_process
def test_a_retry_is_found_even_if_a_later_start_has_used_its_id_for_something_else(tmp_path):
    with launch(tmp_path) as game, Direct(game.url) as direct:
        direct.call("POST", "run", {"character": "ironclad"})
        first = direct.call("POST", "run/abandon", {"operation_id": "op-1"}).json()
    with launch(tmp_path) as game, Direct(game.url) as direct:
        direct.call("POST", "run", {"character": "silent", "operation_id": "op-1"})
        assert direct.call("POST", "run/abandon", {"operation_id": "op-1"}).json() == first
        assert len(game.inputs()) == 1


def test_a_refusal_is_told_again_to_a_retry_but_a_corrected_request_can_have_its_id(game, direct):
    abandon = {"operation_id": "a1"}
    assert problem(direct.call("POST", "run/abandon", abandon))[1] == "no_run"
    start = {"character": "wizard", "operation_id": "s1"}
    assert problem(direct.call("POST", "run", start))[1] == "unknown_character"
    started = direct.call("POST", "run", start | {"character": "silent"}).json()
    assert started["status"] == "settled"
    assert direct.get("operations/s1") == started
    assert problem(direct.call("POST", "run/abandon", abandon))[1] == "no_run"
    assert len(game.inputs()) == 1
