"""game-information-live-observation-bootstrap-v1: the references that a live query needs."""

from contextlib import suppress

from pydantic import ValidationError

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.ascension.envelope import MOST_REPLY_BYTES, Profile, pass_fence
from game_mod.ingame.profiles.ascension.game_information import things, wire
from game_mod.ingame.profiles.ascension.game_information.content import ContentSource, current_state
from game_mod.ingame.profiles.ascension.game_information.messages import (
    BootstrapRequest,
    InstanceRef,
    Scope,
    Selector,
    SnapshotRef,
)
from game_mod.ingame.service import GameSnapshot
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.http import Reply, Request
from game_mod.protocol.parsing import load_object

PROFILE = Profile(
    "game-information-live-observation-bootstrap-v1",
    "6041a282ffda8757af4e3eb6ab551e082f136fe53138ab8ac17db9fab52765c2",
)

_OWNERS = {
    "native_snapshot_owner": "sts2-game-mod",
    "content_manifest_owner": "sts2-game-mod",
    "instance_fence_owner": "sts2-gateway",
    "authority_epoch_owner": "sts2-harness",
    "instance_ref_epoch_owner": "sts2-game-mod",
    "transport_lease_epoch_role": "fence_only",
}
# The schema has more codes, but the gateway passes on only these.
_CODES = ("not_observable", "stale_snapshot", "invalid_binding", "invalid_bounds")


async def answer(source: ContentSource, call: Call) -> Reply:
    lease, asked = pass_fence(call).lease, wire.parse(BootstrapRequest, call, PROFILE)
    scope, definition = asked.scope, asked.selector.definition_ref
    locale = call.request.headers.get(wire.LOCALE_HEADER, scope.locale)
    if (scope.instance_id, scope.locale) != (lease.instance, locale):
        cause, remedy = "The scope differs from the headers.", "Send one instance and one locale."
        raise refusal(400, "invalid_binding", cause, remedy, field="scope")
    content = await source.get(call, locale)
    if {scope.content_manifest_id, definition.content_manifest_id} != {content.id}:
        cause, remedy = "It is not this game's.", f"Configure the manifest id {content.id}."
        raise refusal(409, "invalid_binding", cause, remedy, field="content_manifest_id")
    # The gateway lets a live query through only with its own run id and the lease's epoch.
    snapshots = _find(asked, lease.epoch, await current_state(call))
    entities = [
        {"instance_ref": one.instance_ref, "snapshot_ref": one, "definition_ref": definition}
        for one in snapshots[: asked.limits.max_visible_entities]
    ]
    most_bytes = min(asked.limits.max_message_bytes, MOST_REPLY_BYTES)
    body = wire.envelope(
        PROFILE,
        call.request,
        "bootstrap_response",
        selector=asked.selector,
        scope=scope,
        limits=dict(asked.limits, max_message_bytes=most_bytes),
        parent_observation={
            "instance_ref": snapshots[0].instance_ref,
            "snapshot_ref": snapshots[0],
            "state_generation": snapshots[0].state_generation,
        },
        visible_entities=entities,
        owner_provenance=_OWNERS,
        error=None,
    )
    largest = max(map(wire.size, entities))
    if len(body) > most_bytes or largest > asked.limits.max_item_bytes:
        cause = f"The reply has {len(body)} bytes, and its largest entity {largest}."
        raise refusal(413, "invalid_bounds", cause, "Raise the limits.", field="limits")
    return Reply(200, body)


def _find(asked: BootstrapRequest, epoch: int, now: GameSnapshot) -> list[SnapshotRef]:
    """List the occurrences of the selector's definition, with the one that it names first."""
    definition, named = asked.selector.definition_ref, asked.selector.instance_ref
    refs = [
        InstanceRef(
            instance_id=asked.scope.instance_id,
            run_id=asked.scope.run_id,
            epoch=epoch,
            entity_kind=definition.entity_kind,
            entity_id=id,
        )
        for id, thing in things.occurrences(now.observation).items()
        if thing.kind == definition.entity_kind
        and thing.is_of(definition.namespaced_id, definition.variant)
    ]
    if named and named not in refs:
        cause, remedy = (
            "That entity is not in view under this lease.",
            "Select by definition alone.",
        )
        raise refusal(409, "stale_snapshot", cause, remedy, field="selector.instance_ref")
    if not refs:
        cause, remedy = "The player sees no such thing now.", "Check the id with a static query."
        raise refusal(409, "not_observable", cause, remedy, field="selector.definition_ref")
    return [
        SnapshotRef(snapshot_id=now.state_id, instance_ref=ref, state_generation=now.generation)
        for ref in sorted(refs, key=lambda ref: ref != named)
    ]


def error_reply(request: Request, error: ProblemError) -> Reply | None:
    if error.code in _CODES:
        code = error.code
    elif error.details.get("field", "").startswith("limits"):
        code = "invalid_bounds"
    else:
        code = "invalid_binding" if error.status < 500 else "not_observable"
    failure = wire.error_members(error, code)
    failure["retryable"] = code in ("not_observable", "stale_snapshot")
    members: dict[str, object] = dict.fromkeys(
        (
            "selector",
            "scope",
            "limits",
            "parent_observation",
            "visible_entities",
            "owner_provenance",
        )
    )
    # The gateway wants the scope and the selector repeated in an error too.
    given = load_object(request.body) or {}
    for name, model in (("selector", Selector), ("scope", Scope)):
        with suppress(ValidationError):
            members[name] = model.model_validate(given.get(name))
    return wire.typed_error(PROFILE, request, error, members | {"error": failure})
