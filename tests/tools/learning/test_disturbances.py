"""Whatever befalls an evaluation, its results are those of an undisturbed one."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import game_mod
from game_mod.tools.system.tether import tethered
from tests.stress import size
from tests.support.disturbances import KINDS, WORK, write_bots
from tests.support.evaluation import courses, evaluate

pytestmark = pytest.mark.sized
PACKAGE = Path(game_mod.__file__).parent


def disturb(folder, seed, count, kinds=KINDS):
    """Return the exit status and the output. The disks are mounted where only this test sees."""
    write_bots(folder)
    evaluate(folder / "undisturbed", *WORK)
    expected = courses(folder / "undisturbed")
    assert [(one["error"] or one["outcome"]).partition(":")[0] for one in expected] == [
        *("defeat", "defeat", "defeat", "victory", "bot_threw", "bot_hung")
    ]
    (folder / "expected.json").write_text(json.dumps(expected))
    program = [sys.executable, "-m", "tests.support.disturbances", folder, seed, count, *kinds]
    command = ["unshare", "--map-root-user", "--mount", *map(str, program)]
    with (
        (folder / "log.txt").open("w") as log,
        tethered(command, cwd=PACKAGE.parent, stdout=log, stderr=subprocess.STDOUT) as process,
    ):
        return process.wait(), (folder / "log.txt").read_text()


@pytest.mark.timeout(size(600, 7200))
@pytest.mark.parametrize("seed", size([0], [1, 2, 3]))
def test_disturbances_change_no_result(tmp_path, seed):
    status, printed = disturb(tmp_path, seed, count := size(len(KINDS), 100))
    print(printed)
    assert (status, printed.split()[0]) == (0, str(count))


# Each case takes safeguards out of a copy of the package, and names disturbances that need them.
UNSAFE = {
    "a pause counts as the bot's time": (
        [("stopwatch.py", "WakingClock(_PAUSE_SECONDS)", "WakingClock(1e9)")],
        ["suspend_the_command", "suspend_everything"],
    ),
    "a full disk counts as the bot's failure": (
        [
            ("bot_main.py", "_lacks(error)}", "_lacks(error) if kind == 'load' else None}"),
            ("bot_process.py", "require_room(Path(folder))", "pass"),
        ],
        ["fill_the_temporary_disk"],
    ),
    "an import uses up the dice of a run": (
        [
            ("bot_main.py", 'self.seed("0")', "pass"),
            ("independence.py", "random.seed(module.__name__)", "pass"),
            ("independence.py", "random.setstate(dice)", "pass"),
        ],
        ["kill_the_command"],
    ),
}


@pytest.mark.parametrize("case", size(list(UNSAFE)[-1:], list(UNSAFE)))
def test_the_disturbances_find_a_safeguard_that_is_taken_out(tmp_path, monkeypatch, case):
    edits, kinds = UNSAFE[case]
    (copy := tmp_path / "copy").mkdir()
    shutil.copytree(PACKAGE, copy / PACKAGE.name)
    for name in ("abi", "host_shim"):
        (copy / name).symlink_to(PACKAGE.parent / name)
    for name, safe, unsafe in edits:
        file = copy / PACKAGE.name / "tools/learning/evaluation" / name
        assert safe in file.read_text()
        file.write_text(file.read_text().replace(safe, unsafe))
    monkeypatch.setenv("PYTHONPATH", str(copy), prepend=os.pathsep)
    status, printed = disturb(tmp_path, 0, size(3, 20), kinds)
    print(printed)
    assert status == 1
    assert "a result differs" in printed
