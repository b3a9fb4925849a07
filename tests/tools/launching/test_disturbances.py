"""The launcher when it is suspended, when its disk is full, and when it ends."""

import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import game_mod
from game_mod.home.records import running_games
from game_mod.tools.launching import launch, supervisor
from game_mod.tools.system import clock
from tests.support import simulated
from tests.support.servers import GAME_MOD
from tests.support.waiting import eventually


@pytest.fixture
def suspend(monkeypatch):
    """Return a function that moves the launcher's time on by an hour, as a suspension does."""
    hours = []
    shifted = SimpleNamespace(
        monotonic=lambda: time.monotonic() + 3600 * len(hours),
        time=lambda: time.time() + 3600 * len(hours),
    )
    for module in (clock, supervisor):
        monkeypatch.setattr(module, "time", shifted)
    return lambda: hours.append(1)


def test_a_launcher_that_wakes_does_not_take_its_game_for_hung(suspend, monkeypatch, caplog):
    def interrupt(module, name, outcomes):
        """The next calls are each cut by a suspension, and end as a wait that has run out."""
        whole = getattr(module, name)

        def cut(*arguments):
            if not outcomes:
                return whole(*arguments)
            suspend()
            if isinstance(outcome := outcomes.pop(), Exception):
                raise outcome
            return outcome

        monkeypatch.setattr(module, name, cut)
        return outcomes

    interrupt(supervisor, "running_games", [[]])
    interrupt(supervisor, "probe", [None])
    with game_mod.launch(sim=True, hang_seconds=5) as (launched,):
        pid = launched.pid
        probes = interrupt(supervisor, "probe", [None] * 6)
        eventually(lambda: not probes, 0.05)
        with launched.connect() as game, pytest.raises(game_mod.GameError) as refusal:
            game.act(game.decision(), "end_turn")
        interrupt(launch, "_go_to_the_menu", [refusal.value])
        launched.reset().close()
        assert (launched.pid, launched.restarts) == (pid, 0)
    assert "started again" not in caplog.text


def test_a_full_disk_is_named_and_costs_no_running_game(tmp_path):
    script = Path(__file__).with_name("full_disk.py")
    done = subprocess.run(
        ["unshare", "-Urm", sys.executable, script, tmp_path], capture_output=True, text=True
    )
    assert done.stderr == ""
    assert done.stdout.splitlines() == [
        *["start disk_full"] * 3,
        "act journal_unavailable",
        "reset disk_full",
        "play ok",
        "restarts 0",
        "restart disk_full",
        "left []",
    ]


@pytest.mark.parametrize(
    ("command", "plays", "flag"),
    [
        ("sim --port 0", True, "--state-dir"),
        ("launch --sim", True, "--folder"),
        ("sim --port 0 --profile played", True, "--state-dir"),
        ("sim --port 0", False, "--state-dir"),
    ],
)
def test_a_command_says_when_runs_go_with_its_folder(command, plays, flag, user):
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([GAME_MOD, *command.split()], **pipes) as process:
        try:
            eventually(running_games, 0.05)
            with game_mod.connect() as game:
                menu = game.decision()
                if "played" in command:
                    game.act(menu, "continue_run")
                elif plays:
                    game.start_run("ironclad", seed="A")
        finally:
            process.send_signal(signal.SIGTERM)
        said = process.stderr.read()
    assert ("journal_deleted" in said, f"give {flag}" in said) == (plays, plays)


def test_a_run_is_exported_from_the_folder_that_a_launcher_was_given(tmp_path):
    with game_mod.launch(sim=True, folder=tmp_path) as (launched,), launched.reset() as game:
        game.start_run("ironclad", seed="KEPT")
    assert b'"KEPT"' in subprocess.check_output([GAME_MOD, "export", "--state-dir", tmp_path])


def test_no_other_user_can_read_what_a_game_writes_into_a_shared_folder(tmp_path):
    for folder in (tmp_path, tmp_path / "game-1"):
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)
    with game_mod.launch(sim=True, folder=tmp_path) as (launched,), launched.reset() as game:
        game.start_run("ironclad", seed="A")
    assert [one.name for one in tmp_path.iterdir() if one.stat().st_mode & 0o077] == []


def test_no_other_user_can_read_what_sim_writes_into_a_shared_folder(tmp_path):
    tmp_path.chmod(0o755)
    with simulated.launch(tmp_path) as game:
        game.enter_fight()
    shared = {one.name for one in tmp_path.iterdir() if one.stat().st_mode & 0o077}
    assert shared <= {"simulated-game", "simulated-game.lock"}
