"""The commands, run as a user runs them."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from game_mod.home.records import running_games
from tests.support.ascension import TOKEN, Gateway
from tests.support.ports import free_port
from tests.support.servers import GAME_MOD
from tests.support.shared import ROOT
from tests.support.surface import command_parsers
from tests.support.waiting import eventually


@contextmanager
def sim(*arguments, **settings):
    port = free_port()
    command = [GAME_MOD, "sim", "--port", str(port), *arguments]
    with subprocess.Popen(
        command, env=os.environ | settings, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert any("is listening on" in line for line in process.stdout)
            yield process, port
        finally:
            process.terminate()


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.own_process
def test_the_demo_prints_a_line_for_each_floor_and_wins_as_the_readme_shows():
    command = [GAME_MOD, "demo"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert re.findall(r"(?m)^Floor +(\d+)", output) == [str(floor) for floor in range(1, 13)]
    assert output.splitlines()[-1].startswith("Victory")
    assert output in (ROOT / "README.md").read_text()


@pytest.mark.own_process
def test_sim_takes_its_seed_and_the_token_that_the_mod_makes(tmp_path):
    arguments = ("--seed", "ABC123", "--fps", "0", "--state-dir", tmp_path)
    with sim(*arguments, GAME_MOD_HOME=str(tmp_path)) as (_, port):
        assert Gateway(port, token=None).ready().http == 401
        gateway = Gateway(port, token=(tmp_path / "token").read_text())
        menu = gateway.decision()
        started = gateway.act(menu, menu["legal_actions"][0])
        assert started["observation"]["visible_seed"] == "ABC123"

        second = subprocess.run([GAME_MOD, "sim", "--state-dir", tmp_path], capture_output=True)
        assert (second.returncode, second.stderr.split(b":")[0]) == (1, b"state_dir_unusable")
        assert gateway.state().screen == "map"


@pytest.mark.own_process
def test_sim_takes_an_api_a_missing_member_and_a_fault():
    arguments = ("--api", "0.114", "--without", "Player.Relics", "--fault", "unknown-screen")
    with sim(*arguments, "--seed", "A", STS2_RUNTIME_TOKEN=TOKEN) as (_, port):
        gateway = Gateway(port)
        (loss,) = gateway.send("GET", "/health/report")["missing"]
        assert loss["features"] == ["coop:allies", "run.relics", "scenario:relics"]
        menu = gateway.decision()
        state = gateway.act(menu, menu["legal_actions"][0])["observation"]["state"]
        assert state["code"] == "unsupported_screen:NMinigame"


@pytest.mark.own_process
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_game_ends_with_the_command(tmp_path, ending):
    with sim(STS2_RUNTIME_TOKEN=TOKEN, TMPDIR=str(tmp_path)) as (process, port):
        assert Gateway(port).ready().http == 200
        guard, game = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        process.send_signal(ending)
        process.wait()
        eventually(lambda: is_gone(game) and is_gone(guard))
    assert bool(list(tmp_path.glob("game-mod-*"))) == (ending == signal.SIGKILL)


@pytest.mark.own_process
@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["fly"], 2, "COMMAND"),
        (["sim", "--port", "80"], 2, "from 1024 to 65535"),
        (["sim", "--fps", "-1"], 2, "from 0 to"),
        (["sim", "--seed", "a b"], 2, "letters, digits"),
        (["sim", "--fault", "gremlins"], 2, "use one of hang"),
        (["sim", "--without", "Creature.Mana"], 1, "no_such_member"),
        (["sim", "--without", "node:%Nowhere"], 1, "no_such_member"),
        (["sim", "--without", "Player.Gold()"], 1, "no_such_member"),
        (["replay", "no\x1b[2Jfile"], 1, "no\\x1b[2Jfile"),
        (["install", "--game-dir", "\x1b[2J"], 1, "\\x1b[2J"),
        (["list", "\x1b[2J"], 2, "\\x1b[2J"),
        (["sim", "--state-dir", __file__], 1, "state_dir_unusable"),
    ],
)
def test_a_mistake_gets_a_message_and_no_traceback(arguments, status, message):
    result = subprocess.run([GAME_MOD, *arguments], capture_output=True, text=True)
    assert result.returncode == status
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert "\x1b" not in result.stderr


@pytest.mark.own_process
def test_the_demo_closes_the_map_that_a_person_opens_and_plays_on():
    command = [GAME_MOD, "demo", "--fault", "person-map", "--speed", "instant"]
    assert " on floor " in subprocess.check_output(command, text=True).splitlines()[-1]


def test_the_bare_command_gives_help_and_every_option_and_example_is_sound():
    assert "usage: game-mod" in subprocess.check_output([GAME_MOD], text=True)
    for name, parser in command_parsers().items():
        for option in parser._actions:
            assert option.help, (name, option.dest)
            assert not option.help.startswith("("), (name, option.dest)
        command, again, *arguments = parser.epilog.split()[1:]
        assert (command, again) == ("game-mod", name)
        parser.parse_args(arguments)


@pytest.mark.own_process
def test_a_simulated_game_can_take_any_free_port(tmp_path):
    settings = os.environ | {"GAME_MOD_HOME": str(tmp_path)}
    with subprocess.Popen([GAME_MOD, "sim", "--port", "0"], env=settings) as process:
        try:
            eventually(lambda: running_games(tmp_path), 0.05)
            command = [GAME_MOD, "act", "start_run/ironclad", "--json"]
            assert b"choose/no" in subprocess.check_output(command, env=settings)  # about tutorials
        finally:
            process.terminate()
