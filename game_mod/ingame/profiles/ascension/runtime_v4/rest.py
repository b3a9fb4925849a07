"""runtime-v4-expert-rest-action: the options of a rest site, and the picks of a Smith."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from game_mod.ingame.http.router import Call, Route
from game_mod.ingame.profiles.ascension.envelope import (
    Exchange,
    Id,
    Message,
    Profile,
    look_up,
    payload_of,
)
from game_mod.ingame.profiles.ascension.runtime_v4 import actions, rest_effects, state
from game_mod.ingame.profiles.ascension.views import Views
from game_mod.ingame.service import Action, ConflictError, GameReceipt, GameSnapshot, Submission
from game_mod.protocol.http import Reply
from game_mod.protocol.model import Kind

PROFILE = Profile(
    "runtime-v4-expert-rest-action-v1",
    "bb3555fae28eb1f79d08a15e9884696a579e4c20836f5016509f17e0f4c36fbd",
    artifact="runtime-v4-expert-rest-action",
)

_LOOKUP_PATH = "/api/v4/runtime/expert-rest-actions/{id}"

_Payload: Any = (
    payload_of("rest_option", rest_option_id=Id)
    | payload_of("confirm_selection", "cancel_selection", selection_id=Id, rest_option_id=Id)
    | payload_of("select_card", selection_id=Id, rest_option_id=Id, card_id=Id)
    | payload_of("select_player", selection_id=Id, rest_option_id=Id, player_id=Id)
)


class LegalAction(Message):
    action_id: Id
    action: Annotated[_Payload, Field(discriminator="kind")]


class Request(actions.Request):
    profile: Literal["expert-rest-action"]
    action: LegalAction
    effect_witness: None


_reply = partial(actions.reply, {"profile": "expert-rest-action", "effect_witness": None})


async def _act(views: Views, call: Call) -> Reply:
    exchange = Exchange(PROFILE, call)
    request = exchange.read(Request, "invalid_runtime_v4_expert_rest_action_envelope")
    action = _find_action(request.action, call.service.latest)
    wording = request.action.model_dump_json()
    submission = Submission(request.generation, request.state_id, action, wording, PROFILE.name)
    try:
        receipt = await exchange.act(request.operation_id, submission)
    except ConflictError:
        return _reply(exchange, request.operation_id, submission, "rejected", actions.CONFLICT)
    return _report(views, exchange, receipt)


async def _reconcile(views: Views, call: Call) -> Reply:
    return _report(views, *await look_up(PROFILE, call))


def _find_action(asked: LegalAction, snapshot: GameSnapshot | None) -> Action | None:
    if snapshot is None:
        return None
    seen, wanted = snapshot.observation, asked.model_dump()
    smith = rest_effects.smith_selection(snapshot)
    for action in snapshot.actions:
        if state.is_rest_option(action, seen) and wanted == state.rest_option(action):
            return action
        if smith and wanted == rest_effects.follow_up(action, smith):
            # The gateway refuses every selector with nothing left to pick, unless it offered no
            # more cards than it needed. So the last pick confirms too.
            is_last = action.kind == Kind.PICK_CARD and len(smith.picked) + 1 == smith.most
            return replace(action, options={"confirm": True}) if is_last else action
    return None


def _report(views: Views, exchange: Exchange, receipt: GameReceipt) -> Reply:
    operation_id, submission = receipt.key.operation_id, receipt.submission
    status, code = actions.outcome(receipt, "rest_option_not_legal")
    if status != "settled":
        return _reply(exchange, operation_id, submission, status, code)
    if submission.action == Action(Kind.CANCEL):
        code = "sts2.game-mod/selection_cancelled"
        return _reply(exchange, operation_id, submission, "cancelled", code)
    if (transition := rest_effects.transition(receipt)) is None:
        code = "sts2.game-mod/effect_not_witnessed"
        return _reply(exchange, operation_id, submission, "unknown", code)
    after = state.observation_after(views, exchange.call, receipt)
    effects = {"transition": transition, "effect_witness": transition["effect_witness"]}
    return _reply(exchange, operation_id, submission, status, after=after, **effects)


def make_routes(views: Views) -> list[Route]:
    return [
        Route("POST", "/api/v4/runtime/expert-rest-action", partial(_act, views), has_body=True),
        Route("GET", _LOOKUP_PATH, partial(_reconcile, views)),
    ]
