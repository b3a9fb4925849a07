"""A clock that stands still while this process is suspended, or its machine sleeps."""

import threading
import time

# A supervisor reads its clock far more often than this, even while a game does not answer.
_LONGEST_GAP_SECONDS = 4.0


class WakingClock:
    """The system does not tell of a suspension, so a long gap between readings counts as one."""

    def __init__(self, longest_gap: float = _LONGEST_GAP_SECONDS) -> None:
        self._longest_gap = longest_gap
        # The monotonic clock stands still while the machine sleeps, and so would hide that.
        self._read_at = time.time()
        self._lock = threading.Lock()
        self._away = 0.0

    def now(self) -> float:
        with self._lock:
            now = time.time()
            if not 0 <= now - self._read_at < self._longest_gap:
                self._away += now - self._read_at
            self._read_at = now
            return now - self._away

    def away(self) -> float:
        """Return the seconds that the clock has left out so far."""
        self.now()
        return self._away
