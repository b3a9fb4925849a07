"""runtime-map-v1: the act's map, read-only."""

from game_mod import __version__
from game_mod.ingame.http.router import Call, Route
from game_mod.ingame.profiles.ascension import wire_values
from game_mod.ingame.profiles.ascension.envelope import MOST_ITEMS, Exchange, Profile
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
# A reply has all of these keys. What is known of the map replaces these values.
_NO_MAP: dict[str, object] = {
    "state_id": "unknown",
    "schema_version": "visible-map-v1",
    "projection_version": PROFILE.name,
    "game_build": "unknown",
    "mod_version": __version__,
    "availability": "unavailable",
    "completeness": "unknown",
    "freshness": "current",
    "reason": "host_observation_unavailable",
    "position": {"kind": "unavailable"},
    **dict.fromkeys(("map_instance_id", "act_id", "scope_id")),
    **dict.fromkeys(("nodes", "edges", "history", "terminal_node_ids", "bindings"), ()),
}


async def _snapshot(call: Call) -> Reply:
    exchange, snapshot = Exchange(PROFILE, call), await call.service.read()
    latest = snapshot or call.service.latest
    generation = latest.generation if latest else 0
    known = _identity(snapshot) | _map(snapshot) if snapshot else {}
    response = {
        "kind": "snapshot_response",
        "generation": generation,
        "snapshot": _NO_MAP | known | {"generation": generation},
        "timeout": None,
    }
    return exchange.reply(200, response)


def _identity(snapshot: GameSnapshot) -> dict[str, object]:
    # The harness refuses a build that is not ASCII.
    build = (snapshot.observation.game_version or "").encode("ascii", "replace").decode()
    return {"state_id": snapshot.state_id, "game_build": wire_values.text(build, 128) or "unknown"}


def _map(snapshot: GameSnapshot) -> dict[str, object]:
    run, screen = snapshot.observation.run, snapshot.observation.screen
    if run is None:
        return {"reason": "campaign_not_active"}
    if not isinstance(screen, model.Map):
        return {"availability": "not_observable", "reason": "map_not_open"}
    if run.act is None or screen.nodes is None or screen.visited is None:
        return {"reason": "map_state_unavailable"}
    if len(screen.nodes) > MOST_ITEMS or sum(len(x.children) for x in screen.nodes) > _MOST_EDGES:
        return {"reason": "map_too_large"}
    return {
        "map_instance_id": f"map:{id_part(run.seed or 'run')}:{run.act}",
        "act_id": run.act,
        "scope_id": f"campaign:act:{run.act}",
        **_graph(run.act, screen.nodes, screen.visited, screen.position, snapshot.actions),
    }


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
    bindings = [
        {
            "graph_node_id": ids[move.subject],
            "host_action_id": move.id,
            "action": wire_values.payload(move),
        }
        for move in moves
        if move.subject in ids and move.subject != position
    ]
    is_complete = len(bindings) == len(moves)
    where = {"kind": "unavailable" if history else "pre_start"}
    return {
        "availability": "available",
        "completeness": "complete" if is_complete else "incomplete",
        "reason": None if is_complete else "map_legal_action_unmapped",
        "nodes": [
            {
                "id": ids[node.id],
                "row": node.row,
                "column": node.column,
                "category": _CATEGORIES.get(node.kind, "other"),
                "visited": node.id in history,
            }
            for node in nodes
        ],
        "edges": [{"from": ids[x.id], "to": ids[child]} for x in nodes for child in x.children],
        "position": {"kind": "current", "node_id": ids[position]} if position in ids else where,
        "history": [ids[id] for id in history],
        "terminal_node_ids": [ids[node.id] for node in nodes if node.kind == "boss"],
        "bindings": bindings,
    }


ROUTES = (Route("GET", "/api/map/v1/snapshot", _snapshot),)
