"""The limits of the two transports: the length of a line on stdin, and the number of sessions."""

import sys
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable

import anyio
import httpx2
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# A tool call takes under 2 kB, so this is ample even for a client that describes itself at length.
MOST_LINE_BYTES = 2**20
# All sessions share one game, so any more than this would be clients that left without closing.
MOST_SESSIONS = 64

_SESSION_HEADER = "mcp-session-id"


async def read_lines(refuse_long_line: Callable[[], Awaitable[None]]) -> AsyncIterator[str]:
    """Yield the lines of stdin. A line past the limit is refused, and skipped piece by piece."""
    stdin = sys.stdin.buffer

    def skip_rest() -> None:
        while (piece := stdin.readline(MOST_LINE_BYTES)) and not piece.endswith(b"\n"):
            pass

    while line := await anyio.to_thread.run_sync(stdin.readline, MOST_LINE_BYTES + 1):
        if len(line.removesuffix(b"\n")) <= MOST_LINE_BYTES:
            yield line.decode(errors="replace")
        else:
            await refuse_long_line()
            await anyio.to_thread.run_sync(skip_rest)


class SessionLimit:
    """Wraps the SDK's application, and ends the longest idle session when there are too many."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._sessions: dict[str, None] = {}
        """The session ids, with the one that was used last at the end."""
        self._open_requests: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        session = Headers(scope=scope).get(_SESSION_HEADER, "")

        async def note_session(message: Message) -> None:
            if id := Headers(raw=message.get("headers", [])).get(_SESSION_HEADER):
                self._sessions.pop(id, None)
                if scope["method"] != "DELETE" and (session or message["status"] == 200):
                    self._sessions[id] = None
                if len(self._sessions) > MOST_SESSIONS:
                    await self._end_longest_idle(scope)
            await send(message)

        self._open_requests[session] += 1
        try:
            await self._app(scope, receive, note_session)
        finally:
            self._open_requests -= Counter([session])

    async def _end_longest_idle(self, scope: Scope) -> None:
        id = min([*self._sessions][:-1], key=lambda one: one in self._open_requests)
        del self._sessions[id]
        # The SDK has no call that ends a session. MCP's own DELETE does, and needs no internals.
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(self._app)) as http:
            url = f"http://{Headers(scope=scope)['host']}{scope['path']}"
            await http.delete(url, headers={_SESSION_HEADER: id})
