"""One HTTP/1.1 connection, with h11 doing the parsing."""

import re
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from enum import IntEnum, auto
from http import HTTPStatus

import h11
import trio

from game_mod.core.admission import (
    MAX_HEAD_BYTES,
    RefusalError,
    Request,
    check_framing,
    check_head_size,
    malformed,
)
from game_mod.profiles.route import Reply, Send
from game_mod.server.router import Router

# To receive a request or send a reply. Progress does not extend it, so trickling gains nothing.
TRANSFER_SECONDS = 10.0
# Between requests on a kept connection: long enough for an agent to think.
IDLE_SECONDS = 300.0
# Closing with unread input resets the connection, which can destroy the reply on its way.
_LINGER_SECONDS = 1.0
_LINGER_BYTES = 4 * 2**20

_MOST_REMEDY_CHARACTERS = 300
_NOT_PRINTABLE = re.compile(r"[^ -~]")


class Standing(IntEnum):
    """When there are too many connections, the lowest is dropped."""

    STRANGER = auto()
    SPECTATOR = auto()
    IDLE_PLAYER = auto()
    WAITING_PLAYER = auto()
    ACTING_PLAYER = auto()  # never dropped


class Connection:
    def __init__(self, stream: trio.SocketStream, router: Router) -> None:
        self._stream = stream
        self._router = router
        self._http = h11.Connection(h11.SERVER, max_incomplete_event_size=MAX_HEAD_BYTES)
        self._method = b""
        is_unix = stream.socket.family not in (socket.AF_INET, socket.AF_INET6)
        self._local_address = "" if is_unix else stream.socket.getsockname()[0]
        self.scope = trio.CancelScope()
        """Cancel it to drop the connection."""
        self.standing = Standing.STRANGER
        self.is_answering = False

    async def serve(self) -> None:
        with self.scope, suppress(trio.BrokenResourceError, trio.TooSlowError):
            while await self._exchange():
                self._http.start_next_cycle()

    async def _exchange(self) -> bool:
        """Return whether the connection can take another request."""
        self._method = b""
        is_known = self.standing > Standing.STRANGER
        with trio.fail_after(IDLE_SECONDS if is_known else TRANSFER_SECONDS):
            first = await self._stream.receive_some()
        if not first:
            return False
        # A request that cannot be parsed is still answered in the shape that its sender expects.
        api = self._router.api_for(first[:64].partition(b" ")[2].decode("latin-1"))
        try:
            request = await self._receive(first)
            api = self._router.api_for(request.path)
            route, may_act = self._router.admit(api, request)
        except RefusalError as refusal:
            await self._send(api.refuse(refusal), close=True)
            await self._linger()
            return False
        busy = Standing.WAITING_PLAYER if route.only_reads else Standing.ACTING_PLAYER
        self.standing, self.is_answering = busy if may_act else Standing.SPECTATOR, True
        reply = await self._router.answer(api, route, request)
        if reply.stream:
            await self._send_stream(reply, reply.stream)
            return False
        await self._send(reply, close=False)
        self.standing, self.is_answering = min(self.standing, Standing.IDLE_PLAYER), False
        return self._http.our_state is h11.DONE and self._http.their_state is h11.DONE

    async def _receive(self, first: bytes) -> Request:
        try:
            with trio.fail_after(TRANSFER_SECONDS):
                head, headers = await self._receive_head(first)
                body = await self._receive_body()
        except trio.TooSlowError:
            raise malformed(f"Send the whole request within {TRANSFER_SECONDS:g} s.") from None
        except h11.RemoteProtocolError as error:
            # Not h11's own message: that can quote a line of the request, with the token in it.
            raise malformed("Send a complete, well-formed HTTP/1.1 request.") from error
        if self._http.trailing_data[0]:
            raise malformed("Send no more than Content-Length says, and one request at a time.")
        method, target = head.method.decode(), head.target.decode()
        return Request(method, target, headers, body, self._local_address)

    async def _receive_head(self, first: bytes) -> tuple[h11.Request, dict[str, str]]:
        received = first
        self._http.receive_data(first)
        while True:
            try:
                head = self._http.next_event()
            except h11.RemoteProtocolError as error:
                if error.error_status_hint == HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE:
                    check_head_size(len(received))
                raise
            if isinstance(head, h11.Request):
                break
            data = await self._stream.receive_some()
            received += data
            self._http.receive_data(data)
        self._method = head.method
        # h11 bounds a head only while it is incomplete.
        raw = received[: len(received) - len(self._http.trailing_data[0])]
        check_head_size(len(raw))
        headers = _read_headers(head, raw)
        check_framing(headers)
        return head, headers

    async def _receive_body(self) -> bytes:
        if self._http.they_are_waiting_for_100_continue:
            await self._stream.send_all(
                self._http.send(h11.InformationalResponse(status_code=100, headers=[]))
            )
        body = bytearray()
        while not isinstance(event := self._http.next_event(), h11.EndOfMessage):
            if isinstance(event, h11.Data):
                body += event.data
            else:
                self._http.receive_data(await self._stream.receive_some())
        return bytes(body)

    async def _send(self, reply: Reply, *, close: bool) -> None:
        data = self._head(reply, ("Content-Length", str(len(reply.body))), close=close)
        if self._method != b"HEAD":
            data += self._http.send(h11.Data(reply.body))
        data += self._http.send(h11.EndOfMessage())
        with trio.fail_after(TRANSFER_SECONDS):
            await self._stream.send_all(data)

    async def _send_stream(self, reply: Reply, produce: Callable[[Send], Awaitable[None]]) -> None:
        unsent = self._head(reply, ("Transfer-Encoding", "chunked"), close=True)

        async def write(event: h11.Data | h11.EndOfMessage) -> None:
            nonlocal unsent
            data, unsent = unsent + self._http.send(event), b""
            with trio.fail_after(IDLE_SECONDS):
                await self._stream.send_all(data)

        async def stop_at_hang_up() -> None:
            with suppress(trio.BrokenResourceError):
                await self._stream.receive_some()
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(stop_at_hang_up)
            with suppress(trio.BrokenResourceError, trio.TooSlowError):
                await produce(lambda piece: write(h11.Data(piece)))
                await write(h11.EndOfMessage())
            nursery.cancel_scope.cancel()

    def _head(self, reply: Reply, framing: tuple[str, str], *, close: bool) -> bytes:
        headers = [("Content-Type", reply.content_type), framing, *reply.headers]
        if close:
            headers.append(("Connection", "close"))
        if reply.remedy:
            # It can quote a key of the request, which must not end the header or fill the head.
            remedy = _NOT_PRINTABLE.sub("?", reply.remedy[:_MOST_REMEDY_CHARACTERS])
            headers.append(("X-Game-Mod-Remedy", remedy.strip()))
        status = HTTPStatus(reply.status)
        return self._http.send(
            h11.Response(status_code=status.value, reason=status.phrase, headers=headers)
        )

    async def _linger(self) -> None:
        await self._stream.send_eof()
        discarded = 0
        with trio.move_on_after(_LINGER_SECONDS):
            while discarded < _LINGER_BYTES and (data := await self._stream.receive_some()):
                discarded += len(data)


def _read_headers(head: h11.Request, raw: bytes) -> dict[str, str]:
    if head.http_version != b"1.1":
        raise malformed("Use HTTP/1.1.")
    try:
        headers = {name.decode(): value.decode() for name, value in head.headers}
    except UnicodeDecodeError:
        raise malformed("Write headers in UTF-8.") from None
    # Counted in the bytes, because h11 merges folded lines and a repeated Content-Length.
    if len(headers) != raw.count(b"\n") - 2:
        raise malformed("Send each header once, on one line.")
    return headers
