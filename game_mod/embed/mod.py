"""Composition: the core and the listener, around a game."""

import logging
import secrets
import time
from collections.abc import Callable, Sequence

from game_mod import __version__
from game_mod.core.admission import Guard
from game_mod.core.assembly import Core
from game_mod.core.host import Host
from game_mod.core.receipts import MemoryReceipts
from game_mod.embed.errors import StartError
from game_mod.embed.settings import Settings
from game_mod.profiles import (
    runtime_map,
    runtime_v1,
    runtime_v2,
    runtime_v3,
    runtime_v4,
    seeded_run,
)
from game_mod.server.listener import Listener
from game_mod.server.router import Router, fixed_route
from game_mod.server.waits import Changes
from game_mod.sts2.model import Observation
from game_mod.sts2.report import Loss

logger = logging.getLogger(__name__)


class Mod:
    """Listens as soon as it is made. `show` is the overlay, and `wake` asks for a pump."""

    def __init__(
        self,
        settings: Settings,
        host: Host[Observation],
        show: Callable[[str], bool],
        wake: Callable[[], None],
        losses: Sequence[Loss],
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
            fixed_route("/health/ready", {"status": "ready", "listener": self.listener.address}),
            fixed_route("/health/report", _report(losses)),
            *runtime_v1.Probe(show).routes,
            *runtime_v2.ROUTES,
            *runtime_v3.ROUTES,
            *runtime_v4.ROUTES,
            *runtime_map.ROUTES,
            *seeded_run.ROUTES,
        )
        guard = Guard(settings.token, settings.bind_address)
        self.listener.start(Router(routes, guard, self.core, changes), changes)
        logger.info("Version %s is listening on %s", __version__, self.listener.address)

    def stop(self) -> None:
        self.core.ledger.close()
        self.listener.stop()


def _report(losses: Sequence[Loss]) -> dict[str, object]:
    return {
        "status": "degraded" if losses else "complete",
        "mod_version": __version__,
        "missing": [loss._asdict() for loss in losses],
    }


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
