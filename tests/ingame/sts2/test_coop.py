"""Two simulated games play together, each through its own mod."""

import socket
from contextlib import contextmanager
from dataclasses import replace

import pytest

from game_mod.recording.export import find_run
from game_mod.tools.launching.user_data import remove_coop_saves
from tests.support.direct import problem
from tests.support.party import (
    at_once,
    gather,
    ids,
    party_of,
    player,
    settled,
    unused_port,
)
from tests.support.waiting import eventually

pytestmark = pytest.mark.several_games

HOST = "player:1"


@pytest.fixture(scope="module")
def two_games(tmp_path_factory):
    """The second of them has the setting `coop`."""
    folder = tmp_path_factory.mktemp("coop")
    with player(folder / "host") as host, player(folder / "guest", GAME_MOD_COOP="true") as guest:
        yield host, guest


@pytest.fixture
def pair(two_games):
    """Both games on their main menus. They go back there afterwards."""
    yield two_games
    for one in two_games:
        # A run that a person hosted would keep the next test from hosting or joining.
        remove_coop_saves(one.game.home.parent)
        one.go_home()


def start(pair, room):
    """Start a run whose first room is of this kind, and return the port."""
    gather(pair, port := unused_port(), seed="COOP")
    for one in pair:
        one.game.command(f"room {room}")
        one.take("ready")
    return port


@contextmanager
def held_back(receiver):
    """No message reaches this game inside the block."""
    receiver.game.command("latency 600000")
    try:
        yield
    finally:
        receiver.game.command("latency 0")


def begin(one, state, action):
    """Give the input for an action, and return a function that gives the outcome."""
    before = len(one.game.inputs())
    id = one.direct.act(state, action, timeout=0).json()["operation_id"]
    eventually(lambda: len(one.game.inputs()) > before)
    return lambda timeout=30: one.direct.call("GET", f"operations/{id}", timeout=timeout)


def votes(state):
    return {vote["player"]: vote["choice"] for vote in party_of(state)["votes"]}


def ally(state):
    (only,) = party_of(state)["allies"]
    return only


def first(state, start):
    return next(id for id in ids(state) if id.startswith(start))


def test_a_lobby_fills_before_its_host_can_get_ready(pair):
    (host, guest), port = pair, unused_port()
    alone = settled(host.post("host", port=port))
    assert (alone["observation"]["screen"]["seats"], ids(alone, "ready")) == (2, [])
    assert host.reasons() == []
    assert "Waiting for: 1 more to join" in host.direct.get("state", view="text")

    refused = guest.post("join", address=f"127.0.0.1:{port}").json()["error"]
    assert refused["message"] == "The address has a port in it."
    joined = settled(guest.post("join", port=port, player_id=2**52))
    assert (party_of(joined)["me"], party_of(joined)["role"]) == (f"player:{2**52}", "client")
    settled(guest.direct.act(joined, "choose_character/SILENT"))
    assert ids(guest.take("ready")) == ["unready", "leave"]
    seen = host.until(lambda state: votes(state) and ids(state, "ready"))
    assert (ally(seen)["character"], party_of(seen)["waiting_for"]) == ("SILENT", [HOST])

    assert votes(guest.take("unready")) == {}
    left = settled(guest.post("leave"))
    assert (left["screen"], party_of(left)) == ("main_menu", None)
    host.until(lambda state: party_of(state)["allies"] == [])


def test_hosting_and_joining_are_never_listed_and_fail_cleanly(pair):
    host, guest = pair
    menu, inputs = host.direct.decision(), host.game.inputs()
    assert problem(host.direct.act(menu, "host")) == (409, "action_not_current", "no")
    assert problem(host.post("host", players=5))[:2] == (400, "invalid_request")
    assert problem(host.post("leave")) == (409, "no_run", "no")
    assert host.game.inputs() == inputs

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        reply = guest.post("join", port=deaf.getsockname()[1])
        assert problem(reply) == (409, "action_rejected", "no")
        assert reply.json()["state"]["screen"] == "main_menu"
        deaf.listen()
        reply = host.post("host", port=deaf.getsockname()[1], overwrite=True)
        assert problem(reply) == (409, "action_rejected", "no")


