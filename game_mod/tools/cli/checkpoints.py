"""`checkpoint` and `restore`."""

import argparse
import sys

from game_mod.client import checkpoints
from game_mod.tools.cli.arguments import (
    Commands,
    add_command,
    add_game,
    add_json,
    add_timeout,
    connect_to,
    named_path,
    print_state,
)


def add_commands(commands: Commands) -> None:
    take = add_command(
        commands,
        "checkpoint",
        _take,
        "keep the present decision, to come back to it",
        "--output boss.json",
    )
    take.add_argument(
        "--output", metavar="FILE", type=named_path, help="a new file (default: print)"
    )
    restore = add_command(
        commands,
        "restore",
        _restore,
        "go to a checkpoint's decision, giving up the run that is under way",
        "boss.json",
    )
    restore.add_argument(
        "file", type=named_path, metavar="FILE", help="a file that checkpoint wrote"
    )
    add_json(restore)
    add_timeout(restore, checkpoints.RESTORE_TIMEOUT)
    for parser in (take, restore):
        add_game(parser)


def _take(options: argparse.Namespace) -> None:
    with connect_to(options) as game:
        point = game.checkpoint(options.output)
    if options.output is None:
        sys.stdout.write(checkpoints.to_text(point))


def _restore(options: argparse.Namespace) -> None:
    point = checkpoints.read(options.file)
    with connect_to(options) as game:
        state = game.restore(point, timeout=options.timeout)
    print_state(options, state)
