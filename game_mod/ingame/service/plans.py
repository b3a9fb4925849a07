"""Takes the steps of a plan, one after another.

Each step is an ordinary operation on the state that the step before it settled in. A plan has no
record but those receipts, and only the request that queued its first step ever submits another.
So a step runs at most once, and a retry or a lookup reads the same story after any restart.
"""

import json
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import trio

from game_mod.ingame.core.assembly import Core
from game_mod.ingame.core.fence import FencedError
from game_mod.ingame.core.ledger import ConflictError
from game_mod.ingame.core.operation import Operation, OperationKey, Stage, Submission
from game_mod.ingame.core.queue import QueueClosedError, QueueFullError
from game_mod.ingame.core.receipts import StorageError
from game_mod.ingame.service.values import GameReceipt
from game_mod.protocol import foresight
from game_mod.protocol.model import Observation

PLAN_PROFILE, STEP_PROFILE = "plan", "plan step"
# A fight in which nothing can be played would otherwise go on by itself for ever.
MOST_FORCED = 32

_WaitFor = Callable[[Operation[Observation], float], Awaitable[GameReceipt]]


class Stop(NamedTuple):
    code: str
    cause: str


_INTERRUPTED = Stop(
    "plan_interrupted",
    "it was cancelled, its lease ended, the game stopped, or the queue or the journal was full",
)


@dataclass
class Progress:
    """How far a plan has come."""

    left: list[str]
    """The caller's actions that have not been tried."""
    takes_forced: bool
    steps: list[tuple[GameReceipt, bool]] = field(default_factory=list)
    """Each step's receipt, and whether the step was forced."""
    stop: Stop | None = None
    """Why the caller's actions were not all tried."""
    is_over: bool = False

    @classmethod
    def of(cls, first: GameReceipt) -> "Progress":
        _, rest, takes_forced = json.loads(first.submission.wording)
        return cls(rest, takes_forced, [(first, False)])

    def copy(self) -> "Progress":
        return replace(self, left=self.left.copy(), steps=self.steps.copy())

    def next_step(self) -> tuple[OperationKey, Submission, bool] | None:
        """Choose the step after the latest. There is none unless the latest has settled."""
        first, last = self.steps[0][0], self.steps[-1][0]
        now, before, taken = last.snapshot, last.before, last.submission.action
        if last.stage is not Stage.SETTLED or not (now and before and taken):
            return None
        listed = {action.id: action for action in now.actions}
        # A forbidden step is submitted, so that its refusal says how it can be allowed.
        known = listed | {action.id: action for action in now.forbidden}
        if self.left and not self.stop:
            if news := foresight.surprise(before.observation, now.observation, taken.subject):
                self.stop = Stop("unforeseen", news)
            elif self.left[0] not in known:
                self.stop = Stop("action_not_current", "its next action is not on offer")
        if is_forced := bool(self.stop or not self.left):
            may_force = self.takes_forced and sum(x for _, x in self.steps) < MOST_FORCED
            moves = ((action.kind, id) for id, action in listed.items())
            if not (id := may_force and foresight.only_move(now.observation, moves)):
                return None
        else:
            id = self.left[0]
        key = first.key._replace(operation_id=f"{first.key.operation_id}#{len(self.steps) + 1}")
        # The caller did not choose a forced step, so the caller's note does not explain it.
        note = None if is_forced else first.submission.note
        what = Submission(
            now.generation, now.state_id, known[id], json.dumps([id]), STEP_PROFILE, note=note
        )
        return key, what, is_forced

    def add(self, receipt: GameReceipt, is_forced: bool) -> None:
        self.steps.append((receipt, is_forced))
        del self.left[: not is_forced]


def plan_wording(actions: tuple[str, ...], takes_forced: bool) -> str:
    """The first step's wording holds the whole plan, so that another plan is no retry of it."""
    return json.dumps([actions[0], actions[1:], takes_forced])


@dataclass
class _Running:
    latest: Operation[Observation]
    is_cancelled: bool = False
    progress: Progress | None = None
    ended: trio.Event = field(default_factory=trio.Event)


class Plans:
    """`outcome` waits until an operation is final, or until a deadline."""

    def __init__(self, core: Core[Observation], outcome: _WaitFor) -> None:
        self._ledger = core.ledger
        self._outcome = outcome
        self._nursery: trio.Nursery | None = None
        self._running: dict[OperationKey, _Running] = {}

    async def run(self) -> None:
        """Host the plans' tasks, so that a plan outlasts its request. It runs until cancelled."""
        async with trio.open_nursery() as self._nursery:
            await trio.sleep_forever()

    def start(self, first: Operation[Observation]) -> None:
        """Go on with a plan whose first step has just been queued."""
        assert self._nursery is not None
        self._running[first.receipt.key] = running = _Running(first)
        self._nursery.start_soon(self._take_steps, running, self._ledger.handovers)

    def cancel(self, plan: OperationKey) -> None:
        """See that no further step starts."""
        if running := self._running.get(plan):
            running.is_cancelled = True
            self._ledger.cancel(running.latest)

    async def follow(self, first: Operation[Observation], deadline: float) -> Progress:
        """Wait for a plan to be over, or for the deadline, and tell its story from its receipts."""
        plan = first.receipt.key
        if running := self._running.get(plan):
            with trio.move_on_at(deadline):
                await running.ended.wait()
        is_running = plan in self._running
        # The steps that were taken in this very wait need not be looked up again.
        told = running.progress if running and not is_running else None
        progress = told.copy() if told else Progress.of(first.receipt)
        while step := progress.next_step():
            key, what, is_forced = step
            if (receipt := self._ledger.find_step(key, what)) is None:
                progress.stop = progress.stop or (None if is_running or is_forced else _INTERRUPTED)
                break
            progress.add(receipt, is_forced)
        progress.is_over = not is_running and progress.steps[-1][0].is_final
        return progress

    async def _take_steps(self, running: _Running, handovers: int) -> None:
        plan = running.latest.receipt.key
        try:
            running.progress = progress = Progress.of(await self._outcome(running.latest, math.inf))
            with suppress(
                FencedError, ConflictError, QueueFullError, QueueClosedError, StorageError
            ):
                while not running.is_cancelled and (step := progress.next_step()):
                    key, what, is_forced = step
                    running.latest = self._ledger.submit_step(key, what, handovers)
                    progress.add(await self._outcome(running.latest, math.inf), is_forced)
        finally:
            del self._running[plan]
            running.ended.set()
