"""Builds the mod for a game, by joining the core, the journal and the listener."""

import ipaddress
import logging
import os
import secrets
import socket
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from game_mod import __version__
from game_mod.home.records import UNIX, Announcement, GameRecord
from game_mod.home.settings import DEFAULT_PORT, Settings
from game_mod.ingame.core.assembly import Core
from game_mod.ingame.core.chronicle import Witness
from game_mod.ingame.core.host import Action, Host, Sentry
from game_mod.ingame.core.limits import Limits
from game_mod.ingame.core.stalls import Stall
from game_mod.ingame.embed.nap import Nap
from game_mod.ingame.embed.runtime import EDITABLE
from game_mod.ingame.http.gil_gate import GilGate, Turn
from game_mod.ingame.http.listener import Listener
from game_mod.ingame.http.router import Call, Router
from game_mod.ingame.http.sockets import listen_on_path, listen_on_port
from game_mod.ingame.journal.rows import SnapshotCodec
from game_mod.ingame.journal.store import open_journal
from game_mod.ingame.profiles.ascension.api import ascension_api
from game_mod.ingame.profiles.catalogue import Catalogue
from game_mod.ingame.profiles.play.api import play_api
from game_mod.ingame.profiles.play.checkpoints import CheckpointRoutes
from game_mod.ingame.profiles.play.health import HealthRoutes, NotedStalls
from game_mod.ingame.profiles.play.on_demand import OnDemandReads
from game_mod.ingame.service import GameReceipt, Service, observation_json
from game_mod.ingame.service.wakeup import Wakeup
from game_mod.ingame.sts2.person.panel import Panel
from game_mod.ingame.sts2.report import Loss
from game_mod.ingame.sts2.tuning.mods import ModList
from game_mod.ingame.sts2.tuning.tuner import Tuner
from game_mod.protocol.admission import Guard
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.mends import Lack, Mend
from game_mod.protocol.model import Observation

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Binding:
    """Everything that the mod needs from a particular game."""

    host: Host[Observation]
    on_demand: OnDemandReads
    show: Callable[[str], bool] | None
    """Shows the overlay. It is None in other games, where AI-Ascension's profiles do not apply."""
    losses: Sequence[Loss]
    unsupported: Mapping[str, str]
    """The routes of the direct API that cannot work, each with the reason."""
    wake: Callable[[], None]
    """Asks for a pump."""
    frame_seconds: Callable[[], float]
    """Returns the seconds since the latest frame."""
    note_unknown_outcome: Callable[[Action, str], None] = lambda *_: None
    failures: Callable[[], tuple[str, ...]] = tuple
    """Returns the latest reads and proofs that failed."""
    found_lacks: Callable[[], tuple[Lack, ...]] = tuple
    """Returns what has turned out to be missing only during play."""
    mends: tuple[Mend, ...] = ()
    mend_mistakes: Callable[[], tuple[str, ...]] = tuple
    note_stall: Callable[[Stall | None], None] = lambda _: None
    stalls: NotedStalls | None = None
    mod_folder: str | None = None
    sentry: Sentry | None = None
    turn: Turn = field(default_factory=Turn)
    tuner: Tuner | None = None
    mods: ModList | None = None
    checkpoints: CheckpointRoutes = field(default_factory=CheckpointRoutes)
    note_settled: Callable[[GameReceipt], None] = lambda _: None
    witness: Witness[Observation] | None = None
    panel: Panel | None = None


