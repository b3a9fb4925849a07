"""Co-op by the clients, the commands and the MCP server, through a gateway to two games."""

import json
import os
import re
import subprocess
from functools import partial

import anyio
import pytest
from mcp import Client

import game_mod
from game_mod.client.address import Address
from game_mod.protocol import model
from game_mod.protocol.messages import Outcome, State
from game_mod.tools import cli
from game_mod.tools.mcp import coop_tools, tool, tools
from game_mod.tools.mcp.start import open_server
from game_mod.tools.mcp.untold import Untold
from tests.support import party
from tests.support.servers import GAME_MOD, Caller, serve

pytestmark = [pytest.mark.anyio, pytest.mark.several_games]
PAST_NEOW = ("proceed", "choose/option:GOLD:1", "proceed")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    folder = tmp_path_factory.mktemp("coop")
    with (
        party.players(folder, 2, GAME_MOD_HOME=str(folder / "home")) as players,
        serve(folder / "home", "gateway", "--coop") as gateway,
    ):
        Caller(gateway, "player").wait_for(2)
        gateway.token = gateway.token_file("player").read_text()
        gateway.host, gateway.guest = (f"game-{one.game.gateway.port}" for one in players)
        gateway.guests_game = players[1].game
        yield gateway


def first(state, start):
    return next(action for action in state.actions if action.id.startswith(start))


async def test_an_agent_is_the_teammate_of_a_bot_and_rejoins_it(gateway, monkeypatch):
    monkeypatch.setattr(tool, "_DECISION_SECONDS", 0.3)
    monkeypatch.setattr(coop_tools, "_ALLY_SECONDS", 20)
    port, address = party.unused_port(), Address(gateway.url, gateway.token)
    async with (
        game_mod.connect_async(gateway.url, token=gateway.token, instance=gateway.host) as bot,
        open_server(address, gateway.guest, simulated=False, coop=True) as server,
        Client(server) as agent,
    ):

        async def use(name, **arguments):
            result = await agent.call_tool(name, arguments)
            assert not result.is_error, result.content[0].text
            return result.structured_content | {"text": result.content[0].text}

        async def until(turn, kind):
            while not any(id.startswith(kind) for id in turn["actions"]):
                before, turn = turn, await use("wait", state_id=turn["state_id"])
                assert turn["state_id"] != before["state_id"], turn["text"]
            return turn

        async def take(turn, kind):
            turn = await until(turn, kind)
            action = next(id for id in turn["actions"] if id.startswith(kind))
            return await use("act", state_id=turn["state_id"], action=action)

        async def bot_takes(kind):
            state = await bot.decision()
            return await bot.act(state, first(state, kind))

        listed = {one.name: one.annotations for one in (await agent.list_tools()).tools}
        assert listed.keys() - tools.TOOLS.keys() == {
            "host_coop",
            "join_coop",
            "leave_coop",
            "wait",
        }
        assert [listed[name].read_only_hint for name in ("host_coop", "wait")] == [False, True]

        lobby = await bot.host(port=port, seed="DEMO", ascension=1, overwrite=True)
        assert lobby.observation.screen.ascension == 1
        turn = await take(await use("join_coop", port=port, player_id=7), "choose_character/SILENT")
        turn = await take(turn, "ready")
        assert (turn["waiting_for"], turn["actions"]) == (["player:1"], [])
        assert turn["text"].endswith("The game waits for player:1. Call wait.\n")
        await bot.ready("defect")
        for action in (*PAST_NEOW, "travel"):
            turn = await take(turn, action)
            await bot_takes(action)
        turn = await until(turn, "end_turn")

        # The ally plays while the agent thinks, and then while it waits.
        state = await bot.decision()
        card = first(state, "play_card")
        await bot.act(state, card)
        async with game_mod.connect_async(
            gateway.url, token=gateway.token_file("spectator").read_text(), instance=gateway.guest
        ) as spectator:
            seen = await spectator.state()
            with anyio.fail_after(30):
                while not any(entry.kind == "played" for entry in seen.observation.log):
                    seen = await spectator.state(after=seen)
        turn = await take(turn, "end_turn")
        assert turn["happened"].count(f"player:1 played {card.card.name}") == 1
        assert turn["waiting_for"] == ["player:1"]
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(bot_takes, "end_turn")
            turn = await use("wait", state_id=turn["state_id"])
        assert ("end_turn" in turn["actions"], "Turn 2" in turn["text"]) == (True, True)
        assert ("moved" in turn["happened"], "played" in turn["happened"]) == (True, False)
        now = (await use("state", view="json"))["state"]["observation"]
        drawn = [entry["name"] for entry in now["log"] if entry["kind"] == "drawn"]
        assert sorted(drawn) == sorted(card["name"] for card in now["fight"]["hand"])

        assert (await use("leave_coop"))["screen"] == "main_menu"
        await bot.leave()
        await bot.host(port=port, saved=True)
        turn = await take(await use("join_coop", rejoin=True), "ready")
        await bot.ready()
        while "Run: SILENT" not in turn["text"]:
            turn = await use("wait", state_id=turn["state_id"], view="full")
        await use("leave_coop")
        await bot.leave()
        assert "at ascension 5" in (await use("host_coop", port=port, ascension=5))["text"]
        await use("leave_coop")


