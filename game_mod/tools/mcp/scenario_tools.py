"""The tool that sets a run up. It is listed only if the user asks for it."""

from operator import attrgetter

import mcp_types as types

from game_mod.protocol import routes
from game_mod.tools.mcp import messages
from game_mod.tools.mcp.lease_session import LeaseSession
from game_mod.tools.mcp.tool import declared_in, run_command, tool


@tool(routes.SCENARIO, messages.Turn, applies=attrgetter("offers_scenarios"))
async def _start_scenario(
    session: LeaseSession, arguments: messages.StartScenario
) -> types.CallToolResult:
    """Start a run with the deck and belongings that you give, in one encounter, event or room. Name
    things as lookup does, which also has the kinds encounter and event. The present run is lost.
    """
    view = "full" if arguments.view == "text" else arguments.view
    return await run_command(session, routes.SCENARIO, arguments.model_dump(exclude={"view"}), view)


SCENARIO_TOOLS = declared_in(globals())
