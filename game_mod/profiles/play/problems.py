"""Every way in which a request can fail, in the words of the direct API."""

from game_mod.core.admission import RefusalError
from game_mod.core.lease import FencedError
from game_mod.core.operation import Reason
from game_mod.core.queue import QueueClosedError, QueueFullError
from game_mod.errors import StorageError
from game_mod.profiles.play.messages import PREFIX, Problem
from game_mod.profiles.route import (
    MULTIPLAYER,
    UNREADABLE_REMEDY,
    Failure,
    GameReceipt,
    is_refused_for_multiplayer,
)

_CHOOSE_AGAIN = "Choose again from the state in this reply."
_LOOK_FIRST = "Read the state to see what happened. Do not assume that it failed."

_REASONS = {
    Reason.STALE: (409, "The game has moved on from that state.", _CHOOSE_AGAIN),
    Reason.IN_PROGRESS: (409, "Another action is running.", "Wait for the next decision."),
    Reason.NOT_LEGAL: (409, "That action is not on offer in that state.", _CHOOSE_AGAIN),
    Reason.UNREADABLE: (503, "The game could not be read.", UNREADABLE_REMEDY),
    Reason.DECLINED: (409, "The game would not take the action now.", _CHOOSE_AGAIN),
    Reason.EXPIRED: (503, "The action could not start in time.", "See that the game is running."),
    Reason.CANCELLED: (409, "The action was cancelled before it started.", _CHOOSE_AGAIN),
    Reason.LEASE_CHANGED: (409, "The lease changed before it started.", "See who is playing."),
    Reason.CLOSED: (503, "The game is shutting down.", "Start it again, and read the state."),
    Reason.HOST_FAULT: (503, "The game failed during the action.", _LOOK_FIRST),
    Reason.DEADLINE: (503, "The action was not seen to finish.", _LOOK_FIRST),
    Reason.INTERRUPTED: (503, "The game ended before the outcome was known.", _LOOK_FIRST),
    Reason.FORGOTTEN: (503, "No record says whether that action ran.", _LOOK_FIRST),
}


def status_of(receipt: GameReceipt) -> int:
    if receipt.reason:
        return _REASONS[receipt.reason][0]
    return 200 if receipt.is_final else 202


def problem_of(receipt: GameReceipt) -> Problem | None:
    if receipt.reason is None:
        return None
    code, (_, message, remedy) = receipt.reason.value, _REASONS[receipt.reason]
    if is_refused_for_multiplayer(receipt):
        code, message, remedy = MULTIPLAYER, "This run has several players.", "Play it by hand."
    touched = "maybe" if receipt.may_have_acted else "no"
    return Problem(code=code, message=message, touched=touched, remedy=remedy)


def refusal(status: int, code: str, message: str, remedy: str) -> RefusalError:
    return RefusalError(status, code, remedy, message=message)


def unreadable() -> RefusalError:
    status, message, remedy = _REASONS[Reason.UNREADABLE]
    return refusal(status, Reason.UNREADABLE, message, remedy)


def explain(error: Failure) -> tuple[int, Problem]:
    match error:
        case FencedError():
            remedy = f"Send that lease's x-sts2 headers, or release it with DELETE {PREFIX}lease."
            error = refusal(409, "lease_held", "A gateway holds the lease on this game.", remedy)
        case QueueFullError():
            error = refusal(503, "queue_full", f"No room: {error}.", "Try again in a moment.")
        case StorageError():
            message = f"No action is taken without a record, and {error.cause}."
            error = refusal(503, error.code, message, error.remedy)
        case QueueClosedError():
            status, message, remedy = _REASONS[Reason.CLOSED]
            error = refusal(status, Reason.CLOSED, message, remedy)
    return error.status, Problem(
        code=error.code,
        message=error.message or "The request was refused.",
        # A fault of ours can come at any point.
        touched="maybe" if error.status == 500 else "no",
        remedy=error.remedy,
    )
