"""Checkpoints from outside the .NET process: HTTP, both clients, commands, gateway, MCP, replay."""

import base64
import json
import random
from pathlib import Path

import anyio
import pytest
from mcp import Client, MCPError

import game_mod
from game_mod.client import checkpoints as files
from game_mod.protocol.admission import MAX_RESTORE_BYTES
from game_mod.protocol.checkpoints import MOST_ACTIONS, MOST_BYTES, MOST_SAVE_BYTES
from game_mod.recording import file as recordings
from game_mod.tools import cli
from game_mod.tools.mcp.start import open_server
from tests.support.ascension import TOKEN
from tests.support.branching import forged, of_two_players, packed, play, playing, shown
from tests.support.direct import Direct, problem
from tests.support.party import unused_port
from tests.support.relay import relay
from tests.support.servers import Caller, serve

STORED = Path(__file__).with_name("checkpoint-1.json")


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with playing(tmp_path_factory.mktemp("game"), GAME_MOD_CHANGE_USER_DATA="true") as both:
        yield both


@pytest.fixture
def process(running):
    return running[0]


@pytest.fixture
def game(running):
    """A client of the shared game, which is at its main menu without a saved run."""
    yield (game := running[1])
    if game.decision().observation.run:
        game.abandon_run()


@pytest.fixture
def direct(process):
    with Direct(process.url) as direct:
        yield direct


@pytest.fixture
def run(capsys, monkeypatch, process):
    monkeypatch.setattr(cli, "_prepare_process", lambda: None)
    monkeypatch.setenv("GAME_MOD_URL", process.url)
    monkeypatch.setenv("GAME_MOD_TOKEN", TOKEN)
    return lambda *words: (cli.main(list(map(str, words))), "".join(capsys.readouterr()))


def in_a_fight(game, seed="BACK"):
    """Start a run, and take three actions in its first fight."""
    state = play(game, game.start_run("ironclad", seed=seed), 4)
    assert state.screen == "combat"
    return state


def loads(process):
    return process.inputs().count("load_run")


def test_a_checkpoint_changes_nothing_and_both_clients_come_back_to_it(process, game, tmp_path):
    state, inputs = in_a_fight(game), process.inputs()
    point = game.checkpoint(tmp_path / "point.json")
    assert (game.state().state_id, process.inputs()) == (state.state_id, inputs)
    assert (point.seed, point.floor, point.screen, len(point.actions)) == ("BACK", 1, "combat", 3)
    later = play(game, state, 12)
    for given in (point, json.loads(files.to_text(point)), tmp_path / "point.json"):
        assert shown(again := game.restore(given)) == shown(state)
    assert shown(play(game, again, 12)) == shown(later)
    with pytest.raises(game_mod.StaleError):
        game.act(state, "end_turn")
    for given in (point.model_dump_json(indent=2), point.model_dump_json().encode(), {}, None):
        with pytest.raises(game_mod.RefusedError, match=r"^invalid_checkpoint.{,200}$"):
            game.restore(given)

    async def go_back(file):
        async with game_mod.connect_async(process.url, token=TOKEN, all_actions=True) as other:
            assert shown(await other.restore(point)) == shown(state)
            assert (await other.checkpoint(file)).actions == point.actions
            await other.abandon_run()
            assert shown(await other.restore(file)) == shown(state)

    for backend in ("asyncio", "trio"):
        anyio.run(go_back, tmp_path / backend, backend=backend)


def test_a_stored_checkpoint_of_format_1_restores(game):
    state = game.restore(STORED)
    assert (state.screen, state.observation.run.seed) == ("combat", "BACK")


def test_where_there_is_no_checkpoint_the_refusal_says_why(game, direct):
    assert problem(direct.call("GET", "checkpoint")) == (409, "no_run", "no")
    play(game, game.start_run("ironclad", seed="BACK", save=False), 1)
    reply = direct.call("GET", "checkpoint")
    assert problem(reply) == (409, "checkpoint_unavailable", "no")
    assert "`save`" in reply.json()["error"]["remedy"]


def test_a_spectator_gets_no_checkpoint_and_no_action_stands_for_a_restore(process, game, direct):
    state = in_a_fight(game)
    with Direct(process.url, (process.home / "read-token").read_text().strip()) as spectator:
        assert spectator.get("state")["state_id"] == state.state_id
        for method, path in (("GET", "checkpoint"), ("POST", "restore")):
            assert problem(spectator.call(method, path)) == (403, "read_only_token", "no")
    assert "restore" not in [one.kind for one in state.actions]
    assert problem(direct.act(direct.decision(), "restore"))[1:] == ("action_not_current", "no")


