"""Keeps one game running: starts it, watches it, and starts it again if it ends, hangs or grows."""

import logging
import os
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx2
from pydantic import ValidationError

from game_mod.client.address import Address
from game_mod.home.folder import make_private_folder
from game_mod.home.records import GameRecord, running_games
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import Health
from game_mod.tools.launching.installation import Installation
from game_mod.tools.launching.logs import Log
from game_mod.tools.launching.mods import require_mods, unwanted_mods
from game_mod.tools.launching.recipe import Recipe
from game_mod.tools.launching.user_data import make_user_data
from game_mod.tools.launching.warden import Warden
from game_mod.tools.system.clock import WakingClock
from game_mod.tools.system.disk import require_room, unusable
from game_mod.tools.system.tether import tethered

logger = logging.getLogger(__name__)

# The real game takes about 18 s to start, and now and then dies while it does.
_START_SECONDS = 180.0
_MOST_FAILED_STARTS = 3
_START_POLL_SECONDS = 0.02
_WATCH_SECONDS = 0.1
_PROBE_SECONDS = 1.0
_LOGS = ("godot.log", "stderr.log")
_LOG_LINES_SHOWN = 10
_APART = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "umask": 0o077}
# Games that all start at once would slow each other past the time that a start may take.
_starting = threading.BoundedSemaphore(max(os.cpu_count() or 0, 4))


class _FailedStartError(Exception):
    """Another try may work."""


