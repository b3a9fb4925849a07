"""The story of one run: its decisions, and what the player saw at each. It does no I/O."""

import secrets
import threading
import zlib
from typing import NamedTuple

from game_mod.protocol.model import ActMap, Kind, Log
from game_mod.protocol.projection import Summary
from game_mod.tools.viewer import path, results, wording
from game_mod.tools.viewer.latest import Latest
from game_mod.tools.viewer.messages import Line, Outline, Status, Taken, Update, View
from game_mod.tools.viewer.moments import GOING_BACK, Moment, Move, place_of
from game_mod.tools.viewer.outline import outline_of
from game_mod.tools.viewer.trail import Step, Trail

# A run of real length takes about 4 MB.
_MOST_MB = 100
# What a model takes in memory besides its text.
_MODEL_BYTES = 500
# However well a view compresses, making it takes time. So at least this share of it counts.
_LEAST_SHARE = 1 / 16
_MOST_NOTICES = 5


class Stride(NamedTuple):
    """What tells a decision from the one at its place in another run."""

    floor: int | None
    action: str
    after: Summary


class Evaluated(NamedTuple):
    """What only an evaluation knows of a run."""

    title: str = ""
    ending: Line | None = None
    """This stands for the ending of a run that has none of its own."""
    error: str | None = None


