"""Starts and stops several games, each in a folder of its own."""

import itertools
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from game_mod.home import locks
from game_mod.home.folder import make_private_folder
from game_mod.tools.launching.spec import GameSpec
from game_mod.tools.launching.supervisor import Supervisor
from game_mod.tools.system.disk import unusable
from game_mod.tools.system.scratch import named_or_scratch

# This is long enough for games to quit. Nobody waits for a build to finish.
_STOP_SECONDS = 8.0


class Order(NamedTuple):
    """The games to start. Each is called `name` with a number."""

    name: str
    games: int
    spec: GameSpec


def start_all(folder: Path, order: Order) -> list[Supervisor]:
    """Start the games in the first folders that no other launcher is using, and do not wait."""
    name, count, spec = order
    make_private_folder(folder)
    places = (folder.resolve() / f"{name}-{number}" for number in itertools.count(1))
    # All folders are taken before any game starts, so that a failure leaves none running.
    taken: dict[Path, int] = {}
    while len(taken) < count:
        place = next(places)
        if (lock := locks.hold(place.with_suffix(".lock"))) is not None:
            taken[place] = lock
    return [
        Supervisor(place, lock, replace(spec, port=spec.port and spec.port + index))
        for index, (place, lock) in enumerate(taken.items())
    ]


def stop_all(games: Sequence[Supervisor]) -> None:
    for game in games:
        game.stop()
    deadline = time.monotonic() + _STOP_SECONDS
    for game in games:
        game.join(max(deadline - time.monotonic(), 0))


@contextmanager
def running(spec: GameSpec, count: int, folder: Path | None = None) -> Iterator[list[Supervisor]]:
    """As `starting`, but yield once every game is ready."""
    with starting(spec, count, folder) as games:
        for game in games:
            game.wait_until_ready()
        yield games


@contextmanager
def starting(spec: GameSpec, count: int, folder: Path | None) -> Iterator[list[Supervisor]]:
    """The games end with the block. Without a `folder`, their files then go too."""
    with ExitStack() as stack:
        folder = stack.enter_context(named_or_scratch(folder))
        try:
            games = start_all(folder, Order("game", count, spec))
        except OSError as error:
            remedy = "Name a folder that you can write."
            raise unusable("launch_failed", folder, error, remedy) from error
        stack.callback(stop_all, games)
        yield games
