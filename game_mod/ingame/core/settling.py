"""Decides when the game is waiting for the player. Its phase changes only by `TRANSITIONS`.

A game can look idle between two chained effects. So it counts as waiting only once it has been at
rest, and unchanged, for the quiet window: some frames, and some time by the game's own clock.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto

from game_mod.ingame.core.host import Glance, Unmet, Wait
from game_mod.ingame.core.limits import Clock, Limits
from game_mod.ingame.core.stalls import Stall


class Phase(Enum):
    BUSY = auto()  # Readers see the game, without actions.
    SETTLING = auto()  # The game is at rest. Readers wait, because a decision may be about to come.
    RESTLESS = auto()  # The game has been settling for too long, so readers see it as busy.
    QUIET = auto()  # A decision is due, and the actions are offered.
    STALLED = auto()  # No decision is coming, so the ways out are offered.


class Sign(Enum):
    CHANGED_WHILE_BUSY = auto()
    CHANGED_AT_REST = auto()
    WINDOW_PASSED = auto()
    READERS_KEPT_WAITING = auto()
    NO_PROGRESS = auto()


# A sign that is not listed for a phase leaves the phase as it is.
TRANSITIONS = {
    **{(phase, Sign.CHANGED_WHILE_BUSY): Phase.BUSY for phase in Phase},
    (Phase.BUSY, Sign.CHANGED_AT_REST): Phase.SETTLING,
    (Phase.QUIET, Sign.CHANGED_AT_REST): Phase.SETTLING,
    (Phase.STALLED, Sign.CHANGED_AT_REST): Phase.SETTLING,
    (Phase.SETTLING, Sign.WINDOW_PASSED): Phase.QUIET,
    (Phase.RESTLESS, Sign.WINDOW_PASSED): Phase.QUIET,
    (Phase.STALLED, Sign.WINDOW_PASSED): Phase.QUIET,
    (Phase.SETTLING, Sign.READERS_KEPT_WAITING): Phase.RESTLESS,
    (Phase.BUSY, Sign.NO_PROGRESS): Phase.STALLED,
    (Phase.RESTLESS, Sign.NO_PROGRESS): Phase.STALLED,
}

# Readers wait for a decision for at most this many quiet windows.
_WINDOWS_THAT_READERS_WAIT = 4
# In floating point, twelve frames of 1/60 s add up to a little less than 0.2 s.
_ROUNDING = 1e-6


@dataclass
class _Stretch:
    """A run of frames. `began` is by the wall clock, and the length is in frames and game time."""

    began: float
    frames: int = 0
    game_time: float = 0.0


class SettleDetector:
    """Only the game thread may call the detector, with at most one glance in each frame."""

    def __init__(self, clock: Clock, limits: Limits) -> None:
        self._clock = clock
        self._limits = limits
        self.phase = Phase.BUSY
        self.glance = Glance(mark=object(), at_rest=False)
        self._unchanged = _Stretch(clock())
        self._settling = _Stretch(clock())
        self._unknown_at: float | None = None
        self._taken_at = clock()

    def take(self, glance: Glance) -> bool:
        """Move on by one frame. Return whether the game has changed."""
        now = self._clock()
        if now - self._taken_at > self._limits.watch_time:
            # The game may well have been quiet while nobody looked.
            self._settling.began += now - self._taken_at
        has_changed = glance != self.glance
        self.glance, self._taken_at = glance, now
        if has_changed:
            self._unchanged = _Stretch(now)
            self._apply(Sign.CHANGED_AT_REST if glance.at_rest else Sign.CHANGED_WHILE_BUSY)
        else:
            self._unchanged.frames += 1
            if glance.at_rest and glance.frame_time and self._lacks_game_time():
                self._unchanged.game_time += glance.frame_time()
        self._settling.frames += 1
        self._apply_what_time_brings()
        return has_changed

    def add_unchanged(self, passed: Wait) -> None:
        """Count the frames in which a sentry found the game unchanged."""
        self._unchanged.frames += int(passed.frames)
        self._unchanged.game_time += passed.game_time
        self._settling.frames += int(passed.frames)

    def rest_of_the_window(self) -> Wait:
        """How long the game must still rest to become quiet. It is endless if rest cannot help."""
        if self.phase is Phase.QUIET or not self.glance.at_rest:
            return Wait(math.inf, 0)
        return Wait(self._limits.quiet_frames - self._unchanged.frames, self._game_time_left())

    def has_rested(self, seconds: float) -> bool:
        """Whether the game has surely been at rest, and unchanged, for these real seconds."""
        is_sure = self.glance.at_rest and not self.glance.patience
        return is_sure and self._clock() - self._unchanged.began >= seconds

    def restart_window(self) -> None:
        """Restart the quiet window when an action ends, because earlier rest does not count."""
        self._unchanged = _Stretch(self._unchanged.began)
        if self.glance.at_rest:
            self._apply(Sign.CHANGED_AT_REST)
            self._apply_what_time_brings()

    def note_unknown_outcome(self) -> None:
        """Note an unknown outcome, after which the game may never come to rest by itself."""
        self._unknown_at = self._clock()
        self.restart_window()

    def is_overdue(self, began: float) -> bool:
        """Return whether work started at `began` has run, or made no progress, for too long."""
        limits, now = self._limits, self._clock()
        if now - began >= max(limits.longest_action, limits.action_timeout):
            return True
        last_progress = max(began, self._unchanged.began)
        return not self.glance.is_working and now - last_progress >= limits.action_timeout

    def keeps_changing(self) -> bool:
        """Whether the game has changed too lately to count as standing still."""
        limit = min(self._limits.stall_after_unknown, self._limits.action_timeout)
        return self._clock() - self._unchanged.began < limit

    def explain(self) -> Stall:
        """Say why the game is not quiet."""
        glance = self.glance
        if not glance.at_rest:
            unmet = glance.rest if isinstance(glance.rest, Unmet) else Unmet("the game is busy")
            return Stall("not_at_rest", unmet)
        if glance.frame_time and not glance.frame_time():
            return Stall("never_quiet", Unmet("the game's clock stands still"))
        if self._unchanged.began > self._settling.began:
            return Stall("never_quiet", Unmet("the game changes before the quiet window ends"))
        return Stall("never_quiet", Unmet("too few frames, or too little game time, have passed"))

    def _apply(self, sign: Sign) -> None:
        before, self.phase = self.phase, TRANSITIONS.get((self.phase, sign), self.phase)
        if self.phase is Phase.SETTLING and before is not Phase.SETTLING:
            self._settling = _Stretch(self._clock())
        elif self.phase is Phase.QUIET:
            self._unknown_at = None

    def _apply_what_time_brings(self) -> None:
        has_frames = self._unchanged.frames >= self._limits.quiet_frames
        if self.glance.at_rest and has_frames and not self._lacks_game_time():
            self._apply(Sign.WINDOW_PASSED)
        elif self.phase is Phase.SETTLING and self._have_readers_waited_enough():
            self._apply(Sign.READERS_KEPT_WAITING)
        elif self._has_stalled():
            self._apply(Sign.NO_PROGRESS)

    def _lacks_game_time(self) -> bool:
        return self._game_time_left() > 0

    def _game_time_left(self) -> float:
        wanted = self._limits.quiet_time + self.glance.patience - _ROUNDING
        return wanted - self._unchanged.game_time if self.glance.frame_time else 0

    def _have_readers_waited_enough(self) -> bool:
        limits, windows = self._limits, _WINDOWS_THAT_READERS_WAIT
        waited = self._clock() - self._settling.began
        has_time = self.glance.frame_time is None or waited >= windows * limits.quiet_time
        return has_time and self._settling.frames > windows * limits.quiet_frames

    def _has_stalled(self) -> bool:
        limits, now = self._limits, self._clock()
        if self.glance.at_rest:
            # The game keeps changing, or its clock stands still. Otherwise it would be quiet.
            return now - self._settling.began >= limits.action_timeout + self.glance.patience
        if self._unknown_at is None:
            return self.is_overdue(self._unchanged.began)
        stands_still = now - self._unchanged.began >= limits.stall_after_unknown
        return stands_still or now - self._unknown_at >= limits.action_timeout
