"""The routes that host, join and leave a co-op game. All else in co-op is an ordinary action."""

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.play.acting import on_state, submit
from game_mod.ingame.service import Action, Reason
from game_mod.protocol import messages
from game_mod.protocol.errors import refusal
from game_mod.protocol.http import Reply
from game_mod.protocol.messages import ViewQuery
from game_mod.protocol.model import GAME_PORT, HostSetup, JoinSetup, Kind, MainMenu, Observation

_THIS_MACHINE = JoinSetup(address="127.0.0.1", port=GAME_PORT)


async def host(call: Call, query: ViewQuery, body: messages.HostRun) -> Reply:
    given = body.model_dump(include=set(HostSetup.model_fields))
    action = Action(Kind.HOST, options={"setup": HostSetup(**given)})

    def explain(seen: Observation) -> None:
        has_save = isinstance(seen.screen, MainMenu) and seen.screen.has_coop_save
        _require_the_menu(seen)
        if has_save and not (body.saved or body.overwrite):
            remedy = (
                "Continue it with `saved`, or give it up with `overwrite`. If it is a person's,"
                " they must first set `change_user_data` to true in the mod's settings."
            )
            raise refusal(409, "run_exists", "A co-op run is saved.", remedy)
        if body.saved and has_save is False and isinstance(seen.screen, MainMenu):
            raise refusal(409, "no_run", "No co-op run is saved.", "Only its host has the save.")

    return await submit(
        call, query, body, on_state(body.state_id, action, action.id, given), explain
    )


async def join(call: Call, query: ViewQuery, body: messages.JoinRun) -> Reply:
    return await _join(call, query, body, _THIS_MACHINE)


async def rejoin(call: Call, query: ViewQuery, body: messages.JoinRun) -> Reply:
    return await _join(call, query, body, JoinSetup())


async def _join(call: Call, query: ViewQuery, body: messages.JoinRun, default: JoinSetup) -> Reply:
    given = body.model_dump(include=set(JoinSetup.model_fields), exclude_none=True)
    if body.address and body.address.count(":") == 1:
        cause = "The address has a port in it."
        raise refusal(400, "invalid_request", cause, "Give the port by itself, as `port`.")
    setup = default.model_copy(update=given)
    action = Action(Kind.JOIN, options={"setup": setup, "overwrite": body.overwrite})

    submission = on_state(body.state_id, action, action.id, setup.model_dump(), body.overwrite)
    return await submit(call, query, body, submission, _require_the_menu)


async def leave(call: Call, query: ViewQuery, body: messages.LeaveRun) -> Reply:
    def explain(seen: Observation) -> None:
        if seen.party is None or not (seen.party.connected or seen.run):
            raise refusal(409, "no_run", "This game is not in co-op.", "Read the state.")

    submission = on_state(body.state_id, Action(Kind.LEAVE), Kind.LEAVE)
    return await submit(call, query, body, submission, explain)


def _require_the_menu(seen: Observation) -> None:
    has_lost_the_others = seen.party and not seen.party.connected and not seen.run
    if not isinstance(seen.screen, MainMenu) and not has_lost_the_others:
        cause = f"The game shows the screen {seen.screen.type}, and not its main menu."
        raise refusal(409, Reason.NOT_LEGAL, cause, "Leave the lobby or the run first.")
