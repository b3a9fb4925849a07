"""Looks at the game, at most once a frame, and publishes what it shows."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Generic, TypeVar

from game_mod.ingame.core.host import Host, Observed, View
from game_mod.ingame.core.limits import Clock, Limits
from game_mod.ingame.core.settling import Phase, SettleDetector
from game_mod.ingame.core.snapshots import Snapshot, Snapshots, UnreadableError
from game_mod.ingame.core.stalls import Stall, StallWatch

logger = logging.getLogger(__name__)

Seen = TypeVar("Seen")


class Observer(Generic[Observed]):
    """Only the game thread may call the observer. A look that fails raises `UnreadableError`."""

    def __init__(
        self, host: Host[Observed], snapshots: Snapshots[Observed], clock: Clock, limits: Limits
    ) -> None:
        self._host = host
        self._snapshots = snapshots
        self._clock = clock
        self._limits = limits
        self.settling = SettleDetector(clock, limits)
        self.stalls = StallWatch()
        self._view: View[Observed] | None = None
        self._viewed_at = 0.0
        self._background: object = None
        self._needs_every_frame = False
        self._logged_failure = ""
        self._glanced = self._observed = self._failed = False

    def start_frame(self) -> None:
        self._glanced = self._observed = self._failed = False

    def forget_the_view(self) -> None:
        self._view = None

    def has_only_to_wait(self) -> bool:
        """Whether this frame looked, and nothing is left to read unless the game changes."""
        return self._glanced and not (self._failed or self._needs_every_frame)

    def glance(self) -> Phase:
        if not self._glanced:
            glance = self._attempt(self._host.glance)
            has_changed = self._attempt(lambda: self.settling.take(glance))
            self._glanced, self._needs_every_frame = True, glance.needs_every_frame
            if has_changed:
                self.stalls.note_change()
            if has_changed or glance.background != self._background:
                self._view, self._background = None, glance.background
                self._snapshots.withhold()  # The look for readers may come only in a later frame.
        return self.settling.phase

    def publish(self, *, acting: bool, exact: bool) -> Snapshot[Observed] | None:
        """Publish what the game shows, or return None while it is settling.

        While `acting`, no actions are offered. `exact` demands a full look from this frame.
        """
        phase = self.glance()
        if acting:
            phase = Phase.BUSY
        if phase is Phase.SETTLING:
            self._snapshots.withhold()
            return None
        view = self.observe(exact=exact)
        if phase is Phase.STALLED:
            view = replace(view, actions=view.exits, unlisted=())
            stall = self._attempt(self.settling.explain)
            self.stalls.note(stall, keeps_changing=self.settling.keeps_changing())
        elif phase is not Phase.QUIET:
            view = replace(view, actions=(), unlisted=(), obstacle="")
        elif view.unmet is None:
            self.stalls.end()
        else:
            self.stalls.note(Stall("nothing_offered", view.unmet))
        self._snapshots.obstacle = view.obstacle
        return self._snapshots.publish(view)

    def observe(self, *, exact: bool = False) -> View[Observed]:
        """Return the latest full look, or take one if that is out of date. Glance first."""
        due = exact or self._clock() - self._viewed_at >= self._limits.reread_time
        if self._view is None or (due and not self._observed):
            self._view = self._attempt(self._host.observe)
            self._viewed_at, self._observed = self._clock(), True
        return self._view

    def _attempt(self, look: Callable[[], Seen]) -> Seen:
        if self._failed:
            raise UnreadableError
        try:
            return look()
        except Exception as error:
            self._failed, self._view = True, None
            self._snapshots.publish_unreadable()
            # The same failure tends to come on every frame, so it is logged only once.
            if repr(error) != self._logged_failure:
                self._logged_failure = repr(error)
                logger.warning(
                    "host_observation_unavailable: the game could not be read: %s. "
                    "If this lasts, report it with this log.",
                    error,
                )
            raise UnreadableError from error