def test_ending_a_turn_is_a_vote_that_can_be_taken_back(pair):
    host, guest = pair
    start(pair, "Monster")
    voted = guest.take("end_turn")
    me = party_of(voted)["me"]
    assert (votes(voted), party_of(voted)["waiting_for"]) == ({me: "end_turn"}, [HOST])
    assert (ids(voted), guest.reasons()) == (["undo_end_turn", "leave"], [])
    assert f"Waiting for: {HOST}" in guest.direct.get("state", view="text")
    assert ids(guest.take("undo_end_turn"), "play_card")

    # The host ends the turn while the second taking back is on its way.
    voted = guest.take("end_turn")
    with held_back(host):
        outcome = begin(guest, voted, "undo_end_turn")
        assert host.take("end_turn")["observation"]["fight"]["turn"] == 2
    assert problem(outcome()) == (200, "stale_generation", "no")
    assert guest.offered("end_turn")["observation"]["fight"]["turn"] == 2


def test_an_allys_play_neither_makes_a_state_stale_nor_proves_our_action(pair):
    host, guest = pair
    start(pair, "Monster")
    old = guest.offered("play_card")
    jab = first(old, "play_card/card:JAB")
    theirs = host.offered("play_card")
    theirs = settled(host.direct.act(theirs, first(theirs, "play_card/card:DUCK")))
    guest.until(lambda state: ally(state)["energy"] == 2)

    with held_back(host):
        outcome = begin(guest, old, jab)
        settled(host.direct.act(theirs, first(theirs, "play_card/card:JAB")))
        guest.until(lambda state: ally(state)["energy"] == 1)
        assert outcome(timeout=0.2).json()["status"] == "running"
    after = settled(outcome())["observation"]["fight"]
    assert after["energy"] == 2
    assert jab.split("/")[1] in [card["id"] for card in after["discard"]]
    # Our own action does make it stale.
    assert problem(guest.direct.act(old, "end_turn")) == (409, "stale_generation", "no")


def test_a_tutorial_of_the_next_turn_does_not_leave_a_late_action_unknown(pair):
    host, guest = pair
    start(pair, "Monster")
    voted = guest.take("end_turn")
    guest.game.command("tutorial")
    with held_back(host):
        outcome = begin(guest, voted, "undo_end_turn")
        host.take("end_turn")
    assert problem(outcome()) == (200, "stale_generation", "no")
    assert guest.offered("end_turn")["observation"]["fight"]["turn"] == 2


def test_a_tutorial_in_an_allys_play_does_not_hold_up_our_card(pair):
    host, guest = pair
    start(pair, "Monster")
    ours, theirs = guest.offered("play_card"), host.offered("play_card")
    guest.game.command("tutorial")
    with held_back(host):
        outcome = begin(guest, ours, first(ours, "play_card/card:JAB"))
        settled(host.direct.act(theirs, first(theirs, "play_card/card:DUCK")))
    after = settled(outcome())
    assert (after["screen"], after["observation"]["fight"]["energy"]) == ("combat", 2)


def test_a_plan_goes_on_past_an_allys_play_and_stops_at_a_vote(pair):
    host, guest = pair
    start(pair, "Treasure")
    guest.take("choose")
    relics = guest.offered("pick_relic")
    plan = {"state_id": relics["state_id"], "actions": [ids(relics)[0], "proceed"]}
    host.take("choose")
    host.offered("pick_relic")
    host.take("skip")
    assert votes(guest.until(votes)) == {HOST: "skip"}

    outcome = guest.direct.call("POST", "plan", plan).json()
    assert [step["status"] for step in outcome["steps"]] == ["settled", "skipped"]
    assert "the others vote too" in outcome["stopped"]["message"]
    assert len(outcome["state"]["observation"]["run"]["relics"]) == 1


