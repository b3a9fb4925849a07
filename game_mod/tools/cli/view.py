"""`game-mod view`: the running games, or recordings, in a browser."""

import argparse
import time
from pathlib import Path
from typing import NoReturn

from game_mod.home.records import running_games
from game_mod.tools.cli.arguments import number
from game_mod.tools.cli.declaring import command, flag
from game_mod.tools.viewer.recordings import Shelf
from game_mod.tools.viewer.server import DEFAULT_PORT, serving
from game_mod.tools.viewer.sources import Games, by_name


@command(
    flag(
        "place FILE",
        "a recording, or a folder of them (default: the running games)",
        Path,
        nargs="?",
    ),
    flag(
        "--port P",
        f"on loopback; 0 is any free one (default: {DEFAULT_PORT}, or any if that is taken)",
        number(0, 65535),
    ),
    example="run.jsonl",
)
def _view(options: argparse.Namespace) -> None:
    """Watch the running games, or recordings, in a browser."""
    games = Games(lambda: by_name(running_games()))
    with serving(Shelf(options.place) if options.place else games, options.port) as url:
        print(f"The viewer is listening on {url}", flush=True)
        wait_for_ctrl_c()


def wait_for_ctrl_c() -> NoReturn:
    # On Windows, Ctrl-C ends a sleep but not the wait for a lock.
    while True:
        time.sleep(3600)
