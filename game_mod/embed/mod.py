"""Composition: the core and the listener, around a game."""

import logging
import secrets
import time
from collections.abc import Callable

from game_mod import __version__
from game_mod.core.admission import Guard
from game_mod.core.assembly import Core
from game_mod.core.host import Host
from game_mod.core.receipts import MemoryReceipts
from game_mod.embed.errors import StartError
from game_mod.embed.settings import Settings
from game_mod.profiles import runtime_v1, runtime_v2, runtime_v3
from game_mod.server.listener import Listener
from game_mod.server.router import Router, readiness
from game_mod.server.waits import Changes
from game_mod.sts2.model import Observation

logger = logging.getLogger(__name__)


class Mod:
    """Listens as soon as it is made. `show` is the overlay, and `wake` asks for a pump."""

    def __init__(
        self,
        settings: Settings,
        host: Host[Observation],
        show: Callable[[str], bool],
        wake: Callable[[], None],
    ) -> None:
        changes = Changes()
        self.core = Core(
            host,
            MemoryReceipts[Observation](),
            boot=secrets.token_hex(4),
            clock=time.monotonic,
            limits=settings.limits,
            wake=wake,
            notify=changes.notify,
        )
        self.listener = _listen(settings)
        routes = (
            readiness(self.listener.address),
            *runtime_v1.Probe(show).routes,
            *runtime_v2.ROUTES,
            *runtime_v3.ROUTES,
        )
        guard = Guard(settings.token, settings.bind_address)
        self.listener.start(Router(routes, guard, self.core, changes), changes)
        logger.info("Version %s is listening on %s", __version__, self.listener.address)

    def stop(self) -> None:
        self.core.ledger.close()
        self.listener.stop()


def _listen(settings: Settings) -> Listener:
    try:
        return Listener(settings.bind_address, settings.port)
    except (OSError, UnicodeError) as error:
        raise StartError(
            "listen_failed",
            f"cannot listen on {settings.bind_address} port {settings.port}: {error}",
            "Close the program that has the port, or change STS2_RUNTIME_PORT or "
            "STS2_RUNTIME_BIND_ADDRESS.",
        ) from error
