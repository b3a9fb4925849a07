"""The viewer's server with games in their own processes."""

import os
import subprocess
import threading
from contextlib import contextmanager, suppress

import httpx2
import pytest
from mcp import Client
from mcp.client.oauth import BearerAuth

import game_mod
from game_mod.home.records import running_games
from game_mod.protocol.messages import Gap, Outcome
from game_mod.recording import file
from game_mod.recording.export import find_run
from game_mod.tools.viewer import following
from game_mod.tools.viewer.recordings import Shelf
from tests.support.ascension import TOKEN
from tests.support.kept import borrow
from tests.support.person import AT_A_PERSONS_PACE, connect, let_the_person_play
from tests.support.servers import GAME_MOD, serve
from tests.support.simulated import launch
from tests.support.viewer import Spectator, address_in, games_in, play, spectating
from tests.support.waiting import eventually


@pytest.fixture
def anyio_backend():
    return "asyncio"


def notes(update):
    return [one["note"] for one in update["decisions"]]


def test_early_late_and_recorded_spectators_are_told_the_same(game, tmp_path, monkeypatch):
    used, connect = [], following.Game
    monkeypatch.setattr(
        following, "Game", lambda to, **x: used.append(to.token) or connect(to, **x)
    )
    (record,) = running_games(game.home)
    name = record.name
    with (
        game_mod.connect(game.url, token=TOKEN) as client,
        spectating(games_in(game.home)) as early,
        spectating(games_in(game.home)) as late,
    ):
        assert early.names() == [name]
        early.after(name, 0)
        state = play(client, 2)
        state = client.plan(state, ["end_turn", "end_turn"], note="a plan").state
        steps = len(early.after(name, 3)["decisions"])
        play(client, 15)
        late.after(name, 1)
        state = play(client, 15)
        file.save(find_run([tmp_path], 1, with_states=True), tmp_path / "run.jsonl")
        with spectating(Shelf(tmp_path)) as afterwards:
            recorded = afterwards.update("run.jsonl").json()
            count = len(recorded["decisions"])
            views = [afterwards.view("run.jsonl", recorded, index) for index in range(1, count)]
        assert count >= steps + 30
        assert notes(recorded)[:3] == ["reason 0", "reason 1", "a plan"]
        assert recorded["now"]["map"] == client.map().model_dump(mode="json")
        for spectator in (early, late):
            told = spectator.after(name, count)
            # A recording does not hold the main menu, in which its first decision was taken.
            assert told["decisions"][1:] == recorded["decisions"][1:]
            assert (told["outline"], told["now"]) == (recorded["outline"], recorded["now"])
            assert told["run"] == early.update(name).json()["run"] is not None
            assert [spectator.view(name, told, index) for index in range(1, count)] == views
            for secret in (record.token, record.read_token):
                assert not any(secret in one for one in spectator.received)

        as_a_page = {
            "authorization": f"Bearer {TOKEN}",
            "origin": f"http://127.0.0.1:{early.base_url.port}",
        }
        reply = httpx2.get(f"{game.url}/play/v1/state", headers=as_a_page, trust_env=False)
        assert reply.json()["error"]["code"] == "unsupported_header"
    assert set(used) == {record.read_token} != {record.token}


def test_a_scenario_on_the_same_seed_is_another_run_and_leaves_the_first_as_it_was(tmp_path):
    with (
        borrow(tmp_path, GAME_MOD_CHANGE_USER_DATA="true") as game,
        game_mod.connect(game.url, token=TOKEN) as client,
        spectating(games_in(game.home)) as spectator,
    ):
        (name,) = spectator.names()
        spectator.after(name, 0)
        play(client, 25)
        first = spectator.after(name, 25)
        client.start_scenario("ironclad", seed="DEMO", hp=5, note="anew")
        second = spectator.until(name, lambda update: notes(update) == ["anew"])
        kept = spectator.update(name, run=first["run"]).json()
    assert (kept["outline"], kept["now"]["state"]) == (first["outline"], first["now"]["state"])
    assert second["outline"]["losses"] == second["decisions"][0]["earlier"] == []
    assert [one["health"] for one in second["outline"]["floors"]] == [[5]]


