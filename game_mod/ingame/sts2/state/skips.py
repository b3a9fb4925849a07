"""Remembers which card rewards were skipped, since the game leaves them on offer unmarked."""

from collections import deque

# This is more card rewards than can be on offer at once.
_MOST = 16


class SkippedRewards:
    """Rewards are named by their handles."""

    def __init__(self) -> None:
        self._opened: int | None = None
        self._skipped: deque[int] = deque(maxlen=_MOST)

    def note_claim(self, reward: int) -> None:
        self._opened = reward

    def note_skip(self) -> None:
        if self._opened is not None and self._opened not in self._skipped:
            self._skipped.append(self._opened)
        self._opened = None

    def __contains__(self, reward: int) -> bool:
        return reward in self._skipped
