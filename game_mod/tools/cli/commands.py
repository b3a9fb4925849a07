"""Finds the command that the arguments name, and runs it."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from game_mod import __version__
from game_mod.client.errors import GameError, RefusedError, UnknownOutcomeError
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.printable import escape
from game_mod.protocol.text.view import show_state
from game_mod.tools.cli import (
    checkpoints,
    checks,
    coop,
    demo,
    evaluate,
    games,
    launch,
    manifest,
    moves,
    person,
    play,
    recordings,
    scenarios,
    servers,
    shipping,
    sim,
    skill,
    view,
)
from game_mod.tools.cli.arguments import print_json
from game_mod.tools.cli.declaring import Command, add

_FAILED, _REFUSED, _UNKNOWN = 1, 3, 4  # argparse exits with 2 for a usage error.


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(escape(message))


# The help lists the commands in this order, and in the order in which a module declares them.
_MODULES = (
    demo,
    shipping,
    checks,
    play,
    person,
    view,
    moves,
    checkpoints,
    scenarios,
    coop,
    games,
    launch,
    servers,
    skill,
    manifest,
    recordings,
    evaluate,
    sim,
)


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(
        prog="game-mod", description="Lets a program observe and play Slay the Spire 2."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND")
    declared = (x for module in _MODULES for x in vars(module).values() if isinstance(x, Command))
    for command in declared:
        own = commands.add_parser(
            command.name,
            help=command.summary,
            description=command.summary,
            epilog=f"example:\n  game-mod {command.name} {command.example}".rstrip(),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        own.set_defaults(run=command.run, json=False, complain=own.error)
        add(command.flags, own)
    parser.set_defaults(run=lambda _: parser.print_help())
    return parser.parse_args(arguments)


def run(options: argparse.Namespace) -> int:
    """Return the exit code."""
    try:
        options.run(options)
    except GameError as error:
        print(escape(str(error)), file=sys.stderr)
        if options.json:
            print_json(
                {"error": error.problem, "operation_id": error.operation_id, "state": error.state}
            )
        elif error.state:
            print(show_state(error.state), end="")
        if isinstance(error, UnknownOutcomeError):
            return _UNKNOWN
        return _REFUSED if isinstance(error, RefusedError) else _FAILED
    except ProblemError as error:
        print(escape(str(error)), file=sys.stderr)
        return _FAILED
    return 0
