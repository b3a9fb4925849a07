"""`game-mod record`: keeps each single-player run of a game as a recording.

The journal has the moves, and the mod follows a person for as long as anybody listens to its
events. So the recorder only listens, tells the runs apart, and exports each as it grows.
"""

import itertools
import sys
import time
from contextlib import suppress
from pathlib import Path

from game_mod.client.blocking import Game
from game_mod.client.errors import GameError
from game_mod.home.records import GameRecord
from game_mod.home.user_files import write_text
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.errors import ToolError
from game_mod.protocol.ids import id_part
from game_mod.protocol.messages import Outcome, State
from game_mod.protocol.model import Ending, Kind, MainMenu
from game_mod.protocol.printable import safe
from game_mod.protocol.projection import digest
from game_mod.recording import file
from game_mod.recording.export import doubts_about, find_run_through
from game_mod.recording.file import Recording

# An export takes seconds for a long run. The journal keeps what a killed recorder has not written.
_SECONDS_BETWEEN_EXPORTS = 30.0
_STARTS = (Kind.START_RUN, Kind.START_SCENARIO)


class _Run:
    """A run that is being recorded. `first` is its first decision that the recorder has seen."""

    def __init__(self, first: State, folder: Path) -> None:
        self.first, self._folder = first, folder
        self.start: tuple[State, Checkpoint] | None = None
        """Where the recording begins if the journal lacks the run's own start."""
        self.file: Path | None = None
        self.written: Recording | None = None
        self.written_at = time.monotonic()

    def is_shown_by(self, state: State) -> bool:
        then, now = self.first.observation.run, state.observation.run
        return bool(then and now and (then.seed, then.character) == (now.seed, now.character))

    def write(self, record: GameRecord) -> None:
        self.written_at = time.monotonic()
        if recording := find_run_through(record, self.first, self.start):
            path = self.file or self._new_file(recording)
            write_text(path, file.write(recording), replace=self.file is not None)
            self.file, self.written = path, recording

    def _new_file(self, recording: Recording) -> Path:
        header = recording.header
        stem = (
            f"{time.strftime('%Y-%m-%d-%H%M')}-{id_part(header.character)}-{id_part(header.seed)}"
        )
        names = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
        return next(path for x in names if not (path := self._folder / f"{x}.jsonl").exists())


class Recorder:
    def __init__(self, game: Game, record: GameRecord, folder: Path) -> None:
        self._game, self._record, self._folder = game, record, folder
        self._run: _Run | None = None
        self._latest: State | None = None
        self._is_ended = False
        """Whether the run that the game still shows is already written to its end."""

    def follow(self) -> None:
        """Record until the game is gone, which raises `GameError`, or until an interrupt."""
        try:
            for event in self._game.events():
                if isinstance(event, Outcome):
                    self._take(event)
                elif isinstance(event, State) and event.actions:
                    self._see(event)
        finally:
            self._finish()

    def _see(self, state: State) -> None:
        if self._latest is None:
            print("Recording. Ctrl-C stops.", file=sys.stderr, flush=True)
        seen, self._latest = state.observation, state
        is_gone = isinstance(seen.screen, MainMenu) and not seen.screen.has_save
        if self._run and (is_gone or (seen.run and not self._run.is_shown_by(state))):
            # The move that has led here is told next, and may be the last one of the old run.
            self._is_ended = True
        elif self._run is None and seen.run and not isinstance(seen.screen, Ending):
            self._begin(state)
        if (run := self._run) and run.start is None and run.is_shown_by(state):
            start = self._checkpoint()
            run.start = start if start and run.is_shown_by(start[0]) else None

    def _take(self, outcome: Outcome) -> None:
        run, latest = self._run, self._latest
        if run is None or latest is None or outcome.status not in ("settled", "unknown"):
            return
        is_a_start = outcome.action.partition("/")[0] in _STARTS
        is_another = is_a_start and run.first.generation < _generation(outcome.acted_on)
        if is_another or self._is_ended or isinstance(latest.observation.screen, Ending):
            self._finish()
            if latest.observation.run and not isinstance(latest.observation.screen, Ending):
                self._begin(latest)
        elif time.monotonic() - run.written_at >= _SECONDS_BETWEEN_EXPORTS:
            self._write(run)

    def _begin(self, state: State) -> None:
        if not state.observation.party:
            self._run = _Run(state, self._folder)

    def _checkpoint(self) -> tuple[State, Checkpoint] | None:
        """The game may have no checkpoint in this room, and may move on between the two calls."""
        with suppress(GameError):
            point, state = self._game.checkpoint(), self._game.state()
            end = point.actions[-1].digest if point.actions else point.digest
            if end == digest(state.observation, (action.id for action in state.actions)):
                return state, point
        return None

    def _write(self, run: _Run) -> None:
        try:
            run.write(self._record)
        except ToolError as error:
            # The next export may succeed, and the journal still has the run.
            print(safe(str(error)), file=sys.stderr, flush=True)

    def _finish(self) -> None:
        run, self._run, self._is_ended = self._run, None, False
        if run is None:
            return
        self._write(run)
        if run.written is None:
            cause = "it was under way when recording began, and no next room was played"
            print(f"A run was not kept: {cause}.", file=sys.stderr, flush=True)
            return
        decisions = run.written.decisions
        by_hand = sum(one.by == "person" for one in decisions)
        print(safe(f"{run.file}: {len(decisions)} decisions, {by_hand} by a person"), flush=True)
        for doubt in doubts_about(run.written):
            print(doubt, file=sys.stderr, flush=True)


def _generation(state_id: str) -> int:
    return int(state_id.rpartition(":")[2] or 0)
