"""The routes that serve what the game thread publishes: the state, and the stream of events."""

from collections.abc import Callable
from contextlib import suppress

from game_mod.core.operation import Receipt
from game_mod.core.snapshots import UnreadableError
from game_mod.profiles.play import encode
from game_mod.profiles.play import messages as m
from game_mod.profiles.play.problems import refusal, unreadable
from game_mod.profiles.route import Call, GameReceipt, GameSnapshot, Reply, Send

EVENT_STREAM = "text/event-stream"
# Each event is written once for each, on the thread that also answers the player.
MOST_LISTENERS = 16
# Under the minute after which proxies and clients tend to give up on a silent stream.
KEEP_ALIVE_SECONDS = 15.0
# When a request's own wait is over, this is left for the look that answers it.
_LOOK_SECONDS = 1.0


async def state(call: Call, query: m.StateQuery, _: None) -> Reply:
    if query.after is None:
        snapshot = await call.waits.snapshot()
    else:
        call.waits.allow(query.timeout)
        snapshot = await wait_for(call, lambda snapshot: snapshot.generation != query.after)
    if snapshot is None:
        raise unreadable()
    return encode.state_reply(snapshot, encode.offers_all(call.request), query.view)


async def wait_for(call: Call, is_wanted: Callable[[GameSnapshot], bool]) -> GameSnapshot | None:
    """The first such snapshot, or the current one if time runs out."""

    def check() -> GameSnapshot | None:
        with suppress(UnreadableError):
            if (snapshot := call.core.snapshots.read()) and is_wanted(snapshot):
                return snapshot
        return None

    with call.core.feed.following():
        if snapshot := await call.waits.until(check):
            return snapshot
    return await look(call)


async def look(call: Call) -> GameSnapshot | None:
    """The current snapshot, however much of its time the request has used."""
    call.waits.allow(_LOOK_SECONDS)
    return await call.waits.snapshot()


class Events:
    def __init__(self) -> None:
        self.listeners = 0

    async def handle(self, call: Call, _query: m.NoQuery, _body: None) -> Reply:
        if self.listeners >= MOST_LISTENERS:
            message = f"{MOST_LISTENERS} listeners are connected."
            raise refusal(503, "too_many_listeners", message, "Close one, or poll the state.")

        async def stream(send: Send) -> None:
            self.listeners += 1
            try:
                with call.core.feed.following():
                    await _Listener(call, send).run()
            finally:
                self.listeners -= 1

        headers = (("Cache-Control", "no-store"),)
        return Reply(200, b"", content_type=EVENT_STREAM, headers=headers, stream=stream)


class _Listener:
    """Reads the feed at its own pace, so a slow one delays only itself."""

    def __init__(self, call: Call, send: Send) -> None:
        self._call = call
        self._send = send
        self._feed = call.core.feed
        self._everything = encode.offers_all(call.request)
        self._position = 0
        self._generation = 0

    async def run(self) -> None:
        await self._send(b": game-mod\n\n")
        last_id = self._call.request.headers.get("last-event-id", "")
        boot, _, number = last_id.partition(":")
        if not last_id:
            await self._start_afresh(None)
        elif boot == self._call.core.boot and number.isdecimal() and len(number) < 16:
            self._position = int(number)
        else:
            await self._start_afresh(m.Gap(missed=None))
        # Following makes the game watched, but only a read wakes its pump.
        with suppress(UnreadableError):
            self._call.core.snapshots.read()
        while await self._wait_for_news():
            await self._send_news()

    async def _wait_for_news(self) -> bool:
        waits = self._call.waits
        while True:
            waits.allow(KEEP_ALIVE_SECONDS)
            if await waits.until(lambda: self._feed.count != self._position or None):
                return True
            if waits.is_ending:
                return False
            await self._send(b": keep-alive\n\n")

    async def _send_news(self) -> None:
        news = self._feed.after(self._position)
        if news is None:
            missed = self._feed.count - self._position
            await self._start_afresh(m.Gap(missed=missed if missed > 0 else None))
            return
        for item in news:
            self._position += 1
            await self._send_item(item)

    async def _start_afresh(self, gap: m.Gap | None) -> None:
        if gap:
            # It has no id: whoever resumes after it must be given the state that follows.
            await self._send(b"event: gap\ndata: %s\n\n" % encode.json_reply(200, gap).body)
        self._position = self._feed.count
        if snapshot := await look(self._call):
            await self._send_item(snapshot)

    async def _send_item(self, item: GameSnapshot | GameReceipt) -> None:
        if isinstance(item, Receipt):
            name, reply = b"operation", encode.json_reply(200, encode.to_outcome(item))
        elif item.generation > self._generation:
            name, reply = b"state", encode.state_reply(item, self._everything, "json")
            self._generation = item.generation
        else:
            return
        self._call.core.ledger.save()
        id = f"{self._call.core.boot}:{self._position}".encode()
        await self._send(b"id: %s\nevent: %s\ndata: %s\n\n" % (id, name, reply.body))
