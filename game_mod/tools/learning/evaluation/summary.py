"""Sums up an evaluation's results as tables of text, for the terminal and for the report."""

import itertools
import math
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from game_mod.tools.learning.evaluation import statistics
from game_mod.tools.learning.evaluation.conditions import Conditions
from game_mod.tools.learning.evaluation.results import Result
from game_mod.tools.learning.evaluation.statistics import Difference, Estimate

_SHORT_FLOORS, _FULL_FLOORS = 12, 48

Runs = dict[str, list[Result]]
"""The results of each bot."""


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


class _Measure(NamedTuple):
    name: str
    form: str
    of: Callable[[Result], int]
    most_lead: int


_Seed = tuple[str, str | None]
"""A seed and a version of the game."""


class _Entrant(NamedTuple):
    bot: str
    seeds: set[_Seed]
    """Those on which its run counts."""
    scores: dict[str, dict[_Seed, int]]
    """For each measure, the value of each run."""
    failed: set[_Seed]


def by_bot(results: Sequence[Result]) -> Runs:
    """A stored folder may hold runs from several versions of the game, and those stay apart."""
    is_mixed = len({result.game_version for result in counted(results)}) > 1
    runs: Runs = {}
    for result in results:
        version = f" on {result.game_version}" if is_mixed and result.game_version else ""
        runs.setdefault(result.bot + version, []).append(result)
    return runs


def counted(results: Iterable[Result]) -> list[Result]:
    """Leave out the runs in which the game or the machine failed.

    A bot's own failure counts as a run that it did not win. Otherwise a bot would gain from
    throwing whenever it is about to lose.
    """
    return [result for result in results if result.won is not None]


def last_floor(results: Iterable[Result], settings: Mapping[str, object]) -> int:
    """A victory shows where the game ends. Without one, the campaign's usual length stands in."""
    is_short = settings["sim"] and settings["campaign"] == "short"
    floors = [(result.floor or 0, result.won) for result in results]
    usual = 0 if any(won for _, won in floors) else _SHORT_FLOORS if is_short else _FULL_FLOORS
    return max([usual, *(floor for floor, _ in floors)])


def standings(runs: Runs, top: int) -> Table:
    rows = []
    for bot, results in runs.items():
        played, outcomes = counted(results), Counter(result.outcome for result in results)
        floors = [result.floor for result in played if result.floor is not None]
        rows.append(
            [
                bot,
                f"{outcomes['victory']} of {len(played)}",
                _range(statistics.share(outcomes["victory"], len(played)), ".1%") if played else "",
                _range(statistics.mean(floors, min(1, *floors), top), ".2f") if floors else "",
                str(outcomes["bot_failed"]),
                str(outcomes["game_failed"]),
                str(sum(result.retries for result in results)),
            ]
        )
    headings = ("Bot", "Won", "Win rate", "Mean floor", "Bot failed", "Not played", "Retries")
    return Table(headings, rows)


def comparisons(runs: Runs, top: int) -> Table:
    """Compare each pair of bots on the seeds that both have played in the same game."""
    # A victory counts as one floor past the last, so that it ranks above every defeat.
    measures = (
        _Measure("Win rate", "+.1%", lambda run: bool(run.won), 1),
        _Measure("Floor", "+.2f", lambda run: top + 1 if run.won else run.floor or 0, top),
    )
    entrants = [_enter(bot, results, measures) for bot, results in runs.items()]
    duels = [
        (first, second, seeds)
        for first, second in itertools.combinations(entrants, 2)
        if (seeds := first.seeds & second.seeds)
    ]
    questions = len(duels) * len(measures)
    rows = [_compare(*duel, measure, questions) for duel in duels for measure in measures]
    return Table(("A", "B", "Measure", "A - B", "A ahead", "B ahead", "Tied", "p", "Better"), rows)


def _enter(bot: str, results: Sequence[Result], measures: Sequence[_Measure]) -> _Entrant:
    runs = {(run.seed, run.game_version): run for run in counted(results)}
    scores = {one.name: {seed: one.of(run) for seed, run in runs.items()} for one in measures}
    failed = {seed for seed, run in runs.items() if run.outcome == "bot_failed"}
    return _Entrant(bot, set(runs), scores, failed)


def _compare(
    first: _Entrant, second: _Entrant, seeds: set[_Seed], measure: _Measure, questions: int
) -> list[str]:
    own, theirs = first.scores[measure.name], second.scores[measure.name]

    def judge(some: set[_Seed]) -> tuple[list[int], Difference, str | None]:
        a, b = [own[seed] for seed in some], [theirs[seed] for seed in some]
        leads, values = list(map(operator.sub, a, b)), {*a, *b}
        reach = max(max(values) - min(values), 1)
        found = statistics.difference(leads, reach, max(measure.most_lead, reach), questions)
        _, low, high = found.estimate
        return leads, found, first.bot if low > 0 else second.bot if high < 0 else None

    leads, (estimate, chance), better = judge(seeds)
    if better and (failed := len(first.failed & seeds) + len(second.failed & seeds)):
        sound = seeds - first.failed - second.failed
        if not (sound and judge(sound)[2] == better):
            better += f" (rests on {failed} failed run{'s' * (failed > 1)})"
    counts = sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads), leads.count(0)
    # Rounding down keeps a chance just below 0.05 from reading as 0.050.
    shown = "< 0.001" if chance < 0.001 else f"{math.floor(chance * 1000) / 1000:.3f}"
    difference = _range(estimate, measure.form)
    return [
        first.bot,
        second.bot,
        measure.name,
        difference,
        *map(str, counts),
        shown,
        better or "undecided",
    ]


def remarks(runs: Runs, conditions: Conditions) -> Iterator[str]:
    """Say what a reader must know before trusting the tables."""
    results = [result for own in runs.values() for result in own]
    if failed := sum(result.outcome == "bot_failed" for result in results):
        yield (
            f"Runs that a bot failed, which count as not won: {failed}. If the cause lay outside "
            "the bot, such as an outage of its model, --retry-failed plays them again."
        )
    if retried := sum(result.retries > 0 for result in results):
        yield f"Runs that were played again after the bot had failed them: {retried}."
    seeds = len({result.seed for result in results})
    if short := [bot for bot, own in runs.items() if len(counted(own)) < seeds]:
        yield f"The figures of {', '.join(short)} cover only some of the {seeds} seeds."
    if conditions.ignored:
        yield f"Changes in these were ignored: {', '.join(conditions.ignored)}."
    for unknown in conditions.assumed:
        yield f"The folder does not record {unknown}. That was assumed to be the same."


def killers(results: Sequence[Result]) -> list[tuple[str, list[Result]]]:
    """Group the runs that a bot did not win by what ended them, the most frequent first."""
    groups: dict[str, list[Result]] = {}
    for result in counted(results):
        if not result.won:
            failure = result.error and f"Its own failure: {result.error.partition(':')[0]}"
            groups.setdefault(failure or result.killed_by or "Not known", []).append(result)
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))


def survival(results: Sequence[Result], floors: int) -> list[Estimate]:
    """Return the share of runs that got past each floor, from the first to `floors`."""
    played = counted(results)
    ends = Counter(max(result.floor or 0, 1) for result in played if not result.won)
    lost = itertools.accumulate(ends[floor] for floor in range(1, floors + 1))
    return [statistics.share(len(played) - count, len(played)) for count in lost] if played else []


def _range(estimate: Estimate, form: str) -> str:
    value, low, high = (format(number, form) for number in estimate)
    return f"{value} ({low} to {high})" if math.isfinite(estimate.low) else value
