"""The lease fence: one writer at a time."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Lease:
    instance: str
    caller: str
    session: str
    id: str
    epoch: int

    def succeeds(self, other: "Lease") -> bool:
        return self.instance == other.instance and self.epoch > other.epoch


class FencedError(Exception):
    """A lease is bound, and the caller has neither it nor one that succeeds it."""


class Fence:
    """Binds the first lease it sees. Only a higher epoch for the same instance takes over."""

    def __init__(self) -> None:
        self.bound: Lease | None = None
        self._ended: Lease | None = None

    def bind(self, lease: Lease) -> bool:
        """Return whether the game changed hands, as opposed to a renewal or the same lease."""
        bound, ended = self.bound, self._ended
        if ended and lease.instance == ended.instance and not lease.succeeds(ended):
            raise FencedError
        if bound and lease != bound and not lease.succeeds(bound):
            raise FencedError
        self.bound = lease
        return bound is None or (lease.caller, lease.session) != (bound.caller, bound.session)

    def release(self, lease: Lease | None) -> bool:
        """Return whether one was bound. None releases any, and forgets which have ended.

        A named lease must pass the fence, and then never does again: a request of it that was
        still on its way would otherwise bind it anew, and act.
        """
        was_bound = self.bound is not None
        if lease:
            self.bind(lease)
        self.bound, self._ended = None, lease
        return was_bound
