"""coop-receipt-query-v1: a stored receipt of coop-native-v1. It never looks at the game.

The gateway compares bytes, so the members below are in the contract's order. It turns a plain error
into a 502, so each refusal of a valid request is an envelope.
"""

import json
from typing import Annotated, Literal

from pydantic import Field

from game_mod.ingame.http.router import Call, Route
from game_mod.ingame.profiles.ascension.coop import native, translate
from game_mod.ingame.profiles.ascension.envelope import (
    Counter,
    Digest,
    Exchange,
    Head,
    Json,
    Message,
    Profile,
    ShortId,
    read_sender,
)
from game_mod.ingame.service import GameReceipt, explaining_refusals
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.http import Reply

PROFILE = Profile(
    "coop-receipt-query-v1", "3e3eaedb93926b26025abb09d8028491e2632896753688c1182c698fed7d3f7c"
)

_LONGEST_ID = 128
_Integer = Annotated[int, Field(ge=-(2**31), lt=2**31)]
_Status = Literal["accepted", "settled", "rejected", "unknown", "recovery_required"]
_HTTP_STATUS = {"rejected": 409, "recovery_required": 409, "unknown": 503}
_NO_EFFECT = dict.fromkeys(
    ("after_host_generation", "checkpoint_id", "state_digest", "effect_id", "effect_kind")
)


class Coord(Message):
    col: _Integer
    row: _Integer


class Location(Message):
    act_index: _Integer
    room_id: _Integer | None
    coord: Coord | None


class Request(Head):
    kind: Literal["receipt_query_request"]
    operation_id: ShortId
    action_kind: Literal["end_turn", "play_card"]
    action_fingerprint: Digest
    run_id: ShortId
    location: Location
    actor_id: ShortId
    authority_id: ShortId
    authority_epoch: ShortId
    expected_host_generation: Counter
    before_host_generation: Counter
    participant_ids: Annotated[list[ShortId], Field(min_length=2, max_length=4)]
    status: None
    evidence_scope: None
    receipt: None
    error_code: None


async def _query(call: Call) -> Reply:
    sender = read_sender(call.request)
    request = PROFILE.read(Request, call.request.body, sender, "invalid_receipt_query_envelope")
    try:
        with explaining_refusals():
            receipt = await Exchange(native.PROFILE, call).find(request.operation_id)
    except ProblemError as error:
        return _reply(request, "recovery_required", error.code)
    if receipt is None:
        return _reply(request, "unknown", "native_receipt_query_cache_miss")
    if not _is_about(request, receipt):
        return _reply(request, "recovery_required", "native_receipt_query_mismatch")
    status, after = native.STATUS[receipt.stage], receipt.snapshot
    if status != "settled" or after is None:
        return _reply(request, status, receipt.reason)
    if len(effect_id := f"effect:{request.operation_id}") > _LONGEST_ID:
        return _reply(request, "recovery_required", "operation_id_too_long")
    effect = {
        "after_host_generation": after.generation,
        "checkpoint_id": translate.checkpoint_of(after),
        "state_digest": translate.digest_of(after),
        "effect_id": effect_id,
        "effect_kind": f"{request.action_kind}_settled",
    }
    return _reply(request, status, None, effect)


def _is_about(request: Request, receipt: GameReceipt) -> bool:
    """The fingerprint and the location are left out, since no profile tells a caller either."""
    asked, generation = json.loads(receipt.submission.wording), receipt.submission.generation
    pairs: list[tuple[object, object]] = [
        (request.action_kind, (asked["action"] or {}).get("kind")),
        (request.actor_id, asked["actor_peer"]),
        (request.expected_host_generation, generation),
        (request.before_host_generation, generation),
    ]
    # An action that never started was taken in no state.
    if receipt.before and (party := translate.party_in(receipt.before)):
        seen = translate.observe(receipt.before, party, generation)
        pairs += [
            (request.run_id, seen["run_id"]),
            (request.authority_id, seen["authority_id"]),
            (request.authority_epoch, seen["host_authority_epoch"]),
            (request.participant_ids, sorted(peer["peer_token"] for peer in seen["peers"])),
        ]
    return all(given == known for given, known in pairs)


def _reply(request: Request, status: _Status, code: str | None, effect: Json = _NO_EFFECT) -> Reply:
    has_receipt = status not in ("unknown", "recovery_required")
    response = request.model_dump() | {
        "kind": "receipt_query_response",
        "status": status,
        "evidence_scope": "retained_receipt",
        "receipt": {"status": status, **effect, "error_code": code} if has_receipt else None,
        "error_code": code,
    }
    body = json.dumps(response, separators=(",", ":")) + "\n"
    return Reply(_HTTP_STATUS.get(status, 200), body.encode())


ROUTES = (Route("POST", native.PATH + "receipt-query", _query, has_body=True),)
