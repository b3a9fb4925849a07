"""`host`, `join`, `rejoin`, `ready` and `leave`: the steps around a co-op run."""

import argparse
from collections.abc import Callable
from functools import partial

from game_mod.client.blocking import Game
from game_mod.protocol.messages import MOST_ASCENSION, MOST_PLAYERS, State
from game_mod.protocol.model import GAME_PORT
from game_mod.tools.cli.arguments import (
    Commands,
    add_command,
    add_game,
    add_json,
    add_timeout,
    connect_to,
    number,
    print_state,
    seed,
)

_PORT = number(1024, 65535)


def add_commands(commands: Commands) -> None:
    def add(
        name: str, step: Callable[..., State], takes: str, summary: str, example: str
    ) -> argparse.ArgumentParser:
        parser = add_command(commands, name, partial(_run, step, takes.split()), summary, example)
        for add_flag in (add_game, add_json, add_timeout):
            add_flag(parser)
        return parser

    summary = "open a co-op lobby, and the game's port to the network"
    setup = "port players seed ascension saved overwrite"
    host = add("host", Game.host, setup, summary, "--players 3")
    host.add_argument("--port", metavar="P", type=_PORT, help=f"the game's (default: {GAME_PORT})")
    host.add_argument(
        "--players", metavar="N", type=number(2, MOST_PLAYERS), help="you included (default: 2)"
    )
    host.add_argument("--seed", metavar="S", type=seed, help="the run's seed")
    host.add_argument(
        "--ascension", metavar="N", type=number(0, MOST_ASCENSION), help="the run's (default: 0)"
    )
    save = host.add_mutually_exclusive_group()
    save.add_argument("--saved", action="store_true", help="continue the saved co-op run")
    save.add_argument("--overwrite", action="store_true", help="let the new run replace that one")

    where = "address port player_id overwrite"
    join = add("join", Game.join, where, "join a co-op lobby", "192.168.1.20")
    rejoin = add("rejoin", Game.rejoin, where, "join the lobby of a saved co-op run again", "")
    for parser, default in ((join, "this machine"), (rejoin, "as in the latest join")):
        parser.add_argument("address", nargs="?", help=f"the host's (default: {default})")
        parser.add_argument("--port", metavar="P", type=_PORT, help="the port that the host opened")
        parser.add_argument(
            "--player-id",
            metavar="N",
            type=number(2, 2**53 - 1),
            help="a number that no other player has",
        )
        parser.add_argument(
            "--overwrite", action="store_true", help="give up a saved co-op run, if allowed"
        )

    ready = add("ready", Game.ready, "character", "get ready in a co-op lobby", "silent")
    ready.add_argument("character", nargs="?", help="first choose this one")
    add("leave", Game.leave, "", "leave a co-op lobby or run", "")


def _run(step: Callable[..., State], takes: list[str], options: argparse.Namespace) -> None:
    with connect_to(options) as game:
        given = {name: getattr(options, name) for name in takes}
        state = step(game, **given, timeout=options.timeout)
    print_state(options, state)
