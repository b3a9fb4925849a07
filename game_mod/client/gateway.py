"""Lets the client work through a gateway: it notices one, chooses a game, and renews the lease."""

import secrets
import threading

from game_mod.client import drivers, scripts
from game_mod.client.address import Address
from game_mod.client.errors import UnreachableError, problem
from game_mod.client.lease import RENEW_SECONDS, LeaseKeeper, ask_gateway, choose_game
from game_mod.client.scripts import HttpReply, HttpRequest, Script
from game_mod.protocol.gateway_messages import Listing
from game_mod.protocol.gateway_routes import GAMES


class Courier:
    """Takes each request to the game at an address, or through the gateway that answers there."""

    def __init__(self, address: Address) -> None:
        self._address = address
        session = address.session or f"client-{secrets.token_hex(8)}"
        self._keeper = LeaseKeeper(session, address.instance, self._start_renewing)
        self._is_gateway = False
        self._takes_lease: bool | None = None
        self._renewer: threading.Thread | None = None
        self._closing = threading.Event()

    def close(self) -> None:
        """Release the lease, if there is one. This blocks until the gateway has answered."""
        self._closing.set()
        # The garbage collector can call this on any thread, the renewer included.
        if self._renewer and self._renewer is not threading.current_thread():
            self._renewer.join()

    def deliver(self, outgoing: HttpRequest) -> Script[HttpReply]:
        if not self._is_gateway:
            answer: HttpReply = yield outgoing
            if not answer.is_a_gateways:
                return answer
            self._is_gateway = True
        if self._takes_lease is None:
            games: HttpReply = yield ask_gateway(GAMES)
            if games.status != 200:
                return games
            self._takes_lease = self._choose(scripts.parse(Listing, games))
        return (yield from self._keeper.deliver(outgoing, takes_lease=self._takes_lease))

    def _choose(self, listing: Listing) -> bool:
        """Choose the game, unless the gateway is to. Return whether to take a lease."""
        address, keeper = self._address, self._keeper
        takes_lease = listing.scope == "play" and not address.only_watches
        if keeper.instance is None and not address.takes_any_game and listing.instances[1:]:
            remedy = f"Give --instance one of {', '.join(one.id for one in listing.instances)}."
            raise UnreachableError(problem("several_games", "The gateway has several.", remedy))
        if keeper.instance is None and not (takes_lease and address.takes_any_game):
            if (game := choose_game(listing)) is None:
                remedy = "Start one with the mod installed."
                raise UnreachableError(problem("no_game", "The gateway has no game.", remedy))
            keeper.instance = game.id
        return takes_lease

    def _start_renewing(self) -> None:
        if self._renewer is None:
            self._renewer = threading.Thread(target=self._renew_until_closed, daemon=True)
            self._renewer.start()

    def _renew_until_closed(self) -> None:
        """Run on a thread, so that the lease lasts for as long as a bot thinks."""
        with self._address.client() as http:
            while not self._closing.wait(RENEW_SECONDS):
                drivers.follow(http, self._keeper.renew())
            drivers.follow(http, self._keeper.release())
