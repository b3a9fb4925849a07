"""The tools for co-op. Each is listed only where it applies."""

from operator import attrgetter

import mcp_types as types

from game_mod.client.coop import next_decision
from game_mod.protocol import routes
from game_mod.protocol.printable import one_to_a_line
from game_mod.tools.mcp import messages, results
from game_mod.tools.mcp.lease_session import LeaseSession
from game_mod.tools.mcp.tool import declared_in, run_command, tool

# Allies can think for minutes. This is as long as a call can safely take.
_ALLY_SECONDS = 45.0
_IF_ASKED_FOR = attrgetter("offers_coop")


@tool(routes.HOST, messages.Turn, applies=_IF_ASKED_FOR)
async def _host_coop(session: LeaseSession, arguments: messages.HostCoop) -> types.CallToolResult:
    """Open a co-op lobby from the main menu. This opens a port of the user's machine to the
    network, so do it only if the user asks. In the lobby, act: choose a character, wait until all
    have joined, and get ready. The run starts when all are ready.
    """
    body = arguments.model_dump(exclude={"view"})
    return await run_command(session, routes.HOST, body, arguments.view)


@tool(routes.JOIN, messages.Turn, applies=_IF_ASKED_FOR)
async def _join_coop(session: LeaseSession, arguments: messages.JoinCoop) -> types.CallToolResult:
    """Join a co-op lobby from the main menu. Then act: choose a character, and get ready. After a
    lost connection, the host must leave and host the saved run before you can rejoin.
    """
    where = arguments.model_dump(exclude={"view", "rejoin"})
    route = routes.REJOIN if arguments.rejoin else routes.JOIN
    return await run_command(session, route, where, arguments.view)


@tool(routes.LEAVE, messages.Turn, applies=_IF_ASKED_FOR)
async def _leave_coop(
    session: LeaseSession, arguments: messages.ViewChoice
) -> types.CallToolResult:
    """Leave the co-op lobby or run. If you are the host, everybody leaves."""
    return await run_command(session, routes.LEAVE, {}, arguments.view)


@tool(routes.STATE, messages.Turn, applies=_IF_ASKED_FOR, seconds=_ALLY_SECONDS)
async def _wait(session: LeaseSession, arguments: messages.Wait) -> types.CallToolResult:
    """Wait up to {seconds:g} s for your next decision in co-op, and get what the other players did.
    Call it again while there are no actions. All play at once; ending the turn, the map, shared
    events and chests are votes. The unlisted actions undo_end_turn and unready take a vote back.
    """
    state = await session.follow(next_decision(arguments.state_id, _ALLY_SECONDS))
    return results.turn(session, state, arguments.view, messages.Turn(), since=arguments.state_id)


@tool(None, messages.Reports, applies=lambda session: bool(session.game and session.game.roster))
async def _coop_synchronization(
    session: LeaseSession, _: messages.NoArguments
) -> types.CallToolResult:
    """Whether the co-op players' latest reports to the gateway agree, and who is missing. It does
    not ask the game.
    """
    view = await session.read_synchronization()
    now = view.synchronization
    lines = [
        f"Status: {now.status}. All last reported generation {now.generation}.",
        f"Players: {', '.join(f'{one.peer_id} ({one.role})' for one in view.players)}",
        f"Missing: {', '.join(now.missing_peers) or 'none'}",
    ]
    reports = messages.Reports(players=view.players, synchronization=now)
    return results.result(reports, one_to_a_line(lines))


COOP_TOOLS = declared_in(globals())
