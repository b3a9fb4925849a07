"""A connection to one mod process. Each request is sent only once, even if it gets no reply."""

import secrets
from contextlib import AbstractAsyncContextManager

import anyio
import httpx2

from game_mod.client.address import Address
from game_mod.client.scripts import HttpRequest, NoReplyError
from game_mod.home.records import GameRecord
from game_mod.protocol.http import Reply
from game_mod.protocol.lease import LEASE_ENDS_HEADER, Lease

# This is several times the size of the state of a fight with 500 cards.
MOST_REPLY_BYTES = 2**20


class ModConnection:
    def __init__(self, record: GameRecord) -> None:
        self.record = record
        self._http = Address(record.url, record.read_token).async_client()

    async def aclose(self) -> None:
        await self._http.aclose()

    async def exchange(
        self, outgoing: HttpRequest, lease: Lease | None = None, most_bytes: int = MOST_REPLY_BYTES
    ) -> Reply:
        """Send a request, which may only read unless it has a lease. Raises `NoReplyError`."""
        body = bytearray()
        try:
            # httpx's own timeout restarts with each piece that arrives, so it sets no total limit.
            with anyio.fail_after(outgoing.options()["timeout"]):
                async with self.stream(outgoing, lease) as reply:
                    async for piece in reply.aiter_raw():
                        body += piece
                        if len(body) > most_bytes:
                            raise NoReplyError(ValueError(f"over {most_bytes} bytes"))
        except (httpx2.RequestError, TimeoutError) as error:
            raise NoReplyError(error) from error
        return Reply(
            reply.status_code, bytes(body), content_type=reply.headers.get("content-type", "")
        )

    def stream(
        self, outgoing: HttpRequest, lease: Lease | None
    ) -> AbstractAsyncContextManager[httpx2.Response]:
        """Send a request, and stream its reply.

        With a lease, a stream of events is a player's, to which spectators give way.
        """
        options = outgoing.options()
        options["headers"] = outgoing.headers | self._headers(lease)
        return self._http.stream(**options)

    def _headers(self, lease: Lease | None) -> dict[str, bytes | str]:
        if lease is None:
            return {}
        return {
            **lease.headers(),
            # The mod ends the lease by itself at this time, even if the gateway has been killed.
            **({LEASE_ENDS_HEADER: f"{lease.expires:.3f}"} if lease.expires else {}),
            "authorization": f"Bearer {self.record.token}".encode(),
            "x-sts2-caller-id": lease.caller,
            # The mod keeps receipts by session, and two callers may use the same session name.
            "x-sts2-session-id": f"{lease.caller}:{lease.session}",
            "x-sts2-correlation-id": secrets.token_hex(8),
        }
