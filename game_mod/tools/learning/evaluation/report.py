"""Writes the report: one page without scripts, which fetches nothing."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, tostring

from game_mod.tools.learning.evaluation import figures, summary
from game_mod.tools.learning.evaluation.conditions import Conditions
from game_mod.tools.learning.evaluation.folder import FIGHTS
from game_mod.tools.learning.evaluation.markup import Content, tag
from game_mod.tools.learning.evaluation.parts import ANSWER, WRITTEN
from game_mod.tools.learning.evaluation.results import Result
from game_mod.tools.learning.evaluation.starts import Until
from game_mod.tools.learning.evaluation.survival_plot import survival_plot

_VIEWER_PORT = 15528
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_EXAMPLES = 5


def report(
    results: Sequence[Result], conditions: Conditions, lacking: Sequence[Result] = ()
) -> str:
    """A report gets published, so it names no folder of this machine.

    `lacking` has the runs whose fights are not known.
    """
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
    view = tag("code", f"game-mod view --port {_VIEWER_PORT} recordings")
    gaps = f" Runs that it lacks, for want of their recordings: {len(lacking)}." if lacking else ""
    body = tag(
        "body",
        tag("h1", "Evaluation"),
        _introduction(results, conditions),
        *(tag("p", text, class_="warning") for text in summary.remarks(runs, conditions)),
        tag("h2", "Win rate and health" if until == "fight" else "Win rate and floors"),
        tag(
            "p",
            "Intervals are at 95%. A run that the bot failed counts as not won, "
            + ("with no health left" if until == "fight" else "on the floor that it had reached")
            + ". A run that the game or the machine failed is not played, and does not count.",
        ),
        _table(*summary.standings(runs, top, until)),
        *_comparisons(runs, top, until),
        *_metrics(runs),
        *(_by_start(runs, top, until) if conditions.starts else _survival(marked)),
        tag("h2", "What killed each bot"),
        tag(
            "p",
            "Links to runs open in the viewer. First run ",
            view,
            " in this report's folder, and open the address that it prints once in this browser.",
        ),
        *(part for bot, own in marked.items() for part in _killers(bot, own)),
        tag("h2", "Every run"),
        tag("p", "The table ", tag("a", FIGHTS, href=FIGHTS), f" has a row for each fight.{gaps}"),
        _every_run(marked, conditions),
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
    if (table := summary.comparisons(runs, top, until)).rows:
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
        yield _table(*table)


def _metrics(runs: figures.Runs) -> Iterator[Element]:
    if (table := summary.metrics(runs)).rows:
        yield tag("h2", "Metrics")
        yield tag("p", "The bots give these numbers themselves.")
        yield _table(*table)


def _survival(runs: figures.Runs) -> Iterator[Element]:
    yield tag("h2", "Survival")
    yield tag("p", "The share of runs that got past each floor, with its interval.")
    yield survival_plot(runs)


def _by_start(runs: figures.Runs, top: int, until: Until) -> Iterator[Element]:
    """A survival plot would credit a bot with the floors before its start."""
    yield tag("h2", "Each checkpoint and scenario")
    yield tag("p", "Floors are those of the run, and include any before a checkpoint.")
    yield _table(*summary.by_start(runs, top, until))


def _makers(conditions: Conditions) -> Element:
    rows = [["Every bot", name, str(value)] for name, value in conditions.settings.items()]
    rows += [["Every bot", f"{name}. {x.about}", x.digest] for name, x in conditions.starts.items()]
    for bot, digest in conditions.bots.items():
        parts = sorted(conditions.parts.get(bot, {}).items())
        if (definition := conditions.definitions.get(bot, bot)) != bot:
            rows += [[bot, "its definition", definition]]
        rows += [[bot, "its source", digest]]
        rows += [[bot, name, value] for name, value in parts if value not in (WRITTEN, ANSWER)]
    return _table(("Bot", "Part", "Value or digest"), rows)


def _killers(bot: str, results: Sequence[Result]) -> Iterator[Element]:
    yield tag("h3", bot)
    rows: list[list[Content]] = []
    for cause, ended in summary.killers(results):
        share = len(ended) / len(figures.counted(results))
        bar = tag("span", class_="bar", style=f"width: {share * 55:.1f}%")
        gap = "; " if ended[0].start else " "
        links = (part for one in ended[:_EXAMPLES] for part in (_link(one, _deal(one)), gap))
        more = "…" if len(ended) > _EXAMPLES else ""
        rows.append(
            [cause, tag("span", bar, f"{len(ended)} ({share:.0%})"), tag("span", *links, more)]
        )
    yield _table(("Cause", "Runs", "Seeds"), rows, "killers") if rows else tag("p", "Nothing.")


def _every_run(runs: figures.Runs, conditions: Conditions) -> Element:
    cells = {(bot, result.deal): _cell(result) for bot, own in runs.items() for result in own}
    names = {result.deal: _deal(result) for own in runs.values() for result in own}
    deals = sorted(names, key=lambda deal: deal.place)
    rows = ([names[deal], *(cells.get((bot, deal), "") for bot in runs)] for deal in deals)
    return _table(("Start" if conditions.starts else "Seed", *runs), rows)


def _deal(result: Result) -> str:
    return str(result.deal) if result.start else result.seed


def _cell(result: Result) -> Element:
    headline = {
        "victory": f"Won, with {result.hp} HP",
        "defeat": f"Died on floor {result.floor}",
        "bot_failed": f"Failed on floor {result.floor}",
    }.get(result.outcome, "Not played")
    parts = [_link(result, headline)]
    if detail := result.error or result.killed_by:
        parts.append(f" · {detail}")
    if result.clairvoyant:
        parts.append(" · clairvoyant")
    if result.retries:
        parts.append(f" · retry {result.retries}")
    if result.log:
        parts += [" · ", tag("a", "log", href=quote(result.log))]
    if result.kept:
        parts += [" · ", tag("a", "kept", href=quote(result.kept))]
    return tag("span", *parts)


def _link(result: Result, text: str) -> Content:
    if result.recording is None:
        return text
    run = quote(result.recording.rpartition("/")[2])
    # A lost run opens at its last decision. The recording also counts the one that started it.
    place = f"#{result.decisions + 1}" if result.decisions and not result.won else ""
    return tag("a", text, href=f"http://127.0.0.1:{_VIEWER_PORT}/?run={run}{place}")


def _table(headings: Sequence[str], rows: Iterable[Sequence[Content]], kind: str = "") -> Element:
    head = tag("thead", tag("tr", *(tag("th", heading) for heading in headings)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body, class_=kind), class_="wide")
