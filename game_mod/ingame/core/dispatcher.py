"""Drains the queue on the game thread, within a time budget for each frame."""

import bisect
import logging
import math
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic

from game_mod.ingame.core.aftermath import Aftermath
from game_mod.ingame.core.chronicle import Chronicle, Witness
from game_mod.ingame.core.controls import Controls
from game_mod.ingame.core.host import (
    Action,
    AstrayError,
    DeclinedError,
    Evidence,
    ForbiddenError,
    Host,
    LackingError,
    Observed,
    OvertakenError,
    Sentry,
    Steps,
    UncopiedError,
    Unmet,
    Wait,
)
from game_mod.ingame.core.ledger import GameThreadCall, Ledger
from game_mod.ingame.core.limits import Clock, Limits
from game_mod.ingame.core.observer import Observer
from game_mod.ingame.core.operation import Operation, Reason, Receipt, Stage, Submission, Trigger
from game_mod.ingame.core.settling import Phase
from game_mod.ingame.core.snapshots import Snapshot, Snapshots, UnreadableError
from game_mod.ingame.core.stalls import Stall

logger = logging.getLogger(__name__)

# The buckets for a frame's cost, in seconds. They are close together up to the frame budget.
COST_BOUNDS = (0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.05, math.inf)
_REFUSALS = {
    ForbiddenError: Reason.FORBIDDEN,
    UncopiedError: Reason.UNCOPIED,
    LackingError: Reason.LACKING,
    OvertakenError: Reason.STALE,
}


@dataclass
class _Running(Generic[Observed]):
    operation: Operation[Observed]
    action: Action
    evidence: Evidence
    began: float
    proven: bool | Unmet = False


