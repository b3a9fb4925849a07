"""The gateway's routes, as an ASGI application."""

import json
import logging
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match, Route, Router
from starlette.types import Receive, Scope, Send

from game_mod.client import scripts
from game_mod.client.scripts import HttpRequest
from game_mod.protocol import gateway_routes, openapi
from game_mod.protocol.admission import method_not_allowed, read_only
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.gateway_messages import (
    GATEWAY_HEADER,
    NAME_PATTERN,
    PREFIX,
    Allocation,
    Listing,
    Renewal,
    Summary,
)
from game_mod.protocol.lease import Lease
from game_mod.protocol.messages import NoQuery
from game_mod.protocol.parsing import parse_body, parse_query
from game_mod.protocol.routes import OPENAPI, ROUTES, Endpoint
from game_mod.tools.gateway.fence import claimed_lease
from game_mod.tools.gateway.forwarding import as_forwarded, body_of, forward, forward_events
from game_mod.tools.gateway.instance import Instance
from game_mod.tools.gateway.party import Roster
from game_mod.tools.gateway.peer_routes import PeerRoutes
from game_mod.tools.gateway.pool import Pool
from game_mod.tools.serving import guard
from game_mod.tools.serving.guard import Caller

logger = logging.getLogger(__name__)

# One caller can have this many requests of each kind forwarded at once. So long waits use up
# neither the connections of the gateway or a mod, nor the caller's own room for commands.
MOST_FORWARDED = 16
_NO_COOP = "the gateway was started without --coop"

_Handler = Callable[[Caller, Request], Awaitable[Response | BaseModel]]


