"""Launched games as processes. An installed simulator stands in for the real game."""

import json
import os
import random
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

import game_mod
from game_mod.home.records import running_games
from game_mod.protocol.projection import digest
from game_mod.tools.building.platforms import LINUX, MOD_ID
from tests.support.machine import consent, make_game_folder
from tests.support.servers import GAME_MOD, Caller, serve
from tests.support.waiting import eventually


@pytest.fixture
def players_data(user):
    consent(data := user / ".local/share/SlayTheSpire2")
    (data / "steam/76561198000000001/progress.save").write_text("a hundred hours")
    return data


def contents(folder):
    return {one: one.is_file() and one.read_bytes() for one in folder.rglob("*")}


def replace_executable(folder, script):
    (executable := folder / "SlayTheSpire2").write_text(f"#!/bin/sh\n{script}\n")
    executable.chmod(0o755)


def is_running(pid):
    """An orphan that has ended stays a zombie where nothing reaps it, as in a container."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def play(launched, decisions=40):
    """Play the start of one seed at random, through at least one won fight."""
    chance, history = random.Random(1), []
    with launched.reset() as game:
        state = game.start_run("ironclad", seed="A")
        for _ in range(decisions):
            history.append(digest(state.observation, [one.id for one in state.actions]))
            state = game.act(state, chance.choice(state.actions))
        assert state.observation.run.floor > 1
    return history


@contextmanager
def launcher(*arguments):
    command = [GAME_MOD, "launch", "--json", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            yield process, lambda: json.loads(process.stdout.readline() or process.stderr.read())
        finally:
            process.terminate()


def test_games_have_their_own_user_data_and_one_run_for_a_seed(
    installed, players_data, user, monkeypatch
):
    # Neither of these may reach a launched game.
    monkeypatch.setenv("XDG_DATA_HOME", str(players_data.parent))
    monkeypatch.setenv("GAME_MOD_ASCENSION", "5")
    before = contents(user), contents(installed)
    with game_mod.launch(2) as (one, other):
        assert running_games() == []
        for launched in (one, other):
            with launched.connect() as game:
                assert len(game.decision().observation.screen.characters) == 5
                assert (game.health().status, game.health().tuning.speed) == ("ready", "instant")
                with pytest.raises(game_mod.GameError, match="headless"):
                    game.screenshot()
            assert (launched.folder / "user-data/SlayTheSpire2/simulated-profiles").is_dir()
        assert play(one) == play(other) == play(one)
        pids = {one.pid, other.pid}
    assert (len(pids), any(map(is_running, pids)), one.folder.exists()) == (2, False, False)
    assert (contents(user), contents(installed)) == before
    with pytest.raises(game_mod.ToolError, match="game_stopped"):
        one.connect()


def test_a_game_that_misses_its_user_data_is_not_played(installed, players_data, user):
    (players_data / "default/1").mkdir(parents=True)
    settings = {"schema_version": 8, "mod_settings": {"mods_enabled": True}}
    (players_data / "default/1/settings.save").write_text(json.dumps(settings))
    (installed / "SlayTheSpire2").rename(installed / "game")
    replace_executable(installed, f'XDG_DATA_HOME="{players_data.parent}" exec ./game "$@"')
    before = contents(players_data)
    with pytest.raises(game_mod.ToolError, match="user_data_not_ours"), game_mod.launch():
        pass
    assert before.items() <= contents(players_data).items()


def test_after_a_crash_the_game_is_back_and_plays_the_same_run(tmp_path):
    with game_mod.launch(sim=True, faults="crash@70", folder=tmp_path) as (launched,):
        first, pid = play(launched), launched.pid
        with pytest.raises(game_mod.GameError):
            play(launched)
        assert play(launched) == first
        assert (launched.restarts, is_running(pid)) == (1, False)
    assert "A fault was switched on" in (tmp_path / "game-1/logs/godot.previous.log").read_text()


@pytest.mark.parametrize("how", ["frames", "process"])
def test_a_game_that_hangs_is_restarted(how, caplog):
    # The game's first input is the profile's reset, which switches the tutorials off.
    with game_mod.launch(sim=True, faults="freeze@2", hang_seconds=2) as (launched,):
        pid = launched.pid
        if how == "process":
            os.kill(pid, signal.SIGSTOP)
        else:
            with launched.connect() as game, pytest.raises(game_mod.GameError):
                game.start_run("ironclad", seed="A")
        eventually(lambda: launched.restarts, 0.05)
        with launched.connect() as game:
            assert game.decision().screen == "main_menu"
        assert not is_running(pid)
    assert "it ran no frame for 2 s" in caplog.text


def test_a_reset_gets_out_of_an_action_that_never_ends():
    with game_mod.launch(sim=True, faults="hang@3") as (launched,):
        with launched.reset() as game:
            state = game.start_run("ironclad", seed="A")
            with pytest.raises(game_mod.GameError):
                game.act(state, state.actions[0], timeout=1)
        with launched.reset() as game:
            assert game.decision().screen == "main_menu"
        pid = launched.pid
        launched.restart()
        assert launched.pid != pid


def test_no_game_outlives_a_killed_launcher_even_if_it_hangs(user, tmp_path):
    with launcher("--sim", "--games", "2", "--speed", "fast", "--folder", tmp_path) as (
        process,
        next_game,
    ):
        games = [next_game(), next_game()]
        assert {one.id for one in running_games()} == {one["id"] for one in games}
        with game_mod.connect(games[0]["url"]) as game:
            assert game.health().tuning.speed == "fast"
        os.kill(games[0]["pid"], signal.SIGSTOP)
        process.kill()
        eventually(lambda: not any(is_running(one["pid"]) for one in games), 0.02)
    eventually(lambda: running_games() == [], 0.02)


def test_the_command_reports_restarts_and_losses_and_cleans_up(installed):
    with launcher("--games", "2") as (process, next_game):
        one, other = next_game(), next_game()
        os.kill(one["pid"], signal.SIGKILL)
        again = next_game()
        assert (again["name"], again["restarts"]) == (one["name"], 1)
        assert "game-1 is started again" in process.stderr.readline()
        (installed / "SlayTheSpire2").unlink()
        replace_executable(installed, "exit 3")
        os.kill(again["pid"], signal.SIGKILL)
        assert any("game-1 did not start" in line for line in process.stderr)
        assert is_running(other["pid"])
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert not is_running(other["pid"])
    assert not Path(one["folder"]).exists()


def test_a_taken_port_is_named(user):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        with launcher("--sim", "--port", port) as (process, _):
            assert process.wait() == 1
            assert port in process.stderr.read()


def test_the_gateway_launches_the_installed_game(installed, tmp_path):
    with serve(tmp_path / "home", "gateway", "--launch", "1", "--speed", "fast") as gateway:
        player = Caller(gateway, "player")
        assert player.wait_for(1) == ["launched-1"]
        player.allocate()
        tuning = player.call("GET", "health").json()["tuning"]
        assert (tuning["speed"], tuning["resets_profile"]) == ("fast", True)


@pytest.fixture
def hollow(tmp_path):
    """A folder that looks like the game with the mod in it, but has no executable."""
    folder = make_game_folder(tmp_path, LINUX)
    (folder / "mods" / MOD_ID).mkdir(parents=True)
    (folder / f"mods/{MOD_ID}/{MOD_ID}.json").touch()
    return folder


def test_a_game_that_dies_at_start_up_is_tried_three_times(hollow, monkeypatch):
    monkeypatch.setenv("SteamAppId", "2868840")
    replace_executable(hollow, 'echo "$SteamAppId$*" >> starts; echo no GPU >&2; exit 3')
    with (
        pytest.raises(game_mod.ToolError, match=r"(?s)ended with status 3.*no GPU"),
        game_mod.launch(game_dir=hollow),
    ):
        pass
    starts = (hollow / "starts").read_text().splitlines()
    assert len(starts) == 3
    assert starts[0].startswith("--force-steam=off --audio-driver Dummy --log-file ")
    assert starts[0].endswith(" --headless --fixed-fps 60")


def test_an_installation_that_cannot_run_is_refused(hollow):
    for code in ("not_the_game", "not_installed"):
        with pytest.raises(game_mod.ToolError, match=code), game_mod.launch(game_dir=hollow):
            pass
        (hollow / f"mods/{MOD_ID}/{MOD_ID}.json").unlink(missing_ok=True)


@pytest.mark.parametrize(
    "options",
    [
        {"games": 0},
        {"game_dir": "."},
        {"sim": False, "campaign": "full"},
    ],
    ids=str,
)
def test_a_wrong_option_is_refused_before_anything_starts(options, tmp_path):
    with (
        pytest.raises(game_mod.ToolError, match="invalid_option"),
        game_mod.launch(**{"sim": True, "folder": tmp_path} | options),
    ):
        pass
    assert list(tmp_path.iterdir()) == []


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (file := tmp_path / "notes").write_text("mine")
    with (
        pytest.raises(game_mod.ToolError, match="launch_failed"),
        game_mod.launch(sim=True, folder=file),
    ):
        pass
    assert file.read_text() == "mine"
