"""Plays a recording again, up to its first difference."""

import warnings
from pathlib import Path

from game_mod.client import calls, checkpoints, scenarios
from game_mod.client.errors import RefusedError, problem
from game_mod.client.notices import past_notices
from game_mod.client.scripts import Script
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import State
from game_mod.protocol.model import Kind, MainMenu
from game_mod.protocol.printable import quoted
from game_mod.protocol.projection import VERSIONS, WITH_LIVE_CARDS, digest, summarise, way_past
from game_mod.recording import file
from game_mod.recording.file import Decision, Recording


def is_exact(recording: Recording) -> bool:
    """Return whether it has digests that this version can compute, and not only summaries."""
    has_digests = any(one.digest for one in recording.decisions)
    return has_digests and recording.header.projection in VERSIONS


def read_to_replay(path: Path, until: int | None, *, allow_summaries: bool) -> Recording:
    """Read a recording, and check it against the arguments of `Game.replay`."""
    recording = file.read(path)
    if until is not None and not 1 <= until <= (count := recording.header.decisions):
        raise ToolError("invalid_option", f"there is no decision {until}", f"Use 1 to {count}.")
    if not (allow_summaries or is_exact(recording)):
        cause = "this version cannot check the file's digests, so only summaries can be compared"
        # A recording from before there were projections can never be compared more closely.
        if recording.header.projection is not None:
            remedy = "Update sts2-game-mod, or pass allow_summaries=True."
            raise ToolError("only_summaries", cause, remedy)
        warnings.warn(f"only_summaries: {cause}.", stacklevel=3)
    return recording


def replay(recording: Recording, until: int | None = None) -> Script[State]:
    """Replay a recording, and return the state in which decision `until` is due.

    Without `until`, return the last state. The client must have been opened with `all_actions`.
    """
    header, state = recording.header, (yield from past_notices())
    # A recording without a projection has its tutorials among its decisions.
    skipped = (Kind.RESUME, Kind.PROCEED) if header.projection else (Kind.RESUME,)
    version = header.projection if is_exact(recording) else None
    for decision in recording.decisions[: until and until - 1]:
        # A first restore or a scenario must not replace a run, just as a start would not.
        if decision.decision == 1 and (decision.checkpoint or header.scenario):
            _require_no_run(state)
        if decision.checkpoint:
            state = yield from checkpoints.restore(decision.checkpoint, note=decision.note)
        elif decision.decision == 1 and header.scenario:
            given = header.scenario.model_dump()
            state = yield from scenarios.start_scenario(**given, note=decision.note)
        elif decision.decision == 1:
            mode = header.model_dump(
                include={"seed", "ascension", "standard", "save", "acts", "verbatim"}
            )
            try:
                state = yield from calls.start_run(header.character, **mode, note=decision.note)
            except RefusedError as error:
                if error.code != "unknown_character":
                    raise
                how = f"this game does not offer the character {quoted(header.character)}"
                raise _difference(recording, decision, state, how) from None
        elif decision.action != Kind.RESUME:  # A person's pause, which an export once kept.
            try:
                state = yield from calls.act(state, decision.action, note=decision.note)
            except RefusedError as error:
                if error.code != "action_not_current":
                    raise
                offered = ", ".join(quoted(action.id) for action in state.actions)
                raise _difference(
                    recording, decision, state, f"the game offers {offered}"
                ) from None
        while (closing := way_past(state.observation)) and closing in skipped:
            state = yield from calls.act(state, closing)
        shown = (yield from calls.state(live=True)) if version == WITH_LIVE_CARDS else state
        if not _is_same(decision, shown, version):
            raise _difference(recording, decision, state, _compare(decision, state))
    return state


def _require_no_run(state: State) -> None:
    seen = state.observation
    if seen.run or (isinstance(seen.screen, MainMenu) and seen.screen.has_save):
        remedy = "Play it to its end, or abandon it. A person's own run is theirs to give up."
        raise RefusedError(problem("run_exists", "A run is under way or saved.", remedy), state)


def _is_same(decision: Decision, state: State, version: int | None) -> bool:
    """Compare by the digests of this version of the projection, or by summaries if it is None."""
    if not (decision.digest or decision.summary) or decision.summary.get("screen") == "paused":
        return True  # The state after it was not seen.
    if version and decision.digest:
        return decision.digest == digest(state.observation, (x.id for x in state.actions), version)
    # What is shown outside a run depends on the profile's past.
    is_outside = state.observation.run is None and "floor" not in decision.summary
    return is_outside or decision.summary == summarise(state.observation)


def _compare(decision: Decision, state: State) -> str:
    then, now = decision.summary, summarise(state.observation)
    changes = [
        f"{name} was {then.get(name)} and is {now.get(name)}"
        for name in {**then, **now}
        if then.get(name) != now.get(name)
    ]
    return "; ".join(changes) or "the state differs in its details"


def _difference(recording: Recording, decision: Decision, state: State, how: str) -> ToolError:
    then, now = recording.header.game_version, state.observation.game_version
    remedy = "The replay stops there."
    doubts = [one.decision for one in recording.decisions if one.outcome == "unknown"]
    if doubts and doubts[0] <= decision.decision:
        remedy += f" The outcome of decision {doubts[0]} was unknown, so replay it until there."
    elif gaps := [gap for gap in recording.header.gaps if gap <= decision.decision]:
        remedy += f" The recording has a gap before decision {gaps[0]}, so replay it until there."
    elif now == "simulator":
        remedy += " Start the simulated game with the run's --campaign, --profile and --api."
    if then != now:
        remedy += f" It was recorded in version {then}, and this is {now}."
    cause = f"at decision {decision.decision}, {quoted(decision.action)}: {how}"
    return ToolError("replay_differs", cause, remedy)
