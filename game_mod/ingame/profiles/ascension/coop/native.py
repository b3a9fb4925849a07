"""The routes of coop-native-v1.

AI-Ascension's gateway holds one operation as pending, and refuses all others until it has ended.
Only a settled or rejected envelope ends it, or a plain 400 or 409 to the original request. So
whatever certainly did not act is answered in one of those ways, and never with a 503.
"""

import json
import re
from typing import Any, Literal, TypeVar

from game_mod.ingame.http.router import Call, Route
from game_mod.ingame.profiles.ascension.coop import messages, translate
from game_mod.ingame.profiles.ascension.coop.messages import Recovery
from game_mod.ingame.profiles.ascension.envelope import (
    MOST_ITEMS,
    Exchange,
    Json,
    Profile,
    Status,
    plain_error,
)
from game_mod.ingame.profiles.outcomes import UNREADABLE_REMEDY
from game_mod.ingame.service import (
    Action,
    ConflictError,
    GameReceipt,
    GameSnapshot,
    Reason,
    Stage,
    Submission,
    explaining_refusals,
)
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.http import Reply
from game_mod.protocol.model import JoinSetup, Kind, Party

PROFILE = Profile(
    "coop-native-v1", "2f3bc99e53080fa11b39592b64fb0ab964a16f568719a2622d0b2caf766ab629"
)
PATH = "/api/v1/coop/native/"
STATUS: dict[Stage, Status] = {
    Stage.QUEUED: "accepted",
    Stage.RUNNING: "accepted",
    Stage.SETTLED: "settled",
    Stage.REJECTED: "rejected",
    Stage.CANCELLED: "rejected",
    Stage.UNKNOWN: "unknown",
}

_LONGEST_ID = 512
_CLIENT = re.compile(r"player:([2-9]|[1-9][0-9]{1,15})")
_OBSERVE_AGAIN = "Read the observation and the catalog again, and use a new operation id."
# Every reply has these members, and most of them are null.
_NULLS = dict.fromkeys((
    "operation_id", "actor_peer", "expected_host_generation", "action", "vote", "status", "effect",
    "recovery", "catalog", "receipt",
))  # fmt: skip

_Request = TypeVar("_Request", bound=messages.Request)


async def _observation(call: Call) -> Reply:
    exchange = Exchange(PROFILE, call)
    snapshot, party = await _read_party(call)
    seen = translate.observe(snapshot, party, snapshot.generation)
    return _reply(exchange, kind="observation", observation=seen)


async def _catalog(call: Call) -> Reply:
    exchange, request = _read(call, messages.CatalogRequest)
    snapshot, party = await _read_party(call)
    expected = request.expected_host_generation
    if request.actor_peer != (me := translate.peer_of(party.me)):
        raise plain_error(409, "coop_native_actor_not_local", f"This game plays {me}.")
    if expected > snapshot.generation or not call.service.is_current(expected):
        raise plain_error(409, Reason.STALE, "Read the observation again.")
    moves = translate.moves_of(party, snapshot.actions)
    catalog = {
        "host_generation": expected,
        "actor_peer": me,
        "actions": [one for one in moves if isinstance(one, messages.LocalAction)][:MOST_ITEMS],
        "votes": [one for one in moves if isinstance(one, messages.Vote)][:MOST_ITEMS],
    }
    return _reply(
        exchange,
        kind="legal_catalog_response",
        actor_peer=me,
        expected_host_generation=expected,
        observation=translate.observe(snapshot, party, expected),
        catalog=catalog,
    )


async def _action(call: Call) -> Reply:
    exchange, request = _read(call, messages.ActionRequest)
    return await _move(exchange, request, request.action)


async def _vote(call: Call) -> Reply:
    exchange, request = _read(call, messages.VoteRequest)
    return await _move(exchange, request, request.vote)


async def _move(exchange: Exchange, request: messages.Command, move: translate.Move) -> Reply:
    party, action = translate.party_in(exchange.call.service.latest), None
    if party and request.actor_peer == translate.peer_of(party.me):
        action = translate.action_of(party, move)
    receipt = await _submit(exchange, request, action)
    status, kind = STATUS[receipt.stage], translate.effect_of(move)
    if status == "settled" and kind is None:
        # This reply could settle only by naming a wrong effect. The reply to `recover` needs none.
        status = "accepted"
    seen, effect = _observed_by(receipt, status), None
    if status == "settled" and kind:
        effect = {
            **_repeated(receipt, seen),
            "effect_id": f"effect:{request.operation_id}"[:_LONGEST_ID],
            "kind": kind,
            "from_generation": request.expected_host_generation,
            "to_generation": seen["host_generation"],
        }
    return _reply(
        exchange,
        kind="effect_response",
        operation_id=request.operation_id,
        status=status,
        observation=seen,
        effect=effect,
        receipt=_to_receipt(receipt, status, seen),
    )


async def _rejoin(call: Call) -> Reply:
    exchange, request = _read(call, messages.RejoinRequest)
    player, party = translate.player_of(request.actor_peer), translate.party_in(call.service.latest)
    action = None
    if (client := _CLIENT.fullmatch(player)) and (party is None or party.me == player):
        action = Action(Kind.JOIN, options={"setup": JoinSetup(player_id=int(client[1]))})
    receipt = await _submit(exchange, request, action)
    return _recovery_reply(exchange, receipt, request.recovery)