def test_a_vote_settles_once_it_is_recorded_and_not_before(pair):
    host, guest = pair
    start(pair, "Ambush")
    event = guest.offered("choose")
    sneak = first(event, "choose/option:SNEAK")
    with held_back(host):
        outcome = begin(guest, event, sneak)
        assert outcome(timeout=0.2).json()["status"] == "running"
    voted = settled(outcome())
    assert (party_of(voted)["poll"], ids(voted)) == ("event", ["leave"])
    assert list(votes(host.until(votes)).values()) == [sneak]
    assert settled(host.direct.act(host.offered("choose"), sneak))["screen"] == "rewards"

    at_once(lambda: host.take("proceed"), lambda: guest.take("proceed"))
    on_the_map = host.offered("travel")
    way = ids(on_the_map, "travel")[-1]
    assert votes(settled(host.direct.act(on_the_map, way))) == {HOST: way}
    other = ids(guest.offered("travel"), "travel")[0]
    assert other != way
    arrived = settled(guest.direct.act(guest.offered("travel"), other))
    assert arrived["observation"]["run"]["floor"] == 2


def test_a_vote_that_never_arrives_is_a_stall_and_waiting_for_an_ally_is_none(pair):
    host, guest = pair
    start(pair, "Monster")
    host.take("end_turn")
    state = guest.until(lambda state: votes(state) and ids(state, "end_turn"))
    with held_back(host):
        assert begin(guest, state, "end_turn")().json()["status"] == "unknown"
        stall = guest.direct.get("health")["stalls"][-1]
        assert (
            stall["cause"] == "unproven on combat: the game has not taken the action from its queue"
        )
        assert host.direct.get("health")["stall"] is None


def test_cards_and_potions_reach_the_ally(pair):
    host, guest = pair
    start(pair, "Monster")
    help = "play_card/card:HELPING_HAND"
    while help not in " ".join(ids(state := guest.offered("end_turn"))):
        at_once(lambda: host.take("end_turn"), lambda: guest.take("end_turn"))
    action = next(one for one in state["actions"] if one["id"].startswith(help))
    assert action["label"] == f"Play Helping Hand on Ironclad ({HOST})"
    assert ally(settled(guest.direct.act(state, action["id"])))["block"] == 6

    while ally(state := guest.offered("end_turn"))["hp"] > 70 - 12:
        at_once(lambda: host.take("end_turn"), lambda: guest.take("end_turn"))
    healed = settled(guest.direct.act(state, f"use_potion/potion:CHICKEN_SOUP:1/{HOST}"))
    assert ally(healed)["hp"] == ally(state)["hp"] + 12
    assert healed["observation"]["run"]["hp"] == state["observation"]["run"]["hp"]


def test_an_allys_pet_is_seen_as_its_owner_sees_it(pair):
    host, guest = pair
    gather(pair, unused_port(), seed="COOP")
    settled(guest.direct.act(guest.offered("ready"), "choose_character/NECROBINDER"))
    for one in pair:
        one.game.command("room Monster")
        one.take("ready")
    assert ally(host.offered("end_turn"))["pets"] == []
    summon = "play_card/card:CALL_THE_CAT"
    while summon not in " ".join(ids(state := guest.offered("end_turn"))):
        at_once(lambda: host.take("end_turn"), lambda: guest.take("end_turn"))
    pets = settled(guest.direct.act(state, first(state, summon)))["observation"]["fight"]["pets"]
    seen = host.until(lambda now: ally(now)["pets"])
    assert (ally(seen)["pets"], seen["observation"]["fight"]["pets"]) == (pets, [])
    assert "pets (House Cat HP 4/4)" in host.direct.get("state", view="text")


def test_a_divergence_shows_on_both_sides_and_the_saved_run_goes_on(pair):
    host, guest = pair
    port = start(pair, "Monster")
    guest.offered("end_turn")
    guest.game.command("diverge")
    host.take("end_turn")
    dropped = guest.until(lambda state: party_of(state) and not party_of(state)["connected"])
    assert party_of(dropped)["diverged"]
    assert guest.reasons() == ["coop_diverged", "coop_disconnected"]
    seen = host.until(lambda state: not ally(state)["connected"])
    assert party_of(seen)["diverged"]
    assert host.reasons() == ["coop_diverged", "coop_peer_lost"]

    assert problem(guest.post("rejoin")) == (409, "action_rejected", "no")
    assert settled(host.post("leave"))["observation"]["screen"]["has_coop_save"]
    assert problem(host.post("host", port=port)) == (409, "run_exists", "no")
    assert ids(settled(host.post("host", port=port, saved=True))) == ["leave"]
    lobby = settled(guest.post("rejoin"))["observation"]["screen"]
    assert (lobby["saved"], lobby["seats"], guest.reasons()) == (True, 2, [])


