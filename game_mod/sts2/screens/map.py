"""The map, where the next room is chosen."""

from functools import partial

from game_mod.core.host import Action
from game_mod.sts2.game import Record
from game_mod.sts2.members import MapPoint, NMapPoint, NMapScreen
from game_mod.sts2.model import Kind, Map
from game_mod.sts2.query import HANDLE, each, fields, only
from game_mod.sts2.run import COORD
from game_mod.sts2.screens.base import CURRENT_SCREEN, Glanced, Look, Moves, Proof, Screen, find
from game_mod.sts2.text import snake_case


def _id(node: Record) -> str:
    return f"node:{node['coord']['row']}:{node['coord']['col']}:{snake_case(node['kind'])}"


def _options(look: Look) -> list[Record]:
    nodes = [node for node in look.detail["nodes"] if node["state"] == "Travelable"]
    return sorted(nodes, key=lambda node: (node["coord"]["row"], node["coord"]["col"]))


def _describe(look: Look) -> Map:
    here = look.run and look.run["coord"]
    return Map(
        position=next((_id(node) for node in look.detail["nodes"] if node["coord"] == here), None),
        options=tuple(map(_id, _options(look))),
    )


def _moves(look: Look) -> Moves:
    return {Action(Kind.TRAVEL, _id(node)): partial(_travel, look, node) for node in _options(look)}


def _travel(look: Look, node: Record) -> Proof:
    ref = look.reader.ref
    old_room = look.run and look.run["room"]
    look.game.call(
        NMapScreen.OnMapPointSelectedLocally, ref(look.seen["handle"]), ref(node["handle"])
    )

    def has_arrived(now: Glanced) -> bool:
        if now.run is None or now.screen is SCREEN:
            return False
        return bool(now.run["coord"] == node["coord"] and now.run["room"] != old_room)

    return has_arrived


_NODE = fields(
    handle=HANDLE,
    state=NMapPoint.State,
    coord=NMapPoint.Point / MapPoint.coord / COORD,
    kind=NMapPoint.Point / MapPoint.PointType,
)

SCREEN = Screen(
    name="map",
    node=CURRENT_SCREEN / only(NMapScreen),
    glance=fields(
        handle=HANDLE,
        open=NMapScreen.IsOpen,
        enabled=NMapScreen.IsTravelEnabled,
        traveling=NMapScreen.IsTraveling,
    ),
    detail=fields(nodes=find(NMapPoint) / each(_NODE)),
    is_at_rest=lambda seen: seen["open"] and seen["enabled"] and not seen["traveling"],
    describe=_describe,
    moves=_moves,
)
