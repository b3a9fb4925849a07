"""Reads the actions that may have run out of a journal, and tells their runs apart."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, cast

from game_mod.ingame.core.host import Action
from game_mod.ingame.core.operation import PERSON
from game_mod.ingame.core.snapshots import Snapshot
from game_mod.ingame.journal import files, rows
from game_mod.ingame.journal.store import RETENTION
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.messages import Player, State
from game_mod.protocol.model import Kind, Observation, Run
from game_mod.protocol.scenarios import Scenario
from game_mod.recording.file import (
    MOST_BYTES,
)

# A person's moves are stored when they are over, which can be after a later action was admitted.
_ACTED = """
SELECT number, receipts.generation, intent, mod_version, before.content, after.content
FROM receipts
LEFT JOIN boots ON first_generation = boot
LEFT JOIN snapshots AS before ON before.generation = receipts.before
LEFT JOIN snapshots AS after ON after.generation = receipts.after AND state = 'settled'
WHERE state IN ('settled', 'unknown', 'queued')
ORDER BY coalesce(receipts.before, seen), number
"""


IS_ALONE_AFTER: dict[str, bool] = {
    Kind.START_RUN: True,
    Kind.START_SCENARIO: True,
    Kind.CONTINUE_RUN: True,
    Kind.RESTORE: True,
    Kind.HOST: False,
    Kind.JOIN: False,
}
_NEW_RUNS = (Kind.START_RUN, Kind.START_SCENARIO)
# A search restores thousands of times. Past this, its recording goes on as another run.
_MOST_CHECKPOINT_BYTES = MOST_BYTES // 2
_CODEC = rows.SnapshotCodec(Observation)


class Step(NamedTuple):
    number: int
    size: int
    generation: int
    by: Player
    action: Action
    note: str | None
    mod_version: str | None
    before: bytes | None
    after: bytes | None
    precedes_a_gap: bool = False
    is_disturbed: bool = False
    """Something else has happened before its next decision, so a replay need not come to that."""

    @property
    def checkpoint(self) -> Checkpoint | None:
        given = self.action.options.get("checkpoint")
        return None if given is None else Checkpoint.model_validate(given)

    @property
    def scenario(self) -> Scenario | None:
        """What this step sets up, as a scenario's start or as a restore within its first room."""
        if given := self.action.options.get("scenario"):
            return Scenario.model_validate(given)
        return point.scenario if (point := self.checkpoint) else None


def steps_in(journal: Path, boot: str | None) -> list[Step]:
    steps = []
    with closing(files.open_to_read(journal)) as database:
        if boot and not database.execute("SELECT 1 FROM boots WHERE id = ?", (boot,)).fetchone():
            return []
        for number, generation, intent, *rest in database.execute(_ACTED):
            submission = rows.read_submission(generation, intent)
            by: Player = "person" if submission.profile == PERSON else "program"
            if action := submission.action:
                place = (number, len(intent), generation)
                steps.append(Step(*place, by, action, submission.note, *rest))
            elif by == "person" and steps:
                is_disturbed = steps[-1].is_disturbed or submission.state_id is None
                steps[-1] = steps[-1]._replace(precedes_a_gap=True, is_disturbed=is_disturbed)
    return steps


def restore_to(state: State, point: Checkpoint, mod_version: str | None) -> Step:
    """Make a step that the journal lacks, with which a run that was under way can begin."""
    actions = tuple(Action(one.kind, one.subject, one.target) for one in state.actions)
    after = _CODEC.write(Snapshot(state.generation, state.state_id, state.observation, actions))
    restore = Action(Kind.RESTORE, options={"checkpoint": point.model_dump()})
    return Step(0, 0, 0, "program", restore, None, mod_version, None, after)


def split_into_runs(steps: list[Step]) -> list[list[Step]]:
    runs: list[list[Step]] = []
    is_alone, checkpoint_bytes = True, 0
    for step in steps:
        kind = step.action.kind
        # Co-op cannot be replayed, and is no part of a run that was saved before it.
        if not (is_alone := IS_ALONE_AFTER.get(kind, is_alone)):
            continue
        # A run whose start is forgotten still counts, or another would be taken for it.
        is_new = kind in _NEW_RUNS or (step is steps[0] and steps[-1].number > RETENTION)
        if kind == Kind.RESTORE:
            checkpoint_bytes += step.size
            has_room = checkpoint_bytes <= _MOST_CHECKPOINT_BYTES
            is_new = not (runs and _is_a_start(runs[-1][0]) and has_room and _goes_back(step))
        if is_new:
            runs.append([])
            checkpoint_bytes = step.size
        if runs:
            runs[-1].append(step)
    return runs


def _is_a_start(step: Step) -> bool:
    return bool(step.after) and step.action.kind in (*_NEW_RUNS, Kind.RESTORE)


def _goes_back(restore: Step) -> bool:
    """Whether a restore stays within the run that the game was showing."""
    before, point = snapshot_of(restore.before), restore.action.options["checkpoint"]
    if before is None or before.observation.run is None:
        return False
    shown = before.observation.run.model_dump(include={"character", "seed", "ascension"})
    return shown.items() <= cast(dict[str, object], point).items()


def snapshot_of(content: bytes | None) -> Snapshot[Observation] | None:
    return _CODEC.read(0, content) if content else None


def begun_by(steps: list[Step]) -> Run | None:
    """A restore or a scenario that has not settled has begun no run that could be replayed."""
    has_steps = steps[0].action.kind in (Kind.RESTORE, Kind.START_SCENARIO)
    return first_run_of(steps[:1] if has_steps else steps)


def first_run_of(steps: Iterable[Step]) -> Run | None:
    shown = filter(None, (snapshot_of(step.after) for step in steps))
    return next(filter(None, (one.observation.run for one in shown)), None)


def first_state_id(steps: list[Step]) -> str | None:
    # A scenario or a restore can be taken in another run.
    contents = [one for step in steps for one in (step.before, step.after)][1:]
    shown = filter(None, map(snapshot_of, contents))
    return next((one.state_id for one in shown if one.observation.run), None)
