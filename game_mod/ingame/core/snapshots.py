"""Snapshots of the game. The game thread publishes them, and readers take them without queueing."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic

from game_mod.ingame.core.feed import Feed
from game_mod.ingame.core.host import Action, Observed, Sentry, View
from game_mod.ingame.core.limits import Clock, Limits

_STATE_ID = re.compile(r"boot-(?P<boot>\w+):(?P<generation>[0-9]{1,15})")


@dataclass(frozen=True, eq=False)
class Snapshot(Generic[Observed]):
    """One generation of the game. It compares by identity, so it is a cheap key for a cache."""

    generation: int
    state_id: str
    observation: Observed
    actions: tuple[Action, ...]
    unlisted: tuple[Action, ...] = ()
    lacking: Mapping[str, str] = field(default_factory=dict)
    forbidden: tuple[Action, ...] = ()
    is_persons: bool = False
    """Whether the person has taken the controls."""


def generation_of(state_id: str) -> int | None:
    """Return the id's generation, or None if no start of the mod could have made this id."""
    match = _STATE_ID.fullmatch(state_id)
    return int(match["generation"]) if match else None


def boot_of(state_id: str) -> str | None:
    match = _STATE_ID.fullmatch(state_id)
    return match["boot"] if match else None


class UnreadableError(Exception):
    """The latest look at the game failed."""


class Snapshots(Generic[Observed]):
    """The game thread writes and any thread reads.

    There is no lock for the game thread to wait on: each change swaps one immutable value.
    """

    def __init__(
        self,
        boot: str,
        first_generation: int,
        feed: Feed[Any],
        clock: Clock,
        limits: Limits,
        wake: Callable[[], None],
        notify: Callable[[], None],
        sentry: Sentry | None = None,
    ) -> None:
        self._sentry = sentry
        self._boot = boot
        self._first_generation = first_generation
        self._feed = feed
        self._clock = clock
        self._limits = limits
        self._wake = wake
        self._notify = notify
        self.latest: Snapshot[Observed] | None = None
        """The last snapshot that was published, which may be old. `read` gives the current one."""
        self.is_readable = True
        """Whether the latest look succeeded."""
        self.obstacle = ""
        """What blocked play at the latest look, if anything."""
        self.is_persons = False
        self._confirmed: tuple[float, Snapshot[Observed] | None] = (-math.inf, None)
        self._outdated = False
        self._basis: object = None
        self._current_since: int | None = None
        self._read_at = -math.inf
        self._awaited = False

    def read(self) -> Snapshot[Observed] | None:
        """Return the current snapshot, or None until a fresh look, which then calls `notify`."""
        self._read_at = now = self._clock()
        is_watched_over = self._sentry and self._sentry.has_looked_within(self._limits.snapshot_age)
        confirmed_at, snapshot = self._confirmed
        if is_watched_over and snapshot:
            return snapshot
        if now - confirmed_at > self._limits.snapshot_age:
            self._awaited = True
            # Read again, because a look that came in before `_awaited` was set notified nobody.
            confirmed_at, snapshot = self._confirmed
        self._wake()
        if now - confirmed_at > self._limits.snapshot_age:
            return None
        if snapshot is None:
            raise UnreadableError
        return snapshot

    def is_watched(self, since: float = -math.inf) -> bool:
        """Whether anybody wants looks. A read that came before `since` does not count."""
        was_read = (
            self._read_at >= since and self._clock() - self._read_at < self._limits.watch_time
        )
        return was_read or self._awaited or self._feed.followers > 0

    def is_listened_to(self) -> bool:
        return self._feed.listeners > 0

    def publish(self, view: View[Observed]) -> Snapshot[Observed]:
        self._confirm(snapshot := self.add(view))
        return snapshot

    def add(self, view: View[Observed]) -> Snapshot[Observed]:
        """Return the latest snapshot if it shows this view, and otherwise raise the generation."""
        snapshot = self.latest
        is_same = (
            snapshot is not None
            and not self._outdated
            and (snapshot.observation, snapshot.actions) == (view.observation, view.actions)
            and (snapshot.unlisted, snapshot.forbidden) == (view.unlisted, view.forbidden)
        )
        if self._outdated or view.basis != self._basis or (view.basis is None and not is_same):
            self._basis, self._current_since = view.basis, None
        if snapshot is None or not is_same or snapshot.is_persons != self.is_persons:
            generation = snapshot.generation + 1 if snapshot else self._first_generation
            state_id = f"boot-{self._boot}:{generation}"
            rest = (view.unlisted, view.lacking, view.forbidden, self.is_persons)
            snapshot = Snapshot(generation, state_id, view.observation, view.actions, *rest)
            self.latest = snapshot
            self._outdated = False
            # A follower that the feed wakes must wait, and not be given the previous snapshot.
            self.withhold()
            self._feed.add(snapshot)
        if self._current_since is None and view.actions:
            self._current_since = snapshot.generation
        return snapshot

    def hand_over(self, *, to_the_person: bool) -> None:
        """The next snapshot is a new generation, but a decision that is due stays current."""
        if to_the_person != self.is_persons:
            self.is_persons = to_the_person
            self.withhold()

    def is_due(self, generation: int, state_id: str | None) -> bool:
        """Whether the latest look has found this decision, and nothing has changed since."""
        snapshot = self._confirmed[1]
        return bool(snapshot and snapshot.actions) and self.is_current(generation, state_id)

    def is_current(self, generation: int, state_id: str | None) -> bool:
        """Whether this is the latest state, or a decision that still means the same."""
        assert self.latest is not None
        latest, since = self.latest.generation, self._current_since
        is_ours = state_id in (None, f"boot-{self._boot}:{generation}")
        return is_ours and (latest if since is None else since) <= generation <= latest

    def publish_unreadable(self) -> None:
        self._confirm(None)

    def withhold(self) -> None:
        """Make readers wait for the next look."""
        self._confirmed = (-math.inf, None)

    def outdate(self) -> None:
        """Make the next snapshot a new generation even if it looks alike: the game was touched."""
        self._outdated = True
        self.withhold()

    def _confirm(self, snapshot: Snapshot[Observed] | None) -> None:
        self._confirmed = (self._clock(), snapshot)
        self.is_readable = snapshot is not None
        if self._awaited:
            self._awaited = False
            self._notify()
