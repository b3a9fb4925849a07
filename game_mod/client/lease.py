"""The life of a lease at a gateway, as scripts. The client and the MCP server both follow them."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from game_mod.client import scripts
from game_mod.client.errors import GameError
from game_mod.client.scripts import HttpReply, HttpRequest, NoReplyError, Script
from game_mod.protocol import gateway_routes
from game_mod.protocol.gateway_messages import (
    DEFAULT_LEASE_SECONDS,
    DENIALS,
    PREFIX,
    Listing,
    Summary,
)
from game_mod.protocol.lease import Lease
from game_mod.protocol.messages import Refusal
from game_mod.protocol.routes import Endpoint

# Renewals are frequent enough that the lease survives two failures in a row.
RENEW_SECONDS = DEFAULT_LEASE_SECONDS / 4
# A renewal can overtake a request, and the request is then denied and sent again.
_TRIES = 3
# A gateway may hold the reply this long, as it gives a mod six seconds to confirm a change.
_CHANGE_SECONDS = 9.0
_POLL_SECONDS = 0.002


def ask_gateway(route: Endpoint, instance: str | None = None) -> HttpRequest:
    return HttpRequest(route.method, route.path.format(instance=instance), prefix=PREFIX)


def choose_game(listing: Listing) -> Summary | None:
    """A player prefers a free game, and a spectator prefers a game that is being played."""
    return min(
        listing.instances,
        key=lambda one: (one.status != "ready", bool(one.holder) == (listing.scope == "play")),
        default=None,
    )


class LeaseKeeper:
    """Takes, renews, replaces and releases one lease, for any number of threads and tasks.

    It stays with its first game, so a bot never finds itself in somebody else's run.
    """

    def __init__(
        self, session: str, instance: str | None, on_lease: Callable[[], None] = lambda: None
    ) -> None:
        self.instance = instance
        """The game. If this is None, the gateway chooses one with the first lease."""
        self.lease: Lease | None = None
        self._session = session
        self._on_lease = on_lease
        # One change is under way at a time. So calls at once do not each take a lease, and no reply
        # with a lower epoch can overtake a later one. Nobody blocks on this, as a task must not.
        self._changing = threading.Lock()

    def deliver(self, outgoing: HttpRequest, *, takes_lease: bool) -> Script[HttpReply]:
        """Send a request of the direct API to the game, and again if its lease is denied.

        The repeat is safe, because a denied request never reached the game.
        """
        lease = None
        for _ in range(_TRIES):
            try:
                lease = (yield from self.take(denied=lease)) if takes_lease else None
            except GameError as error:
                # The refusal becomes the request's reply, because only the script that made the
                # request knows whether an earlier try may have acted.
                return HttpReply(503, Refusal(error=error.problem).model_dump_json().encode())
            except NoReplyError as lost:
                lost.maybe_sent = False  # It was the request for a lease that got no reply.
                raise
            answer: HttpReply = yield replace(
                outgoing,
                prefix=PREFIX + gateway_routes.INSTANCE.format(instance=self.instance),
                headers=outgoing.headers | (lease.headers() if lease else {}),
            )
            if answer.status != 409 or scripts.refusal(answer).code not in DENIALS:
                break
        return answer

    def take(self, denied: Lease | None = None) -> Script[Lease]:
        """Return the lease. Take a new one if there is none, or only the one that was `denied`."""
        if denied is None and (lease := self.lease):
            return lease
        # After a denial this also waits out a renewal, which would overtake the next try too.
        while not self._changing.acquire(blocking=False):
            yield _POLL_SECONDS
        try:
            if self.lease and self.lease is not denied:
                return self.lease
            self.lease = None
            wish = {"session": self._session, "instance": self.instance}
            return self._keep((yield replace(self._change(gateway_routes.ALLOCATE), body=wish)))
        finally:
            self._changing.release()

    def renew(self) -> Script[None]:
        """If this fails, the lease is replaced when a request is denied, or it expires."""
        if not self._changing.acquire(blocking=False):
            return  # A new lease is being taken.
        try:
            with suppress(NoReplyError, GameError):
                if self.lease:
                    self._keep((yield self._change(gateway_routes.RENEW)))
        finally:
            self._changing.release()

    def release(self) -> Script[None]:
        with suppress(NoReplyError):
            if self.lease:
                yield self._change(gateway_routes.RELEASE)

    def _change(self, route: Endpoint) -> HttpRequest:
        # Without the shield, a cancelled call could leave a lease that we do not know of.
        return replace(
            ask_gateway(route, self.instance),
            headers=lease.headers() if (lease := self.lease) else {},
            wait=_CHANGE_SECONDS,
            is_shielded=True,
        )

    def _keep(self, answer: HttpReply) -> Lease:
        lease = scripts.parse(Lease, answer)
        self.instance, self.lease = lease.instance, lease
        self._on_lease()
        return lease
