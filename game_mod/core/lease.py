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

    def bind(self, lease: Lease) -> bool:
        """Return whether the game changed hands, as opposed to a renewal or the same lease."""
        bound = self.bound
        if bound and lease != bound and not lease.succeeds(bound):
            raise FencedError
        self.bound = lease
        return bound is None or (lease.caller, lease.session) != (bound.caller, bound.session)
