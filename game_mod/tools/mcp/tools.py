"""The tools, and which of them a session can use."""

from contextlib import suppress
from typing import Any

import anyio
import mcp_types as types

from game_mod.client import calls, scripts
from game_mod.client.errors import GameError, RefusedError, problem
from game_mod.protocol import routes
from game_mod.protocol.errors import refusal
from game_mod.protocol.messages import Outcome
from game_mod.protocol.parsing import parse_fields
from game_mod.protocol.printable import one_to_a_line
from game_mod.protocol.text.entries import show_lookup
from game_mod.protocol.text.outcome import show_problem
from game_mod.protocol.text.paths import show_paths
from game_mod.protocol.text.phrases import aside
from game_mod.protocol.text.view import show_cards, show_map
from game_mod.tools.mcp import messages, results, schemas
from game_mod.tools.mcp.checkpoint_tools import CHECKPOINT_TOOLS
from game_mod.tools.mcp.coop_tools import COOP_TOOLS
from game_mod.tools.mcp.lease_session import LeaseSession
from game_mod.tools.mcp.scenario_tools import SCENARIO_TOOLS
from game_mod.tools.mcp.tool import ACT_SECONDS, Tool, decision, declared_in, run_command, tool

_PAGE = 20


def applicable(session: LeaseSession) -> dict[str, Tool]:
    return {name: one for name, one in EVERY_TOOL.items() if one.applies(session)}


async def call(session: LeaseSession, called: Tool, given: dict[str, Any]) -> types.CallToolResult:
    """Run a tool. Raises `ProblemError` for wrong arguments, and `GameError` if it cannot begin."""
    arguments = parse_fields(called.takes, schemas.as_meant(called.takes, given), "call")
    try:
        if called.route:
            await session.wait_for_game()
            if reason := called.why_missing(session):
                message = f"{called.name} is not available: {reason}."
                raise RefusedError(problem("tool_unavailable", message, "Call capabilities."))
            await session.take_lease()
    except GameError as error:
        if not isinstance(arguments, messages.OperationStatus):
            raise
        # This call did not touch the game, but a model would take "not touched" to describe the
        # action that it asked about.
        raise GameError(error.problem.model_copy(update={"touched": "maybe"})) from None
    return await called.run(session, arguments)


@tool(routes.STATE, messages.Turn)
async def _state(session: LeaseSession, arguments: messages.ViewChoice) -> types.CallToolResult:
    """What the player sees now, with the state's id and its legal actions. It waits a little if the
    game is busy. Call it to begin; after that, act gives you each next state.
    """
    return results.turn(session, await decision(session), arguments.view, messages.Turn())


@tool(routes.ACT, messages.Turn)
async def _act(session: LeaseSession, arguments: messages.Act) -> types.CallToolResult:
    """Take a listed action, or several, and get what has changed and the next choices. `settled`:
    it was done. `rejected`: nothing happened, so choose again from the state in the result.
    `unknown` or `running`: it may have happened, so do not repeat it. The unlisted action
    abandon_run gives up the run for good; take it only if the user asks. Also unlisted: resume ends
    a pause, and press/ID presses a button of a screen that the mod does not know.
    """
    if bool(arguments.action) == bool(arguments.actions):
        raise refusal(
            400,
            "invalid_request",
            "The call has no action, or has both `action` and `actions`.",
            "Give one of the two.",
        )
    if arguments.action and not arguments.forced:
        route, body = routes.ACT, arguments.model_dump(include={"action", "note"})
    else:
        route, body = routes.PLAN, arguments.model_dump(include={"forced", "note"})
        body["actions"] = arguments.actions or [arguments.action]
    return await run_command(session, route, body, arguments.view, on=arguments.state_id)