class Gateway:
    def __init__(
        self,
        pool: Pool,
        callers: Sequence[Caller],
        rosters: Sequence[Roster] = (),
        *,
        allows_coop: bool = False,
    ) -> None:
        self._pool = pool
        self._barred = {x.path: _NO_COOP for x in ROUTES if x.uses_network and not allows_coop}
        self._peers = PeerRoutes(pool, rosters)
        self._guard = guard.Guard(self._route, callers)
        self._forwarded: Counter[tuple[str, str]] = Counter()
        self._table: dict[Endpoint, _Handler] = {
            gateway_routes.GAMES: self._list,
            gateway_routes.ALLOCATE: self._allocate,
            gateway_routes.RENEW: self._renew,
            gateway_routes.RELEASE: self._release,
            gateway_routes.SHUT_DOWN: self._shut_down,
            OPENAPI: self._describe,
            gateway_routes.PEER_REPORT: self._peers.answer,
            gateway_routes.SYNCHRONIZATION: self._peers.answer,
            **{as_forwarded(x): partial(self._forward, x) for x in ROUTES if x.role != "own"},
        }
        self._routes = [
            Route(PREFIX + route.path, _endpoint(handle), methods=[route.method])
            for route, handle in self._table.items()
        ]
        self.router = Router(self._routes, redirect_slashes=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._guard(scope, receive, send)

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            # When the scope has an app, the router raises for a wrong path or method instead of
            # sending its own reply.
            await self.router({**scope, "app": self}, receive, send)
            return
        except HTTPException:
            failure = self._explain_miss(scope)
        except ProblemError as error:
            failure = error
        except Exception:
            logger.exception("gateway_failed: one request ended. Report it with this log.")
            failure = refusal(500, "gateway_failed", "The gateway failed.", "See its log.")
        response = guard.refuse(failure)
        response.headers[GATEWAY_HEADER] = PREFIX
        await response(scope, receive, send)

    def _explain_miss(self, scope: Scope) -> ProblemError:
        on_path = [one for one in self._routes if one.matches(scope)[0] is not Match.NONE]
        if allowed := {method for one in on_path for method in one.methods or ()}:
            return method_not_allowed(scope["method"], allowed)
        remedy = f"See {PREFIX}openapi.json."
        return refusal(404, "route_not_found", "There is no such route.", remedy)

    async def _describe(self, _caller: Caller, _request: Request) -> Response:
        document = openapi.describe("sts2-game-mod gateway", PREFIX, list(self._table))
        return Response(json.dumps(document), media_type="application/json")

    async def _list(self, caller: Caller, _: Request) -> Listing:
        instances = tuple(map(self._summary, self._pool.instances.values()))
        is_pool = self._pool.is_launched
        return Listing(caller=caller.name, scope=caller.scope, instances=instances, is_pool=is_pool)

    async def _allocate(self, caller: Caller, request: Request) -> BaseModel:
        return await self._pool.allocate(caller.name, parse_body(Allocation, await request.body()))

    async def _renew(self, caller: Caller, request: Request) -> BaseModel:
        seconds = parse_body(Renewal, await request.body()).seconds
        instance, claimed = self._target(caller, request)
        return await instance.renew(claimed, seconds)

    async def _release(self, caller: Caller, request: Request) -> BaseModel:
        instance, claimed = self._target(caller, request)
        await instance.release(claimed)
        return self._summary(instance)

    async def _shut_down(self, caller: Caller, request: Request) -> BaseModel:
        instance, claimed = self._target(caller, request)
        await self._pool.shut_down(instance, claimed)
        return self._summary(instance)

    def _summary(self, instance: Instance) -> Summary:
        summary, roster = instance.summary(), self._peers.peers_of(instance.id)
        unsupported = summary.unsupported | self._barred
        return summary.model_copy(update={"roster": roster, "unsupported": unsupported})

    async def _forward(self, route: Endpoint, caller: Caller, request: Request) -> Response:
        if route.needs_lease and caller.scope != "play":
            raise read_only()
        if route.path in self._barred:
            cause = "Hosting opens a port to the network, and joining connects to any address."
            raise refusal(403, "coop_not_allowed", cause, "Have the gateway started with --coop.")
        outgoing, target = await _rebuild(route, request), self._target(caller, request)
        if route.role == "events":
            relay = partial(forward_events, *target, outgoing)
            return _Stream(partial(self._counted, caller, route), relay)
        with self._counted(caller, route):
            return guard.to_response(await forward(*target, route, outgoing))

    @contextmanager
    def _counted(self, caller: Caller, route: Endpoint) -> Iterator[None]:
        key = (caller.name, route.role)
        if self._forwarded[key] >= MOST_FORWARDED:
            message = f"{MOST_FORWARDED} such requests of this caller are unanswered."
            raise refusal(429, "too_many_requests", message, "Wait for one of them.")
        self._forwarded[key] += 1
        try:
            yield
        finally:
            self._forwarded[key] -= 1

    def _target(self, caller: Caller, request: Request) -> tuple[Instance, Lease | None]:
        instance = self._pool.find(request.path_params["instance"])
        return instance, claimed_lease(caller.name, request.headers)


@dataclass
class _Stream(Response):
    """A response that `relay` sends piece by piece, while it is counted as forwarded."""

    counted: Callable[[], AbstractContextManager[None]]
    relay: Callable[[Send], Awaitable[None]]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self.counted():
            await self.relay(send)


def _endpoint(handle: _Handler) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        if request.method != "GET" and request.state.caller.scope != "play":
            raise read_only()
        result = await handle(request.state.caller, request)
        if isinstance(result, Response):
            return result
        return Response(result.model_dump_json(), media_type="application/json")

    return respond


async def _rebuild(route: Endpoint, request: Request) -> HttpRequest:
    """Make the request to the mod from validated fields alone."""
    operation = request.path_params.get("operation")
    if operation is not None and not re.fullmatch(NAME_PATTERN, operation):
        remedy = "Use 1-64 letters, digits, hyphens or underscores."
        raise refusal(400, "invalid_request", "The operation id is wrong.", remedy)
    asked = request.scope["query_string"].decode("latin-1")
    query = parse_query(route.query or NoQuery, asked).model_dump()
    model = body_of(route)
    body = parse_body(model, await request.body()).model_dump() if model else None
    # A state request without `after` has a timeout too, but the mod answers it without waiting.
    wait = 0 if query.get("after", 0) is None else (body or query).get("timeout", 0)
    headers = _pass_on(route, request)
    return scripts.request(
        route, operation or "", query=query, body=body, wait=wait, headers=headers
    )


def _pass_on(route: Endpoint, request: Request) -> dict[str, str]:
    """Return the caller's headers that the mod is to see."""
    headers = {}
    for header in route.headers:
        if (value := request.headers.get(header.name)) is None:
            continue
        if not re.fullmatch(r"[A-Za-z0-9:-]{0,64}", value):
            cause = f"The {header.name} header is not usable."
            raise refusal(400, "invalid_request", cause, "Correct it, or leave it out.")
        headers[header.name] = value
    return headers