def test_the_commands_gather_a_party_and_play_shows_the_ally(gateway, monkeypatch, capsys):
    monkeypatch.setenv("GAME_MOD_URL", gateway.url)
    monkeypatch.setenv("GAME_MOD_TOKEN", gateway.token)

    def run(instance, *arguments):
        status = cli.main([*arguments, "--instance", instance, "--json"])
        told = json.loads(capsys.readouterr().out)
        return told["error"]["code"] if status else told["screen"]

    host, guest = partial(run, gateway.host), partial(run, gateway.guest)
    port = f"--port={party.unused_port()}"
    assert guest("ready") == "no_lobby"
    assert guest("join", "127.0.0.1", port) == "action_rejected"
    assert host("host", port, "--overwrite", "--seed=DEMO", "--ascension=4") == "lobby"
    with game_mod.connect(instance=gateway.host) as game:
        assert game.state().observation.screen.ascension == 4
    assert host("ready", "nobody") == "unknown_character"
    assert host("ready", "--timeout=0") == "no_decision"
    assert guest("rejoin", "--player-id=9007199254740991") == "lobby"
    assert [guest("ready", "silent") for _ in range(2)] == ["lobby"] * 2
    assert guest("ready", "defect") == "action_not_current"
    host("ready")

    with game_mod.connect(instance=gateway.guest) as game:
        for action in (*PAST_NEOW, "travel"):
            game.act(state := game.decision(), first(state, action))
    assert [host("act", action) for action in PAST_NEOW][-1] == "map"
    command = [GAME_MOD, "play", "--instance", gateway.host]
    shown = subprocess.check_output(
        command, input="q\n", text=True, env=os.environ | {"COLUMNS": "120"}
    )
    assert "Allies, waiting for you" in shown
    assert re.search(r"Silent \(player:9007199254740991\) +■+ 60/60 +Go to", shown)
    assert (guest("leave"), host("leave"), host("leave")) == ("main_menu", "main_menu", "no_run")


async def test_an_agent_that_waits_is_told_of_a_lost_ally(gateway, monkeypatch):
    # Only the loss can end this wait before the test's time is up.
    monkeypatch.setattr(coop_tools, "_ALLY_SECONDS", 3600)
    port, address = party.unused_port(), Address(gateway.url, gateway.token)
    connect = partial(game_mod.connect, gateway.url, token=gateway.token)
    with connect(instance=gateway.host) as host, connect(instance=gateway.guest) as guest:
        host.host(port=port, seed="DEMO", overwrite=True)
        guest.join(port=port, player_id=7)
        guest.ready()
        host.ready()
        for action in (*PAST_NEOW, "travel"):
            voted = host.act(state := host.decision(), first(state, action))
    assert (voted.actions, voted.observation.party.waiting_for) == ((), ("player:7",))

    async with (
        open_server(address, gateway.host, simulated=False, coop=True) as server,
        Client(server) as agent,
    ):
        gateway.guests_game.command("drop")
        told = await agent.call_tool("wait", {"state_id": voted.state_id})
    assert "coop_peer_lost: no connection to player:7" in told.content[0].text
    assert "Call wait" not in told.content[0].text


def test_what_allies_did_is_told_once_although_each_action_of_ours_wipes_the_log():
    def state(*amounts):
        log = tuple(model.NumberChange(kind="block", target="player:2", amount=x) for x in amounts)
        group = model.Party(me="player:1", role="host", allies=())
        seen = model.Observation(
            game_version=None, run=None, fight=None, screen=model.Combat(), log=log, party=group
        )
        return State(state_id="s", generation=1, screen="combat", observation=seen, actions=())

    def told(outcome, now):
        return [entry.amount for entry in untold.take(outcome, now)]

    untold, after = Untold(), state(1, 3)
    assert told(None, state(1)) == [1]
    assert told(None, state(2, 1)) == [2]
    untold.note(state(2, 1, 1))
    done = Outcome.model_construct(status="settled", state=after, log=after.observation.log)
    assert told(done, state(1, 3, 4)) == [1, 1, 3, 4]
    assert told(None, state(1, 3, 4)) == []
