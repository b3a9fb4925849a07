"""AI-Ascension's profiles as one API, whose paths must match exactly and whose errors are plain."""

import json
from collections import UserList
from collections.abc import Callable, Mapping
from functools import cached_property

from game_mod.ingame.http.router import Api, Call, Route
from game_mod.ingame.profiles.ascension.envelope import FENCE_REMEDY
from game_mod.ingame.profiles.catalogue import Catalogue
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.http import Reply

# The contract's names for the service's refusals.
_CODES = {
    "lease_held": "runtime_v2_identity_fence",
    "queue_full": "runtime_queue_full",
    "shutting_down": "runtime_pump_unavailable",
}


class _LoadedOnUse(UserList[Route]):
    """The profiles take 3 MB of the game's memory, and most players never call them."""

    def __init__(self, show: Callable[[str], bool], catalogue: Catalogue) -> None:
        self._needs = show, catalogue

    @cached_property
    def data(self) -> list[Route]:  # type: ignore[override]
        from game_mod.ingame.profiles.ascension.routes import all_routes

        return all_routes(*self._needs)


def ascension_api(show: Callable[[str], bool] | None, catalogue: Catalogue) -> Api:
    """Build the API of the profiles.

    `show` puts text over the game. It is None for any game other than Slay the Spire 2, and then
    no profile is served.
    """
    return Api("/", _LoadedOnUse(show, catalogue) if show else (), _error_reply, is_strict=True)


def readiness_api(answers: Mapping[str, object]) -> Api:
    """Build the API under /health/. `answers` holds its fixed replies, by path."""
    routes = [_fixed_route(path, answer) for path, answer in answers.items()]
    return Api("/health/", routes, _error_reply, is_strict=True)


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
