from typing import final


@final
class VirtualClock:
    """A clock that moves only when told to. Call it for the time, in seconds."""

    def __init__(self) -> None:
        self._now = 0.0

    def __call__(self) -> float:
        return self._now

    def advance(self, seconds: float) -> None:
        if seconds < 0:
            raise ValueError(f"a monotonic clock cannot advance by {seconds} s")
        self._now += seconds
