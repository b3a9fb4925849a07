"""Writes the report: one page without scripts, which fetches nothing."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, tostring

from game_mod.tools.learning.evaluation import summary
from game_mod.tools.learning.evaluation.markup import Content, tag
from game_mod.tools.learning.evaluation.results import Result, Trial
from game_mod.tools.learning.evaluation.survival_plot import survival_plot

_VIEWER_PORT = 15528
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_EXAMPLES = 5


def report(results: Sequence[Result], settings: Mapping[str, object], folder: Path) -> str:
    runs = summary.by_bot(results)
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"Evaluation of {', '.join(runs)}"),
        tag("style", Path(__file__).with_suffix(".css").read_text(encoding="utf-8")),
    )
    recordings = shlex.quote(str(folder.absolute() / "recordings"))
    view = tag("code", f"game-mod view --port {_VIEWER_PORT} {recordings}")
    body = tag(
        "body",
        tag("h1", "Evaluation"),
        *_introduction(results, settings),
        tag("h2", "Win rate and floors"),
        tag(
            "p",
            "Intervals are at 95%. A run that the bot failed counts as not won, on the floor that "
            "it had reached. A run that the game failed is not played, and does not count.",
        ),
        _table(*summary.standings(runs)),
        *_comparisons(runs),
        tag("h2", "Survival"),
        tag("p", "The share of runs that got past each floor, with its interval."),
        survival_plot(runs),
        tag("h2", "What killed each bot"),
        tag("p", "Links to runs open in the viewer. First start it with ", view),
        *(part for bot, own in runs.items() for part in _killers(bot, own)),
        tag("h2", "Every run"),
        _every_run(runs),
    )
    page = tostring(tag("html", head, body, lang="en"), encoding="unicode", method="html")
    return f"<!doctype html>\n{page}\n"


def _introduction(results: Sequence[Result], settings: Mapping[str, object]) -> Iterator[Element]:
    game = "The real game"
    if settings["sim"]:
        game = f"The simulated game, {settings['campaign']} campaign"
        game += f", API {settings['api']}" if "api" in settings else ""
    versions = sorted({result.game_version for result in results if result.game_version})
    version = "" if settings["sim"] else "".join(f", {one}" for one in versions)
    seeds = len({result.seed for result in results})
    yield tag(
        "p",
        f"{game}{version}. {str(settings['character']).title()} at ascension "
        f"{settings['ascension']}. Runs: {len(results)}. Seeds: {seeds}.",
    )
    if len(versions) > 1:
        yield tag("p", "These runs come from different versions of the game.", class_="warning")


def _comparisons(runs: summary.Runs) -> Iterator[Element]:
    if (table := summary.comparisons(runs)).rows:
        yield tag("h2", "On the same seeds")
        yield tag(
            "p",
            "The counts are seeds. p is the chance that equal bots split the seeds that are not "
            "tied at least this unevenly. A bot is named as better if p is below 0.05. That is "
            "not corrected for the number of rows. With few seeds, trust p more than an interval.",
        )
        yield _table(*table)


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
    cells = {result.trial: _cell(result) for results in runs.values() for result in results}
    seeds = sorted({seed for _, seed in cells}, key=lambda seed: (len(seed), seed))
    rows = ([seed, *(cells.get(Trial(bot, seed), "") for bot in runs)] for seed in seeds)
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