def test_a_bad_checkpoint_is_refused_before_the_game_is_touched(process, game, direct):
    state, point, inputs = in_a_fight(game), game.checkpoint(), process.inputs()
    good, noise = direct.get("checkpoint"), random.Random(0).randbytes(MOST_BYTES * 3 // 4)
    damaged = [
        "text",
        {},
        good | {"floor": 2},
        good | {"actions": good["actions"][:-1]},
        good | {"save": good["save"][:-8]},
        good | {"seed": "\ud800"},
        good | {"more": 1},
        {key: value for key, value in good.items() if key != "ids"},
        forged(point, save="?"),
        forged(point, save=base64.b64encode(b"not packed").decode()),
        forged(point, save=packed(b"\xff")),
        forged(point, save=packed(b" " * (MOST_SAVE_BYTES + 1))),
        forged(point, save=packed(noise)),
        forged(point, actions=good["actions"][:1] * (MOST_ACTIONS + 1)),
    ]
    cases = [
        *((one, 400, "invalid_checkpoint") for one in damaged),
        (forged(point, version=4), 400, "checkpoint_version"),
        (forged(point, projection=3), 400, "checkpoint_version"),
        (forged(point, game_version="v0.1"), 409, "foreign_checkpoint"),
        (forged(point, save=packed(b"[]")), 409, "foreign_checkpoint"),
        (of_two_players(point), 409, "foreign_checkpoint"),
        (good | {"save": "A" * MAX_RESTORE_BYTES}, 413, "malformed_request"),
    ]
    for given, status, code in cases:
        reply = direct.call("POST", "restore", {"checkpoint": given})
        assert problem(reply) == (status, code, "no"), reply.text
    stale = direct.call("POST", "restore", {"checkpoint": good, "state_id": "boot-0:1"})
    assert stale.json()["status"] != "settled"
    assert (game.state().state_id, process.inputs()) == (state.state_id, inputs)
    assert game.checkpoint() == point


def test_a_restore_runs_once_whatever_is_lost_or_repeated(process, game, direct):
    state, point, before = in_a_fight(game), game.checkpoint(), loads(process)
    fates = iter(["lose request", "lose reply", "cut reply"])

    def fate(request):
        return next(fates, "pass") if request.startswith(b"POST") else "pass"

    with (
        relay(process.gateway.port, fate) as (url, counts),
        game_mod.connect(url, token=TOKEN, all_actions=True) as far,
    ):
        first = far.restore(point, operation_id="once")
    assert (shown(first), counts["cut reply"], loads(process)) == (shown(state), 1, before + 1)

    later = play(game, first, 1)
    assert game.restore(point, operation_id="once") == first == game.wait("once")
    assert (game.state().state_id, loads(process)) == (later.state_id, before + 1)
    body = {"checkpoint": direct.get("checkpoint"), "operation_id": "once"}
    assert problem(direct.call("POST", "restore", body)) == (409, "operation_conflict", "no")


def test_a_restore_that_fails_midway_says_that_it_touched_the_game(process, game):
    state, point = in_a_fight(game), game.checkpoint()
    steps = [one.model_dump() for one in point.actions]
    steps[1]["digest"] = "0" * 32
    wrong, before = game_mod.Checkpoint(**forged(point, actions=steps)), loads(process)
    for _ in range(2):
        with pytest.raises(game_mod.UnknownOutcomeError) as caught:
            game.restore(wrong, operation_id="astray")
        assert (caught.value.code, caught.value.touched) == ("restore_differs", "yes")
    assert loads(process) == before + 1
    assert "action 2 of 3" in game.health().failures[-1]
    assert shown(game.restore(point)) == shown(state)


def test_export_and_replay_follow_restores(process, game, run, tmp_path):
    export = ("export", "--state-dir", process.home.parent, "--output")
    state, point = in_a_fight(game, "FOLLOW"), game.checkpoint()
    play(game, state, 3)
    with pytest.raises(game_mod.UnknownOutcomeError):
        game.restore(game_mod.Checkpoint(**forged(point, digest="0" * 32)))
    state = game.restore(point, note="Once more")
    while state.screen != "ending":
        state = game.act(state, "end_turn")
    last = play(game, game.restore(point), 2)
    assert run(*export, tmp_path / "whole.jsonl", "--states") == (0, "")
    # A restore from the main menu begins a recording of its own.
    game.abandon_run()
    branch = game.act(game.restore(point), "end_turn")
    assert run(*export, tmp_path / "branch.jsonl") == (0, "")

    restores = [x for x in recordings.read(tmp_path / "whole.jsonl").decisions if x.checkpoint]
    assert [(x.checkpoint, x.note) for x in restores] == [(point, "Once more"), (point, None)]
    with pytest.raises(game_mod.RefusedError, match=r"^run_exists"):
        game.replay(tmp_path / "branch.jsonl")
    for name, end in (("whole", last), ("branch", branch)):
        game.abandon_run()
        assert shown(game.replay(tmp_path / f"{name}.jsonl"))[0] == shown(end)[0]


def test_the_commands_keep_a_decision_and_go_back_to_it(process, game, run, tmp_path):
    file, printed = tmp_path / "point.json", tmp_path / "printed.json"
    status, output = run("checkpoint", "--output", file)
    assert (status, output.partition(":")[0], file.exists()) == (3, "no_run", False)
    state = in_a_fight(game)
    assert run("checkpoint", "--output", file) == (0, "")
    kept = file.read_text()
    assert run("checkpoint") == (0, kept)
    assert "is a checkpoint. Give it to `game-mod restore`" in run("replay", file)[1]
    play(game, state, 2)
    status, output = run("checkpoint", "--output", file)
    assert (status, output.partition(":")[0], file.read_text()) == (1, "cannot_write", kept)

    # This is how PowerShell saves what a command prints.
    printed.write_text(json.dumps(json.loads(kept), indent=4), encoding="utf-16", newline="\r\n")
    status, output = run("restore", printed, "--json")
    again = game_mod.State.model_validate_json(output)
    assert (status, again.observation) == (0, state.observation)
    status, output = run("restore", file)
    assert (status, output.split()[2]) == (0, "combat")

    inputs = process.inputs()
    for content in ("", kept[:-20], kept * 2, "[" * 100_000, " " * 5 * MOST_BYTES + kept, None):
        file.unlink() if content is None else file.write_text(content)
        status, output = run("restore", file)
        assert (status, output.partition(":")[0]) == (3, "invalid_checkpoint")
    assert process.inputs() == inputs


def test_through_a_gateway_only_the_leases_holder_takes_and_restores(process, game):
    state, point = in_a_fight(game), game.checkpoint()
    # A real save makes a request larger than any other may be.
    padded = point.save_text() + "".join(random.Random(0).choices(" \t\n\r", k=100_000))
    large = game_mod.Checkpoint(**forged(point, save=packed(padded.encode())))
    assert len(files.to_text(large)) > 32_768
    with serve(process.home, "gateway") as gateway:
        player, spectator = Caller(gateway, "player"), Caller(gateway, "spectator")
        (id,) = player.wait_for(1)
        assert spectator.call("GET", "checkpoint", on=id).status_code == 403
        assert player.call("GET", "checkpoint", on=id).status_code in (400, 409)
        token = gateway.token_file("player").read_text()
        with game_mod.connect(gateway.url, token=token, all_actions=True) as far:
            assert far.checkpoint() == point
            play(far, state, 2)
            with pytest.raises(game_mod.RefusedError, match=r"^lease_held"):
                game.restore(point)
            assert shown(far.restore(large)) == shown(state)
            with pytest.raises(game_mod.RefusedError, match=r"^invalid_checkpoint"):
                far.restore(point.model_copy(update={"floor": 9}))


def test_an_agent_goes_back_only_behind_the_flag_and_never_sees_the_save(
    process, game, monkeypatch
):
    state = in_a_fight(game)
    monkeypatch.setenv("GAME_MOD_HOME", str(process.home))

    async def use_the_tools():
        async with open_server(None, None, simulated=False) as server, Client(server) as client:
            assert not {"checkpoint", "restore"} & {
                x.name for x in (await client.list_tools()).tools
            }
            with pytest.raises(MCPError, match="no_such_tool"):
                await client.call_tool("checkpoint", {})
        async with (
            open_server(None, None, simulated=False, checkpoints=True) as server,
            Client(server) as client,
        ):
            assert {"checkpoint", "restore"} <= {x.name for x in (await client.list_tools()).tools}
            before = (await client.call_tool("state", {})).structured_content
            kept = await client.call_tool("checkpoint", {})
            assert len(kept.model_dump_json()) < 500
            await client.call_tool("act", {"state_id": before["state_id"], "action": "end_turn"})
            wrong = await client.call_tool("restore", {"checkpoint": "floor-1"})
            assert wrong.structured_content["error"]["code"] == "no_such_checkpoint"
            back = (await client.call_tool("restore", kept.structured_content)).structured_content
            assert (back["status"], back["actions"]) == ("settled", before["actions"])
            assert back["future"].startswith("Draws and dice will repeat")

            async def next_hand(**more):
                back = await client.call_tool("restore", kept.structured_content | more)
                now = back.structured_content
                assert back.content[0].text.splitlines()[:2] == ["settled", now["future"]]
                assert now["actions"] == before["actions"]
                assert ("reshuffle" in now["future"]) == bool(more)
                await client.call_tool("act", {"state_id": now["state_id"], "action": "end_turn"})
                return tuple(card.id for card in game.state().observation.fight.hand)

            dealt = [await next_hand(reshuffle=number) for number in (0, 1, 2, 0)]
            assert (dealt[0] == dealt[3], len(set(dealt)) > 1) == (True, True)
            assert await next_hand() == await next_hand()
            await client.call_tool("restore", kept.structured_content)

    anyio.run(use_the_tools)
    assert shown(game.decision()) == shown(state)


@pytest.mark.own_process
def test_a_players_own_game_gives_checkpoints_but_restores_none(tmp_path):
    with playing(tmp_path) as (process, game):
        state, point, inputs = in_a_fight(game), game.checkpoint(), process.inputs()
        with pytest.raises(game_mod.RefusedError) as caught:
            game.restore(point)
        assert (caught.value.code, caught.value.touched) == ("user_data_not_ours", "no")
        assert (game.state().state_id, process.inputs()) == (state.state_id, inputs)


@pytest.mark.own_process
def test_a_game_without_waits_is_restored_into_the_event_that_needs_them(tmp_path):
    settings = {"GAME_MOD_CHANGE_USER_DATA": "true", "GAME_MOD_SPEED": "instant"}
    with playing(tmp_path, "full", **settings) as (process, game):
        state = game.start_run("ironclad", seed="BACK")
        process.command("room PunchOff")
        state, point = play(game, state, 1), game.checkpoint()
        assert state.observation.screen.id == "PUNCH_OFF"
        game.abandon_run()
        in_a_fight(game)
        assert shown(game.restore(point), with_log=False) == shown(state, with_log=False)


@pytest.mark.several_games
def test_a_co_op_run_gives_and_takes_no_checkpoint(tmp_path):
    with (
        playing(tmp_path / "host", GAME_MOD_CHANGE_USER_DATA="true") as (process, host),
        playing(tmp_path / "guest") as (_, guest),
    ):
        host.host(port=(port := unused_port()), players=2)
        with pytest.raises(game_mod.RefusedError, match=r"^action_not_current"):
            host.restore(STORED)
        guest.join("127.0.0.1", port=port)
        guest.ready("silent")
        host.ready("ironclad")
        assert host.decision().observation.run.multiplayer
        with pytest.raises(game_mod.RefusedError, match=r"^multiplayer_unsupported"):
            host.checkpoint()
        with pytest.raises(game_mod.RefusedError, match=r"^action_not_current"):
            host.restore(STORED)
        assert "clean_up" not in process.inputs()


@pytest.mark.own_process
@pytest.mark.parametrize("api", ["0.107", "0.114", "varied"])
def test_each_version_of_the_games_api_restores(tmp_path, api):
    with playing(tmp_path, api=api, GAME_MOD_CHANGE_USER_DATA="true") as (_, game):
        # The stored save holds enum numbers, which mean other things in the varied build.
        first = in_a_fight(game) if api == "varied" else game.restore(STORED)
        state, point = play(game, first, 1), game.checkpoint()
        play(game, state, 1)
        assert shown(game.restore(point)) == shown(state)
        if api == "0.107":
            with pytest.raises(game_mod.RefusedError, match=r"^member_missing.*ToSerializable"):
                game.restore(point, reshuffle=1)
            assert game.health().status == "ready"
        else:
            assert shown(game.restore(point, reshuffle=1)) == shown(state)
