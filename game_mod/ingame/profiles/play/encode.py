"""Turns snapshots and receipts into the direct API's messages and replies."""

import functools
import json
from typing import cast

from game_mod.ingame.profiles.play.problems import problem_of, status_for
from game_mod.ingame.service import (
    PERSON,
    PLAN_PROFILE,
    STEP_PROFILE,
    GameReceipt,
    GameSnapshot,
    Reason,
    Stage,
    generation_of,
    observation_json,
)
from game_mod.protocol import unchanged
from game_mod.protocol.errors import Problem, refusal
from game_mod.protocol.http import Reply, Request, text_reply
from game_mod.protocol.messages import (
    KNOWN_HEADER,
    OFFER_HEADER,
    Outcome,
    State,
    Status,
)
from game_mod.protocol.model import ON_REQUEST
from game_mod.protocol.text import labels
from game_mod.protocol.text.outcome import show_whole_outcome
from game_mod.protocol.text.view import show_cards, show_state

PROFILE = "play"
# Readers of one generation share its encoding, and event listeners can be a few generations apart.
_KEPT = 8


def offers_all(request: Request) -> bool:
    """Whether to list the actions that a careless bot should not stumble on."""
    offer = request.headers.get(OFFER_HEADER, "ordinary")
    if offer not in ("ordinary", "all"):
        remedy = "Send 'all', or leave the header out."
        raise refusal(400, "invalid_request", f"The {OFFER_HEADER} header is unknown.", remedy)
    return offer == "all"


def known_to(request: Request, receipt: GameReceipt) -> GameSnapshot | None:
    """The state that was acted on, if the caller says that it has kept it."""
    before = receipt.before
    return before if before and before.state_id == request.headers.get(KNOWN_HEADER) else None


@functools.lru_cache(_KEPT)
def to_state(snapshot: GameSnapshot, everything: bool) -> State:
    listed = (one for one in snapshot.actions if everything or one.kind not in ON_REQUEST)
    state = labels.labelled_state(
        snapshot.state_id, snapshot.generation, snapshot.observation, listed
    )
    return state.model_copy(update={"controls": "person"}) if snapshot.is_persons else state


@functools.lru_cache(_KEPT)
def state_reply(snapshot: GameSnapshot, everything: bool, view: str) -> Reply:
    if view == "cards":
        return text_reply(200, show_cards(snapshot.observation))
    state = to_state(snapshot, everything)
    if view == "text":
        return text_reply(200, show_state(state))
    return Reply(200, _state_json(state, observation_json(snapshot)))


def _state_json(state: State, observation: bytes) -> bytes:
    rest = state.__pydantic_serializer__.to_json(state, exclude={"observation"})
    return b'%s,"observation":%s}' % (rest[:-1], observation)


def outcome_reply(
    status: int,
    outcome: Outcome,
    snapshot: GameSnapshot | None,
    everything: bool,
    view: str,
    known: GameSnapshot | None = None,
) -> Reply:
    """Encode an outcome. The state leaves out the large parts that are as in `known`."""
    state: bytes | None
    if known and snapshot and view == "json" and outcome.status == "settled":
        names = unchanged.unchanged_parts(known.observation, snapshot.observation)
        state = _state_json(to_state(snapshot, everything), observation_json(snapshot, names))
        outcome = outcome.model_copy(update={"unchanged": names})
    else:
        state = state_reply(snapshot, everything, view).body if snapshot else None
    if view == "text":
        return text_reply(status, show_whole_outcome(outcome, (state or b"").decode()))
    rest = outcome.__pydantic_serializer__.to_json(outcome, exclude={"state"})
    return Reply(status, b'%s,"state":%s}' % (rest[:-1], state or b"null"))


def to_wording(*parts: object) -> str:
    """Encode a submission's wording. The parts are an action's id, followed by any options."""
    return json.dumps(parts)


def to_outcome(receipt: GameReceipt, problem: Problem | None = None) -> Outcome:
    """The outcome without its state. A given `problem` replaces the receipt's usual one."""
    submission = receipt.submission
    error = (problem or problem_of(receipt, receipt.reason)) if receipt.reason else None
    if submission.profile in (PROFILE, PLAN_PROFILE, STEP_PROFILE):
        action = json.loads(submission.wording)[0]
        if error and not problem and (message := _more_exactly(receipt, action, error.message)):
            error = error.model_copy(update={"message": message})
    else:
        action = submission.action.id if submission.action else ""
    after = receipt.snapshot if receipt.stage is Stage.SETTLED else None
    is_persons = submission.profile == PERSON
    return Outcome(
        status=cast(Status, receipt.stage.name.lower()),
        operation_id=receipt.key.operation_id,
        action=action,
        acted_on=submission.state_id or "",
        error=error,
        state=None,
        note=submission.note,
        by="program" if not is_persons else "person" if submission.action else None,
        led_to=receipt.snapshot.state_id if is_persons and receipt.snapshot else None,
        log=after.observation.log if after else (),
    )


def _more_exactly(receipt: GameReceipt, action: str, message: str) -> str | None:
    """Name the caller's mistake, if the refusal shows one."""
    named, now = receipt.submission.state_id, receipt.snapshot
    if named is None or now is None:
        return None
    if receipt.reason is Reason.STALE and generation_of(named) is None:
        return f"That is no state id. Give the whole of one, such as {now.state_id}."
    if receipt.reason is Reason.NOT_LEGAL and receipt.submission.action is None:
        return with_the_cause(message, now, action)
    return None


def with_the_cause(message: str, snapshot: GameSnapshot, action: str) -> str:
    """Add why the action is not on offer."""
    from game_mod.protocol.text.refusals import why_not  # Ordinary play never pays for it.

    return f"{message} {why_not(to_state(snapshot, False), action) or ''}".rstrip()


def status_of(receipt: GameReceipt) -> int:
    """The HTTP status of the request that began the operation."""
    if receipt.reason:
        return status_for(receipt.reason)
    return 200 if receipt.is_final else 202
