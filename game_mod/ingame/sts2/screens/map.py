"""The map, where the next room is chosen."""

from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, maybe, unless_thrown
from game_mod.ingame.sts2.reader.query import HANDLE, all_of, each, fields, kept, optional
from game_mod.ingame.sts2.screens.base import (
    FullLook,
    Moves,
    NotBegunError,
    Proof,
    QuickLook,
    ScreenBinding,
)
from game_mod.ingame.sts2.screens.controls import find, is_covered
from game_mod.ingame.sts2.state.run import COORD, RUN
from game_mod.ingame.sts2.state.text import snake_case
from game_mod.protocol.model import ActMap, Event, Kind, Map, MapNode


def _place(coord: Fields) -> tuple[int, int]:
    return coord["row"], coord["col"]


def _kind(point: Fields) -> str:
    return snake_case(unless_thrown(lambda: point["kind"]) or "Unassigned")


def _id(point: Fields) -> str:
    return "node:{}:{}:{}".format(*_place(point["coord"]), _kind(point))


def _options(look: FullLook) -> list[Fields]:
    nodes = [node for node in look.detail["nodes"] if node["state"] == "Travelable"]
    return sorted(nodes, key=lambda node: _place(node["point"]["coord"]))


def id_at(look: FullLook, coord: Fields) -> str | None:
    points = (node["point"] for node in look.detail["nodes"])
    return next((_id(point) for point in points if point["coord"] == coord), None)


def _graph(graph: Fields) -> tuple[MapNode, ...]:
    listed = [*graph["points"], graph["start"], graph["boss"], graph["second_boss"]]
    points = {_place(point["coord"]): point for point in listed if point}
    return tuple(
        MapNode(
            id=_id(point),
            row=row,
            column=column,
            kind=_kind(point),
            children=tuple(
                _id(points[place])
                for place in sorted(map(_place, point["children"]))
                if place in points
            ),
        )
        for (row, column), point in sorted(points.items())
    )


def to_act_map(whole: Fields) -> ActMap:
    """Build the act's map from an answer to the query `WHOLE`."""
    nodes = _graph(whole["graph"])
    ids = {(node.row, node.column): node.id for node in nodes}
    return ActMap(
        act=whole["act"],
        position=whole["here"] and ids.get(_place(whole["here"])),
        visited=tuple(ids[x] for x in map(_place, whole["visited"]) if x in ids),
        nodes=nodes,
    )


def _describe(look: FullLook) -> Map:
    detail = look.detail
    ids = {_place(node["point"]["coord"]): _id(node["point"]) for node in detail["nodes"]}
    here = look.run and look.run["coord"]
    return Map(
        position=ids.get(_place(here)) if here else None,
        options=tuple(_id(node["point"]) for node in _options(look)),
        nodes=maybe(lambda: _graph(detail["graph"])),
        visited=maybe(lambda: tuple(ids[x] for x in map(_place, detail["visited"]) if x in ids)),
    )


def _is_at_rest(now: QuickLook) -> Verdict:
    seen = now.seen
    # The first row is locked until the map's tutorial has been seen, and that tutorial opens a
    # little after the map does.
    is_at_the_start = now.run is not None and now.run.get("coord") is None
    if is_at_the_start and seen.get("tutorial_seen") is False:
        return Unmet("the map's tutorial has not been seen")
    return (
        (bool(seen.get("open", True)) or Unmet("the map is not open"))
        and (bool(seen["enabled"]) or Unmet("travel is switched off on the map"))
        and (not seen.get("traveling") or Unmet("a travel is under way"))
        and (not seen.get("input_disabled") or Unmet("the map takes no input"))
    )


def _moves(look: FullLook) -> Moves:
    return {
        Action(Kind.TRAVEL, _id(node["point"])): partial(_travel, look, node)
        for node in _options(look)
    }


