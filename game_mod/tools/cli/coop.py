"""`host`, `join`, `rejoin`, `ready` and `leave`: the steps around a co-op run."""

import argparse
import inspect
from collections.abc import Callable

from game_mod.client.blocking import Game
from game_mod.protocol.messages import MOST_ASCENSION, MOST_PLAYERS, State
from game_mod.protocol.model import GAME_PORT
from game_mod.tools.cli.arguments import (
    GAME,
    INSTANCE,
    JSON,
    connect_to,
    number,
    print_state,
    seed,
    timeout,
)
from game_mod.tools.cli.declaring import Flag, command, flag, one_of, switch

_PORT = number(1024, 65535)
_EVERY_STEP = (GAME, INSTANCE, JSON, timeout())


def _joining(default: str) -> tuple[Flag, ...]:
    return (
        flag("address", f"the host's (default: {default})", nargs="?"),
        flag("--port P", "the port that the host opened", _PORT),
        flag("--player-id N", "a number that no other player has", number(2, 2**53 - 1)),
        switch("--overwrite", "give up a saved co-op run, if allowed"),
    )


@command(
    *_EVERY_STEP,
    flag("--port P", f"the game's (default: {GAME_PORT})", _PORT),
    flag("--players N", "you included (default: 2)", number(2, MOST_PLAYERS)),
    flag("--seed S", "the run's seed", seed),
    flag("--ascension N", "the run's (default: 0)", number(0, MOST_ASCENSION)),
    one_of(
        switch("--saved", "continue the saved co-op run"),
        switch("--overwrite", "let the new run replace that one"),
    ),
    example="--players 3",
)
def _host(options: argparse.Namespace) -> None:
    """Open a co-op lobby, and the game's port to the network."""
    _take(Game.host, options)


@command(*_EVERY_STEP, *_joining("this machine"), example="192.168.1.20")
def _join(options: argparse.Namespace) -> None:
    """Join a co-op lobby."""
    _take(Game.join, options)


@command(*_EVERY_STEP, *_joining("as in the latest join"))
def _rejoin(options: argparse.Namespace) -> None:
    """Join the lobby of a saved co-op run again."""
    _take(Game.rejoin, options)


@command(*_EVERY_STEP, flag("character", "first choose this one", nargs="?"), example="silent")
def _ready(options: argparse.Namespace) -> None:
    """Get ready in a co-op lobby."""
    _take(Game.ready, options)


@command(*_EVERY_STEP)
def _leave(options: argparse.Namespace) -> None:
    """Leave a co-op lobby or run."""
    _take(Game.leave, options)


def _take(step: Callable[..., State], options: argparse.Namespace) -> None:
    """The command has a flag for each parameter of the client's call."""
    _, *takes = inspect.signature(step).parameters
    with connect_to(options) as game:
        state = step(game, **{name: getattr(options, name) for name in takes})
    print_state(options, state)