class Supervisor:
    """Runs the game in `folder`. It closes the descriptor `lock` when it has finished."""

    def __init__(self, folder: Path, lock: int, recipe: Recipe) -> None:
        self.name = folder.name
        self.folder = folder
        self.record: GameRecord | None = None
        """This is set while the game is up and ready."""
        self.failure: ToolError | None = None
        """Why the game will not be started again."""
        self.restarts = 0
        self.restart_cause: str | None = None
        self.clock = WakingClock()
        self._logs: list[Log] = []
        self._lock = lock
        self._recipe = recipe
        self._process: subprocess.Popen[bytes] | None = None
        self._given_up: GameRecord | None = None
        self._changed = threading.Condition()
        self._is_stopping = False
        self._thread = threading.Thread(target=self._run, name=self.name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wait_until_ready(self) -> GameRecord:
        """Raises `ToolError` if the game has been stopped, or cannot be started."""
        with self._changed:
            while self.failure is None:
                is_alive = self._process is not None and self._process.poll() is None
                if is_alive and self.record and self.record is not self._given_up:
                    return self.record
                # On Windows, Ctrl-C does not end a wait that has no limit.
                self._changed.wait(_PROBE_SECONDS)
            raise self.failure

    def give_up(self, record: GameRecord) -> None:
        """Have the game restarted, unless that has happened since it had this record."""
        with self._changed:
            if record is self.record:
                self._given_up = record
                self._changed.notify_all()

    def stop(self) -> None:
        """Ask the game to end. `join` waits for that."""
        with self._changed:
            self._is_stopping = True
            self._changed.notify_all()

    def join(self, seconds: float) -> None:
        if self._thread.is_alive():
            self._thread.join(seconds)

    def _run(self) -> None:
        failure = ToolError("game_stopped", f"{self.name} has been stopped", "Launch another.")
        try:
            # The folder above may be one that other users can read.
            make_private_folder(self.folder)
            with suppress(OSError):  # Not every drive has modes.
                self.folder.chmod(0o700)
            self._keep_running(self._recipe.install(self.folder))
        except ToolError as error:
            failure = error
        except OSError as error:
            failure = unusable("launch_failed", self.folder, error, "Name another folder.")
        finally:
            os.close(self._lock)
            with self._changed:
                self.record, self.failure = None, failure
                self._changed.notify_all()

    def _keep_running(self, game: Installation) -> None:
        failed_starts = 0
        while not self._is_stopping:
            try:
                trouble = self._run_once(game)
            except _FailedStartError as error:
                require_room(self.folder)
                trouble, failed_starts = str(error), failed_starts + 1
                if failed_starts == _MOST_FAILED_STARTS and not self._is_stopping:
                    cause = f"{self.name} did not start: {trouble}"
                    raise ToolError(
                        "mod_off", cause, f"Its logs end:\n{self._last_lines()}"
                    ) from None
            else:
                failed_starts = 0
                if not self._is_stopping:
                    require_room(self.folder)
                if not self._recipe.restarts and not self._is_stopping:
                    cause = f"{self.name} is gone, because {trouble}"
                    logger.warning("%s.", cause)
                    raise ToolError("game_stopped", cause, "Start another.")
            if not self._is_stopping:
                self._logs[0].note(f"The game is started again, because {trouble}.")
                logger.warning("%s is started again, because %s.", self.name, trouble)

    def _run_once(self, game: Installation) -> str:
        """Return why the game's process had to go."""
        with ExitStack() as stack:
            with _starting:
                if self._is_stopping:
                    return "it was stopped"
                process = self._process = stack.enter_context(self._started(game))
                limit = self._recipe.memory_limit_mib
                warden = stack.enter_context(Warden(process, self._logs, limit))
                record = self._wait_for_record(process.pid, warden)
                http = stack.enter_context(_client_of(record))
                self._wait_for_game(http, warden)
            with self._changed:
                self.record = record
                self._changed.notify_all()
            trouble = self._watch(http, warden)
            with self._changed:
                self.record = None
                if not self._is_stopping:
                    self.restart_cause = trouble
                    self.restarts += 1
            if not self._is_stopping:
                process.kill()  # A game that hangs would not heed a request to quit.
            return trouble

    @contextmanager
    def _started(self, game: Installation) -> Iterator["subprocess.Popen[bytes]"]:
        mods_off = unwanted_mods(game.folder, self._recipe.mods)
        environment = self._recipe.environment(self.folder) | dict(game.environment)
        environment |= make_user_data(
            self.folder / "user-data", mods_off, is_ours=not self._recipe.stands_for_a_persons
        )
        log, errors = self._logs = [Log(self.folder / "logs" / name) for name in _LOGS]
        command = [str(game.executable), *self._recipe.flags(log.spool.path)]
        with ExitStack() as stack:
            stack.enter_context(closing(log))
            stack.enter_context(closing(errors))
            stderr = stack.enter_context(errors.spool.path.open("wb"))
            starting = tethered(command, cwd=game.folder, env=environment, stderr=stderr, **_APART)
            try:
                process = stack.enter_context(starting)
            except OSError as error:
                raise _FailedStartError(f"it cannot be run: {error}") from error
            yield process

    def _wait_for_record(self, pid: int, warden: Warden) -> GameRecord:
        deadline = self.clock.now() + _START_SECONDS
        while True:
            for record in running_games(self._recipe.home_for(self.folder)):
                if record.pid == pid:
                    return record
            self._pause_in_start(warden, deadline)

    def _wait_for_game(self, http: httpx2.Client, warden: Warden) -> None:
        deadline = self.clock.now() + _START_SECONDS
        while (health := _probe(http)) is None or health.status in ("starting", "no_frame"):
            self._pause_in_start(warden, deadline)
        # The mod opens its journal only once, and without one it takes no action.
        for reason in health.reasons:
            if reason.startswith("journal_unavailable"):
                raise _FailedStartError(reason)
        if not self._recipe.stands_for_a_persons:
            require_tuned(health)
        require_mods(health, self._recipe.mods)

    def _pause_in_start(self, warden: Warden, deadline: float) -> None:
        require_room(self.folder)
        for line in self._logs[0].lines():
            if line.startswith("[game-mod] The mod is off."):
                raise ToolError("mod_off", "the mod did not start", f"Its log says:\n{line}")
        if self._pause(_START_POLL_SECONDS):
            raise _FailedStartError("it was stopped")
        if ending := warden.why_ended():
            raise _FailedStartError(ending)
        if self.clock.now() > deadline:
            raise _FailedStartError(f"it was not ready after {_START_SECONDS:g} s")

    def _watch(self, http: httpx2.Client, warden: Warden) -> str:
        interval = min(_PROBE_SECONDS, self._recipe.hang_seconds / 2)
        probed_at, silent_for, away = time.monotonic(), 0.0, self.clock.away()
        while not self._pause(_WATCH_SECONDS):
            if ending := warden.why_ended():
                return ending
            if time.monotonic() - probed_at >= interval:
                probed_at, health = time.monotonic(), _probe(http)
                # Probes are counted instead of time, and anew after we were suspended.
                is_silent = health is None or health.seconds_since_frame >= interval
                was_awake = away == (away := self.clock.away())
                silent_for = silent_for + interval if is_silent and was_awake else 0.0
                if silent_for >= self._recipe.hang_seconds:
                    return f"it ran no frame for {silent_for:g} s"
        return warden.why_ended() or "that was asked for"

    def _pause(self, seconds: float) -> bool:
        """Return whether the process is no longer wanted."""
        with self._changed:
            return self._changed.wait_for(
                lambda: self._is_stopping or bool(self.record and self.record is self._given_up),
                seconds,
            )

    def _last_lines(self) -> str:
        return "\n".join(line for log in self._logs for line in log.lines()[-_LOG_LINES_SHOWN:])


def require_tuned(health: Health) -> None:
    """A game whose user data, speed or profile is not as we asked must not be played."""
    if health.tuning is None:
        cause = "the installed mod is too old to be launched"
        raise ToolError("mod_outdated", cause, "Run `game-mod install` again.")
    if not health.tuning.may_change_user_data:
        cause = "the game did not take the user data that was made for it"
        raise ToolError("user_data_not_ours", cause, "Report this, with `game-mod doctor`.")
    if trouble := health.tuning.trouble:
        raise ToolError("tuning_failed", "the game cannot be prepared", f"The mod says: {trouble}")


def _client_of(record: GameRecord) -> httpx2.Client:
    address = Address(record.url, record.read_token)
    transport = httpx2.HTTPTransport(**address.transport_options())
    return httpx2.Client(transport=transport, timeout=_PROBE_SECONDS, **address.client_options())


def _probe(http: httpx2.Client) -> Health | None:
    try:
        return Health.model_validate_json(http.get("health").content)
    except (httpx2.RequestError, ValidationError):
        return None
