"""AI-Ascension's profiles as one API, whose paths must match exactly and whose errors are plain."""

import json
from collections.abc import Callable, Mapping

from game_mod.ingame.http.router import Api, Call, Route
from game_mod.ingame.profiles.ascension import (
    coop,
    game_information,
    runtime_map,
    runtime_v1,
    runtime_v2,
    runtime_v3,
    runtime_v4,
    save_profiles,
    seeded_run,
)
from game_mod.ingame.profiles.ascension.envelope import FENCE_REMEDY
from game_mod.ingame.profiles.ascension.views import Views
from game_mod.ingame.profiles.catalogue import Catalogue
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.http import Reply

_PROFILES = (runtime_v2, runtime_map, seeded_run, save_profiles, coop)
# The contract's names for the service's refusals.
_CODES = {
    "lease_held": "runtime_v2_identity_fence",
    "queue_full": "runtime_queue_full",
    "shutting_down": "runtime_pump_unavailable",
}


def ascension_api(
    show: Callable[[str], bool] | None, fixed: Mapping[str, object], catalogue: Catalogue
) -> Api:
    """Build the API. `fixed` holds, by path, the answers that need no game thread.

    `show` puts text over the game. It is None for any game other than Slay the Spire 2, and then
    only the fixed answers are served.
    """
    routes = [_fixed_route(path, answer) for path, answer in fixed.items()]
    if show:
        routes += runtime_v1.Probe(show).routes
        routes += game_information.routes(catalogue)
        views = Views()
        routes += runtime_v3.make_routes(views) + runtime_v4.make_routes(views)
        routes += [route for profile in _PROFILES for route in profile.ROUTES]
    return Api("/", routes, _error_reply, is_strict=True)


def _error_reply(error: ProblemError) -> Reply:
    body = {"error_code": _CODES.get(error.code, error.code), **error.details}
    remedy = FENCE_REMEDY if error.code == "lease_held" else error.remedy
    return Reply(error.status, _encode(body), remedy)


def _fixed_route(path: str, answer: object) -> Route:
    reply = Reply(200, _encode(answer))

    async def handle(_: Call) -> Reply:
        return reply

    return Route("GET", path, handle, only_reads=True)


def _encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
