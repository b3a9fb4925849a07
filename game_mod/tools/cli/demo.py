"""`game-mod demo`: starts the simulated game, and has the bot play a seeded run."""

import argparse
import sys
from contextlib import ExitStack

from game_mod.protocol.messages import MOST_PLAYERS
from game_mod.tools.cli.arguments import Commands, add_command, number, seed
from game_mod.tools.cli.simulation import add_simulation, simulation_of
from game_mod.tools.cli.view import wait_for_ctrl_c
from game_mod.tools.demo import commentary
from game_mod.tools.demo.party import play_together
from game_mod.tools.demo.solo import play_alone
from game_mod.tools.simulate import simulate


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "demo", _run, "have a bot play a run in a simulated game", "--campaign full"
    )
    parser.add_argument(
        "--seed", metavar="S", type=seed, default="DEMO", help="the run's seed (default: DEMO)"
    )
    parser.add_argument(
        "--players",
        metavar="N",
        type=number(1, MOST_PLAYERS),
        default=1,
        help="play co-op, with a game and a bot for each player, on loopback (default: 1)",
    )
    parser.add_argument(
        "--watch", action="store_true", help="play slowly, and show it at an address for a browser"
    )
    add_simulation(parser, speed="normal", fps=0)


def _run(options: argparse.Namespace) -> None:
    """A spectator sees the first game."""
    given = simulation_of(options)
    if options.watch:
        given.setdefault("fps", commentary.FPS)
    with ExitStack() as stack:
        games = [
            stack.enter_context(
                simulate(seed=options.seed, watch=options.watch and number == 0, **given)
            )
            for number in range(options.players)
        ]
        if options.players > 1:
            play_together(games, options.seed, options.watch)
        else:
            play_alone(games[0], options.watch)
        if options.watch:
            sys.stdout.flush()
            print("The viewer stays open until Ctrl-C.", file=sys.stderr, flush=True)
            wait_for_ctrl_c()
