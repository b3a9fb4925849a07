"""What the commands share: their flags, the types of those, and how they print."""

import argparse
import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from game_mod.client.address import find_address
from game_mod.client.blocking import Game
from game_mod.protocol.messages import DEFAULT_TIMEOUT, State
from game_mod.protocol.model import Log
from game_mod.protocol.text.outcome import with_log
from game_mod.protocol.text.view import show_state
from game_mod.tools.cli.declaring import Flag, flag, switch
from game_mod.tools.launching.options import RULES, Rule, path, whole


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


def number_for(option: str) -> Callable[[str], Any]:
    return parser_of(RULES[option], is_number=True)


seed = parser_of(RULES["seed"])
named_path = parser_of(path)

# `connect_to` reads these two.
GAME = flag(
    "--game G", "a game's id, pid or URL, or a gateway's URL with its token in GAME_MOD_TOKEN"
)
INSTANCE = flag("--instance ID", "at a gateway: the game (needed if it has several)")
GAME_HERE = flag("--game G", "its id, pid or URL, if several are running")
GAME_DIR = flag("--game-dir D", "the game's folder (default: found through Steam)", named_path)
JSON = switch("--json", "print JSON, errors too")
OUTPUT = flag("--output FILE", "a new file (default: print)", named_path)


def timeout(default: float = DEFAULT_TIMEOUT) -> Flag:
    meaning = "the longest wait, a whole number"
    return flag("--timeout SECONDS", meaning, number(0, 86400), default=int(default))


def print_json(value: object) -> None:
    """Print one line of ASCII JSON, so that no control character can reach the terminal."""
    line = json.dumps(value, default=lambda model: BaseModel.model_dump(model, mode="json"))
    print(line, flush=True)


def print_state(options: argparse.Namespace, state: State, log: Log = ()) -> None:
    if options.json:
        print_json(state)
    else:
        print(with_log(show_state(state), log), end="")
