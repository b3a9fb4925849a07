"""Divides a game's events into runs, and tells the story of each."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import Outcome, State
from game_mod.protocol.model import ON_REQUEST, ActMap, Kind, Lobby, MainMenu, Run
from game_mod.protocol.projection import digest
from game_mod.recording.file import Recording
from game_mod.tools.viewer import path, recordings, wording
from game_mod.tools.viewer.journal import Journal, ended_transitions, run_id
from game_mod.tools.viewer.moments import Moment, Move, place_of
from game_mod.tools.viewer.story import Story

# An outcome comes soon after the decision that it names, but allies can cause many in between.
_RECENT_DECISIONS = 64
# These are the earlier runs that were ended or looked at last. The journal has the others.
_KEPT_RUNS = 4

ReadMap = Callable[[], ActMap | None]


class Runs:
    """One thread gives it the events. Any thread may use `story`, `previous` and `find`."""

    def __init__(self) -> None:
        self.story = Story("connecting")
        self.previous: str | None = None
        """The id of the run before the current one."""
        self.has_missed_events = False
        self._earlier: dict[str, Story | None] = {}
        self._lock = threading.Lock()
        self._latest = Moment()
        self._recent: deque[Moment] = deque(maxlen=_RECENT_DECISIONS)
        """The latest moments in which the game would take an action."""
        self._in_run: list[Moment] = []
        """The last two of those that belong to the story's run."""
        self._is_run_over = self._was_away = False
        self._read_until = -1
        """The generation up to which the journal has told the story."""

    def find(self, run: str, journal: Journal) -> Story | None:
        if (current := self.story).run == run:
            return current
        with self._lock:
            if run not in self._earlier and (story := _told(journal.run(run))):
                story.end_at(story.now)
                self._earlier[run] = story
            return self._keep(run, self._earlier.get(run))

    def catch_up(self, journal: Journal, now: State) -> None:
        """Tell what the journal has of the time in which no events came."""
        if self._latest.boot not in (None, Moment(now).boot):
            self.story.add_notice("The game was started again.")
        self._read_until, self._was_away = -1, True
        self._recent.clear()
        is_filled = False
        if not now.observation.party:
            if self.story.run and _told(journal.run(self.story.run), self.story):
                self._resume()
                is_filled = True
            is_filled |= self._adopt_the_latest(journal, now)
        if self.has_missed_events and not is_filled:
            self.story.add_notice("The viewer fell behind, so some decisions are missing here.")
        self.has_missed_events = False

    def see(self, state: State, read_map: ReadMap) -> None:
        ordinary = tuple(one for one in state.actions if one.kind not in ON_REQUEST)
        now = self._latest = Moment.of(state.model_copy(update={"actions": ordinary}))
        if state.actions:
            self._recent.append(now)
        if state.generation < self._read_until:
            return
        run, screen = state.observation.run, state.observation.screen
        if run and run.seed:
            if self._is_another(run, is_at_rest=bool(state.actions)):
                self._begin_anew(Story("live"))
            if state.actions:
                self.story.run = self.story.run or run_id(state.state_id)
                self._in_run, self._was_away = [*self._in_run[-1:], now], False
        elif state.actions and self._in_run:
            self._was_away = True
            if isinstance(screen, MainMenu):
                self._is_run_over = not (screen.has_save or screen.has_coop_save)
            elif isinstance(screen, Lobby):
                self._is_run_over = not screen.saved
        floor_before = self.story.now.floor
        self.story.see(now)
        # The path follows from the actions, unless a person or a party has chosen the room.
        if run and run.floor != floor_before and not path.map_in(state, None):
            self._set_map(read_map)

    def take(self, outcome: Outcome, journal: Journal, read_map: ReadMap) -> None:
        if outcome.status not in ("settled", "unknown"):
            if self._recent and wording.begins_anew(self._latest.log, self._recent[-1].log):
                self.story.keep_the_log_of(self._recent[-1])
            if outcome.error:
                label = wording.label_of(outcome.action, self._named(outcome.acted_on).state)
                self.story.add_notice(f"Not taken: {label}. {outcome.error.message}")
            return
        if outcome.by is None:
            self.story.add_notice(recordings.GAP)
            return
        # The game shows the state in which an action begins, lists no actions while that runs,
        # and tells of it right after the state in which it has settled. In co-op, the first of
        # these can be later than the state that was acted on.
        move = Move(outcome.action, outcome.note, outcome.status == "settled", outcome.by)
        after = self._latest if move.is_settled else Moment()
        before = next((one for one in reversed(self._recent) if one is not after), Moment())
        if outcome.led_to:  # A person's moves can be told several at a time.
            before, after = self._named(outcome.acted_on), self._named(outcome.led_to)
        if place_of(before, after) <= self._read_until or self._was_read(outcome):
            return
        if after.state and self._starts_over(move, before, after.state):
            # The story may already have this run's id, and before that only the menus' decisions.
            is_another = not self._begins_with(after.state)
            self._in_run = [one for one in self._in_run if one is not after]
            run = run_id(after.state.state_id) if after.run else None
            self._begin_anew(Story("live", run=run), keeps=is_another)
            self._in_run = [after] if after.run else []
        self.story.take(move, before, after, _digest_of(after))
        if move.is_a_leap:
            self._set_map(read_map)
        if move.kind == Kind.CONTINUE_RUN and after.state and self._begins_with(after.state):
            # The run is older than it seemed, and may have its id from then.
            self._adopt_the_latest(journal, after.state, replaces=True)

    def _named(self, state_id: str) -> Moment:
        recent = (*self._recent, self._latest)
        return next((x for x in recent if x.state and x.state.state_id == state_id), Moment())

    def _adopt_the_latest(self, journal: Journal, now: State, *, replaces: bool = False) -> bool:
        latest = journal.latest_run() if now.observation.run else None
        if not (latest and latest.began_in) or run_id(latest.began_in) == self.story.run:
            return False
        if (story := _told(latest)) is None or not _leads_to(story.now, now):
            return False
        self._begin_anew(story, keeps=not replaces)
        self._resume()
        return True

    def _is_another(self, run: Run, *, is_at_rest: bool) -> bool:
        known = self._in_run and self._in_run[-1].run
        if not known:
            return False
        # A save can be from the end of the floor before, but from no earlier.
        is_further_down = (
            self._was_away and is_at_rest and (run.floor or 0) < (known.floor or 0) - 1
        )
        return self._is_run_over or is_further_down or not _is_same_run(known, run)

    def _starts_over(self, move: Move, before: Moment, after: State) -> bool:
        """A start can replace a run without ending it, and have the same seed."""
        is_from_outside = move.kind == Kind.RESTORE and before not in self._in_run
        if move.kind in (Kind.START_RUN, Kind.START_SCENARIO) or is_from_outside:
            return bool(self.story.course) or not self._begins_with(after)
        return self.story.is_too_large

    def _begins_with(self, state: State) -> bool:
        return self.story.run == run_id(state.state_id)

    def _was_read(self, outcome: Outcome) -> bool:
        generation = outcome.acted_on.rpartition(":")[2]
        return generation.isdecimal() and int(generation) < self._read_until

    def _resume(self) -> None:
        """Go on from where the journal has left the story."""
        self._read_until = int(self.story.told_until)
        if (now := self.story.now).state:
            self._recent.append(now)
            self._in_run = [now] if now.run else self._in_run

    def _begin_anew(self, story: Story, *, keeps: bool = True) -> None:
        old = self.story
        if old.run and keeps:
            old.end_at(self._in_run[-1] if self._in_run else old.now)
            with self._lock:
                self._keep(old.run, old)
            self.previous = old.run
        self.story, self._in_run = story, []
        self._is_run_over = self._was_away = False

    def _keep(self, run: str, story: Story | None) -> Story | None:
        self._earlier.pop(run, None)
        self._earlier = dict([*self._earlier.items(), (run, story)][-_KEPT_RUNS:])
        return story

    def _set_map(self, read_map: ReadMap) -> None:
        if act_map := read_map():
            self.story.set_map(act_map)


def _told(recording: Recording | None, story: Story | None = None) -> Story | None:
    """Tell a run of the journal, in a new story or at the end of this one."""
    if recording is None or recording.began_in is None:
        return None
    story = story or Story("connecting", run=run_id(recording.began_in))
    with suppress(ToolError, wording.TooLargeError):
        recordings.tell(story, ended_transitions(recording), recording.header.gaps)
        return story
    return None


def _leads_to(last: Moment, now: State) -> bool:
    """If a person has started the present run, the journal's latest is another."""
    if last.generation >= now.generation:
        return True
    then, run = last.run, now.observation.run
    has_ended = bool(last.state and last.state.screen == "ending" != now.screen)
    return bool(then and run and _is_same_run(then, run)) and not has_ended


def _is_same_run(one: Run, other: Run) -> bool:
    marks = {"seed", "character", "ascension", "multiplayer"}
    return one.model_dump(include=marks) == other.model_dump(include=marks)


def _digest_of(moment: Moment) -> str | None:
    state = moment.state
    return digest(state.observation, (action.id for action in state.actions)) if state else None
