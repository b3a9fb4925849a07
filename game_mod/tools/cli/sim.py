"""`game-mod sim`: runs the simulated game until it is told to stop."""

import argparse
import re
import sys
import threading
from contextlib import ExitStack, suppress
from dataclasses import replace

from filelock import FileLock, Timeout

from game_mod.home.settings import KEYS
from game_mod.protocol.errors import ToolError
from game_mod.tools.cli.arguments import named_path, number, seed
from game_mod.tools.cli.declaring import command, flag, switch
from game_mod.tools.cli.launch import tell_of_lost_runs
from game_mod.tools.cli.simulation import simulation, simulation_of
from game_mod.tools.launching.process import GameProcess
from game_mod.tools.launching.simulator import Options
from game_mod.tools.launching.spec import A_PLAYERS, GameSpec
from game_mod.tools.system.disk import require_room, unusable
from game_mod.tools.system.scratch import named_or_scratch

_ANOTHER = "Give --state-dir another folder."
_HOW_TO_STEER = "Type `play`, `play` and a number of moves, or the name of a key such as F9."


def _port(text: str) -> int:
    return 0 if text == "0" else number(1024, 65535)(text)


@command(
    flag(
        "--port P", "the port to listen on; 0 is any free one (default: as in the settings)", _port
    ),
    flag("--seed S", "the seed of every run (default: standard runs)", seed),
    simulation(speed="normal"),
    flag(
        "--state-dir D",
        "where the game, its mods and its logs go (default: a temporary folder)",
        named_path,
    ),
    switch("--headless", "draw nothing for screenshots"),
    switch("--person", "steer the simulator's person by lines of input: play, play N, or a key"),
    example="--seed DEMO --port 0",
)
def _sim(options: argparse.Namespace) -> None:
    """Run the simulated game with the mod, until Ctrl-C."""
    spec = _spec_of(options)
    with ExitStack() as stack:
        folder = stack.enter_context(named_or_scratch(options.state_dir, "state_dir_unusable"))
        # A start with any other profile makes the user data anew.
        if not spec.stands_for_a_persons and (folder / "simulated-profiles/played").exists():
            cause = f"{folder} holds the saves of a played profile"
            remedy = "Give --profile played, or name another folder."
            raise ToolError("state_dir_unusable", cause, remedy)
        try:
            stack.enter_context(FileLock(folder / "simulated-game.lock", timeout=0))
            game = GameProcess(spec, spec.install(folder), folder)
            require_room(folder)
            if options.state_dir is None:
                stack.callback(tell_of_lost_runs, folder, "--state-dir")
            stack.enter_context(game.running())
        except Timeout:
            cause = f"cannot use {folder}: another game is using it"
            raise ToolError("state_dir_unusable", cause, _ANOTHER) from None
        except OSError as error:
            raise unusable("state_dir_unusable", folder, error, _ANOTHER) from error
        if options.person:
            threading.Thread(target=_steer_the_person, args=(game,), daemon=True).start()
        if status := game.popen.wait():
            require_room(folder)
            raise ToolError("game_exited", f"the game ended with status {status}", "See its log.")


def _steer_the_person(game: GameProcess) -> None:
    print(_HOW_TO_STEER, file=sys.stderr, flush=True)
    # Python cannot exit while a thread waits in a buffered stream. And the game may have gone.
    with suppress(OSError, ValueError), open(0, "rb", buffering=0, closefd=False) as lines:
        for line in filter(None, (one.decode(errors="replace").strip() for one in lines)):
            if found := re.fullmatch(r"(?i)play(?: +([1-9][0-9]{0,5}))?", line):
                game.command(f"person-plays:{found[1] or 'on'}")
            elif line.capitalize() in KEYS:
                game.command(f"key:{line}")
            else:
                print(f"invalid_input: {_HOW_TO_STEER}", file=sys.stderr, flush=True)


def _spec_of(options: argparse.Namespace) -> GameSpec:
    given = {
        "STS2_RUNTIME_PORT": options.port,
        "GAME_MOD_SEED": options.seed,
        "GAME_MOD_SPEED": options.speed,
        # Only a played profile stands for saves that could be lost. With it, the settings decide.
        "GAME_MOD_CHANGE_USER_DATA": None if options.profile == "played" else "true",
    }
    settings = {name: str(value) for name, value in given.items() if value is not None}
    preset = replace(A_PLAYERS, simulator=Options(headless=options.headless), settings=settings)
    return preset.given(**simulation_of(options))
