"""Sums up an evaluation's results as tables of text, for the terminal and for the report."""

import math
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from game_mod.protocol.printable import safe
from game_mod.tools.learning.bots.metrics import summed
from game_mod.tools.learning.evaluation import figures
from game_mod.tools.learning.evaluation.conditions import Conditions
from game_mod.tools.learning.evaluation.figures import Runs, Standing, Verdict, counted
from game_mod.tools.learning.evaluation.results import Result
from game_mod.tools.learning.evaluation.starts import Until
from game_mod.tools.learning.evaluation.statistics import Estimate


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


def marked(bot: str, is_clairvoyant: bool) -> str:
    return f"{bot} (clairvoyant)" if is_clairvoyant else bot


def with_marks(runs: Runs) -> Runs:
    return {marked(bot, figures.is_clairvoyant(own)): own for bot, own in runs.items()}


def standings(runs: Runs, top: int, until: Until = "run") -> Table:
    rows = []
    for bot, results in with_marks(runs).items():
        one = figures.standing(bot, results, top)
        counts = one.failed, one.not_played, one.retries
        rows.append([bot, *_scores(one, until), *map(str, counts)])
    return Table(("Bot", *_score_headings(until), "Bot failed", "Not played", "Retries"), rows)


def by_start(runs: Runs, top: int, until: Until) -> Table:
    groups: dict[tuple[str, str], list[Result]] = {}
    for bot, results in with_marks(runs).items():
        for result in results:
            groups.setdefault((result.start or "", bot), []).append(result)
    rows = [
        [start, bot, *_scores(figures.standing(bot, results, top), until)]
        for (start, bot), results in sorted(groups.items(), key=lambda group: group[0][0])
    ]
    return Table(("Start", "Bot", *_score_headings(until)), rows)


def _score_headings(until: Until) -> tuple[str, ...]:
    return "Won", "Win rate", "Mean health left" if until == "fight" else "Mean floor"


def _scores(one: Standing, until: Until) -> tuple[str, ...]:
    mean = one.health if until == "fight" else one.floor
    return f"{one.wins} of {one.runs}", _range(one.win_rate, ".1%"), _range(mean, ".2f")


def comparisons(runs: Runs, top: int, until: Until = "run") -> Table:
    rows = list(map(_compared, figures.verdicts(runs, top, until)))
    return Table(("A", "B", "Measure", "A - B", "A ahead", "B ahead", "Tied", "p", "Better"), rows)


def _compared(one: Verdict) -> list[str]:
    a, b, better = (marked(x, x in one.clairvoyant) for x in (one.a, one.b, one.better or ""))
    if failed := one.rests_on_failed:
        better += f" (rests on {failed} failed run{'s' * (failed > 1)})"
    # Rounding down keeps a chance just below 0.05 from reading as 0.050.
    chance = "< 0.001" if one.p < 0.001 else f"{math.floor(one.p * 1000) / 1000:.3f}"
    difference = _range(one.difference, "+.1%" if one.measure == figures.WIN_RATE else "+.2f")
    counts = map(str, (one.a_ahead, one.b_ahead, one.tied))
    return [a, b, one.measure, difference, *counts, chance, better or "undecided"]


def metrics(runs: Runs) -> Table:
    """A run that lacks a metric, such as a cost that is not known, is no part of its mean."""
    headings, rows = ("Bot", "Metric", "Total", "Mean of a run", "Runs that have it"), []
    for bot, results in with_marks(runs).items():
        played, dropped = counted(results), summed(*(one.discarded_metrics for one in results))
        for name in sorted({name for one in played for name in one.metrics} | dropped.keys()):
            values = [one.metrics[name] for one in played if name in one.metrics]
            total, given = math.fsum(values), f"{len(values)} of {len(played)}"
            sums = map(_number, (total, total / len(values))) if values else ("", "")
            besides = _number(dropped[name]) if name in dropped else ""
            rows.append([bot, name, *sums, given, besides])
    if any(row[-1] for row in rows):
        return Table((*headings, "Besides, in tries that do not count"), rows)
    return Table(headings, [row[:-1] for row in rows])


def remarks(runs: Runs, conditions: Conditions) -> Iterator[str]:
    """Say what a reader must know before trusting the tables."""
    results = [result for own in runs.values() for result in own]
    for bot, own in runs.items():
        if seen := sum(result.clairvoyant for result in own):
            yield (
                f"{bot} is clairvoyant: in {seen} of its {len(own)} runs it asked for the true "
                "future, which no player can see."
            )
    if conditions.until == "fight":
        yield "Each run ends with its first fight, and is won if the player lives."
    if failed := sum(result.outcome == "bot_failed" for result in results):
        yield (
            f"Runs that a bot failed, which count as not won: {failed}. If the cause lay outside "
            "the bot, such as an outage of its model, --retry-failed plays them again."
        )
    if retried := sum(result.retries > 0 for result in results):
        yield f"Runs that were played again after the bot had failed them: {retried}."
    if stopped := sum((result.error or "").startswith("budget_spent:") for result in results):
        yield (
            f"Runs that the budget has stopped, which count in no figure: {stopped}. Long runs are "
            "stopped more often, so the figures may be too low until the command has played these."
        )
    deals = len({result.deal for result in results})
    if short := [bot for bot, own in runs.items() if len(counted(own)) < deals]:
        what = "pairs of a start and a seed" if conditions.starts else "seeds"
        bots = ", ".join(short)
        yield f"The figures of {bots} lack some of the {what} in this folder, which has {deals}."
    if (samples := len(set(map(figures.sample_of, results)))) < deals:
        yield (
            "Runs that share a seed and a reshuffle are not independent, so their mean counts as "
            f"one sample. Samples: {samples}. More seeds give more."
        )
    if conditions.ignored:
        yield f"Changes in these were ignored: {', '.join(conditions.ignored)}."
    for unknown in conditions.assumed:
        yield f"The folder does not record {unknown}. That was assumed to be the same."


def as_text(results: Sequence[Result], conditions: Conditions) -> str:
    runs, top = figures.by_bot(results), figures.last_floor(results, conditions.settings)
    until = conditions.until
    tables = standings(runs, top, until), comparisons(runs, top, until), metrics(runs)
    lines = [_laid_out(table) for table in tables if table.rows]
    return "".join(f"{line}\n" for line in (*lines, *map(safe, remarks(runs, conditions))))


def _laid_out(table: Table) -> str:
    from rich import console, text
    from rich.table import Table as Grid

    grid = Grid.grid(padding=(0, 2))
    for row in (table.headings, *table.rows):
        grid.add_row(*(text.Text(safe(cell)) for cell in row))
    # A row stays on one line however narrow the terminal is, so that a script can read it.
    lines = console.Console(width=sys.maxsize).render_lines(grid, pad=False)
    return "".join("".join(part.text for part in line).rstrip() + "\n" for line in lines)


def _range(estimate: Estimate | None, form: str) -> str:
    if estimate is None:
        return ""
    value, low, high = (format(number, form) for number in estimate)
    return f"{value} ({low} to {high})" if math.isfinite(estimate.low) else value


def _number(value: float) -> str:
    """Counts are shown whole, and a small cost keeps its digits."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
