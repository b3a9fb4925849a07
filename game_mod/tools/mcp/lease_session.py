"""The MCP server's session at a gateway. It takes and renews the lease, so no model has to."""

import secrets
import time
from contextlib import suppress
from dataclasses import replace

import anyio
import httpx2

from game_mod.client import scripts
from game_mod.client.asynchronous import follow, send
from game_mod.client.errors import GameError, UnreachableError, problem
from game_mod.client.gateway import RENEW_SECONDS, choose_game, is_denial
from game_mod.client.scripts import HttpReply, HttpRequest, NoReplyError, Result, Script
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.gateway_messages import Listing, Summary
from game_mod.protocol.lease import Lease
from game_mod.protocol.messages import Refusal
from game_mod.protocol.synchronization import SynchronizationView
from game_mod.tools.mcp.changes import Changes
from game_mod.tools.mcp.untold import Untold

# A call waits this long for a game that is loading. MCP clients tend to allow a call a minute.
_START_SECONDS = 20.0
_POLL_SECONDS = 0.1


class LeaseSession:
    """A session stays with its first game, so a model never finds itself in somebody else's run."""

    def __init__(
        self,
        http: httpx2.AsyncClient,
        instance: str | None,
        *,
        offers_coop: bool = False,
        offers_checkpoints: bool = False,
    ) -> None:
        self.offers_coop = offers_coop
        """Whether the user has asked for the tools that host and join."""
        self.offers_checkpoints = offers_checkpoints
        self.checkpoints: dict[str, Checkpoint] = {}
        """The checkpoints that the agent has taken, by name and oldest first."""
        self._http = http
        self._instance = instance
        self._session = f"mcp-{secrets.token_hex(8)}"
        self._listing: Listing | None = None
        self._lease: Lease | None = None
        self.changes = Changes()
        self.untold = Untold()
        self._changing = anyio.Lock()

    @property
    def may_play(self) -> bool:
        """Whether the caller has play scope. This is assumed until the gateway says otherwise."""
        return self._listing is None or self._listing.scope == "play"

    @property
    def game(self) -> Summary | None:
        """The session's game, or the game it would take, as the gateway last described it."""
        games = self._listing.instances if self._listing else ()
        if self._instance:
            return next((one for one in games if one.id == self._instance), None)
        return choose_game(self._listing) if self._listing and not self._choices else None

    @property
    def _choices(self) -> list[str]:
        """The games among which only the user can choose, since any of them may be their own."""
        listing = self._listing
        if self._instance or listing is None or listing.is_pool or len(listing.instances) < 2:
            return []
        return [one.id for one in listing.instances]

    async def fetch_games(self) -> None:
        """Fetch the gateway's list of games again. Raises `GameError`."""
        self._listing = scripts.parse(
            Listing, await self._send_once(HttpRequest("GET", "instances"))
        )

    async def wait_for_game(self) -> None:
        """Wait while the game is starting. Raises `GameError` if there is no game."""
        deadline = time.monotonic() + _START_SECONDS
        await self.fetch_games()
        while self.game and self.game.status == "starting" and time.monotonic() < deadline:
            await anyio.sleep(_POLL_SECONDS)
            await self.fetch_games()
        if self.game is None:
            raise self.no_game()

    async def take_lease(self) -> None:
        """Take a lease, or choose the game to watch if the caller may only read.

        This waits for the first tool call, so that a server that no model uses locks nobody out.
        """
        # In a pool the gateway chooses, so that two servers at once get a game each.
        if self.game and not (self.may_play and self._listing and self._listing.is_pool):
            self._instance = self.game.id
        if self.may_play and self._lease is None:
            await self._replace(None)

    def no_game(self) -> GameError:
        if choices := ", ".join(self._choices):
            remedy = f"Ask the user to start this server with --instance and one of {choices}."
            return UnreachableError(problem("several_games", "Several games are running.", remedy))
        message = f"{self._instance or 'The game'} is not running."
        remedy = "Ask the user to start Slay the Spire 2 with the mod installed."
        if self._listing and (others := ", ".join(one.id for one in self._listing.instances)):
            remedy += f" Or they can start this server with --instance and one of {others}."
        return UnreachableError(problem("no_game", message, remedy))

    async def follow(self, script: Script[Result]) -> Result:
        return await follow(script, self._deliver)

    async def read_synchronization(self) -> SynchronizationView:
        """Read the peers' reports. This takes no lease, and so keeps nobody from playing."""
        if self.game is None:
            raise self.no_game()
        path = f"instances/{self.game.id}/coop/synchronization"
        return scripts.parse(SynchronizationView, await self._send_once(HttpRequest("GET", path)))

    async def keep_renewing(self) -> None:
        """Renew the lease regularly. An ended lease is replaced only when a call is denied."""
        while True:
            await anyio.sleep(RENEW_SECONDS)
            async with self._changing:
                with suppress(GameError), anyio.CancelScope(shield=True):
                    if lease := self._lease:
                        self._keep(
                            await self._send_once(self._under(lease, HttpRequest("POST", "renew")))
                        )

    async def release(self) -> None:
        with suppress(GameError):
            if self._lease:
                await self._send_once(self._under(self._lease, HttpRequest("POST", "release")))

    async def _deliver(self, outgoing: HttpRequest) -> HttpReply:
        """Send a request. If the fence denies it, send it again under a new lease.

        The repeat is safe, because a denied request never reached the game.
        """
        lease = self._lease
        answer = await send(self._http, self._under(lease, outgoing))
        if not is_denial(answer):
            return answer
        try:
            lease = await self._replace(lease)
        except GameError as error:
            # Return the error as a reply instead of raising it, because only the client script
            # knows whether an earlier try may have acted.
            return HttpReply(503, Refusal(error=error.problem).model_dump_json().encode())
        return await send(self._http, self._under(lease, outgoing))

    async def _replace(self, denied: Lease | None) -> Lease:
        async with self._changing:
            if self._lease and self._lease is not denied:
                return self._lease  # Another task has renewed or replaced the lease meanwhile.
            wish = {"session": self._session, "instance": self._instance}
            # Without the shield, a cancelled call could leave a lease that we do not know of.
            with anyio.CancelScope(shield=True):
                answer = await self._send_once(HttpRequest("POST", "leases", body=wish))
            return self._keep(answer)

    def _keep(self, answer: HttpReply) -> Lease:
        self._lease = lease = scripts.parse(Lease, answer)
        self._instance = lease.instance
        return lease

    def _under(self, lease: Lease | None, outgoing: HttpRequest) -> HttpRequest:
        path = f"instances/{self._instance}/{outgoing.path}"
        return replace(outgoing, path=path, headers=lease.headers() if lease else {})

    async def _send_once(self, outgoing: HttpRequest) -> HttpReply:
        try:
            return await send(self._http, outgoing)
        except NoReplyError:
            message, remedy = "The gateway does not answer.", "Ask the user to start it."
            raise UnreachableError(problem("gateway_unreachable", message, remedy)) from None
