"""The report's links to the viewer. Each has the run's id, so that none can open another run."""

from urllib.parse import urlencode
from xml.etree.ElementTree import Element

from game_mod.tools.learning.evaluation.details import AllDetails, recorded_of
from game_mod.tools.learning.evaluation.markup import Content, tag
from game_mod.tools.learning.evaluation.results import Result

_VIEWER_PORT = 15528
# A victory opens at its summary, a defeat at the fatal decision, and a failure where it happened.
_PLACES = {"victory": "summary", "defeat": "last", "bot_failed": "end"}


def how_to_follow() -> Element:
    return tag(
        "p",
        "Links to runs open in the viewer. First run ",
        tag("code", f"game-mod view --port {_VIEWER_PORT} recordings"),
        " in this report's folder, and open the address that it prints once in this browser.",
    )


def name_of(result: Result) -> str:
    return str(result.deal) if result.start else result.seed


def to_run(result: Result, text: str, details: AllDetails) -> Content:
    """A run without a recording that can be read gets only the text."""
    if (run := _run_of(result, details)) is None:
        return text
    return _link(text, {"run": run[0], "id": run[1]}, f"#{_PLACES[result.outcome]}")


def beside(first: Result, second: Result, text: str, details: AllDetails) -> Content:
    a, b = _run_of(first, details), _run_of(second, details)
    if a is None or b is None:
        return ""
    return _link(text, {"run": a[0], "id": a[1], "beside": b[0], "beside_id": b[1]})


def _run_of(result: Result, details: AllDetails) -> tuple[str, str] | None:
    recorded = recorded_of(result, details)
    if recorded is None or result.recording is None:
        return None
    return result.recording.rpartition("/")[2], recorded.id


def _link(text: str, query: dict[str, str], place: str = "") -> Element:
    return tag("a", text, href=f"http://127.0.0.1:{_VIEWER_PORT}/?{urlencode(query)}{place}")
