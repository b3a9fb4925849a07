"""runtime-v4-expert-rest-action: the options of a rest site, and the picks of a Smith."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field

from game_mod.core.admission import Identity
from game_mod.core.host import Action
from game_mod.core.ledger import ConflictError
from game_mod.core.operation import Intent
from game_mod.profiles.ascension.envelope import Id, Message, Profile
from game_mod.profiles.ascension.runtime_v4 import actions, rest_effects, state
from game_mod.profiles.ascension.runtime_v4.messages import Observation
from game_mod.profiles.route import Call, GameReceipt, GameSnapshot, Reply, Route, not_found
from game_mod.sts2.model import Kind

PROFILE = Profile(
    "runtime-v4-expert-rest-action-v1",
    "bb3555fae28eb1f79d08a15e9884696a579e4c20836f5016509f17e0f4c36fbd",
    artifact="runtime-v4-expert-rest-action",
)

_LOOKUP_PATH = "/api/v4/runtime/expert-rest-actions/"


class RestOption(Message):
    kind: Literal["rest_option"]
    rest_option_id: Id


class Control(Message):
    kind: Literal["confirm_selection", "cancel_selection"]
    selection_id: Id
    rest_option_id: Id


class SelectCard(Message):
    kind: Literal["select_card"]
    selection_id: Id
    rest_option_id: Id
    card_id: Id


class SelectPlayer(Message):
    kind: Literal["select_player"]
    selection_id: Id
    rest_option_id: Id
    player_id: Id


class LegalAction(Message):
    action_id: Id
    action: Annotated[RestOption | Control | SelectCard | SelectPlayer, Field(discriminator="kind")]


class Request(actions.Request):
    profile: Literal["expert-rest-action"]
    action: LegalAction
    effect_witness: None


class Response(actions.Response):
    profile: Literal["expert-rest-action"] = "expert-rest-action"
    action: LegalAction
    observation: Observation | None = None
    transition: dict[str, Any] | None = None
    effect_witness: dict[str, Any] | None = None


async def _act(call: Call) -> Reply:
    identity = call.pass_fence()
    code = "invalid_runtime_v4_expert_rest_action_envelope"
    request = PROFILE.read(Request, call.request.body, identity, code)
    action = _find_action(request.action, call.core.snapshots.latest)
    wording = request.action.model_dump_json()
    intent = Intent(request.generation, request.state_id, action, wording, PROFILE.name)
    try:
        return _report(identity, await call.act(identity, request.operation_id, intent))
    except ConflictError:
        return _reply(identity, request.operation_id, intent, "rejected", actions.CONFLICT)


async def _reconcile(call: Call) -> Reply:
    operation_id, identity = call.operation_id(_LOOKUP_PATH), call.pass_fence()
    if receipt := call.find(identity, operation_id, PROFILE.name):
        return _report(identity, receipt)
    raise not_found()


def _find_action(asked: LegalAction, snapshot: GameSnapshot | None) -> Action | None:
    if snapshot is None:
        return None
    seen, wanted = snapshot.observation, asked.model_dump()
    smith = rest_effects.smith_selection(snapshot)
    for action in snapshot.actions:
        if state.is_rest_option(action, seen) and wanted == dict(state.legal_action(action, seen)):
            return action
        if smith and wanted == rest_effects.follow_up(action, smith):
            # The gateway refuses every selector with nothing left to pick, unless it offered no
            # more cards than it needed. So the last pick confirms too.
            is_last = action.kind == Kind.PICK_CARD and len(smith.picked) + 1 == smith.most
            return replace(action, options={"confirm": True}) if is_last else action
    return None


def _report(identity: Identity, receipt: GameReceipt) -> Reply:
    operation_id, intent = receipt.key.operation_id, receipt.intent
    status, code = actions.outcome(receipt, "rest_option_not_legal")
    if status != "settled":
        return _reply(identity, operation_id, intent, status, code)
    if intent.action == Action(Kind.CANCEL):
        code = "sts2.game-mod/selection_cancelled"
        return _reply(identity, operation_id, intent, "cancelled", code)
    if (transition := rest_effects.transition(receipt)) is None:
        code = "sts2.game-mod/effect_not_witnessed"
        return _reply(identity, operation_id, intent, "unknown", code)
    assert receipt.snapshot is not None
    settled = {
        "generation": receipt.snapshot.generation,
        "state_id": receipt.snapshot.state_id,
        "observation": state.observation(receipt.snapshot),
        "transition": transition,
        "effect_witness": transition["effect_witness"],
    }
    return _reply(identity, operation_id, intent, "settled", None, **settled)


def _reply(
    identity: Identity,
    operation_id: str,
    intent: Intent,
    status: actions.Status,
    code: str | None,
    **settled: Any,
) -> Reply:
    asked_about: dict[str, Any] = {"generation": intent.generation, "state_id": intent.state_id}
    response = Response(
        **PROFILE.head(identity),
        **asked_about | settled,
        operation_id=operation_id,
        action=LegalAction.model_validate_json(intent.wording),
        status=status,
        error_code=code,
    )
    return Reply(actions.HTTP_STATUS[status], response.model_dump_json().encode())


ROUTES = (
    Route("POST", "/api/v4/runtime/expert-rest-action", _act, has_body=True),
    Route("GET", _LOOKUP_PATH, _reconcile, has_body=False),
)
