"""The client for asyncio and trio. It is made from the same scripts as `Game`."""

import weakref
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import aclosing, suppress
from typing import Any, Concatenate, Self

import anyio
import httpx2

from game_mod.client import calls, checkpoints, coop, drivers, scenarios, scripts
from game_mod.client.address import Address, find_address
from game_mod.client.events import MOST_EVENT_BYTES, EventCursor, StreamItem
from game_mod.client.gateway import Courier
from game_mod.client.methods import Arguments, present_as
from game_mod.client.scripts import Result, Script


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


def _method(
    call: Callable[Arguments, Script[Result]],
) -> Callable[Concatenate["AsyncGame", Arguments], Coroutine[Any, Any, Result]]:
    async def method(
        self: "AsyncGame", /, *given: Arguments.args, **named: Arguments.kwargs
    ) -> Result:
        return await self._follow(call(*given, **named))

    present_as(call, method, "AsyncGame")
    return method


class AsyncGame:
    """An asynchronous `Game`. Cancelling a call to `act` does not cancel the action itself."""

    def __init__(self, address: Address, *, all_actions: bool = False) -> None:
        self.url, self.token = address.url, address.token
        self._courier = Courier(address)
        # A program that forgets to close the client still releases its lease.
        weakref.finalize(self, self._courier.close)
        self._http = address.async_client(all_actions=all_actions)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(self._courier.close)
        await self._http.aclose()

    state = _method(calls.state)
    decision = _method(calls.decision)
    act = _method(calls.act)
    plan = _method(calls.plan)
    start_run = _method(calls.start_run)
    start_scenario = _method(scenarios.start_scenario)
    abandon_run = _method(calls.abandon_run)
    wait = _method(calls.wait)
    cancel = _method(calls.cancel)
    advise = _method(calls.advise)
    stop_advising = _method(calls.stop_advising)
    map = _method(calls.map)
    lookup = _method(calls.lookup)
    screenshot = _method(calls.screenshot)
    health = _method(calls.health)
    checkpoint = _method(checkpoints.checkpoint)
    restore = _method(checkpoints.restore)
    host = _method(coop.host)
    join = _method(coop.join)
    rejoin = _method(coop.rejoin)
    ready = _method(coop.ready)
    leave = _method(coop.leave)

    async def events(self) -> AsyncIterator[StreamItem]:
        """Yield the current state, then each new state and outcome.

        The stream resumes after a lost connection.
        """
        cursor = EventCursor()
        while True:
            async with aclosing(await self._follow(cursor.connect())) as stream:
                with suppress(httpx2.RequestError):
                    async for event in httpx2.EventSource(stream, MOST_EVENT_BYTES):
                        if item := cursor.take(event):
                            yield item

    async def _follow(self, script: Script[Result]) -> Result:
        return await drivers.follow_async(self._http, scripts.via(self._courier.deliver, script))
