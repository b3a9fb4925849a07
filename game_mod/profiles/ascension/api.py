"""The profiles as one API: paths that match to the letter, and plain errors."""

import json
import re
from collections.abc import Callable, Mapping

from game_mod.core.admission import RefusalError, Request
from game_mod.core.lease import FencedError
from game_mod.core.queue import QueueClosedError, QueueFullError
from game_mod.errors import StorageError
from game_mod.profiles.ascension import (
    runtime_map,
    runtime_v1,
    runtime_v2,
    runtime_v3,
    runtime_v4,
    seeded_run,
)
from game_mod.profiles.route import FENCE_REMEDY, Call, Failure, Reply, Route

_JSON = re.compile(r'application/json(\s*;\s*charset="?utf-8"?)?', re.IGNORECASE)


class AscensionApi:
    """`fixed` are answers, by path, that need no game thread. Without an overlay they are all."""

    prefix = "/"

    def __init__(self, show: Callable[[str], bool] | None, fixed: Mapping[str, object]) -> None:
        self._routes = tuple(_fixed_route(path, answer) for path, answer in fixed.items())
        if show is None:
            return
        self._routes += (
            *runtime_v1.Probe(show).routes,
            *runtime_v2.ROUTES,
            *runtime_v3.ROUTES,
            *runtime_v4.ROUTES,
            *runtime_map.ROUTES,
            *seeded_run.ROUTES,
        )

    def find(self, request: Request) -> Route:
        route = next(
            (one for one in self._routes if one.matches(request.method, request.path)), None
        )
        if route is None:
            remedy = "Check the method and the path. A query or a trailing slash does not match."
        elif route.has_body and not _JSON.fullmatch(request.headers.get("content-type", "")):
            remedy = "Send a body, with Content-Type: application/json."
        elif request.body and not route.has_body:
            remedy = "Send no body on this route."
        else:
            return route
        raise RefusalError(404, "route_not_found", remedy)

    def refuse(self, error: Failure) -> Reply:
        match error:
            case FencedError():
                error = RefusalError(409, "runtime_v2_identity_fence", FENCE_REMEDY)
            case QueueFullError():
                error = RefusalError(503, "runtime_queue_full", f"Try again later: {error}.")
            case StorageError():
                error = RefusalError(503, error.code, error.remedy)
            case QueueClosedError():
                error = RefusalError(503, "runtime_pump_unavailable", "The game is shutting down.")
        return Reply(
            error.status, _encode({"error_code": error.code, **error.details}), error.remedy
        )


def _fixed_route(path: str, answer: object) -> Route:
    reply = Reply(200, _encode(answer))

    async def handle(_: Call) -> Reply:
        return reply

    return Route("GET", path, handle, has_body=False, only_reads=True)


def _encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
