"""The life of an operation. Its state changes by `TRANSITIONS` and in no other way.

Only START lets the game be touched, and only QUEUED has it, so an action runs at most once.
REJECTED and CANCELLED mean that the game was certainly not touched; SETTLED, that there is
evidence of this action and the next decision is due. All else ends as UNKNOWN.
"""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Generic, NamedTuple

from game_mod.core.host import Action, Observed
from game_mod.core.snapshots import Snapshot


class State(Enum):
    QUEUED = auto()
    RUNNING = auto()
    SETTLED = auto()
    REJECTED = auto()
    CANCELLED = auto()
    UNKNOWN = auto()


class Event(Enum):
    START = auto()
    REFUSE = auto()  # a check just before acting failed
    WITHDRAW = auto()  # cancelled, expired, or its lease was taken over
    DECLINE = auto()  # the host said no
    SETTLE = auto()
    LOSE = auto()  # the host failed, or the deadline passed
    CLOSE = auto()


TRANSITIONS = {
    (State.QUEUED, Event.START): State.RUNNING,
    (State.QUEUED, Event.REFUSE): State.REJECTED,
    (State.QUEUED, Event.WITHDRAW): State.CANCELLED,
    (State.QUEUED, Event.CLOSE): State.CANCELLED,
    (State.RUNNING, Event.DECLINE): State.REJECTED,
    (State.RUNNING, Event.SETTLE): State.SETTLED,
    (State.RUNNING, Event.LOSE): State.UNKNOWN,
    (State.RUNNING, Event.CLOSE): State.UNKNOWN,
}


class Reason(StrEnum):
    """Why an operation did not settle. The values are stable codes."""

    STALE = "stale_generation"
    IN_PROGRESS = "operation_in_progress"
    NOT_LEGAL = "action_not_current"
    UNREADABLE = "host_observation_unavailable"
    DECLINED = "action_rejected"
    EXPIRED = "main_thread_timeout_before_dispatch"
    CANCELLED = "cancelled_before_dispatch"
    LEASE_CHANGED = "lease_changed"
    CLOSED = "shutting_down"
    HOST_FAULT = "host_action_exception"
    DEADLINE = "settlement_deadline_exceeded"
    INTERRUPTED = "interrupted_by_restart"
    FORGOTTEN = "receipt_forgotten"


class Key(NamedTuple):
    """Leaves out the lease, so that a receipt outlasts a renewal."""

    instance: str
    session: str
    operation_id: str


@dataclass(frozen=True)
class Intent:
    """What a caller asked for, and against which state."""

    generation: int
    state_id: str | None
    """None where a profile has no state ids."""
    action: Action | None
    """None if the request names nothing that could be legal."""
    wording: str
    """The action as the caller put it. A retry has the same wording; a conflict does not."""
    profile: str = ""
    keep_if_invalid: bool = True
    """False frees the id again if the request turns out stale or illegal."""

    def is_retry_of(self, other: "Intent") -> bool:
        mine = (self.generation, self.state_id, self.wording, self.profile)
        return mine == (other.generation, other.state_id, other.wording, other.profile)


@dataclass(frozen=True)
class Receipt(Generic[Observed]):
    key: Key
    intent: Intent
    state: State
    reason: Reason | None
    snapshot: Snapshot[Observed] | None
    """The game as last seen when this state was reached; None if it had not been seen."""
    before: Snapshot[Observed] | None = None
    """The game that was acted on."""

    @property
    def is_final(self) -> bool:
        return self.state not in (State.QUEUED, State.RUNNING)

    @property
    def may_have_acted(self) -> bool:
        return self.state in (State.RUNNING, State.SETTLED, State.UNKNOWN)


@dataclass(eq=False)
class Operation(Generic[Observed]):
    """A caller's hold on an operation. The ledger replaces `receipt` as it advances."""

    receipt: Receipt[Observed]
    start_by: float = 0.0
