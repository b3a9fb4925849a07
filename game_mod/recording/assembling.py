"""Makes a recording of one run's steps."""

import json
from itertools import pairwise
from typing import cast

from game_mod.ingame.core.snapshots import Snapshot, generation_of
from game_mod.ingame.journal.store import RETENTION
from game_mod.protocol import projection
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import State
from game_mod.protocol.model import ON_REQUEST, Kind, Observation, RunSetup, Selection
from game_mod.protocol.projection import Summary, digest, may_be_a_persons, summarise, way_past
from game_mod.protocol.text.labels import labelled_state
from game_mod.recording import states
from game_mod.recording.file import (
    RESHUFFLED,
    VERSION,
    WITH_A_PERSON,
    WITH_A_SCENARIO,
    Decision,
    Header,
    PackedStates,
    Recording,
)
from game_mod.recording.steps import (
    Step,
    first_state_id,
    snapshot_of,
)

# These leave the run alike from any state, so it does not matter who opened that.
_ENDINGS = (Kind.ABANDON_RUN, Kind.RESTORE)


def assemble(steps: list[Step], with_states: bool) -> Recording:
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
        after = snapshot_of(step.after)
        loaded = after.observation if after and step.action.kind == Kind.CONTINUE_RUN else None
        has_ended |= any(_is_of_another_run(one, seen) for one in (other, loaded))
        if has_ended and not is_restore:
            continue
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
            has_moved = other and not is_aside and last not in _ENDINGS
            if has_moved or (loaded and _was_played_on(loaded, decisions)):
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
    began_in = first_state_id(steps)
    return Recording(header, decisions, packed, began_in=began_in, last_generation=last_generation)


def _without_dropped(steps: list[Step]) -> list[Step]:
    """Leave out each action of unknown outcome that changed nothing, or that a restore undid."""

    def seen_before(step: Step) -> Observation | None:
        return snapshot.observation if (snapshot := snapshot_of(step.before)) else None

    def was_dropped(step: Step, following: Step) -> bool:
        if step.after:
            return False
        was_undone = following.action.kind == Kind.RESTORE
        return was_undone or (bool(step.before) and seen_before(step) == seen_before(following))

    kept = [step for step, following in pairwise(steps[1:]) if not was_dropped(step, following)]
    return [steps[0], *kept, *steps[1:][-1:]]


def _digest_of(snapshot: Snapshot[Observation]) -> str:
    return digest(snapshot.observation, (one.id for one in snapshot.actions))


def _opened_by_another(led_to: bytes | None, step: Step) -> Observation | None:
    """Return what the step was taken on, if that is not what the step before it led to."""
    if led_to == step.before:
        return None
    then, now = snapshot_of(led_to), snapshot_of(step.before)
    return now.observation if then and now and _digest_of(then) != _digest_of(now) else None


def _is_of_another_run(now: Observation | None, first: Observation | None) -> bool:
    """A person can start another run while nobody follows them."""
    return bool(now and now.run and first and first.run and now.run.seed != first.run.seed)


def _was_played_on(loaded: Observation, decisions: list[Decision]) -> bool:
    """A save is of a moment that the recording has, unless a person has played on since."""

    def standing(summary: Summary) -> list[object]:
        return [summary.get(key) for key in ("floor", "gold", "cards")]

    known = [standing(one.summary) for one in decisions]
    return loaded.run is not None and standing(summarise(loaded)) not in known


def _setup_of(start: Step) -> tuple[RunSetup, bool]:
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


def _pack(
    count: int, before: dict[int, bytes | None], after: dict[int, bytes | None]
) -> PackedStates:
    """Both hold snapshots by the number of their decision."""
    others = {n: _to_state(one) for n, one in before.items() if one != after.get(n - 1)}
    return states.pack((_to_state(after.get(n)) for n in range(1, count + 1)), others)


def _to_state(content: bytes | None) -> State | None:
    if (snapshot := snapshot_of(content)) is None:
        return None
    listed = (action for action in snapshot.actions if action.kind not in ON_REQUEST)
    generation = generation_of(snapshot.state_id) or 0
    return labelled_state(snapshot.state_id, generation, snapshot.observation, listed)


def _action_ids(step: Step) -> list[str]:
    """Return the direct API's action ids for a step.

    In one AI-Ascension profile, the last of several picks also confirms the selection. The direct
    API needs two actions for that.
    """
    before = snapshot_of(step.before) if step.action.options.get("confirm") else None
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
