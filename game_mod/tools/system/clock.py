"""A clock that stands still while this process is suspended, or its machine sleeps."""

import threading
import time

# A supervisor reads its clock far more often than this, even while a game does not answer.
_LONGEST_GAP_SECONDS = 4.0


class WakingClock:
    """The system does not tell of a suspension, so a long gap between readings counts as one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._read_at = time.monotonic()
        self._away = 0.0

    def now(self) -> float:
        with self._lock:
            now = time.monotonic()
            if now - self._read_at > _LONGEST_GAP_SECONDS:
                self._away += now - self._read_at
            self._read_at = now
            return now - self._away

    def away(self) -> float:
        """Return the seconds that the clock has left out so far."""
        self.now()
        return self._away
