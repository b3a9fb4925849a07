"""Draws a value of each bot over the floors.

Only the curves are stretched to the window's width. The labels keep their size on a phone.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from xml.etree.ElementTree import Element

from game_mod.tools.learning.evaluation.markup import tag
from game_mod.tools.learning.evaluation.statistics import Estimate

# These stay apart under the common kinds of colour blindness. Further bots get dashes.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MOST_FLOOR_LABELS = 12


def floor_plot(
    curves: Mapping[str, Mapping[int, Estimate]], labels: Mapping[float, str], about: str
) -> Element:
    """`curves` has each bot's values by floor. The highest of the `labels` is the plot's top."""
    floors, top = max((max(one, default=1) for one in curves.values()), default=1), max(labels)
    shapes, legend = [], []
    for number, (bot, values) in enumerate(curves.items()):
        dashes, place = divmod(number, len(_COLOURS))
        colour = _COLOURS[place]
        # Each line is thinner than the one beneath it, so that equal curves can all be seen.
        width = 0.5 + min(len(curves), len(_COLOURS)) - place
        pen = {"stroke": colour, "stroke_width": width, "stroke_dasharray": 4 * dashes or "none"}
        for stretch in _stretches(values):
            line, lows, highs = (_steps((x, values[x][n] / top) for x in stretch) for n in range(3))
            shapes += [
                tag("polygon", points=" ".join(highs + lows[::-1]), fill=colour, opacity=0.14),
                tag("polyline", tag("title", bot), points=" ".join(line), fill="none", **pen),
            ]
        sample = tag("svg", tag("line", x1=0, y1=6, x2=28, y2=6, **pen), width=34, height=12)
        legend.append(tag("span", sample, bot))
    stretched = tag("svg", *shapes, viewBox=f"0 0 {floors} 1", preserveAspectRatio="none")
    parts = *_axes(floors, {value / top: text for value, text in labels.items()}), stretched
    plot = tag("svg", *parts, role="img", aria_label=about, class_="plot")
    return tag("figure", plot, tag("figcaption", *legend))


def _stretches(floors: Iterable[int]) -> Iterator[list[int]]:
    """No line may cross a floor on which no run was."""
    for _, stretch in groupby(enumerate(sorted(floors)), key=lambda one: one[1] - one[0]):
        yield [floor for _, floor in stretch]


def _steps(shares: Iterable[tuple[int, float]]) -> list[str]:
    """Return the corners of a line that is level across each floor."""
    return [f"{x},{1 - share:.4f}" for floor, share in shares for x in (floor - 1, floor)]


def _axes(floors: int, labels: Mapping[float, str]) -> Iterator[Element]:
    for share, text in labels.items():
        y = f"{1 - share:.2%}"
        yield tag("line", x1=0, x2="100%", y1=y, y2=y, class_="grid")
        yield tag("text", text, x=-8, y=y, dy=4, text_anchor="end")
    step = 1 if floors <= _MOST_FLOOR_LABELS else 5 * math.ceil(floors / 5 / _MOST_FLOOR_LABELS)
    for floor in range(step, floors + 1, step):
        x = f"{(floor - 0.5) / floors:.2%}"
        yield tag("text", str(floor), x=x, y="100%", dy=20, text_anchor="middle")
    yield tag("text", "Floor", x="50%", y="100%", dy=40, text_anchor="middle")
