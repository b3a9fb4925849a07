"""`game-mod play`: a person plays in the terminal."""

import argparse

from game_mod.cli.arguments import Commands, add_command, add_game, seed
from game_mod.client.blocking import connect
from game_mod.client.simulated import simulate


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "play", _run, "play in the terminal")
    add_game(parser)
    parser.add_argument("--sim", action="store_true", help="in a simulated game of its own")
    parser.add_argument("--seed", metavar="S", type=seed, help="for a run that you start")


def _run(options: argparse.Namespace) -> None:
    # Only now: the other commands should not wait for rich to load.
    from game_mod.cli.session import Session

    if options.sim and options.game:
        options.complain("give --sim or --game, not both")
    opening = simulate(all_actions=True) if options.sim else connect(options.game, all_actions=True)
    with opening as game:
        Session(game, options.seed).run()
