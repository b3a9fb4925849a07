"""game-information-content-manifest-v1: the id and the hashes of every definition."""

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.ascension.envelope import Profile
from game_mod.ingame.profiles.ascension.game_information import wire
from game_mod.ingame.profiles.ascension.game_information.content import ContentSource
from game_mod.ingame.profiles.ascension.game_information.languages import tag_of
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.http import Reply, Request
from game_mod.protocol.ids import id_part

PROFILE = Profile(
    "game-information-content-manifest-v1",
    "416a39769445e6e462c5d5b5504f29010c255e2116a73094e55c7268e47f2ba6",
)

# The lookup does not tell the game's own definitions from those of other mods.
_NO_ORIGIN = {"package_id": None, "package_version": None}
_UNDETERMINED_LOCALE = "und"


async def answer(source: ContentSource, call: Call) -> Reply:
    """The list is never shortened, although the gateway refuses one of over 128 KiB."""
    wire.require_correlation(call)
    content = await source.get(call, locale := wire.locale_of(call))
    manifest = {
        "game_build": id_part(content.build),
        "adapter_compatibility": "game_content_manifest_producer_v1",
        "catalog_generation": 1,
        "locale": locale or tag_of(content.language or _UNDETERMINED_LOCALE),
        "packages": [],
        "families": [
            {"entity_kind": kind, "handled": bool(entries), "definition_count": len(entries)}
            for kind, entries in content.kinds.items()
        ],
        "definitions": [
            {
                "entity_kind": kind,
                "namespaced_id": id,
                "handled": True,
                "origin": _NO_ORIGIN,
                "override_chain": [],
                "semantic_revision": rules,
                "localized_text_revision": words,
            }
            for (kind, id), (rules, words) in content.revisions.items()
        ],
        "content_set_revision": content.rules_revision,
        "localized_text_revision": content.words_revision,
        "inventory_revision": content.id,
    }
    kind = "content_manifest_response"
    return Reply(200, wire.envelope(PROFILE, call.request, kind, manifest=manifest, error=None))


def error_reply(request: Request, error: ProblemError) -> Reply | None:
    failure: dict[str, object] = {"code": "missing_capability", "reason": "source_unavailable"}
    if error.code == "malformed":
        failure = {"code": "malformed", "reason": None}
    return wire.typed_error(PROFILE, request, error, {"manifest": None, "error": failure})
