"""What the game thread publishes, and the I/O thread reads without queueing."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

from game_mod.core.host import Action, Observed, View
from game_mod.core.limits import Clock, Limits

_STATE_PREFIX = "boot-"


@dataclass(frozen=True, eq=False)
class Snapshot(Generic[Observed]):
    """One generation of the game. Compared by identity, so it is a cheap key for a cache."""

    generation: int
    state_id: str
    observation: Observed
    actions: tuple[Action, ...]


class UnreadableError(Exception):
    """The latest look at the game failed."""


class Snapshots(Generic[Observed]):
    """The game thread writes and any thread reads.

    There is no lock for the game thread to wait on: each change swaps one immutable value.
    """

    def __init__(
        self,
        boot: str,
        clock: Clock,
        limits: Limits,
        wake: Callable[[], None],
        notify: Callable[[], None],
    ) -> None:
        self._prefix = f"{_STATE_PREFIX}{boot}:"
        self._clock = clock
        self._limits = limits
        self._wake = wake
        self._notify = notify
        self.latest: Snapshot[Observed] | None = None
        """The last one published, which may be old. `read` gives the current one."""
        self._confirmed: tuple[float, Snapshot[Observed] | None] = (-math.inf, None)
        self._outdated = False
        self._read_at = -math.inf
        self._awaited = False

    def read(self) -> Snapshot[Observed] | None:
        """The current snapshot, or None until a fresh look is in. `notify` is called then."""
        self._read_at = now = self._clock()
        confirmed_at, snapshot = self._confirmed
        if now - confirmed_at > self._limits.snapshot_age:
            self._awaited = True
            self._wake()
            return None
        self._wake()
        if snapshot is None:
            raise UnreadableError
        return snapshot

    def is_watched(self) -> bool:
        return self._awaited or self._clock() - self._read_at < self._limits.watch_time

    def is_from_another_boot(self, state_id: str) -> bool:
        return state_id.startswith(_STATE_PREFIX) and not state_id.startswith(self._prefix)

    def publish(self, view: View[Observed]) -> Snapshot[Observed]:
        """Confirm the latest snapshot if it shows this view, and otherwise raise the generation."""
        snapshot = self.latest
        if (
            snapshot is None
            or self._outdated
            or (snapshot.observation, snapshot.actions) != (view.observation, view.actions)
        ):
            generation = snapshot.generation + 1 if snapshot else 1
            state_id = f"{self._prefix}{generation}"
            self.latest = snapshot = Snapshot(generation, state_id, view.observation, view.actions)
            self._outdated = False
        self._confirm(snapshot)
        return snapshot

    def publish_unreadable(self) -> None:
        self._confirm(None)

    def withhold(self) -> None:
        """Make readers wait for the next look."""
        self._confirmed = (-math.inf, None)

    def outdate(self) -> None:
        """The game was touched, so the next snapshot is a new generation even if it looks alike."""
        self._outdated = True
        self.withhold()

    def _confirm(self, snapshot: Snapshot[Observed] | None) -> None:
        self._confirmed = (self._clock(), snapshot)
        if self._awaited:
            self._awaited = False
            self._notify()
