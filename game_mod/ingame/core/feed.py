"""Keeps the latest events in order for any number of followers. No follower delays the feed."""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

Item = TypeVar("Item")

# This holds some seconds of the fastest play. A follower that falls further behind is told so.
FEED_CAPACITY = 512


class Feed(Generic[Item]):
    """Items are numbered from 1. Any thread may add one; followers are all on one thread."""

    def __init__(self, notify: Callable[[], None]) -> None:
        self._notify = notify
        self._items: deque[Item] = deque(maxlen=FEED_CAPACITY)
        self._lock = threading.Lock()
        self.count = 0
        self.followers = 0
        self.listeners = 0
        """Those of the followers who want every item, and not only a state to come."""

    def add(self, item: Item) -> None:
        with self._lock:
            self._items.append(item)
            self.count += 1
        if self.followers:
            self._notify()

    def after(self, number: int) -> list[Item] | None:
        """Return the items after item `number`, or None if the feed does not hold them all."""
        with self._lock:
            wanted = self.count - number
            if not 0 <= wanted <= len(self._items):
                return None
            return list(itertools.islice(reversed(self._items), wanted))[::-1]

    @contextmanager
    def following(self, *, listens: bool = False) -> Iterator[None]:
        """Within this block the game counts as watched, and each new item calls `notify`."""
        self.followers += 1
        self.listeners += listens
        try:
            yield
        finally:
            self.followers -= 1
            self.listeners -= listens
