"""Lists a screen's nodes for a bug report, without anything that the player cannot see."""

import re
from collections import Counter
from functools import reduce

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, GameAccess, Ref
from game_mod.ingame.sts2.reader.query import (
    HANDLE,
    TYPE_NAME,
    each,
    either,
    fields,
    only,
    optional,
)
from game_mod.ingame.sts2.screens.controls import NODE_NAME, find
from game_mod.protocol.messages import Node

# The search does not go below a card or a bundle, so its hitbox speaks for it.
_CLICKED = (
    only(sts2.NClickableControl),
    only(sts2.NCardHolder) / sts2.NCardHolder.Hitbox,
    only(sts2.NCardBundle) / sts2.NCardBundle.Hitbox,
)
_NODE = fields(
    handle=HANDLE,
    type=TYPE_NAME,
    parent=sts2.Node.GetParent / HANDLE,
    owner=optional(sts2.Node.Owner / TYPE_NAME),
    name=optional(NODE_NAME),
    visible=optional(only(sts2.CanvasItem) / sts2.CanvasItem.IsVisibleInTree),
    enabled=optional(reduce(either, map(optional, _CLICKED)) / sts2.NClickableControl.IsEnabled),
)
TREE = fields(root=_NODE, below=find(sts2.Node) / each(_NODE))

# These are words in CamelCase, which leaves out the game's ids and any long number.
_PLAIN_NAME = re.compile(r"(?=.{1,48}$)[A-Z]?[a-z]+([A-Z]{1,3}[a-z]*)*[0-9]{0,2}")
_TYPE_OF_THE_GAME = re.compile("N[A-Z]")


def list_nodes(game: GameAccess, root: Ref, most: int) -> tuple[tuple[Node, ...], int]:
    """Return at most `most` nodes, in the order of the tree, and how many were left out.

    The first node is `root`, with the path ".". Raises `FieldError`.
    """
    tree = game.reader(TREE).read(root)
    paths, children = {tree["root"]["handle"]: ""}, Counter[int | None]()
    found = [(".", tree["root"])]
    for one in tree["below"]:
        parent, name = one.get("parent"), _safe_name(one)
        path = paths.get(parent, "?/") + (name or f"{one['type']}[{children[parent]}]")
        children[parent] += 1
        paths[one["handle"]] = f"{path}/"
        # A nameless picture or container tells nothing, and most nodes are such.
        if name or not _is_scenery(one):
            found.append((path, one))
    kept = {one["handle"] for _, one in sorted(found, key=lambda x: _rank(*x))[:most]}
    nodes = tuple(
        Node(path=path, type=one["type"], visible=one.get("visible"), enabled=one.get("enabled"))
        for path, one in found
        if one["handle"] in kept
    )
    return nodes, len(paths) - len(nodes)


def _safe_name(node: Fields) -> str | None:
    """The game can name a node that it makes during play after a hidden card, or after a player.

    So a name is given only if the node has an owner, which means that it comes from a scene's file.
    """
    name = node.get("name") or ""
    return name if node.get("owner") and _PLAIN_NAME.fullmatch(name) else None


def _is_scenery(node: Fields) -> bool:
    return node.get("enabled") is None and not _TYPE_OF_THE_GAME.match(node["type"])


def _rank(path: str, node: Fields) -> tuple[object, ...]:
    """Buttons tell the most, and then the game's own types."""
    return path != ".", node.get("enabled") is None, _is_scenery(node), path.count("/")
