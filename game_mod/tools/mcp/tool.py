"""What a tool is, and the steps that several tools share."""

import inspect
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import mcp_types as types
from pydantic import BaseModel

from game_mod.client import calls, scripts
from game_mod.client.errors import GameError
from game_mod.protocol.messages import Outcome, State
from game_mod.protocol.routes import Endpoint
from game_mod.tools.mcp import messages, results, schemas
from game_mod.tools.mcp.lease_session import LeaseSession

# This is longer than the mod's default deadline for an action, and within the minute that MCP
# clients allow a call.
ACT_SECONDS = 25.0
# After waiting this long for a decision, a tool returns the state even though it has no actions.
_DECISION_SECONDS = 10.0

_Run = Callable[[LeaseSession, Any], Awaitable[types.CallToolResult]]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    run: _Run
    takes: type[BaseModel]
    gives: type[messages.Result] | None
    route: Endpoint | None
    """The route of the direct API that the tool uses, or None if the tool needs no game."""
    applies: Callable[[LeaseSession], bool]
    """Where a tool does not apply, it is neither listed nor reported as missing."""

    def describe(self) -> types.Tool:
        return types.Tool(
            name=self.name,
            description=self.description,
            input_schema=schemas.of_arguments(self.takes),
            output_schema=schemas.of_result(self.gives) if self.gives else None,
            annotations=types.ToolAnnotations(
                read_only_hint=not (self.route and self.route.role == "command"),
                open_world_hint=bool(self.route and self.route.uses_network),
            ),
        )

    def why_missing(self, session: LeaseSession) -> str | None:
        """Return why the session cannot use this tool, or None if it can.

        An absent game removes no tool, because many clients list the tools only once.
        """
        if self.route is None:
            return None
        if self.route.needs_lease and not session.may_play:
            return "this caller has read scope, and it needs play scope"
        return session.game.unsupported.get(self.route.path) if session.game else None


def tool(
    route: Endpoint | None,
    gives: type[messages.Result] | None,
    applies: Callable[[LeaseSession], bool] = lambda _: True,
    **figures: float,
) -> Callable[[_Run], Tool]:
    """Make a tool of a function, which gives it its name and the model of its arguments.

    The function's docstring is what a model reads, with `figures` filled in.
    """

    def declare(run: _Run) -> Tool:
        description = " ".join((run.__doc__ or "").split()).format(**figures)
        _, arguments = inspect.signature(run).parameters.values()
        name = run.__name__.removeprefix("_")
        return Tool(name, description, run, arguments.annotation, gives, route, applies)

    return declare


def declared_in(module: dict[str, Any]) -> dict[str, Tool]:
    """Return the tools among a module's globals by name, in the order of their declaration."""
    return {one.name: one for one in module.values() if isinstance(one, Tool)}


async def decision(session: LeaseSession) -> State:
    try:
        return await session.follow(calls.decision(timeout=_DECISION_SECONDS))
    except GameError as error:
        if error.state is None:
            raise
        return error.state


async def run_command(
    session: LeaseSession,
    route: Endpoint,
    body: dict[str, Any],
    view: str,
    on: str | None = None,
    if_settled: messages.Turn | None = None,
) -> types.CallToolResult:
    """Run a command. Whether it succeeds or fails, return the next choices in the same result."""
    if session.untold.is_coop:
        # The action would wipe the log of what allies did while the agent was thinking.
        with suppress(GameError):
            session.untold.note(await session.follow(calls.state()))
    state: State | None
    outcome: Outcome | None
    try:
        outcome = await session.follow(scripts.settle(route, body, ACT_SECONDS, on=on))
        state, ending = outcome.state, if_settled or messages.Turn(status="settled")
        may_get_choices = outcome.state.observation.party is not None
    except GameError as error:
        state, ending, outcome = error.state, results.ending_of(error), error.outcome
        may_get_choices = ending.status != "running"
    if may_get_choices and not (state and state.actions):
        with suppress(GameError):
            state = await decision(session)
    return results.turn(session, state, view, ending, outcome)
