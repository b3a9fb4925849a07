"""Finds the runs in a journal. The journal is only read, so the game can keep running."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from game_mod.home.records import GameRecord, running_games
from game_mod.ingame.core.receipts import StorageError
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import State
from game_mod.protocol.printable import safe
from game_mod.recording.assembling import assemble
from game_mod.recording.file import (
    Recording,
)
from game_mod.recording.steps import (
    IS_ALONE_AFTER,
    Step,
    begun_by,
    first_run_of,
    first_state_id,
    restore_to,
    split_into_runs,
    steps_in,
)


class _Found(NamedTuple):
    journal: Path
    steps: list[Step]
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
                recording = assemble(found.steps, with_states)
            return recording._replace(was_overtaken=back == 1 and not found.is_latest)
    cause = f"the number of runs whose start is known is {count} in the journals in {folders[0]}"
    raise ToolError("no_such_run", cause, "Check the run's number and the state folder.")


def find_run_that_began_in(state_id: str, folder: Path, boot: str) -> Recording | None:
    """Return that run with its states, if the journal that knows `boot` has it."""
    for found in _find_runs([folder], boot):
        with _reading(found.journal):
            if first_state_id(found.steps) == state_id:
                return assemble(found.steps, with_states=True)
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
            begun = begun_by(steps)
            if steps[0].generation < first.generation and begun and run and begun.seed == run.seed:
                recording = assemble(steps, with_states=True)
                lasts = first.generation <= recording.last_generation
                if lasts or first.state_id == recording.began_in:
                    return recording
                break
    return _find_run_from(*start, folder, game.id) if start else None


def _find_run_from(state: State, point: Checkpoint, folder: Path, boot: str) -> Recording | None:
    for journal in _journals_in([folder]):
        with _reading(journal):
            if later := [x for x in steps_in(journal, boot) if x.generation >= state.generation]:
                steps = [restore_to(state, point, later[0].mod_version), *later]
                return assemble(split_into_runs(steps)[0], with_states=True)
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
            if any(step.action.kind in IS_ALONE_AFTER for step in steps_in(journal, None)):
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
            every_step = steps_in(journal, boot)
            latest = latest or first_run_of(reversed(every_step))
            for steps in reversed(split_into_runs(every_step)):
                if latest and (run := begun_by(steps)):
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
        "such as a person's unseen or overlapping moves, or a restart"
        for number in recording.header.gaps
        if number <= len(recording.decisions)
    }
    if len(recording.decisions) + 1 in recording.header.gaps:
        yield "ends_early: the game moved on after the last decision, and the mod could not follow."
    if reasons:
        first, *later = sorted(reasons)
        more = f" A replay may also differ at {', '.join(map(str, later))}." if later else ""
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
