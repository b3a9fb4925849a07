"""runtime-v4-expert-action: uses a potion."""

from functools import partial
from typing import Literal

from game_mod.ingame.http.router import Call, Route
from game_mod.ingame.profiles.ascension.envelope import (
    Exchange,
    Id,
    Message,
    Profile,
    operation_id_in,
)
from game_mod.ingame.profiles.ascension.runtime_v4 import actions, state
from game_mod.ingame.profiles.ascension.views import Views
from game_mod.ingame.service import Action, ConflictError, GameReceipt, Stage, Submission
from game_mod.protocol.http import Reply
from game_mod.protocol.model import Kind

PROFILE = Profile(
    "runtime-v4-expert-action", "393318bda8c3522c0ecbacc78b95471a9f4dc3f825169d2048f4c74a7b7f2929"
)

_LOOKUP_PATH = "/api/v4/runtime/expert-actions/{id}"


class UsePotion(Message):
    kind: Literal["use_potion"]
    potion_id: Id
    target_id: Id | None


class LegalAction(Message):
    action_id: Id
    action: UsePotion


class Request(actions.Request):
    profile: Literal["expert-action"]
    action: LegalAction


_reply = partial(actions.reply, {"profile": "expert-action"})


async def _use(views: Views, call: Call) -> Reply:
    exchange = Exchange(PROFILE, call)
    request = exchange.read(Request, "invalid_runtime_v4_expert_action_envelope")
    asked, operation_id = request.action, request.operation_id
    action = Action(Kind.USE_POTION, asked.action.potion_id, asked.action.target_id)
    submission = Submission(
        request.generation,
        request.state_id,
        action if action.id == asked.action_id else None,
        asked.model_dump_json(),
        PROFILE.name,
    )
    try:
        return _report(views, exchange, await exchange.act(operation_id, submission))
    except ConflictError:
        return _reply(exchange, operation_id, submission, "rejected", actions.CONFLICT)


async def _reconcile(views: Views, call: Call) -> Reply:
    operation_id, exchange = operation_id_in(call), Exchange(PROFILE, call)
    receipt = await exchange.find(operation_id)
    if receipt is None:
        return _reply(exchange, operation_id, None, "unknown", "sts2.game-mod/operation_not_found")
    if receipt.stage is Stage.RUNNING:
        code = "sts2.game-mod/outcome_unknown"
        return _reply(exchange, operation_id, receipt.submission, "unknown", code)
    return _report(views, exchange, receipt)


def _report(views: Views, exchange: Exchange, receipt: GameReceipt) -> Reply:
    operation_id, submission = receipt.key.operation_id, receipt.submission
    status, code = actions.outcome(receipt, "action_not_current")
    if status != "settled":
        return _reply(exchange, operation_id, submission, status, code)
    after = state.observation_after(views, exchange.call, receipt)
    transition = {
        "kind": "potion_use_settled",
        "before_generation": submission.generation,
        "after_generation": after["generation"],
        "potion_id": LegalAction.model_validate_json(submission.wording).action.potion_id,
        "removed": True,
    }
    return _reply(exchange, operation_id, submission, status, after=after, transition=transition)


def make_routes(views: Views) -> list[Route]:
    return [
        Route("POST", "/api/v4/runtime/expert-action", partial(_use, views), has_body=True),
        Route("GET", _LOOKUP_PATH, partial(_reconcile, views)),
    ]