class Mod:
    """The running mod. It starts to listen as soon as it is constructed."""

    def __init__(self, settings: Settings, game: Binding) -> None:
        self._settings = settings
        self._tuner = tuner = game.tuner
        self._mods, self._panel, self._witness = game.mods, game.panel, game.witness
        self._nap = Nap(game.wake) if tuner and settings.speed == "instant" else None
        listening = _listen(settings)
        address, self.url = _addresses(listening)
        boot, wakeup = secrets.token_hex(4), Wakeup()
        codec = SnapshotCodec(Observation, observation_json)
        self.journal = open_journal(settings.state_dir or settings.home, address, codec, boot)
        self.core = core = Core[Observation](
            game.host,
            self.journal,
            boot=boot,
            clock=time.perf_counter,  # On Windows, time.monotonic ticks only about once a frame.
            limits=limits_of(settings),
            wake=self._nap.wake if self._nap else game.wake,
            notify=wakeup.notify,
            on_unknown_outcome=game.note_unknown_outcome,
            sentry=game.sentry,
            witness=game.witness,
        )
        if game.panel:
            game.panel.connect(core.controls)
        core.dispatcher.on_settled = game.note_settled
        core.dispatcher.stalls.on_change = game.note_stall
        of_coop = [str(loss) for loss in game.losses if loss.coop_only]
        health = HealthRoutes(
            frame_seconds=game.frame_seconds,
            faults=[str(loss) for loss in game.losses if not loss.coop_only],
            notes=lambda: (*of_coop, *game.mend_mistakes()),
            missing=partial(_lacks, game),
            mends=game.mends,
            unsupported=dict(game.unsupported),
            failures=game.failures,
            stalls=game.stalls,
            tuning=lambda: tuner.report if tuner else None,
            mods=lambda: game.mods.loaded if game.mods else None,
            editable=EDITABLE.clone.shown if EDITABLE else None,
            clone_digest=EDITABLE.digest if EDITABLE else None,
        )
        answers = {
            "/health/ready": partial(_ready, address),
            "/health/report": partial(_report, game, health),
        }
        catalogue = Catalogue(game.on_demand.entries, game.on_demand.language)
        apis = (
            play_api(game.on_demand, catalogue, health, settings.setup, game.checkpoints),
            ascension_api(game.show, answers, catalogue),
        )
        service = Service(core, wakeup)
        guard = Guard(settings.token, settings.bind_address, settings.read_token)
        self._announcement = self._announce(game.mod_folder)
        self._gate = GilGate(game.turn)
        self._listener = Listener(listening, Router(apis, guard, service), wakeup, self._gate)
        tasks = (lambda: health.watch_start_up(service), *service.tasks)
        self._listener.start(tasks, on_failure=self._close)
        logger.info("Version %s is listening on %s", __version__, address)

    def pump(self, waited: float) -> bool:
        """Do one frame's work, and return whether the next frame must be pumped."""
        tuner, nap, dispatcher = self._tuner, self._nap, self.core.dispatcher
        with self._gate:
            if nap:
                nap.forget_wakes()
            if tuner:
                tuner.tend()
            if self._mods:
                self._mods.tend()
            if self._panel:
                self._panel.tend()
            again = dispatcher.pump(waited)
        if nap and tuner and tuner.is_instant() and dispatcher.is_idle():
            nap.take()
            return True
        return again

    def stop(self) -> None:
        self._close()
        self._listener.stop()
        self.journal.close()

    def _close(self) -> None:
        self.core.ledger.close()
        if self._panel:
            self._panel.close()
        if self._witness:
            self._witness.stop()
        if self._announcement:
            self._announcement.withdraw()
        if self._settings.socket:
            with suppress(OSError):
                self._settings.socket.unlink()

    def _announce(self, mod_folder: str | None) -> Announcement | None:
        record = GameRecord(
            id=self.core.boot,
            pid=os.getpid(),
            started=time.time(),
            mod_version=__version__,
            url=self.url,
            token=self._settings.token,
            read_token=self._settings.read_token,
            state_dir=_as_text(self._settings.state_dir or self._settings.home),
            mod_folder=mod_folder and _as_text(mod_folder),
            given_name=self._settings.name,
        )
        try:
            return Announcement(self._settings.home, record)
        except OSError as error:
            logger.warning(
                "home_unusable: programs cannot find this game by themselves: %s. "
                "Set GAME_MOD_HOME to a folder that you can write.",
                error,
            )
            return None


def limits_of(settings: Settings) -> Limits:
    milliseconds = {
        "quiet_time": settings.quiet_ms,
        "frame_budget": settings.frame_budget_ms,
        "action_timeout": settings.action_timeout_ms,
    }
    counts = {"queue_capacity": settings.queue_capacity, "quiet_frames": settings.quiet_frames}
    chosen: dict[str, Any] = {name: n for name, n in counts.items() if n is not None}
    chosen |= {name: ms / 1000 for name, ms in milliseconds.items() if ms is not None}
    return Limits(**chosen)


def _as_text(path: object) -> str:
    """JSON cannot hold the bytes of a path that is not UTF-8."""
    return str(path).encode(errors="replace").decode()


def _lacks(game: Binding) -> tuple[Lack, ...]:
    """Each name once, since a missing type is the root of the loss of each of its members."""
    lacks = (*(loss.lack for loss in game.losses if loss.lack), *game.found_lacks())
    return tuple({(lack.table, lack.name, lack.line): lack for lack in lacks}.values())


async def _ready(address: str, _: Call) -> dict[str, object]:
    return {"status": "ready", "listener": address}


async def _report(game: Binding, health: HealthRoutes, call: Call) -> dict[str, object]:
    losses, gone = game.losses, game.found_lacks()
    stall, stalls = await health.find_stalls(call)
    return {
        "status": "degraded" if gone or not all(loss.coop_only for loss in losses) else "complete",
        "mod_version": __version__,
        "missing": [
            loss._asdict() | {"lack": loss.lack and loss.lack.model_dump()} for loss in losses
        ],
        "gone": [lack.model_dump() for lack in gone],
        "mends": [mend.model_dump() for mend in game.mends],
        "mend_mistakes": game.mend_mistakes(),
        "stall": stall and stall.model_dump(),
        "stalls": [one.model_dump() for one in stalls],
    }


def _listen(settings: Settings) -> socket.socket:
    port = DEFAULT_PORT if settings.port is None else settings.port
    try:
        if settings.socket:
            return listen_on_path(settings.socket)
        return listen_on_port(settings.bind_address, port, may_move=settings.port is None)
    except (OSError, UnicodeError) as error:
        if settings.socket:
            where, remedy = str(settings.socket), "Give GAME_MOD_SOCKET a short path that is free."
        else:
            where = f"{settings.bind_address} port {port}"
            remedy = (
                "Close the program that has the port, or change STS2_RUNTIME_PORT or "
                "STS2_RUNTIME_BIND_ADDRESS."
            )
        raise ProblemError("listen_failed", f"cannot listen on {where}: {error}", remedy) from error


def _addresses(listening: socket.socket) -> tuple[str, str]:
    """Return the socket's bound address, and the URL for a program on this machine."""
    bound = listening.getsockname()
    if isinstance(bound, str):
        return UNIX + bound, UNIX + bound
    ip, port = ipaddress.ip_address(bound[0]), bound[1]
    host, loopback = (f"[{ip}]", "[::1]") if ip.version == 6 else (str(ip), "127.0.0.1")
    return f"{host}:{port}", f"http://{loopback if ip.is_unspecified else host}:{port}"
