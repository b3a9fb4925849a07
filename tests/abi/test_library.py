"""The C library in a C host, with no CLR, under AddressSanitizer and UBSan."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from game_mod.tools.building.game_python import find_python
from tests.support.sanitized import SANITIZERS, compile_sanitized
from tests.support.shared import ROOT

HERE = Path(__file__).parent
UP = "start pump-until-started pump-until-idle"
CAME_UP = ["start 1", "python pump", "log started, UTF-8 mode 1", "pump-until-started 1"]
CAME_UP += ["pump-until-idle 2"]


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    path = tmp_path_factory.mktemp("gate") / "pipe"
    os.mkfifo(path)
    return path


@pytest.fixture(scope="module")
def spawn(tmp_path_factory, gate):
    folder = tmp_path_factory.mktemp("host")
    compile_sanitized(folder / "host", HERE / "host.c")
    (folder / "game_mod").mkdir()
    shutil.copy(HERE / "stand_in.py", folder / "game_mod/__init__.py")
    python = find_python()
    path = f"{folder}\n{sysconfig.get_path('platlib')}"

    def spawn(steps, fault=""):
        settings = {"REAL_PACKAGE": str(ROOT / "game_mod"), "STS2_RUNTIME_PORT": "0"}
        return subprocess.Popen(
            [folder / "host", python.library, python.home, path, *steps.split()],
            env=os.environ | settings | SANITIZERS | {"FAULT": fault, "GATE": str(gate)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    return spawn


@pytest.fixture
def run(spawn):
    def run(steps, fault=""):
        """The host's lines, each up to the code of its error. The whole are in `run.lines`."""
        process = spawn(steps, fault)
        run.lines = process.communicate()[0].splitlines()
        assert process.returncode == 0
        return [line.split(":")[0].strip() for line in run.lines]

    return run


def test_an_idle_pump_does_not_enter_python(run):
    assert run(f"{UP} pump-often stop") == [*CAME_UP, "pump-often 2", "python stop", "stop 1"]


def test_before_start(run):
    assert run("pump stop start-null describe-null no-log start mend no-poll start mend " + UP) == [
        "pump -4 not_started",
        "stop -4 not_started",
        "start-null -1 invalid_argument",
        "describe-null -1 invalid_argument",
        "start -1 invalid_argument",
        "start -1 invalid_argument",
        *CAME_UP,
    ]


def test_a_second_start_is_refused_and_harms_nothing(run):
    assert run(f"{UP} start pump") == [*CAME_UP, "start -3 already_started", "pump 2"]


def test_after_stop(run):
    assert run(f"{UP} stop-elsewhere pump stop start pump")[len(CAME_UP) :] == [
        "python stop",
        "stop-elsewhere 1",
        "pump -5 stopped",
        "stop 1",
        "start -3 already_started",
        "pump -5 stopped",
    ]


def test_a_pump_on_the_wrong_thread_leaves_the_work_to_the_right_one(run):
    lines = run("start pump-elsewhere pump-until-started pump-until-idle pump-elsewhere pump")
    wrong = "pump-elsewhere -6 wrong_thread"
    assert lines == [CAME_UP[0], wrong, *CAME_UP[1:], wrong, "pump 2"]


def test_a_stop_during_start_up_is_carried_out_when_python_is_ready(spawn, gate):
    with spawn("start wait-for-input pump stop pump wait-for-input", "slow start") as process:
        assert any("python starting" in line for line in process.stdout)
        print(file=process.stdin, flush=True)
        lines = [process.stdout.readline().split(":")[0].strip() for _ in range(3)]
        assert lines == ["pump 3", "stop 1", "pump -5 stopped"]
        gate.write_text("")
        assert process.stdout.readline() == "python stop\n"


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("wrong-size wrong-width wrong-version", "version of the host: expected 1, actual 9"),
        ("wrong-size wrong-reserved wrong-width", "width of the host: expected 64, actual 16"),
        ("wrong-reserved", "reserved bytes of the host: expected 0, actual 256"),
        ("wrong-size", "table size of the host: expected 80, actual 12"),
    ],
)
def test_a_wrong_descriptor_is_refused_with_expected_and_actual(run, steps, message):
    lines = run(f"{steps} start pump mend {UP}")
    assert lines == ["start -2 abi_mismatch", "pump -4 not_started", *CAME_UP]
    assert message in run.lines[0]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("newer Python side", "version of the C library, as Python sees it: expected 2, actual 1"),
        ("undescribed table", "version of the Python package: expected 1, actual 0"),
    ],
)
def test_the_library_and_python_check_each_other_before_any_work(run, fault, message):
    assert run("start pump-until-started start-null pump stop", fault) == [
        "start 1",
        "pump-until-started -7 abi_mismatch",
        "start-null -1 invalid_argument",
        "pump -7 abi_mismatch",
        "stop 1",
    ]
    assert message in run.lines[1]


def test_the_real_mod_comes_up_on_the_hosts_functions_and_goes_idle(run):
    assert run(f"{UP} stop", "real mod")[-2:] == ["pump-until-idle 2", "stop 1"]
    assert " is listening on " in run.lines[1]


def test_an_exception_in_a_pump_is_logged_once_and_does_not_reach_the_host(run):
    lines = run("start pump-until-started pump pump", "pump raises")
    assert lines.count("log pump_failed") == 1
    assert lines[-2:] == ["python pump", "pump 1"]


def test_python_threads_run_between_pumps_and_leave_the_hosts_signals_alone(spawn, gate):
    with spawn(f"{UP} pump-until-woken signals", "closed socket") as process:
        assert any("pump-until-idle" in line for line in process.stdout)
        gate.write_text("")
        lines = [line.strip() for line in process.stdout]
    assert lines == ["python pump", "log broken pipe", "pump-until-woken 1", "signals 1"]


def test_the_last_error_is_cut_to_the_buffer(run):
    run("pump cut-error")
    assert run.lines[1] == "cut-error 1 not_s|XX"
