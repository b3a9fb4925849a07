"""Keeps one game running: starts it, watches it, and starts it again if it ends, hangs or grows."""

import logging
import os
import re
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx2
from pydantic import ValidationError

from game_mod.client.address import Address
from game_mod.home.folder import make_private_folder
from game_mod.home.records import GameRecord, running_games
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import PREFIX, Health
from game_mod.tools.launching.installation import Installation
from game_mod.tools.launching.mods import require_mods
from game_mod.tools.launching.process import FailedStartError, GameProcess
from game_mod.tools.launching.spec import GameSpec
from game_mod.tools.system.clock import WakingClock
from game_mod.tools.system.disk import require_room, unusable

logger = logging.getLogger(__name__)

# The real game takes about 18 s to start, and now and then dies while it does.
_START_SECONDS = 180.0
_MOST_FAILED_STARTS = 3
_START_POLL_SECONDS = 0.02
_WATCH_SECONDS = 0.1
_PROBE_SECONDS = 1.0
ASKED_FOR = "that was asked for"
_LOG_LINES_SHOWN = 10
# Only the simulated game can check the names in `without` and `throwing`.
_NO_SUCH_MEMBER = re.compile(r"(?m)^no_such_member: (.*?)\. (.*)")
# Games that all start at once would slow each other past the time that a start may take.
_starting = threading.BoundedSemaphore(max(os.cpu_count() or 0, 4))


