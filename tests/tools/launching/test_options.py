"""Every option is checked by one rule, in Python and on the command line."""

import inspect
import logging
import math

import pytest

import game_mod
from game_mod.tools import cli
from game_mod.tools.launching import fleet
from game_mod.tools.launching.options import SIMULATION
from game_mod.tools.launching.simulator import Options
from game_mod.tools.launching.spec import GameSpec
from game_mod.tools.learning.own_game import Setup
from tests.support.shared import RELEASED
from tests.support.surface import command_parsers

SWITCH = [None, "false", 2]
MEMBERS = ["Player Gold", "Player,", ["Player"]]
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
    "time_scale": (["sim --time-scale"], [1, 1000], [0, 1001, 1.5, None]),
    "latency_ms": (["sim --latency-ms"], [0, 600_000], [-1, 0.5, 2**31, "soon"]),
    "without": (["sim --without"], ["", "Player", "Player.Gold,NMap"], MEMBERS),
    "throwing": (["sim --throwing"], ["", "Player.Gold"], MEMBERS),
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
    def start(*arguments):
        raise StartedError(next(one for one in arguments if isinstance(one, GameSpec)))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(fleet, "running", start)
    monkeypatch.setattr(fleet, "start_all", lambda _, order: start(order.spec))
    monkeypatch.setattr(GameSpec, "install", start)
    monkeypatch.setenv("GAME_MOD_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    # A server sets up the package's log for the rest of its process.
    log = logging.getLogger("game_mod")
    monkeypatch.setattr(log, "handlers", [])
    monkeypatch.setattr(log, "propagate", True)
    yield
    log.setLevel(logging.NOTSET)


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


def test_a_number_as_text_is_refused_in_python():
    assert in_python(game_mod.simulate, "latency_ms", "5") == "refused"


SHARED_FLAGS = (
    "--campaign rare --profile fresh --api 0.114 --speed fast --fps 90 --time-scale 3 "
    "--latency-ms 7 --without NMap --without Player.Gold --throwing NRelic.Model "
    "--fault hang@4 --fault crash"
)
SIMULATOR = {
    "campaign": "rare",
    "profile": "fresh",
    "api": "0.114",
    "fps": 90,
    "time_scale": 3,
    "latency_ms": 7,
    "without": "NMap,Player.Gold",
    "throwing": "NRelic.Model",
    "faults": "hang@4,crash@1",
}
SHARED = SIMULATOR | {"speed": "fast"}
# What else a command needs before it starts a game.
NEEDS = {
    "evaluate": ["greedy", "--output", "results"],
    "gateway": ["1", "--port", "0"],
    "selftest": ["--sweep"],
    "replay": [str(RELEASED / "recording-1.jsonl")],
}
WITH_SIM = [name for name, one in command_parsers().items() if "--sim" in one.format_usage()]


def spec_of(start):
    with pytest.raises((StartedError, ExceptionGroup)) as raised:
        start()
    error = raised.value
    while isinstance(error, ExceptionGroup):
        (error,) = error.exceptions
    return error.args[0]


@pytest.mark.parametrize("name", ["sim", "demo", *WITH_SIM])
def test_every_shared_flag_reaches_the_game_of_every_command(name):
    command = [name, *["--sim"] * (name in WITH_SIM), *NEEDS.get(name, ()), *SHARED_FLAGS.split()]
    # A sweep needs everything unlocked, and refuses any other profile.
    is_a_sweep = name == "selftest"
    spec = spec_of(lambda: cli.main(command + ["--profile=unlocked"] * is_a_sweep))
    wanted = SIMULATOR | {"profile": "unlocked"} if is_a_sweep else SIMULATOR
    assert (spec.simulator, spec.speed) == (Options(**wanted), "fast")
    assert spec.resets_profile == is_a_sweep


def test_python_takes_the_shared_options_too():
    assert SHARED.keys() == SIMULATION.keys() <= Setup.model_fields.keys()
    for starting in (game_mod.simulate(**SHARED), game_mod.launch(sim=True, **SHARED)):
        spec = spec_of(starting.__enter__)
        assert (spec.simulator, spec.speed) == (Options(**SIMULATOR), "fast")


@pytest.mark.parametrize("name", WITH_SIM)
def test_a_flag_of_the_simulator_is_refused_without_sim(name, capsys):
    needs = NEEDS.get(name, ()) if name != "gateway" else ()
    with pytest.raises(SystemExit, match="2"):
        cli.main([name, *needs, "--time-scale", "2"])
    assert "--time-scale is for a simulated game" in capsys.readouterr().err


def test_an_evaluation_refuses_a_profile_whose_run_it_may_not_give_up(capsys, tmp_path):
    assert cli.main(["evaluate", "--sim", "--profile", "played", *NEEDS["evaluate"]]) == 1
    assert capsys.readouterr().err.startswith("invalid_option: the profile played has a")
    assert not (tmp_path / "results").exists()
