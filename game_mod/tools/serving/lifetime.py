"""Runs the gateway or the MCP server until a signal ends it, and leaves no lease or game behind."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import TypeVar

from game_mod.tools.serving.server import GRACE_SECONDS

Opened = TypeVar("Opened")


def run(
    opening: AbstractAsyncContextManager[Opened], serve: Callable[[Opened], Awaitable[None]]
) -> None:
    """Enter `opening`, run `serve`, and close `opening` cleanly when serving ends.

    Serving ends when `serve` returns or a signal arrives.
    """
    log = logging.getLogger("game_mod")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    # Otherwise anybody could fill the log with warnings about requests that are malformed.
    logging.getLogger("uvicorn.error").setLevel(logging.ERROR)
    asyncio.run(_run(opening, serve))


async def _run(
    opening: AbstractAsyncContextManager[Opened], serve: Callable[[Opened], Awaitable[None]]
) -> None:
    signalled = _first_signal()
    async with opening as opened:
        serving = asyncio.ensure_future(serve(opened))
        await asyncio.wait((serving, signalled), return_when=asyncio.FIRST_COMPLETED)
        serving.cancel()
        await asyncio.wait((serving,), timeout=GRACE_SECONDS + 0.5)
    if signalled.done():
        # A normal exit would wait for the thread in which the MCP SDK reads stdin.
        sys.stderr.flush()
        os._exit(128 + signalled.result())
    serving.result()


def _first_signal() -> asyncio.Future[int]:
    loop = asyncio.get_running_loop()
    first: asyncio.Future[int] = loop.create_future()

    def note(number: int) -> None:
        if not first.done():
            first.set_result(number)

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda received, _: loop.call_soon_threadsafe(note, received))
    return first
