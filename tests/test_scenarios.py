"""Scenarios from outside the .NET process: HTTP, both clients, the command, MCP and recordings."""

import json
import re
from pathlib import Path

import anyio
import pytest
from mcp import Client

import game_mod
from game_mod.client import scenarios
from game_mod.recording import file as recordings
from game_mod.tools.mcp.start import open_server
from tests.support import documented
from tests.support.branching import play, playing, shown
from tests.support.direct import problem
from tests.support.servers import Caller, serve
from tests.support.viewer import games_in, spectating
from tests.support.waiting import eventually
from tests.test_checkpoints import direct, game, process, run, running  # noqa: F401

# ruff: noqa: F811 - fixtures are used by their names

FIGHT = {"deck": ["JAB", "JAB+", "DUCK"], "hp": 30, "encounter": "CELLAR_NEWT_NORMAL"}
FILE = 'character = "IRONCLAD"\ndeck = ["JAB", "Crème Brûlée"]\nhp = 30\n'


@pytest.fixture
def at_home(process, monkeypatch):
    monkeypatch.setenv("GAME_MOD_HOME", str(process.home))


def starts(process):
    return sum(one.startswith("start_run") for one in process.inputs())


def test_lookup_gives_the_encounters_and_events_with_their_types_and_each_cards_pool(game):
    types = {
        x.id: x.type for kind in ("encounter", "event") for x in game.lookup(kind=kind).entries
    }
    assert types.items() >= {
        ("TWO_DUST_MITES_NORMAL", "monster"),
        ("ANGRY_BOILER_ELITE", "elite"),
        ("ATTIC_KING_BOSS", "boss"),
        ("DUSTY_LIBRARY", "event"),
        ("NEOW", "ancient"),
    }
    pools = {one.id: one.pool for one in game.lookup(kind="card", limit=100).entries}
    assert (pools["STARGAZE"], pools["JAB"]) == ("regent", "colorless")


def test_a_repeat_gets_the_first_outcome_although_the_mod_drew_the_seed(tmp_path):
    with playing(tmp_path, GAME_MOD_CHANGE_USER_DATA="true", GAME_MOD_SEED="") as (process, game):
        first = game.start_scenario("ironclad", **FIGHT, operation_id="once")
        assert game.start_scenario("ironclad", **FIGHT, operation_id="once") == first
        with pytest.raises(game_mod.RefusedError, match=r"^operation_conflict"):
            game.start_scenario("ironclad", **FIGHT | {"hp": 31}, operation_id="once")
        assert starts(process) == 1
        assert game.start_scenario("ironclad").observation.run.seed != first.observation.run.seed


@pytest.mark.parametrize(
    ("given", "status", "code", "words"),
    [
        ({"deck": ["JABB"]}, 409, "invalid_scenario", 'no card "JABB". The nearest are JAB'),
        ({"deck": "JAB"}, 400, "invalid_request", "'deck' is wrong"),
        ({"deck": ["JAB"] * 201}, 400, "invalid_request", "at most 200"),
        ({"hp": 0}, 400, "invalid_request", "'hp' is wrong"),
        ({"hp": 9, "max_hp": 8}, 400, "invalid_request", "hp is above max_hp"),
        ({"event": "NEOW", "room": "shop"}, 400, "invalid_request", "give event or room"),
    ],
)
def test_a_wrong_request_is_refused_untouched(process, game, direct, given, status, code, words):
    inputs = process.inputs()
    reply = direct.call("POST", "scenario", {"character": "IRONCLAD"} | given)
    assert problem(reply) == (status, code, "no")
    assert words in reply.json()["error"]["message"]
    assert "''" not in reply.text
    assert process.inputs() == inputs


def test_the_recording_says_that_it_was_set_up_and_replays_with_a_restore(at_home, game, tmp_path):
    play(game, game.start_run("silent", seed="EARLIER"), 2)
    state = play(game, game.start_scenario("ironclad", **FIGHT, note="Try it."), 2)
    point = game.checkpoint(tmp_path / "point.json")
    play(game, state, 3)
    assert shown(game.restore(tmp_path / "point.json")) == shown(state)
    last = play(game, game.decision(), 25)
    game.export(file := tmp_path / "run.jsonl", states=True)
    header, first = map(json.loads, file.read_text().splitlines()[:2])
    scenario = {"character": "ironclad", "seed": "DEMO", "ascension": 0, **FIGHT}
    assert (header["version"], header["character"], header["scenario"]) == (3, "IRONCLAD", scenario)
    assert (first["action"], first["note"]) == ("start_scenario", "Try it.")
    assert point.scenario == game_mod.Scenario(**scenario)
    game.export(earlier := tmp_path / "earlier.jsonl", run=2)
    header, decisions, *_ = recordings.read(earlier)
    assert (header.version, header.scenario, len(decisions)) == (2, None, 3)

    with pytest.raises(game_mod.RefusedError, match=r"^run_exists"):
        game.replay(file)
    game.abandon_run()
    assert shown(game.replay(file)) == shown(last)


def test_a_run_that_begins_with_a_restore_into_a_scenario_says_so_too(at_home, game, tmp_path):
    game.start_scenario("ironclad", **FIGHT)
    point = game.checkpoint()
    game.abandon_run()
    last = play(game, game.restore(point), 2)
    game.export(file := tmp_path / "run.jsonl")
    assert recordings.read(file).header.scenario == point.scenario
    game.abandon_run()
    assert shown(game.replay(file)) == shown(last)


