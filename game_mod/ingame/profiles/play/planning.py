"""Tells how far a plan has come, as an outcome."""

from typing import cast

from game_mod.ingame.profiles.play import encode
from game_mod.ingame.service import GameReceipt, Progress, Reason, Stage
from game_mod.protocol.errors import Problem
from game_mod.protocol.messages import Outcome, Step, StepStatus
from game_mod.protocol.model import Event
from game_mod.protocol.text.things import describe

_CHOOSE_AGAIN = "Choose again from the state in this reply."


def to_outcome(progress: Progress) -> tuple[Outcome, GameReceipt]:
    """Return the plan's outcome without its state, and the receipt that decides its status.

    A plan of which a step has run is never `rejected` or `cancelled`, since the game was touched.
    """
    receipts = [receipt for receipt, _ in progress.steps]
    each = [encode.to_outcome(receipt) for receipt in receipts]
    steps = [
        Step(
            action=one.action,
            status=cast(StepStatus, one.status),
            forced=is_forced,
            passed=_words_of_the_event(receipt) if is_forced else None,
        )
        for one, (receipt, is_forced) in zip(each, progress.steps, strict=True)
    ]
    waiting: StepStatus = "skipped" if progress.is_over or progress.stop else "queued"
    steps += [Step(action=id, status=waiting, forced=False) for id in progress.left]
    status, error, stopped = each[-1].status, each[-1].error, None
    if progress.stop:
        code, cause = progress.stop
        message = f"The plan stopped, because {cause}."
        # Forced steps may have followed, and led away from the state in which it stopped.
        there = next(one for one, is_forced in reversed(progress.steps) if not is_forced).snapshot
        if code == Reason.NOT_LEGAL and there:
            message = encode.with_the_cause(message, there, progress.left[0])
        stopped = Problem(code=code, message=message, touched="yes", remedy=_CHOOSE_AGAIN)
    if len(each) > 1 and receipts[-1].stage in (Stage.REJECTED, Stage.CANCELLED) and error:
        status, stopped, error = "settled", error.model_copy(update={"touched": "yes"}), None
    if not progress.is_over and (len(each) > 1 or receipts[0].is_final):
        status, error = "running", None
    whole = {"status": status, "error": error, "steps": tuple(steps), "stopped": stopped}
    log = tuple(entry for one in each for entry in one.log)
    return each[0].model_copy(update=whole | {"log": log}), receipts[-1]


def _words_of_the_event(receipt: GameReceipt) -> str | None:
    screen, action = receipt.before and receipt.before.observation.screen, receipt.submission.action
    if not (isinstance(screen, Event) and action):
        return None
    chosen = [f"Chosen: {describe(one)}" for one in screen.options if one.id == action.subject]
    return (
        " ".join(filter(None, [f"{screen.name or screen.id}.", screen.text, *chosen]))
        if chosen
        else None
    )
