"""Runs the examples in the docs of the latest release.

Only what a reader would change is changed: an address, a port, or the number of seeds. The example
for RLlib runs in tests/with_ray, and those that install or bundle the mod in tests/bundles.
"""

import json
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

import game_mod
from game_mod.home.records import running_games
from game_mod.home.settings import read_settings
from tests.examples.reader import changed, python, shell
from tests.support.ascension import TOKEN
from tests.support.documented import commands_in, read_examples
from tests.support.party import unused_port
from tests.support.servers import Caller, serve
from tests.support.shared import RELEASED
from tests.support.simulated import launch
from tests.support.surface import command_parsers
from tests.support.waiting import eventually

EXAMPLES = read_examples((RELEASED / "examples.md").read_text())
NOT_RUN_HERE = {
    "they install or bundle the mod": (
        "README.md 1",
        "engines.md 1",
        "install.md 1",
        "install.md 2",
    ),
    "they are the contributor's make targets": ("README.md 2",),
    "they need Ray or PyTorch": ("evaluate.md 3", "training.md 2", "training.md 3"),
    "they show data, and are no programs": (
        *("direct-api.md 1", "engines.md 2", "patches.md 1", "save-profiles.md 1"),
    ),
    "it is a summary of flags": ("testing.md 1",),
}


def example(name, **changes):
    return changed(EXAMPLES[name], **changes)


def test_each_example_is_run_or_has_a_reason():
    run = re.findall(r'"([\w-]+\.md \d)"', Path(__file__).read_text().partition("def example(")[2])
    excused = [name for names in NOT_RUN_HERE.values() for name in names]
    assert sorted([*set(run), *excused]) == sorted(EXAMPLES)


def test_each_command_is_still_understood():
    scripts = (text for text in EXAMPLES.values() if "[--port P]" not in text)
    commands = [command for script in scripts for command in commands_in(script)]
    assert len(commands) == 21
    for name, *arguments in commands:
        command_parsers()[name].parse_args(arguments)


def test_the_first_bot_plays_to_the_end_and_its_run_is_exported_and_replayed(running):
    assert re.search(r"\n(Won|Lost)\nstate \S+ ending\n", python(example("README.md 3")))
    export, with_states, replay, until = example("replay.md 1").splitlines()
    shell(f"{export}\nrm run.jsonl\n{with_states}")  # An export replaces no file.
    with game_mod.connect() as game:
        for command in (replay, until):
            while (state := game.decision()).screen != "main_menu":
                game.act(state, state.actions[0])
            shell(command)
        assert game.state().screen not in ("main_menu", "ending")


def test_curl_starts_a_run_and_acts(running):
    outcomes = re.findall(r"(?m)^(\w+) (start_run|travel)", shell(example("README.md 4")))
    assert outcomes == [("settled", "start_run"), ("settled", "travel")]


def test_a_game_is_reached_by_its_address(running):
    source = example("client.md 1", address=("http://127.0.0.1:15527", running.url))
    assert python(f"import game_mod\ntoken = {TOKEN!r}\n{source}print(state.screen)") == "map\n"


def test_the_manifest_is_printed(running):
    source = example("game-information.md 1") + "echo $STS2_GAME_INFORMATION_CONTENT_MANIFEST_ID"
    assert re.fullmatch(r"\S{16,}\n", shell(source))


@pytest.mark.anyio
@pytest.mark.parametrize("anyio_backend", ["asyncio"])
async def test_the_entry_for_mcp_clients_starts_a_run(tmp_path, anyio_backend):
    entry = json.loads(example("README.md 5"))["mcpServers"]["sts2"]
    environment = {"GAME_MOD_HOME": str(tmp_path / "home")}
    async with Client(StdioServerParameters(**entry, env=environment)) as client:
        result = await client.call_tool("start_run", {"character": "ironclad"})
    assert result.structured_content["status"] == "settled"


@pytest.mark.parametrize(
    ("name", "seeds", "bots"),
    [("README.md 6", 20, ["greedy", "random"]), ("evaluate.md 2", 100, ["choose", "greedy"])],
)
def test_bots_are_evaluated(name, seeds, bots):
    Path("my_bot.py").write_text(example("evaluate.md 1"))
    shell(example(name, seeds=(f"--seeds {seeds}", "--seeds 1")))
    results = map(json.loads, Path("results/results.jsonl").read_text().splitlines())
    assert sorted(one["bot"].rpartition(":")[2] for one in results) == bots


def test_a_checkpoint_is_tried_in_a_second_game():
    assert re.fullmatch(r"(.+ combat\n)+", python(example("checkpoints.md 1")))


def test_launched_games_are_reset():
    assert python(example("launch.md 2")) == "game-1 map\ngame-2 map\n"


def test_an_episode_is_played():
    assert python(example("training.md 1") + "print(terminated)") == "True\n"


@pytest.mark.parametrize("name", ["client.md 3", "testing.md 2"])
def test_a_users_tests_pass(name):
    Path("test_mine.py").write_text(example(name))
    assert " passed" in shell("pytest -p no:cacheprovider test_mine.py")


def test_two_games_meet_through_the_client_and_through_curl(tmp_path, monkeypatch):
    with launch(tmp_path / "host") as first, launch(tmp_path / "guest") as second:
        port = unused_port()
        for name, value in {"TOKEN": TOKEN, "HOST_URL": first.url, "GUEST_URL": second.url}.items():
            monkeypatch.setenv(name, value)
        with (
            game_mod.connect(first.url, token=TOKEN) as host,
            game_mod.connect(second.url, token=TOKEN) as guest,
        ):
            host.decision(), guest.decision()
            replies = shell(example("coop.md 1", port=("-d '{", f'-d \'{{"port": {port}, ')))
            assert re.findall(r'"status":"(\w+)"', replies) == ["settled", "settled"]
            guest.leave(), host.leave()

            hosting = ("host.host(", f"host.host(port={port}, ")
            joining = ('"192.168.1.20"', f'"127.0.0.1", port={port}')
            names = {"host": host, "guest": guest}
            exec(example("client.md 2", hosting=hosting, joining=joining), names)
            assert names["state"].observation.run.character == "SILENT"


@pytest.mark.parametrize("name", ["gateway.md 1", "gateway.md 2"])
def test_a_gateway_serves_two_games(name, tmp_path):
    (arguments,) = commands_in(example(name))
    with serve(tmp_path / "home", *arguments) as gateway:
        token = min(gateway.home.glob("gateway/callers/*.token"))
        assert Caller(gateway, token.stem).wait_for(2) == ["sim-1", "sim-2"]
        with game_mod.connect(gateway.url, token=token.read_text(), instance="sim-2") as game:
            game.start_run("ironclad")
            assert game.state().screen != "main_menu"


@pytest.mark.parametrize(("name", "count"), [("launch.md 1", 2), ("patches.md 2", 1)])
def test_a_command_keeps_simulated_games_until_it_is_stopped(name, count, tmp_path, monkeypatch):
    monkeypatch.setenv("STS2_RUNTIME_PORT", "0")
    command = shlex.split(example(name).splitlines()[-1], comments=True)
    with subprocess.Popen(command) as process:
        try:
            eventually(lambda: len(running_games(tmp_path / "home")) == count, 0.05)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode in (0, 130)


def test_the_settings_are_read(tmp_path):
    (tmp_path / "settings.toml").write_text(example("settings.md 1"))
    settings = read_settings({"GAME_MOD_HOME": str(tmp_path)})
    assert (settings.port, settings.setup.seed) == (15600, "ABC123")