class Story:
    """One thread at a time tells the story, and any thread may read it."""

    def __init__(self, status: Status, title: str = "", run: str | None = None) -> None:
        self.id = secrets.token_hex(8)
        self.run = run
        self.seed: str | None = None
        """The seed of a recording."""
        self.version = 0
        self.now = Moment()
        self.told_until = -1.0
        """The place of the latest decision among the game's generations."""
        self.course: list[Stride] = []
        self._known = self.now
        self._size = 0
        self._status: Status = status
        self._remark = ""
        self._title = title
        self._evaluated = Evaluated()
        self._lock = threading.Lock()
        self._decisions: list[Taken] = []
        self._views: list[bytes] = []
        self._latest: Latest | None = None
        self._step_before_it: Step | None = None
        self._trail = Trail()
        self._outline: tuple[Step | None, Outline] = None, outline_of([])
        self._map: ActMap | None = None
        self._room: str | None = None
        self._told: Log = ()
        self._kept: list[Line] = []
        self._notices: list[Line] = []

    @property
    def is_too_large(self) -> bool:
        return self._size > _MOST_MB * 10**6

    def require_room(self) -> None:
        if self.is_too_large:
            raise wording.TooLargeError(f"it takes more than {_MOST_MB} MB to show")

    def set_status(self, status: Status, remark: str = "") -> None:
        with self._lock:
            self.version += (status, remark) != (self._status, self._remark)
            self._status, self._remark = status, remark

    def set_evaluated(self, evaluated: Evaluated) -> None:
        with self._lock:
            self.version += evaluated != self._evaluated
            self._evaluated = evaluated

    def add_notice(self, text: str) -> None:
        """Put a line of our own into the log. Only the latest few between two decisions stay."""
        with self._lock:
            self._notices = [*self._notices, Line(tone="notice", text=text)][-_MOST_NOTICES:]
            self.version += 1

    def set_map(self, act_map: ActMap) -> None:
        with self._lock:
            self._map = act_map
            self.version += 1

    def see(self, now: Moment) -> None:
        """Move on to a moment. If an action has led to it, `take` may still say so."""
        with self._lock:
            self._show(now)
            latest, last = self._latest, self._trail.last
            if latest and latest.is_open:
                self._amend(latest, now)
            elif now.state and now.state.actions and (not last or last.glimpse != now.glimpse):
                self._trail.add(Step(len(self._decisions), None, now.glimpse, now.generation))

    def take(self, move: Move, before: Moment, after: Moment, digest: str | None = None) -> None:
        """Add a decision, and move on to what it led to. `digest` is that of `after`."""
        with self._lock:
            self._rewind(before)
            view = self._view(before)
            self._views.append(self._pack(view))
            earlier = self._notices if move.is_a_leap else self._untold(before)
            self._kept, self._notices, self.told_until = [], [], place_of(before, after)
            if move.is_settled and move.kind in GOING_BACK:
                self._go_back(move, digest or str(after.summary), after)
            # In co-op the action is only a vote, and the party may go elsewhere.
            is_alone = not (before.state and before.state.observation.party)
            if is_alone and (node := path.destination(move.action)):
                self._map, self._room = path.after_travel(view.map, node), node.kind
            known = before if before.glimpse or move.is_a_leap else self._known
            latest = Latest(len(self._decisions), move, before, known, after, earlier)
            # An action of unknown outcome is told of after the game has shown what it did so far.
            has_shown = not move.is_settled and self.now.generation > before.generation >= 0
            self._step_before_it = self._trail.last
            self._add(latest.ending_in(self.now if has_shown else after), digest)
            self.course.append(Stride(before.floor, move.action, after.summary))
            taken = self._decisions[-1]
            lines = len(taken.earlier) + len(taken.result) + len(taken.happened)
            self._size += len(taken.model_dump_json()) + _MODEL_BYTES * (2 + lines)
            if move.is_settled or not self.now.state:
                self._show(after)

    def keep_the_log_of(self, before: Moment) -> None:
        """An action has begun a new log in `before`, and was refused only then.

        That happens in co-op, when an ally ends the fight while the player's card is queued.
        """
        with self._lock:
            self._rewind(before)
            self._kept, self._notices = self._untold(before), []
            self._told, self._latest = (), None

    def end_at(self, last: Moment) -> None:
        """The game has gone on to another run. This one stays at its `last` moment."""
        with self._lock:
            self._trail.forget_looks_after(last.generation)
            self._show(last)
            self._told, self._kept, self._notices = last.log, [], []
        self.set_status("earlier", "The game is no longer in this run.")

    def update(self, first: int) -> Update:
        """Tell how the story stands, with its decisions from index `first`."""
        with self._lock:
            first = min(first, len(self._decisions))
            return Update(
                story=self.id,
                run=self.run,
                version=self.version,
                status=self._status,
                remark=self._remark,
                title=" · ".join(filter(None, [self._evaluated.title, self._title])),
                first=first,
                decisions=self._decisions[first:],
                outline=self._current_outline(),
                now=self._view(self.now),
                since=self._untold(self.now),
                error=self._evaluated.error,
            )

    def view_json(self, index: int) -> bytes | None:
        """Return the `View` in which a decision was taken, or None if there is no such decision."""
        with self._lock:
            return zlib.decompress(self._views[index]) if index < len(self._views) else None

    def _current_outline(self) -> Outline:
        if self._outline[0] is not self._trail.last:
            self._outline = self._trail.last, outline_of(self._trail.steps())
        outline = self._outline[1]
        if outline.ending or not outline.floors:
            return outline
        is_past = self._status in ("recorded", "earlier")
        move = self._latest.move if self._latest and is_past else None
        ending = self._evaluated.ending or results.left_at(
            outline.floors[-1].number, move, self.now
        )
        return outline.model_copy(update={"ending": ending})

    def _show(self, now: Moment) -> None:
        self.now = now
        self._known = now if now.glimpse else self._known
        if run := now.run:
            self._title = f"{wording.name_in(run.character or 'unknown')}, seed {run.seed}"
        self.version += 1

    def _rewind(self, before: Moment) -> None:
        """Take back what was seen of an action before the game told of it."""
        if before.state:
            self._trail.forget_looks_after(before.generation)
            if self._latest and self._latest.after.generation > before.generation:
                self._amend(self._latest, before)

    def _amend(self, latest: Latest, after: Moment) -> None:
        # A log begins anew with the game, so that of another start is no result of this decision.
        if after.boot != latest.before.boot:
            self._latest = None
            return
        self._trail.last = self._step_before_it
        self._decisions.pop()
        self._add(latest.ending_in(after), None)

    def _add(self, latest: Latest, digest: str | None) -> None:
        self._latest = latest
        self._decisions.append(latest.taken())
        for step in latest.steps(self._room):
            self._trail.add(step, digest or str(latest.after.summary))
        self._told = (latest.after if latest.after.state else self.now).log
        self.version += 1

    def _go_back(self, move: Move, digest: str, now: Moment) -> None:
        if move.kind == Kind.RESTORE:
            self._map = self._room = None
            step = self._trail.go_back(digest, now.floor)
        else:
            step = self._trail.reload(digest)
        if step:
            view = View.model_validate_json(zlib.decompress(self._views[step.next_index]))
            self._map, self._room = view.map, step.glimpse.room if step.glimpse else None

    def _pack(self, view: View) -> bytes:
        """Compressed, a view takes about a hundredth of the memory that its models do."""
        packed = zlib.compress(whole := view.model_dump_json().encode(), 1)
        self._size += max(len(packed), int(len(whole) * _LEAST_SHARE))
        return packed

    def _view(self, moment: Moment) -> View:
        state = moment.state
        return View(summary=moment.summary, state=state, map=path.map_in(state, self._map))

    def _untold(self, moment: Moment) -> list[Line]:
        """Word what the log has beyond the latest decision's, as when an ally has played."""
        lines = wording.lines_of(wording.beyond(moment.log, self._told), moment)
        return [*self._kept, *self._notices, *lines]
