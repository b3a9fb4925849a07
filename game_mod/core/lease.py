"""The lease fence: one writer at a time."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Lease:
    instance: str
    caller: str
    session: str
    id: str
    epoch: int


class FencedError(Exception):
    """Another lease is bound, and this one does not succeed it."""


class Fence:
    """Binds the first lease it sees. Only a higher epoch for the same instance takes over."""

    def __init__(self) -> None:
        self._bound: Lease | None = None

    def bind(self, lease: Lease) -> bool:
        """Return whether the game changed hands, as opposed to a renewal or the same lease."""
        bound = self._bound or lease
        if lease != bound and (lease.instance != bound.instance or lease.epoch <= bound.epoch):
            raise FencedError
        self._bound = lease
        return (lease.caller, lease.session) != (bound.caller, bound.session)
