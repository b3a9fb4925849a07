"""The client for asyncio and trio. Each method behaves like the `Game` method of its name."""

import os
import weakref
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Self

import anyio
import httpx2

from game_mod.client import checkpoints, coop, scripts
from game_mod.client.address import Address, find_address
from game_mod.client.events import MOST_EVENT_BYTES, EventCursor, StreamItem
from game_mod.client.gateway import LeaseKeeper
from game_mod.client.scripts import HttpReply, HttpRequest, NoReplyError, Result, Script
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.messages import DEFAULT_TIMEOUT, Action, Health, Page, Settled, State
from game_mod.protocol.model import ActMap


def connect_async(
    game: str | None = None,
    *,
    token: str | None = None,
    all_actions: bool = False,
    instance: str | None = None,
    session: str | None = None,
) -> "AsyncGame":
    """Find a game as `connect` does. This function only reads files, so it is not awaited."""
    return AsyncGame(find_address(game, token, instance, session), all_actions=all_actions)


class AsyncGame:
    """An asynchronous `Game`. Cancelling a call to `act` does not cancel the action itself."""

    def __init__(self, address: Address, *, all_actions: bool = False) -> None:
        self.url, self.token = address.url, address.token
        self._keeper = LeaseKeeper(address)
        # A program that forgets to close the client still releases its lease.
        weakref.finalize(self, self._keeper.close)
        self._http = httpx2.AsyncClient(
            auth=self._keeper,
            transport=httpx2.AsyncHTTPTransport(**address.transport_options()),
            **address.client_options(all_actions=all_actions),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(self._keeper.close)
        await self._http.aclose()

    async def state(self, *, after: State | None = None, timeout: float = DEFAULT_TIMEOUT) -> State:
        return await self._follow(scripts.state(after, timeout))

    async def decision(self, *, timeout: float = DEFAULT_TIMEOUT) -> State:
        return await self._follow(scripts.decision(timeout))

    async def act(
        self,
        state: State | str,
        action: Action | str,
        *,
        note: str | None = None,
        operation_id: str | None = None,
        timeout: float = scripts.ACTION_TIMEOUT,
    ) -> State:
        return await self._follow(scripts.act(state, action, operation_id, timeout, note))

    async def plan(
        self,
        state: State | str,
        actions: Sequence[Action | str],
        *,
        forced: bool = False,
        note: str | None = None,
        operation_id: str | None = None,
        timeout: float = scripts.ACTION_TIMEOUT,
    ) -> Settled:
        script = scripts.plan(state, actions, forced, operation_id, timeout, note)
        return await self._follow(scripts.with_a_decision(script, timeout))

    async def start_run(
        self,
        character: str,
        *,
        seed: str | None = None,
        ascension: int | None = None,
        standard: bool | None = None,
        save: bool | None = None,
        acts: Sequence[str] | None = None,
        verbatim: bool | None = None,
        note: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> State:
        body = {"character": character, "seed": seed, "ascension": ascension, "note": note}
        mode = {"standard": standard, "save": save, "acts": acts, "verbatim": verbatim}
        return await self._follow(scripts.command("run", body | mode, None, timeout))

    async def abandon_run(
        self, *, note: str | None = None, timeout: float = scripts.ACTION_TIMEOUT
    ) -> State:
        return await self._follow(scripts.command("run/abandon", {"note": note}, None, timeout))

    async def checkpoint(self, file: str | os.PathLike[str] | None = None) -> Checkpoint:
        point = await self._follow(checkpoints.take())
        if file is not None:
            await anyio.to_thread.run_sync(checkpoints.write, point, file)
        return point

    async def restore(
        self,
        point: checkpoints.Given,
        *,
        note: str | None = None,
        operation_id: str | None = None,
        timeout: float = checkpoints.RESTORE_TIMEOUT,
    ) -> State:
        if not isinstance(point, Checkpoint):
            point = await anyio.to_thread.run_sync(checkpoints.read, point)
        return (await self._follow(checkpoints.restore(point, operation_id, timeout, note))).state

    async def host(
        self,
        *,
        port: int | None = None,
        players: int | None = None,
        seed: str | None = None,
        ascension: int | None = None,
        saved: bool = False,
        overwrite: bool = False,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> State:
        fields = {
            "port": port,
            "players": players,
            "seed": seed,
            "ascension": ascension,
            "saved": saved,
            "overwrite": overwrite,
        }
        return await self._follow(coop.state_after("host", fields, timeout))

    async def join(
        self,
        address: str | None = None,
        *,
        port: int | None = None,
        player_id: int | None = None,
        overwrite: bool = False,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> State:
        fields = {"address": address, "port": port, "player_id": player_id, "overwrite": overwrite}
        return await self._follow(coop.state_after("join", fields, timeout))

    async def rejoin(
        self,
        address: str | None = None,
        *,
        port: int | None = None,
        player_id: int | None = None,
        overwrite: bool = False,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> State:
        fields = {"address": address, "port": port, "player_id": player_id, "overwrite": overwrite}
        return await self._follow(coop.state_after("rejoin", fields, timeout))

    async def ready(
        self, character: str | None = None, *, timeout: float = DEFAULT_TIMEOUT
    ) -> State:
        return await self._follow(coop.ready(character, timeout))

    async def leave(self, *, timeout: float = DEFAULT_TIMEOUT) -> State:
        return await self._follow(coop.state_after("leave", {}, timeout))

    async def wait(self, operation_id: str, *, timeout: float = DEFAULT_TIMEOUT) -> State:
        return await self._follow(scripts.wait_for(operation_id, timeout))

    async def cancel(self, operation_id: str) -> bool:
        return await self._follow(scripts.cancel(operation_id))

    async def map(self) -> ActMap:
        return await self._follow(scripts.act_map())

    async def lookup(
        self, words: str = "", *, kind: str | None = None, offset: int = 0, limit: int = 20
    ) -> Page:
        return await self._follow(scripts.lookup(words, kind, offset, limit))

    async def screenshot(self) -> bytes:
        return await self._follow(scripts.screenshot())

    async def health(self) -> Health:
        return await self._follow(scripts.health())

    async def events(self) -> AsyncIterator[StreamItem]:
        cursor = EventCursor()
        while True:
            await anyio.sleep(cursor.pause())
            with suppress(httpx2.RequestError):
                async with self._http.stream(**cursor.request()) as reply:
                    if reply.status_code != 200:
                        cursor.note_refusal(HttpReply(reply.status_code, await reply.aread()))
                        continue
                    cursor.note_connected()
                    async for event in httpx2.EventSource(reply, MOST_EVENT_BYTES):
                        if item := cursor.take(event):
                            yield item

    async def _follow(self, script: Script[Result]) -> Result:
        return await follow(script, partial(send, self._http))


async def send(http: httpx2.AsyncClient, outgoing: HttpRequest) -> HttpReply:
    try:
        reply = await http.request(**outgoing.options())
    except httpx2.RequestError as error:
        raise NoReplyError(error) from error
    return HttpReply(reply.status_code, reply.content)


async def follow(
    script: Script[Result], deliver: Callable[[HttpRequest], Awaitable[HttpReply]]
) -> Result:
    try:
        outgoing = next(script)
        while True:
            if outgoing.pause:
                await anyio.sleep(outgoing.pause)
            try:
                answer = await deliver(outgoing)
            except NoReplyError as lost:
                outgoing = script.throw(lost)
            else:
                outgoing = script.send(answer)
    except StopIteration as end:
        result: Result = end.value
        return result
