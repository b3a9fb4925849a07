"""The front door of the gateway and of the MCP server: the token, the limits and plain HTTP."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from game_mod.protocol import admission, gateway_messages
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.http import Reply, error_reply

# A whole head or body must arrive within this time. Progress does not extend the limit.
TRANSFER_SECONDS = 10.0


@dataclass(frozen=True)
class Caller:
    name: str
    scope: gateway_messages.Scope
    token: str = field(repr=False)


class Guard:
    """Wraps an ASGI application, which then gets only admitted requests with their whole bodies.

    The caller is in `request.state.caller`. Repeated headers are joined, HEAD is served as GET, and
    a GET is cancelled when its client hangs up.
    """

    def __init__(
        self, app: ASGIApp, callers: Sequence[Caller], most_bytes: int = admission.MAX_BODY_BYTES
    ) -> None:
        self._app = app
        self._callers = callers
        self._most_bytes = most_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            headers = _read_head(scope)
            scope.setdefault("state", {})["caller"] = self._identify(headers)
            body = await self._read_body(Request(scope, receive), headers)
        except ProblemError as error:
            await refuse(error)(scope, receive, send)
            return
        joined = [(name.encode(), value.encode()) for name, value in headers.items()]
        await self._pass_on({**scope, "headers": joined}, body, receive, send)

    def _identify(self, headers: dict[str, str]) -> Caller:
        admission.refuse_web_pages(headers)
        for caller in self._callers:
            if admission.has_token(headers, caller.token):
                return caller
        raise admission.unauthorized("the token from the file that this server named as it started")

    async def _read_body(self, request: Request, headers: dict[str, str]) -> bytes:
        most = admission.most_body_bytes(request.scope["path"], self._most_bytes)
        admission.check_body_size(int(headers.get("content-length", 0)), most)
        body = b""
        try:
            with anyio.fail_after(TRANSFER_SECONDS):
                async for piece in request.stream():
                    admission.check_body_size(len(body := body + piece), most)
        except (TimeoutError, ClientDisconnect):
            raise admission.malformed(f"Send the body within {TRANSFER_SECONDS:g} s.") from None
        return body

    async def _pass_on(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        is_head, has_hung_up = scope["method"] == "HEAD", anyio.Event()
        scope["method"] = "GET" if is_head else scope["method"]
        unread: list[Message] = [{"type": "http.request", "body": body}]
        is_answered = False

        async def receive_again() -> Message:
            if unread:
                return unread.pop()
            await has_hung_up.wait()
            return {"type": "http.disconnect"}

        async def send_on(message: Message) -> None:
            nonlocal is_answered
            if not is_answered:
                await send(message)
            # The reply to HEAD ends with its head, even if the reply to GET is an endless stream.
            if is_head and not is_answered:
                is_answered = True
                await send({"type": "http.response.body"})

        async def watch_for_hang_up() -> None:
            await receive()
            has_hung_up.set()
            if scope["method"] == "GET":
                tasks.cancel_scope.cancel()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(watch_for_hang_up)
            await self._app(scope, receive_again, send_on)
            tasks.cancel_scope.cancel()


def _read_head(scope: Scope) -> dict[str, str]:
    fields, target = scope["headers"], scope["raw_path"] + scope["query_string"]
    admission.check_head_size(len(target) + sum(len(a) + len(b) + 4 for a, b in fields))
    headers = admission.join_headers(fields)
    # Two servers on the way could disagree about where such a body ends.
    if {"content-length", "transfer-encoding"} <= headers.keys():
        raise admission.malformed("Send Content-Length or Transfer-Encoding, and not both.")
    return headers


def to_response(reply: Reply) -> Response:
    return Response(
        reply.body, reply.status, dict(reply.headers) | {"Content-Type": reply.content_type}
    )


def refuse(error: ProblemError) -> Response:
    return to_response(error_reply(error))
