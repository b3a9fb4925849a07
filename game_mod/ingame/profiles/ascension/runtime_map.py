"""runtime-map-v1: the act's map, read-only."""

from typing import Literal

from pydantic import Field

from game_mod import __version__
from game_mod.ingame.http.router import Call, Route
from game_mod.ingame.profiles.ascension import wire_values
from game_mod.ingame.profiles.ascension.envelope import (
    MOST_ITEMS,
    Counter,
    Envelope,
    Message,
    Profile,
    pass_fence,
)
from game_mod.ingame.service import Action, GameSnapshot
from game_mod.protocol import model
from game_mod.protocol.http import Reply
from game_mod.protocol.ids import id_part

PROFILE = Profile(
    "runtime-map-v1", "ceab0d2dfc471d1ec36d12edaf4654b8c7fdced06548bf47265e11c63f98115b"
)

_MOST_EDGES = 1024
_CATEGORIES = {
    "unknown": "unknown",
    "monster": "monster",
    "elite": "elite",
    "rest_site": "rest",
    "shop": "shop",
    "ancient": "event",
    "treasure": "treasure",
    "boss": "boss",
}


class Node(Message):
    id: str
    row: int
    column: int
    category: str
    visited: bool


class Edge(Message):
    source: str = Field(serialization_alias="from")
    to: str


class Binding(Message):
    graph_node_id: str
    host_action_id: str
    action: dict[str, str | None]


class MapSnapshot(Message):
    """The map as the profile shows it. The defaults say that no map is available."""

    state_id: str
    generation: Counter
    schema_version: Literal["visible-map-v1"] = "visible-map-v1"
    projection_version: str = PROFILE.name
    game_build: str
    mod_version: str = __version__
    map_instance_id: str | None = None
    act_id: int | None = None
    scope_id: str | None = None
    availability: Literal["available", "unavailable", "not_observable"] = "unavailable"
    completeness: Literal["complete", "incomplete", "unknown"] = "unknown"
    freshness: Literal["current"] = "current"
    reason: str | None
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()
    position: dict[str, str] = Field(default_factory=lambda: {"kind": "unavailable"})
    history: tuple[str, ...] = ()
    terminal_node_ids: tuple[str, ...] = ()
    bindings: tuple[Binding, ...] = ()


class Response(Envelope):
    kind: Literal["snapshot_response"] = "snapshot_response"
    snapshot: MapSnapshot
    timeout: None = None


async def _snapshot(call: Call) -> Reply:
    sender = pass_fence(call)
    if snapshot := await call.service.read():
        shown = _project(snapshot)
    else:
        latest = call.service.latest
        shown = MapSnapshot(
            state_id="unknown",
            generation=latest.generation if latest else 0,
            game_build="unknown",
            reason="host_observation_unavailable",
        )
    response = Response(**PROFILE.head(sender), generation=shown.generation, snapshot=shown)
    return Reply(200, response.model_dump_json(by_alias=True).encode())


def _project(snapshot: GameSnapshot) -> MapSnapshot:
    run, screen = snapshot.observation.run, snapshot.observation.screen
    # The harness refuses a build that is not ASCII.
    build = (snapshot.observation.game_version or "").encode("ascii", "replace").decode()
    nothing = MapSnapshot(
        state_id=snapshot.state_id,
        generation=snapshot.generation,
        game_build=wire_values.text(build, 128) or "unknown",
        reason="campaign_not_active" if run is None else "map_state_unavailable",
    )
    if run is None:
        return nothing
    if not isinstance(screen, model.Map):
        return nothing.model_copy(
            update={"availability": "not_observable", "reason": "map_not_open"}
        )
    if run.act is None or screen.nodes is None or screen.visited is None:
        return nothing
    if len(screen.nodes) > MOST_ITEMS or sum(len(x.children) for x in screen.nodes) > _MOST_EDGES:
        return nothing.model_copy(update={"reason": "map_too_large"})
    graph = _graph(run.act, screen.nodes, screen.visited, screen.position, snapshot.actions)
    scope = {
        "map_instance_id": f"map:{id_part(run.seed or 'run')}:{run.act}",
        "act_id": run.act,
        "scope_id": f"campaign:act:{run.act}",
    }
    return nothing.model_copy(update=scope | graph)


def _graph(
    act: int,
    nodes: tuple[model.MapNode, ...],
    visited: tuple[str, ...],
    position: str | None,
    actions: tuple[Action, ...],
) -> dict[str, object]:
    ids = {node.id: f"map:{act}:{node.row}:{node.column}" for node in nodes}
    history = [node.id for node in nodes if node.id in visited or node.id == position]
    moves = [action for action in actions if action.kind == model.Kind.TRAVEL]
    bindings = tuple(
        Binding(
            graph_node_id=ids[move.subject],
            host_action_id=move.id,
            action=wire_values.payload(move),
        )
        for move in moves
        if move.subject in ids and move.subject != position
    )
    is_complete = len(bindings) == len(moves)
    where = {"kind": "unavailable" if history else "pre_start"}
    return {
        "availability": "available",
        "completeness": "complete" if is_complete else "incomplete",
        "reason": None if is_complete else "map_legal_action_unmapped",
        "nodes": tuple(
            Node(
                id=ids[node.id],
                row=node.row,
                column=node.column,
                category=_CATEGORIES.get(node.kind, "other"),
                visited=node.id in history,
            )
            for node in nodes
        ),
        "edges": tuple(
            Edge(source=ids[x.id], to=ids[child]) for x in nodes for child in x.children
        ),
        "position": {"kind": "current", "node_id": ids[position]} if position in ids else where,
        "history": tuple(ids[id] for id in history),
        "terminal_node_ids": tuple(ids[node.id] for node in nodes if node.kind == "boss"),
        "bindings": bindings,
    }


ROUTES = (Route("GET", "/api/map/v1/snapshot", _snapshot),)
