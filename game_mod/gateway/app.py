"""The gateway's routes, as an ASGI application."""

import logging
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match, Route
from starlette.types import Receive, Scope, Send

from game_mod.client.plans import Ask
from game_mod.core.admission import RefusalError, read_only
from game_mod.gateway import guard
from game_mod.gateway.fence import Claim
from game_mod.gateway.forwarding import FORWARDS, Forward, forward
from game_mod.gateway.guard import Caller
from game_mod.gateway.instance import Instance
from game_mod.gateway.messages import NAME_PATTERN, PREFIX, Allocation, Listing, Renewal
from game_mod.gateway.pool import Pool
from game_mod.profiles.play.endpoint import parse_body, parse_query
from game_mod.profiles.play.problems import refusal

logger = logging.getLogger(__name__)

# So that one caller's long waits cannot use up the connections of the gateway or of a mod.
MOST_FORWARDED = 16
_INSTANCE = "instances/{instance}/"

_Handler = Callable[[Caller, Request], Awaitable[Response | BaseModel]]


class Gateway:
    def __init__(self, pool: Pool, callers: Sequence[Caller]) -> None:
        self._pool = pool
        self._callers = callers
        self._forwarded: Counter[str] = Counter()
        table: list[tuple[str, str, _Handler]] = [
            ("GET", "instances", self._list),
            ("POST", "leases", self._allocate),
            ("POST", _INSTANCE + "renew", self._renew),
            ("POST", _INSTANCE + "release", self._release),
            ("POST", _INSTANCE + "shutdown", self._shut_down),
            *((one.method, _INSTANCE + one.path, partial(self._forward, one)) for one in FORWARDS),
        ]
        self._routes = [Route(PREFIX + path, handle, methods=[how]) for how, path, handle in table]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._answer(Request(scope, receive))
        except RefusalError as error:
            response = guard.refuse(error)
        except Exception:
            logger.exception("gateway_failed: one request ended. Report it with this log.")
            failure = refusal(500, "gateway_failed", "The gateway failed.", "See its log.")
            response = guard.refuse(failure)
        await response(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        caller = guard.admit(request, self._callers)
        guard.check_framing(request)
        for route in self._routes:
            match, found = route.matches(request.scope)
            if match is Match.FULL:
                request.scope.update(found)
                break
        else:
            remedy = f"Check the method and the path, starting from GET {PREFIX}instances."
            raise refusal(404, "route_not_found", "There is no such route.", remedy)
        if request.method == "POST" and caller.scope != "play":
            raise read_only()
        result: Response | BaseModel = await route.endpoint(caller, request)
        if isinstance(result, Response):
            return result
        return Response(result.model_dump_json(), media_type="application/json")

    async def _list(self, caller: Caller, _: Request) -> Listing:
        instances = tuple(one.summary() for one in self._pool.instances.values())
        return Listing(caller=caller.name, scope=caller.scope, instances=instances)

    async def _allocate(self, caller: Caller, request: Request) -> BaseModel:
        wish = parse_body(Allocation, await guard.read_body(request))
        return await self._pool.allocate(caller.name, wish)

    async def _renew(self, caller: Caller, request: Request) -> BaseModel:
        seconds = parse_body(Renewal, await guard.read_body(request)).seconds
        instance, claim = self._target(caller, request)
        return await instance.renew(claim, seconds)

    async def _release(self, caller: Caller, request: Request) -> BaseModel:
        instance, claim = self._target(caller, request)
        await instance.release(claim)
        return instance.summary()

    async def _shut_down(self, caller: Caller, request: Request) -> BaseModel:
        instance, claim = self._target(caller, request)
        await self._pool.shut_down(instance, claim)
        return instance.summary()

    async def _forward(self, route: Forward, caller: Caller, request: Request) -> Response:
        if route.kind != "read" and caller.scope != "play":
            raise read_only()
        ask = await _rebuild(route, request)
        if self._forwarded[caller.name] >= MOST_FORWARDED:
            message = f"{MOST_FORWARDED} requests of this caller are unanswered."
            raise refusal(429, "too_many_requests", message, "Wait for one of them.")
        self._forwarded[caller.name] += 1
        try:
            reply = await forward(*self._target(caller, request), route, ask)
        finally:
            self._forwarded[caller.name] -= 1
        return Response(reply.body, reply.status, {"Content-Type": reply.content_type})

    def _target(self, caller: Caller, request: Request) -> tuple[Instance, Claim]:
        instance = self._pool.find(request.path_params["instance"])
        return instance, Claim.of(caller.name, request.headers)


async def _rebuild(route: Forward, request: Request) -> Ask:
    operation = request.path_params.get("operation")
    if operation is not None and not re.fullmatch(NAME_PATTERN, operation):
        remedy = "Use 1-64 letters, digits, hyphens or underscores."
        raise refusal(400, "invalid_request", "The operation id is wrong.", remedy)
    query = parse_query(route.query, request.scope["query_string"].decode("latin-1")).model_dump()
    body = None
    if route.body:
        body = parse_body(route.body, await guard.read_body(request)).model_dump()
    # A plain read of the state has a timeout too, but is not held for it.
    wait = 0 if query.get("after", 0) is None else (body or query).get("timeout", 0)
    return Ask(route.method, route.path.format(operation=operation), query, body, wait)
