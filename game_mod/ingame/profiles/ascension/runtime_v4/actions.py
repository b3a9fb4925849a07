"""What the potion and the rest profile have in common."""

import json
from typing import Any, Literal

from game_mod.ingame.profiles.ascension.envelope import HTTP_STATUS, Envelope, Exchange, Id, Json
from game_mod.ingame.profiles.outcomes import MULTIPLAYER, is_refused_for_multiplayer
from game_mod.ingame.service import GameReceipt, Reason, Stage, Submission
from game_mod.protocol.http import Reply

Status = Literal["accepted", "settled", "rejected", "unknown", "cancelled"]

CONFLICT = "sts2.runtime/idempotency_conflict"

_CODES = {
    Reason.IN_PROGRESS: "sts2.runtime/operation_in_progress",
    Reason.UNREADABLE: "sts2.game-mod/host_unavailable",
    Reason.HOST_FAULT: "sts2.game-mod/dispatch_outcome_unknown",
}


class Request(Envelope):
    kind: Literal["action_request"]
    state_id: Id
    operation_id: Id
    status: None
    observation: None
    transition: None
    error_code: None


def reply(
    own_keys: Json,
    exchange: Exchange,
    operation_id: str,
    submission: Submission | None,
    status: Status,
    code: str | None = None,
    after: Json | None = None,
    **effects: Any,
) -> Reply:
    """Repeat the action. The state is the one `after` it, or else the one that was named."""
    named = (submission.generation, submission.state_id) if submission else (0, None)
    generation, state_id = (after["generation"], after["state_id"]) if after else named
    response = {
        **own_keys,
        "kind": "action_response",
        "generation": generation,
        "state_id": state_id or "unknown",
        "operation_id": operation_id,
        "action": json.loads(submission.wording) if submission else None,
        "status": status,
        "error_code": code,
        "observation": after,
        "transition": None,
    }
    return exchange.reply(200 if status == "cancelled" else HTTP_STATUS[status], response | effects)


def outcome(receipt: GameReceipt, not_legal: str) -> tuple[Status, str | None]:
    """Return a receipt's status and error code.

    An action that never ran is `rejected`, since these profiles use `cancelled` only for a
    selection that was cancelled.
    """
    reason = receipt.reason
    if reason is None:
        return "settled" if receipt.stage is Stage.SETTLED else "accepted", None
    code = _CODES.get(reason, f"sts2.game-mod/{reason}")
    if reason in (Reason.STALE, Reason.NOT_LEGAL):
        code = f"sts2.game-mod/{MULTIPLAYER if is_refused_for_multiplayer(receipt) else not_legal}"
    return "unknown" if receipt.may_have_acted else "rejected", code
