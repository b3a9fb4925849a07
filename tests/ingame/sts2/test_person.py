"""A person's moves are told as the listed actions. The person's own log is the witness."""

import json
import re
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import pairwise, product

import pytest

import game_mod
from game_mod.recording import file
from game_mod.recording.export import doubts_about, find_run
from game_mod.tools.learning.bots.greedy import choose
from tests.stress import size
from tests.support.direct import Direct
from tests.support.kept import borrow
from tests.support.person import (
    AT_A_PERSONS_PACE,
    MAY_RESTORE,
    at_rest,
    connect,
    inputs_of_the_person,
    judge,
    let_the_person_play,
    listening,
    press,
    wait_until_shown,
)
from tests.support.shared import ROOT
from tests.support.simulated import BRISK
from tests.support.waiting import eventually

APIS = ("0.107", "0.111", "0.114")
STORED = ROOT / "tests/recording-5.jsonl"


def a_game_for_a_person(folder, api="0.111", **options):
    options = replace(AT_A_PERSONS_PACE, **options)
    return borrow(folder, options, api=api, GAME_MOD_SEED="", **MAY_RESTORE)


@pytest.fixture
def game(tmp_path):
    with a_game_for_a_person(tmp_path) as game:
        yield game


@pytest.fixture
def client(game):
    with connect(game) as client:
        yield client


def follow_runs(folder, runs, **options):
    """Return the verdict on each run with its recording, and how many inputs were cancelled."""
    followed, made = [], 0
    with a_game_for_a_person(folder, **options) as game, connect(game) as client:
        for _ in range(runs):
            with listening(game) as listener:
                let_the_person_play(game, client)
                verdict = judge(inputs_of_the_person(game)[made:], listener)
            made += verdict.made
            followed.append((verdict, find_run([folder], 1, with_states=False)))
        assert "callback_failed" not in game.read_log()
        return followed, len(inputs_of_the_person(game, "cancelled"))


def replay_each(folder, recordings, **options):
    """A run with a gap is replayed until there."""
    with a_game_for_a_person(folder, **options) as game, connect(game) as client:
        for number, recording in enumerate(recordings):
            file.save(recording, path := folder / f"{number}.jsonl")
            gaps = recording.header.gaps
            state = client.replay(path, until=gaps[0] - 1 if gaps else None)
            if gaps and state.screen != "ending":
                state = client.abandon_run()
            while state.screen != "main_menu":
                state = client.act(state, state.actions[0])


@pytest.mark.sweep
@pytest.mark.sized
@pytest.mark.parametrize(
    ("api", "campaign"),
    size(
        [*product(APIS, ["short"]), ("0.111", "full"), ("0.111", "rare")],
        [*product(APIS, ["short", "full", "rare"])],
    ),
)
def test_whole_runs_are_recognised_and_replay(tmp_path, api, campaign):
    runs = size(2, 20)
    followed, cancelled = follow_runs(tmp_path / "played", runs, api=api, campaign=campaign)
    recordings = [recording for _, recording in followed]
    replay_each(tmp_path / "replayed", recordings, api=api, campaign=campaign)
    whole = [one for one in recordings if not one.header.gaps]
    made = sum(verdict.made for verdict, _ in followed)
    missed = [move for verdict, _ in followed for move in verdict.missed]
    gaps = sum(len(one.header.gaps) for one in recordings)
    print(f"{api}, {campaign}: {made} moves, {len(missed)} missed, {cancelled} cancelled inputs,")
    print(f"{gaps} gaps, and {len(whole)} of {runs} runs without one, which have replayed", missed)
    assert [move for verdict, _ in followed for move in verdict.wrong] == []
    assert len(missed) <= made / 100
    assert all(recording.header.gaps for verdict, recording in followed if verdict.missed)
    assert {one.by for recording in recordings for one in recording.decisions} == {"person"}
    assert cancelled > 0
    assert whole or campaign != "short"


@pytest.mark.sweep
def test_a_first_run_is_recognised_through_its_tutorials(tmp_path):
    ((verdict, recording),), _ = follow_runs(tmp_path / "played", 1, profile="fresh")
    assert (verdict.missed, verdict.wrong) == ([], [])
    replay_each(tmp_path / "replayed", [recording], profile="fresh")


