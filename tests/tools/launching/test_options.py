"""Every option is checked by one rule, in Python and on the command line."""

import inspect
import math

import pytest

import game_mod
from game_mod.tools import cli
from game_mod.tools.launching import fleet
from game_mod.tools.launching.simulator import SimulatedGame

SWITCH = [None, "false", 2]
PATH = ["", "a\0b"]
# For each option: the flags that give it, the values that are taken, and those that are refused.
OPTIONS = {
    **dict.fromkeys(["headless", "all_actions", "watch"], ([], [True, False], SWITCH)),
    "sim": ([], [True], SWITCH),
    "games": (["launch --sim --games"], [1, 256], [0, 257, 1.5, True, None]),
    "speed": (["launch --sim --speed"], ["fast"], ["warp", "FAST", None]),
    "hang_seconds": (["launch --sim --hang-seconds"], [0.5, 30, math.inf], [0, -1, math.nan, "x"]),
    "memory_mib": (["launch --sim --memory-mib"], [600, 600.5], [0, math.nan, "4G", True]),
    "mods": ([], [[], ["BaseLib"]], ["BaseLib", [1], None]),
    "folder": (["launch --sim --folder", "sim --state-dir"], ["kept"], PATH),
    "game_dir": (["launch --game-dir", "install --game-dir", "doctor --game-dir"], [], PATH),
    "campaign": (["sim --campaign", "launch --sim --campaign"], ["rare"], ["long", None]),
    "api": (["sim --api", "launch --sim --api"], ["0.114"], ["0.1", 0.1140001]),
    "profile": (["sim --profile"], ["fresh"], ["mine", None]),
    "seed": (["sim --seed", "demo --seed"], ["A-1"], ["", "a b", "x" * 65, "é", 1.5]),
    "fps": (["sim --fps"], [0, 10_000], [-1, 10_001, 59.9, "fast", True, None]),
    "latency_ms": ([], [0, 600_000], [-1, 0.5, 2**31, "5"]),
    "faults": (
        ["sim --fault"],
        ["", "crash", "drop@9,hang"],
        ["nonsense@2", "crash@0", "crash@", "crash@soon", "crash@1000001", "hang,", ["hang"], None],
    ),
}


class StartedError(Exception):
    """The options have passed."""


@pytest.fixture(autouse=True)
def _nothing_starts(monkeypatch, tmp_path):
    def start(*_):
        raise StartedError

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(fleet, "running", start)
    monkeypatch.setattr(SimulatedGame, "installed", start)
    monkeypatch.setattr("signal.signal", lambda *_: None)


def in_python(function, name, value):
    sim = {"sim": name != "game_dir"} if function is game_mod.launch else {}
    try:
        with function(**sim | {name: value}):
            pass
    except StartedError:
        return "taken"
    except game_mod.ToolError as error:
        return "refused" if error.code == "invalid_option" and name in error.cause else error


def as_a_command(flag, value):
    try:
        return cli.main([*flag.split(), str(value)])
    except StartedError:
        return "taken"
    except SystemExit as end:
        return "refused" if end.code == 2 else end


def options_of(function):
    return inspect.signature(function).parameters.keys()


@pytest.mark.parametrize(
    "name", sorted(options_of(game_mod.simulate) | options_of(game_mod.launch))
)
def test_python_and_the_commands_take_and_refuse_the_same_values(name):
    flags, taken, refused = OPTIONS[name]
    functions = [one for one in (game_mod.simulate, game_mod.launch) if name in options_of(one)]
    for wanted, values in (("taken", taken), ("refused", refused)):
        for value in values:
            verdicts = {in_python(function, name, value) for function in functions}
            verdicts |= {as_a_command(flag, value) for flag in flags}
            assert verdicts == {wanted}, value
