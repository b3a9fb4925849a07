"""`game-mod record`: keeps each single-player run of a game as a recording.

The journal has the moves, and the mod follows a person for as long as anybody listens to its
events. So the recorder only listens, tells the runs apart, and exports each as it grows.
"""

import itertools
import sys
import threading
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

# An export takes seconds for a long run, and shares the machine with the game.
_REST_FOR_EACH_SECOND_OF_WORK = 10
_STARTS = (Kind.START_RUN, Kind.START_SCENARIO)


class _Run:
    """A run that is being recorded. `first` is its first decision that the recorder has seen."""

    def __init__(self, first: State, record: GameRecord, folder: Path) -> None:
        self.first, self._record, self._folder = first, record, folder
        self.start: tuple[State, Checkpoint] | None = None
        """Where the recording begins if the journal lacks the run's own start."""
        self.file: Path | None = None
        self.written: Recording | None = None
        self._last_error = ""

    def is_shown_by(self, state: State) -> bool:
        then, now = self.first.observation.run, state.observation.run
        return bool(then and now and (then.seed, then.character) == (now.seed, now.character))

    def write(self) -> None:
        try:
            if recording := find_run_through(self._record, self.first, self.start):
                path = self.file or self._new_file(recording)
                write_text(path, file.write(recording), replace=self.file is not None)
                self.file, self.written = path, recording
        except (ToolError, FileNotFoundError) as error:
            # The next export may succeed, and the journal may still have the run.
            if str(error) != self._last_error:
                self._last_error = str(error)
                print(safe(str(error)), file=sys.stderr, flush=True)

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
        self._point: Checkpoint | None = None
        self._point_until = -1
        """The checkpoint is of no later generation than this."""
        self._is_ended = False
        """Whether the game has left the run, whose last move may still be told."""
        self._has_moved, self._is_over = threading.Event(), threading.Event()
        self._writing = threading.Lock()

    def follow(self) -> None:
        """Record until the game is gone, which raises `GameError`, or until an interrupt."""
        threading.Thread(target=self._keep_writing, daemon=True).start()
        try:
            for event in self._game.events():
                if isinstance(event, Outcome):
                    self._take(event)
                elif isinstance(event, State) and event.actions:
                    self._see(event)
        finally:
            self._is_over.set()
            self._has_moved.set()
            self._finish()

    def _keep_writing(self) -> None:
        """The file is kept up to date, because the journal can go with the game."""
        while not self._is_over.is_set():
            self._has_moved.wait()
            self._has_moved.clear()
            began = time.monotonic()
            with self._writing:
                if self._run and not self._is_over.is_set():
                    self._run.write()
            self._is_over.wait((time.monotonic() - began) * _REST_FOR_EACH_SECOND_OF_WORK)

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
            run.start = self._start_at(state)

    def _take(self, outcome: Outcome) -> None:
        run, latest = self._run, self._latest
        if run is None or latest is None or outcome.status not in ("settled", "unknown"):
            return
        is_a_start = outcome.action.partition("/")[0] in _STARTS
        generation = int(outcome.acted_on.rpartition(":")[2] or 0)
        is_another = is_a_start and run.first.generation < generation
        if is_another or self._is_ended or isinstance(latest.observation.screen, Ending):
            self._finish()
            if latest.observation.run and not isinstance(latest.observation.screen, Ending):
                self._begin(latest)
        self._has_moved.set()

    def _begin(self, state: State) -> None:
        if not state.observation.party:
            self._run = _Run(state, self._record, self._folder)

    def _start_at(self, state: State) -> tuple[State, Checkpoint] | None:
        """A checkpoint can be of a later state than the event, so it is kept until that comes."""
        if state.generation > self._point_until:
            self._point = None
            # The game may have no checkpoint in this room.
            with suppress(GameError):
                self._point = self._game.checkpoint()
                self._point_until = self._game.state().generation
        if (point := self._point) is None:
            return None
        end = point.actions[-1].digest if point.actions else point.digest
        is_its = end == digest(state.observation, (action.id for action in state.actions))
        return (state, point) if is_its else None

    def _finish(self) -> None:
        if (run := self._run) is None:
            return
        # If Ctrl-C comes during this, the run is still there to be written at the exit.
        with self._writing:
            run.write()
            self._run, self._is_ended = None, False
        if run.written is None:
            cause = "the journal has neither its start, nor a move after a checkpoint of it"
            print(f"A run was not kept: {cause}.", file=sys.stderr, flush=True)
            return
        decisions = run.written.decisions
        by_hand = sum(one.by == "person" for one in decisions)
        print(safe(f"{run.file}: {len(decisions)} decisions, {by_hand} by a person"), flush=True)
        if not any(Path(self._record.state_dir or "").glob("journal-*.sqlite3")):
            cause = "the journal has gone with the game, so the file may lack the last moves"
            print(f"journal_deleted: {cause}. Give the game a --state-dir.", file=sys.stderr)
        for doubt in doubts_about(run.written):
            print(doubt, file=sys.stderr, flush=True)
