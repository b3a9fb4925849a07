"""The tools that go back to an earlier decision. They are listed only if the user asks for them."""

from operator import attrgetter

import mcp_types as types

from game_mod.client import checkpoints
from game_mod.protocol import routes
from game_mod.protocol.errors import refusal
from game_mod.tools.mcp import messages, results
from game_mod.tools.mcp.lease_session import LeaseSession
from game_mod.tools.mcp.tool import declared_in, run_command, tool

# This is several for each floor of a run, and a few megabytes.
_MOST_KEPT = 256
_IF_ASKED_FOR = attrgetter("offers_checkpoints")


@tool(routes.CHECKPOINT, messages.Kept, applies=_IF_ASKED_FOR)
async def _checkpoint(session: LeaseSession, _: messages.NoArguments) -> types.CallToolResult:
    """Keep the present decision of a single-player run, and get a name to restore it by. It does
    not change the game.
    """
    # The checkpoint stays here, since it is long and would show a model what will be drawn.
    point, kept = await session.follow(checkpoints.checkpoint()), session.checkpoints
    name = f"floor-{point.floor}-{point.checksum[:8]}"
    kept.pop(name, None)
    kept[name] = point
    if len(kept) > _MOST_KEPT:
        del kept[next(iter(kept))]
    return results.result(messages.Kept(checkpoint=name), f"checkpoint {name}\n")


@tool(routes.RESTORE, messages.Turn, applies=_IF_ASKED_FOR)
async def _restore(session: LeaseSession, arguments: messages.GoBack) -> types.CallToolResult:
    """Go to a decision that you kept, even after a defeat. The present position is lost unless you
    have kept it too. The same actions then lead to the same results as before.
    """
    if (point := session.checkpoints.get(arguments.checkpoint)) is None:
        remedy = f"Give a name that checkpoint returned. The latest {_MOST_KEPT} are kept."
        raise refusal(404, "no_such_checkpoint", "No checkpoint has that name.", remedy)
    body = {"checkpoint": point.model_dump(), "note": arguments.note}
    view = "full" if arguments.view == "text" else arguments.view
    return await run_command(session, routes.RESTORE, body, view)


CHECKPOINT_TOOLS = declared_in(globals())