def test_a_saved_run_keeps_its_id_for_a_spectator_who_came_at_the_menu(game):
    with (
        game_mod.connect(game.url, token=TOKEN) as client,
        spectating(games_in(game.home)) as early,
        spectating(games_in(game.home)) as late,
    ):
        (name,) = early.names()
        early.after(name, 0)
        client.act(play(client, 1), "save_quit")
        assert late.after(name, 0)["run"] is None
        client.act(client.decision(), "continue_run")
        play(client, 2)
        first, second = early.after(name, 5), late.after(name, 5)
        assert (second["run"], notes(second)) == (first["run"], notes(first))
        assert late.names() == [name]


@pytest.mark.parametrize("fault", ["person", "tutorial"])
def test_the_end_of_a_turn_has_its_cost_although_something_came_between(fault, tmp_path):
    with (
        borrow(tmp_path, GAME_MOD_ACTION_TIMEOUT_MS="500") as game,
        game_mod.connect(game.url, token=TOKEN) as client,
        spectating(games_in(game.home)) as spectator,
    ):
        (name,) = spectator.names()
        spectator.after(name, 0)
        before, index = play(client, 2), 2
        while not before.observation.fight.enemies[0].intents[0].damage:
            before, index = client.act(before, "end_turn"), index + 1
        game.command(fault)
        with suppress(game_mod.GameError):
            client.act(client.act(before, "end_turn"), "proceed")
        after = client.decision()
        update = spectator.until(name, lambda update: update["outline"]["losses"])
    lost = before.observation.run.hp - after.observation.run.hp
    assert [(one["index"], one["amount"]) for one in update["outline"]["losses"]] == [(index, lost)]
    assert ("unknown" in update["decisions"][index]["result"][0]["text"]) == (fault == "person")
    assert update["since"] == []


def test_the_journal_fills_the_gap_of_a_viewer_that_fell_behind(game, monkeypatch):
    connect, has_played = following.Game, threading.Event()

    class Lagging(connect):
        def events(self):
            for event in super().events():
                yield event
                if isinstance(event, Outcome) and not has_played.is_set():
                    has_played.wait()
                    yield Gap(missed=600)

    monkeypatch.setattr(following, "Game", Lagging)
    with (
        game_mod.connect(game.url, token=TOKEN) as client,
        spectating(games_in(game.home)) as spectator,
    ):
        (name,) = spectator.names()
        spectator.after(name, 0)
        play(client, 9)
        first = spectator.after(name, 1)
        client.abandon_run()
        client.start_run("ironclad", seed="DEMO")
        play(client, 3)
        has_played.set()
        assert len(spectator.until(name, lambda x: x["run"] != first["run"])["decisions"]) == 4
        whole = spectator.update(name, run=first["run"]).json()
    assert notes(whole) == [*(f"reason {number}" for number in range(9)), None]
    assert whole["outline"]["ending"]["text"].startswith("Abandoned")
    assert whole["outline"]["losses"] == [x for x in whole["outline"]["losses"] if x["index"] < 9]


@pytest.mark.own_process
def test_it_follows_a_restart_and_keeps_the_run_before(tmp_path):
    with serve(tmp_path / "home", "view") as server, Spectator(server.url) as spectator:
        assert spectator.names() == []
        assert spectator.update("game-1").json()["error"]["code"] == "no_game"
        with launch(tmp_path) as game, game_mod.connect(game.url, token=TOKEN) as client:
            (name,) = spectator.names()
            spectator.after(name, 0)
            play(client, 4)
            first = spectator.after(name, 4)
            game.kill()
        gone = spectator.until(name, lambda update: update["status"] == "disconnected")
        assert (gone["decisions"], spectator.names()) == (first["decisions"], [name])
        port = {"STS2_RUNTIME_PORT": str(game.gateway.port)}
        with launch(tmp_path, **port), game_mod.connect(game.url, token=TOKEN) as client:
            back = spectator.after(name, 4)
            assert back["since"][0]["text"] == "The game was started again."
            client.start_run("silent", seed="NEXT", note="again")
            second = spectator.until(name, lambda update: notes(update) == ["again"])
        assert second["title"] == "Silent, seed NEXT"
        assert spectator.update(name, run=first["run"]).json()["decisions"] == first["decisions"]


