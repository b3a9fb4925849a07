"""No route, tool or command destroys the run of `--profile played`. Its save is the witness."""

import io
import os
import subprocess
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import pytest
from mcp import Client

import game_mod
from game_mod.ingame.profiles.ascension.api import ascension_api
from game_mod.tools import cli
from game_mod.tools.mcp.start import open_server
from game_mod.tools.mcp.tools import EVERY_TOOL
from tests.support.ascension import TOKEN, Gateway
from tests.support.coop_gateway import CoopGateway
from tests.support.direct import Direct
from tests.support.information import Information, Saves
from tests.support.party import ALL, unused_port
from tests.support.ports import free_port
from tests.support.schemas import POTION, REST
from tests.support.servers import GAME_MOD, Caller, serve
from tests.support.shared import RELEASED, ROOT
from tests.support.still import ManualHost, running
from tests.support.surface import command_parsers

pytestmark = [pytest.mark.anyio, pytest.mark.own_process]
REFUSED = "user_data_not_ours"
HOW = "`change_user_data`"
CHECKPOINT = ROOT / "tests/checkpoint-1.json"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@contextmanager
def played(folder, **settings):
    port, home = free_port(), folder / "home"
    command = [GAME_MOD, "sim", "--profile=played", f"--state-dir={folder}", f"--port={port}"]
    settings |= {"GAME_MOD_HOME": str(home), "STS2_RUNTIME_TOKEN": TOKEN}
    with subprocess.Popen(
        [*command, "--time-scale=20"], env=os.environ | settings, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert any("is listening on" in line for line in process.stdout)
            with Direct(url := f"http://127.0.0.1:{port}", headers=ALL) as direct:
                direct.decision()
                save = folder / "simulated-profiles/profile1/saves/current_run.save"
                yield SimpleNamespace(url=url, port=port, home=home, direct=direct, save=save)
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def one_game(tmp_path_factory):
    with played(tmp_path_factory.mktemp("played")) as game:
        yield game


@pytest.fixture
def game(one_game, monkeypatch):
    monkeypatch.setenv("GAME_MOD_HOME", str(one_game.home))
    theirs = one_game.save.read_bytes()
    yield one_game
    assert one_game.save.read_bytes() == theirs
    one_game.direct.call("DELETE", "lease")
    assert one_game.direct.decision()["observation"]["screen"]["has_save"]


def refusal_of(reply):
    """Return the code of a reply's error. A refusal for the person's sake must say what to do."""
    error = reply.get("error") or {}
    assert error.get("code") not in (REFUSED, "run_exists") or HOW in error["remedy"]
    return error.get("code")


def walk_the_direct_api(call, routes):
    """Make the most harmful request of each route, and return the codes of the errors."""
    point = game_mod.Checkpoint.model_validate_json(CHECKPOINT.read_text()).model_dump()
    nobody = {"port": unused_port(), "overwrite": True}
    bodies = {
        "act": {"action": "abandon_run"},
        "plan": {"actions": ["abandon_run", "start_run/IRONCLAD"]},
        "run": {"character": "ironclad", "seed": "MINE"},
        "run/abandon": {},
        "scenario": {"character": "ironclad"},
        "restore": {"checkpoint": point},
        "coop/join": nobody,
        "coop/rejoin": nobody,
        "coop/host": {"port": unused_port(), "overwrite": True},
        "coop/leave": {},
    }
    assert {path for method, path in routes if method == "POST"} == set(bodies)
    for method, path in routes:
        if method != "POST" and path != "events":
            call(method, path, None)
    codes = {}
    for number, (path, body) in enumerate(bodies.items()):
        state_id = call("GET", "state", None).json()["state_id"]
        on = {"state_id": state_id} if path in ("act", "plan") else {}
        named = {"operation_id": f"op-{number}-{nobody['port']}"}
        codes[path] = refusal_of(call("POST", path, body | on | named).json())
    return codes


# The profile has no co-op save, so a lobby costs nothing. The joins find nobody at their port.
CODES = dict.fromkeys(("act", "plan", "run/abandon"), REFUSED) | {
    "run": "run_exists",
    "scenario": REFUSED,
    "restore": REFUSED,
    "coop/join": "action_rejected",
    "coop/rejoin": "action_rejected",
    "coop/host": None,
    "coop/leave": None,
}


def routes_in(document, prefix):
    paths = {path.removeprefix(prefix): one for path, one in document["paths"].items()}
    return [(x.upper(), path) for path, one in paths.items() for x in one if path[0] != "/"]


def test_the_direct_api(game):
    assert "abandon_run" not in [one["id"] for one in game.direct.decision()["actions"]]
    routes = routes_in(game.direct.get("openapi.json"), "/play/v1/")
    assert walk_the_direct_api(game.direct.call, routes) == CODES


def test_the_gateway(game):
    with serve(game.home, "gateway", "--coop") as gateway:
        caller = Caller(gateway, "player")
        caller.wait_for(1)
        caller.allocate()
        document = caller.http.get("openapi.json").json()
        routes = routes_in(document, "/gateway/v1/instances/{instance}/")
        own = {("POST", x) for x in ("renew", "release", "shutdown", "coop/peer-report")}
        assert walk_the_direct_api(caller.call, [x for x in routes if x not in own]) == CODES
        assert caller.renew().status_code == 200
        assert caller.call("POST", "release").status_code == 200
        caller.allocate()
        assert caller.call("POST", "shutdown").status_code == 200


def test_ai_ascensions_routes(game, monkeypatch):
    gateway, met, send = replace(Gateway(game.port), offer="all"), set(), Gateway.send
    monkeypatch.setattr(Gateway, "send", lambda *x, **y: met.add(x[1:3]) or send(*x, **y))
    menu = gateway.decision()
    generation = menu["generation"]

    choice = {"kind": "event_choice", "choice_id": "abandon_run"}
    abandoned = gateway.dispatch(menu, {"action_id": "abandon_run", "action": choice}, "abandon")
    started = gateway.seeded_start(gateway.seeded_request(generation, "MINE"))
    assert (abandoned.outcome, started.outcome) == (
        (409, "rejected", REFUSED),
        (409, "rejected", "run_save_exists"),
    )
    assert all(HOW in one.headers["x-game-mod-remedy"] for one in (abandoned, started))
    start = {"kind": "start_run", "character_id": "IRONCLAD"}
    assert gateway.dispatch(menu, {"action_id": "start_run/IRONCLAD", "action": start}).http == 409
    gateway.wait("abandon")
    gateway.reconcile("abandon")
    gateway.v1_probe(gateway.v1_state()["generation"])
    gateway.v2_end_turn("turn", generation)
    for profile, action in (
        (POTION, {"kind": "use_potion", "potion_id": "a", "target_id": None}),
        (REST, {"kind": "rest_option", "rest_option_id": "a"}),
    ):
        refused = gateway.expert_act(profile, menu, {"action_id": "abandon_run", "action": action})
        assert refused["status"] == "rejected"

    saves, information = Saves(gateway), Information(gateway)
    assert saves.create("new").http == 200
    assert saves.select("back", "profile:1", saves.current()["baseline"]).http == 200
    information.bind()
    information.bootstrap("card", "JAB")

    # These need a party, and the game is in none.
    routes = ascension_api(lambda _: True, {}, None).routes
    for route in routes:
        if "/coop/" in route.path or route.method == "GET" or route.only_reads:
            gateway.send(route.method, route.path.replace("{id}", "a"), b"{}" * route.has_body)
    assert CoopGateway(gateway, "peer:player:1").rejoin(generation).http != 200
    assert {(one.method, one.path.replace("{id}", "a")) for one in routes} <= met


async def test_the_mcp_tools(game):
    point = game_mod.Checkpoint.model_validate_json(CHECKPOINT.read_text())
    async with (
        open_server(
            None, None, simulated=False, coop=True, checkpoints=True, scenarios=True
        ) as server,
        Client(server) as client,
    ):

        async def use(name, **arguments):
            return (await client.call_tool(name, arguments)).structured_content or {}

        server._lease_session.checkpoints["kept"] = point
        on = {"state_id": (await use("state"))["state_id"]}
        calls = {
            "act": on | {"action": "abandon_run"},
            "wait": {"state_id": "boot-earlier:1"},
            "start_run": {"character": "ironclad"},
            "start_scenario": {"character": "ironclad"},
            "restore": {"checkpoint": "kept"},
            "join_coop": {"port": unused_port(), "overwrite": True},
            "host_coop": {"port": unused_port(), "overwrite": True},
            "operation_status": {"operation_id": "none"},
        }
        assert refusal_of(await use("act", **on, actions=["abandon_run"])) == REFUSED
        # The last is listed only for a game in a roster, and asks no game.
        names = [name for name in EVERY_TOOL if name != "coop_synchronization"]
        codes = {name: refusal_of(await use(name, **calls.get(name, {}))) for name in names}
    assert (codes["act"], codes["start_run"], codes["restore"]) == (REFUSED, "run_exists", REFUSED)
    assert codes["start_scenario"] == REFUSED
    assert (codes["host_coop"], codes["leave_coop"]) == (None, None)


def test_the_commands(game, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("a\nyes\nq\n"))
    nobody = ("--port", str(unused_port()), "--overwrite")
    (tmp_path / "mine.toml").write_text('character = "IRONCLAD"')
    refused = [
        ("scenario", "mine.toml"),
        ("act", "abandon_run"),
        ("act", "ABANDON_RUN"),
        ("act", "start_run/ironclad", "--seed=MINE"),
        ("restore", str(CHECKPOINT)),
        ("selftest", "--play"),
    ]
    harmless = [
        ("replay", str(RELEASED / "recording-2.jsonl")),
        *((name, *nobody) for name in ("join", "rejoin", "host")),
        *((name,) for name in ("leave", "state", "checkpoint", "list", "env", "manifest")),
        *((name,) for name in ("export", "play")),
        ("ready", "--timeout=0"),
        ("wait", "op-none", "--timeout=0"),
    ]
    for command in refused:
        assert cli.main(command) != 0
        assert HOW in "".join(capsys.readouterr())
    assert "run_exists" in (tmp_path / "game-mod-selftest.md").read_text()
    assert cli.main(harmless[0]) != 0
    for command in harmless[1:]:
        cli.main(command)

    tested_above = {"gateway", "mcp"}
    only_read = {"view", "watch", "doctor", "record"}
    only_advise = {"coach"}  # Advice can name no action that is forbidden, as the next test shows.
    use_no_running_game = {"demo", "sim", "launch", "evaluate", "install", "uninstall", "bundle"}
    use_no_running_game |= {"skill"}
    others = tested_above | only_read | only_advise | use_no_running_game
    assert {name for name, *_ in (*refused, *harmless)} | others == set(command_parsers())


def test_advice_cannot_put_the_loss_of_the_run_on_a_key(game):
    advice = {"state_id": game.direct.decision()["state_id"], "action": "abandon_run"}
    assert game.direct.call("PUT", "advice", advice).status_code == 409


def test_a_private_simulated_game_stands_for_a_persons_too():
    with game_mod.simulate(profile="played") as game:
        with pytest.raises(game_mod.RefusedError, match=REFUSED):
            game.abandon_run()
        # A plan's later step is told why, as its first would be.
        elsewhere = game.act(game.decision(), "switch_profile/profile:2")
        stopped = game.plan(elsewhere, ["switch_profile/profile:1", "abandon_run"]).stopped
        assert (stopped.code, game.decision().observation.screen.has_save) == (REFUSED, True)


async def test_the_game_of_an_mcp_server_stands_for_a_persons_too():
    world = {"campaign": "short", "profile": "played", "api": "0.111"}
    async with open_server(None, None, simulated=True, world=world) as server, Client(server) as ai:
        on = {"state_id": (await ai.call_tool("state", {})).structured_content["state_id"]}
        reply = await ai.call_tool("act", on | {"action": "abandon_run"})
        assert refusal_of(reply.structured_content) == REFUSED


def test_the_person_allows_it_in_the_settings_and_a_programs_run_needs_no_leave(tmp_path):
    (settings := tmp_path / "home/settings.toml").parent.mkdir()
    settings.write_text("change_user_data = true")
    with played(tmp_path) as game, game_mod.connect(game.url, token=TOKEN) as client:
        theirs = game.save.read_bytes()
        client.abandon_run()
        client.start_run("ironclad", seed="MINE")
    (copy,) = game.save.parent.glob("game-mod-copies/person/*")
    assert copy.read_bytes() == theirs

    settings.unlink()
    with played(tmp_path) as game, game_mod.connect(game.url, token=TOKEN) as client:
        client.abandon_run()
        assert not game.save.exists()


def test_a_start_with_another_profile_does_not_wipe_a_played_one(tmp_path):
    with played(tmp_path) as game:
        theirs = game.save.read_bytes()
    command = [GAME_MOD, "sim", f"--state-dir={tmp_path}", "--port=0"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (ended.returncode, game.save.read_bytes()) == (1, theirs)
    assert "Give --profile played" in ended.stderr


@pytest.mark.several_games
def test_among_several_games_a_gateway_lends_a_persons_only_by_name(game):
    with running(ManualHost(), home=game.home), serve(game.home, "gateway") as gateway:
        (caller := Caller(gateway, "player")).wait_for(2)
        theirs, token = f"game-{game.port}", gateway.token_file("player").read_text()
        with game_mod.connect(gateway.url, token=token) as first:
            first.state()
            assert caller.instances()[theirs]["holder"] is None
            with pytest.raises(game_mod.GameError, match=f"{theirs} is a person's game"):
                game_mod.connect(gateway.url, token=token).state()
        with game_mod.connect(gateway.url, token=token, instance=theirs) as named:
            assert named.state().observation.screen.has_save
