"""`game-mod launch`: keeps games running for other programs to play."""

import argparse
import itertools
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from game_mod.home import locks
from game_mod.home.folder import find_home, home_unusable, make_private_folder
from game_mod.home.records import GameRecord
from game_mod.protocol.errors import ToolError
from game_mod.protocol.printable import escape
from game_mod.recording.export import was_played
from game_mod.tools.cli.arguments import GAME_DIR, JSON, named_path, number, number_for, print_json
from game_mod.tools.cli.declaring import command, flag, one_of, switch
from game_mod.tools.cli.simulation import simulation, simulation_of
from game_mod.tools.launching import fleet
from game_mod.tools.launching.options import MOST_GAMES
from game_mod.tools.launching.spec import (
    HANG_SECONDS,
    HEADLESS_MEMORY_MIB,
    WINDOWED_MEMORY_MIB,
    GameSpec,
)
from game_mod.tools.launching.supervisor import Supervisor
from game_mod.tools.system.scratch import scratch_folder

_CHECK_SECONDS = 0.5


@command(
    flag("--games N", "how many", number_for("games"), default=1),
    switch("--window", "show each game in a window"),
    one_of(GAME_DIR, switch("--sim", "simulated games")),
    simulation(),
    flag(
        "--port P",
        "the first game's port, which the others follow (default: any free ones)",
        number(1024, 65536 - MOST_GAMES),
    ),
    flag(
        "--folder D",
        "keeps the games' user data, logs and journals (default: a temporary folder)",
        named_path,
    ),
    flag(
        "--hang-seconds S",
        "restart a game that runs no frame for this long",
        number_for("hang_seconds"),
        default=int(HANG_SECONDS),
    ),
    flag(
        "--memory-mib M",
        "restart a game that uses more memory than this "
        f"(default: {HEADLESS_MEMORY_MIB}, or {WINDOWED_MEMORY_MIB} with --window)",
        number_for("memory_mib"),
    ),
    flag(
        "--mod ID",
        "also run this installed mod; give it once for each (default: only ours)",
        action="append",
        default=[],
    ),
    JSON,
    example="--games 4 --speed instant",
)
def _launch(options: argparse.Namespace) -> None:
    """Run games with user data of their own, until Ctrl-C."""
    spec = GameSpec(
        headless=not options.window,
        hang_seconds=options.hang_seconds,
        memory_mib=options.memory_mib,
        mods=options.mod,
        home=find_home(),
        port=options.port or 0,
    ).given(sim=options.sim, game_dir=options.game_dir, **simulation_of(options, launches=True))
    with ExitStack() as stack:
        spec = replace(spec, name_suffix=stack.enter_context(_own_suffix()))
        if (folder := options.folder) is None:
            folder = stack.enter_context(scratch_folder())
            stack.callback(tell_of_lost_runs, folder, "--folder")
        games = stack.enter_context(fleet.running(spec, options.games, folder))
        _report_on(games, as_json=options.json)


@contextmanager
def _own_suffix() -> Iterator[str]:
    """Every launcher has a game-1. The viewer calls that of the second launcher game-1.2."""
    folder = find_home() / "launchers"
    try:
        make_private_folder(find_home())
        make_private_folder(folder)
        held = ((number, locks.hold(folder / f"{number}.lock")) for number in itertools.count(1))
        number, lock = next((number, lock) for number, lock in held if lock is not None)
    except OSError as error:
        raise home_unusable(error) from error
    try:
        yield f".{number}" if number > 1 else ""
    finally:
        os.close(lock)


def with_its_games(folder: Path) -> list[Path]:
    """The journals of launched games are one level down."""
    return [folder, *folder.glob("*/")]


def tell_of_lost_runs(folder: Path, name: str) -> None:
    """Call this before a temporary folder goes. `name` is the flag that keeps one."""
    # A journal that cannot be read may hold runs too.
    with suppress(ToolError):
        if not was_played(with_its_games(folder)):
            return
    say_runs_are_lost(f"give {name} a folder, or run `game-mod export` while the game is up")


def say_runs_are_lost(remedy: str) -> None:
    cause = "the runs that were played are deleted with the temporary folder"
    # After a hang-up there is no terminal to write to.
    with suppress(OSError):
        print(f"journal_deleted: {cause}. To keep runs, {remedy}.", file=sys.stderr)


def _report_on(games: Sequence[Supervisor], *, as_json: bool) -> NoReturn:
    """One game that can no longer start must not end the runs in the others."""
    shown: dict[Supervisor, GameRecord | None] = dict.fromkeys(games)
    while True:
        for game in list(shown):
            if game.failure:
                del shown[game]
                if not shown:
                    raise game.failure
                print(escape(str(game.failure)), file=sys.stderr)
            elif (record := game.record) and record is not shown[game]:
                shown[game] = record
                _show(game, record, as_json=as_json)
        time.sleep(_CHECK_SECONDS)


def _show(game: Supervisor, record: GameRecord, *, as_json: bool) -> None:
    if as_json:
        where = {"name": game.name, "folder": str(game.folder), "restarts": game.restarts}
        print_json(where | record.model_dump(include={"id", "pid", "url"}))
    else:
        print(f"{game.name} is ready at {record.url}, with the id {record.id}", flush=True)
