"""Takes a request through the guard to its route, and turns every failure into a reply."""

import logging
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pydantic import BaseModel

from game_mod.ingame.service import Service, ServiceCall
from game_mod.protocol.admission import Guard, method_not_allowed, read_only, unauthorized
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.http import Reply, Request
from game_mod.protocol.lease import read_time_limits
from game_mod.protocol.messages import PREFIX, NoQuery
from game_mod.protocol.parsing import parse_body, parse_query

logger = logging.getLogger(__name__)

_BEARER = re.compile(r"Bearer [^ ]+")
_JSON = re.compile(r'application/json(\s*;\s*charset="?utf-8"?)?', re.IGNORECASE)


@dataclass(frozen=True)
class Call:
    """What a route's handler is given."""

    request: Request
    service: ServiceCall
    id: str
    """What stands in the request's path for the route's {id}, as it was sent."""
    may_act: bool


@dataclass(frozen=True)
class Route:
    """A route and its handler. Its path may end in {id}."""

    method: str
    path: str
    handle: Callable[..., Awaitable[Reply]]
    """The handler takes the `Call`, then the parsed `query` and `body` if the route names them."""
    query: type[BaseModel] | None = None
    body: type[BaseModel] | None = None
    has_body: bool = False
    """Whether a route of a strict API takes a body. Its handler parses the body itself."""
    only_reads: bool = False
    """Whether a spectator may call the route."""
    error_reply: Callable[[Request, ProblemError], Reply | None] | None = None
    """Puts the handler's failures in the route's own form. If it gives None, the API's is used."""

    def match(self, path: str) -> str | None:
        """Return the text that stands for {id}, or None if the path is not this route's."""
        start, has_id, _ = self.path.partition("{id}")
        if has_id:
            return path[len(start) :] if path.startswith(start) else None
        return "" if path == start else None


@dataclass(frozen=True)
class Api:
    """The routes under one prefix, whose errors have one shape."""

    prefix: str
    routes: Sequence[Route]
    error_reply: Callable[[ProblemError], Reply]
    is_strict: bool = False
    """AI-Ascension's contract allows less than HTTP does.

    A query, a wrong method or an unexpected body makes a 404. A chunked body, a repeated header and
    any other spelling of "Bearer" are refused.
    """

    def find(self, path: str) -> dict[str, tuple[Route, str]]:
        """Map each method of this path to its route, and to the text that stands for {id}."""
        likely = (*self._by_path.get(None, ()), *self._by_path.get(path, ()))
        return {one.method: (one, id) for one in likely if (id := one.match(path)) is not None}

    @cached_property
    def _by_path(self) -> dict[str | None, list[Route]]:
        """The routes that take an id are under None."""
        routes: dict[str | None, list[Route]] = {}
        for route in self.routes:
            routes.setdefault(None if "{id}" in route.path else route.path, []).append(route)
        return routes


class Match(NamedTuple):
    api: Api
    route: Route
    id: str
    may_act: bool


class Router:
    """Finds a request's route. The last of the `apis` takes the paths that match no prefix."""

    def __init__(self, apis: Sequence[Api], guard: Guard, service: Service) -> None:
        self._apis = apis
        self._guard = guard
        self._service = service

    def api_for(self, path: str) -> Api:
        return next((api for api in self._apis if path.startswith(api.prefix)), self._apis[-1])

    def is_strict(self, path: str) -> bool:
        return self.api_for(path).is_strict

    def admit(self, request: Request) -> Match:
        """Raises `ProblemError` unless the caller may use a route that fits the request."""
        may_act, api = self._guard.admit(request), self.api_for(request.path)
        if api.is_strict and not _BEARER.fullmatch(request.headers["authorization"]):
            raise unauthorized("the token, spelled exactly so")
        route, id = _find(api, request)
        if not may_act and not route.only_reads:
            raise read_only()
        return Match(api, route, id, may_act)

    async def answer(self, match: Match, request: Request) -> Reply:
        api, route, id, may_act = match
        try:
            with self._service.call(read_time_limits(request.headers)) as service:
                parsed = () if api.is_strict else _parse(route, request)
                return await route.handle(Call(request, service, id, may_act), *parsed)
        except ProblemError as error:
            return _error_reply(match, request, error)
        except Exception:
            # This is never a 4xx, which AI-Ascension's gateway records as certainly not executed.
            logger.exception("callback_failed: %s failed. Report it with this log.", route.path)
            failure = refusal(500, "callback_failed", "The mod failed.", "See the game's log.")
            return _error_reply(match, request, failure)


def _error_reply(match: Match, request: Request, error: ProblemError) -> Reply:
    own = match.route.error_reply(request, error) if match.route.error_reply else None
    return own or match.api.error_reply(error)


def _find(api: Api, request: Request) -> tuple[Route, str]:
    found = api.find(request.path if api.is_strict else request.path.partition("?")[0])
    if "GET" in found and not api.is_strict:
        found["HEAD"] = found["GET"]
    if request.method in found:
        if api.is_strict:
            _check_body(found[request.method][0], request)
        return found[request.method]
    if api.is_strict:
        raise _no_route(
            "Check the method and the path. A query or a trailing slash does not match."
        )
    if found:
        raise method_not_allowed(request.method, found)
    raise _no_route(f"See {PREFIX}openapi.json.")


def _check_body(route: Route, request: Request) -> None:
    if route.has_body and not _JSON.fullmatch(request.headers.get("content-type", "")):
        raise _no_route("Send a body, with Content-Type: application/json.")
    if request.body and not route.has_body:
        raise _no_route("Send no body on this route.")


def _no_route(remedy: str) -> ProblemError:
    return refusal(404, "route_not_found", "There is no such route.", remedy)


def _parse(route: Route, request: Request) -> list[BaseModel]:
    query = parse_query(route.query or NoQuery, request.path.partition("?")[2])
    parsed = [query] if route.query else []
    return [*parsed, parse_body(route.body, request.body)] if route.body else parsed
