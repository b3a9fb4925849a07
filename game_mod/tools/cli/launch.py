"""`game-mod launch`: keeps games running for other programs to play."""

import argparse
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NoReturn

from game_mod.home.folder import find_home
from game_mod.home.records import GameRecord
from game_mod.protocol.errors import ToolError
from game_mod.protocol.printable import escape
from game_mod.recording.export import was_played
from game_mod.tools.cli.arguments import (
    Commands,
    add_command,
    add_game_dir,
    add_json,
    named_path,
    number,
    parser_of,
    print_json,
)
from game_mod.tools.cli.simulation import add_simulation, simulation_of
from game_mod.tools.launching import fleet
from game_mod.tools.launching.options import MOST_GAMES, RULES
from game_mod.tools.launching.spec import (
    HANG_SECONDS,
    HEADLESS_MEMORY_MIB,
    WINDOWED_MEMORY_MIB,
    GameSpec,
)
from game_mod.tools.launching.supervisor import Supervisor
from game_mod.tools.system.scratch import scratch_folder

_CHECK_SECONDS = 0.5


def add_commands(commands: Commands) -> None:
    summary = "run games with user data of their own, until Ctrl-C"
    parser = add_command(commands, "launch", _run, summary, "--games 4 --speed instant")
    parser.add_argument(
        "--games",
        metavar="N",
        type=parser_of(RULES["games"], is_number=True),
        default=1,
        help="how many (default: %(default)s)",
    )
    parser.add_argument("--window", action="store_true", help="show each game in a window")
    which = parser.add_mutually_exclusive_group()
    add_game_dir(which)
    which.add_argument("--sim", action="store_true", help="simulated games")
    add_simulation(parser)
    parser.add_argument(
        "--port",
        metavar="P",
        type=number(1024, 65536 - MOST_GAMES),
        default=0,
        help="the first game's port, which the others follow (default: any free ones)",
    )
    parser.add_argument(
        "--folder",
        metavar="D",
        type=named_path,
        help="keeps the games' user data, logs and journals (default: a temporary folder)",
    )
    parser.add_argument(
        "--hang-seconds",
        metavar="S",
        type=parser_of(RULES["hang_seconds"], is_number=True),
        default=int(HANG_SECONDS),
        help="restart a game that runs no frame for this long (default: %(default)s)",
    )
    parser.add_argument(
        "--memory-mib",
        metavar="M",
        type=parser_of(RULES["memory_mib"], is_number=True),
        help="restart a game that uses more memory than this "
        f"(default: {HEADLESS_MEMORY_MIB}, or {WINDOWED_MEMORY_MIB} with --window)",
    )
    parser.add_argument(
        "--mod",
        metavar="ID",
        action="append",
        default=[],
        help="also run this installed mod; give it once for each (default: only ours)",
    )
    add_json(parser)


def _run(options: argparse.Namespace) -> None:
    spec = GameSpec(
        headless=not options.window,
        hang_seconds=options.hang_seconds,
        memory_mib=options.memory_mib,
        mods=options.mod,
        home=find_home(),
        port=options.port,
    ).given(sim=options.sim, game_dir=options.game_dir, **simulation_of(options, launches=True))
    with ExitStack() as stack:
        if (folder := options.folder) is None:
            folder = stack.enter_context(scratch_folder())
            stack.callback(tell_of_lost_runs, folder, "--folder")
        games = stack.enter_context(fleet.running(spec, options.games, folder))
        _report_on(games, as_json=options.json)


def with_its_games(folder: Path) -> list[Path]:
    """The journals of launched games are one level down."""
    return [folder, *folder.glob("*/")]


def tell_of_lost_runs(folder: Path, flag: str) -> None:
    """Call this before a temporary folder goes."""
    # A journal that cannot be read may hold runs too.
    with suppress(ToolError):
        if not was_played(with_its_games(folder)):
            return
    say_runs_are_lost(f"give {flag} a folder, or run `game-mod export` while the game is up")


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
