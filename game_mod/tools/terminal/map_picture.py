"""Draws an act's map for a person, with a straight line of dots for each edge."""

from collections.abc import Iterable, Mapping, Sequence

from rich.text import Text

from game_mod.protocol.model import MapNode

_COLUMN_CELLS = 10
_ROOMS = {
    "monster": ("M", "red"),
    "elite": ("E", "bold magenta"),
    "boss": ("B", "bold red"),
    "rest_site": ("R", "green"),
    "shop": ("$", "yellow"),
    "treasure": ("T", "yellow"),
    "ancient": ("A", "cyan"),
    "unknown": ("?", "cyan"),
}
_LEGEND = "M monster  E elite  B boss  R rest  $ shop  T treasure  A ancient  ? unknown"

# An edge can span several columns, which slashes cannot show. A Braille character has two dots
# across and four down, and these are their bits.
_DOTS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
_NO_DOTS = 0x2800
_LINES_BETWEEN_ROWS = 2


def draw_map(
    nodes: Sequence[MapNode], position: str | None, numbers: Mapping[str | None, str]
) -> list[Text]:
    """Draw from the boss down to the player. `numbers` has the key that travels to each node."""
    by_id = {node.id: node for node in nodes}
    first = by_id[position].row if position in by_id else 0
    ahead = {position, *numbers} if position in by_id else set(by_id)
    for node in sorted(nodes, key=lambda one: one.row):
        ahead |= set(node.children if node.id in ahead else ())
    lines: list[Text] = []
    for row in sorted({node.row for node in nodes if node.row >= first}, reverse=True):
        in_row = sorted((one for one in nodes if one.row == row), key=lambda one: one.column)
        edges = [
            (node.column, by_id[child].column)
            for node in in_row
            for child in node.children
            if node.id in ahead and child in by_id
        ]
        lines += map(Text, draw_edges(edges) if lines else ())
        lines.append(rooms := Text())
        for node in in_row:
            symbol, style = _ROOMS.get(node.kind, ("*", ""))
            rooms.append(" " * (node.column * _COLUMN_CELLS - len(rooms)))
            shown = f"[{symbol}]" if node.id == position else f" {symbol}"
            rooms.append(shown, style if node.id in ahead else "dim")
            if node.id in numbers:
                rooms.append(f":{numbers[node.id]}", "bold cyan")
    columns = range(max((node.column for node in nodes), default=-1) + 1)
    ruler = "".join(f" {column:<{_COLUMN_CELLS - 1}}" for column in columns).rstrip()
    return [*lines, Text(ruler, "dim"), Text(_LEGEND, "dim")]


def draw_edges(edges: Iterable[tuple[int, int]]) -> list[str]:
    """Each edge is a column of the lower row and a column of the upper row."""
    cells: list[dict[int, int]] = [{} for _ in range(_LINES_BETWEEN_ROWS)]
    lowest = 4 * _LINES_BETWEEN_ROWS - 1
    for edge in edges:
        bottom, top = (2 * (column * _COLUMN_CELLS + 1) for column in edge)
        steps = max(abs(top - bottom), lowest)
        for step in range(steps + 1):
            x, y = round(top + (bottom - top) * step / steps), round(lowest * step / steps)
            line = cells[y // 4]
            line[x // 2] = line.get(x // 2, _NO_DOTS) | _DOTS[x % 2][y % 4]
    return [
        "".join(chr(line.get(cell, ord(" "))) for cell in range(max(line, default=0) + 1))
        for line in cells
    ]
