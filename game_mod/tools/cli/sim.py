"""`game-mod sim`: runs the simulated game until it is told to stop."""

import argparse
from contextlib import ExitStack

from game_mod.protocol.errors import ToolError
from game_mod.tools.cli.arguments import (
    Commands,
    add_command,
    add_world,
    named_path,
    number,
    parser_of,
    seed,
    world_of,
)
from game_mod.tools.cli.launch import tell_of_lost_runs
from game_mod.tools.launching.options import RULES
from game_mod.tools.launching.simulator import FAULTS, Options, SimulatedGame
from game_mod.tools.system.disk import require_room
from game_mod.tools.system.scratch import named_or_scratch


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands,
        "sim",
        _run,
        "run the simulated game with the mod, until Ctrl-C",
        "--seed DEMO --port 0",
    )
    parser.add_argument(
        "--port",
        metavar="P",
        type=_port,
        help="the port to listen on; 0 is any free one (default: as in the settings)",
    )
    parser.add_argument(
        "--seed", metavar="S", type=seed, help="the seed of every run (default: standard runs)"
    )
    parser.add_argument(
        "--fps",
        metavar="N",
        type=parser_of(RULES["fps"], is_number=True),
        default=Options.fps,
        help="frames a second; 0 is uncapped (default: %(default)s)",
    )
    parser.add_argument(
        "--time-scale",
        metavar="N",
        type=number(1, 1000),
        default=1,
        help="how many times faster the game's clock runs (default: %(default)s)",
    )
    add_world(parser)
    parser.add_argument(
        "--state-dir",
        metavar="D",
        type=named_path,
        help="where the game, its mods and its logs go (default: a temporary folder)",
    )
    parser.add_argument(
        "--without",
        metavar="TYPE[.MEMBER]",
        action="append",
        default=[],
        help="remove a type or a member from the game, as a patch might; can be repeated",
    )
    parser.add_argument(
        "--throwing",
        metavar="TYPE.MEMBER",
        action="append",
        default=[],
        help="make a getter throw whenever a mod reads it; can be repeated",
    )
    parser.add_argument(
        "--fault",
        metavar="NAME[@N]",
        type=parser_of(RULES["faults"]),
        action="append",
        default=[],
        help=f"go wrong at the Nth input, or the first; can be repeated: {', '.join(FAULTS)}",
    )
    parser.add_argument("--headless", action="store_true", help="draw nothing for screenshots")


def _port(text: str) -> int:
    return 0 if text == "0" else number(1024, 65535)(text)


def _run(options: argparse.Namespace) -> None:
    given = {"STS2_RUNTIME_PORT": options.port, "GAME_MOD_SEED": options.seed}
    settings = {name: str(value) for name, value in given.items() if value is not None}
    # Only a played profile stands for saves that could be lost. With it, the settings decide.
    if options.profile != "played":
        settings["GAME_MOD_CHANGE_USER_DATA"] = "true"
    with ExitStack() as stack:
        state_dir = stack.enter_context(named_or_scratch(options.state_dir, "state_dir_unusable"))
        game = SimulatedGame(state_dir)
        how = Options(
            options.fps,
            time_scale=options.time_scale,
            throwing=",".join(options.throwing),
            **world_of(options),
            headless=options.headless,
            without=",".join(options.without),
            faults=",".join(options.fault),
        )
        stack.enter_context(game.installed(how.api))
        require_room(state_dir)
        if options.state_dir is None:
            stack.callback(tell_of_lost_runs, state_dir, "--state-dir")
        stack.enter_context(game.running(how, settings, quiet=False))
        if status := game.process.wait():
            require_room(state_dir)
            raise ToolError("game_exited", f"the game ended with status {status}", "See its log.")
