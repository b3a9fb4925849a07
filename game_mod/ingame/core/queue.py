"""The bounded queue between the I/O thread and the game thread."""

import threading
from typing import Generic, TypeVar

Job = TypeVar("Job")


class QueueClosedError(Exception):
    """Admission has stopped."""


class QueueFullError(Exception):
    def __init__(self, capacity: int) -> None:
        super().__init__(capacity)
        self.capacity = capacity

    def __str__(self) -> str:
        return f"the queue holds its limit of {self.capacity} jobs"


class BoundedQueue(Generic[Job]):
    """A thread-safe FIFO queue. A job is never dropped: it stays until `remove` is called."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._jobs: list[Job] = []
        self._closed = False
        # `put_nowait` and `close` share this lock, so a job is either refused or seen on closing.
        self._lock = threading.Lock()

    def require_room(self) -> None:
        """Raise the error that `put_nowait` would raise now, if any."""
        if self._closed:
            raise QueueClosedError
        if len(self._jobs) >= self._capacity:
            raise QueueFullError(self._capacity)

    def put_nowait(self, job: Job) -> None:
        with self._lock:
            self.require_room()
            self._jobs.append(job)

    def waiting(self) -> tuple[Job, ...]:
        """Return a copy of the jobs, oldest first, so producers cannot lengthen a loop over it."""
        with self._lock:
            return tuple(self._jobs)

    def remove(self, job: Job) -> None:
        """Take a job out, if it is in the queue, and leave the others in order."""
        with self._lock:
            self._jobs = [other for other in self._jobs if other is not job]

    def close(self) -> None:
        with self._lock:
            self._closed = True
