"""Says where each test runs: `make test-system` has those marked `system`, `make test` the rest.

A test gets that mark from its folder or from its kind.
"""

from pathlib import Path

import pytest

_TESTS = Path(__file__).parent
_SYSTEM_FOLDERS = (
    "abi/",
    "benchmarks/",
    "examples/",
    "ingame/embed/",
    "stress/",
    "tools/launching/",
    "tools/learning/",
    "tools/shipping/",
)
_SYSTEM_KINDS = {
    "sweep": "it plays whole runs, or goes through every scene, member or version",
    "several_games": "it needs several games at once, as co-op does",
    "own_process": "it needs a new process: a start, an exit, a kill, or a changed API",
}
# These begin first, in this order, so that no worker is left alone with one of them at the end.
_LONGEST = (
    "tools/learning/test_disturbances.py",
    "stress/test_endurance.py",
    "stress/test_kills.py",
    "tools/sweep/test_sweep.py",
    "stress/test_coop_runs.py",
    "stress/test_machine.py",
    "tools/learning/test_evaluate.py",
    "ingame/sts2/test_branches.py",
    "tools/launching/test_launch.py",
    "ingame/sts2/test_checkpoints.py",
    "examples/",
    "stress/",
    "tools/launching/",
    "tools/learning/",
    "ingame/sts2/",
    "tools/",
)


def pytest_configure(config):
    marks = _SYSTEM_KINDS | {
        "system": "`make test-system` runs it, because of its folder or its kind",
        "sized": "it has a larger size, at which `make stress` runs it",
    }
    for name, meaning in marks.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


def pytest_ignore_collect(collection_path, config):
    """Spare each worker of `make test` the imports of folders from which it would run nothing."""
    is_system = any(collection_path == _TESTS / folder for folder in _SYSTEM_FOLDERS)
    return (is_system and config.option.markexpr == "not system") or None


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        is_of_a_kind = any(mark.name in _SYSTEM_KINDS for mark in item.iter_markers())
        if is_of_a_kind or _place(item).startswith(_SYSTEM_FOLDERS):
            item.add_marker("system")
    items.sort(key=_rank)


def _place(item):
    return item.path.relative_to(_TESTS).as_posix()


def _rank(item):
    place = _place(item)
    return next((n for n, start in enumerate(_LONGEST) if place.startswith(start)), len(_LONGEST))