def test_a_spectator_sees_a_scenario_on_the_same_seed_as_another_run(process, game):
    play(game, game.start_scenario("ironclad", **FIGHT), 3)
    with spectating(games_in(process.home)) as spectator:
        (name,) = spectator.names()
        first = spectator.after(name, 4)
        game.start_scenario("ironclad", event="DUSTY_LIBRARY")
        eventually(lambda: spectator.after(name, 1)["story"] != first["story"])
        (only,) = spectator.after(name, 1)["decisions"]
        assert only["label"] == "Set up a scenario"


def test_the_async_client_sets_one_up_through_a_gateway(process, game):
    async def start(url, token):
        async with game_mod.connect_async(url, token=token) as far:
            return await far.start_scenario("defect", event="DUSTY_LIBRARY")

    with serve(process.home, "gateway") as gateway:
        Caller(gateway, "player").wait_for(1)
        state = anyio.run(start, gateway.url, gateway.token_file("player").read_text())
    assert (state.observation.run.character, state.observation.screen.id) == (
        "DEFECT",
        "DUSTY_LIBRARY",
    )


def test_the_command_sets_up_the_guides_file(game, run, tmp_path):
    page = documented.pages()["scenarios.md"]
    (file := tmp_path / "boss.toml").write_text(re.search(r"(?s)```toml\n(.*?)```", page)[1])
    code, printed = run("scenario", file)
    assert (code, game.state().observation.run.hp) == (0, 30)
    assert "Attic King" in printed
    file.write_text('character = "IRONCLAD"\ndeck = ["BIG SWNG"]')
    code, printed = run("scenario", file)
    assert code == 3
    assert re.search(r"```text\n(.*)\n", page)[1] in printed


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_any_editor_means_the_same(tmp_path, encoding):
    text = (FILE + 'seed = 42\nversion = "1"').replace("\n", "\r\n").replace(" = ", "\xa0= ")
    (file := tmp_path / "one.toml").write_bytes(text.encode(encoding))
    wanted = game_mod.Scenario(character="IRONCLAD", deck=("JAB", "Crème Brûlée"), hp=30, seed="42")
    assert scenarios.read(file) == wanted


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "character: Field required"),
        (FILE + "relic = ['X']", "Did you mean relics?"),
        ("[scenario]\n" + FILE, "outside any [table]"),
        (FILE + "hp = 4\n", "line 4"),
        (FILE.replace('"IRONCLAD"', "“IRONCLAD”"), "line 1"),
        (FILE + "potions = 'STARCH'", "potions: Input should be a valid list"),
        (FILE + "event = 'A'\nencounter = 'B'", "give encounter or event"),
        (FILE + "version = 2", "not of version 1"),
        ("#" * 2**18, "larger than 131072 bytes"),
    ],
    ids=range(9),
)
def test_a_faulty_file_names_its_fault(tmp_path, text, words):
    (file := tmp_path / "one.toml").write_text(text, encoding="utf-8")
    with pytest.raises(game_mod.RefusedError, match=r"^invalid_scenario") as caught:
        scenarios.read(file)
    assert words in str(caught.value)


def test_an_agent_sets_one_up_only_behind_the_flag(at_home, game):
    async def use_the_tools():
        async with open_server(None, None, simulated=False) as server, Client(server) as client:
            assert "start_scenario" not in {x.name for x in (await client.list_tools()).tools}
        async with (
            open_server(None, None, simulated=False, scenarios=True) as server,
            Client(server) as client,
        ):
            found = await client.call_tool("lookup", {"kind": "encounter", "words": "king"})
            (boss,) = found.structured_content["entries"]
            loose = {"character": "SILENT", "seed": 7, "hp": "9", "deck": '["JAB"]', "event": None}
            result = await client.call_tool("start_scenario", loose | {"encounter": boss["id"]})
            assert result.structured_content["status"] == "settled"

    anyio.run(use_the_tools)
    run = game.decision().observation.run
    assert (run.seed, run.hp, len(run.deck), run.room) == ("7", 9, 1, "boss")


@pytest.mark.own_process
def test_a_players_own_game_refuses(tmp_path):
    with playing(tmp_path) as (process, game):
        with pytest.raises(game_mod.RefusedError) as caught:
            game.start_scenario("ironclad")
        assert (caught.value.code, caught.value.touched) == ("user_data_not_ours", "no")
        assert process.inputs() == []


@pytest.mark.own_process
@pytest.mark.parametrize("api", ["0.107", "0.114", "varied"])
def test_a_launched_game_gives_the_same_fight_after_any_run_and_survives_the_punch_off(api):
    with game_mod.launch(1, sim=True, campaign="full", api=api) as (one,), one.connect() as game:
        fight = {"seed": "SAME", "gold": 1, "potions": ["STARCH"], "relics": ["DUMBBELL"], "hp": 99}
        first = state = game.start_scenario("silent", **fight, encounter="TWO_DUST_MITES_NORMAL")
        while state.screen == "combat":
            state = play(game, state, 1)
        again = game.start_scenario("silent", **fight, encounter="TWO_DUST_MITES_NORMAL")
        assert shown(again) == shown(first)
        state = game.start_scenario("silent", deck=["JAB+"], event="PUNCH_OFF")
        assert shown(game.restore(game.checkpoint())) == shown(state)
        assert game.start_scenario("silent", gain="GIFT_BOX").screen == "rewards"
        assert game.health().status == "ready"


def test_the_stored_checkpoint_and_recording_of_a_scenario_keep_opening(game):
    folder = Path(__file__).parent
    assert game.replay(folder / "recording-3.jsonl").observation.run.floor == 1
    assert game.restore(folder / "checkpoint-2.json").observation.fight.turn == 2