class Dispatcher(Generic[Observed]):
    """Runs one action at a time. Only the game thread may call it.

    `on_unknown_outcome` is called with each action whose outcome is unknown, and with the cause,
    before the caller is told.
    """

    def __init__(
        self,
        host: Host[Observed],
        ledger: Ledger[Observed],
        snapshots: Snapshots[Observed],
        controls: Controls,
        clock: Clock,
        limits: Limits,
        on_unknown_outcome: Callable[[Action, str], None],
        sentry: Sentry | None = None,
        witness: Witness[Observed] | None = None,
    ) -> None:
        self.on_settled: Callable[[Receipt[Observed]], None] = lambda _: None
        """This is called on the game thread, with the receipt of each action that settles."""
        self._sentry = sentry
        self._on_unknown_outcome = on_unknown_outcome
        self._host = host
        self._ledger = ledger
        self._snapshots = snapshots
        self._clock = clock
        self._limits = limits
        self._observer = Observer(host, snapshots, clock, limits)
        self.stalls = self._observer.stalls
        self.aftermath = Aftermath(self._observer, clock, limits)
        self._controls = controls
        self._chronicle = Chronicle(witness, self._observer, snapshots, ledger, self.aftermath.stop)
        self._running: _Running[Observed] | None = None
        self._looks_to_skip, self._skips_end = 0, 0.0
        self._has_put_off = False
        self.frame_cost_counts = [0] * len(COST_BOUNDS)
        self.frame_cost_total = 0.0

    def pump(self, waited: float = 0.0) -> bool:
        """Do one frame's work, and return whether the next frame must be pumped.

        `waited` is the time that the frame has already spent on getting here. Even if that has used
        up the budget, the running action and the first queued job are still handled.
        """
        self._ledger.pumping_thread = threading.get_ident()
        try:
            return self._pump(self._clock() - waited)
        finally:
            self._ledger.pumping_thread = None

    def _pump(self, began: float) -> bool:
        self._observer.start_frame()
        if self._sentry:
            self._observer.settling.add_unchanged(self._sentry.relieve())
        self.aftermath.check()
        self._chronicle.switch(on=self._controls.is_shared or self._snapshots.is_listened_to())
        if was_running := self._running:
            self._follow(was_running)
        acted = self._drain(began + self._limits.frame_budget)
        if not (acted or was_running):
            self._chronicle.follow()
        # Whoever read a state and then acted on it has no use for the states in between.
        is_read = self._snapshots.is_watched(self._running.began if self._running else -math.inf)
        if not (watched := is_read or self._controls.is_shared):
            self._snapshots.withhold()
        is_served = not watched or (not acted and self._look_for_readers(began))
        self._controls.follow()
        cost = self._clock() - began
        self.frame_cost_counts[bisect.bisect_left(COST_BOUNDS, cost)] += 1
        self.frame_cost_total += cost
        # The frame that ends an action has enough to do, so the person is followed from the next.
        has_ended = was_running and not self._running
        if acted or self._ledger.queue.waiting() or (has_ended and self._chronicle.is_on):
            return True
        if watched or self._running:
            return not (is_served and self._post_the_sentry(is_read=is_read))
        # Only a sentry can follow a settled state without a pump in each frame.
        if self._sentry and (seconds := self.aftermath.seconds_left()):
            self._sentry.post(Wait(math.inf, 0), seconds)
        return False

    def is_idle(self) -> bool:
        """Whether nobody waits for anything that further frames would bring."""
        is_waiting = self._observer.settling.phase in (Phase.QUIET, Phase.STALLED)
        has_work = self._running or self._ledger.queue.waiting()
        return not has_work and (is_waiting or not self._snapshots.is_watched())

    def _post_the_sentry(self, *, is_read: bool) -> bool:
        """Leave the coming frames to the sentry if it can do their work. Return whether it can."""
        needs_proof = self._running and not self._running.proven
        if self._sentry is None or needs_proof or not self._observer.has_only_to_wait():
            return False
        # Without readers nothing depends on time, so a person's idle game does not enter Python.
        idle_seconds = self._limits.sentry_time if is_read else math.inf
        seconds = self._limits.early_look_time if self._running else idle_seconds
        self._sentry.post(self._observer.settling.rest_of_the_window(), seconds)
        return True

    def _drain(self, deadline: float) -> bool:
        """Return whether an action began. That ends the frame's work, as its look is now stale."""
        self._ledger.expire()
        for job in self._ledger.queue.waiting():
            if isinstance(job, GameThreadCall):
                _run_call(job)
            elif not self._controls.allows(job.receipt.key):
                self._ledger.advance(job, Trigger.REFUSE, Reason.HELD)
            elif job.receipt.submission.waits_for_decision and not self._is_decision_due():
                continue  # This job may wait long, so it must not hold up the jobs behind it.
            elif self._decide(job):
                return True
            elif job.receipt.stage is Stage.QUEUED:
                break
            if self._clock() >= deadline:
                break
        return False

    def _is_decision_due(self) -> bool:
        with suppress(UnreadableError):
            return not self._running and self._observer.glance() in (Phase.QUIET, Phase.STALLED)
        return False

    def _decide(self, operation: Operation[Observed]) -> bool:
        """Begin the operation, refuse it, or leave it queued while the game is settling.

        Return whether the operation began.
        """
        try:
            snapshot = self._observer.publish(acting=bool(self._running), exact=not self._running)
        except UnreadableError:
            self._ledger.advance(operation, Trigger.REFUSE, Reason.UNREADABLE)
            return False
        if snapshot is None:
            return False
        verdict = self._judge(operation.receipt.submission, snapshot)
        if isinstance(verdict, Reason):
            action = operation.receipt.submission.action
            lacked = snapshot.lacking.get(action.kind, "") if action else ""
            if lacked and verdict is Reason.NOT_LEGAL:
                verdict = Reason.LACKING
            self._ledger.advance(operation, Trigger.REFUSE, verdict, lacked)
            return False
        # The look above took time, and the whole process may have been stopped during it.
        self._ledger.expire()
        # This fails if another thread withdrew the operation first.
        if not self._ledger.advance(operation, Trigger.START):
            return False
        self._begin(operation, verdict)
        return True

    def _judge(self, submission: Submission, snapshot: Snapshot[Observed]) -> Action | Reason:
        if self._running:
            since = self._running.operation.receipt.submission.generation
            overlaps = since <= submission.generation <= snapshot.generation
            return Reason.IN_PROGRESS if overlaps else Reason.STALE
        generation = snapshot.generation if submission.waits_for_decision else submission.generation
        if not self._snapshots.is_current(generation, submission.state_id):
            return Reason.STALE
        action = submission.action
        if action in snapshot.forbidden:
            return Reason.FORBIDDEN
        if action is None or action not in (*snapshot.actions, *snapshot.unlisted):
            return Reason.NOT_LEGAL if generation == snapshot.generation else Reason.STALE
        return action

    def _begin(self, operation: Operation[Observed], action: Action) -> None:
        self.aftermath.stop()
        self._controls.note_action(operation.receipt.key)
        self._chronicle.make_way(action)
        try:
            evidence = self._host.begin(action)
        except DeclinedError as error:
            self._decline(operation, error)
            return
        except Exception as error:  # noqa: BLE001 - whatever it is, the outcome is unknown
            self._give_up(operation, action, Reason.HOST_FAULT, repr(error), _failure(error))
        else:
            self.stalls.end()
            self._running = _Running(operation, action, evidence, self._clock())
        self._snapshots.outdate()

    def _decline(self, operation: Operation[Observed], error: DeclinedError) -> None:
        reason = _REFUSALS.get(type(error), Reason.DECLINED)
        self._ledger.advance(operation, Trigger.DECLINE, reason, str(error))

    def _follow(self, running: _Running[Observed]) -> None:
        try:
            # The game can be unreadable for a moment in a transition; the deadline bounds that.
            with suppress(UnreadableError):
                self._settle_if_done(running)
        except DeclinedError as error:
            with suppress(UnreadableError):
                self._observer.publish(acting=True, exact=False)
            self._running = None
            self._snapshots.outdate()
            self._decline(running.operation, error)
        except AstrayError as error:
            self._give_up(
                running.operation, running.action, Reason.ASTRAY, str(error), _failure(error)
            )
        except Exception as error:  # noqa: BLE001 - whatever it is, the outcome is unknown
            self._give_up(
                running.operation, running.action, Reason.HOST_FAULT, repr(error), _failure(error)
            )
        if self._running and self._observer.settling.is_overdue(running.began):
            self._give_up_waiting(running)

    def _give_up_waiting(self, running: _Running[Observed]) -> None:
        evidence, proven = running.evidence, running.proven
        stall = self._observer.settling.explain()
        what = evidence.name_the_step() if isinstance(evidence, Steps) else "it"
        account = f"{what} was not seen to finish in {self._clock() - running.began:.1f} s"
        if not proven:
            if stall.kind == "not_at_rest":
                account += f", and the game is not at rest: {stall.unmet}"
            stall = Stall(
                "unproven", proven if isinstance(proven, Unmet) else Unmet("no proof came")
            )
        cause = f"{account}; {stall.kind}: {stall.unmet}"
        stall = stall._replace(account=account)
        self._give_up(running.operation, running.action, Reason.DEADLINE, cause, stall)

    def _settle_if_done(self, running: _Running[Observed]) -> None:
        self._observer.glance()
        if not running.proven:
            running.proven = running.evidence()
            if running.proven:
                self._observer.settling.restart_window()
        if running.proven and self._observer.glance() is Phase.QUIET:
            if isinstance(running.evidence, Steps) and running.evidence.has_more():
                self._take_next_step(running, running.evidence)
                return
            if snapshot := self._observer.publish(acting=False, exact=True):
                self.aftermath.follow(running.action, snapshot)
            self._running = None
            if self._ledger.advance(running.operation, Trigger.SETTLE):
                self.on_settled(running.operation.receipt)
        elif running.proven and self._observer.settling.has_rested(self._limits.early_look_time):
            self._observer.observe()

    def _take_next_step(self, running: _Running[Observed], steps: Steps) -> None:
        operation = running.operation
        is_allowed = self._controls.allows(operation.receipt.key)
        if operation.must_stop or operation.receipt.is_final or not is_allowed:
            cause = "it was cancelled, or the lease or the controls changed hands"
            self._give_up(operation, running.action, Reason.STOPPED, cause)
            return
        running.proven, running.began = False, self._clock()
        steps.take_next()

    def _give_up(
        self,
        operation: Operation[Observed],
        action: Action,
        reason: Reason,
        cause: str,
        stall: Stall | None = None,
    ) -> None:
        logger.warning(
            "%s: the outcome of %s is unknown: %s. Read the state before acting again.",
            reason,
            action.id,
            cause,
        )
        self._running = None
        if stall:
            keeps_changing = reason is Reason.DEADLINE and self._observer.settling.keeps_changing()
            self.stalls.note(stall._replace(action=action), keeps_changing=keeps_changing)
        self._observer.settling.note_unknown_outcome()
        try:
            self._on_unknown_outcome(action, cause)
        except Exception:
            logger.exception("callback_failed: %s was not wound up. Report this.", action.id)
        self._ledger.advance(operation, Trigger.GIVE_UP, reason)

    def _look_for_readers(self, began: float) -> bool:
        """Return whether the look was taken, and the next one need not be skipped."""
        if self._looks_to_skip and began < self._skips_end:
            self._looks_to_skip, self._has_put_off = self._looks_to_skip - 1, True
            return False
        is_late = (
            self._clock() - began > self._limits.frame_budget * self._limits.share_before_a_look
        )
        self._has_put_off = is_late and not self._has_put_off
        if self._has_put_off:
            return False
        with suppress(UnreadableError):
            self._observer.publish(acting=bool(self._running), exact=False)
        # A look cannot be cut short, so after one overruns the budget, some frames skip theirs.
        overrun = int((self._clock() - began) / self._limits.frame_budget)
        self._looks_to_skip = min(overrun, self._limits.most_skipped_looks)
        self._skips_end = began + self._limits.longest_skip
        return not self._looks_to_skip


def _failure(error: Exception) -> Stall:
    """An exception of the game has its stack after its first line."""
    message, _, rest = str(error).partition("\n")
    return Stall("action_failed", Unmet(message or type(error).__name__, rest))


def _run_call(call: GameThreadCall[Any]) -> None:
    if call.future.set_running_or_notify_cancel():
        try:
            call.future.set_result(call.work())
        except Exception as error:  # noqa: BLE001 - the caller gets it from the future
            call.future.set_exception(error)
