"""Connects the MCP server to the gateway that the user named, or else to a private gateway."""

import secrets
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import anyio
import httpx2

from game_mod.client.address import Address
from game_mod.tools.gateway.app import Gateway
from game_mod.tools.gateway.pool import open_pool
from game_mod.tools.launching.fleet import Order
from game_mod.tools.launching.spec import LENT
from game_mod.tools.mcp.lease_session import LeaseSession
from game_mod.tools.mcp.server import GameServer
from game_mod.tools.serving.guard import Caller
from game_mod.tools.viewer.private import watchable


@asynccontextmanager
async def open_server(
    gateway: Address | None,
    instance: str | None,
    *,
    simulated: bool,
    world: Mapping[str, Any] | None = None,
    coop: bool = False,
    checkpoints: bool = False,
    scenarios: bool = False,
    watch: bool = False,
    full_view: bool = False,
) -> AsyncIterator[GameServer]:
    async with AsyncExitStack() as stack:
        transport = None
        if gateway is None:
            # The private gateway has no port, so no other program can reach it.
            gateway = Address("http://localhost", secrets.token_urlsafe(32))
            order = Order("sim", 1, LENT.given(**world or {})) if simulated else None
            pool = await stack.enter_async_context(open_pool(order))
            if watch:
                stack.enter_context(watchable(pool.records))
            callers = [Caller("mcp", "play", gateway.token)]
            transport = httpx2.ASGITransport(Gateway(pool, callers, allows_coop=coop))
        http = await stack.enter_async_context(gateway.async_client(transport))
        session = LeaseSession(
            http,
            instance,
            offers_coop=coop,
            offers_checkpoints=checkpoints,
            offers_scenarios=scenarios,
            tells_everything=full_view,
        )
        stack.push_async_callback(session.release)
        server = GameServer(session)
        tasks = await stack.enter_async_context(anyio.create_task_group())
        tasks.start_soon(session.keep_renewing)
        tasks.start_soon(server.watch)
        yield server
        tasks.cancel_scope.cancel()
