"""runtime-v2: ends the turn, and nothing else."""

from typing import Literal

from game_mod.ingame.http.router import Call, Route
from game_mod.ingame.profiles.ascension.envelope import (
    HTTP_STATUS,
    SAFE_ID_REMEDY,
    Envelope,
    Exchange,
    Json,
    Message,
    Profile,
    Status,
    look_up,
    plain_error,
)
from game_mod.ingame.profiles.outcomes import MULTIPLAYER, is_host_ready, is_refused_for_multiplayer
from game_mod.ingame.service import (
    Action,
    ConflictError,
    GameReceipt,
    GameSnapshot,
    Reason,
    Stage,
    Submission,
)
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.http import Reply
from game_mod.protocol.ids import is_safe_identity
from game_mod.protocol.model import Kind
from game_mod.protocol.parsing import load_object

PROFILE = Profile("runtime-v2", "f7963b19c8ed5bbdc02c08e83c7a2e16c4771ed5eb798b29a8208d7a917a86c2")

_LOOKUP_PATH = "/api/v2/runtime/operations/{id}"
_LAST_TURN = 1024
_END_TURN = Action(Kind.END_TURN)

Phase = Literal["outside_combat", "combat/player_turn", "combat/enemy_turn"]

_STATUS: dict[Stage, Status] = {
    Stage.QUEUED: "accepted",
    Stage.RUNNING: "unknown",
    Stage.SETTLED: "settled",
    Stage.REJECTED: "rejected",
    # The gateway would turn "cancelled" into "unknown". It keeps "rejected", which says the same.
    Stage.CANCELLED: "rejected",
    Stage.UNKNOWN: "unknown",
}
_NOT_READY = "sts2.runtime/host_not_ready"
_CODES = {
    Reason.STALE: "sts2.game-core/stale_generation",
    Reason.UNREADABLE: _NOT_READY,
    Reason.DEADLINE: "sts2.runtime/completion_unverified",
}
_WHY_NOT_LEGAL: dict[Phase, str] = {
    "outside_combat": "sts2.game-core/outside_combat",
    "combat/enemy_turn": "sts2.game-core/not_player_turn",
    "combat/player_turn": "sts2.game-core/player_actions_disabled",
}
_CODE_BY_FIELD = {
    "provenance": "invalid_runtime_v2_provenance",
    "correlation_id": "invalid_runtime_v2_identity",
    "instance_id": "invalid_runtime_v2_identity",
    "session_id": "invalid_runtime_v2_identity",
    "lease_id": "invalid_runtime_v2_identity",
    "lease_epoch": "invalid_runtime_v2_identity",
    "operation_id": "invalid_operation_id",
    "action": "invalid_runtime_v2_action_shape",
    "generation": "invalid_runtime_v2_value",
}


class EndTurn(Message):
    action_id: Literal["end_turn"]


class ActionRequest(Envelope):
    kind: Literal["action_request"]
    operation_id: str
    observation: None
    action: EndTurn
    status: None
    error_code: None
    effect_witness: None


async def _state(call: Call) -> Reply:
    exchange, snapshot = Exchange(PROFILE, call), await call.service.read()
    latest = call.service.latest
    observation = _observe(snapshot, latest.generation if latest else 0)
    response = {
        "generation": observation["generation"],
        "kind": "state_response",
        "observation": observation,
        **dict.fromkeys(("operation_id", "action", "status", "error_code", "effect_witness")),
    }
    return exchange.reply(200, response)


async def _action(call: Call) -> Reply:
    exchange = Exchange(PROFILE, call)
    request = _parse(call.request.body, exchange)
    submission = Submission(request.generation, None, _END_TURN, _END_TURN.id, PROFILE.name)
    try:
        return _report(exchange, await exchange.act(request.operation_id, submission))
    except ConflictError as conflict:
        return _result(exchange, conflict.receipt, "rejected", "idempotency_conflict")


async def _lookup(call: Call) -> Reply:
    return _report(*await look_up(PROFILE, call))


def _parse(body: bytes, exchange: Exchange) -> ActionRequest:
    if (message := load_object(body)) is None:
        raise plain_error(400, "invalid_runtime_v2_json", "Send one JSON object, keys unique.")
    try:
        request = PROFILE.parse(ActionRequest, message, exchange.sender)
    except ProblemError as error:
        absent = error.details["field"] not in message
        code = None if absent else _CODE_BY_FIELD.get(error.details["field"])
        raise plain_error(400, code or "invalid_runtime_v2_envelope", error.remedy) from error
    if not is_safe_identity(request.operation_id):
        raise plain_error(400, "invalid_operation_id", SAFE_ID_REMEDY)
    return request


def _observe(snapshot: GameSnapshot | None, generation_if_unseen: int) -> Json:
    fight = snapshot.observation.fight if snapshot else None
    phase: Phase = "outside_combat"
    turn = 0
    if fight and fight.turn is not None and fight.players_turn is not None:
        phase = "combat/player_turn" if fight.players_turn else "combat/enemy_turn"
        turn = min(fight.turn, _LAST_TURN)
    return {
        "combat_phase": phase,
        "turn_index": turn,
        "host_ready": is_host_ready(snapshot),
        "generation": snapshot.generation if snapshot else generation_if_unseen,
    }


def _report(exchange: Exchange, receipt: GameReceipt) -> Reply:
    reason = Reason.DEADLINE if receipt.stage is Stage.RUNNING else receipt.reason
    code = None
    if is_refused_for_multiplayer(receipt):
        code = f"sts2.game-mod/{MULTIPLAYER}"
    elif reason is Reason.NOT_LEGAL:
        seen = _observe(receipt.snapshot, receipt.submission.generation)
        code = _WHY_NOT_LEGAL[seen["combat_phase"]] if seen["host_ready"] else _NOT_READY
    elif reason is not None:
        code = _CODES.get(reason, f"sts2.runtime/{reason}")
    return _result(exchange, receipt, _STATUS[receipt.stage], code)


def _result(exchange: Exchange, receipt: GameReceipt, status: Status, code: str | None) -> Reply:
    snapshot = None if status == "unknown" or code == _NOT_READY else receipt.snapshot
    seen = _observe(snapshot, receipt.submission.generation)
    witness = {"kind": "turn_end_settled", "generation": seen["generation"]}
    response = {
        "generation": seen["generation"],
        "kind": "action_response",
        "operation_id": receipt.key.operation_id,
        "observation": None if status == "unknown" else seen,
        "action": {"action_id": "end_turn"},
        "status": status,
        "error_code": code,
        "effect_witness": witness if status == "settled" else None,
    }
    return exchange.reply(HTTP_STATUS[status], response)


ROUTES = (
    Route("GET", "/api/v2/runtime/state", _state),
    Route("POST", "/api/v2/runtime/action", _action, has_body=True),
    Route("GET", _LOOKUP_PATH, _lookup),
)
