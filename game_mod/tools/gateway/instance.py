"""One game behind the gateway: whether it is ready, and the life of its lease."""

import logging
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

import anyio
from pydantic import ValidationError

from game_mod.client.scripts import NoReplyError, request
from game_mod.home.records import GameRecord
from game_mod.protocol import routes
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.gateway_messages import Status, Summary
from game_mod.protocol.lease import Lease
from game_mod.protocol.messages import Health
from game_mod.tools.gateway import fence
from game_mod.tools.gateway.epochs import Epochs
from game_mod.tools.gateway.mod_connection import ModConnection

logger = logging.getLogger(__name__)

_NO_ANSWER = "it does not answer"


class Absence(NamedTuple):
    """Why a game has no record."""

    status: Status
    reason: str


class Instance:
    def __init__(self, id: str, epochs: Epochs) -> None:
        self.id = id
        self._epochs = epochs
        self._connection: ModConnection | None = None
        self._status: Status = "starting"
        self._reason: str | None = "it has not answered yet"
        self._health: Health | None = None
        self._granted: Lease | None = None
        """The latest lease is kept after it expires, so that the fence can report the expiry."""
        self._deadline = 0.0
        """The lease's expiry on the monotonic clock, which setting the system time cannot move."""
        self._bound: Lease | None = None
        """The lease that the mod may be bound to. It is kept until the mod answers a release."""
        self._lock = anyio.Lock()
        self.may_start: set[float] = set()
        """For each command that the mod may not have dealt with yet, the last time to start it."""

    @property
    def lease(self) -> Lease | None:
        return self._granted if time.monotonic() < self._deadline else None

    def summary(self) -> Summary:
        return Summary(
            id=self.id,
            status=self._status,
            reason=self._reason,
            holder=self.lease.caller if self.lease else None,
            game_version=self._health.versions.game if self._health else None,
            unsupported=self._health.unsupported if self._health else {},
        )

    def pass_fence(self, claimed: Lease | None) -> Lease:
        return fence.check(claimed, self.id, self._granted, has_expired=self.lease is None)

    async def ready_connection(self) -> ModConnection:
        """Return the connection, or raise `ProblemError` if the game is not ready.

        A game that was not ready before is probed again first.
        """
        if self._status != "ready":
            await self._probe()
        if self._connection is None or self._status != "ready":
            raise self._unavailable()
        return self._connection

    def note_silence(self, connection: ModConnection) -> ProblemError:
        """Stop forwarding until the mod answers a probe, and return the error to raise."""
        if connection is self._connection and self._status != "stopped":
            self._set("unavailable", _NO_ANSWER)
        return self._unavailable()

    async def require_no_persons(self) -> None:
        """Raise `ProblemError` unless the game's user data is one that programs may change."""
        await self.ready_connection()
        if self._health and (tuning := self._health.tuning) and not tuning.may_change_user_data:
            message = f"{self.id} is a person's game, and is lent only to a caller that names it."
            raise refusal(503, "no_free_instance", message, "Name the instance.")

    async def allocate(self, caller: str, session: str, seconds: float) -> Lease:
        """Grant a lease. A session may replace its own lease, to recover from a lost reply."""
        async with self._changing():
            if (held := self.lease) and (held.caller, held.session) != (caller, session):
                message = f"{held.caller} holds the lease on {self.id}."
                raise refusal(409, "instance_busy", message, "Wait, or use another instance.")
            connection, self._granted = await self.ready_connection(), None
            try:
                id = f"lease-{secrets.token_hex(8)}"
                lease, deadline = await self._next_lease(caller, session, id, seconds)
                await self._bind(connection, lease)
                self._granted, self._deadline = lease, deadline
            except ProblemError:
                await self._unbind()
                raise
            logger.info("%s is leased to %s, at epoch %d", self.id, caller, lease.epoch)
            return lease

    async def renew(self, claimed: Lease | None, seconds: float) -> Lease:
        """Extend the lease, with a new epoch.

        The mod is told the new expiry under the old epoch. It learns the new epoch only from the
        next command, so it does not refuse a command that is already on its way.
        """
        async with self._changing():
            old = self.pass_fence(claimed)
            new, deadline = await self._next_lease(old.caller, old.session, old.lease, seconds)
            if self._connection and self._reason != _NO_ANSWER:
                extended = old.model_copy(update={"expires": new.expires})
                # If this is lost, the next command brings the expiry.
                with suppress(NoReplyError):
                    await self._connection.exchange(request(routes.BIND), extended)
            self._deadline = deadline
            self._granted = self._bound = new
            return new

    async def release(self, claimed: Lease | None, *, stop: bool = False) -> None:
        async with self._changing():
            holder = self.pass_fence(claimed).caller
            self._granted = None
            await self._unbind()
            if stop:
                self._set("stopped", f"{holder} shut it down")
            elif self._bound and (left := max(self.may_start, default=0) - time.time()) > 0:
                cause = f"The lease has ended, but the game is silent. For {left:.0f} s more,"
                cause += " it may still start a command of that lease."
                remedy = "Wait that long, or until a new lease is granted."
                raise ProblemError("release_unconfirmed", cause, remedy, 503, "maybe")

    async def tend(self, found: GameRecord | Absence) -> None:
        """Track the game's process as it starts and ends, and release an expired lease."""
        async with self._changing():
            if self._connection and self._connection.record != found:
                self._bound = None  # The mod's lease ended with its process.
                await self._leave()
                if self._status != "stopped" or isinstance(found, GameRecord):
                    self._set("unavailable", "its process has ended")
            if self.lease is None:
                await self._unbind()
            if isinstance(found, Absence):
                if self._status != "stopped":
                    self._set(*found)
            elif self._connection is None:
                self._connection = ModConnection(found)
        self.may_start = {moment for moment in self.may_start if moment > time.time()}
        await self._probe()

    async def close(self) -> None:
        async with self._changing():
            await self._leave()

    @asynccontextmanager
    async def _changing(self) -> AsyncIterator[None]:
        """Allow one change at a time, and finish the change even if its caller is cancelled."""
        with anyio.CancelScope(shield=True):
            async with self._lock:
                yield

    async def _next_lease(
        self, caller: str, session: str, id: str, seconds: float
    ) -> tuple[Lease, float]:
        """Advance the epoch, and return the new lease with its deadline."""
        epoch = await anyio.to_thread.run_sync(self._epochs.advance)
        lease = Lease(
            instance=self.id,
            caller=caller,
            session=session,
            lease=id,
            epoch=epoch,
            expires=round(time.time() + seconds, 3),
        )
        return lease, time.monotonic() + seconds

    async def _bind(self, connection: ModConnection, lease: Lease) -> None:
        """Tell the mod of a new lease at once.

        The mod then refuses other programs, and drops the actions that a former holder queued.
        """
        self._bound = lease
        try:
            reply = await connection.exchange(request(routes.BIND), lease)
        except NoReplyError:
            raise self.note_silence(connection) from None
        if reply.status != 200:
            message = f"The mod refused the lease with status {reply.status}."
            remedy = "Stop the other gateway, and send the mod DELETE /play/v1/lease."
            raise refusal(409, "instance_busy", message, remedy)

    async def _unbind(self) -> None:
        """Release the lease at the mod. If the mod does not answer, `tend` tries again."""
        if self._connection and self._bound:
            with suppress(NoReplyError):
                # The mod would refuse a request whose lease says that it has expired.
                lease = self._bound.model_copy(update={"expires": None})
                reply = await self._connection.exchange(request(routes.UNBIND), lease)
                if reply.status == 200:
                    logger.info("%s is free again", self.id)
                self._bound = None
        self._epochs.unlock()

    async def _leave(self) -> None:
        self._granted = None
        await self._unbind()
        connection, self._connection = self._connection, None
        if connection:
            await connection.aclose()

    async def _probe(self) -> None:
        if (connection := self._connection) is None or self._status == "stopped":
            return
        try:
            health = Health.model_validate_json(
                (await connection.exchange(request(routes.HEALTH))).body
            )
        except NoReplyError:
            self.note_silence(connection)
        except ValidationError:
            self._judge(connection, None)
        else:
            self._judge(connection, health)

    def _judge(self, connection: ModConnection, health: Health | None) -> None:
        if connection is not self._connection or self._status == "stopped":
            return  # The instance changed while the probe was under way.
        self._health = health
        if health is None:
            self._set("unavailable", "its mod is not of this package's version")
        elif health.status == "starting":
            self._set("starting", "it is loading")
        elif health.status == "no_frame":
            self._set("unavailable", "it runs no frames")
        else:
            self._set("ready", None)

    def _set(self, status: Status, reason: str | None) -> None:
        if (status, reason) != (self._status, self._reason):
            logger.info("%s is %s%s", self.id, status, f": {reason}" if reason else "")
        self._status, self._reason = status, reason

    def _unavailable(self) -> ProblemError:
        message = f"{self.id} is {self._status}: {self._reason}."
        return refusal(503, "instance_unavailable", message, "See that it runs, and try again.")
