"""The MCP SDK's own client, through server and gateway to the .NET process."""

import base64
import itertools
import json
import os
import re
import signal
import subprocess
from contextlib import AsyncExitStack, ExitStack
from dataclasses import replace
from functools import partial

import anyio
import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.oauth import BearerAuth

import game_mod
from game_mod.client.address import Address
from game_mod.home.records import Announcement, running_games
from game_mod.tools import cli
from game_mod.tools.learning.bots import greedy as bot
from game_mod.tools.mcp import lease_session
from game_mod.tools.mcp.start import open_server
from game_mod.tools.mcp.tools import TOOLS
from tests.support.ascension import TOKEN
from tests.support.ports import free_port
from tests.support.relay import relay
from tests.support.servers import GAME_MOD, Caller, serve
from tests.support.shared import ROOT
from tests.support.simulated import BRISK, Game, launch
from tests.support.still import ManualHost, running
from tests.support.text_bot import TextBot
from tests.support.waiting import eventually

pytestmark = pytest.mark.anyio
START = {"character": "ironclad", "seed": "DEMO"}


@pytest.fixture
def anyio_backend():
    return "asyncio"


def over_stdio(home, *arguments, **options):
    settings = {"GAME_MOD_HOME": str(home)} | {k: v for k, v in os.environ.items() if "XDG" in k}
    command = StdioServerParameters(command=str(GAME_MOD), args=[*arguments], env=settings)
    return Client(command, **options)


def over_http(server, **options):
    return Client(server.url, auth=BearerAuth((server.home / "mcp-token").read_text()), **options)


