"""Serves an ASGI application on loopback with uvicorn."""

import asyncio
import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from game_mod.protocol.admission import MAX_HEAD_BYTES
from game_mod.protocol.errors import ToolError, refusal
from game_mod.tools.serving import guard
from game_mod.tools.serving.connections import ACCEPTED_AT_ONCE, Connection

# The system holds this many connections until they are accepted.
_BACKLOG = 2048
# This matches the mod's idle limit, which is longer than the client keeps an idle connection.
_IDLE_SECONDS = 300
# Requests in progress get this long to finish at exit. An MCP client waits only about two seconds
# before it kills its server.
GRACE_SECONDS = 1


def listen(port: int) -> socket.socket:
    """Listen on loopback only, because the servers have no TLS."""
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = f"cannot listen on port {port}: {error.strerror}"
        raise ToolError("listen_failed", cause, "Give --port another, or 0 for any.") from error


def url_of(listening: socket.socket) -> str:
    return "http://{}:{}".format(*listening.getsockname())


class _Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        """Raise the backlog, which asyncio has set to the number that it accepts at once."""
        await super().startup(sockets)
        for listening in sockets or ():
            listening.listen(_BACKLOG)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Keep uvicorn from installing signal handlers, because `lifetime` handles the signals."""
        yield


def _answering_at_exit(app: ASGIApp) -> ASGIApp:
    """Answer `shutting_down` to a request that outlasts the grace period at exit.

    uvicorn cancels such a request, and would otherwise reply with a bare 500.
    """

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def note(message: Message) -> None:
            nonlocal has_begun
            has_begun = True
            await send(message)

        try:
            await app(scope, receive, note)
        except asyncio.CancelledError:
            if not has_begun:
                remedy = "When it is back, read the state. Do not assume that a command failed."
                stopped = refusal(500, "shutting_down", "The server stopped first.", remedy)
                await guard.refuse(stopped)(scope, receive, send)
            raise

    return answer


async def serve_http(app: ASGIApp, listening: socket.socket) -> None:
    """Serve the application until this task is cancelled."""
    config = uvicorn.Config(
        _answering_at_exit(app),
        interface="asgi3",
        http=Connection,
        h11_max_incomplete_event_size=MAX_HEAD_BYTES,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        backlog=ACCEPTED_AT_ONCE,
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    server = _Server(config)
    serving = asyncio.ensure_future(server.serve([listening]))
    try:
        await asyncio.shield(serving)
    finally:
        # Otherwise uvicorn would log each stream and long wait that it cuts off as a failure.
        logging.getLogger("uvicorn.error").disabled = True
        server.should_exit = True
        await serving
