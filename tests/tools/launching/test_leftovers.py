"""A program that is killed leaves no process, and the next start takes away its files."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from game_mod.home.records import running_games
from game_mod.tools.system.scratch import named_or_scratch, scratch_folder
from game_mod.tools.system.tether import tethered
from tests.support.servers import GAME_MOD
from tests.support.waiting import eventually
from tests.tools.launching.test_launch import is_running

OWNER = """
from game_mod.tools.system.scratch import scratch_folder
with scratch_folder() as folder:
    (folder / "journal").touch()
    print(folder, flush=True)
    input()
"""
# One child drops its environment, and one leaves both its session and its parent.
FAMILY = "env -i sleep 300 & a=$!; b=$(setsid sleep 300 >&- & echo $!); echo $$ $a $b; sleep 300"
STARTER = f"""
import os, subprocess, sys
from game_mod.tools.system.tether import tethered
with tethered(["sh", "-c", {FAMILY!r}], stdout=subprocess.PIPE) as program:
    family = program.stdout.readline().decode()
    if os.fork() == 0:  # As a worker of a pool is, which can outlive its parent.
        sys.stdin.read()
        os._exit(0)
    print(family, end="", flush=True)
    os.wait()
"""


@contextmanager
def started(*command):
    """Yield the process, and the first line that it prints."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def abandoned():
    with started(sys.executable, "-c", OWNER) as (_, folder):
        return Path(folder)


def sweep():
    with scratch_folder():
        pass


def test_a_folder_goes_once_its_owner_is_dead_and_no_sooner(temporary):
    with started(sys.executable, "-c", OWNER) as (owner, folder), scratch_folder() as ours:
        owner.send_signal(signal.SIGSTOP)
        sweep()
        assert (Path(folder, "journal").exists(), ours.exists()) == (True, True)
        assert {one.stat().st_mode & 0o777 for one in temporary.iterdir()} == {0o700}
    assert Path(folder, "journal").exists()
    sweep()
    assert list(temporary.iterdir()) == []


def test_a_folder_of_another_user_or_another_machine_stays(temporary, monkeypatch):
    folder = abandoned()
    for name, other in (("os.geteuid", os.geteuid() + 1), ("socket.gethostname", "elsewhere")):
        with monkeypatch.context() as patch:
            patch.setattr(name, lambda other=other: other)
            sweep()
        assert (folder / "journal").exists()


def test_a_folder_that_was_kept_on_purpose_stays(temporary, tmp_path):
    renamed = abandoned().parent.rename(temporary / "game-mod-rescued")
    moved = (was := abandoned().parent).rename(tmp_path / was.name)
    was.symlink_to(moved)
    taken_up = abandoned()
    for named in (taken_up, temporary / "game-mod-mine/files"):
        with named_or_scratch(named):
            (named / "journal").touch()
    sweep()
    for folder in (renamed, moved, taken_up.parent, temporary / "game-mod-mine"):
        assert (folder / "files/journal").exists()


def test_all_that_a_stuck_program_started_ends_with_its_killed_starter():
    with started(sys.executable, "-c", STARTER) as (starter, family):
        program, *_ = pids = [int(pid) for pid in family.split()]
        assert [is_running(pid) for pid in pids] == [True] * 3
        os.kill(program, signal.SIGSTOP)
        starter.kill()
        eventually(lambda: not any(map(is_running, pids)), 0.02)


def test_a_program_outlives_the_thread_that_started_it_and_ends_with_the_block():
    def start():
        command = ["sh", "-c", FAMILY.removesuffix("sleep 300") + "exec cat"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        programs.append(program := stack.enter_context(tethered(command, **pipes)))
        pids.extend(map(int, program.stdout.readline().split()))

    programs, pids = [], []
    with ExitStack() as stack:
        (thread := threading.Thread(target=start)).start()
        thread.join()
        eventually(lambda: not Path(f"/proc/self/task/{thread.native_id}").exists())
        os.write(programs[0].stdin.fileno(), b"still here\n")
        assert programs[0].stdout.readline() == b"still here\n"
    eventually(lambda: not any(map(is_running, pids)), 0.02)


@pytest.mark.parametrize("command", ["sim --port 0", "launch --sim"])
def test_nothing_is_left_of_a_killed_command_whose_game_is_stuck(command, temporary, user):
    with started(GAME_MOD, *command.split()):
        (game,) = eventually(running_games, 0.05)
        os.kill(game.pid, signal.SIGSTOP)
    eventually(lambda: not is_running(game.pid), 0.02)
    sweep()
    assert list(temporary.iterdir()) == []
