"""Hosting and joining, on each version of the game and when things go wrong."""

import socket
import time
from dataclasses import replace

import pytest

from game_mod.ingame.core.limits import Limits
from tests.support.direct import problem
from tests.support.party import (
    QUICK,
    gather,
    ids,
    party_of,
    player,
    players,
    settled,
    unused_port,
)

pytestmark = pytest.mark.several_games


@pytest.fixture(scope="module", params=["0.111", "0.114", "0.107"])
def two_games(request, tmp_path_factory):
    with players(tmp_path_factory.mktemp("connecting"), 2, api=request.param) as party:
        yield party


@pytest.fixture
def pair(two_games):
    yield two_games
    for one in two_games:
        one.go_home()


def screen_of(state):
    return state["observation"]["screen"]


def message_of(reply):
    return reply.json()["error"]["message"]


def is_listening(port):
    """Whether a game still holds a port that this test chose."""
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return True
    return False


@pytest.mark.parametrize("seed", [None, "COOP"])
def test_a_run_starts_as_it_was_set_up_and_can_be_opened_again(pair, seed):
    host, guest = pair
    gather(pair, port := unused_port(), seed=seed, ascension=3)
    assert "at ascension 3" in guest.direct.get("state", view="text")
    for one in pair:
        assert screen_of(one.offered("ready"))["ascension"] == 3
        one.take("ready")
    runs = [one.in_a_run() for one in pair]
    assert [run["ascension"] for run in runs] == [3, 3]
    assert seed is None or [run["seed"] for run in runs] == ["C00P", "C00P"]

    settled(host.post("leave"))
    assert screen_of(settled(host.post("host", port=port, saved=True)))["ascension"] == 3
    guest.until(lambda state: party_of(state) and not party_of(state)["connected"])
    settled(guest.post("rejoin"))
    for one in pair:
        one.take("ready")
    again = guest.in_a_run()
    assert (again["seed"], again["ascension"]) == (runs[0]["seed"], 3)
    assert host.direct.get("health")["unsupported"] == {}


def test_a_lost_handshake_is_tried_again(pair):
    host, guest = pair
    guest.game.command("lose-handshake")
    before = len(guest.game.inputs())
    gather(pair, unused_port())
    assert guest.game.inputs()[before:].count("join") == 2
    assert len(party_of(host.offered("ready"))["allies"]) == 1


def test_a_lobby_that_the_mod_cannot_play_is_left_at_once(pair):
    person, guest = pair
    person.game.command(f"person-hosts {(port := unused_port())} daily")
    reply = guest.post("join", port=port)
    assert problem(reply) == (409, "action_rejected", "no")
    assert "Daily" in message_of(reply)
    assert reply.json()["state"]["screen"] == "main_menu"
    person.until(lambda state: party_of(state) and party_of(state)["allies"] == [])


def test_a_join_enters_no_other_lobby_of_this_machine(tmp_path):
    options = replace(QUICK, default_port=unused_port())
    with players(tmp_path, 3, options) as (bystander, host, guest):
        settled(bystander.post("host"))
        gather([host, guest], unused_port())
        (seated,) = party_of(host.offered("ready"))["allies"]
        assert seated["id"] == party_of(guest.offered("ready"))["me"]
        assert party_of(bystander.direct.get("state"))["allies"] == []

        settled(guest.post("leave"))
        assert [x["id"] for x in party_of(settled(guest.post("join")))["allies"]] == ["player:1"]


def test_a_host_that_answers_too_late_leaves_the_guest_on_its_menu(tmp_path):
    with players(tmp_path, 2) as (host, guest):
        settled(host.post("host", port=(port := unused_port())))
        with host.game.frozen():
            reply = guest.post("join", port=port, timeout=60)
        assert problem(reply) == (409, "action_rejected", "no")
        assert reply.json()["state"]["screen"] == "main_menu"
        assert ids(settled(guest.post("join", port=port)), "ready")


def test_an_ascension_must_be_unlocked_by_all(tmp_path):
    with (
        player(tmp_path / "veteran") as veteran,
        player(tmp_path / "novice", replace(QUICK, profile="fresh")) as novice,
    ):
        reply = novice.post("host", port=(port := unused_port()), ascension=1)
        assert problem(reply) == (409, "action_rejected", "no")
        assert "up to ascension 0" in message_of(reply)
        assert (reply.json()["state"]["screen"], is_listening(port)) == ("main_menu", False)

        gather([veteran, novice], port, ascension=2)
        assert screen_of(veteran.offered("ready"))["ascension"] == 0


@pytest.mark.parametrize(
    ("route", "body", "member"),
    [
        ("host", {}, "PeerVersionInfo.LocalDefault"),
        ("host", {"seed": "A"}, "StartRunLobby.SetSeed"),
        ("host", {"ascension": 1}, "StartRunLobby.SyncAscensionChange"),
        ("join", {}, "NCharacterSelectScreen.InitializeMultiplayerAsClient"),
    ],
)
def test_a_missing_member_is_named_before_anything_listens(tmp_path, route, body, member):
    with player(tmp_path, replace(QUICK, without=member)) as one:
        inputs = one.game.inputs()
        reply = one.post(route, port=unused_port(), **body)
        assert problem(reply) == (409, "member_missing", "no")
        assert member.replace(".", ":") in message_of(reply)
        assert one.game.inputs() == inputs


def test_a_failure_while_hosting_closes_the_port(tmp_path):
    with player(tmp_path, replace(QUICK, throwing="StartRunLobby.SetSeed")) as host:
        reply = host.post("host", port=(port := unused_port()), seed="A")
        assert problem(reply)[:2] == (409, "action_rejected")
        assert not is_listening(port)
        assert party_of(host.offered("start_run")) is None


def test_a_killed_player_does_not_count_as_seated(tmp_path):
    with players(tmp_path, 2) as (host, guest):
        gather([host, guest], unused_port())
        host.offered("ready")
        guest.game.kill()
        state = host.until(lambda now: [x["connected"] for x in party_of(now)["allies"]] == [False])
        assert ids(state, "ready") == []
        assert "keeps the seat" in host.direct.get("state", view="text")


def test_an_ended_turn_that_the_game_will_not_give_back_has_no_undo(tmp_path):
    with players(tmp_path, 2, api="0.114") as party:
        gather(party, unused_port())
        for one in party:
            one.game.command("room Monster")
            one.take("ready")
        assert ids(party[0].take("end_turn")) == ["undo_end_turn", "leave"]
        party[0].take("undo_end_turn")
        party[0].game.command("final-turns")
        assert ids(party[0].take("end_turn")) == ["leave"]


def test_a_join_whose_outcome_is_unknown_is_hung_up_and_holds_no_seat(tmp_path):
    with (
        player(tmp_path / "host") as host,
        player(tmp_path / "guest", GAME_MOD_ACTION_TIMEOUT_MS="2500") as guest,
    ):
        settled(host.post("host", port=(port := unused_port())))
        with host.game.frozen():
            reply = guest.post("join", port=port)
            assert problem(reply) == (503, "settlement_deadline_exceeded", "maybe")
            assert guest.game.inputs() == ["join", "disconnect"]
        settled(guest.post("join", port=port))
        assert len(party_of(host.offered("ready"))["allies"]) == 1


def test_health_tells_of_a_lost_connection_at_once_though_nobody_reads_the_state(tmp_path):
    with player(tmp_path) as host:
        settled(host.post("host", port=unused_port()))
        time.sleep(Limits.watch_time)
        host.game.command("drop")
        time.sleep(1)  # Any request that waited for the game's notice would also make it look.
        assert host.reasons() == ["coop_disconnected"]
