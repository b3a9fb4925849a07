"""The routes by which a program advises the person at the game."""

from dataclasses import replace

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.outcomes import unreadable
from game_mod.ingame.profiles.play import acting, encode
from game_mod.ingame.service import Reason
from game_mod.protocol import messages
from game_mod.protocol.errors import refusal
from game_mod.protocol.http import Reply, json_reply
from game_mod.protocol.lease import optional_lease

_ADVISE_AGAIN = "Read the state, and advise on that."


async def advise(call: Call, body: messages.Advice) -> Reply:
    lease = optional_lease(call.request.headers)
    if not (body.action or (body.text or "").strip()):
        raise refusal(400, "invalid_request", "The advice is empty.", "Give `action` or `text`.")
    if (snapshot := await call.service.read()) is None:
        raise unreadable()
    action = next((one for one in snapshot.actions if one.id == body.action), None)
    what = replace(acting.on_state(body.state_id, action, body.action), note=body.text or None)
    if not (snapshot.actions and call.service.is_current(what.generation, body.state_id)):
        raise refusal(409, Reason.STALE, "That state is not the present decision.", _ADVISE_AGAIN)
    if body.action and action is None:
        cause = encode.with_the_cause("That action is not on offer.", snapshot, body.action)
        raise refusal(409, Reason.NOT_LEGAL, cause, _ADVISE_AGAIN)
    # The mod's own label comes first, so that the person sees what the key would do.
    labels = (one.label for one in encode.to_state(snapshot, True).actions if one.id == body.action)
    id = acting.new_id()
    call.service.advise(lease, id, ". ".join(filter(None, [*labels, body.text])), what)
    return json_reply(200, messages.Advised(operation_id=id if action else None))


async def withdraw(call: Call) -> Reply:
    call.service.withdraw_advice(optional_lease(call.request.headers))
    return json_reply(200, messages.Advised(operation_id=None))
