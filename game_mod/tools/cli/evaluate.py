"""`game-mod evaluate`: plays bots on the same seeds, and reports how they did."""

import argparse
import importlib.util
import re
import sys
from collections.abc import Generator, Sequence
from contextlib import closing

from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import MOST_ASCENSION
from game_mod.protocol.printable import safe
from game_mod.tools.cli.arguments import GAME_DIR, named_path, number
from game_mod.tools.cli.declaring import command, flag, one_of, switch
from game_mod.tools.cli.progress import progress
from game_mod.tools.cli.simulation import simulation, simulation_of
from game_mod.tools.launching.options import MOST_GAMES
from game_mod.tools.learning.evaluation import summary
from game_mod.tools.learning.evaluation.bots import find_bot
from game_mod.tools.learning.evaluation.folder import REPORT, Folder, open_folder
from game_mod.tools.learning.evaluation.here import play_here
from game_mod.tools.learning.evaluation.report import report
from game_mod.tools.learning.evaluation.results import Played, Rules, Trial
from game_mod.tools.learning.own_game import MOST_DECISIONS, Setup

# The report has a row for each seed, and a browser is slow on more.
_MOST_SEEDS = 100_000
_MOST_GAMES_ON_RAY = 10_000
# When the game fails this many runs in a row, the rest would only fail too.
_MOST_FAILURES_IN_A_ROW = 5
_NUMBERS = (
    ("--seeds", 1, _MOST_SEEDS, 100, "how many seeds each bot plays"),
    ("--first-seed", 0, 10**9, 1, "the seeds are the numbers from this one on"),
    ("--games", 1, _MOST_GAMES_ON_RAY, 1, "how many games run at once"),
    ("--ascension", 0, MOST_ASCENSION, 0, "the ascension of every run"),
    ("--bot-timeout", 1, 86400, 60, "the seconds that a bot may take over one decision"),
    ("--max-decisions", 1, 10_000, MOST_DECISIONS, "a bot that needs more fails the run"),
)


def _no_module(name: str) -> str:
    if name.endswith(".py"):
        raise argparse.ArgumentTypeError("other code is another bot: give another --output")
    return name


def _cluster(text: str) -> str:
    # Given another word, Ray may start a cluster of its own, which opens ports to the network.
    if not re.fullmatch(r"auto|[^\s/]+:[0-9]{1,5}", text):
        raise argparse.ArgumentTypeError("use HOST:PORT or auto")
    return text


@command(
    flag("bots BOT", "file.py:function, random or greedy", nargs="+"),
    flag(
        "--output DIR",
        "the folder for the results; the runs that it already has are not played again",
        named_path,
        required=True,
    ),
    *(
        flag(f"{name} N", meaning, number(least, most), default=default)
        for name, least, most, default, meaning in _NUMBERS
    ),
    flag("--character C", "of every run", default="ironclad"),
    switch(
        "--retry-failed",
        "also play again the runs that a bot has failed; the report counts these retries",
    ),
    switch(
        "--assume-same",
        "add runs although the folder does not record all that made its earlier ones",
    ),
    flag(
        "--ignore NAME",
        "let this variable, package or data file of a bot change; the report says so",
        _no_module,
        action="append",
        default=[],
    ),
    flag(
        "--ray ADDRESS",
        "play on the running Ray cluster at HOST:PORT, or `auto` for this machine's",
        _cluster,
    ),
    one_of(GAME_DIR, switch("--sim", "play in simulated games")),
    simulation(),
    example="my_bot.py:choose greedy --seeds 100 --games 2 --output results --sim",
)
def _evaluate(options: argparse.Namespace) -> None:
    """Have bots play the same seeds, and compare them in a report."""
    rules = _rules_of(options)
    seeds = map(str, range(options.first_seed, options.first_seed + options.seeds))
    # The bots take turns, so that an interrupted evaluation already has pairs to compare.
    wanted = [Trial(bot.name, seed) for seed in seeds for bot in rules.bots]
    with open_folder(options.output, rules) as folder:
        trials = [
            trial
            for trial in wanted
            if not folder.has(trial) or (options.retry_failed and folder.is_failed(trial))
        ]
        if len(trials) < len(wanted):
            print(f"{len(wanted) - len(trials)} of {len(wanted)} runs are done.", file=sys.stderr)
        try:
            if trials:
                _play(_spread(rules, trials, folder, options), folder, len(trials), len(wanted))
            elif unchecked := [x.name for x in rules.bots if x.file and not folder.knows(x.name)]:
                cause = f"The folder does not record what {', '.join(unchecked)} imported or read"
                print(safe(f"{cause}, so a change there is not noticed."), file=sys.stderr)
        except KeyboardInterrupt:
            done = f"{sum(map(folder.has, wanted))} of {len(wanted)} runs are done"
            print(f"Stopped. {done}, and the same command plays the rest.", file=sys.stderr)
            raise
        finally:
            if results := folder.results:
                folder.tidy()
                folder.write_report(report(results, folder.conditions))
        _print_summary(folder)
        if missing := sum(not folder.has(trial) for trial in wanted):
            cause = f"{missing} of {len(wanted)} runs have no result, and count in no figure"
            raise ToolError(
                "runs_not_played", cause, "See their errors, and run the command again."
            )


