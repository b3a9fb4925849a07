"""`game_mod.read_recording`: a recording's decisions, as a bot was offered them."""

import os
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, cast

from game_mod.protocol.for_bots import for_a_bot
from game_mod.protocol.messages import Action, ActionKind, Player, State
from game_mod.recording import states
from game_mod.recording.file import read


@dataclass(frozen=True, kw_only=True)
class Decision:
    """One decision of a recording. What the recording does not know is None."""

    number: int
    """From 1, as `replay` and the viewer count. Decision 1 begins the run."""
    state: State | None = field(repr=False)
    """The state that `action` was chosen from, so it always lists that action.

    A bot is not offered the start of a run, a restore or `save_quit`, so those have none.
    """
    action: Action
    by: Player
    """Who has taken the action. Advice that a person took with a key counts as the program's."""
    follows_a_gap: bool
    """Whether the game moved before this decision in a way that no decision shows."""
    note: str | None
    next_state: State | None = field(repr=False)
    """The state that the action led to."""
    outcome: Literal["settled", "unknown"]


def read_recording(file: str | os.PathLike[str]) -> list[Decision]:
    """Return each decision of a recording, with the states before and after it.

    Raises `ToolError` if the file is not usable, and warns if states are missing from it.
    """
    recording = read(Path(file))
    decisions, in_doubt = [], 0
    for one, before, after, is_certain in states.transitions(recording):
        state = for_a_bot(before) if before else None
        listed = next((x for x in state.actions if x.id == one.action), None) if state else None
        in_doubt += bool(listed and not is_certain)
        listed = listed if is_certain else None
        decision = Decision(
            number=one.decision,
            state=state if listed else None,
            action=listed or _named_by(one.action),
            by=one.by,
            follows_a_gap=one.decision in recording.header.gaps,
            note=one.note,
            next_state=for_a_bot(after) if after else None,
            outcome=one.outcome,
        )
        decisions.append(decision)
    remedy = "Export the run again with --states, or replay it and export that."
    if recording.packed is None:
        warnings.warn(f"no_states: {file} has only actions and notes. {remedy}", stacklevel=2)
    elif in_doubt:
        cause = f"{file} does not show on which state {in_doubt} of its decisions were taken"
        warnings.warn(f"states_in_doubt: {cause}, so they have none. {remedy}", stacklevel=2)
    return decisions


def _named_by(id: str) -> Action:
    kind, subject, target = [*id.split("/", 2), None, None][:3]
    return Action(id=id, kind=cast(ActionKind, kind), label=id, subject=subject, target=target)
