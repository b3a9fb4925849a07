"""Takes a request through the guard to its route, and turns every failure into a reply."""

import json
import logging
import re
from collections.abc import Iterable

from game_mod.core.admission import Guard, RefusalError, Request
from game_mod.core.assembly import Core
from game_mod.core.lease import FencedError
from game_mod.core.queue import QueueClosedError, QueueFullError
from game_mod.profiles.route import FENCE_REMEDY, Call, Reply, Route
from game_mod.server.waits import Changes, RequestWaits
from game_mod.sts2.model import Observation

logger = logging.getLogger(__name__)

_JSON = re.compile(r'application/json(\s*;\s*charset="?utf-8"?)?', re.IGNORECASE)


def plain_error(refusal: RefusalError) -> Reply:
    body = json.dumps({"error_code": refusal.code, **refusal.details}, separators=(",", ":"))
    return Reply(refusal.status, body.encode(), refusal.remedy)


def fixed_route(path: str, answer: dict[str, object]) -> Route:
    """Answered by the listener alone, without the game thread."""
    body = json.dumps(answer, separators=(",", ":")).encode()

    async def handle(_: Call) -> Reply:
        return Reply(200, body)

    return Route("GET", path, handle, has_body=False)


class Router:
    def __init__(
        self, routes: Iterable[Route], guard: Guard, core: Core[Observation], changes: Changes
    ) -> None:
        self._routes = tuple(routes)
        self._guard = guard
        self._core = core
        self._changes = changes

    def admit(self, request: Request) -> Route:
        """Raises `RefusalError` unless the request has the token and fits a route."""
        self._guard.admit(request)
        route = next((route for route in self._routes if _matches(route, request)), None)
        if route is None:
            remedy = "Check the method and the path. A query or a trailing slash does not match."
        elif route.has_body and not _JSON.fullmatch(request.headers.get("content-type", "")):
            remedy = "Send a body, with Content-Type: application/json."
        elif request.body and not route.has_body:
            remedy = "Send no body on this route."
        else:
            return route
        raise RefusalError(404, "route_not_found", remedy)

    async def answer(self, route: Route, request: Request) -> Reply:
        try:
            waits = RequestWaits(self._core, self._changes)
            return await route.handle(Call(request, self._core, waits))
        except RefusalError as error:
            refusal = error
        except FencedError:
            refusal = RefusalError(409, "runtime_v2_identity_fence", FENCE_REMEDY)
        except QueueFullError as error:
            refusal = RefusalError(503, "runtime_queue_full", f"Try again later: {error}.")
        except QueueClosedError:
            refusal = RefusalError(503, "runtime_pump_unavailable", "The game is shutting down.")
        except Exception:
            # Never a 4xx, which the gateway would record as certainly not executed.
            logger.exception("callback_failed: %s failed. Report it with this log.", route.path)
            refusal = RefusalError(500, "callback_failed", "See the game's log.")
        return plain_error(refusal)


def _matches(route: Route, request: Request) -> bool:
    if route.method != request.method:
        return False
    if route.path.endswith("/"):
        return request.path.startswith(route.path)
    return request.path == route.path
