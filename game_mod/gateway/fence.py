"""Decides whether a request holds an instance's lease. No I/O; the time is an argument."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from game_mod.gateway.messages import LEASE_HEADERS, Lease
from game_mod.profiles.play.problems import refusal

_ALLOCATE = "Allocate a lease, and send its instance, session, lease and epoch as x-sts2 headers."
DENIALS = {
    "wrong_instance": ("The lease is for another instance.", "Use the path of its instance."),
    "lease_missing": ("The request names no lease, or the instance has none.", _ALLOCATE),
    "lease_expired": ("The lease has expired.", "Allocate another, and renew it sooner."),
    "wrong_caller": ("Another caller holds the lease.", "Allocate a free instance."),
    "wrong_session": ("Another session holds the lease.", "Allocate a free instance."),
    "wrong_lease": ("The instance has another lease.", "Use the latest that you were given."),
    "stale_epoch": (
        "The lease has another epoch.",
        "Use that of the latest renewal. If its reply was lost, allocate again in this session.",
    ),
}


@dataclass(frozen=True)
class Grant:
    lease: Lease
    deadline: float
    """On the monotonic clock, so that setting the system's neither ends nor extends a lease."""


class Claim(NamedTuple):
    """The lease that a request says it has."""

    caller: str
    instance: str | None
    session: str | None
    lease: str | None
    epoch: str | None

    @classmethod
    def of(cls, caller: str, headers: Mapping[str, str]) -> "Claim":
        return cls(caller, *map(headers.get, LEASE_HEADERS))

    @property
    def is_made(self) -> bool:
        return any(part is not None for part in self[1:])


def check(claim: Claim, instance: str, grant: Grant | None, now: float) -> Lease:
    """Raises `RefusalError` with the first denial that applies."""
    if claim.instance not in (None, instance):
        denial = "wrong_instance"
    elif grant is None or None in claim:
        denial = "lease_missing"
    elif now >= grant.deadline:
        denial = "lease_expired"
    elif claim.caller != grant.lease.caller:
        denial = "wrong_caller"
    elif claim.session != grant.lease.session:
        denial = "wrong_session"
    elif claim.lease != grant.lease.lease:
        denial = "wrong_lease"
    elif claim.epoch != str(grant.lease.epoch):
        denial = "stale_epoch"
    else:
        return grant.lease
    raise refusal(409, denial, *DENIALS[denial])
