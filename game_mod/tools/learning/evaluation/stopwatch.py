"""Measures the time that a bot has had, which is less than the clock says on a troubled machine."""

from contextlib import suppress
from pathlib import Path

from game_mod.tools.system.clock import WakingClock

TICK_SECONDS = 0.1
# A tick that comes this late shows that we were suspended, or that the machine slept.
_PAUSE_SECONDS = 1.0


class Stopwatch:
    """Call `tick` every `TICK_SECONDS`. Only Linux says whether a process is kept waiting."""

    def __init__(self, pid: int) -> None:
        self._process = Path(f"/proc/{pid}")
        self._clock = WakingClock(_PAUSE_SECONDS)
        self._began = self._clock.now()
        self._queued_before = self._queued_so_far()
        self._ticked = 0.0
        self.was_paused = False

    def tick(self) -> None:
        self._ticked = self._clock.now() - self._began
        self.was_paused |= self._clock.away() != 0 or self._is_stopped()

    def resume(self, seconds: float) -> None:
        """Go on from `seconds`, after a time that was not the bot's and had no ticks."""
        self._clock = WakingClock(_PAUSE_SECONDS)
        self._began, self._ticked = self._clock.now() - seconds, seconds

    def own(self, seconds: float | None = None) -> float:
        """Take from `seconds`, or from the ticks, the time in which no processor was free."""
        queued = max(self._queued_so_far() - self._queued_before, 0)
        return (self._ticked if seconds is None else seconds) - queued

    def _queued_so_far(self) -> float:
        with suppress(OSError):
            return int((self._process / "schedstat").read_bytes().split()[1]) / 1e9
        return 0

    def _is_stopped(self) -> bool:
        with suppress(OSError):
            return (self._process / "stat").read_bytes().rpartition(b") ")[2][:1] in (b"T", b"t")
        return False
