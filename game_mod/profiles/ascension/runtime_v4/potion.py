"""runtime-v4-expert-action: uses a potion."""

from typing import Literal

from game_mod.core.admission import Identity
from game_mod.core.host import Action
from game_mod.core.ledger import ConflictError
from game_mod.core.operation import Intent, State
from game_mod.profiles.ascension.envelope import Counter, Id, Message, Profile
from game_mod.profiles.ascension.runtime_v4 import actions, state
from game_mod.profiles.ascension.runtime_v4.messages import Observation
from game_mod.profiles.route import Call, GameReceipt, GameSnapshot, Reply, Route
from game_mod.sts2.model import Kind

PROFILE = Profile(
    "runtime-v4-expert-action", "393318bda8c3522c0ecbacc78b95471a9f4dc3f825169d2048f4c74a7b7f2929"
)

_LOOKUP_PATH = "/api/v4/runtime/expert-actions/"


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


class Transition(Message):
    kind: Literal["potion_use_settled"] = "potion_use_settled"
    before_generation: Counter
    after_generation: Counter
    potion_id: Id
    removed: Literal[True] = True


class Response(actions.Response):
    profile: Literal["expert-action"] = "expert-action"
    action: LegalAction | None
    observation: Observation | None = None
    transition: Transition | None = None


async def _use(call: Call) -> Reply:
    identity = call.pass_fence()
    request = PROFILE.read(
        Request, call.request.body, identity, "invalid_runtime_v4_expert_action_envelope"
    )
    asked, operation_id = request.action, request.operation_id
    action = Action(Kind.USE_POTION, asked.action.potion_id, asked.action.target_id)
    intent = Intent(
        request.generation,
        request.state_id,
        action if action.id == asked.action_id else None,
        asked.model_dump_json(),
        PROFILE.name,
    )
    try:
        return _report(identity, await call.act(identity, operation_id, intent))
    except ConflictError:
        return _reply(identity, operation_id, intent, "rejected", actions.CONFLICT)


async def _reconcile(call: Call) -> Reply:
    operation_id, identity = call.operation_id(_LOOKUP_PATH), call.pass_fence()
    receipt = call.find(identity, operation_id, PROFILE.name)
    if receipt is None:
        return _reply(identity, operation_id, None, "unknown", "sts2.game-mod/operation_not_found")
    if receipt.state is State.RUNNING:
        code = "sts2.game-mod/outcome_unknown"
        return _reply(identity, operation_id, receipt.intent, "unknown", code)
    return _report(identity, receipt)


def _report(identity: Identity, receipt: GameReceipt) -> Reply:
    status, code = actions.outcome(receipt, "action_not_current")
    after = receipt.snapshot if status == "settled" else None
    return _reply(identity, receipt.key.operation_id, receipt.intent, status, code, after)


def _reply(
    identity: Identity,
    operation_id: str,
    intent: Intent | None,
    status: actions.Status,
    code: str | None,
    after: GameSnapshot | None = None,
) -> Reply:
    asked = LegalAction.model_validate_json(intent.wording) if intent else None
    shown = after or intent
    transition = None
    if after and intent and asked:
        transition = Transition(
            before_generation=intent.generation,
            after_generation=after.generation,
            potion_id=asked.action.potion_id,
        )
    response = Response(
        **PROFILE.head(identity),
        generation=shown.generation if shown else 0,
        state_id=(shown.state_id if shown else None) or "unknown",
        operation_id=operation_id,
        action=asked,
        status=status,
        error_code=code,
        observation=state.observation(after) if after else None,
        transition=transition,
    )
    return Reply(actions.HTTP_STATUS[status], response.model_dump_json().encode())


ROUTES = (
    Route("POST", "/api/v4/runtime/expert-action", _use, has_body=True),
    Route("GET", _LOOKUP_PATH, _reconcile, has_body=False),
)
