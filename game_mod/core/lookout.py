"""Looks at the game, at most once a frame, and decides when it is waiting for the player."""

import logging
from collections.abc import Callable
from typing import Generic, TypeVar

from game_mod.core.host import Glance, Host, Observed, View
from game_mod.core.limits import Clock, Limits
from game_mod.core.snapshots import Snapshot, Snapshots, UnreadableError

logger = logging.getLogger(__name__)

Seen = TypeVar("Seen")

# Quiet windows after which a game that keeps changing while at rest is shown as busy, so that
# readers are not kept waiting.
_PATIENCE = 4


class Lookout(Generic[Observed]):
    """For the game thread only. A look that fails raises `UnreadableError`."""

    def __init__(
        self, host: Host[Observed], snapshots: Snapshots[Observed], clock: Clock, limits: Limits
    ) -> None:
        self._host = host
        self._snapshots = snapshots
        self._clock = clock
        self._limits = limits
        self._glance: Glance | None = None
        self._view: View[Observed] | None = None
        self._viewed_at = 0.0
        self._quiet_frames = 0
        self._undecided_frames = 0
        self._logged_failure = ""
        self._is_behind = True
        self._glanced = self._observed = self._failed = False

    def start_frame(self) -> None:
        self._glanced = self._observed = self._failed = False

    def restart_quiet_window(self) -> None:
        self._quiet_frames = 0

    def is_quiet(self) -> bool:
        """Whether the game has been at rest, and unchanged, for the whole quiet window."""
        return self.glance().at_rest and self._quiet_frames >= self._limits.quiet_frames

    def glance(self) -> Glance:
        if self._glanced and self._glance:
            return self._glance
        glance = self._attempt(self._host.glance)
        if glance == self._glance:
            self._quiet_frames += 1
        else:
            self._quiet_frames, self._view, self._is_behind = 0, None, True
        self._glance, self._glanced = glance, True
        undecided = glance.at_rest and not self.is_quiet()
        self._undecided_frames = self._undecided_frames + 1 if undecided else 0
        # Not in the frame of a change, which has the look for readers to pay for.
        if glance.at_rest and self._quiet_frames and self._is_behind:
            self._refresh()
        return glance

    def publish(self, *, acting: bool, exact: bool) -> Snapshot[Observed] | None:
        """Publish what the game shows, or return None while its rest may be only a gap.

        While `acting`, no actions are offered. `exact` demands a full look from this frame.
        """
        quiet = self.is_quiet()
        if not acting and 0 < self._undecided_frames <= _PATIENCE * self._limits.quiet_frames:
            self._snapshots.withhold()
            return None
        offers = quiet and not acting
        while offers and self._is_behind:
            self._refresh()
        view = self._observe(exact=exact)
        return self._snapshots.publish(view if offers else View(view.observation, ()))

    def _refresh(self) -> None:
        is_unfinished = self._attempt(self._host.refresh)
        if self._is_behind and not is_unfinished:
            self._view = None
        self._is_behind = is_unfinished

    def _observe(self, *, exact: bool) -> View[Observed]:
        due = exact or self._clock() - self._viewed_at >= self._limits.reread_time
        if self._view is None or (due and not self._observed):
            if self._view is not None and not exact:
                self._refresh()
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
            # The same failure tends to come on every frame.
            if repr(error) != self._logged_failure:
                self._logged_failure = repr(error)
                logger.warning(
                    "host_observation_unavailable: the game could not be read: %s. "
                    "If this lasts, report it with this log.",
                    error,
                )
            raise UnreadableError from error
