"""Separate games finish co-op runs with random bots that act at once.

Each bot checks that no outcome is unknown, that the games do not diverge or stall, and that each
action gave its input exactly once.
"""

import threading
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace

import pytest

from tests.stress import size
from tests.support.party import (
    QUICK,
    at_once,
    gather,
    ids,
    party_of,
    play,
    player,
    players,
    settled,
    unused_port,
)

IN_ANY_RUN = {"poll ready", "poll end_turn", "poll map"}
EVERYTHING = {
    *IN_ANY_RUN,
    *(f"poll {name}" for name in ("event", "chest", "next_act")),
    *(f"{kind} on an ally" for kind in ("play_card", "use_potion", "rest")),
    "undo_end_turn",
}


def play_runs(party, runs):
    tally, port = Counter(), unused_port()
    for run in range(runs):
        gather(party, port, seed=f"RUN{len(party)}X{run}")
        tally += play(party, run)
    print(f"{len(party)} games, {runs} runs: {dict(sorted(tally.items()))}")
    assert tally["won"] + tally["lost"] == runs * len(party)
    for one in party:
        assert one.direct.get("health")["failures"] == []
        assert one.reasons() == []
        assert "Refused input" not in one.game.read_log()
    # Each action that we called overtaken is one that its own game says it cancelled.
    assert tally["overtaken"] == sum(one.game.read_log().count("Cancelled own") for one in party)
    return tally


@pytest.mark.sized
@pytest.mark.parametrize("count", size([4], [2, 4]))
def test_whole_runs(tmp_path, count):
    with players(tmp_path, count, replace(QUICK, latency_ms=5)) as party:
        assert play_runs(party, size(1, 10)).keys() >= size(IN_ANY_RUN, EVERYTHING)


OTHER_GAMES = [
    ("0.114", {"campaign": "rare"}),
    ("0.111", {"campaign": "rare"}),
    ("0.111", {"campaign": "full"}),
    ("0.111", {"profile": "fresh"}),
    ("0.111", {"latency_ms": 60}),
    ("0.111", {}),
    ("0.107", {}),
    ("0.114", {}),
    ("varied", {}),
]


@pytest.mark.sized
@pytest.mark.parametrize(("api", "options"), size(OTHER_GAMES[:1], OTHER_GAMES))
def test_a_run_of_three_in_another_game(tmp_path, api, options):
    with players(tmp_path, 3, replace(QUICK, **options), api=api) as party:
        play_runs(party, 1)


@pytest.mark.sized
def test_a_run_survives_a_killed_peer_that_rejoins(tmp_path):
    def is_in_a_later_fight(state):
        return state["screen"] == "combat" and state["observation"]["run"]["floor"] > 2

    with ExitStack() as stack:
        host, *others = stack.enter_context(players(tmp_path, size(1, 3)))
        with player(tmp_path / "doomed") as doomed:
            party, port = [host, doomed, *others], unused_port()
            gather(party, port, seed="KILL")
            play(party, "before", until=is_in_a_later_fight)
            before = doomed.until(is_in_a_later_fight)
            doomed.game.kill()

        lost = host.until(lambda state: not party_of(state)["allies"][0]["connected"])
        assert party_of(lost)["allies"][0]["id"] == party_of(before)["me"]
        assert host.reasons() == ["coop_peer_lost"]

        party[1] = stack.enter_context(player(tmp_path / "doomed"))
        settled(host.post("leave"))
        settled(host.post("host", port=port, saved=True))
        settled(party[1].post("rejoin", port=port))
        for one in others:
            one.until(lambda state: party_of(state) and not party_of(state)["connected"])
            settled(one.post("rejoin"))
        for one in party:
            one.take("ready")
        was, now = before["observation"]["run"], party[1].offered("travel")["observation"]["run"]
        assert (now["floor"], now["character"]) == (was["floor"] - 1, was["character"])
        assert [card["name"] for card in now["deck"]] == [card["name"] for card in was["deck"]]
        tally = play(party, "after")
        assert tally["won"] + tally["lost"] == len(party)


def test_an_ally_who_never_stops_does_not_starve_us(tmp_path):
    with players(tmp_path, 2) as party:
        host, guest = party
        gather(party, unused_port(), seed="COOP")
        for one in party:
            one.game.command("room Monster")
            one.take("ready")
        state, is_done = guest.offered("play_card"), threading.Event()
        # The host now changes its mind several times in each of the guest's frames.
        guest.game.command("slow-frames")

        def dither():
            turns = 0
            while not is_done.is_set() and turns < 2000:
                host.take("end_turn")
                host.take("undo_end_turn")
                turns += 1
            return turns

        def play_a_card():
            try:
                guest.until(lambda now: now["generation"] > state["generation"] + 1)
                return settled(guest.direct.act(state, ids(state, "play_card")[0], timeout=120))
            finally:
                is_done.set()

        turns, after = at_once(dither, play_a_card)
        assert 10 < turns < 2000
        assert after["observation"]["fight"]["discard"]
        assert ids(after, "end_turn")


def test_the_later_game_reports_a_divergence_with_two_arguments(tmp_path):
    with players(tmp_path, 2, replace(QUICK, faults="diverge@1"), api="0.114") as party:
        host, guest = party
        gather(party, unused_port(), seed="COOP")
        for one in party:
            one.game.command("room Monster")
            one.take("ready")
        guest.offered("end_turn")
        host.take("end_turn")
        for one in party:
            one.until(lambda state: party_of(state) and party_of(state)["diverged"])
            assert "coop_diverged" in one.reasons()


def test_the_later_games_saved_lobby_waits_for_a_player_about_whom_it_throws(tmp_path):
    with players(tmp_path, 2, api="0.114") as party:
        host, guest = party
        gather(party, port := unused_port(), seed="COOP")
        play(party, "before", until=lambda state: state["screen"] == "combat")
        settled(host.post("leave"))
        alone = party_of(settled(host.post("host", port=port, saved=True)))
        (absent,) = alone["allies"]
        assert (alone["poll"], alone["waiting_for"]) == ("ready", [alone["me"], absent["id"]])
        assert "coop_peer_lost" not in host.reasons()

        guest.until(lambda state: party_of(state) and not party_of(state)["connected"])
        settled(guest.post("rejoin"))
        for one in party:
            one.take("ready")
        host.until(lambda state: state["observation"]["run"])
