"""Writes the report: one page without scripts, which fetches nothing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, tostring

from game_mod.tools.learning.evaluation import summary
from game_mod.tools.learning.evaluation.conditions import Conditions
from game_mod.tools.learning.evaluation.markup import Content, tag
from game_mod.tools.learning.evaluation.parts import ANSWER, WRITTEN
from game_mod.tools.learning.evaluation.results import Result
from game_mod.tools.learning.evaluation.survival_plot import survival_plot

_VIEWER_PORT = 15528
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_EXAMPLES = 5


def report(results: Sequence[Result], conditions: Conditions) -> str:
    """A report gets published, so it names no folder of this machine."""
    runs, top = summary.by_bot(results), summary.last_floor(results, conditions.settings)
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"Evaluation of {', '.join(runs)}"),
        tag("style", Path(__file__).with_suffix(".css").read_text(encoding="utf-8")),
    )
    view = tag("code", f"game-mod view --port {_VIEWER_PORT} recordings")
    body = tag(
        "body",
        tag("h1", "Evaluation"),
        _introduction(results, conditions.settings),
        *(tag("p", text, class_="warning") for text in summary.remarks(runs, conditions)),
        tag("h2", "Win rate and floors"),
        tag(
            "p",
            "Intervals are at 95%. A run that the bot failed counts as not won, on the floor that "
            "it had reached. A run that the game or the machine failed is not played, and does "
            "not count.",
        ),
        _table(*summary.standings(runs, top)),
        *_comparisons(runs, top),
        tag("h2", "Survival"),
        tag("p", "The share of runs that got past each floor, with its interval."),
        survival_plot(runs),
        tag("h2", "What killed each bot"),
        tag(
            "p",
            "Links to runs open in the viewer. First run ",
            view,
            " in this report's folder, and open the address that it prints once in this browser.",
        ),
        *(part for bot, own in runs.items() for part in _killers(bot, own)),
        tag("h2", "Every run"),
        _every_run(runs),
        tag("h2", "What made these results"),
        _makers(conditions),
    )
    page = tostring(tag("html", head, body, lang="en"), encoding="unicode", method="html")
    return f"<!doctype html>\n{page}\n"


def _introduction(results: Sequence[Result], settings: Mapping[str, object]) -> Element:
    game = "The real game"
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
    seeds = len({result.seed for result in results})
    return tag(
        "p",
        f"{game}{version}. Mods: {', '.join(mods) or 'not recorded'}. {mended}"
        f"{str(settings['character']).title()} at ascension {settings['ascension']}. "
        f"Runs: {len(results)}. Seeds: {seeds}.",
    )


def _comparisons(runs: summary.Runs, top: int) -> Iterator[Element]:
    if (table := summary.comparisons(runs, top)).rows:
        yield tag("h2", "On the same seeds")
        yield tag(
            "p",
            "A - B is the mean difference, in which a victory counts as one floor past the last. "
            "The counts are seeds. A bot is named as better if the interval leaves out 0, and p is "
            "then below 0.05. Both are corrected for the number of rows, so between equal bots at "
            "most one table in twenty names a winner.",
        )
        yield _table(*table)


def _makers(conditions: Conditions) -> Element:
    rows = [["Every bot", name, str(value)] for name, value in conditions.settings.items()]
    for bot, digest in conditions.bots.items():
        parts = sorted(conditions.parts.get(bot, {}).items())
        rows += [[bot, "its source", digest]]
        rows += [[bot, name, value] for name, value in parts if value not in (WRITTEN, ANSWER)]
    return _table(("Bot", "Part", "Value or digest"), rows)


def _killers(bot: str, results: Sequence[Result]) -> Iterator[Element]:
    yield tag("h3", bot)
    rows: list[list[Content]] = []
    for cause, ended in summary.killers(results):
        share = len(ended) / len(summary.counted(results))
        bar = tag("span", class_="bar", style=f"width: {share * 55:.1f}%")
        links = (part for one in ended[:_EXAMPLES] for part in (_link(one, one.seed), " "))
        more = "…" if len(ended) > _EXAMPLES else ""
        rows.append(
            [cause, tag("span", bar, f"{len(ended)} ({share:.0%})"), tag("span", *links, more)]
        )
    yield _table(("Cause", "Runs", "Seeds"), rows, "killers") if rows else tag("p", "Nothing.")


def _every_run(runs: summary.Runs) -> Element:
    cells = {(bot, result.seed): _cell(result) for bot, own in runs.items() for result in own}
    seeds = sorted({seed for _, seed in cells}, key=lambda seed: (len(seed), seed))
    rows = ([seed, *(cells.get((bot, seed), "") for bot in runs)] for seed in seeds)
    return _table(("Seed", *runs), rows)


def _cell(result: Result) -> Element:
    headline = {
        "victory": f"Won, with {result.hp} HP",
        "defeat": f"Died on floor {result.floor}",
        "bot_failed": f"Failed on floor {result.floor}",
        "game_failed": "Not played",
    }[result.outcome]
    parts = [_link(result, headline)]
    if detail := result.error or result.killed_by:
        parts.append(f" · {detail}")
    if result.retries:
        parts.append(f" · retry {result.retries}")
    if result.log:
        parts += [" · ", tag("a", "log", href=quote(result.log))]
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