async def _recover(call: Call) -> Reply:
    exchange, request = _read(call, messages.RecoverRequest)
    if (receipt := await exchange.find(request.operation_id)) is None:
        remedy = "The request may still be on its way. Read the observation."
        raise plain_error(409, "coop_native_reconcile_unknown_operation", remedy)
    return _recovery_reply(exchange, receipt, request.recovery)


def _read(call: Call, model: type[_Request]) -> tuple[Exchange, _Request]:
    exchange = Exchange(PROFILE, call)
    return exchange, exchange.read(model, "invalid_coop_native_envelope")


async def _read_party(call: Call) -> tuple[GameSnapshot, Party]:
    snapshot = await call.service.read()
    if snapshot and (party := translate.party_in(snapshot)):
        return snapshot, party
    remedy = "Host or join a co-op game of 2 to 4 players." if snapshot else UNREADABLE_REMEDY
    raise plain_error(503, "coop_native_observation_unavailable", remedy)


async def _submit(
    exchange: Exchange, request: messages.Command, action: Action | None
) -> GameReceipt:
    expected = request.expected_host_generation
    wording = request.model_dump_json(include={"actor_peer", "action", "vote", "recovery"})
    submission = Submission(expected, None, action, wording, PROFILE.name)
    try:
        with explaining_refusals():
            receipt = await exchange.act(request.operation_id, submission)
    except ConflictError:
        raise plain_error(409, "idempotency_conflict", "Use a new operation id.") from None
    except ProblemError as error:
        raise plain_error(409, error.code, error.remedy) from error
    # The MCP server takes a rejected envelope only if it shows the expected generation.
    if STATUS[receipt.stage] == "rejected" and receipt.reason:
        seen = receipt.snapshot
        if not (seen and translate.party_in(seen) and seen.generation == expected):
            raise plain_error(409, receipt.reason, _OBSERVE_AGAIN)
    return receipt


def _observed_by(receipt: GameReceipt, status: Status) -> Json:
    """Take the observation from the receipt, since a pending reply must show the state before."""
    is_final = status in ("settled", "rejected")
    snapshot = receipt.snapshot if is_final else receipt.before or receipt.snapshot
    # An action can end the run, and the party with it.
    party = translate.party_in(snapshot) or translate.party_in(receipt.before)
    if party is None and receipt.submission.action == Action(Kind.JOIN):
        party = translate.party_to_rejoin(json.loads(receipt.submission.wording)["actor_peer"])
    if snapshot is None or party is None:
        remedy = "The action may have run, and no state is kept with it. Read the state."
        raise plain_error(503, receipt.reason or "coop_native_operation_pending", remedy)
    generation = snapshot.generation if is_final else receipt.submission.generation
    return translate.observe(snapshot, party, generation)


def _recovery_reply(exchange: Exchange, receipt: GameReceipt, asked: Recovery) -> Reply:
    status = STATUS[receipt.stage]
    seen = _observed_by(receipt, status)
    told, is_pending = _to_receipt(receipt, status, seen), status in ("accepted", "unknown")
    kind: Literal["reconcile", "rejoin"] = asked.kind if is_pending else "reconcile"
    if (kind, status) == ("rejoin", "accepted"):
        # Unlike every other pending receipt, this one must repeat its generation.
        told["after_host_generation"] = seen["host_generation"]
    return _reply(
        exchange,
        kind="recovery_response",
        operation_id=receipt.key.operation_id,
        status="unknown" if is_pending else status,
        observation=seen,
        recovery=Recovery(kind=kind, rejoin_epoch=asked.rejoin_epoch),
        receipt=told,
    )


def _to_receipt(receipt: GameReceipt, status: Status, seen: Json) -> Json:
    return {
        **_repeated(receipt, seen),
        "status": status,
        "before_host_generation": receipt.submission.generation,
        "after_host_generation": seen["host_generation"] if status == "settled" else None,
        "error_code": receipt.reason,
    }


def _repeated(receipt: GameReceipt, seen: Json) -> Json:
    return {
        "operation_id": receipt.key.operation_id,
        "authority_id": seen["authority_id"],
        "authority_epoch": seen["host_authority_epoch"],
        "checkpoint_id": seen["checkpoint_id"],
        "state_digest": seen["state_digest"],
        "native_checksum": None,
    }


def _reply(exchange: Exchange, **members: Any) -> Reply:
    http_status = 409 if members.get("status") == "rejected" else 200
    return exchange.reply(http_status, _NULLS | members)


ROUTES = (
    Route("GET", PATH + "observation", _observation),
    Route("POST", PATH + "legal-catalog", _catalog, has_body=True),
    Route("POST", PATH + "action", _action, has_body=True),
    Route("POST", PATH + "vote", _vote, has_body=True),
    Route("POST", PATH + "rejoin", _rejoin, has_body=True),
    Route("POST", PATH + "recover", _recover, has_body=True),
)