def _rules_of(options: argparse.Namespace) -> Rules:
    given = simulation_of(options, launches=True)
    if options.ray is None and options.games > MOST_GAMES:
        options.complain(f"one machine runs at most {MOST_GAMES} games: give --ray too")
    bots = [find_bot(name) for name in options.bots]
    if len({bot.name for bot in bots}) < len(bots):
        options.complain("a bot is named twice")
    if options.ray is not None and not importlib.util.find_spec("ray"):
        remedy = 'Install this package again with it: pip install ".[ray]" in its clone.'
        raise ToolError("extra_missing", "--ray needs the extra named ray", remedy)
    setup = Setup.checked(
        sim=options.sim,
        character=options.character,
        ascension=options.ascension,
        game_dir=options.game_dir and options.game_dir.absolute(),
        **given,
    )
    limits = options.bot_timeout, options.max_decisions
    return Rules(setup, bots, *limits, options.ray is not None, options.assume_same, options.ignore)


def _spread(
    rules: Rules, trials: Sequence[Trial], folder: Folder, options: argparse.Namespace
) -> Generator[Played, None, None]:
    games = min(options.games, len(trials))
    if options.ray is None:
        return play_here(rules, trials, games, folder.admit)
    from game_mod.tools.learning.evaluation.on_ray import play_on_ray  # Ray is an extra.

    return play_on_ray(rules, trials, games, folder.admit, options.ray)


def _play(runs: Generator[Played, None, None], folder: Folder, left: int, total: int) -> None:
    failures = 0
    with progress(total - left, total) as show, closing(runs):
        for played in runs:
            result = folder.add(played)
            news = result.error or f"{result.outcome} on floor {result.floor}"
            show(f"{result.bot}, seed {result.seed}: {news}")
            failures = failures + 1 if result.won is None else 0
            if failures == _MOST_FAILURES_IN_A_ROW:
                return


def _laid_out(table: summary.Table) -> str:
    from rich import console, text
    from rich.table import Table

    grid = Table.grid(padding=(0, 2))
    for row in (table.headings, *table.rows):
        grid.add_row(*(text.Text(safe(cell)) for cell in row))
    # A row stays on one line however narrow the terminal is, so that a script can read it.
    lines = console.Console(width=sys.maxsize).render_lines(grid, pad=False)
    return "".join("".join(part.text for part in line).rstrip() + "\n" for line in lines)


def _print_summary(folder: Folder) -> None:
    results, conditions = folder.results, folder.conditions
    runs, top = summary.by_bot(results), summary.last_floor(results, conditions.settings)
    for table in (summary.standings(runs, top), summary.comparisons(runs, top)):
        if table.rows:
            print(_laid_out(table))
    for remark in summary.remarks(runs, conditions):
        print(safe(remark))
    print(safe(f"The report is {folder.path / REPORT}"))
