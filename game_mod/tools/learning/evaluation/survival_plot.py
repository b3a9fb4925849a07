"""Draws the share of each bot's runs that got past each floor."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from game_mod.tools.learning.evaluation import figures
from game_mod.tools.learning.evaluation.markup import tag

_LEFT, _TOP, _WIDTH, _HEIGHT = 56, 12, 780, 260
# These stay apart under the common kinds of colour blindness. Further bots get dashes.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def survival_plot(runs: figures.Runs) -> Element:
    floors = max((one.floor or 0 for results in runs.values() for one in results), default=0) or 1
    parts, legend = list(_axes(floors)), []
    for number, (bot, results) in enumerate(runs.items()):
        dashes, place = divmod(number, len(_COLOURS))
        colour = _COLOURS[place]
        # Each line is thinner than the one beneath it, so that equal curves can all be seen.
        width = 2 * (min(len(runs), len(_COLOURS)) - place)
        pen = {"stroke": colour, "stroke_width": width, "stroke_dasharray": 4 * dashes or "none"}
        shares = figures.survival(results, floors)
        lows, highs = _steps(x.low for x in shares), _steps(x.high for x in shares)
        line = _steps(share.value for share in shares)
        parts += [
            tag("polygon", points=" ".join(highs + lows[::-1]), fill=colour, opacity=0.14),
            tag("polyline", tag("title", bot), points=" ".join(line), fill="none", **pen),
        ]
        sample = tag("svg", tag("line", x1=0, y1=6, x2=28, y2=6, **pen), width=34, height=12)
        legend.append(tag("span", sample, bot))
    about = "The share of each bot's runs that got past each floor"
    plot = tag("svg", *parts, viewBox="0 0 860 320", role="img", aria_label=about, class_="plot")
    return tag("figure", plot, tag("figcaption", *legend))


def _y(share: float) -> float:
    return round(_TOP + _HEIGHT * (1 - share), 1)


def _steps(shares: Iterable[float]) -> list[str]:
    """Return the corners of a line that is level across each floor."""
    levels = list(shares)
    return [
        f"{_LEFT + _WIDTH * edge / len(levels):.1f},{_y(share)}"
        for place, share in enumerate(levels)
        for edge in (place, place + 1)
    ]


def _axes(floors: int) -> Iterator[Element]:
    for share in (0, 0.25, 0.5, 0.75, 1):
        yield tag("line", x1=_LEFT, x2=_LEFT + _WIDTH, y1=_y(share), y2=_y(share), class_="grid")
        yield tag("text", f"{share:.0%}", x=_LEFT - 8, y=_y(share) + 4, text_anchor="end")
    step = 1 if floors <= 20 else 5
    for floor in range(step, floors + 1, step):
        x = round(_LEFT + _WIDTH * (floor - 0.5) / floors, 1)
        yield tag("text", str(floor), x=x, y=_y(0) + 20, text_anchor="middle")
    yield tag("text", "Floor", x=_LEFT + _WIDTH / 2, y=_y(0) + 42, text_anchor="middle")
