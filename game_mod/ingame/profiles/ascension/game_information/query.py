"""game-information-query-v1: looks up definitions, or one occurrence in the current state."""

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.ascension.envelope import Profile, pass_fence
from game_mod.ingame.profiles.ascension.game_information import pages, things, wire
from game_mod.ingame.profiles.ascension.game_information.content import (
    Content,
    ContentSource,
    current_state,
)
from game_mod.ingame.profiles.ascension.game_information.messages import (
    LEVELS,
    QUERY_KINDS,
    Parent,
    Query,
    QueryRequest,
)
from game_mod.ingame.profiles.ascension.game_information.things import Thing
from game_mod.protocol.admission import read_only
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.http import Reply, Request

PROFILE = Profile(
    "game-information-query-v1", "376845b0c86b4afcd2c79ffba753eb7e7e416f5410da26b4dae970cfee2221d9"
)

# These are the gateway's ceilings. It refuses the whole reply if one is exceeded.
_LIMITS = {"page_items": 32, "item_bytes": 4096, "page_bytes": 65536, "text_bytes": 4096}
_CAPABILITIES = {
    "profile": PROFILE.name,
    "query_kinds": QUERY_KINDS,
    "entity_kinds": things.KINDS,
    "projections": sorted(LEVELS),
    "detail_levels": sorted(LEVELS),
    "fields": list(pages.FIELD_KINDS),
    "limits": _LIMITS,
    "max_message_bytes": 262144,
    "max_cursor_bytes": 512,
    "snapshot_policy": {
        "supports_live": True,
        "lifetime_generations": 1,
        "max_retained_snapshots": 1,
        "expiry_behavior": "reject_stale_snapshot",
        "invalidated_by": [
            "content_change", "epoch_change", "profile_change", "restore", "restart", "run_change"
        ],
    },
}  # fmt: skip
_NOTHING = dict.fromkeys(("query", "result", "capabilities", "error"))
_SCOPES = {"static": "public", "live": "player"}
_OWN_CODES = {
    "denied_scope", "malformed", "missing_capability", "mixed_generation", "result_limit_exceeded",
    "stale_cursor", "stale_snapshot", "unknown_id", "unknown_kind", "unsupported_field",
    "unsupported_filter", "unsupported_version",
}  # fmt: skip
# The service's and the guard's refusals get a code by their status.
_CODES_BY_STATUS = {400: "invalid_identity", 403: "denied_scope"}


async def capabilities(call: Call) -> Reply:
    """It needs no frame, since the MCP server does not start without it."""
    wire.require_correlation(call)
    return _reply(call, "capabilities_response", capabilities=_CAPABILITIES)


async def answer(source: ContentSource, kind: str, call: Call) -> Reply:
    query = wire.parse(QueryRequest, call, PROFILE).query
    _require_served(query, kind, call)
    if parent := query.parent_observation:
        _pass_fence(call, query, parent)
    content = await source.get(call, query.binding.locale)
    ids = {
        query.binding.content_manifest_id,
        *(x.content_manifest_id for x in query.definition_refs),
    }
    if ids != {content.id}:
        remedy = f"Configure the manifest id {content.id}."
        raise _error(
            503, "missing_capability", "content_manifest_id", "It is not this game's.", remedy
        )
    found = [await _occurrence(call, query, parent)] if parent else _definitions(query, content)
    page = pages.make_page(query, [x for x in found if _passes(query, x)], content.words_revision)
    result = {
        "page": page,
        "result_generation": parent and parent.state_generation,
        "parent_observation": parent,
        "read_only": True,
    }
    return _reply(call, "query_response", query=query, result=result)


def _require_served(query: Query, kind: str, call: Call) -> None:
    binding, remedy = query.binding, "Keep to what capabilities lists."
    if query.query_kind != kind:
        raise _error(400, "malformed", "query_kind", "It differs from the path.", f"Send {kind}.")
    if call.request.headers.get(wire.LOCALE_HEADER, binding.locale) != binding.locale:
        raise _error(400, "malformed", "locale", "It differs from the header.", "Send one locale.")
    if binding.visibility_scope != (scope := _SCOPES[binding.mode]):
        cause = f"A {binding.mode} query has one scope."
        raise _error(403, "denied_scope", "visibility_scope", cause, f"Send {scope}.")
    if query.entity_kind not in things.KINDS:
        raise _error(400, "unknown_kind", "entity_kind", "That kind is not served.", remedy)
    if unserved := [name for name in query.fields if name not in pages.FIELD_KINDS]:
        raise _error(400, "unsupported_field", unserved[0], "That field is not served.", remedy)
    if query.filters.instance_ids and binding.mode == "static":
        cause = "A definition has no instance."
        raise _error(400, "unsupported_filter", "instance_ids", cause, "Send an empty list.")
    for name, value in query.limits:
        if value > _LIMITS[name]:
            cause = f"The most is {_LIMITS[name]}."
            raise _error(413, "result_limit_exceeded", f"limits.{name}", cause, remedy)


