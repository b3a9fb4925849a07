"""The part of `game-mod play` that has a bot play, and its flags."""

import argparse
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from game_mod.client.blocking import Game
from game_mod.home.user_files import write_text
from game_mod.protocol.errors import ProblemError, ToolError
from game_mod.protocol.messages import MOST_ASCENSION, State
from game_mod.protocol.printable import escape
from game_mod.tools.cli.arguments import connect_to, named_path, number, parser_of
from game_mod.tools.cli.budget import BUDGET
from game_mod.tools.cli.declaring import add, flag, switch
from game_mod.tools.cli.launch import say_runs_are_lost
from game_mod.tools.cli.simulation import simulation_of
from game_mod.tools.cli.view import wait_for_ctrl_c
from game_mod.tools.demo import commentary
from game_mod.tools.learning.bots.budget import Account, Budget, Ledger
from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.bots.look_ahead import SecondGame
from game_mod.tools.learning.bots.naming import find_bot
from game_mod.tools.learning.evaluation.bot_process import BotProcess
from game_mod.tools.learning.evaluation.evaluate import RULES, USUAL_BOT_SECONDS
from game_mod.tools.learning.evaluation.player import check_loading
from game_mod.tools.learning.own_game import Setup
from game_mod.tools.learning.seat import Seat
from game_mod.tools.simulate import simulate
from game_mod.tools.terminal.bot_run import Wanted, first_decision, play_aloud

_RECORDING, _KEPT = "recording.jsonl", "kept.jsonl"
_ANOTHER = "Give --output another folder."
_WAITING = "The person has taken the controls. The bot goes on when they hand back."
_ONLY_FOR_A_BOT = (
    *("character", "ascension", "bot_timeout", "watch", "output", "game_dir"),
    *("budget_usd", "budget_tokens"),
)
# A running simulated game does not say which it is, and a sandbox must be one like it.
_FOR_THE_SANDBOX = ("campaign", "api")
BOT_LIMITS = (
    flag(
        "--bot-timeout N",
        f"the seconds that the bot may take over one decision (default: {USUAL_BOT_SECONDS})",
        parser_of(RULES["bot_timeout"], is_number=True),
    ),
    *BUDGET,
)
SANDBOX = flag(
    "--game-dir D", "the game's folder, for a sandbox (default: through Steam)", named_path
)
_FLAGS = (
    flag(
        "--bot BOT", "have a bot play one run: file.py:name, package.module:name or a built-in one"
    ),
    flag("--character C", "of a run that the bot starts (default: ironclad)"),
    flag("--ascension N", "of a run that the bot starts", number(0, MOST_ASCENSION)),
    *BOT_LIMITS,
    switch("--watch", "with --sim: play slowly, and show it at an address for a browser"),
    flag("--output DIR", "a folder for the recording, and for what the bot keeps", named_path),
    SANDBOX,
)


def bot_flags(to: argparse._ActionsContainer) -> None:
    add(_FLAGS, to.add_argument_group("a bot"))


def refuse_bot_flags(options: argparse.Namespace) -> None:
    for name in _ONLY_FOR_A_BOT:
        if (value := getattr(options, name)) is not None and value is not False:
            options.complain(f"--{name.replace('_', '-')} is for a bot: give --bot too")


@contextmanager
def loaded_bot(options: argparse.Namespace) -> Iterator[tuple[str, BotProcess]]:
    """Yield the name and the process of the bot that the options name."""
    found = find_bot(options.bot)
    with closing(BotProcess(found, options.bot_timeout or USUAL_BOT_SECONDS)) as bot:
        check_loading(found.name, bot)
        yield found.name, bot


@contextmanager
def desks_for(
    options: argparse.Namespace, game: Game, state: State, like: dict[str, Any]
) -> Iterator[Callable[[], Desk]]:
    """Yield a function that gives a desk for one run. All share one budget, and one sandbox."""
    is_simulated = state.observation.game_version == "simulator"
    setup = Setup.checked(sim=is_simulated, game_dir=options.game_dir, **like)
    ledger = Ledger(Budget.checked(options.budget_usd, options.budget_tokens))
    seat = Seat(game, lambda: print(_WAITING, file=sys.stderr, flush=True))
    with closing(SecondGame(setup)) as second:
        yield lambda: Desk(seat, account=Account(ledger, time.sleep), second=second)


