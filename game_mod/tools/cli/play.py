"""`game-mod play`: a person plays in the terminal, or has a bot play."""

import argparse

from game_mod.client.blocking import Game
from game_mod.tools.cli.arguments import seed
from game_mod.tools.cli.declaring import command, flag
from game_mod.tools.cli.launch import say_runs_are_lost
from game_mod.tools.cli.play_bot import bot_flags, play_with_a_bot, refuse_bot_flags
from game_mod.tools.cli.simulation import GAME_OR_SIM, open_game


@command(
    *GAME_OR_SIM,
    flag("--seed S", "the seed for a run that you start", seed),
    bot_flags,
    example="--sim --seed DEMO",
)
def _play(options: argparse.Namespace) -> None:
    """Play in the terminal, or have a bot play a run."""
    if options.bot is not None:
        return play_with_a_bot(options)
    refuse_bot_flags(options)
    with open_game(options) as game:
        return play_in_terminal(game, options.seed, is_private=options.sim)


def play_in_terminal(game: Game, seed: str | None, greeting: str = "", *, is_private: bool) -> None:
    """A private game ends with this command, and takes its journal with it."""
    # The import is late so that the other commands do not wait for rich to load.
    from game_mod.tools.terminal.session import Session

    session = Session(game, seed)
    try:
        session.run(greeting)
    finally:
        if is_private and session.has_shown_a_run:
            say_runs_are_lost(
                "run `game-mod sim --state-dir FOLDER` in another terminal, "
                "and then this command without --sim"
            )
