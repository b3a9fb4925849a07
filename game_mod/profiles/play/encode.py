"""From snapshots and receipts to the direct API's messages and replies."""

import functools
import json
from typing import cast

from pydantic import BaseModel

from game_mod.core.admission import Request
from game_mod.profiles.play import labels, text
from game_mod.profiles.play.messages import OFFER_HEADER, Action, Outcome, State, Status
from game_mod.profiles.play.problems import problem_of, refusal
from game_mod.profiles.route import GameReceipt, GameSnapshot, Reply, observation_json
from game_mod.sts2.model import ON_REQUEST, Foreign

PROFILE = "play"
TEXT = "text/plain; charset=utf-8"
# Readers of one generation share the work. Listeners can be a few generations apart.
_KEPT = 8


def offers_all(request: Request) -> bool:
    """Whether to list the actions that a careless bot should not stumble on."""
    offer = request.headers.get(OFFER_HEADER, "ordinary")
    if offer not in ("ordinary", "all"):
        remedy = "Send 'all', or leave the header out."
        raise refusal(400, "invalid_request", f"The {OFFER_HEADER} header is unknown.", remedy)
    return offer == "all"


@functools.lru_cache(_KEPT)
def to_state(snapshot: GameSnapshot, everything: bool) -> State:
    names, screen = labels.names_in(snapshot.observation), snapshot.observation.screen
    return State(
        state_id=snapshot.state_id,
        generation=snapshot.generation,
        screen=screen.name if isinstance(screen, Foreign) else screen.type,
        observation=snapshot.observation,
        actions=tuple(
            Action(
                id=action.id,
                kind=action.kind,
                label=labels.label(action, names),
                subject=action.subject,
                target=action.target,
            )
            for action in snapshot.actions
            if everything or action.kind not in ON_REQUEST
        ),
    )


@functools.lru_cache(_KEPT)
def state_reply(snapshot: GameSnapshot, everything: bool, view: str) -> Reply:
    state = to_state(snapshot, everything)
    if view == "text":
        return text_reply(200, text.show_state(state))
    rest = state.__pydantic_serializer__.to_json(state, exclude={"observation"})
    return Reply(200, b'%s,"observation":%s}' % (rest[:-1], observation_json(snapshot)))


def outcome_reply(
    status: int, receipt: GameReceipt, snapshot: GameSnapshot | None, everything: bool, view: str
) -> Reply:
    """The state is put in as it has been encoded for its readers."""
    outcome = to_outcome(receipt)
    state = state_reply(snapshot, everything, view).body if snapshot else None
    if view == "text":
        return Reply(
            status, text.show_outcome(outcome).encode() + (state or b""), content_type=TEXT
        )
    rest = outcome.__pydantic_serializer__.to_json(outcome, exclude={"state"})
    return Reply(status, b'%s,"state":%s}' % (rest[:-1], state or b"null"))


def to_wording(action_id: str, *options: object) -> str:
    return json.dumps([action_id, *options])


def to_outcome(receipt: GameReceipt) -> Outcome:
    """Without its state."""
    intent = receipt.intent
    if intent.profile == PROFILE:
        action = json.loads(intent.wording)[0]
    else:
        action = intent.action.id if intent.action else ""
    return Outcome(
        status=cast(Status, receipt.state.name.lower()),
        operation_id=receipt.key.operation_id,
        action=action,
        acted_on=intent.state_id or "",
        error=problem_of(receipt),
        state=None,
    )


def json_reply(status: int, message: BaseModel) -> Reply:
    return Reply(status, message.__pydantic_serializer__.to_json(message))


def text_reply(status: int, body: str) -> Reply:
    return Reply(status, body.encode(), content_type=TEXT)
