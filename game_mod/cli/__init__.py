"""The `game-mod` command."""

import argparse
import sys
from collections.abc import Sequence

from game_mod import __version__
from game_mod.bundling.errors import ToolError
from game_mod.cli import sim


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="game-mod", description="Lets a program observe and play Slay the Spire 2."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    sim.add_command(parser.add_subparsers(required=True, metavar="COMMAND"))
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except ToolError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