@tool(routes.START_RUN, messages.Turn)
async def _start_run(session: LeaseSession, arguments: messages.StartRun) -> types.CallToolResult:
    """Start a run from the main menu, and get its first decision. It ends as act does, and is
    refused while another run is under way or saved.
    """
    body = arguments.model_dump(exclude={"view"})
    return await run_command(session, routes.START_RUN, body, arguments.view)


@tool(routes.MAP, messages.MapResult)
async def _map(session: LeaseSession, arguments: messages.ViewChoice) -> types.CallToolResult:
    """What lies ahead in this act, from any screen. `full` adds the rooms out of reach."""
    act_map = await session.follow(calls.map())
    if arguments.view == "json":
        return results.result(messages.MapResult(map=act_map))
    words = show_map(act_map) if arguments.view == "full" else show_paths(act_map)
    return results.result(messages.MapResult(text=words), words)


@tool(routes.STATE, messages.Cards)
async def _cards(session: LeaseSession, _: messages.NoArguments) -> types.CallToolResult:
    """The text of every card in your deck and piles."""
    await decision(session)
    words = show_cards((await session.follow(calls.state(live=True))).observation)
    return results.result(messages.Cards(text=words), words)


@tool(routes.LOOKUP, messages.Found, page=_PAGE)
async def _lookup(session: LeaseSession, arguments: messages.Lookup) -> types.CallToolResult:
    """Search definitions, such as cards and their upgrades, {page} to a page, names first."""
    page = await session.follow(
        calls.lookup(arguments.words, kind=arguments.kind, offset=arguments.offset, limit=_PAGE)
    )
    return results.result(messages.Found(**dict(page)), show_lookup(page))


@tool(routes.SCREENSHOT, None)
async def _screenshot(session: LeaseSession, _: messages.NoArguments) -> types.CallToolResult:
    """A picture of the game's window. The state is enough to play from, and much smaller."""
    png = await session.follow(calls.screenshot())
    return await anyio.to_thread.run_sync(results.picture, png)


@tool(routes.OPERATION, messages.Turn)
async def _operation_status(
    session: LeaseSession, arguments: messages.OperationStatus
) -> types.CallToolResult:
    """Find out what became of an action that ended `unknown` or `running`, and get the current
    decision. It never acts.
    """
    try:
        outcome: Outcome | None = await session.follow(
            scripts.follow(arguments.operation_id, ACT_SECONDS)
        )
        ending = messages.Turn(status="settled")
    except GameError as error:
        ending, outcome = results.ending_of(error, was_looked_up=True), error.outcome
    # Read the current state, because the state in the receipt may be long out of date.
    state = None
    with suppress(GameError):
        state = await decision(session) if ending.status != "running" else None
    view = "json" if arguments.view == "json" else "full"
    return results.turn(session, state, view, ending, outcome)


@tool(None, messages.Capabilities)
async def _capabilities(session: LeaseSession, _: messages.NoArguments) -> types.CallToolResult:
    """Whether the game is ready, which tools you have, and why any other is missing."""
    await session.fetch_games()
    tools = applicable(session)
    missing = {name: why for name, one in tools.items() if (why := one.why_missing(session))}
    usable, game = tuple(name for name in tools if name not in missing), session.game
    found = messages.Capabilities(
        scope="play" if session.may_play else "read",
        game=game,
        tools=usable,
        missing=missing,
        error=None if game else session.no_game().problem,
    )
    lines = [show_problem(found.error)] if found.error else []
    if game:
        facts = aside(game.game_version, game.reason, game.holder and f"held by {game.holder}")
        lines.append(f"Game {game.id}: {game.status}{facts}")
    lines.append(f"Tools, with {found.scope} scope: {', '.join(usable)}")
    lines += (f"No {name}: {why}" for name, why in missing.items())
    return results.result(found, one_to_a_line(lines))


TOOLS = declared_in(globals())
"""The tools that apply everywhere."""
EVERY_TOOL = TOOLS | COOP_TOOLS | CHECKPOINT_TOOLS | SCENARIO_TOOLS