def play_with_a_bot(options: argparse.Namespace) -> None:
    given, like = _simulation(options)
    _check_output(options.output)
    with ExitStack() as stack:
        name, bot = stack.enter_context(loaded_bot(options))
        opened = simulate(watch=options.watch, **given) if options.sim else connect_to(options)
        game = stack.enter_context(opened)
        state = first_decision(game, Wanted(options.character, options.seed, options.ascension))
        desk = stack.enter_context(desks_for(options, game, state, like))()
        may_differ = state.observation.game_version == "simulator" and not options.sim
        advising = advising_on_the_sandbox() if may_differ else nullcontext()
        with _leaving_files(options, game, bot, desk), advising:
            pace = commentary.PAUSE_SECONDS if options.watch else 0
            play_aloud(name, bot, desk, desk.seat.sit(state), options.seed, pace)
        if options.watch:
            sys.stdout.flush()
            print("The viewer stays open until Ctrl-C.", file=sys.stderr, flush=True)
            wait_for_ctrl_c()


def _simulation(options: argparse.Namespace) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the options of the played game, and those of a second game like it."""
    like = {name: value for name in _FOR_THE_SANDBOX if (value := getattr(options, name))}
    if not options.sim:
        if options.watch:
            options.complain("--watch is for --sim: `game-mod view` shows a running game")
        return simulation_of(argparse.Namespace(**vars(options) | dict.fromkeys(like))), like
    if options.game_dir:
        options.complain("--game-dir is for the real game: leave it out, or --sim")
    given = ({"fps": commentary.FPS} if options.watch else {}) | simulation_of(options)
    return given, like | {name: given[name] for name in ("without", "throwing") if name in given}


@contextmanager
def advising_on_the_sandbox() -> Iterator[None]:
    """Tell what to do if the sandbox is not like a simulated game that was already running."""
    try:
        yield
    except ToolError as error:
        if error.code != "foreign_checkpoint":
            raise
        remedy = "Give this command the --campaign and the --api of the running game."
        raise ToolError(error.code, error.cause, remedy) from None


def make_output_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ToolError("cannot_write", f"cannot make {folder}: {error}", _ANOTHER) from None


def _check_output(folder: Path | None) -> None:
    """A run can be costly, so a folder that will not take it is refused first."""
    if folder is None:
        return
    make_output_folder(folder)
    for name in (_RECORDING, _KEPT):
        if (folder / name).exists():
            raise ToolError("output_in_use", f"{folder / name} exists", _ANOTHER)


@contextmanager
def _leaving_files(
    options: argparse.Namespace, game: Game, bot: BotProcess, desk: Desk
) -> Iterator[None]:
    """Store what there is of the run, however it ends."""
    try:
        yield
    except KeyboardInterrupt:
        another = ", given another --output," if options.output else ""
        onwards = "" if options.sim else f" The same command{another} goes on with the run."
        print(f"Stopped.{onwards}", file=sys.stderr)
        raise
    finally:
        kept = desk.shown_lines(bot.hide)
        if options.output:
            if kept:
                write_text(options.output / _KEPT, kept)
            _export(game, options.output / _RECORDING)
        elif options.sim:
            say_runs_are_lost("give --output a folder")
        elif kept:
            print("To store what the bot keeps, give --output a folder.", file=sys.stderr)


def _export(game: Game, file: Path) -> None:
    """A run without its recording, as through a gateway, has still been played."""
    try:
        with warnings.catch_warnings(record=True) as doubts:
            game.export(file, states=True)
    except ProblemError as error:
        print(escape(f"There is no recording. {error}"), file=sys.stderr)
    else:
        for doubt in doubts:
            print(escape(str(doubt.message)), file=sys.stderr)
