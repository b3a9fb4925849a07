"""runtime-v1: a probe that shows a line of text over the game. It has no lease and no replay."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from game_mod.core.admission import Identity, RefusalError, read_identity
from game_mod.profiles.ascension.envelope import (
    Counter,
    Envelope,
    InvalidEnvelopeError,
    Message,
    Profile,
)
from game_mod.profiles.route import Call, Reply, Route, is_host_ready
from game_mod.profiles.strict_json import load_object

PROFILE = Profile("runtime-v1", "a76086d7a68668fd4cff53999369d2b450b0d6623827393882f458f2aa1f93eb")

# The most that the schema can count.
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


class Observation(Message):
    host_ready: bool
    overlay_visible: bool
    screen: Literal["host", "unavailable"]
    action_count: Counter


class Witness(Message):
    kind: Literal["status_overlay_visible"] = "status_overlay_visible"
    generation: Counter


class Response(Envelope):
    kind: Literal["state_response", "action_response"]
    observation: Observation
    action: ShowProbe | None
    status: Literal["accepted", "rejected"] | None
    error_code: str | None
    effect_witness: Witness | None


class Probe:
    """`show` puts text on the screen and says whether it is visible, on the game thread."""

    def __init__(self, show: Callable[[str], bool]) -> None:
        self._show = show
        # Only a probe raises this profile's generation, so one number serves as both.
        self._count = 0
        self.routes = (
            Route("GET", "/api/v1/runtime/state", self._state, has_body=False),
            Route("POST", "/api/v1/runtime/action", self._action, has_body=True),
        )

    async def _state(self, call: Call) -> Reply:
        identity = read_identity(call.request)
        return Reply(200, self._encode(identity, await _is_ready(call)))

    async def _action(self, call: Call) -> Reply:
        identity = read_identity(call.request)
        try:
            request = PROFILE.parse(ActionRequest, load_object(call.request.body), identity)
        except InvalidEnvelopeError as error:
            ready = await _is_ready(call)
            body = self._encode(identity, ready, "rejected", "invalid_runtime_envelope")
            return Reply(400, body, error.remedy)
        call.core.ledger.queue.require_room()  # at once, not after the wait below
        work = partial(self._probe, identity, request.generation, await _is_ready(call))
        return await call.waits.result(call.core.ledger.send_errand(work))

    def _probe(self, identity: Identity, generation: int, ready: bool) -> Reply:
        """Runs on the game thread, which orders probes that were sent at the same time."""
        for refused, status, code in (
            (generation != self._count, 409, "sts2.game-mod/stale_generation"),
            (self._count >= _MOST_PROBES, 409, "runtime_probe_limit"),
            (not ready, 503, "host_not_ready"),
        ):
            if refused:
                return Reply(status, self._encode(identity, ready, "rejected", code))
        if not self._show(f"game-mod probe {self._count + 1}"):
            raise RefusalError(503, "runtime_probe_outcome_unknown", "Look at the game's window.")
        self._count += 1
        return Reply(200, self._encode(identity, ready, "accepted"))

    def _encode(
        self,
        identity: Identity,
        ready: bool,
        status: Literal["accepted", "rejected"] | None = None,
        code: str | None = None,
    ) -> bytes:
        count = self._count
        response = Response(
            **PROFILE.head(identity),
            generation=count,
            kind="action_response" if status else "state_response",
            observation=Observation(
                host_ready=ready,
                overlay_visible=count > 0,
                screen="host" if ready else "unavailable",
                action_count=count,
            ),
            action=ShowProbe(action_id="show_runtime_probe") if status else None,
            status=status,
            error_code=code,
            effect_witness=Witness(generation=count) if status == "accepted" else None,
        )
        return response.model_dump_json().encode()


async def _is_ready(call: Call) -> bool:
    return is_host_ready(await call.waits.snapshot())
