"""`checkpoint` and `restore`."""

import argparse
import sys

from game_mod.client import checkpoints
from game_mod.protocol.ids import MAX_INTEGER
from game_mod.tools.cli.arguments import (
    GAME,
    INSTANCE,
    JSON,
    OUTPUT,
    connect_to,
    named_path,
    number,
    print_state,
    timeout,
)
from game_mod.tools.cli.declaring import command, flag


@command(OUTPUT, GAME, INSTANCE, example="--output boss.json")
def _checkpoint(options: argparse.Namespace) -> None:
    """Keep the present decision, to come back to it."""
    with connect_to(options) as game:
        point = game.checkpoint(options.output)
    if options.output is None:
        sys.stdout.write(checkpoints.to_text(point))


@command(
    flag("file FILE", "a file that checkpoint wrote", named_path),
    flag(
        "--reshuffle N",
        "give it another hidden order and other dice; the same number gives the same future",
        number(0, MAX_INTEGER),
    ),
    JSON,
    timeout(checkpoints.RESTORE_TIMEOUT),
    GAME,
    INSTANCE,
    example="boss.json",
)
def _restore(options: argparse.Namespace) -> None:
    """Go to a checkpoint's decision, giving up the run that is under way."""
    point = checkpoints.read(options.file)
    with connect_to(options) as game:
        state = game.restore(point, reshuffle=options.reshuffle, timeout=options.timeout)
    print_state(options, state)
