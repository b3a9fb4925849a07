"""Confidence intervals at 95%, and tests for two bots that played the same seeds."""

import math
import statistics
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

_LEVEL = 0.95
_Z = statistics.NormalDist().inv_cdf((1 + _LEVEL) / 2)


class Estimate(NamedTuple):
    """A value and its interval. Where the samples give no interval, its ends are NaN."""

    value: float
    low: float
    high: float


class Difference(NamedTuple):
    """`chance` is p. It is below 0.05 exactly if the interval leaves out 0."""

    estimate: Estimate
    chance: float


def share(hits: float, count: int) -> Estimate:
    """Use Wilson's interval, which stays honest when a bot wins all of its runs or none."""
    centre = (hits + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4) / (count + _Z**2)
    return Estimate(hits / count, max(centre - half, 0), min(centre + half, 1))


def mean(values: Sequence[float], least: float, most: float) -> Estimate:
    """Use Student's interval, cut to what a value can be. Values that are all alike give none."""
    centre = statistics.fmean(values)
    if min(values) == max(values):
        return Estimate(centre, math.nan, math.nan)
    half = _student_quantile(len(values) - 1, _LEVEL) * _standard_error(values)
    return Estimate(centre, max(centre - half, least), min(centre + half, most))


def difference(leads: Sequence[float], reach: float, most: float, questions: int) -> Difference:
    """Estimate the mean lead, as one of several `questions` that share the chance of an error.

    This is Student's paired test, with Bonferroni's correction for the questions. Alone it would
    take three equal leads for a certainty. So it is given two more seeds, on one of which each bot
    leads by `reach`, which for wins is the adjustment of Bonett and Price. No lead exceeds `most`.
    """
    padded = [*leads, reach, -reach]
    centre, error, freedom = statistics.fmean(padded), _standard_error(padded), len(padded) - 1
    half = _student_quantile(freedom, 1 - (1 - _LEVEL) / questions) * error
    chance = 1 - _student_mass(math.atan(abs(centre) / error / math.sqrt(freedom)), freedom)
    low, high = max(centre - half, -most), min(centre + half, most)
    return Difference(Estimate(statistics.fmean(leads), low, high), min(chance * questions, 1))


def _standard_error(values: Sequence[float]) -> float:
    count = len(values)
    return math.dist(values, [statistics.fmean(values)] * count) / math.sqrt(count * (count - 1))


@cache
def _student_quantile(freedom: int, level: float) -> float:
    # SciPy has this, but would be by far the largest dependency of the command.
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _student_mass(angle, freedom) < level else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _student_mass(angle: float, freedom: int) -> float:
    """Return the chance that |t| is below sqrt(freedom) * tan(angle), by its finite series."""
    is_odd, cosine = freedom % 2, math.cos(angle)
    term, square, total = cosine**is_odd, cosine**2, 0.0
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= square * (power + 1) / (power + 2)
    mass = math.sin(angle) * total
    return (angle + mass) * 2 / math.pi if is_odd else mass
