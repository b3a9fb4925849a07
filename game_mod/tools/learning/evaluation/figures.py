"""Works out how each bot has done, and which of two is better.

The independent samples are the seeds, and the reshuffles of a checkpoint. Runs from several starts
that share one may have drawn the same cards, so together they count as one sample: their mean.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from game_mod.tools.learning.evaluation import statistics
from game_mod.tools.learning.evaluation.results import Result
from game_mod.tools.learning.evaluation.seeds import as_played
from game_mod.tools.learning.evaluation.starts import Deal, Until
from game_mod.tools.learning.evaluation.statistics import Difference, Estimate

WIN_RATE = "Win rate"
_SHORT_FLOORS, _FULL_FLOORS = 12, 48

Runs = dict[str, list[Result]]
"""The results of each bot."""


class Standing(NamedTuple):
    """How one bot has done. A figure is None if no run counts for it."""

    bot: str
    runs: int
    """How many count."""
    wins: int
    win_rate: Estimate | None
    floor: Estimate | None
    health: Estimate | None
    """What is left at the end. A run that was not won has 0."""
    failed: int
    not_played: int
    retries: int
    clairvoyant: bool
    metrics: dict[str, float]
    """The totals over the runs that count."""


class Verdict(NamedTuple):
    """Two bots, by one measure, on the samples that both have played."""

    a: str
    b: str
    measure: str
    difference: Estimate
    """The mean of A's value less B's."""
    a_ahead: int
    b_ahead: int
    tied: int
    p: float
    better: str | None
    rests_on_failed: int
    """How many runs the two have failed, if the verdict does not hold without those. Else 0."""
    clairvoyant: tuple[str, ...]
    """Those of the two that have seen the true future."""


class _Measure(NamedTuple):
    name: str
    of: Callable[[Result], int]
    most_lead: float


class _Entrant(NamedTuple):
    bot: str
    runs: dict[tuple[Deal, str | None], Result]
    """Those that count, by their deal and the game's version."""
    is_clairvoyant: bool


_Pair = tuple[Result, Result]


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


def last_floor(results: Sequence[Result], settings: Mapping[str, object]) -> int:
    """A whole run's victory shows where the game ends. Or else its usual length stands in."""
    is_short = settings["sim"] and settings["campaign"] == "short"
    is_shown = any(result.won and not result.start for result in results)
    usual = 0 if is_shown else _SHORT_FLOORS if is_short else _FULL_FLOORS
    return max([usual, *(result.floor or 0 for result in results)])


def sample_of(result: Result) -> tuple[str, int | None]:
    return as_played(result.seed), result.reshuffle


def is_clairvoyant(results: Iterable[Result]) -> bool:
    return any(result.clairvoyant for result in results)


def standing(bot: str, results: Sequence[Result], top: int) -> Standing:
    played = counted(results)
    wins, health = _means(played, _wins), _means(played, _health)
    floors = _means((one for one in played if one.floor is not None), lambda one: one.floor or 0)
    names = sorted({name for one in played for name in one.metrics})
    return Standing(
        bot=bot,
        runs=len(played),
        wins=sum(map(_wins, played)),
        win_rate=statistics.share(math.fsum(wins), len(wins)) if wins else None,
        floor=statistics.mean(floors, min(1, *floors), top) if floors else None,
        health=statistics.mean(health, 0, _most_health(played)) if health else None,
        failed=sum(one.outcome == "bot_failed" for one in results),
        not_played=len(results) - len(played),
        retries=sum(one.retries for one in results),
        clairvoyant=is_clairvoyant(results),
        metrics={name: math.fsum(one.metrics.get(name, 0) for one in played) for name in names},
    )


def verdicts(runs: Runs, top: int, until: Until = "run") -> list[Verdict]:
    """Compare each pair of bots on the deals that both have played in the same game."""
    # A scenario's run can be shorter than a whole one, so each start has its own last floor.
    ends: dict[str | None, int] = {None: top}
    for one in itertools.chain.from_iterable(runs.values()):
        ends[one.start] = max(ends.get(one.start, 0), one.floor or 0)
    # A victory counts as one floor past the last, so that it ranks above every defeat.
    floor = _Measure("Floor", lambda run: ends[run.start] + 1 if run.won else run.floor or 0, top)
    most = _most_health(counted(itertools.chain.from_iterable(runs.values())))
    health = _Measure("Health left", _health, most)
    measures = _Measure(WIN_RATE, _wins, 1), health if until == "fight" else floor
    entrants = [
        _Entrant(bot, {(x.deal, x.game_version): x for x in counted(own)}, is_clairvoyant(own))
        for bot, own in runs.items()
    ]
    duels = [
        (first, second, samples)
        for first, second in itertools.combinations(entrants, 2)
        if (samples := _shared_samples(first, second))
    ]
    questions = len(duels) * len(measures)
    return [_compare(*duel, measure, questions) for duel in duels for measure in measures]


def survival(results: Sequence[Result], floors: int) -> list[Estimate]:
    """Return the share of whole runs that got past each floor, from the first to `floors`."""
    played = counted(results)
    ends = Counter(max(result.floor or 0, 1) for result in played if not result.won)
    lost = itertools.accumulate(ends[floor] for floor in range(1, floors + 1))
    return [statistics.share(len(played) - count, len(played)) for count in lost] if played else []


def _wins(result: Result) -> int:
    return int(bool(result.won))


def _health(result: Result) -> int:
    return result.hp or 0 if result.won else 0


def _most_health(results: Iterable[Result]) -> float:
    """A result that lacks its maximum leaves the health without a bound."""
    return max((max(one.max_hp or math.inf, _health(one)) for one in results), default=math.inf)


def _means(results: Iterable[Result], of: Callable[[Result], int]) -> list[float]:
    samples: dict[object, list[int]] = {}
    for result in results:
        samples.setdefault(sample_of(result), []).append(of(result))
    return [sum(values) / len(values) for values in samples.values()]


def _shared_samples(first: _Entrant, second: _Entrant) -> list[list[_Pair]]:
    samples: dict[object, list[_Pair]] = {}
    for key, run in first.runs.items():
        if other := second.runs.get(key):
            samples.setdefault(sample_of(run), []).append((run, other))
    return list(samples.values())


def _compare(
    first: _Entrant, second: _Entrant, samples: list[list[_Pair]], measure: _Measure, questions: int
) -> Verdict:
    def judge(some: list[list[_Pair]]) -> tuple[list[float], Difference, str | None]:
        a, b = (
            [sum(measure.of(pair[side]) for pair in pairs) / len(pairs) for pairs in some]
            for side in (0, 1)
        )
        leads, values = [own - theirs for own, theirs in zip(a, b, strict=True)], {*a, *b}
        reach = max(max(values) - min(values), 1)
        found = statistics.difference(leads, reach, max(measure.most_lead, reach), questions)
        _, low, high = found.estimate
        return leads, found, first.bot if low > 0 else second.bot if high < 0 else None

    leads, (estimate, chance), better = judge(samples)
    failed = sum(_failures(pair) for pairs in samples for pair in pairs) if better else 0
    if failed:
        sound = list(filter(None, ([x for x in pairs if not _failures(x)] for pairs in samples)))
        failed = 0 if sound and judge(sound)[2] == better else failed
    counts = sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads), leads.count(0)
    seers = tuple(one.bot for one in (first, second) if one.is_clairvoyant)
    bots = first.bot, second.bot
    return Verdict(*bots, measure.name, estimate, *counts, chance, better, failed, seers)


def _failures(pair: _Pair) -> int:
    return sum(run.outcome == "bot_failed" for run in pair)
