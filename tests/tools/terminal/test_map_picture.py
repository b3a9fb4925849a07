"""The lines on the map are its edges."""

from game_mod.protocol.model import MapNode
from game_mod.tools.terminal.map_picture import draw_edges, draw_map


def marked(line):
    return [cell for cell, mark in enumerate(line) if mark != " "]


def test_an_edge_runs_from_above_its_own_room_to_below_its_child():
    for lower, upper in ((0, 0), (0, 1), (0, 2), (3, 0)):
        top, bottom = map(marked, draw_edges([(lower, upper)]))
        pick_top, pick_bottom = (max, min) if upper >= lower else (min, max)
        assert (pick_top(top), pick_bottom(bottom)) == (10 * upper + 1, 10 * lower + 1)


def test_no_line_leads_to_a_room_that_cannot_be_reached():
    def node(row, column, *children):
        ids = tuple(f"{row + 1}:{one}" for one in children)
        return MapNode(id=f"{row}:{column}", row=row, column=column, kind="monster", children=ids)

    nodes = [node(0, 0, 0), node(0, 2, 1, 2), node(1, 0), node(1, 1), node(1, 2)]
    upper, *between, lower, _, _ = (line.plain for line in draw_map(nodes, "0:0", {"1:0": "1"}))
    assert (upper, lower) == (" M:1       M         M", "[M]" + " " * 18 + "M")
    assert list(map(marked, between)) == [[1], [1]]
