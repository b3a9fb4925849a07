"""The routes that serve what the game thread publishes: the state, and the stream of events."""

from dataclasses import replace
from functools import partial

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.outcomes import unreadable
from game_mod.ingame.profiles.play import encode
from game_mod.ingame.profiles.play.on_demand import OnDemandReads
from game_mod.ingame.service import GameReceipt, GameSnapshot, Receipt
from game_mod.protocol.http import EVENT_STREAM, Reply, Send, json_reply
from game_mod.protocol.messages import Gap, StateQuery

_FRAME_SECONDS = 4.0


async def state(reads: OnDemandReads, call: Call, query: StateQuery) -> Reply:
    everything = encode.offers_all(call.request)
    if query.after is None:
        snapshot = await call.service.read()
    else:
        call.service.allow(query.timeout)
        snapshot = await call.service.read_when(lambda now: now.generation != query.after)
    if snapshot is None:
        raise unreadable()
    if query.view in ("live", "cards"):
        call.service.allow(_FRAME_SECONDS)
        put_into = await call.service.on_game_thread(reads.live_cards, shared_as="live cards")
        snapshot = replace(snapshot, observation=put_into(snapshot.observation))
    return encode.state_reply(snapshot, everything, query.view)


async def events(call: Call) -> Reply:
    everything, last_id = encode.offers_all(call.request), call.request.headers.get("last-event-id")
    call.service.require_room_to_listen(is_player=call.may_act)

    async def stream(send: Send) -> None:
        deliver = partial(_send_event, send, everything)
        await call.service.follow_events(last_id or "", deliver, is_player=call.may_act)

    headers = (("Cache-Control", "no-store"),)
    return Reply(200, b"", content_type=EVENT_STREAM, headers=headers, stream=stream)


async def _send_event(
    send: Send, everything: bool, id: str, event: GameSnapshot | GameReceipt | Gap | None
) -> None:
    if event is None:
        await send(b": keep-alive\n\n")
        return
    if isinstance(event, Gap):
        name, reply = b"gap", json_reply(200, event)
    elif isinstance(event, Receipt):
        name, reply = b"operation", json_reply(200, encode.to_outcome(event))
    else:
        name, reply = b"state", encode.state_reply(event, everything, "json")
    id_line = f"id: {id}\n".encode() if id else b""
    await send(b"%sevent: %s\ndata: %s\n\n" % (id_line, name, reply.body))
