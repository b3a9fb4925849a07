"""Plays bots on the same seeds, and compares them. `game-mod evaluate` only calls this."""

import importlib.util
import os
import re
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import MOST_ASCENSION, Speed
from game_mod.protocol.printable import safe
from game_mod.tools.building.variants import DEFAULT_API, Api
from game_mod.tools.launching import options
from game_mod.tools.launching.options import MOST_GAMES, SIMULATION, Rule, whole
from game_mod.tools.launching.simulator import Campaign, Options, Profile
from game_mod.tools.learning.bots.budget import Budget
from game_mod.tools.learning.bots.naming import PLACES
from game_mod.tools.learning.evaluation import figures, summary
from game_mod.tools.learning.evaluation.entrants import Bots, bots_of
from game_mod.tools.learning.evaluation.figures import Standing, Verdict
from game_mod.tools.learning.evaluation.folder import FIGHTS, REPORT, Folder, open_folder
from game_mod.tools.learning.evaluation.here import play_here
from game_mod.tools.learning.evaluation.misuse import misuse
from game_mod.tools.learning.evaluation.report import report
from game_mod.tools.learning.evaluation.results import Result, Rules, Trial
from game_mod.tools.learning.evaluation.seeds import MOST_SEEDS, Seeds, listed
from game_mod.tools.learning.evaluation.starts import (
    Deal,
    Given,
    Until,
    deals_of,
    natural_end,
    read_starts,
)
from game_mod.tools.learning.own_game import MOST_DECISIONS, Setup
from game_mod.tools.system.progress import Progress

USUAL_SEEDS = 100
USUAL_BOT_SECONDS = 60
_MOST_GAMES_ON_RAY = 10_000
# When the game fails this many runs in a row, the rest would only fail too.
_MOST_FAILURES_IN_A_ROW = 5


def _cluster(value: object) -> str:
    # Given another word, Ray may start a cluster of its own, which opens ports to the network.
    if not (isinstance(value, str) and re.fullmatch(r"auto|[^\s/]+:[0-9]{1,5}", value)):
        raise ValueError("HOST:PORT or auto")
    return value


def _ignorable(value: Any) -> tuple[str, ...]:
    names = tuple(value) if isinstance(value, list | tuple | set) else (value,)
    if not all(isinstance(name, str) and not name.endswith(".py") for name in names):
        raise ValueError("names of variables, packages or data files. Other code is another bot")
    return names


RULES: dict[str, Rule] = {
    **dict.fromkeys(("retry_failed", "assume_same", "quiet"), options.RULES["sim"]),
    "output": options.path,
    "first_seed": options.optional(whole(0, 10**9)),
    "until": options.optional(options.one_of(Until)),
    "games": whole(1, _MOST_GAMES_ON_RAY),
    "ascension": options.optional(whole(0, MOST_ASCENSION)),
    "bot_timeout": whole(1, 86400),
    "max_decisions": whole(1, 10_000),
    "ignore": _ignorable,
    "ray": options.optional(_cluster),
    "sim": options.RULES["sim"],
    "game_dir": options.RULES["game_dir"],
}
"""The command's flags have the same rules."""


@dataclass(frozen=True)
class Evaluation:
    """All that the folder holds, with the runs of earlier calls. `print` shows the summary."""

    folder: Path
    report: Path = field(repr=False)
    fights: Path = field(repr=False)
    """The CSV file with a row for each fight."""
    results: list[Result] = field(repr=False)
    standings: dict[str, Standing] = field(repr=False)
    verdicts: list[Verdict] = field(repr=False)
    summary: str = field(repr=False)

    def __str__(self) -> str:
        return self.summary


