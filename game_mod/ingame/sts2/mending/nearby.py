"""Finds what a screen has in the place of a node path that is gone. Use it on the game thread."""

import sys

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.mending.lacks import make_lack
from game_mod.ingame.sts2.mending.likeness import MOST_NEAREST, closest, likeness, the_only
from game_mod.ingame.sts2.nodes import list_nodes
from game_mod.ingame.sts2.reader.access import GameAccess, Ref, maybe
from game_mod.ingame.sts2.reader.query import HANDLE, NodePath, node_name
from game_mod.protocol.mends import Lack


def explain_path(game: GameAccess, start: Ref, gone: NodePath, others: list[NodePath]) -> Lack:
    """`others` are the screen's other paths, whose nodes are spoken for."""
    nodes = maybe(lambda: list_nodes(game, start, sys.maxsize)[0][1:]) or ()
    taken = {node_name(game.renames.paths.get(x.text, x.text)) for x in others}
    taken |= {one.name for one in others}
    # A name with a bracket stands in for one that must not be shown, and finds nothing.
    named = [one.path for one in nodes if "[" not in node_name(one.path)]
    spare = [path for path in named if node_name(path) not in taken]
    spare.sort(key=lambda path: -likeness(gone.name, node_name(path)))
    spelt = {path: _spell(game, start, gone, path) for path in spare[:MOST_NEAREST]}
    clear = spelt.get(the_only(closest(gone.name, spare, node_name)) or "")
    return make_lack("paths", gone.text, [one or path for path, one in spelt.items()], clear)


def _spell(game: GameAccess, start: Ref, gone: NodePath, path: str) -> str | None:
    """Return a path that finds the node. A name after % holds in other screens' layouts too."""
    unique = f"%{node_name(path)}"
    for one in (unique, path) if gone.text.startswith("%") else (path, unique):
        if "[" not in one and game.read_once(
            sts2.Node.GetNodeOrNull(NodePath(one)) / HANDLE, start
        ):
            return one
    return None