def _travel(look: FullLook, node: Fields) -> Proof:
    old_room, old_coord = (look.run and look.run.get(name) for name in ("room", "coord"))
    screen = look.ref(look.seen["handle"])
    look.game.call(sts2.NMapScreen.OnMapPointSelectedLocally, screen, look.ref(node["handle"]))

    def has_arrived(now: QuickLook) -> Verdict:
        # The map ignores a travel until its tutorial is seen, so that tutorial does not show that
        # the travel has begun.
        if is_covered(now) and now.game.reader(_TRAVEL).read(screen) == _WAITING:
            raise NotBegunError("the map is covered, and has not begun to travel")
        if now.run is None or now.is_on("map"):
            return Unmet("the map is still up" if now.run else "there is no run")
        is_new_room = "room" not in now.run or now.run["room"] != old_room
        # In co-op the party can go where another player voted to go.
        is_there = now.run["coord"] == node["point"]["coord"] or (
            look.party is not None and now.run["coord"] != old_coord
        )
        if not is_there:
            return Unmet("the player is not at the chosen place")
        return is_new_room or Unmet("the next room has not been entered")

    return has_arrived


_TRAVEL = fields(enabled=sts2.NMapScreen.IsTravelEnabled, traveling=sts2.NMapScreen.IsTraveling)
_WAITING = {"enabled": True, "traveling": False}
_WHERE = {"coord": sts2.MapPoint.coord / COORD, "kind": sts2.MapPoint.PointType}
_NODE = fields(
    handle=HANDLE, state=sts2.NMapPoint.State, point=sts2.NMapPoint.Point / fields(**_WHERE)
)
_POINT = fields(**_WHERE, children=sts2.MapPoint.Children / each(sts2.MapPoint.coord / COORD))
_GRAPH = fields(
    points=sts2.ActMap.GetAllMapPoints / each(_POINT),
    start=sts2.ActMap.StartingMapPoint / _POINT,
    boss=sts2.ActMap.BossMapPoint / _POINT,
    second_boss=sts2.ActMap.SecondBossMapPoint / _POINT,
)
_OF_THE_RUN = {
    "graph": RUN / sts2.RunState.Map / _GRAPH,
    "visited": RUN / sts2.RunState.VisitedMapCoords / each(COORD),
}
_SAVES = sts2.SaveManager.Instance
# With BaseLib, asking whether there is a save parses it. So it is asked once for each room.
_HAS_SAVE = kept(
    _SAVES / sts2.SaveManager.HasRunSave,
    run=RUN / HANDLE,
    room=RUN / sts2.RunState.CurrentRoom / HANDLE,
    writing=optional(_SAVES / sts2.SaveManager.CurrentRunSaveTask / sts2.Task.Status),
)

WHOLE = RUN / fields(
    act=sts2.RunState.CurrentActIndex, here=sts2.RunState.CurrentMapCoord / COORD, **_OF_THE_RUN
)
"""The map as the player can open it from any room."""

MAP = ScreenBinding(
    name="map",
    role="room",
    root=sts2.NMapScreen,
    watched={
        "open": sts2.NMapScreen.IsOpen,
        "enabled": sts2.NMapScreen.IsTravelEnabled,
        "traveling": sts2.NMapScreen.IsTraveling,
        "input_disabled": sts2.NMapScreen._isInputDisabled,
        "tutorial_seen": sts2.SaveManager.Instance / sts2.SaveManager.SeenFtue("map_select_ftue"),
    },
    detail=fields(nodes=find(sts2.NMapPoint) / each(_NODE), has_save=_HAS_SAVE, **_OF_THE_RUN),
    is_at_rest=_is_at_rest,
    describe=_describe,
    moves=_moves,
    needs={Kind.TRAVEL: sts2.NMapScreen.OnMapPointSelectedLocally / sts2.RunState.CurrentRoom},
)


def _open(look: FullLook) -> Proof:
    look.game.call(sts2.NMapScreen.Open, look.game.fetch(sts2.NMapScreen.Instance))
    return lambda now: now.is_on("map") or Unmet("the map has not opened")


# This room is shown between two acts, and normally opens the map by itself.
MAP_ROOM = ScreenBinding(
    name="map_room",
    root=sts2.NMapRoom,
    watched={},
    is_at_rest=QuickLook.is_past_the_fade,
    may_pass=lambda _: True,
    describe=lambda _: Event(kind="notice", id="between_acts"),
    moves=lambda look: {Action(Kind.PROCEED): partial(_open, look)},
    needs={Kind.PROCEED: all_of(sts2.NMapScreen.Instance, sts2.NMapScreen.Open)},
)
