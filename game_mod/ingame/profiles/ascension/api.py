"""AI-Ascension's profiles as one API, whose paths must match exactly and whose errors are plain."""

import json
from collections.abc import Awaitable, Callable, Mapping

from game_mod.ingame.http.router import Api, Call, Route
from game_mod.ingame.profiles.ascension import (
    game_information,
    runtime_map,
    runtime_v1,
    runtime_v2,
    save_profiles,
    seeded_run,
)
from game_mod.ingame.profiles.ascension.coop import native, receipt_query
from game_mod.ingame.profiles.ascension.envelope import FENCE_REMEDY
from game_mod.ingame.profiles.ascension.runtime_v3 import routes as runtime_v3
from game_mod.ingame.profiles.ascension.runtime_v4 import potion, rest, state
from game_mod.ingame.profiles.ascension.views import Views
from game_mod.ingame.profiles.catalogue import Catalogue
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.http import Reply

_PROFILES = (runtime_v2, runtime_map, seeded_run, save_profiles, native, receipt_query)
_WITH_VIEWS = (runtime_v3, state, potion, rest)
# The contract's names for the service's refusals.
_CODES = {
    "lease_held": "runtime_v2_identity_fence",
    "queue_full": "runtime_queue_full",
    "shutting_down": "runtime_pump_unavailable",
}

Answer = Callable[[Call], Awaitable[object]]


def ascension_api(
    show: Callable[[str], bool] | None, answers: Mapping[str, Answer], catalogue: Catalogue
) -> Api:
    """Build the API of the profiles. `answers` gives the replies under /health/, by path.

    `show` puts text over the game. It is None for any game other than Slay the Spire 2, and then
    no profile is served.
    """
    routes = [_health_route(path, answer) for path, answer in answers.items()]
    if show:
        views = Views()
        routes += [*runtime_v1.Probe(show).routes, *game_information.routes(catalogue)]
        routes += [route for profile in _WITH_VIEWS for route in profile.make_routes(views)]
        routes += [route for profile in _PROFILES for route in profile.ROUTES]
    return Api("/", routes, _error_reply, is_strict=True)


def _error_reply(error: ProblemError) -> Reply:
    body = {"error_code": _CODES.get(error.code, error.code), **error.details}
    remedy = FENCE_REMEDY if error.code == "lease_held" else error.remedy
    return Reply(error.status, _encode(body), remedy)


def _health_route(path: str, answer: Answer) -> Route:
    async def handle(call: Call) -> Reply:
        return Reply(200, _encode(await answer(call)))

    return Route("GET", path, handle, only_reads=True)


def _encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
