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
# An agent that wins with draws that it has seen must be able to tell the user so.
_SAME_FUTURE = (
    "Draws and dice will repeat, so you may know what a player could not. Say so with your result."
)
_RESHUFFLED = "Draws and dice are those of reshuffle {}. They repeat only with that number."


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


@tool(routes.RESTORE, messages.Restored, applies=_IF_ASKED_FOR)
async def _restore(session: LeaseSession, arguments: messages.GoBack) -> types.CallToolResult:
    """Go to a decision that you kept, even after a defeat. The present position is lost unless you
    have kept it too. The same actions then lead to the same results as before, so you know what is
    hidden. To try again fairly, give a `reshuffle` that you have not used.
    """
    if (point := session.checkpoints.get(arguments.checkpoint)) is None:
        remedy = f"Give a name that checkpoint returned. The latest {_MOST_KEPT} are kept."
        raise refusal(404, "no_such_checkpoint", "No checkpoint has that name.", remedy)
    body = arguments.model_dump(include={"reshuffle", "note"}) | {"checkpoint": point.model_dump()}
    view = "full" if arguments.view == "text" else arguments.view
    future = (
        _SAME_FUTURE if arguments.reshuffle is None else _RESHUFFLED.format(arguments.reshuffle)
    )
    restored = messages.Restored(status="settled", future=future)
    return await run_command(session, routes.RESTORE, body, view, if_settled=restored)


CHECKPOINT_TOOLS = declared_in(globals())
