"""Reads a running game's single-player runs from its journal."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from game_mod.home.records import GameRecord
from game_mod.protocol.errors import ToolError
from game_mod.recording import states
from game_mod.recording.export import find_run, find_run_that_began_in
from game_mod.recording.file import Recording

_BOOT = "boot-"


def run_id(state_id: str) -> str:
    """A run is named after its first state, whose id the journal keeps."""
    return state_id.removeprefix(_BOOT).replace(":", "-")


def ended_transitions(recording: Recording) -> Iterator[states.Transition]:
    """An action that is still running has no outcome yet. Its event will bring it."""
    is_running = recording.decisions[-1].outcome == "unknown"
    return islice(states.transitions(recording), len(recording.decisions) - is_running)


class Journal:
    """A journal that cannot be read has no runs."""

    def __init__(self, record: GameRecord) -> None:
        self._folder, self._boot = record.state_dir and Path(record.state_dir), record.id

    def latest_run(self) -> Recording | None:
        with suppress(ToolError, OSError):
            if self._folder:
                return find_run([self._folder], 1, self._boot, with_states=True)
        return None

    def run(self, id: str) -> Recording | None:
        with suppress(ToolError, OSError):
            if self._folder:
                state_id = _BOOT + id.replace("-", ":")
                return find_run_that_began_in(state_id, self._folder, self._boot)
        return None
