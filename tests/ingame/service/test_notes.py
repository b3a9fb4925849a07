"""A note travels with its action, and never decides whether the action runs."""

import json
import sqlite3
from contextlib import closing

import anyio
import pytest

import game_mod
from game_mod.protocol.messages import MOST_NOTE
from game_mod.recording import file, states
from game_mod.recording.export import find_run
from game_mod.tools import cli
from tests.ingame.service.test_plans import plan, quiet_plays
from tests.support.ascension import TOKEN
from tests.support.direct import Direct, problem
from tests.support.simulated import launch

ODD = '<b>"é" \x00\x1b[2J\n\u2028 🂡'


@pytest.mark.own_process
def test_the_first_note_stands_through_retries_and_a_restart(tmp_path):
    with launch(tmp_path) as game, Direct(game.url) as direct:
        state = direct.enter_fight()
        inputs = len(game.inputs())
        for bad in ("x" * (MOST_NOTE + 1), "\ud800", 7):
            assert problem(direct.act(state, "end_turn", note=bad)) == (
                400,
                "invalid_request",
                "no",
            )
        with direct.events() as events:
            next(events)
            first = direct.act(state, "end_turn", operation_id="a", note=ODD).json()
            event = next(one for one in events if one["event"] == "operation")
        assert (first["status"], first["note"], event["data"]["note"]) == ("settled", ODD, ODD)
        for again in ("reworded", None):
            assert direct.act(state, "end_turn", operation_id="a", note=again).json() == first
        assert len(game.inputs()) == inputs + 1

        state, longest = first["state"], "🂡" * MOST_NOTE
        actions = [quiet_plays(state)[0], "end_turn"]
        turn = plan(direct, state, *actions, operation_id="b", note=longest).json()
        assert turn["note"] == direct.get("operations/b%232")["note"] == longest
        assert plan(direct, state, *actions, operation_id="b", note="other").json() == turn
    with launch(tmp_path) as game, Direct(game.url) as direct:
        assert direct.get("operations/a")["note"] == ODD
    with closing(sqlite3.connect(tmp_path / "journal-1.sqlite3")) as journal:
        assert journal.execute("PRAGMA user_version").fetchone() == (1,)
        (without,) = journal.execute("SELECT intent FROM receipts ORDER BY number").fetchone()
    assert list(json.loads(without)) == ["state_id", "action", "wording", "profile"]


def test_a_recording_keeps_the_notes_of_each_client_and_the_states(game, tmp_path, monkeypatch):
    async def play_on(state):
        async with game_mod.connect_async(game.url, token=TOKEN) as client:
            state = await client.act(state, "end_turn", note="async act")
            return state, (await client.plan(state, ["end_turn"], note="async plan")).state

    monkeypatch.setattr(cli, "_prepare_process", lambda: None)
    monkeypatch.setenv("GAME_MOD_TOKEN", TOKEN)
    with game_mod.connect(game.url, token=TOKEN) as client:
        seen = [client.start_run("ironclad", note="start")]
        seen.append(client.act(seen[-1], seen[-1].actions[0], note=ODD))
        seen.append(client.plan(seen[-1], ["end_turn"], note="").state)
        seen += anyio.run(play_on, seen[-1])
        assert cli.main(["act", "end_turn", "--note", "typed", "--game", game.url]) == 0
        client.abandon_run(note="enough")
    file.save(find_run([tmp_path], 1, with_states=True), tmp_path / "run")
    recording = file.read(tmp_path / "run")
    notes = ["start", ODD, None, "async act", "async plan", "typed", "enough"]
    assert [one.note for one in recording.decisions] == notes
    assert list(states.unpack(recording))[:5] == seen
