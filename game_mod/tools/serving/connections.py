"""Keeps the connections of the gateway or the MCP server within a limit, as the mod does.

uvicorn's own `limit_concurrency` refuses the newest request, so idle connections without a token
could keep every caller out. Nothing public lets us choose whom to drop, or word a 400. So this
module builds on uvicorn's internals, and `pyproject.toml` bounds its version.
"""

import asyncio
import time
from contextlib import suppress
from enum import IntEnum, auto
from typing import cast

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from game_mod.protocol.admission import MAX_HEAD_BYTES, malformed
from game_mod.protocol.http import error_reply
from game_mod.tools.serving.guard import TRANSFER_SECONDS

# A forwarded request takes a second file descriptor, and so do the connections that were accepted
# and are not yet counted. The total must stay well below the usual limit of 1024.
MOST_CONNECTIONS = 256
ACCEPTED_AT_ONCE = 32


class _Priority(IntEnum):
    STRANGER = auto()
    IDLE = auto()
    READING = auto()
    ACTING = auto()


class Connection(H11Protocol):
    """When there are too many connections, the oldest of the lowest priority is dropped.

    A connection that is acting is never dropped.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._made_at = time.monotonic()
        self._timer = self.loop.call_later(TRANSFER_SECONDS, self._drop_if_stranger)
        if len(self.connections) > MOST_CONNECTIONS:
            others = cast(set[Connection], self.connections - {self})
            oldest = min(others, key=lambda one: (one._priority(), one._made_at))
            (self if oldest._priority() is _Priority.ACTING else oldest)._drop()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def send_400_response(self, msg: str) -> None:
        """Refuse what cannot be parsed in our own form, with a code and a remedy."""
        error = malformed("Send a complete, well-formed HTTP/1.1 request.")
        if self.cycle is None and len(self.conn.trailing_data[0]) > MAX_HEAD_BYTES:
            error = malformed(f"Keep the head within {MAX_HEAD_BYTES} bytes.", 413)
        reply = error_reply(error)
        headers = {"content-type": reply.content_type, "content-length": str(len(reply.body))}
        head = h11.Response(
            status_code=reply.status, headers=[*headers.items(), ("connection", "close")]
        )
        # The request may have been answered before its body turned out to be malformed.
        with suppress(h11.LocalProtocolError):
            self.transport.write(self.conn.send(head) + reply.body)
        if self.cycle:
            self.cycle.disconnected = True
        self.transport.close()

    def _priority(self) -> _Priority:
        if self.cycle is None or "caller" not in self.scope["state"]:
            return _Priority.STRANGER
        if self.cycle.response_complete:
            return _Priority.IDLE
        return _Priority.READING if self.scope["method"] == "GET" else _Priority.ACTING

    def _drop_if_stranger(self) -> None:
        if self._priority() is _Priority.STRANGER:
            self._drop()

    def _drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()
