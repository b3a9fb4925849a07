"""game-information-lookup-binding-v1: ties a harness's scope to this game's content and state."""

import secrets

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.ascension.envelope import Profile, pass_fence
from game_mod.ingame.profiles.ascension.game_information import wire
from game_mod.ingame.profiles.ascension.game_information.content import ContentSource, current_state
from game_mod.ingame.profiles.ascension.game_information.messages import BindingRequest
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.http import Reply, Request

PROFILE = Profile(
    "game-information-lookup-binding-v1",
    "f10f9af01d6be1de104069ba842e7971971e88f27553e782e81174ee7aa1cd58",
)

_AUTHORITY = {
    "scope": "sts2-harness",
    "instance_lease": "sts2-gateway",
    "content_revision": "sts2-game-mod",
}


async def answer(source: ContentSource, call: Call) -> Reply:
    sender, asked = pass_fence(call), wire.parse(BindingRequest, call, PROFILE)
    if (locale := wire.locale_of(call)) is None:
        remedy = f"Send {wire.LOCALE_HEADER}, such as en-US."
        raise refusal(400, "malformed", "The binding needs a locale.", remedy, field="locale")
    scope = asked.model_dump(exclude={"operation", "authority_epoch"})
    bound = {
        "authority_epoch": asked.authority_epoch,
        "content_manifest_id": (await source.get(call, locale)).id,
        "game_profile": "sts2-native-v1",
        "locale": locale,
    }
    binding_id, observation = wire.digest(scope | bound), None
    if asked.operation == "observe":
        now = await current_state(call)
        observation = {
            # The harness takes a repeated id for a stale observation.
            "observation_id": f"observation-{secrets.token_hex(8)}",
            "binding_id": binding_id,
            "snapshot_id": now.state_id,
            "state_generation": now.generation,
        }
    body = wire.envelope(
        PROFILE,
        call.request,
        f"lookup_binding_{'observation' if observation else 'discovery'}_response",
        binding={
            "binding_id": binding_id,
            "scope": scope,
            **bound,
            "instance_id": sender.lease.instance,
            "authority": _AUTHORITY,
        },
        discovery={
            "observation_state": "observed" if observation else "not_yet_observed",
            "required_capabilities": {
                "profile": PROFILE.name,
                "schema_digest": PROFILE.schema_digest,
            },
            "reobserve": None,
        },
        observation=observation,
        error=None,
    )
    return Reply(200, body)


def error_reply(request: Request, error: ProblemError) -> Reply | None:
    failure = wire.error_members(
        error, "malformed" if error.status == 400 else "missing_capability"
    )
    nothing = dict.fromkeys(("binding", "discovery", "observation"))
    return wire.typed_error(PROFILE, request, error, nothing | {"error": failure})
