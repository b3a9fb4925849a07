"""`coach` and `record`: the commands for a person who plays the game themselves."""

import argparse
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

from game_mod.client.address import checked_address, choose_record
from game_mod.client.blocking import Game
from game_mod.client.errors import UnreachableError
from game_mod.home.records import GameRecord, running_games
from game_mod.home.user_files import require_writable
from game_mod.protocol.errors import ToolError
from game_mod.tools.cli.arguments import GAME, GAME_HERE, INSTANCE, connect_to, named_path
from game_mod.tools.cli.declaring import command, flag
from game_mod.tools.cli.play_bot import (
    BOT_LIMITS,
    SANDBOX,
    advising_on_the_sandbox,
    desks_for,
    loaded_bot,
    make_output_folder,
)
from game_mod.tools.cli.simulation import like_the_running_game
from game_mod.tools.terminal.coach import Coach
from game_mod.tools.terminal.recorder import Recorder

_POLL_SECONDS = 0.5


@command(
    flag("bot BOT", "file.py:name, package.module:name or a built-in one, such as greedy or llm"),
    GAME,
    INSTANCE,
    *BOT_LIMITS,
    SANDBOX,
    like_the_running_game,
    example="greedy",
)
def _coach(options: argparse.Namespace) -> None:
    """Show a bot's advice in the game, and let keys hand it the controls."""
    with ExitStack() as stack:
        name, bot = stack.enter_context(loaded_bot(options))
        game = stack.enter_context(closing(connect_to(options)))
        like = {x: value for x in ("campaign", "api") if (value := getattr(options, x))}
        new_desk = stack.enter_context(desks_for(options, game, game.state(), like))
        with advising_on_the_sandbox():
            Coach(game, name, bot, new_desk).advise()


@command(
    flag(
        "--output DIR",
        "the folder for the recordings (default: recordings)",
        named_path,
        default=Path("recordings"),
    ),
    GAME_HERE,
    example="--output my-runs",
)
def _record(options: argparse.Namespace) -> None:
    """Keep each run that is played, by a person or a program, until Ctrl-C."""
    make_output_folder(options.output)
    require_writable(options.output / "run.jsonl", replace=True)
    while True:
        record = choose_record(running_games(), options.game) if options.game else _next_game()
        if record.state_dir is None:
            raise ToolError("no_such_run", "this game names no journal", "Update the mod.")
        with Game(checked_address(record.url, record.token)) as game:
            try:
                Recorder(game, record, options.output).follow()
            except UnreachableError:
                print("The game has ended.", file=sys.stderr, flush=True)
                if options.game:
                    return


def _next_game() -> GameRecord:
    if not running_games():
        print("Waiting for the game to start.", file=sys.stderr, flush=True)
    while not (records := running_games()):
        time.sleep(_POLL_SECONDS)
    return choose_record(records, None)
