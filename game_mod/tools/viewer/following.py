"""Follows a running game with its read-only token, and through its restarts."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from game_mod.client.address import Address
from game_mod.client.blocking import Game
from game_mod.client.errors import GameError
from game_mod.home.records import GameRecord
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import Gap, Outcome, State
from game_mod.protocol.model import Kind, MainMenu, Run
from game_mod.recording import states
from game_mod.recording.export import find_run
from game_mod.tools.viewer import path, recordings, wording
from game_mod.tools.viewer.story import Move, Story

_RETRY_SECONDS = 0.5
# An outcome comes soon after the decision that it names, but allies can cause many in between.
_RECENT_DECISIONS = 64
# This is several runs of the real game, and about 40 MB. A longer story goes on as a new one.
_MOST_DECISIONS = 5000


class Follower(threading.Thread):
    """Tells the story of whichever game `find` gives. It keeps the run before the current one."""

    def __init__(self, find: Callable[[], GameRecord | None]) -> None:
        super().__init__(daemon=True)
        self.story = Story("connecting")
        self.previous: Story | None = None
        self._find = find
        self._stopping = threading.Event()
        self._recent: deque[State] = deque(maxlen=_RECENT_DECISIONS)
        self._run: Run | None = None
        self._is_run_over = False
        self._told_until = 0
        """The generation up to which the journal has told the story."""

    def stop(self) -> None:
        """The thread ends at the game's next event, or when the game is gone."""
        self._stopping.set()

    def run(self) -> None:
        while not self._stopping.is_set():
            why = "The game is not running. It will be followed when it is back."
            if record := self._find():
                try:
                    self._follow(record)
                except GameError as error:
                    why = error.problem.message
                except ValueError:
                    why = "The game sends what this version cannot read. Update sts2-game-mod."
            self.story.set_status("disconnected", why)
            self._stopping.wait(_RETRY_SECONDS)

    def _follow(self, record: GameRecord) -> None:
        with Game(Address(record.url, record.read_token)) as game:
            for event in game.events():
                if self._stopping.is_set():
                    return
                match event:
                    case State():
                        if self.story.state is None:
                            self._catch_up(record, event)
                        self._see(game, event)
                    case Outcome():
                        self._take(game, event)
                    case Gap() if event.missed:
                        self.story.add_notice(f"The viewer fell behind by {event.missed} events.")
                self.story.set_status("live")

    def _catch_up(self, record: GameRecord, now: State) -> None:
        """Tell the run so far from the journal, so that a late spectator misses nothing."""
        run = now.observation.run
        if not (run and record.state_dir) or now.observation.party:
            return
        self.story.set_status("connecting", "Reading the run so far.")
        story = Story("live")
        try:
            recording = find_run([Path(record.state_dir)], 1, record.id, with_states=True)
            # An action that is still running has no outcome yet. Its event will bring it.
            is_running = recording.decisions[-1].outcome == "unknown"
            ended = len(recording.decisions) - is_running
            recordings.tell(story, islice(states.transitions(recording), ended))
        except (ToolError, OSError, wording.TooLargeError):
            return
        # If a person started this run, the journal's latest is another.
        if (last := story.state) and _is_same_run(last.observation.run, run):
            is_over = last.screen == "ending" != now.screen and last.generation < now.generation
            if not is_over:
                self.story, self._run, self._told_until = story, run, last.generation
                self._recent.append(last)

    def _see(self, game: Game, state: State) -> None:
        before, seen = self.story.state, state.observation
        if before and _boot_of(before) != _boot_of(state):
            self.story.add_notice("The game was started again.")
            self._told_until = 0
        if state.generation < self._told_until:
            return
        if seen.run and seen.run.seed:
            if self._run and (self._is_run_over or not _is_same_run(self._run, seen.run)):
                self._begin_anew()
            self._run, self._is_run_over = seen.run, False
        elif isinstance(seen.screen, MainMenu):
            self._is_run_over = not (seen.screen.has_save or seen.screen.has_coop_save)
        if state.actions:
            self._recent.append(state)
        self.story.see(state)
        # The path follows from the actions, unless a person or a party has chosen the room.
        floor_before = before and before.observation.run and before.observation.run.floor
        if seen.run and seen.run.floor != floor_before and not path.map_in(state, None):
            self._read_map(game)

    def _read_map(self, game: Game) -> None:
        with suppress(GameError):
            self.story.set_map(game.map())

    def _take(self, game: Game, outcome: Outcome) -> None:
        generation = outcome.acted_on.rpartition(":")[2]
        if generation.isdecimal() and int(generation) < self._told_until:
            return
        before = next((one for one in self._recent if one.state_id == outcome.acted_on), None)
        if outcome.status in ("settled", "unknown"):
            # A scenario replaces a run without ending it, and can have the same seed.
            is_another_run = outcome.action == Kind.START_SCENARIO and self.story.decision_count
            if is_another_run or self.story.decision_count >= _MOST_DECISIONS:
                latest = self.story.state
                self._begin_anew()
                self.story.see(latest)
            move = Move(outcome.action, outcome.note, outcome.status == "settled")
            self.story.take(move, before, outcome.log)
            if move.is_restore or is_another_run:
                self._read_map(game)
        elif outcome.error:
            label = wording.label_of(outcome.action, before)
            self.story.add_notice(f"Not taken: {label}. {outcome.error.message}")

    def _begin_anew(self) -> None:
        self.story.set_status("recorded", "This game has gone on to another run.")
        self.previous, self.story = self.story, Story("live")


def _is_same_run(one: Run | None, other: Run) -> bool:
    return one is not None and (one.seed, one.character) == (other.seed, other.character)


def _boot_of(state: State) -> str:
    return state.state_id.partition(":")[0]