async def use(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == ("error" in result.structured_content)
    return result.structured_content


async def names(client):
    return {tool.name for tool in (await client.list_tools()).tools}


def ending(result):
    return result.get("status"), result["error"]["code"], result["error"]["touched"]


@pytest.mark.sweep
async def test_a_whole_run_takes_one_call_for_each_decision_over_both_transports(tmp_path, capsys):
    """The demo's bot needs the JSON view. Then the text view alone must lead along the same way."""
    choices = []
    with serve(tmp_path, "mcp", "--sim") as server:
        async with over_http(server) as client:
            turn = await use(client, "start_run", **START, view="json")
            while turn["screen"] != "ending":
                state = game_mod.State.model_validate_json(json.dumps(turn["state"]))
                choices.append(bot.choose(state).id)
                on = {"state_id": turn["state_id"], "view": "json"}
                turn = await use(client, "act", action=choices[-1], **on)
                assert turn["status"] == "settled"
        assert turn["state"]["observation"]["screen"]["won"]
        assert httpx2.post(server.url, trust_env=False).status_code == 401

    entry = re.search(r'\{"mcpServers".*', (ROOT / "README.md").read_text())[0]
    entry = json.loads(entry)["mcpServers"]["sts2"]
    assert entry["command"] == GAME_MOD.name
    async with over_stdio(tmp_path, *entry["args"]) as client:
        results = [await client.call_tool("start_run", START)]
        reader = TextBot()
        for action in choices:
            reader.read(text := results[-1].content[0].text)
            assert text.startswith("settled\n")
            listed = results[-1].structured_content["actions"]
            assert sorted(x for x in reader.actions if not x.startswith("discard")) == sorted(
                x for x in listed if not x.startswith("discard")
            )
            on = {"state_id": reader.state_id, "action": action}
            results.append(await client.call_tool("act", on))
    assert "\nVictory\n" in results[-1].content[0].text
    exported = subprocess.check_output(
        [GAME_MOD, "export"], env=os.environ | {"GAME_MOD_HOME": str(tmp_path)}
    )
    assert len(exported.splitlines()) == len(results) + 1

    folder = tmp_path / "gateway/games/sim-1"
    assert running_games(folder / "home") == []
    assert cli.main(["export", "--state-dir", str(folder)]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[0])["decisions"] == len(results)

    texts = [len(one.content[0].text.encode()) for one in results]
    data = [len(json.dumps(one.structured_content, separators=(",", ":"))) for one in results]
    rows = [
        f"| {title} | {round(sum(sizes) / len(sizes))} | {max(sizes):,} |"
        for title, sizes in (("Text", texts), ("Structured content", data))
    ]
    documented = (ROOT / "docs/results.md").read_text()
    assert f"{len(results)} decisions" in documented, rows
    assert "\n".join(rows) in documented


async def test_each_tool_and_each_way_in_which_an_action_can_fail(tmp_path):
    with launch(tmp_path, replace(BRISK, faults="throw@3")) as game:
        async with over_stdio(game.home, "mcp", mode="legacy") as client:
            assert await names(client) == set(TOOLS)
            with game_mod.connect(game.url, token=TOKEN) as direct:
                assert not direct.health().lease_bound
                menu = await use(client, "state")
                assert direct.health().lease_bound
            assert ending(await use(client, "map")) == (None, "no_run", "no")
            at_map = await use(client, "start_run", **START)
            for expected, tool, arguments in [
                ("stale_generation", "act", {"state_id": menu["state_id"], "action": "x"}),
                ("stale_generation", "act", {"state_id": "boot-0:1", "action": "x"}),
                ("action_not_current", "act", {"state_id": at_map["state_id"], "action": "x\ny"}),
                ("run_exists", "start_run", START),
            ]:
                refused = await use(client, tool, **arguments)
                assert ending(refused) == ("rejected", expected, "no")
                assert refused["actions"] == at_map["actions"]
            assert ending(await use(client, "act", action=1))[1] == "invalid_request"
            with pytest.raises(MCPError, match="no_such_tool"):
                await client.call_tool("allocate")

            assert "boss" in (await use(client, "map"))["text"]
            assert (await use(client, "map", view="json"))["map"]["nodes"]
            assert (await use(client, "lookup", words="jab"))["entries"][0]["id"] == "JAB"
            (image,) = (await client.call_tool("screenshot")).content
            assert (image.type, base64.b64decode(image.data)[:4]) == ("image", b"\x89PNG")

            fight = await use(
                client, "act", state_id=at_map["state_id"], action=at_map["actions"][0]
            )
            assert fight["happened"].startswith("Happened:\n- drawn ")
            assert "Jab [1]: Deal 6 damage." in (await use(client, "cards"))["text"]
            assert (await use(client, "lookup", kind="power"))["entries"][0]["kind"] == "power"
            thrown = await use(
                client, "act", state_id=fight["state_id"], action=fight["actions"][0]
            )
            assert ending(thrown) == ("unknown", "host_action_exception", "maybe")
            id = thrown["operation_id"]
            assert f"operation_status with operation_id {id}" in thrown["error"]["remedy"]
            looked_up = await use(client, "operation_status", operation_id=id)
            assert (ending(looked_up), looked_up["screen"]) == (ending(thrown), "combat")
            assert len(game.inputs()) == 3
        with game_mod.connect(game.url, token=TOKEN) as direct:
            assert not direct.health().lease_bound


@pytest.mark.own_process
async def test_an_agent_is_told_that_a_person_has_the_controls(game, monkeypatch):
    monkeypatch.setattr("game_mod.tools.mcp.tool._DECISION_SECONDS", 0.1)
    monkeypatch.setenv("GAME_MOD_HOME", str(game.home))
    async with open_server(None, None, simulated=False) as server, Client(server) as client:
        await use(client, "state")
        at_map = await use(client, "start_run", **START)
        move = {"state_id": at_map["state_id"], "action": at_map["actions"][0]}
        game.command("key:F9")
        assert ending(await use(client, "act", **move)) == ("rejected", "person_has_controls", "no")
        assert (await use(client, "state"))["controls"] == "person"
        game.command("key:F7")
        taken = await use(client, "act", **move)
        assert (taken["status"], "controls" in taken) == ("settled", False)


async def test_the_tools_follow_the_game_build_and_both_kinds_of_client_are_told(tmp_path):
    game, told = Game(tmp_path), anyio.Event()
    settings = {"GAME_MOD_HOME": str(game.home), "STS2_RUNTIME_PORT": str(game.gateway.port)}
    patched = replace(BRISK, without="ModelDb.AllRelics")

    async def note(message):
        if getattr(message, "method", None) == "notifications/tools/list_changed":
            told.set()

    async def wait_until_told(changes):
        with anyio.fail_after(30):
            await told.wait()
            await anext(aiter(changes))

    with game.installed(), serve(game.home, "mcp") as server:
        async with (
            over_http(server, mode="legacy", message_handler=note) as old,
            over_http(server) as new,
            new.listen(tools_list_changed=True) as changes,
        ):
            assert old.server_capabilities.tools.list_changed
            assert ending(await use(new, "state")) == (None, "no_game", "no")
            assert ending(await use(new, "operation_status", operation_id="a"))[2] == "maybe"
            with game.running(patched, settings, quiet=True):
                await wait_until_told(changes)
                assert set(TOOLS) - await names(old) == {"lookup"}
                missing = (await use(new, "capabilities"))["missing"]
                assert "ModelDb:AllRelics" in missing["lookup"]
                assert ending(await use(new, "lookup"))[1] == "tool_unavailable"
                before, told = await use(new, "start_run", **START), anyio.Event()
                game.process.kill()
            with game.running(BRISK, settings, quiet=True):
                await wait_until_told(changes)
                with anyio.fail_after(30):
                    while "error" in await use(new, "lookup"):
                        await anyio.sleep(0.05)
                assert await names(new) == set(TOOLS)
                stale = await use(new, "act", state_id=before["state_id"], action="save_quit")
                assert (ending(stale)[1], stale["screen"]) == ("stale_generation", "main_menu")


@pytest.mark.sweep
async def test_through_a_shared_gateway_with_renewals_lost_replies_and_a_restart(
    tmp_path, monkeypatch
):
    """The server runs in this process, so that it can renew at a mad pace."""
    monkeypatch.setattr(lease_session, "RENEW_SECONDS", 0.02)
    port, acts = free_port(), itertools.count()

    def lose_some_replies(request):
        return "lose reply" if b"/act " in request[:80] and next(acts) % 3 == 0 else "pass"

    async def take_steps(client, turn):
        for _ in range(8):
            turn = await use(client, "act", state_id=turn["state_id"], action="end_turn")
            assert turn["status"] == "settled"
        return turn

    arena = replace(BRISK, arena=10)
    with launch(tmp_path, arena) as game, relay(port, lose_some_replies) as (url, fates):
        start_gateway = partial(serve, game.home, "gateway", port=port)
        with ExitStack() as life:
            gateway = life.enter_context(start_gateway())
            address = Address(url, gateway.token_file("player").read_text())
            async with (
                open_server(address, None, simulated=False) as server,
                Client(server) as client,
            ):
                Caller(gateway, "player").wait_for(1)
                turn = await take_steps(client, await use(client, "state"))
                life.close()
                assert ending(await use(client, "state")) == (None, "gateway_unreachable", "no")
                gateway = life.enter_context(start_gateway())
                turn = await take_steps(client, turn)
                assert len(game.inputs()) == 16
                assert fates["lose reply"] > 5

                token = ("--token-file", str(gateway.token_file("spectator")))
                async with over_stdio(
                    game.home, "mcp", "--gateway", gateway.url, *token
                ) as watcher:
                    playing = {"act", "start_run", "operation_status"}
                    assert set(TOOLS) - await names(watcher) == playing
                    missing = (await use(watcher, "capabilities"))["missing"]
                    assert all("play scope" in missing[name] for name in playing)
                    assert (await use(watcher, "state"))["state_id"] == turn["state_id"]
                    refused = await use(
                        watcher, "act", state_id=turn["state_id"], action="end_turn"
                    )
                    assert ending(refused) == (None, "tool_unavailable", "no")
            assert [one["holder"] for one in Caller(gateway, "player").instances().values()] == [
                None
            ]
    (epochs,) = (game.home / "gateway/epochs").glob("*.json")
    assert json.loads(epochs.read_text())["epoch"] > 4


async def test_an_action_whose_reply_the_gateway_lost_is_reconciled(tmp_path, monkeypatch):
    (host := ManualHost()).done.set()
    monkeypatch.setenv("GAME_MOD_HOME", str(tmp_path))
    port, lose_commands = free_port(), lambda sent: "cut reply" if sent[:4] == b"POST" else "pass"
    with running(host, home=tmp_path / "mod", port=port), relay(port, lose_commands) as (url, _):
        (record,) = running_games(tmp_path / "mod")
        announcement = Announcement(tmp_path, record.model_copy(update={"url": url}))
        async with open_server(None, None, simulated=False) as server, Client(server) as client:
            state_id = (await use(client, "state"))["state_id"]
            lost = await use(client, "act", state_id=state_id, action="end_turn")
            assert ending(lost) == ("unknown", "reply_lost", "maybe")
            found = await use(client, "operation_status", operation_id=lost["operation_id"])
        announcement.withdraw()
    assert (found["status"], found["actions"], len(host.inputs)) == ("settled", ["end_turn"], 1)


@pytest.mark.own_process
@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_server_stops_quietly_while_a_client_listens(tmp_path, mode):
    with serve(tmp_path, "mcp") as server:
        async with over_http(server, mode=mode) as client, AsyncExitStack() as stack:
            if mode != "legacy":
                await stack.enter_async_context(client.listen(tools_list_changed=True))
            assert await names(client) == set(TOOLS)
            server.process.terminate()
            assert await anyio.to_thread.run_sync(server.process.wait) == 128 + signal.SIGTERM
    assert server.final_log.endswith(f"{server.url}\n")


@pytest.mark.own_process
def test_a_signal_ends_a_server_that_waits_for_input_and_its_game_with_it(tmp_path):
    command, home = [GAME_MOD, "mcp", "--sim"], tmp_path / "gateway/games/sim-1/home"
    environment = os.environ | {"GAME_MOD_HOME": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, **pipes) as process:
        eventually(lambda: running_games(home), 0.02)
        process.terminate()
        assert (process.wait(30), process.stdout.read()) == (128 + signal.SIGTERM, b"")
    assert running_games(home) == []