def test_a_move_is_an_event_a_line_of_the_recording_and_a_row_of_the_data_set(
    game, client, tmp_path
):
    with listening(game) as listener:
        state = let_the_person_play(game, client, 8)
        states, outcomes = listener.catch_up()
        client.act(state, state.actions[0])
    assert {(one.by, one.status) for one in outcomes} == {("person", "settled")}
    assert outcomes[-1].led_to == state.state_id
    for move, following in pairwise(outcomes):
        assert states[move.led_to].actions == states[following.acted_on].actions

    file.save(find_run([tmp_path], 1, with_states=True), path := tmp_path / "run.jsonl")
    header, *lines = map(json.loads, path.read_text().splitlines())
    assert (header["version"], "gaps" in header) == (5, False)
    rows = game_mod.read_recording(path)
    assert [one.action.id for one in rows[:-1]] == [one.action for one in outcomes]
    assert [one.by for one in rows] == ["person"] * len(outcomes) + ["program"]
    assert [one.get("by") for one in lines[: len(rows)]] == ["person"] * len(outcomes) + [None]
    assert all(one.action in one.state.actions for one in rows[1:])


def test_moves_that_nobody_followed_leave_a_gap_and_no_guess(game, client, tmp_path):
    client.start_run("ironclad", seed="A")
    state = let_the_person_play(game, client, 4)
    client.act(state, state.actions[0])
    recording = find_run([tmp_path], 1, with_states=True)
    assert (len(recording.decisions), recording.header.gaps) == (2, (2,))
    assert "before decision 2 the game moved" in next(doubts_about(recording))
    file.save(recording, path := tmp_path / "run.jsonl")
    assert [one.follows_a_gap for one in game_mod.read_recording(path)] == [False, True]


def test_a_checkpoint_of_a_persons_fight_restores_elsewhere(game, client, tmp_path):
    with listening(game):
        state = let_the_person_play(game, client, 1)
        while not (state.observation.fight and state.observation.fight.turn > 1):
            state = let_the_person_play(game, client, 1)
        point = client.checkpoint()
    assert "end_turn" in [one.action for one in point.actions]
    with borrow(tmp_path / "other", **MAY_RESTORE) as other, connect(other) as elsewhere:
        assert elsewhere.restore(point).observation.fight == state.observation.fight


def test_a_recording_of_format_5_still_opens_and_replays(client):
    header = file.read(STORED).header
    assert (header.version, header.gaps) == (5, ())
    assert Counter(one.by for one in file.read(STORED).decisions) == {"person": 12, "program": 1}
    assert client.replay(STORED).observation.run.seed == header.seed


def pumps_in_idle_frames(game):
    def pumps():
        return int(re.search(r"frame_cost_seconds_count (\d+)", direct.get("metrics"))[1])

    with Direct(game.url) as direct:
        before = pumps()
        with game.metered() as frames:
            for _ in range(100):
                game.command("thaw")  # This does nothing, and takes at least one frame.
        assert len(frames) >= 100
        return pumps() - before


def test_an_idle_frame_does_not_enter_python_unless_somebody_listens(tmp_path):
    with borrow(tmp_path, BRISK) as game, connect(game) as client:
        state = client.start_run("ironclad", seed="A")
        eventually(lambda: pumps_in_idle_frames(game) == 0)
        client.advise(state, state.actions[0], "Go.")
        press(game, "F9")
        wait_until_shown(game, "Go.")
        eventually(lambda: pumps_in_idle_frames(game) == 0)
        with listening(game):
            eventually(lambda: pumps_in_idle_frames(game) > 0)
        press(game, "F7")
        client.stop_advising()
        at_rest(client)
        eventually(lambda: pumps_in_idle_frames(game) == 0)


@pytest.mark.parametrize(
    ("unseen", "decisions", "gaps"), [(None, 3, ()), ("same run", 3, (3,)), ("other run", 2, ())]
)
def test_unseen_play_before_a_load_is_noticed(client, tmp_path, unseen, decisions, gaps):
    """The program stands for a person whom nobody follows, and its receipts are then removed."""
    state = client.act(client.start_run("ironclad", seed="A"), "save_quit")
    if unseen == "same run":
        state = client.act(state, "continue_run")
    elif unseen:
        client.abandon_run()
        state = client.start_run("ironclad", seed="B")
    while unseen and not (state.screen == "map" and state.observation.run.floor):
        state = client.act(state, choose(state))
    client.act(client.act(state, "save_quit") if unseen else state, "continue_run")
    with closing(sqlite3.connect(tmp_path / "journal-1.sqlite3")) as journal, journal:
        last = "SELECT max(number) FROM receipts"
        journal.execute(f"DELETE FROM receipts WHERE number > 2 AND number < ({last})")
    recording = find_run([tmp_path], 1, with_states=False)
    assert (len(recording.decisions), recording.header.gaps) == (decisions, gaps)