@pytest.mark.own_process
def test_a_simulated_game_is_private_unless_it_is_to_be_watched(capsys):
    with game_mod.simulate(), spectating(games_in()) as of_the_user:
        assert (of_the_user.names(), address_in(capsys.readouterr().err)) == ([], None)
    with game_mod.simulate(watch=True) as game:
        url = address_in(capsys.readouterr().err)
        with Spectator(url) as spectator:
            spectator.after("simulated", 0)
            play(game, 3)
            assert notes(spectator.after("simulated", 3)) == ["reason 0", "reason 1", "reason 2"]
        # Being watched gives no other program a way to act.
        assert running_games() == []


@contextmanager
def watched(folder, *arguments):
    log, environment = folder / "log", os.environ | {"GAME_MOD_HOME": str(folder)}
    with (
        log.open("w") as output,
        subprocess.Popen(
            [GAME_MOD, *arguments, "--watch"], env=environment, stdout=output, stderr=output
        ) as process,
    ):
        try:
            with Spectator(eventually(lambda: address_in(log.read_text()), 0.02)) as spectator:
                yield spectator, log
        finally:
            process.terminate()
    assert "Traceback" not in log.read_text()


@pytest.mark.own_process
def test_the_demo_can_be_watched_and_gives_its_reasons(tmp_path):
    with watched(tmp_path, "demo") as (spectator, _):
        assert "Cellar Newt has 29 health left" in notes(spectator.after("simulated", 3))[2]


@pytest.mark.own_process
@pytest.mark.anyio
async def test_an_agent_can_be_watched_and_its_notes_cross_the_gateway(tmp_path):
    with watched(tmp_path, "mcp", "--sim", "--port", "0") as (spectator, log):
        url = next(word for word in log.read_text().split() if word.endswith("/mcp"))
        async with Client(url, auth=BearerAuth((tmp_path / "mcp-token").read_text())) as client:

            async def use(tool, **arguments):
                result = await client.call_tool(tool, arguments | {"view": "json"})
                return result.structured_content["state"]

            state = await use("start_run", character="ironclad", seed="DEMO", note="start")
            action = state["actions"][0]["id"]
            state = await use("act", state_id=state["state_id"], action=action, note="one")
            await use("act", state_id=state["state_id"], actions=["end_turn"], note="plan")
        assert notes(spectator.after("sim-1", 3)) == ["start", "one", "plan"]
    with serve(tmp_path, "mcp", "--sim") as server, spectating(games_in(tmp_path)) as of_the_user:
        eventually(lambda: running_games(tmp_path / "gateway/games/sim-1/home"), 0.02)
        assert (of_the_user.names(), address_in(server.log())) == ([], None)


def test_a_persons_moves_are_shown_live_as_their_recording_shows_them(tmp_path):
    with (
        borrow(tmp_path, AT_A_PERSONS_PACE) as game,
        connect(game) as client,
        spectating(games_in(game.home)) as spectator,
    ):
        (name,) = spectator.names()
        spectator.after(name, 0)
        client.start_run("ironclad", seed="A")
        let_the_person_play(game, client, 5)
        recording = eventually(
            lambda: len((x := find_run([tmp_path], 1, with_states=True)).decisions) > 5 and x
        )
        live = spectator.after(name, len(recording.decisions))["decisions"]
    file.save(recording, tmp_path / "run.jsonl")
    with spectating(Shelf(tmp_path / "run.jsonl")) as reader:
        recorded = reader.update(reader.names()[0]).json()["decisions"]
    assert [one["label"].startswith("Person: ") for one in live[:6]] == [False] + [True] * 5
    assert [one["label"] for one in live] == [one["label"] for one in recorded]
