"""Notices a settled state that moves on by itself, and so was offered as a decision too early."""

import logging
from contextlib import suppress
from typing import Generic, NamedTuple

from game_mod.ingame.core.host import Action, Glance, Observed
from game_mod.ingame.core.limits import Clock, Limits
from game_mod.ingame.core.observer import Observer
from game_mod.ingame.core.snapshots import Snapshot, UnreadableError

logger = logging.getLogger(__name__)

# This is more cases than a report needs. Beyond it, the oldest are only counted.
_MOST_KEPT = 32


class EarlyDecision(NamedTuple, Generic[Observed]):
    """`action` settled in `snapshot`, which moved on `seconds` later."""

    action: Action
    snapshot: Snapshot[Observed]
    seconds: float


class _Settled(NamedTuple, Generic[Observed]):
    action: Action
    snapshot: Snapshot[Observed]
    glance: Glance
    at: float


class Aftermath(Generic[Observed]):
    """Only the game thread may call it, but any thread may read `count` and `latest`."""

    def __init__(self, observer: Observer[Observed], clock: Clock, limits: Limits) -> None:
        self._observer = observer
        self._clock = clock
        self._limits = limits
        self._settled: _Settled[Observed] | None = None
        self.count = 0
        self.latest: tuple[EarlyDecision[Observed], ...] = ()

    def follow(self, action: Action, snapshot: Snapshot[Observed]) -> None:
        """Call this in the frame in which the action settles."""
        glance = self._observer.settling.glance
        self._settled = _Settled(action, snapshot, glance, self._clock())

    def stop(self) -> None:
        self._settled = None

    def seconds_left(self) -> float:
        """Return for how long a change would still count."""
        if self._settled is None:
            return 0.0
        return max(self._settled.at + self._limits.aftermath_time - self._clock(), 0.0)

    def check(self) -> None:
        """Call this in each pump, before an action can begin."""
        if self._settled is None or not self.seconds_left():
            return
        action, snapshot, glance, at = self._settled
        with suppress(UnreadableError):
            self._observer.glance()
            now = self._observer.settling.glance
            if now.others_have_a_hand:
                self.stop()
            elif now != glance and self._observer.observe().observation != snapshot.observation:
                self._note(EarlyDecision(action, snapshot, self._clock() - at))

    def _note(self, early: EarlyDecision[Observed]) -> None:
        self.stop()
        self.count, self.latest = self.count + 1, (*self.latest, early)[-_MOST_KEPT:]
        logger.warning(
            "moved_on: the game moved on %.2f s after %s had settled. Unless a person played, "
            "raise quiet_ms by that much, and report it with `game-mod selftest`.",
            early.seconds,
            early.action.id,
        )
