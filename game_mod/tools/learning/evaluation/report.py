"""Writes the report: one page without scripts, which fetches nothing."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, tostring

from game_mod.tools.learning.evaluation import figures, losses, run_links, summary
from game_mod.tools.learning.evaluation.conclusion import conclusion
from game_mod.tools.learning.evaluation.conditions import Conditions
from game_mod.tools.learning.evaluation.details import AllDetails, fights_of
from game_mod.tools.learning.evaluation.floor_plot import floor_plot
from game_mod.tools.learning.evaluation.folder import FIGHTS
from game_mod.tools.learning.evaluation.markup import Content, table, tag
from game_mod.tools.learning.evaluation.parts import ANSWER, WRITTEN
from game_mod.tools.learning.evaluation.results import Result
from game_mod.tools.learning.evaluation.starts import Deal, Until

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def report(results: Sequence[Result], conditions: Conditions, details: AllDetails) -> str:
    """A report gets published, so it names no folder of this machine."""
    runs, top = figures.by_bot(results), figures.last_floor(results, conditions.settings)
    marked, until = summary.with_marks(runs), conditions.until
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"Evaluation of {', '.join(runs)}"),
        tag("style", Path(__file__).with_suffix(".css").read_text(encoding="utf-8")),
    )
    lacking = sum(fights_of(one, details) is None for one in figures.counted(results))
    gaps = f" Runs that it lacks, for want of their recordings: {lacking}." if lacking else ""
    body = tag(
        "body",
        tag("h1", "Evaluation"),
        tag("p", conclusion(runs, top, until), class_="verdict"),
        _introduction(results, conditions),
        *(tag("p", text, class_="warning") for text in summary.remarks(runs, conditions)),
        tag("h2", "Win rate and health" if until == "fight" else "Win rate and floors"),
        tag(
            "p",
            "Intervals are at 95%. A run that the bot failed counts as not won, "
            + ("with no health left" if until == "fight" else "on the floor that it had reached")
            + ". A run that the game or the machine failed is not played, and does not count.",
        ),
        table(*summary.standings(runs, top, until)),
        *(() if until == "fight" else losses.health_by_floor(marked, details)),
        *losses.encounters(marked, details),
        *(_by_start(runs, top, until) if conditions.starts else _survival(marked)),
        tag("h2", "What killed each bot"),
        run_links.how_to_follow(),
        *(part for bot, own in marked.items() for part in losses.killers(bot, own, details)),
        *_comparisons(runs, top, until),
        *_metrics(runs),
        tag("h2", "Every run"),
        tag("p", "The table ", tag("a", FIGHTS, href=FIGHTS), f" has a row for each fight.{gaps}"),
        _every_run(marked, conditions, details),
        tag("h2", "What made these results"),
        _makers(conditions),
    )
    page = tostring(tag("html", head, body, lang="en"), encoding="unicode", method="html")
    return f"<!doctype html>\n{page}\n"


def _introduction(results: Sequence[Result], conditions: Conditions) -> Element:
    game, settings = "The real game", conditions.settings
    if settings["sim"]:
        game = f"The simulated game, {settings['campaign']} campaign"
        game += f", API {settings['api']}" if "api" in settings else ""
        game += ", a fresh profile" if settings.get("profile") == "fresh" else ""
        for name in ("without", "throwing", "faults"):
            game += f", {name} {settings[name]}" if settings.get(name) else ""
    versions = sorted({result.game_version for result in results if result.game_version})
    version = "" if settings["sim"] else "".join(f", {one}" for one in versions)
    mods = sorted({mod for result in results for mod in result.mods or ()})
    mends = sorted({mend for result in results for mend in result.mends})
    mended = f"Mends: {', '.join(mends)}. " if mends else ""
    if starts := {result.start for result in results if result.start}:
        played = f"Runs: {len(results)}. Checkpoints and scenarios: {len(starts)}."
    else:
        played = f"{str(settings['character']).title()} at ascension {settings['ascension']}. "
        played += f"Runs: {len(results)}. Seeds: {len({result.seed for result in results})}."
    return tag(
        "p",
        f"{game}{version}. Mods: {', '.join(mods) or 'not recorded'}. {mended}{played}",
    )


def _comparisons(runs: figures.Runs, top: int, until: Until) -> Iterator[Element]:
    if (found := summary.comparisons(runs, top, until)).rows:
        rule = "a victory counts as one floor past the last"
        rule = "a fight that is not won leaves no health" if until == "fight" else rule
        yield tag("h2", "On the same seeds")
        yield tag(
            "p",
            f"A - B is the mean difference, in which {rule}. "
            "The counts are seeds. A bot is named as better if the interval leaves out 0, and p is "
            "then below 0.05. Both are corrected for the number of rows, so between equal bots at "
            "most one table in twenty names a winner.",
        )
        # The last column is the one that a reader looks for, so a narrow window must show it.
        headings, *rows = ([row[-1], *row[:-1]] for row in (found.headings, *found.rows))
        yield table(headings, rows)


def _metrics(runs: figures.Runs) -> Iterator[Element]:
    if (found := summary.metrics(runs)).rows:
        yield tag("h2", "Metrics")
        yield tag("p", "The bots give these numbers themselves.")
        yield table(*found)


def _survival(runs: figures.Runs) -> Iterator[Element]:
    yield tag("h2", "Survival")
    yield tag("p", "The share of runs that got past each floor, with its interval.")
    floors = max((one.floor or 0 for own in runs.values() for one in own), default=0) or 1
    shares = {bot: dict(enumerate(figures.survival(own, floors), 1)) for bot, own in runs.items()}
    labels = {share: f"{share:.0%}" for share in (0, 0.25, 0.5, 0.75, 1)}
    yield floor_plot(shares, labels, "The share of each bot's runs that got past each floor")


def _by_start(runs: figures.Runs, top: int, until: Until) -> Iterator[Element]:
    """A survival plot would credit a bot with the floors before its start."""
    yield tag("h2", "Each checkpoint and scenario")
    yield tag("p", "Floors are those of the run, and include any before a checkpoint.")
    yield table(*summary.by_start(runs, top, until))


def _makers(conditions: Conditions) -> Element:
    rows = [["Every bot", name, str(value)] for name, value in conditions.settings.items()]
    rows += [["Every bot", f"{name}. {x.about}", x.digest] for name, x in conditions.starts.items()]
    for bot, digest in conditions.bots.items():
        parts = sorted(conditions.parts.get(bot, {}).items())
        if (definition := conditions.definitions.get(bot, bot)) != bot:
            rows += [[bot, "its definition", definition]]
        rows += [[bot, "its source", digest]]
        rows += [[bot, name, value] for name, value in parts if value not in (WRITTEN, ANSWER)]
    return table(("Bot", "Part", "Value or digest"), rows)


def _every_run(runs: figures.Runs, conditions: Conditions, details: AllDetails) -> Element:
    deals: dict[Deal, dict[str, Result]] = {}
    for bot, own in runs.items():
        for result in own:
            deals.setdefault(result.deal, {})[bot] = result
    rows: list[list[Content]] = []
    for _, played in sorted(deals.items(), key=lambda deal: deal[0].place):
        cells = (_cell(played[bot], details) if bot in played else "" for bot in runs)
        beside = [tag("span", *_side_by_side(played, details))] if len(runs) > 1 else []
        rows.append([run_links.name_of(next(iter(played.values()))), *cells, *beside])
    headings = ["Start" if conditions.starts else "Seed", *runs, "Where they differ"]
    return table(headings[: len(headings) - (len(runs) == 1)], rows, "runs")


def _side_by_side(played: Mapping[str, Result], details: AllDetails) -> Iterator[Content]:
    for (a, first), (b, second) in itertools.combinations(played.items(), 2):
        text = "Side by side" if len(played) == 2 else f"{a} beside {b}"
        ends = {(one.outcome, one.floor, one.hp) for one in (first, second)}
        if len(ends) > 1:
            yield run_links.beside(first, second, text, details)


def _cell(result: Result, details: AllDetails) -> Element:
    headline = {
        "victory": f"Won, with {result.hp} HP",
        "defeat": f"Died on floor {result.floor}",
        "bot_failed": f"Failed on floor {result.floor}",
    }.get(result.outcome, "Not played")
    parts = [run_links.to_run(result, headline, details)]
    if killer := not result.error and losses.killer_of(result, details):
        parts.append(f" · {killer}")
    if result.clairvoyant:
        parts.append(" · clairvoyant")
    if result.retries:
        parts.append(f" · retry {result.retries}")
    if result.log:
        parts += [" · ", tag("a", "log", href=quote(result.log))]
    if result.kept:
        parts += [" · ", tag("a", "kept", href=quote(result.kept))]
    if result.error:
        code, _, rest = result.error.partition(": ")
        parts.append(tag("details", tag("summary", code), rest))
    return tag("div", *parts)