def evaluate(
    *bots: Bots,
    output: str | os.PathLike[str],
    seeds: Seeds | None = None,
    first_seed: int | None = None,
    checkpoints: Given | None = None,
    scenarios: Given | None = None,
    until: Until | None = None,
    games: int = 1,
    character: str | None = None,
    ascension: int | None = None,
    bot_timeout: int = USUAL_BOT_SECONDS,
    max_decisions: int = MOST_DECISIONS,
    budget_usd: float | None = None,
    budget_tokens: float | None = None,
    retry_failed: bool = False,
    assume_same: bool = False,
    ignore: Sequence[str] = (),
    ray: str | None = None,
    quiet: bool = False,
    sim: bool = False,
    game_dir: str | os.PathLike[str] | None = None,
    speed: Speed = "instant",
    campaign: Campaign = "short",
    profile: Profile = "unlocked",
    api: Api = DEFAULT_API,
    fps: int = Options.fps,
    time_scale: int = 1,
    latency_ms: int = 0,
    without: str = "",
    throwing: str = "",
    faults: str = "",
) -> Evaluation:
    """Have the bots play the same seeds, keep the results in `output`, and compare the bots.

    A bot is a name as the command takes it, or a function, a class or an instance. A dictionary
    gives bots their labels. Each bot plays in a process of its own.

    `seeds` is a count, by default 100, or a list. `checkpoints` and `scenarios` are files or
    objects from which the runs begin instead. Each is played once, or once for each of `seeds`.

    The other options are the flags of `game-mod evaluate`. As it does, this prints its progress
    and a summary, unless it is `quiet`. It blocks until the end, in any thread.

    Raises `ToolError`, also if a run is left without a result. What has been played is kept, and
    the same call plays the rest.
    """
    given = dict(locals())
    _refuse_a_call_by_a_bot()
    asked = options.checked_by(RULES, **{name: given[name] for name in RULES})
    starts, setup = read_starts(checkpoints, scenarios), _setup_of(given | asked)
    some = None
    if seeds is not None or first_seed is not None or not starts:
        some = listed(USUAL_SEEDS if seeds is None else seeds, asked["first_seed"])
    if starts and len(starts) * len(some or ()) > MOST_SEEDS:
        raise misuse(f"each bot would play more than {MOST_SEEDS} runs", "Give fewer seeds.")
    if until == "fight" and not starts:
        raise misuse("--until fight is for checkpoints and scenarios", "Give some.")
    if starts and (character, ascension) != (None, None):
        cause = "a checkpoint or a scenario has its own character and ascension"
        raise misuse(cause, "Leave --character and --ascension out.")
    deals = list(deals_of(starts, some) if starts else map(Deal, some or ()))
    _check_the_machines(asked["games"], ray)
    limits = asked["bot_timeout"], asked["max_decisions"]
    entrants = bots_of(bots, asked["ignore"])
    rules = Rules(setup, entrants, *limits, ray is not None, assume_same, asked["ignore"])
    budget = Budget.checked(budget_usd, budget_tokens)
    rules = rules._replace(starts=starts, until=until or natural_end(starts), budget=budget)
    # The bots take turns, so that an interrupted evaluation already has pairs to compare.
    wanted = [Trial(bot.name, *deal) for deal in deals for bot in rules.bots]
    with open_folder(asked["output"], rules) as folder:
        session = _Session(folder, rules, wanted, is_quiet=quiet)
        return session.run(asked["games"], ray, retries=retry_failed)


def _refuse_a_call_by_a_bot() -> None:
    """Each bot would start an evaluation that loads the bot, without end."""
    if PLACES in os.environ:
        remedy = 'Put the call under `if __name__ == "__main__":`, or the bot in another file.'
        raise ToolError("invalid_bot", "loading a bot has called game_mod.evaluate", remedy)


def _setup_of(given: dict[str, Any]) -> Setup:
    run = {name: given[name] for name in ("character", "ascension") if given[name] is not None}
    game_dir = given["game_dir"] and given["game_dir"].absolute()
    simulation = {name: given[name] for name in SIMULATION}
    return Setup.checked(sim=given["sim"], game_dir=game_dir, **run, **simulation)


def _check_the_machines(games: int, ray: str | None) -> None:
    if ray is None and games > MOST_GAMES:
        raise misuse(f"one machine runs at most {MOST_GAMES} games", "For more, give --ray too.")
    if ray is not None and not importlib.util.find_spec("ray"):
        remedy = 'Install this package again with it: pip install ".[ray]" in its clone.'
        raise ToolError("extra_missing", "--ray needs the extra named ray", remedy)


