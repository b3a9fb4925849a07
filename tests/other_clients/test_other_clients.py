"""Clients that we did not write each play part of a run. `make test-clients` runs this."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from game_mod.tools.building.build import dotnet_build
from game_mod.tools.building.toolchain import find_dotnet
from tests.support.ascension import TOKEN
from tests.support.direct import Direct
from tests.support.servers import GAME_MOD, Caller, serve
from tests.support.still import ManualHost, running

HERE = Path(__file__).parent
DECISIONS = 30


@pytest.fixture(scope="module")
def dotnet_bot(tmp_path_factory):
    dotnet_build(HERE / "dotnet", built := tmp_path_factory.mktemp("dotnet"))
    return [find_dotnet(), built / "bin/Bot/release/Bot.dll"]


@pytest.fixture(scope="module")
def typescript(tmp_path_factory):
    """Generate the types from the servers' documents, and lint and compile the bots."""
    home = tmp_path_factory.mktemp("home")
    folder = shutil.copytree(HERE / "typescript", home / "typescript")
    with running(ManualHost()) as mod, Direct(mod.url) as direct, serve(home, "gateway") as gateway:
        for name, http in (("direct", direct.http), ("gateway", Caller(gateway, "player").http)):
            (folder / f"{name}-api.json").write_bytes(http.get("openapi.json").content)
    for command in (
        "npm ci --ignore-scripts --no-audit --no-fund",
        "npx --no -- openapi-typescript direct-api.json --output direct-api.ts",
        "npx --no -- openapi-typescript gateway-api.json --output gateway-api.ts",
        "npx --no -- tsc",
        "npx --no -- eslint --max-warnings 0",
    ):
        subprocess.run(command.split(), cwd=folder, check=True)
    return lambda name: ["node", folder / f"out/{name}.js"]


def assert_plays(game, bot, url, token):
    """The bot prints the state that it has reached, and the game's log is the witness."""
    settings = os.environ | {"GAME_MOD_HOME": str(game.home)}
    printed = subprocess.check_output([*bot, url, token, str(DECISIONS)], env=settings, text=True)
    with Direct(game.url) as direct:
        assert printed.strip() == direct.decision()["state_id"]
    assert len(game.inputs()) > DECISIONS


@contextmanager
def gateway_of(game):
    with serve(game.home, "gateway") as gateway:
        Caller(gateway, "player").wait_for(1)
        yield gateway.url, gateway.token_file("player").read_text()


def test_dotnet_plays_through_the_direct_api(game, dotnet_bot):
    assert_plays(game, dotnet_bot, game.url, TOKEN)


def test_dotnet_plays_through_a_gateway(game, dotnet_bot):
    with gateway_of(game) as address:
        assert_plays(game, dotnet_bot, *address)


def test_a_generated_client_plays_through_the_direct_api(game, typescript):
    assert_plays(game, typescript("direct"), game.url, TOKEN)


def test_a_generated_client_plays_through_a_gateway(game, typescript):
    with gateway_of(game) as address:
        assert_plays(game, typescript("gateway"), *address)


def test_the_mcp_sdk_plays_over_stdio(game, typescript):
    assert_plays(game, typescript("mcp"), GAME_MOD, "")


def test_the_mcp_sdk_plays_over_http(game, typescript):
    with serve(game.home, "mcp") as server:
        assert_plays(game, typescript("mcp"), server.url, (game.home / "mcp-token").read_text())
