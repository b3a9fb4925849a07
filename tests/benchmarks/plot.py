"""Draws how much a frame costs against the share of frames that cost less."""

import math
from html import escape

from tests.benchmarks.measures import percentile

_LEFT, _TOP, _WIDTH, _HEIGHT = 60, 40, 440, 260
_LEAST_MS, _DECADES = 0.1, 3
_NINES = 3
_COLOURS = {"This mod": "#0969da", "Baseline": "#bc4c00"}


def _x(share):
    return _LEFT + _WIDTH * -math.log10(1 - share) / _NINES


def _y(milliseconds):
    decades = min(max(math.log10(milliseconds / _LEAST_MS), 0), _DECADES)
    return _TOP + _HEIGHT * (1 - decades / _DECADES)


def _text(x, y, words, anchor="start"):
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def _line(points, colour, more=""):
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}" {more}/>'


def draw(series):
    right, bottom = _LEFT + _WIDTH, _TOP + _HEIGHT
    parts = [
        _text(_LEFT, 22, "Game-thread time in a frame, while a bot plays and 64 connections flood")
    ]
    for level in (0.1, 1, 2, 10, 100):
        parts.append(
            _line([(_LEFT, _y(level)), (right, _y(level))], "#888" if level == 2 else "#ddd")
        )
        parts.append(_text(_LEFT - 6, _y(level) + 4, f"{level:g} ms", "end"))
    for share in (0.5, 0.9, 0.99, 0.999):
        parts.append(_line([(_x(share), _TOP), (_x(share), bottom)], "#ddd"))
        parts.append(_text(_x(share), bottom + 18, f"p{share * 100:g}", "middle"))
    shares = [1 - 10 ** (-_NINES * step / 90) for step in range(91)]
    for number, (name, costs) in enumerate(sorted(series.items())):
        colour, y = _COLOURS[name.partition(" (")[0]], _TOP + 10 + 22 * number
        style = 'stroke-width="2"' + (' stroke-dasharray="5 3"' if "(" in name else "")
        parts.append(
            _line([(_x(share), _y(percentile(costs, share))) for share in shares], colour, style)
        )
        parts += [
            _line([(right + 12, y), (right + 36, y)], colour, style),
            _text(right + 42, y + 4, name),
        ]
    font = 'font-family="sans-serif" font-size="12"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 330" {font}>'
    return "\n".join([head, '<rect width="720" height="330" fill="white"/>', *parts, "</svg>\n"])
