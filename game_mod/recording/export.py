"""Finds the runs in a journal. The journal is only read, so the game can keep running."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, cast

from game_mod.home.records import GameRecord, running_games
from game_mod.ingame.core.host import Action
from game_mod.ingame.core.operation import PERSON
from game_mod.ingame.core.receipts import StorageError
from game_mod.ingame.core.snapshots import Snapshot, generation_of
from game_mod.ingame.journal import files, rows
from game_mod.ingame.journal.store import RETENTION
from game_mod.protocol import projection
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import Player, State
from game_mod.protocol.model import ON_REQUEST, Kind, Observation, Run, RunSetup, Selection
from game_mod.protocol.printable import safe
from game_mod.protocol.projection import digest, may_be_a_persons, summarise, way_past
from game_mod.protocol.scenarios import Scenario
from game_mod.protocol.text.labels import labelled_state
from game_mod.recording import states
from game_mod.recording.file import (
    MOST_BYTES,
    RESHUFFLED,
    VERSION,
    WITH_A_PERSON,
    WITH_A_SCENARIO,
    Decision,
    Header,
    PackedStates,
    Recording,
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


class _Step(NamedTuple):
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


_IS_ALONE_AFTER: dict[str, bool] = {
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
# These leave the run alike from any state, so it does not matter who opened that.
_ENDINGS = (Kind.ABANDON_RUN, Kind.RESTORE)
_CODEC = rows.SnapshotCodec(Observation)


class _Found(NamedTuple):
    journal: Path
    steps: list[_Step]
    is_latest: bool
    """Whether no action has been taken in a later run."""


def find_run(
    folders: list[Path], back: int, boot: str | None = None, *, with_states: bool = False
) -> Recording:
    """Return the run that is `back` from the newest, counted from 1."""
    count = 0
    for count, found in enumerate(_find_runs(folders, boot), 1):
        if count == back:
            with _reading(found.journal):
                recording = _record(found.steps, with_states)
            return recording._replace(was_overtaken=back == 1 and not found.is_latest)
    cause = f"the number of runs whose start is known is {count} in the journals in {folders[0]}"
    raise ToolError("no_such_run", cause, "Check the run's number and the state folder.")


def find_run_that_began_in(state_id: str, folder: Path, boot: str) -> Recording | None:
    """Return that run with its states, if the journal that knows `boot` has it."""
    for found in _find_runs([folder], boot):
        with _reading(found.journal):
            if _first_state_id(found.steps) == state_id:
                return _record(found.steps, with_states=True)
    return None


def find_run_through(
    game: GameRecord, first: State, start: tuple[State, Checkpoint] | None
) -> Recording | None:
    """Return, with its states, the run of which `first` is a decision.

    If the journal lacks that run's start, the recording begins with a restore of the checkpoint in
    `start`, whose state is a later decision. Without one, there is no recording.
    """
    folder, run = Path(game.state_dir or ""), first.observation.run
    for journal, steps, _ in _find_runs([folder], game.id):
        with _reading(journal):
            begun = _begun_by(steps)
            if steps[0].generation < first.generation and begun and run and begun.seed == run.seed:
                recording = _record(steps, with_states=True)
                if (
                    first.state_id == recording.began_in
                    or first.generation <= recording.last_generation
                ):
                    return recording
                break
    if start is None:
        return None
    state, point = start
    actions = tuple(Action(one.kind, one.subject, one.target) for one in state.actions)
    shown = _CODEC.write(Snapshot(state.generation, state.state_id, state.observation, actions))
    restore = Action(Kind.RESTORE, options={"checkpoint": point.model_dump()})
    for journal in _journals_in([folder]):
        with _reading(journal):
            if later := [
                x for x in _steps_in(journal, game.id) if x.generation >= state.generation
            ]:
                opening = _Step(
                    0, 0, 0, "program", restore, None, later[0].mod_version, None, shown
                )
                return _record(_split_into_runs([opening, *later])[0], with_states=True)
    return None


def find_run_of(url: str, record: GameRecord | None, back: int, *, with_states: bool) -> Recording:
    """Return a run of the game at `url`. Only a private game needs its `record`."""
    record = record or next((one for one in running_games() if one.url == url.rstrip("/")), None)
    if record is None or record.state_dir is None:
        remedy = "Run `game-mod export` on the game's machine."
        raise ToolError("no_such_run", "this game's journal is not known here", remedy)
    return find_run([Path(record.state_dir)], back, record.id, with_states=with_states)


def was_played(folders: list[Path]) -> bool:
    """Whether anybody has entered any run, even one that cannot be exported."""
    for journal in _journals_in(folders):
        with _reading(journal):
            if any(step.action.kind in _IS_ALONE_AFTER for step in _steps_in(journal, None)):
                return True
    return False


def _journals_in(folders: list[Path]) -> list[Path]:
    found = (one for folder in folders for one in folder.glob("journal-*.sqlite3"))
    return [one for one in found if "damaged" not in one.name]


def _find_runs(folders: list[Path], boot: str | None) -> Iterator[_Found]:
    """Yield the runs whose start is known, newest first. With `boot`, only of its journal."""
    latest = None
    for journal in sorted(_journals_in(folders), key=_written, reverse=True):
        with _reading(journal):
            every_step = _steps_in(journal, boot)
            latest = latest or _first_run_of(reversed(every_step))
            for steps in reversed(_split_into_runs(every_step)):
                if latest and (run := _begun_by(steps)):
                    yield _Found(journal, steps, latest.seed == run.seed and not latest.multiplayer)


def doubts_about(recording: Recording) -> Iterator[str]:
    """Say why an export may not be the run that was meant, or may not replay."""
    if recording.was_overtaken:
        yield (
            "not_the_newest: a later run has no recording, as it was co-op or its start was not "
            f"seen. This is the earlier run with the seed {safe(recording.header.seed)}."
        )
    reasons = {
        one.decision: f"the outcome of decision {one.decision} is unknown, and the game may have "
        "done only a part of it"
        for one in recording.decisions
        if one.outcome == "unknown"
    } | {
        number: f"before decision {number} the game moved in a way that the mod could not follow, "
        "as by a person's hand or a restart"
        for number in recording.header.gaps
        if number <= len(recording.decisions)
    }
    if len(recording.decisions) + 1 in recording.header.gaps:
        yield "ends_early: the game moved on after the last decision, and the mod could not follow."
    if reasons:
        first, *later = sorted(reasons)
        more = f" Decision {', '.join(map(str, later))} may differ too." if later else ""
        yield f"may_not_replay: {reasons[first]}.{more} Replay it until {first}."


@contextmanager
def _reading(journal: Path) -> Iterator[None]:
    try:
        yield
    except StorageError as error:
        raise ToolError(error.code, error.cause, "Update sts2-game-mod.") from error
    except (sqlite3.Error, zlib.error) as error:
        remedy = "Check that you may read it. If it is damaged, the game's start sets it aside."
        raise ToolError("journal_unavailable", f"cannot read {journal}: {error}", remedy) from error
    except ValueError as error:
        cause = f"a run in {journal} is not one that this version can export: {error}"
        raise ToolError("journal_unavailable", cause, "Update sts2-game-mod.") from error


def _written(journal: Path) -> float:
    log = journal.with_name(f"{journal.name}-wal")
    # Reading a journal creates an empty write-ahead log, which must not count as a write.
    return (log if log.exists() and log.stat().st_size else journal).stat().st_mtime


def _steps_in(journal: Path, boot: str | None) -> list[_Step]:
    steps = []
    with closing(files.open_to_read(journal)) as database:
        if boot and not database.execute("SELECT 1 FROM boots WHERE id = ?", (boot,)).fetchone():
            return []
        for number, generation, intent, *rest in database.execute(_ACTED):
            submission = rows.read_submission(generation, intent)
            by: Player = "person" if submission.profile == PERSON else "program"
            if action := submission.action:
                place = (number, len(intent), generation)
                steps.append(_Step(*place, by, action, submission.note, *rest))
            elif by == "person" and steps:
                is_disturbed = steps[-1].is_disturbed or submission.state_id is None
                steps[-1] = steps[-1]._replace(precedes_a_gap=True, is_disturbed=is_disturbed)
    return steps


def _split_into_runs(steps: list[_Step]) -> list[list[_Step]]:
    runs: list[list[_Step]] = []
    is_alone, checkpoint_bytes = True, 0
    for step in steps:
        kind = step.action.kind
        # Co-op cannot be replayed, and is no part of a run that was saved before it.
        if not (is_alone := _IS_ALONE_AFTER.get(kind, is_alone)):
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


def _is_a_start(step: _Step) -> bool:
    return bool(step.after) and step.action.kind in (*_NEW_RUNS, Kind.RESTORE)


def _goes_back(restore: _Step) -> bool:
    """Whether a restore stays within the run that the game was showing."""
    before, point = _snapshot(restore.before), restore.action.options["checkpoint"]
    if before is None or before.observation.run is None:
        return False
    shown = before.observation.run.model_dump(include={"character", "seed", "ascension"})
    return shown.items() <= cast(dict[str, object], point).items()


def _snapshot(content: bytes | None) -> Snapshot[Observation] | None:
    return _CODEC.read(0, content) if content else None


def _without_dropped(steps: list[_Step]) -> list[_Step]:
    """Leave out each action of unknown outcome that changed nothing, or that a restore undid."""

    def seen_before(step: _Step) -> Observation | None:
        return snapshot.observation if (snapshot := _snapshot(step.before)) else None

    def was_dropped(step: _Step, following: _Step) -> bool:
        if step.after:
            return False
        was_undone = following.action.kind == Kind.RESTORE
        return was_undone or (bool(step.before) and seen_before(step) == seen_before(following))

    kept = [step for step, following in pairwise(steps[1:]) if not was_dropped(step, following)]
    return [steps[0], *kept, *steps[1:][-1:]]


def _begun_by(steps: list[_Step]) -> Run | None:
    """A restore or a scenario that has not settled has begun no run that could be replayed."""
    has_steps = steps[0].action.kind in (Kind.RESTORE, Kind.START_SCENARIO)
    return _first_run_of(steps[:1] if has_steps else steps)


def _first_run_of(steps: Iterable[_Step]) -> Run | None:
    shown = filter(None, (_snapshot(step.after) for step in steps))
    return next(filter(None, (one.observation.run for one in shown)), None)


def _first_state_id(steps: list[_Step]) -> str | None:
    # A scenario or a restore can be taken in another run.
    contents = [one for step in steps for one in (step.before, step.after)][1:]
    shown = filter(None, map(_snapshot, contents))
    return next((one.state_id for one in shown if one.observation.run), None)


def _digest_of(snapshot: Snapshot[Observation]) -> str:
    return digest(snapshot.observation, (one.id for one in snapshot.actions))


def _opened_by_another(led_to: bytes | None, step: _Step) -> Observation | None:
    """Return what the step was taken on, if that is not what the step before it led to."""
    if led_to != step.before and (then := _snapshot(led_to)) and (now := _snapshot(step.before)):
        return now.observation if _digest_of(then) != _digest_of(now) else None
    return None


def _setup_of(start: _Step) -> tuple[RunSetup, bool]:
    """Return how the run began, and whether a version without the `verbatim` key began it.

    That version took every seed verbatim, and its states name no act.
    """
    if origin := start.checkpoint or start.scenario:
        return RunSetup(seed=origin.seed, ascension=origin.ascension or 0), False
    if start.action.kind != Kind.START_RUN:
        cause = f"the journal keeps its newest {RETENTION} actions, and this run began before them"
        raise ToolError("no_such_run", cause, "Export a run sooner, or keep a checkpoint of it.")
    given = cast(dict[str, object], start.action.options.get("setup", {}))
    return RunSetup.model_validate_json(json.dumps(given)), "verbatim" not in given


def _record(steps: list[_Step], with_states: bool) -> Recording:
    setup, is_early = _setup_of(steps[0])
    # The early version's replays need their tutorials.
    skipped = (Kind.RESUME,) if is_early else (Kind.RESUME, Kind.PROCEED)
    acts = dict.fromkeys(setup.acts or ())
    seen: Observation | None = None
    decisions: list[Decision] = []
    shown: dict[int, bytes | None] = {}
    taken_on: dict[int, bytes | None] = {}
    gaps: list[int] = []
    led_to: bytes | None = None
    is_aside = has_ended = False
    last_generation = 0
    for step in _without_dropped(steps):
        is_restore = step.action.kind == Kind.RESTORE
        other = None if is_restore else _opened_by_another(led_to, step)
        # A person has started another run, in which the program plays on.
        has_ended |= bool(
            other and other.run and seen and seen.run and other.run.seed != seen.run.seed
        )
        if has_ended and not is_restore:
            continue
        after = _snapshot(step.after)
        *leading, last = _action_ids(step)
        note, point, by, last_generation = step.note, step.checkpoint, step.by, step.generation
        closes_theirs = other is not None and (last == way_past(other) or may_be_a_persons(other))
        closes = (
            closes_theirs or last == Kind.RESUME or (is_aside and last in skipped and not other)
        )
        if seen is None:
            # The game can ask about tutorials before a standard run, but does not ask in a replay.
            # So the recording keeps only the start action until the run has begun.
            decisions, gaps, leading = [], [], []
            last, note, by = steps[0].action.id, steps[0].note, steps[0].by
        elif closes and last not in _ENDINGS and not is_aside:
            gaps += [len(decisions) + 1] * step.precedes_a_gap
            continue
        elif closes and last not in _ENDINGS:
            # What follows a tutorial or a pause is credited to the decision that it interrupted.
            opening = decisions.pop()
            last, note, point, by = opening.action, opening.note, opening.checkpoint, opening.by
        else:
            taken_on[len(decisions) + 1] = step.before
            if other and not is_aside and last not in _ENDINGS:
                gaps.append(len(decisions) + 1)
        is_aside = after is not None and way_past(after.observation) in skipped
        for id in leading:
            decisions.append(_decision(len(decisions) + 1, id, note, after, None, is_seen=False))
        number = len(decisions) + 1
        decision = _decision(
            number, last, note, after, point, is_seen=not (is_aside or step.is_disturbed)
        )
        decisions.append(decision.model_copy(update={"by": by}))
        shown[number] = led_to = step.after
        if after and after.observation.run:
            seen = seen or after.observation
            acts |= dict.fromkeys(filter(None, [after.observation.run.act_id]))
        # The recording ends with the run, because later screens depend on the profile's progress.
        # Only a restore takes it up again.
        has_left = (
            after and seen and not after.observation.run and step.action.kind != Kind.SAVE_QUIT
        )
        has_ended = bool(has_left or (after and after.observation.screen.type == "ending"))
        gaps += [number + 1] * (step.precedes_a_gap and not has_ended)
    if seen is None or seen.run is None or not (seed := setup.seed or seen.run.seed):
        remedy = "Start a run with a seed of your own. Health says what this game lacks."
        raise ToolError("no_such_run", "the game did not show the run's seed", remedy)
    scenario = steps[0].scenario
    points = [one.checkpoint for one in decisions if one.checkpoint]
    needs = {
        WITH_A_PERSON: gaps or any(one.by == "person" for one in decisions),
        RESHUFFLED: any(one.is_reshuffled for one in points),
        WITH_A_SCENARIO: scenario or any(one.scenario for one in points),
    }
    header = Header(
        version=max(
            (version for version, is_needed in needs.items() if is_needed), default=VERSION
        ),
        projection=None if is_early else projection.VERSION,
        mod_version=steps[0].mod_version or "",
        game_version=seen.game_version,
        character=steps[0].action.subject or seen.run.character or "",
        seed=seed,
        ascension=setup.ascension,
        standard=setup.standard or setup.seed is None,
        save=setup.save,
        acts=tuple(acts) or None,
        verbatim=setup.verbatim or is_early,
        scenario=scenario,
        decisions=len(decisions),
        gaps=tuple(sorted({*gaps})),
        has_states=with_states,
    )
    packed = _pack(len(decisions), taken_on, shown) if with_states else None
    began_in = _first_state_id(steps)
    return Recording(header, decisions, packed, began_in=began_in, last_generation=last_generation)


def _pack(
    count: int, before: dict[int, bytes | None], after: dict[int, bytes | None]
) -> PackedStates:
    """Both hold snapshots by the number of their decision."""
    others = {n: _to_state(one) for n, one in before.items() if one != after.get(n - 1)}
    return states.pack((_to_state(after.get(n)) for n in range(1, count + 1)), others)


def _to_state(content: bytes | None) -> State | None:
    if (snapshot := _snapshot(content)) is None:
        return None
    listed = (action for action in snapshot.actions if action.kind not in ON_REQUEST)
    generation = generation_of(snapshot.state_id) or 0
    return labelled_state(snapshot.state_id, generation, snapshot.observation, listed)


def _action_ids(step: _Step) -> list[str]:
    """Return the direct API's action ids for a step.

    In one AI-Ascension profile, the last of several picks also confirms the selection. The direct
    API needs two actions for that.
    """
    before = _snapshot(step.before) if step.action.options.get("confirm") else None
    screen = before and before.observation.screen
    if isinstance(screen, Selection) and (screen.least, screen.most) != (1, 1):
        return [step.action.id, Kind.CONFIRM.value]
    return [step.action.id]


def _decision(
    number: int,
    id: str,
    note: str | None,
    after: Snapshot[Observation] | None,
    point: Checkpoint | None,
    *,
    is_seen: bool,
) -> Decision:
    shown = after if is_seen else None
    return Decision(
        decision=number,
        action=id,
        outcome="settled" if after else "unknown",
        digest=_digest_of(shown) if shown else None,
        summary=summarise(shown.observation) if shown else {},
        note=note,
        checkpoint=point,
    )