class _Session:
    """Plays those of the `wanted` runs that the folder lacks."""

    def __init__(
        self, folder: Folder, rules: Rules, wanted: Sequence[Trial], *, is_quiet: bool
    ) -> None:
        self._folder, self._rules, self._wanted, self._is_quiet = folder, rules, wanted, is_quiet

    def run(self, games: int, ray: str | None, *, retries: bool) -> Evaluation:
        folder, total = self._folder, len(self._wanted)
        trials = [x for x in self._wanted if not folder.has(x) or (retries and folder.is_failed(x))]
        if len(trials) < total:
            self._say(f"{total - len(trials)} of {total} runs are done.")
        self._find_earlier_details()
        stop = None
        try:
            if trials:
                stop = self._play(trials, min(games, len(trials)), ray)
            elif names := [x.name for x in self._rules.bots if x.file and not folder.knows(x.name)]:
                cause = f"The folder does not record what {', '.join(names)} imported or read"
                self._say(f"{cause}, so a change there is not noticed.")
        except KeyboardInterrupt:
            self._say_how_far()
            raise
        finally:
            if results := folder.results:
                folder.tidy()
                details = folder.details()
                folder.write_report(report(results, folder.conditions, details))
                folder.write_fights(details)
        evaluation = _summed_up(folder)
        if not self._is_quiet:
            print(evaluation.summary + safe(f"The report is {folder.path / REPORT}"))
        if stop:
            self._say_how_far()
            raise stop
        if missing := sum(not folder.has(trial) for trial in self._wanted):
            cause = f"{missing} of {total} runs have no result, and count in no figure"
            remedy = "See their errors, and run the command again."
            raise ToolError("runs_not_played", cause, remedy)
        return evaluation

    def _find_earlier_details(self) -> None:
        """An earlier release has left the fights of its runs only in their recordings."""
        lacking = self._folder.lacking_details()
        with Progress(0, len(lacking), is_quiet=self._is_quiet or not lacking) as progress:
            for result in lacking:
                if self._folder.find_details(result):
                    progress.step(f"{result.trial}: its fights are read from its recording")

    def _play(self, trials: Sequence[Trial], games: int, ray: str | None) -> ToolError | None:
        """Return what a bot has raised to end the evaluation, if anything."""
        failures, total, stop = 0, len(self._wanted), None
        with Progress(total - len(trials), total, is_quiet=self._is_quiet) as progress:
            how = self._rules, trials, games, self._folder.admit, progress
            if ray is None:
                runs = play_here(*how)
            else:
                from game_mod.tools.learning.evaluation.on_ray import play_on_ray  # An extra.

                runs = play_on_ray(*how, ray)
            with closing(runs):
                for played in runs:
                    result = self._folder.add(played)
                    news = result.error or f"{result.outcome} on floor {result.floor}"
                    progress.step(f"{result.trial}: {news}")
                    # After a stop, only the runs that it has cut short are still to come.
                    stop = stop or played.stop
                    failures = failures + 1 if result.won is None else 0
                    if failures == _MOST_FAILURES_IN_A_ROW and not stop:
                        break
        return stop

    def _say_how_far(self) -> None:
        done = f"{sum(map(self._folder.has, self._wanted))} of {len(self._wanted)} runs are done"
        self._say(f"Stopped. {done}, and the same command plays the rest.")

    def _say(self, line: str) -> None:
        if not self._is_quiet:
            print(safe(line), file=sys.stderr)


def _summed_up(folder: Folder) -> Evaluation:
    path, results, conditions = folder.path.absolute(), folder.results, folder.conditions
    runs, top = figures.by_bot(results), figures.last_floor(results, conditions.settings)
    return Evaluation(
        folder=path,
        report=path / REPORT,
        fights=path / FIGHTS,
        results=results,
        standings={bot: figures.standing(bot, own, top) for bot, own in runs.items()},
        verdicts=figures.verdicts(runs, top, conditions.until),
        summary=summary.as_text(results, conditions),
    )