def _pass_fence(call: Call, query: Query, parent: Parent) -> None:
    if not call.may_act:
        raise read_only()
    lease, named, snapshot = pass_fence(call).lease, parent.instance_ref, parent.snapshot_ref
    if (
        snapshot != query.binding.snapshot_ref
        or snapshot.state_generation != parent.state_generation
    ):
        cause, remedy = "It differs from the binding's snapshot.", "Name one snapshot throughout."
        raise _error(400, "mixed_generation", "parent_observation", cause, remedy)
    # The run id is the gateway's own name for the run, so any is taken.
    if (named.instance_id, named.epoch) != (lease.instance, lease.epoch):
        raise _stale("instance_ref", "Its instance or epoch is not the lease's.")


async def _occurrence(call: Call, query: Query, parent: Parent) -> Thing:
    now, named = await current_state(call), parent.snapshot_ref
    if (named.snapshot_id, named.state_generation) != (now.state_id, now.generation):
        raise _stale("snapshot_ref", "The game has moved on.")
    thing = things.occurrences(now.observation).get(parent.instance_ref.entity_id)
    target = query.target.definition_ref
    if (
        thing is None
        or thing.kind != query.entity_kind
        or (target and not thing.is_of(target.namespaced_id, target.variant))
    ):
        remedy = "Take the references from a bootstrap."
        raise _error(404, "unknown_id", "target", "The snapshot has no such entity.", remedy)
    return thing


def _definitions(query: Query, content: Content) -> list[Thing]:
    """A variant is given only to a query that names it."""
    if not (entries := content.kinds[query.entity_kind]):
        cause, remedy = "This game lists none of that kind.", "See health, and update the mod."
        raise _error(503, "missing_capability", "entity_kind", cause, remedy)
    target = query.target.definition_ref
    refs = [target] if target else query.filters.definition_refs
    if not refs:
        return content.things[query.entity_kind]
    named = sorted({(one.namespaced_id, one.variant or "") for one in refs})
    found = [
        thing
        for id, variant in named
        if id in entries and (thing := things.of_entry(entries[id], variant or None))
    ]
    if target and not found:
        cause, remedy = "There is no such definition.", "Take the reference from a list."
        raise _error(400, "unknown_id", "target", cause, remedy)
    return found


def _passes(query: Query, thing: Thing) -> bool:
    filters = query.filters
    refs = filters.definition_refs
    return (
        (not filters.namespaced_ids or thing.definition in filters.namespaced_ids)
        and (not filters.instance_ids or thing.entity_id in filters.instance_ids)
        and (not refs or any(thing.is_of(one.namespaced_id, one.variant) for one in refs))
        and (not filters.display_name or _mentions(thing, filters.display_name))
    )


def _mentions(thing: Thing, phrase: str) -> bool:
    """A caller can search by the game's spelling, or by the one that it was sent."""
    texts = [text for text in (thing.display_name, thing.description) if text]
    texts += [wire.safe_text(text) or "" for text in texts if not text.isascii() or "\n" in text]
    return any(phrase.casefold() in text.casefold() for text in texts)


def _stale(field: str, cause: str) -> ProblemError:
    return _error(409, "stale_snapshot", field, cause, "Bootstrap again.")


def _error(status: int, code: str, field: str, cause: str, remedy: str) -> ProblemError:
    return refusal(status, code, cause, remedy, field=field)


def _reply(call: Call, kind: str, **members: object) -> Reply:
    return Reply(200, wire.envelope(PROFILE, call.request, kind, **_NOTHING | members))


def error_reply(request: Request, error: ProblemError) -> Reply | None:
    code = error.code if error.code in _OWN_CODES else _CODES_BY_STATUS.get(error.status)
    members = wire.error_members(error, code or "missing_capability")
    members["retryable"] = error.status in (409, 503, 504)
    return wire.typed_error(PROFILE, request, error, _NOTHING | {"error": members})
