"""runtime-v1: a probe that shows a line of text over the game. It has no lease and no replay."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from pydantic_core import to_json

from game_mod.ingame.http.router import Call, Route
from game_mod.ingame.profiles.ascension.envelope import (
    Envelope,
    Message,
    Profile,
    Sender,
    plain_error,
    read_sender,
)
from game_mod.ingame.profiles.outcomes import is_host_ready
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.http import Reply
from game_mod.protocol.parsing import load_object

PROFILE = Profile("runtime-v1", "a76086d7a68668fd4cff53999369d2b450b0d6623827393882f458f2aa1f93eb")

# The schema cannot count more probes than this.
_MOST_PROBES = 1024


class ShowProbe(Message):
    action_id: Literal["show_runtime_probe"]


class ActionRequest(Envelope):
    kind: Literal["action_request"]
    observation: None
    action: ShowProbe
    status: None
    error_code: None
    effect_witness: None


class Probe:
    """The probe's routes. `show` displays text on the game thread, and says if it is visible."""

    def __init__(self, show: Callable[[str], bool]) -> None:
        self._show = show
        # Only a probe raises this profile's generation, so the count is also the generation.
        self._count = 0
        self.routes = (
            Route("GET", "/api/v1/runtime/state", self._state),
            Route("POST", "/api/v1/runtime/action", self._action, has_body=True),
        )

    async def _state(self, call: Call) -> Reply:
        sender = read_sender(call.request)
        return Reply(200, self._encode(sender, await _is_ready(call)))

    async def _action(self, call: Call) -> Reply:
        sender = read_sender(call.request)
        try:
            request = PROFILE.parse(ActionRequest, load_object(call.request.body), sender)
        except ProblemError as error:
            ready = await _is_ready(call)
            body = self._encode(sender, ready, "rejected", "invalid_runtime_envelope")
            return Reply(400, body, error.remedy)
        call.service.require_room()  # A full queue is refused now, and not after the wait below.
        work = partial(self._probe, sender, request.generation, await _is_ready(call))
        return await call.service.on_game_thread(work)

    def _probe(self, sender: Sender, generation: int, ready: bool) -> Reply:
        """Runs on the game thread, which orders probes that were sent at the same time."""
        for refused, status, code in (
            (generation != self._count, 409, "sts2.game-mod/stale_generation"),
            (self._count >= _MOST_PROBES, 409, "runtime_probe_limit"),
            (not ready, 503, "host_not_ready"),
        ):
            if refused:
                return Reply(status, self._encode(sender, ready, "rejected", code))
        if not self._show(f"game-mod probe {self._count + 1}"):
            raise plain_error(503, "runtime_probe_outcome_unknown", "Look at the game's window.")
        self._count += 1
        return Reply(200, self._encode(sender, ready, "accepted"))

    def _encode(
        self,
        sender: Sender,
        ready: bool,
        status: Literal["accepted", "rejected"] | None = None,
        code: str | None = None,
    ) -> bytes:
        count = self._count
        response = {
            **PROFILE.head(sender),
            "generation": count,
            "kind": "action_response" if status else "state_response",
            "observation": {
                "host_ready": ready,
                "overlay_visible": count > 0,
                "screen": "host" if ready else "unavailable",
                "action_count": count,
            },
            "action": {"action_id": "show_runtime_probe"} if status else None,
            "status": status,
            "error_code": code,
            "effect_witness": {"kind": "status_overlay_visible", "generation": count}
            if status == "accepted"
            else None,
        }
        return to_json(response)


async def _is_ready(call: Call) -> bool:
    return is_host_ready(await call.service.read())