def test_mend_is_aimed_at_the_ally(pair):
    host, guest = pair
    start(pair, "RestSite")
    state = guest.offered("rest")
    assert [id for id in ids(state) if "mend" in id] == [f"rest/mend/{HOST}"]
    assert ids(settled(guest.direct.act(state, f"rest/mend/{HOST}")), "rest") == []
    assert guest.game.inputs()[-2:] == ["click MEND", "aim"]
    assert ids(host.offered("rest"), "rest")


@pytest.mark.parametrize("has_the_setting", [False, True])
def test_a_game_that_a_person_set_up_needs_the_setting(pair, has_the_setting):
    (person, agent), port = reversed(pair) if has_the_setting else pair, unused_port()
    person.game.command(f"person-hosts {port}")
    for one in pair:
        one.game.command("room Monster")
    settled(agent.post("join", port=port))
    agent.take("ready")
    agent.take("end_turn")
    seen = person.until(lambda state: state["screen"] == "combat" and votes(state))
    assert party_of(seen)["may_act"] == has_the_setting
    if has_the_setting:
        person.take("end_turn")
    else:
        assert problem(person.post("leave")) == (409, "multiplayer_unsupported", "no")
        assert person.direct.get("state")["actions"] == []
        assert person.reasons() == ["play_blocked"]


def test_a_fallen_player_is_not_waited_for_and_the_run_is_lost_with_the_last(pair):
    host, guest = pair
    gather(pair, unused_port(), seed="COOP")
    settled(guest.direct.act(guest.offered("ready"), "choose_character/SILENT"))
    for one in pair:
        one.game.command("room Boss")
        one.take("ready")
    while ally(state := host.offered("end_turn"))["hp"]:
        assert party_of(guest.take("end_turn"))["waiting_for"] == [HOST]
        host.take("end_turn")
    assert party_of(state)["waiting_for"] == [HOST]
    fallen = guest.until(lambda now: now["actions"] and not now["observation"]["run"]["hp"])
    assert (ids(fallen), guest.reasons()) == (["leave"], [])

    while state["screen"] == "combat":
        state = host.take("end_turn")
    assert guest.offered("proceed")["observation"]["screen"]["won"] is False
    # Each now goes on alone, and a host who has gone is no trouble.
    settled(host.post("leave"))
    guest.until(lambda now: not party_of(now)["connected"])
    assert guest.reasons() == []
    assert party_of(settled(guest.post("leave"))) is None


@pytest.mark.parametrize("room", ["Monster", "RestSite"])
def test_the_gateways_profiles_give_valid_states_in_coop(pair, room):
    def check(one):
        gateway = replace(one.game.gateway, offer="all")
        state = gateway.decision()
        gateway.expert_state()
        one.direct.call("DELETE", "lease")
        return [action["action_id"] for action in state["legal_actions"]]

    gather(pair, unused_port(), seed="COOP")
    assert "leave" in check(pair[1])
    for one in pair:
        one.game.command(f"room {room}")
        one.take("ready")
    assert f"use_potion/potion:CHICKEN_SOUP:1/{HOST}" in ids(pair[1].offered("use_potion"))
    assert "leave" in check(pair[1])


def test_coop_is_no_part_of_the_recording_of_a_run_that_was_saved_before_it(pair):
    host = pair[0]
    settled(host.direct.call("POST", "run", {"character": "IRONCLAD", "seed": "ALONE"}))
    host.take("save_quit")
    start(pair, "Monster")
    settled(host.post("leave"))
    recording = find_run([host.game.inputs_file.parent.parent], 1)
    assert [one.action for one in recording.decisions] == ["start_run/IRONCLAD", "save_quit"]
    assert ids(host.direct.decision(), "continue_run")
