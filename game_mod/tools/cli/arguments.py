"""What the commands share: their arguments' types, and how they print."""

import argparse
import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from pydantic import BaseModel

from game_mod.client.address import find_address
from game_mod.client.blocking import Game
from game_mod.protocol.messages import DEFAULT_TIMEOUT, State
from game_mod.protocol.model import Log
from game_mod.protocol.text.outcome import with_log
from game_mod.protocol.text.view import show_state
from game_mod.tools.launching.options import RULES, Rule, path, whole

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    commands: Commands,
    name: str,
    run: Callable[[argparse.Namespace], None],
    summary: str,
    example: str,
) -> argparse.ArgumentParser:
    """`example` has the arguments of one ordinary use."""
    parser = commands.add_parser(
        name,
        help=summary,
        description=summary,
        epilog=f"example:\n  game-mod {name} {example}".rstrip(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(run=run, json=False, complain=parser.error)
    return parser


def add_game(
    parser: argparse.ArgumentParser, among: argparse._ActionsContainer | None = None
) -> None:
    """Add the flags that `connect_to` reads. `among` is a group of other ways to name a game."""
    (among or parser).add_argument(
        "--game",
        metavar="G",
        help="a game's id, pid or URL, or a gateway's URL with its token in GAME_MOD_TOKEN",
    )
    parser.add_argument(
        "--instance", metavar="ID", help="at a gateway: the game (needed if it has several)"
    )


def connect_to(
    options: argparse.Namespace, *, all_actions: bool = False, only_watches: bool = False
) -> Game:
    """At a gateway all commands have one session, so that `wait` finds what `act` began.

    They take no game at random, or one command could act in the run that another caller has left.
    """
    address = find_address(options.game, None, options.instance, session="command-line")
    return Game(
        replace(address, only_watches=only_watches, takes_any_game=False), all_actions=all_actions
    )


def add_game_dir(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--game-dir",
        metavar="D",
        type=named_path,
        help="the game's folder (default: found through Steam)",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, errors too")


def add_timeout(parser: argparse.ArgumentParser, default: float = DEFAULT_TIMEOUT) -> None:
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=number(0, 86400),
        default=int(default),
        help="the longest wait, a whole number (default: %(default)s)",
    )


def parser_of(rule: Rule, *, is_number: bool = False) -> Callable[[str], Any]:
    """Make the type of a flag from the rule that Python's argument has."""

    def parse(text: str) -> Any:
        value: object = text
        if is_number and re.fullmatch(r"[0-9]{1,18}(\.[0-9]+)?|inf", text):
            value = int(text) if text.isdigit() else float(text)
        try:
            return rule(value)
        except ValueError as wanted:
            raise argparse.ArgumentTypeError(f"use {wanted}") from None

    return parse


def number(least: int, most: int) -> Callable[[str], int]:
    return parser_of(whole(least, most), is_number=True)


seed = parser_of(RULES["seed"])
named_path = parser_of(path)


def print_json(value: object) -> None:
    """Print one line of ASCII JSON, so that no control character can reach the terminal."""
    line = json.dumps(value, default=lambda model: BaseModel.model_dump(model, mode="json"))
    print(line, flush=True)


def print_state(options: argparse.Namespace, state: State, log: Log = ()) -> None:
    if options.json:
        print_json(state)
    else:
        print(with_log(show_state(state), log), end="")
