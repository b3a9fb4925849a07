"""Builds each tool result as both text and data, because clients show a model one or the other."""

import base64

import mcp_types as types

from game_mod.client.errors import GameError, StillRunningError
from game_mod.protocol.errors import Problem
from game_mod.protocol.messages import Outcome, State
from game_mod.protocol.printable import quoted
from game_mod.protocol.text.decision import decision_of
from game_mod.protocol.text.log import show_log
from game_mod.protocol.text.outcome import show_problem, show_steps
from game_mod.protocol.text.sections import Section
from game_mod.protocol.text.view import heading
from game_mod.tools.mcp import json_view
from game_mod.tools.mcp.lease_session import LeaseSession
from game_mod.tools.mcp.messages import Restored, Result, Turn
from game_mod.tools.mcp.pictures import shrink


def result(data: Result, words: str | None = None) -> types.CallToolResult:
    """Build a result whose text is `words`. For the JSON view, it is the data."""
    words = data.model_dump_json(exclude_defaults=True) if words is None else words
    return types.CallToolResult(
        content=[types.TextContent(text=words)],
        structured_content=data.model_dump(mode="json", exclude_defaults=True),
        is_error=data.error is not None,
    )


def failure(problem: Problem) -> types.CallToolResult:
    return result(Result(error=problem), show_problem(problem))


def picture(png: bytes) -> types.CallToolResult:
    data, media_type = shrink(png)
    image = types.ImageContent(data=base64.b64encode(data).decode(), mime_type=media_type)
    return types.CallToolResult(content=[image])


def turn(
    session: LeaseSession,
    state: State | None,
    view: str,
    ending: Turn,
    outcome: Outcome | None = None,
    since: str | None = None,
) -> types.CallToolResult:
    """Build a result that shows a state. `ending` says how the action ended, if there was one.

    The text has only what has changed since the state `since`, or the state that a settled
    `outcome` acted on.
    """
    lines = [str(ending.status)] if ending.status else []
    lines += [show_problem(ending.error)] if ending.error else []
    lines += [ending.future] if isinstance(ending, Restored) and ending.future else []
    words = "".join(f"{line}\n" for line in lines)
    log = session.untold.take(outcome, state)
    happened = show_log(log)
    in_words = {"log": (), "happened": happened or None}
    told = {"log": log} if view == "json" else in_words
    ending = ending.model_copy(update=told)
    if outcome:
        words += show_steps(outcome)
        ending = ending.model_copy(update={"steps": outcome.steps, "stopped": outcome.stopped})
    if state is None:
        return result(ending, words + happened)
    seen: dict[str, object] = {
        "state_id": state.state_id,
        "screen": state.screen,
        "controls": "person" if state.controls == "person" else None,
        "waiting_for": party.waiting_for if (party := state.observation.party) else (),
        "actions": tuple(action.id for action in state.actions),
    }
    if view == "json":
        data = seen | {"state": state.model_dump(mode="json")}
        if fitted := json_view.fitted(ending.model_copy(update=data)):
            return result(fitted)
        seen |= in_words | {"left_out": ("state and log (see situation and happened)",)}
        words += "The state is too long for the JSON view.\n"
    if outcome and outcome.status == "settled":
        since = outcome.acted_on
    if view != "text" or session.tells_everything:
        since = None
    sections, last_line = decision_of(state)
    run, fight = state.observation.run, state.observation.fight
    where = (run and run.act, run and run.floor) if fight else None
    news = session.text_changes.tell(state.state_id, sections, since, where)
    situation = session.data_changes.tell(state.state_id, _bare(sections), since, where)
    words += heading(state) + happened + news + last_line
    if party and not party.troubles and party.may_act and not state.actions:
        whom = ", ".join(map(quoted, party.waiting_for)) or "the other players"
        words += f"The game waits for {whom}. Call {'wait' if session.offers_coop else 'state'}.\n"
    return result(ending.model_copy(update=seen | {"situation": situation}), words)


def _bare(sections: list[Section]) -> list[Section]:
    """The data has the actions under a key of their own, so its lines begin with plain ids."""
    return [
        section._replace(items=[item._replace(action=None) for item in section.items])
        for section in sections
    ]


def ending_of(error: GameError, *, was_looked_up: bool = False) -> Turn:
    if error.touched == "no":
        return Turn(status="rejected", error=error.problem)
    id, is_running = error.operation_id, isinstance(error, StillRunningError)
    remedy = f"Do not repeat it. Call operation_status with operation_id {id}."
    if was_looked_up and not is_running:
        remedy = "Do not assume that it failed. See in the state what happened, and go on from it."
    return Turn(
        status="running" if is_running else "unknown",
        operation_id=id,
        error=error.problem.model_copy(update={"remedy": remedy}),
    )