class Supervisor:
    """Starts the game in `folder` at once. It closes the descriptor `lock` when it has finished."""

    _process: GameProcess
    """The latest start."""
    installation: Installation
    """This is set before the first start."""

    def __init__(self, folder: Path, lock: int, spec: GameSpec) -> None:
        self.name = folder.name
        self.folder = folder
        self.spec = spec
        self.record: GameRecord | None = None
        """This is set while the game is up and ready."""
        self.failure: ToolError | None = None
        """Why the game will not be started again."""
        self.restarts = 0
        self.restart_cause: str | None = None
        self.health_at_start: Health | None = None
        """The mod's latest answer while the game was starting, even if that start then failed."""
        self.clock = WakingClock()
        self._lock = lock
        self._given_up: GameRecord | None = None
        self._why_given_up = ASKED_FOR
        self._changed = threading.Condition()
        self._is_stopping = False
        self._thread = threading.Thread(target=self._run, name=self.name, daemon=True)
        self._thread.start()

    def wait_until_ready(self) -> GameRecord:
        """Raises `ToolError` if the game has been stopped, or cannot be started."""
        with self._changed:
            while self.failure is None:
                is_wanted = self.record is not self._given_up
                if self.record and is_wanted and not self._process.why_ended():
                    return self.record
                # On Windows, Ctrl-C does not end a wait that has no limit.
                self._changed.wait(_PROBE_SECONDS)
            raise self.failure

    def give_up(self, record: GameRecord, cause: str = ASKED_FOR) -> None:
        """Have the game restarted, unless that has happened since it had this record."""
        with self._changed:
            if record is self.record:
                self._given_up, self._why_given_up = record, cause
                self._changed.notify_all()

    def stop(self) -> None:
        """Ask the game to end. `join` waits for that."""
        with self._changed:
            self._is_stopping = True
            self._changed.notify_all()

    def join(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _run(self) -> None:
        failure = ToolError("game_stopped", f"{self.name} has been stopped", "Launch another.")
        try:
            # The folder above may be one that other users can read.
            make_private_folder(self.folder)
            with suppress(OSError):  # Not every drive has modes.
                self.folder.chmod(0o700)
            self.installation = self.spec.install(self.folder)
            self._keep_running(self.installation)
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
            except FailedStartError as error:
                require_room(self.folder)
                if unknown := _NO_SUCH_MEMBER.search(self._last_lines()):
                    raise ToolError("invalid_option", unknown[1], unknown[2]) from None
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
                if not self.spec.restarts and not self._is_stopping:
                    cause = f"{self.name} is gone, because {trouble}"
                    logger.warning("%s.", cause)
                    raise ToolError("game_stopped", cause, "Start another.")
            if not self._is_stopping:
                self._process.logs[0].note(f"The game is started again, because {trouble}.")
                level = logging.INFO if trouble == ASKED_FOR else logging.WARNING
                logger.log(level, "%s is started again, because %s.", self.name, trouble)

    def _run_once(self, game: Installation) -> str:
        """Return why the game's process had to go."""
        with ExitStack() as stack:
            with _starting:
                if self._is_stopping:
                    return "it was stopped"
                self._process = GameProcess(self.spec, game, self.folder)
                stack.enter_context(self._process.running())
                record = self._wait_for_record()
                http = stack.enter_context(Address(record.url, record.read_token).client())
                self._wait_for_game(http)
            with self._changed:
                self.record = record
                self._changed.notify_all()
            trouble = self._watch(http)
            with self._changed:
                self.record = None
                if not self._is_stopping:
                    self.restart_cause = trouble
                    self.restarts += 1
            if not self._is_stopping:
                # A game that hangs would not heed a request to quit.
                self._process.popen.kill()
            return trouble

    def _wait_for_record(self) -> GameRecord:
        deadline = self.clock.now() + _START_SECONDS
        while True:
            for record in running_games(self.spec.home_for(self.folder)):
                if record.pid == self._process.popen.pid:
                    return record
            self._pause_in_start(deadline)

    def _wait_for_game(self, http: httpx2.Client) -> None:
        deadline = self.clock.now() + _START_SECONDS
        while (health := probe(http)) is None or health.status in ("starting", "no_frame"):
            self.health_at_start = health or self.health_at_start
            self._pause_in_start(deadline)
        self.health_at_start = health
        # The mod opens its journal only once, and without one it takes no action.
        for reason in health.reasons:
            if reason.startswith("journal_unavailable"):
                raise FailedStartError(reason)
        if not self.spec.stands_for_a_persons:
            require_tuned(health)
        require_mods(health, self.spec.mods)

    def _pause_in_start(self, deadline: float) -> None:
        require_room(self.folder)
        for line in self._process.logs[0].lines():
            if line.startswith("[game-mod] The mod is off."):
                raise ToolError("mod_off", "the mod did not start", f"Its log says:\n{line}")
        if self._pause(_START_POLL_SECONDS):
            raise FailedStartError("it was stopped")
        if ending := self._process.why_ended():
            raise FailedStartError(ending)
        if self.clock.now() > deadline:
            raise FailedStartError(f"it was not ready after {_START_SECONDS:g} s")

    def _watch(self, http: httpx2.Client) -> str:
        interval = min(_PROBE_SECONDS, self.spec.hang_seconds / 2)
        probed_at, silent_for, away = time.monotonic(), 0.0, self.clock.away()
        while not self._pause(_WATCH_SECONDS):
            if ending := self._process.why_ended():
                return ending
            if time.monotonic() - probed_at >= interval:
                probed_at, health = time.monotonic(), probe(http)
                # Probes are counted instead of time, and anew after we were suspended.
                is_silent = health is None or health.seconds_since_frame >= interval
                was_awake = away == (away := self.clock.away())
                silent_for = silent_for + interval if is_silent and was_awake else 0.0
                if silent_for >= self.spec.hang_seconds:
                    return f"it ran no frame for {silent_for:g} s"
        return self._process.why_ended() or self._why_given_up

    def _pause(self, seconds: float) -> bool:
        """Return whether the process is no longer wanted."""
        with self._changed:
            return self._changed.wait_for(
                lambda: self._is_stopping or bool(self.record and self.record is self._given_up),
                seconds,
            )

    def _last_lines(self) -> str:
        logs = self._process.logs
        return "\n".join(line for log in logs for line in log.lines()[-_LOG_LINES_SHOWN:])


def require_tuned(health: Health) -> None:
    """A game whose user data, speed or profile is not as we asked must not be played."""
    if not (health.tuning and health.tuning.may_change_user_data):
        cause = "the game did not take the user data that was made for it"
        raise ToolError("user_data_not_ours", cause, "Report this, with `game-mod doctor`.")
    if trouble := health.tuning.trouble:
        raise ToolError("tuning_failed", "the game cannot be prepared", f"The mod says: {trouble}")


def probe(http: httpx2.Client) -> Health | None:
    """Return None if the game does not answer within a second."""
    try:
        reply = http.get(f"{PREFIX}health", timeout=_PROBE_SECONDS)
        return Health.model_validate_json(reply.content)
    except (httpx2.RequestError, ValidationError):
        return None
