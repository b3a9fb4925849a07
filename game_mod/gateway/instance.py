"""One game behind the gateway: whether it is ready, and the life of its lease."""

import logging
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
from pydantic import ValidationError

from game_mod.client.plans import Ask, NoAnswerError
from game_mod.core.admission import RefusalError
from game_mod.gateway import fence
from game_mod.gateway.epochs import Epochs
from game_mod.gateway.fence import Claim, Grant
from game_mod.gateway.link import Link
from game_mod.gateway.messages import Lease, Status, Summary
from game_mod.gateway.sources import Absence
from game_mod.home.records import Record
from game_mod.profiles.play.messages import Health
from game_mod.profiles.play.problems import refusal

logger = logging.getLogger(__name__)

_NO_ANSWER = "it does not answer"


class Instance:
    def __init__(self, id: str, epochs: Epochs) -> None:
        self.id = id
        self._epochs = epochs
        self._link: Link | None = None
        self._status: Status = "starting"
        self._reason: str | None = "it has not answered yet"
        self._health: Health | None = None
        self._grant: Grant | None = None
        """Kept after it expires, so that the fence can say so."""
        self._bound: Lease | None = None
        """What the mod may have bound, until it has answered a release."""
        self._lock = anyio.Lock()

    @property
    def lease(self) -> Lease | None:
        grant = self._grant
        return grant.lease if grant and time.monotonic() < grant.deadline else None

    def summary(self) -> Summary:
        return Summary(
            id=self.id,
            status=self._status,
            reason=self._reason,
            holder=self.lease.caller if self.lease else None,
            game_version=self._health.versions.game if self._health else None,
            unsupported=self._health.unsupported if self._health else {},
        )

    def pass_fence(self, claim: Claim) -> Lease:
        return fence.check(claim, self.id, self._grant, time.monotonic())

    async def ready_link(self) -> Link:
        """Raises `RefusalError` unless the game is ready, asking it again if it was not."""
        if self._status != "ready":
            await self._probe()
        if self._link is None or self._status != "ready":
            raise self._unavailable()
        return self._link

    def note_silence(self, link: Link) -> RefusalError:
        """Nothing more is forwarded until the mod has answered a probe."""
        if link is self._link and self._status != "stopped":
            self._set("unavailable", _NO_ANSWER)
        return self._unavailable()

    async def allocate(self, caller: str, session: str, seconds: float) -> Lease:
        """A session may replace its own lease, which is how it recovers from a lost reply."""
        async with self._changing():
            if (held := self.lease) and (held.caller, held.session) != (caller, session):
                message = f"{held.caller} holds the lease on {self.id}."
                raise refusal(409, "instance_busy", message, "Wait, or use another instance.")
            link, self._grant = await self.ready_link(), None
            try:
                id = f"lease-{secrets.token_hex(8)}"
                grant = await self._next_grant(caller, session, id, seconds)
                await self._bind(link, grant.lease)
                self._grant = grant
            except RefusalError:
                await self._unbind()
                raise
            logger.info("%s is leased to %s, at epoch %d", self.id, caller, grant.lease.epoch)
            return grant.lease

    async def renew(self, claim: Claim, seconds: float) -> Lease:
        """The mod learns the epoch from the next command, so one on its way is not fenced there."""
        async with self._changing():
            old = self.pass_fence(claim)
            self._grant = await self._next_grant(old.caller, old.session, old.lease, seconds)
            self._bound = self._grant.lease
            return self._bound

    async def release(self, claim: Claim, *, stop: bool = False) -> None:
        async with self._changing():
            self.pass_fence(claim)
            self._grant = None
            await self._unbind()
            if stop:
                self._set("stopped", f"{claim.caller} shut it down")

    async def tend(self, found: Record | Absence) -> None:
        """Follow the game's process, and see to an expiry."""
        async with self._changing():
            if self._link and self._link.record != found:
                self._bound = None  # it went with its process
                await self._leave()
                if self._status != "stopped" or isinstance(found, Record):
                    self._set("unavailable", "its process has ended")
            if self.lease is None:
                await self._unbind()
            if isinstance(found, Absence):
                if self._status != "stopped":
                    self._set(*found)
            elif self._link is None:
                self._link = Link(found)
        await self._probe()

    async def close(self) -> None:
        async with self._changing():
            await self._leave()

    @asynccontextmanager
    async def _changing(self) -> AsyncIterator[None]:
        """One change at a time, and none left half made by a caller who gives up."""
        with anyio.CancelScope(shield=True):
            async with self._lock:
                yield

    async def _next_grant(self, caller: str, session: str, id: str, seconds: float) -> Grant:
        epoch = await anyio.to_thread.run_sync(self._epochs.advance)
        lease = Lease(
            instance=self.id,
            caller=caller,
            session=session,
            lease=id,
            epoch=epoch,
            expires=round(time.time() + seconds, 3),
        )
        return Grant(lease, time.monotonic() + seconds)

    async def _bind(self, link: Link, lease: Lease) -> None:
        """At once, so that the mod refuses other programs and drops what a former holder queued."""
        self._bound = lease
        try:
            reply = await link.exchange(Ask("PUT", "lease"), lease)
        except NoAnswerError:
            raise self.note_silence(link) from None
        if reply.status != 200:
            message = f"The mod refused the lease with status {reply.status}."
            remedy = "Stop the other gateway, and send the mod DELETE /play/v1/lease."
            raise refusal(409, "instance_busy", message, remedy)

    async def _unbind(self) -> None:
        """If the mod does not answer, the next `tend` tries again."""
        if self._link and self._bound:
            with suppress(NoAnswerError):
                reply = await self._link.exchange(Ask("DELETE", "lease"), self._bound)
                if reply.status == 200:
                    logger.info("%s is free again", self.id)
                self._bound = None
        self._epochs.unlock()

    async def _leave(self) -> None:
        self._grant = None
        await self._unbind()
        link, self._link = self._link, None
        if link:
            await link.aclose()

    async def _probe(self) -> None:
        if (link := self._link) is None or self._status == "stopped":
            return
        try:
            health = Health.model_validate_json((await link.exchange(Ask("GET", "health"))).body)
        except NoAnswerError:
            self.note_silence(link)
        except ValidationError:
            self._judge(link, None)
        else:
            self._judge(link, health)

    def _judge(self, link: Link, health: Health | None) -> None:
        if link is not self._link or self._status == "stopped":
            return  # it changed while the probe was out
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

    def _unavailable(self) -> RefusalError:
        message = f"{self.id} is {self._status}: {self._reason}."
        return refusal(503, "instance_unavailable", message, "See that it runs, and try again.")
