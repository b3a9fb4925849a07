"""A launched game's memory and logs are bounded."""

import errno
from pathlib import Path

import pytest

import game_mod
from game_mod.tools.building.platforms import MOD_ID
from game_mod.tools.launching import spool
from game_mod.tools.launching.logs import MOST_BYTES
from tests.support.waiting import eventually
from tests.tools.launching.test_launch import is_running, launcher


def space_taken_by_open_logs(launched):
    """This also counts the files that no longer have a name."""
    logs = launched.folder / "logs"
    held = [fd for fd in Path(f"/proc/{launched.pid}/fd").iterdir() if fd.resolve().parent == logs]
    assert held
    return sum(fd.stat().st_blocks * 512 for fd in held)


def test_a_game_that_grows_past_its_limit_is_restarted(with_unruly, caplog):
    with game_mod.launch(mods=["unruly"], memory_mib=600, hang_seconds=3600) as (launched,):
        with launched.reset() as game:
            game.start_run("ironclad", seed="A")
        pid = launched.pid
        assert (launched.restarts, launched.restart_cause) == (0, None)
        (with_unruly / "grow").touch()
        eventually(lambda: launched.restarts, 0.05)
        with launched.reset() as game:
            assert game.start_run("ironclad", seed="A").screen == "map"
        assert (launched.restarts, is_running(pid)) == (1, False)
        assert "more than its limit of 600 MiB" in launched.restart_cause
        assert launched.restart_cause in caplog.text
        assert launched.restart_cause in (launched.folder / "logs/godot.previous.log").read_text()


def test_the_limit_on_memory_holds_while_a_game_starts(installed):
    with launcher("--memory-mib", "20") as (process, _):
        assert process.wait() == 1
        assert "more than its limit of 20 MiB" in process.stderr.read()


def test_a_flood_leaves_the_start_and_the_end_of_each_log_and_the_game_plays_on(with_unruly):
    with game_mod.launch(mods=["unruly"], hang_seconds=3600) as (launched,):
        logs = [launched.folder / "logs" / name for name in ("godot.log", "stderr.log")]
        (with_unruly / "flood").touch()

        def is_over():
            assert max(one.stat().st_size for one in logs) <= MOST_BYTES
            return all(one.read_text().endswith("The flood is over\n") for one in logs)

        eventually(is_over, 0.05)
        for text in (one.read_text() for one in logs):
            assert "[game-mod] Loaded from" in text
            assert "are left out" in text
            assert all(f"number {number}." in text for number in (0, *range(76700, 76800)))
        eventually(lambda: space_taken_by_open_logs(launched) <= 2 * MOST_BYTES, 0.05)
        assert max(one.stat().st_size for one in logs[0].parent.iterdir()) <= MOST_BYTES
        with launched.reset() as game:
            assert game.start_run("ironclad", seed="A").screen == "map"
        assert launched.restarts == 0


def test_where_no_part_of_a_file_can_be_freed_a_flood_restarts_the_game(with_unruly, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EOPNOTSUPP, "Operation not supported")

    monkeypatch.setattr(spool, "_free_start", refuse)
    with game_mod.launch(mods=["unruly"], hang_seconds=3600) as (launched,):
        (with_unruly / "flood").touch()
        eventually(lambda: launched.restarts, 0.05)
        assert "its log passed 256 MiB" in launched.restart_cause
        assert space_taken_by_open_logs(launched) <= MOST_BYTES


def test_logs_that_cannot_be_replaced_do_not_keep_a_game_from_restarting(installed):
    with game_mod.launch() as (launched,):
        log = launched.folder / "logs/godot.log"
        log.unlink()
        for blocked in (log, log.with_suffix(".previous.log")):
            (blocked / "held").mkdir(parents=True)
        launched.restart()
        (log / "held").rmdir()
        log.rmdir()
        eventually(lambda: log.exists() and "[game-mod] Loaded from" in log.read_text(), 0.05)


def test_a_mod_that_is_off_is_noticed_although_the_game_buffers_its_log(installed):
    (installed / "mods" / MOD_ID / "GameMod.Bridge.dll").unlink()
    with (
        pytest.raises(game_mod.ToolError, match=r"(?s)the mod did not start.*shim_failed"),
        game_mod.launch(),
    ):
        pass
