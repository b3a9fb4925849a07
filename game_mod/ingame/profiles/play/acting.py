"""The routes that take, follow or cancel an action, and the routes that bind or release a lease."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import unquote

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.outcomes import ASK_THE_PERSON, has_a_persons_run
from game_mod.ingame.profiles.play import encode, planning
from game_mod.ingame.service import (
    PLAN_PROFILE,
    Action,
    GameReceipt,
    Progress,
    Reason,
    Stage,
    Submission,
    generation_of,
    plan_wording,
)
from game_mod.protocol import messages
from game_mod.protocol.errors import Problem, ProblemError, Touched, refusal
from game_mod.protocol.http import Reply, json_reply
from game_mod.protocol.ids import MAX_INTEGER
from game_mod.protocol.lease import optional_lease, require_lease
from game_mod.protocol.messages import ViewQuery
from game_mod.protocol.model import Ending, Event, Kind, MainMenu, Observation, RunSetup

Explain = Callable[[Observation], None]
"""Raises an error that explains, more exactly than "not on offer", why the action was refused."""

_OF_SEVERAL_STEPS: dict[str, str] = {Kind.RESTORE: "restore", Kind.START_SCENARIO: "scenario"}


async def act(call: Call, query: ViewQuery, body: messages.Act) -> Reply:
    submission = on_state(body.state_id, _listed(call, body.action), body.action)
    return await submit(call, query, body, submission)


async def plan(call: Call, query: ViewQuery, body: messages.Plan) -> Reply:
    everything, lease = encode.offers_all(call.request), optional_lease(call.request.headers)
    first = replace(
        on_state(body.state_id, _listed(call, body.actions[0])),
        wording=plan_wording(body.actions, body.forced),
        profile=PLAN_PROFILE,
        note=body.note or None,
    )
    call.service.allow(body.timeout)
    progress = await call.service.plan(lease, body.operation_id or new_id(), first)
    progress.steps[0] = (_as_first_try(progress.steps[0][0], body), False)
    return await _reply_of_plan(call, query, progress, everything)


async def start_run(
    default: RunSetup, call: Call, query: ViewQuery, body: messages.StartRun
) -> Reply:
    given = body.model_dump(include=set(RunSetup.model_fields), exclude_none=True)
    setup, named = default.model_copy(update=given), Action(Kind.START_RUN, body.character.upper())
    action = replace(_listed(call, named.id, same=str.upper) or named, options={"setup": setup})

    def explain(seen: Observation) -> None:
        menu = seen.screen
        if isinstance(menu, Ending):
            remedy = "Take the first listed action until the main menu is back."
            raise refusal(409, "run_exists", "A run has ended, and is still shown.", remedy)
        if seen.run or (isinstance(menu, MainMenu) and menu.has_save):
            remedy = f"Play it to its end, or give it up with the action {Kind.ABANDON_RUN}."
            if has_a_persons_run(call.service.latest):
                remedy = ASK_THE_PERSON
            raise refusal(409, "run_exists", "A run is under way or saved.", remedy)
        if isinstance(menu, MainMenu):
            _check_unlocked(menu, body.character.upper(), setup.ascension, default.ascension)
            known = [act for place in menu.acts or () for act in place]
            if setup.seed and known and not {*(setup.acts or ())} <= {*known}:
                remedy = f"Choose among {', '.join(known)}."
                raise refusal(409, Reason.DECLINED, "The game has no such act.", remedy)
        if isinstance(menu, Event):
            cause = f"The game shows {menu.id}, and not its main menu."
            raise refusal(409, Reason.NOT_LEGAL, cause, "Read the state, and answer that first.")

    submission = on_state(body.state_id, action, named.id, given)
    return await submit(call, query, body, submission, explain)


def _check_unlocked(menu: MainMenu, character: str, asked: int, in_settings: int) -> None:
    if character not in map(str.upper, menu.characters):
        cause = "The game has no such character, or this profile has not unlocked it."
        remedy = f"Choose one of {', '.join(menu.characters)}."
        raise refusal(409, "unknown_character", cause, remedy)
    highest = {name.upper(): level for name, level in (menu.ascensions or {}).items()}
    if max(asked, in_settings) > (most := highest.get(character, messages.MOST_ASCENSION)):
        where = "Set `ascension` in the mod's settings to" if in_settings > most else "Ask for"
        cause = f"This profile has not unlocked that ascension for {character}."
        raise refusal(409, "ascension_locked", cause, f"{where} {most} or lower.")


async def abandon_run(call: Call, query: ViewQuery, body: messages.AbandonRun) -> Reply:
    def explain(seen: Observation) -> None:
        if isinstance(seen.screen, MainMenu) and not seen.screen.has_save:
            remedy = f"Start one with POST {messages.PREFIX}run."
            raise refusal(409, "no_run", "No run is under way or saved.", remedy)

    submission = on_state(body.state_id, Action(Kind.ABANDON_RUN), Kind.ABANDON_RUN)
    return await submit(call, query, body, submission, explain)


async def follow(call: Call, query: messages.OperationQuery) -> Reply:
    everything, lease = encode.offers_all(call.request), optional_lease(call.request.headers)
    call.service.allow(query.timeout)
    if progress := await call.service.find_plan(lease, unquote(call.id)):
        return await _reply_of_plan(call, query, progress, everything)
    receipt = await call.service.find(lease, unquote(call.id), query.timeout)
    if receipt is None:
        raise _not_found()
    return await _reply(call, query, receipt, everything, 200 if receipt.is_final else 202)


async def cancel(call: Call, query: ViewQuery) -> Reply:
    everything, lease = encode.offers_all(call.request), optional_lease(call.request.headers)
    receipt = call.service.cancel(lease, unquote(call.id))
    if receipt is None:
        raise _not_found()
    if receipt.may_have_acted:
        touched: Touched = "yes" if receipt.stage is Stage.SETTLED else "maybe"
        cause = "The action has started, and cannot be taken back."
        if receipt.submission.profile == PLAN_PROFILE:
            cause = "The plan has started. It takes no step after the one that is running."
        elif (action := receipt.submission.action) and action.kind in _OF_SEVERAL_STEPS:
            what = _OF_SEVERAL_STEPS[action.kind]
            cause = f"The {what} has started. It takes no step after the one that is running."
        remedy = "Wait for its outcome with GET on the same path."
        raise ProblemError("already_started", cause, remedy, 409, touched)
    return await _reply(call, query, receipt, everything, 200)


async def bind(call: Call) -> Reply:
    call.service.bind(lease := require_lease(call.request.headers))
    return json_reply(200, messages.Bound(epoch=lease.epoch))


async def release(call: Call) -> Reply:
    was_bound = call.service.release(optional_lease(call.request.headers))
    return json_reply(200, messages.Released(released=was_bound))


def _not_found() -> ProblemError:
    remedy = "Send the action again with the same id and state. It cannot run twice."
    # The request may still be on its way, or its receipt may be older than the journal keeps.
    cause = "No operation with that id is known."
    return ProblemError("operation_not_found", cause, remedy, 404, "maybe")


def _listed(call: Call, action_id: str, same: Callable[[str], str] = str) -> Action | None:
    """Find an action in the latest state. A request that names an older state is stale anyway.

    One that is forbidden, or for which the game lacks members, is passed on to be refused so.
    """
    latest, kind = call.service.latest, action_id.partition("/")[0]
    if latest is None:
        return None
    lacking = Action(kind) if kind in latest.lacking else None
    known = (*latest.actions, *latest.forbidden)
    return next((one for one in known if same(one.id) == same(action_id)), lacking)


def on_state(state_id: str | None, action: Action | None, *wording: object) -> Submission:
    """Build the submission. Without a state id, it is for whichever decision comes next."""
    words = encode.to_wording(*wording)
    if state_id is None:
        return Submission.for_next_decision(action, words, encode.PROFILE)
    # An id that no boot can have made gets a generation that is never current, so it is stale.
    generation = generation_of(state_id) or MAX_INTEGER
    return Submission(generation, state_id, action, words, encode.PROFILE)


def new_id() -> str:
    return f"op-{secrets.token_hex(8)}"


def _as_first_try(receipt: GameReceipt, body: messages.Command) -> GameReceipt:
    """If we generated the id just now, no earlier attempt can have used it."""
    if receipt.reason is Reason.FORGOTTEN and not body.operation_id:
        return replace(receipt, stage=Stage.REJECTED, reason=Reason.STALE)
    return receipt


async def submit(
    call: Call,
    query: ViewQuery,
    body: messages.Command,
    submission: Submission,
    explain: Explain | None = None,
) -> Reply:
    # The headers are checked before acting, since a refusal afterwards would hide the outcome.
    everything, lease = encode.offers_all(call.request), optional_lease(call.request.headers)
    call.service.allow(body.timeout)
    if body.note:
        submission = replace(submission, note=body.note)
    if isinstance(body, messages.DeferredCommand):
        submission = replace(submission, since=body.since)
    receipt = await call.service.act(lease, body.operation_id or new_id(), submission)
    receipt = _as_first_try(receipt, body)
    was_refused = receipt.stage is Stage.REJECTED or receipt.reason is Reason.EXPIRED
    was_refused &= receipt.reason is not Reason.LACKING  # That refusal explains itself.
    problem = None
    if explain and submission.waits_for_decision and was_refused and receipt.snapshot:
        try:
            explain(receipt.snapshot.observation)
        except ProblemError as error:
            # An error with the same code as the receipt only improves the outcome's wording.
            if error.code != receipt.reason:
                raise
            problem = error.problem
    return await _reply(call, query, receipt, everything, encode.status_of(receipt), problem)


async def _reply(
    call: Call,
    query: ViewQuery,
    receipt: GameReceipt,
    everything: bool,
    status: int,
    problem: Problem | None = None,
) -> Reply:
    snapshot = receipt.snapshot if receipt.stage is Stage.SETTLED else None
    if receipt.reason:
        snapshot = await call.service.read_anyway()
    outcome, known = encode.to_outcome(receipt, problem), encode.known_to(call.request, receipt)
    return encode.outcome_reply(status, outcome, snapshot, everything, query.view, known)


async def _reply_of_plan(
    call: Call, query: ViewQuery, progress: Progress, everything: bool
) -> Reply:
    outcome, last = planning.to_outcome(progress)
    if not progress.is_over:
        return encode.outcome_reply(202, outcome, None, everything, query.view)
    # A settled plan has the state in which it ended, even if its last step was refused.
    snapshot = await call.service.read_anyway() if outcome.error else last.snapshot
    status = encode.status_of(last) if outcome.error and call.request.method == "POST" else 200
    known = encode.known_to(call.request, progress.steps[0][0])
    return encode.outcome_reply(status, outcome, snapshot, everything, query.view, known)
