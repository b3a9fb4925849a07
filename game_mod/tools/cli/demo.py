"""`game-mod demo`: starts the simulated game, and has the bot play a seeded run."""

import argparse
import sys
from contextlib import ExitStack

from game_mod.protocol.messages import MOST_PLAYERS
from game_mod.tools.cli.arguments import number, seed
from game_mod.tools.cli.declaring import command, flag, switch
from game_mod.tools.cli.simulation import simulation, simulation_of
from game_mod.tools.cli.view import wait_for_ctrl_c
from game_mod.tools.demo import commentary
from game_mod.tools.demo.party import play_together
from game_mod.tools.demo.solo import play_alone
from game_mod.tools.simulate import simulate


@command(
    flag("--seed S", "the run's seed", seed, default="DEMO"),
    flag(
        "--players N",
        "play co-op, with a game and a bot for each player, on loopback",
        number(1, MOST_PLAYERS),
        default=1,
    ),
    switch("--watch", "play slowly, and show it at an address for a browser"),
    simulation(speed="normal", fps=0),
    example="--campaign full",
)
def _demo(options: argparse.Namespace) -> None:
    """Have a bot play a run in a simulated game."""
    given = simulation_of(options)
    if options.watch:
        given.setdefault("fps", commentary.FPS)
    # A lone bot closes what a simulated person opens, which is an action on request.
    given["all_actions"] = options.players == 1
    with ExitStack() as stack:
        # A spectator sees the first game.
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
