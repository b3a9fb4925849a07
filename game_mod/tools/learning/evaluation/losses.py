"""The parts of the report that show where each bot loses its health and its runs."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean
from xml.etree.ElementTree import Element

from game_mod.recording.fights import FightSummary, encounter
from game_mod.tools.learning.evaluation import run_links
from game_mod.tools.learning.evaluation.details import AllDetails, fights_of, recorded_of
from game_mod.tools.learning.evaluation.figures import Runs, counted
from game_mod.tools.learning.evaluation.floor_plot import floor_plot
from game_mod.tools.learning.evaluation.markup import Content, table, tag
from game_mod.tools.learning.evaluation.results import Result
from game_mod.tools.learning.evaluation.statistics import Estimate

_EXAMPLES = 5
_ENCOUNTERS_IN_VIEW = 12


def lowest_health(results: Sequence[Result], details: AllDetails) -> dict[int, Estimate]:
    """Return for each floor the mean of the runs' lowest health there, with their whole range."""
    floors: dict[int, list[int]] = {}
    for recorded in filter(None, (recorded_of(one, details) for one in counted(results))):
        for floor, hp in recorded.lowest_health.items():
            floors.setdefault(floor, []).append(hp)
    return {floor: Estimate(fmean(hps), min(hps), max(hps)) for floor, hps in floors.items()}


def health_by_floor(runs: Runs, details: AllDetails) -> Iterator[Element]:
    curves = {bot: lowest_health(own, details) for bot, own in runs.items()}
    if highs := [one.high for curve in curves.values() for one in curve.values()]:
        step = 5 * math.ceil(max(*highs, 1) / 20)
        yield tag("h2", "Health by floor")
        yield tag(
            "p",
            "The lowest health on each floor. The line is the mean of the runs that reached the "
            "floor, and the band goes from the worst of them to the best. A run counts as 0 on the "
            "floor where it died, and not at all after that.",
        )
        labels: dict[float, str] = {step * n: str(step * n) for n in range(5)}
        yield floor_plot(curves, labels, "The lowest health of each bot on each floor")


def encounters(runs: Runs, details: AllDetails) -> Iterator[Element]:
    met: dict[str, dict[str, list[FightSummary]]] = {}
    for bot, own in runs.items():
        for fight in (x for one in counted(own) for x in fights_of(one, details) or ()):
            if fight.outcome != "unfinished" and fight.cost is not None:
                met.setdefault(_encounter_of(fight), {}).setdefault(bot, []).append(fight)
    if not met:
        return

    def total(name: str) -> int:
        return sum(fight.cost or 0 for fights in met[name].values() for fight in fights)

    names = sorted(met, key=lambda name: (-total(name), name))
    most = max(_mean_cost(fights) for one in met.values() for fights in one.values())
    rows = [[name, *(_cost(met[name].get(bot), most) for bot in runs)] for name in names]
    has_starts = any(one.start for own in runs.values() for one in own)
    yield tag("h2", "The cost of each encounter")
    yield tag(
        "p",
        "The mean health that a fight cost, after any healing in it or at its end. The encounters "
        "that took the most health in all come first."
        + (" A fight in which a checkpoint begins counts only from there." if has_starts else ""),
    )
    yield table(("Encounter", *runs), rows[:_ENCOUNTERS_IN_VIEW], "even")
    if rest := rows[_ENCOUNTERS_IN_VIEW:]:
        more = table(("Encounter", *runs), rest, "even")
        yield tag("details", tag("summary", f"The other encounters: {len(rest)}"), more)


def killer_of(result: Result, details: AllDetails) -> str | None:
    """A result has each enemy's name once, but its fight knows how many there were."""
    lost = (x.enemies for x in fights_of(result, details) or () if x.outcome == "lost")
    return encounter(next(lost, ())) or result.killed_by


def causes(results: Sequence[Result], details: AllDetails) -> list[tuple[str, list[Result]]]:
    """Group the runs that a bot did not win by what ended them, the most frequent first."""
    groups: dict[str, list[Result]] = {}
    for result in counted(results):
        if not result.won:
            cause = killer_of(result, details) or "Not known"
            if result.outcome == "bot_failed":
                cause = f"Its own failure: {(result.error or '').partition(':')[0]}"
            groups.setdefault(cause, []).append(result)
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))


def killers(bot: str, results: Sequence[Result], details: AllDetails) -> Iterator[Element]:
    yield tag("h3", bot)
    rows: list[list[Content]] = []
    for cause, ended in causes(results, details):
        share = len(ended) / len(counted(results))
        gap = "; " if ended[0].start else " "
        links = (run_links.to_run(x, run_links.name_of(x), details) for x in ended[:_EXAMPLES])
        more = " …" if len(ended) > _EXAMPLES else ""
        examples = tag("span", *[part for link in links for part in (gap, link)][1:], more)
        rows.append([cause, tag("span", _bar(share), f"{len(ended)} ({share:.0%})"), examples])
    yield table(("Cause", "Runs", "Seeds"), rows, "even") if rows else tag("p", "Nothing.")


def _encounter_of(fight: FightSummary) -> str:
    """The same enemies can be stronger in a later act, which not every bot reaches."""
    act = None if fight.act is None else f"act {fight.act + 1}"
    place = ", ".join(filter(None, [act, None if fight.kind == "monster" else fight.kind]))
    return encounter(fight.enemies) + (f" ({place})" if place else "")


def _mean_cost(fights: Sequence[FightSummary]) -> float:
    return fmean(fight.cost or 0 for fight in fights)


def _cost(fights: Sequence[FightSummary] | None, most: float) -> Content:
    if not fights:
        return ""
    cost, lost = _mean_cost(fights), sum(fight.outcome == "lost" for fight in fights)
    counts = f"{len(fights)} fight{'s' * (len(fights) > 1)}" + (f", {lost} lost" if lost else "")
    return tag(
        "span", _bar(max(cost, 0) / max(most, 1)), f"{cost:.1f} ", tag("small", f"({counts})")
    )


def _bar(share: float) -> Element:
    return tag("span", class_="bar", style=f"width: {share * 40:.1f}%")
