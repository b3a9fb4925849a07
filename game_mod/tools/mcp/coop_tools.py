"""The tools for co-op. Each is listed only where it applies."""

from operator import attrgetter

import mcp_types as types

from game_mod.client.coop import next_decision
from game_mod.client.scripts import settle
from game_mod.protocol import routes
from game_mod.tools.mcp import messages, results
from game_mod.tools.mcp.lease_session import LeaseSession
from game_mod.tools.mcp.tool import ACT_SECONDS, Tool, run_command

# Allies can think for minutes. This is as long as a call can safely take.
_ALLY_SECONDS = 45.0


async def _host(session: LeaseSession, arguments: messages.HostCoop) -> types.CallToolResult:
    script = settle(routes.HOST, arguments.model_dump(exclude={"view"}), ACT_SECONDS)
    return await run_command(session, script, arguments.view)


async def _join(session: LeaseSession, arguments: messages.JoinCoop) -> types.CallToolResult:
    where = arguments.model_dump(exclude={"view", "rejoin"})
    script = settle(routes.REJOIN if arguments.rejoin else routes.JOIN, where, ACT_SECONDS)
    return await run_command(session, script, arguments.view)


async def _leave(session: LeaseSession, arguments: messages.ViewChoice) -> types.CallToolResult:
    return await run_command(session, settle(routes.LEAVE, {}, ACT_SECONDS), arguments.view)


async def _wait(session: LeaseSession, arguments: messages.Wait) -> types.CallToolResult:
    state = await session.follow(next_decision(arguments.state_id, _ALLY_SECONDS))
    return results.turn(session, state, arguments.view, messages.Turn(), since=arguments.state_id)


async def _synchronization(session: LeaseSession, _: messages.NoArguments) -> types.CallToolResult:
    view = await session.read_synchronization()
    return results.result(
        messages.Reports(players=view.players, synchronization=view.synchronization)
    )


_IF_ASKED_FOR = attrgetter("offers_coop")
COOP_TOOLS = (
    Tool(
        "host_coop",
        "Open a co-op lobby from the main menu. This opens a port of the user's machine to the "
        "network, so do it only if the user asks. In the lobby, act: choose a character, wait "
        "until all have joined, and get ready. The run starts when all are ready.",
        _host,
        messages.HostCoop,
        messages.Turn,
        routes.HOST,
        applies=_IF_ASKED_FOR,
    ),
    Tool(
        "join_coop",
        "Join a co-op lobby from the main menu. Then act: choose a character, and get ready. After "
        "a lost connection, the host must leave and host the saved run before you can rejoin.",
        _join,
        messages.JoinCoop,
        messages.Turn,
        routes.JOIN,
        applies=_IF_ASKED_FOR,
    ),
    Tool(
        "leave_coop",
        "Leave the co-op lobby or run. If you are the host, everybody leaves.",
        _leave,
        messages.ViewChoice,
        messages.Turn,
        routes.LEAVE,
        applies=_IF_ASKED_FOR,
    ),
    Tool(
        "wait",
        f"Wait up to {_ALLY_SECONDS:g} s for your next decision in co-op, and get what the other "
        "players did. Call it again while there are no actions. All play at once; ending the turn, "
        "the map, shared events and chests are votes. The unlisted actions undo_end_turn and "
        "unready take a vote back.",
        _wait,
        messages.Wait,
        messages.Turn,
        routes.STATE,
        applies=_IF_ASKED_FOR,
    ),
    Tool(
        "coop_synchronization",
        "Whether the co-op players' latest reports to the gateway agree, and who is missing. It "
        "does not ask the game.",
        _synchronization,
        messages.NoArguments,
        messages.Reports,
        None,
        applies=lambda session: bool(session.game and session.game.roster),
    ),
)
