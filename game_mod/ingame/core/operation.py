"""The life of an operation. Its stage changes by `TRANSITIONS` and in no other way.

Only START lets the game be touched, and only a QUEUED operation can start, so an action runs at
most once. REJECTED and CANCELLED mean that the game was certainly not touched. SETTLED means that
there is evidence of this action and the next decision is due. Everything else ends as UNKNOWN.
"""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Generic, NamedTuple

from game_mod.ingame.core.host import Action, Observed
from game_mod.ingame.core.snapshots import Snapshot

PERSON = "person"
"""The profile of a move that a person has made in the game itself."""


class Stage(Enum):
    QUEUED = auto()
    RUNNING = auto()
    SETTLED = auto()
    REJECTED = auto()
    CANCELLED = auto()
    UNKNOWN = auto()


class Trigger(Enum):
    START = auto()
    REFUSE = auto()  # a check just before acting failed
    WITHDRAW = auto()  # cancelled, expired, or its lease was taken over
    DECLINE = auto()  # the host said no
    SETTLE = auto()
    GIVE_UP = auto()  # the host failed, or the deadline passed
    CLOSE = auto()


TRANSITIONS = {
    (Stage.QUEUED, Trigger.START): Stage.RUNNING,
    (Stage.QUEUED, Trigger.REFUSE): Stage.REJECTED,
    (Stage.QUEUED, Trigger.WITHDRAW): Stage.CANCELLED,
    (Stage.QUEUED, Trigger.CLOSE): Stage.CANCELLED,
    (Stage.RUNNING, Trigger.DECLINE): Stage.REJECTED,
    (Stage.RUNNING, Trigger.SETTLE): Stage.SETTLED,
    (Stage.RUNNING, Trigger.GIVE_UP): Stage.UNKNOWN,
    (Stage.RUNNING, Trigger.CLOSE): Stage.UNKNOWN,
}


class Reason(StrEnum):
    """Why an operation did not settle. The values are stable codes."""

    STALE = "stale_generation"
    IN_PROGRESS = "operation_in_progress"
    NOT_LEGAL = "action_not_current"
    UNREADABLE = "host_observation_unavailable"
    DECLINED = "action_rejected"
    FORBIDDEN = "user_data_not_ours"
    UNCOPIED = "save_not_copied"
    LACKING = "member_missing"
    HELD = "person_has_controls"
    EXPIRED = "main_thread_timeout_before_dispatch"
    CANCELLED = "cancelled_before_dispatch"
    LEASE_CHANGED = "lease_changed"
    CLOSED = "shutting_down"
    HOST_FAULT = "host_action_exception"
    DEADLINE = "settlement_deadline_exceeded"
    ASTRAY = "restore_differs"
    STOPPED = "restore_stopped"
    INTERRUPTED = "interrupted_by_restart"
    FORGOTTEN = "receipt_forgotten"
    UNTOLD = "move_not_recognised"


class OperationKey(NamedTuple):
    """The key leaves out the lease's id and epoch, so that a receipt outlasts a renewal."""

    instance: str
    session: str
    operation_id: str


@dataclass(frozen=True)
class Submission:
    """What a caller asked for, and against which state."""

    generation: int
    state_id: str | None
    """This is None for a profile that has no state ids."""
    action: Action | None
    """This is None if the request names nothing that could be legal."""
    wording: str
    """The action as the caller put it. A retry has the same wording; a conflict does not."""
    profile: str = ""
    keep_if_invalid: bool = True
    """If False, the operation id is freed again when the request turns out stale or illegal."""
    waits_for_decision: bool = False
    """If True, the action names no state. It is given the next decision's state when it starts."""
    note: str | None = None
    """The caller's words for spectators. A retry may word them anew, and is still a retry."""
    since: str | None = None
    """For an action that waits for a decision, a state from before its first try."""

    @classmethod
    def for_next_decision(cls, action: Action | None, wording: str, profile: str) -> "Submission":
        return cls(0, None, action, wording, profile, waits_for_decision=True)

    def is_retry_of(self, other: "Submission") -> bool:
        is_same_state = (self.generation, self.state_id) == (other.generation, other.state_id)
        is_same_action = (self.wording, self.profile) == (other.wording, other.profile)
        return is_same_action and (is_same_state or self.waits_for_decision)


@dataclass(frozen=True)
class Receipt(Generic[Observed]):
    key: OperationKey
    submission: Submission
    stage: Stage
    reason: Reason | None
    snapshot: Snapshot[Observed] | None
    """The game as last seen when this stage was reached; None if it had not been seen."""
    before: Snapshot[Observed] | None = None
    """The state of the game that the action was taken in."""
    cause: str = ""
    """The host's words for a refusal. The journal does not keep them."""

    @property
    def is_final(self) -> bool:
        return self.stage not in (Stage.QUEUED, Stage.RUNNING)

    @property
    def may_have_acted(self) -> bool:
        return self.stage in (Stage.RUNNING, Stage.SETTLED, Stage.UNKNOWN)


@dataclass(eq=False)
class Operation(Generic[Observed]):
    """A caller's handle on an operation. The ledger replaces `receipt` at each new stage."""

    receipt: Receipt[Observed]
    start_by: float = 0.0
    must_stop: bool = False
    """It was withdrawn after it had started, so it takes no further one of its `Steps`."""
