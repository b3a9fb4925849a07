"""The MCP server's session at a gateway. It takes and renews the lease, so no model has to."""

import secrets
import time
from functools import partial

import anyio
import httpx2

from game_mod.client import scripts
from game_mod.client.drivers import follow_async
from game_mod.client.errors import GameError, UnreachableError, problem
from game_mod.client.lease import RENEW_SECONDS, LeaseKeeper, ask_gateway, choose_game
from game_mod.client.scripts import NoReplyError, Parsed, Result, Script
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.gateway_messages import Listing, Summary
from game_mod.protocol.gateway_routes import GAMES, SYNCHRONIZATION
from game_mod.protocol.routes import Endpoint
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
        offers_scenarios: bool = False,
        tells_everything: bool = False,
    ) -> None:
        self.tells_everything = tells_everything
        """Whether each result has the full view, for a client that forgets the earlier ones."""
        self.offers_coop = offers_coop
        """Whether the user has asked for the tools that host and join."""
        self.offers_scenarios = offers_scenarios
        self.offers_checkpoints = offers_checkpoints
        self.checkpoints: dict[str, Checkpoint] = {}
        """The checkpoints that the agent has taken, by name and oldest first."""
        self._http = http
        self._keeper = LeaseKeeper(f"mcp-{secrets.token_hex(8)}", instance)
        self._listing: Listing | None = None
        self.text_changes, self.data_changes = Changes(), Changes()
        self.untold = Untold()

    @property
    def may_play(self) -> bool:
        """Whether the caller has play scope. This is assumed until the gateway says otherwise."""
        return self._listing is None or self._listing.scope == "play"

    @property
    def game(self) -> Summary | None:
        """The session's game, or the game it would take, as the gateway last described it."""
        games = self._listing.instances if self._listing else ()
        if self._keeper.instance:
            return next((one for one in games if one.id == self._keeper.instance), None)
        return choose_game(self._listing) if self._listing and not self._choices else None

    @property
    def _choices(self) -> list[str]:
        """The games among which only the user can choose, since any of them may be their own."""
        listing = self._listing
        if (
            self._keeper.instance
            or listing is None
            or listing.is_pool
            or len(listing.instances) < 2
        ):
            return []
        return [one.id for one in listing.instances]

    async def fetch_games(self) -> None:
        """Fetch the gateway's list of games again. Raises `GameError`."""
        self._listing = await self._follow(_fetch(Listing, GAMES))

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
            self._keeper.instance = self.game.id
        if self.may_play:
            await self._follow(self._keeper.take())

    def no_game(self) -> GameError:
        if choices := ", ".join(self._choices):
            remedy = f"Ask the user to start this server with --instance and one of {choices}."
            return UnreachableError(problem("several_games", "Several games are running.", remedy))
        message = f"{self._keeper.instance or 'The game'} is not running."
        remedy = "Ask the user to start Slay the Spire 2 with the mod installed."
        if self._listing and (others := ", ".join(one.id for one in self._listing.instances)):
            remedy += f" Or they can start this server with --instance and one of {others}."
        return UnreachableError(problem("no_game", message, remedy))

    async def follow(self, script: Script[Result]) -> Result:
        deliver = partial(self._keeper.deliver, takes_lease=self.may_play)
        return await self._follow(scripts.via(deliver, script))

    async def read_synchronization(self) -> SynchronizationView:
        """Read the peers' reports. This takes no lease, and so keeps nobody from playing."""
        if self.game is None:
            raise self.no_game()
        return await self._follow(_fetch(SynchronizationView, SYNCHRONIZATION, self.game.id))

    async def keep_renewing(self) -> None:
        while True:
            await anyio.sleep(RENEW_SECONDS)
            await self._follow(self._keeper.renew())

    async def release(self) -> None:
        await self._follow(self._keeper.release())

    async def _follow(self, script: Script[Result]) -> Result:
        try:
            return await follow_async(self._http, script)
        except NoReplyError:
            message, remedy = "The gateway does not answer.", "Ask the user to start it."
            raise UnreachableError(problem("gateway_unreachable", message, remedy)) from None


def _fetch(model: type[Parsed], route: Endpoint, instance: str | None = None) -> Script[Parsed]:
    return scripts.parse(model, (yield ask_gateway(route, instance)))
