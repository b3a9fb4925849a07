"""The table of the direct API's routes.

The mod serves it, the gateway forwards it, and the client and the MCP server call it. Both OpenAPI
documents are made from it. To add a route, add it here and give it a handler in `play_api`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal, NamedTuple

from pydantic import BaseModel

from game_mod.protocol import messages
from game_mod.protocol.checkpoints import Checkpoint, Restore
from game_mod.protocol.http import EVENT_STREAM, JSON, PNG, PROMETHEUS
from game_mod.protocol.messages import Outcome, ViewQuery
from game_mod.protocol.model import ActMap, Kind
from game_mod.protocol.scenarios import StartScenario


class Header(NamedTuple):
    name: str
    description: str
    is_required: bool = False


@dataclass(frozen=True, eq=False)
class Endpoint:
    """What a route takes and gives. Its path is under the prefix of its API."""

    method: str
    path: str
    summary: str
    replies: Mapping[int, type[BaseModel] | str]
    """A model or a content type for each status, beside the refusals that any route can give."""
    query: type[BaseModel] | None = None
    _: KW_ONLY
    body: type[BaseModel] | None = None
    headers: Sequence[Header] = ()
    """In the direct API these leave out the lease, which a gateway's caller sends differently."""
    role: Literal["read", "events", "command", "receipt", "checkpoint", "advice", "own"] = "read"
    """A server's `own` route is about that server, so a gateway does not forward it."""
    action: Kind | None = None
    """The kind of action that a command takes, unless its body names the actions."""
    features: tuple[str, ...] = ()
    """If there are any, a game needs one of them for the route to work. Health names them too."""

    @property
    def needs_player(self) -> bool:
        """Whether the mod refuses a spectator's token. A checkpoint tells what will be drawn."""
        return self.method != "GET" or self.role == "checkpoint"

    @property
    def needs_lease(self) -> bool:
        """Whether a gateway forwards the route only for the holder of the lease."""
        return self.role in ("command", "receipt", "checkpoint", "advice")

    @property
    def uses_network(self) -> bool:
        """Whether it opens a port or connects to an address, which an operator has to allow."""
        return self.action in (Kind.HOST, Kind.JOIN)


OFFER = Header(messages.OFFER_HEADER, "`all` also lists the ways out and other risky actions.")
KNOWN = Header(messages.KNOWN_HEADER, "The id of the state acted on, if you have kept it.")
LAST_EVENT = Header("Last-Event-ID", "The stream resumes after this event.")


def _command(
    path: str, summary: str, body: type[BaseModel], action: Kind | None = None, *features: str
) -> Endpoint:
    route = Endpoint("POST", path, summary, dict.fromkeys((200, 202, 409, 503), Outcome), ViewQuery)
    return replace(
        route, body=body, headers=(OFFER, KNOWN), role="command", action=action, features=features
    )


def _receipt(method: str, summary: str, query: type[BaseModel], *statuses: int) -> Endpoint:
    path, replies = "operations/{id}", dict.fromkeys(statuses, Outcome)
    return Endpoint(method, path, summary, replies, query, headers=(OFFER,), role="receipt")


ROUTES = (
    STATE := Endpoint(
        "GET",
        "state",
        "The state and its actions",
        {200: messages.State},
        messages.StateQuery,
        headers=(OFFER,),
    ),
    ACT := _command("act", "Act, and wait for the next decision", messages.Act),
    PLAN := _command("plan", "Take several actions", messages.Plan),
    START_RUN := _command(
        "run", "Start a run", messages.StartRun, Kind.START_RUN, "seeded_start", "standard_start"
    ),
    SCENARIO := _command(
        "scenario", "Start a run that is set up", StartScenario, Kind.START_SCENARIO, "scenario"
    ),
    ABANDON_RUN := _command(
        "run/abandon", "Give up the run", messages.AbandonRun, Kind.ABANDON_RUN
    ),
    CHECKPOINT := Endpoint(
        "GET",
        "checkpoint",
        "Keep this decision",
        {200: Checkpoint},
        role="checkpoint",
        features=("checkpoint",),
    ),
    RESTORE := _command("restore", "Go to a checkpoint", Restore, Kind.RESTORE, "restore"),
    HOST := _command(
        "coop/host",
        "Open a co-op lobby, and the game's port to the network",
        messages.HostRun,
        Kind.HOST,
        "host",
    ),
    JOIN := _command("coop/join", "Join a co-op lobby", messages.JoinRun, Kind.JOIN, "join"),
    REJOIN := _command(
        "coop/rejoin", "Join the lobby of a saved co-op run", messages.JoinRun, Kind.JOIN, "join"
    ),
    LEAVE := _command("coop/leave", "Leave the co-op lobby or run", messages.LeaveRun, Kind.LEAVE),
    OPERATION := _receipt("GET", "How an action stands", messages.OperationQuery, 200, 202),
    CANCEL := _receipt("DELETE", "Cancel an action that has not started", ViewQuery, 200),
    ADVISE := Endpoint(
        "PUT",
        "advice",
        "Show advice in the game, which the person can take with a key",
        {200: messages.Advised},
        body=messages.Advice,
        role="advice",
        features=("advice",),
    ),
    WITHDRAW_ADVICE := Endpoint(
        "DELETE", "advice", "Stop advising", {200: messages.Advised}, role="advice"
    ),
    EVENTS := Endpoint(
        "GET",
        "events",
        "Events named state (a State), operation (an Outcome) and gap (a Gap)",
        {200: EVENT_STREAM},
        headers=(OFFER, LAST_EVENT),
        role="events",
    ),
    MAP := Endpoint(
        "GET", "map", "The act's map", {200: ActMap}, ViewQuery, features=("whole_map",)
    ),
    LOOKUP := Endpoint(
        "GET",
        "lookup",
        "Search the game's definitions",
        {200: messages.Page},
        messages.LookupQuery,
        features=("lookup",),
    ),
    SCREENSHOT := Endpoint(
        "GET", "screenshot", "What the game shows", {200: PNG}, features=("screenshot",)
    ),
    HEALTH := Endpoint("GET", "health", "How the mod is", {200: messages.Health}),
    METRICS := Endpoint("GET", "metrics", "For Prometheus", {200: PROMETHEUS}, role="own"),
    BIND := Endpoint(
        "PUT", "lease", "Bind the lease in the headers", {200: messages.Bound}, role="own"
    ),
    UNBIND := Endpoint(
        "DELETE", "lease", "Release the lease", {200: messages.Released}, role="own"
    ),
    OPENAPI := Endpoint("GET", "openapi.json", "This document", {200: JSON}, role="own"),
)
