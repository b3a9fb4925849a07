"""`game-mod play`: a person plays in the terminal."""

import argparse

from game_mod.tools.cli.arguments import Commands, add_command, add_game_or_sim, open_game, seed


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "play", _run, "play in the terminal", "--sim --seed DEMO")
    add_game_or_sim(parser)
    parser.add_argument("--seed", metavar="S", type=seed, help="the seed for a run that you start")


def _run(options: argparse.Namespace) -> None:
    # The import is late so that the other commands do not wait for rich to load.
    from game_mod.tools.cli.session import Session

    with open_game(options) as game:
        Session(game, options.seed, is_private=options.sim).run()
