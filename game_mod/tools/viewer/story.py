"""The story of one run: its decisions, and what the player saw at each. It does no I/O."""

import secrets
import threading
import zlib
from typing import NamedTuple

from game_mod.protocol.messages import State
from game_mod.protocol.model import ActMap, Log
from game_mod.protocol.projection import Summary, summarise
from game_mod.protocol.text.log import new_entries
from game_mod.tools.viewer import path, wording
from game_mod.tools.viewer.messages import Floor, Line, Status, Taken, Update, View

# Several runs of the real game have fewer. It also bounds what a damaged summary can add.
_MOST_FLOORS = 1000
# What a model takes in memory besides its text.
_MODEL_BYTES = 500
# However well a view compresses, making it takes time. So at least this share of it counts.
_LEAST_SHARE = 1 / 16


class Move(NamedTuple):
    """An action that ran, or may have."""

    action: str
    note: str | None
    is_settled: bool

    @property
    def is_restore(self) -> bool:
        return self.action == "restore"


class Story:
    """One thread tells the story, and any thread may read it."""

    def __init__(self, status: Status, title: str = "") -> None:
        self.id = secrets.token_hex(8)
        self.version = 0
        self.size = 0
        """About how many bytes the decisions take."""
        self.state: State | None = None
        """The latest state."""
        self._status: Status = status
        self._remark = ""
        self._title = title
        self._lock = threading.Lock()
        self._decisions: list[Taken] = []
        self._views: list[bytes] = []
        self._floors: dict[int, Floor] = {}
        self._map: ActMap | None = None
        self._room: str | None = None
        self._places: dict[str, tuple[bytes, str | None]] = {}
        """A view of the map, and the room, at each summary, which tell where a restore leads."""
        self._summary: Summary = {}
        self._told: Log = ()
        self._notices: list[Line] = []

    @property
    def decision_count(self) -> int:
        return len(self._decisions)

    def set_status(self, status: Status, remark: str = "") -> None:
        with self._lock:
            self.version += (status, remark) != (self._status, self._remark)
            self._status, self._remark = status, remark

    def add_notice(self, text: str) -> None:
        """Put a line of our own into the log. Only the latest few between two decisions stay."""
        with self._lock:
            self._notices = [*self._notices[-4:], Line(tone="notice", text=text)]
            self.version += 1

    def set_map(self, act_map: ActMap) -> None:
        with self._lock:
            self._map = act_map
            self.version += 1

    def see(self, state: State | None, summary: Summary | None = None) -> None:
        """Move on to a state, or to a moment of which only the summary is known."""
        with self._lock:
            self.state = state
            self._summary = summarise(state.observation) if state else summary or {}
            if run := state and state.observation.run:
                self._title = f"{wording.name_in(run.character or 'unknown')}, seed {run.seed}"
            self._note_floor()
            self.version += 1

    def take(self, move: Move, before: State | None, log: Log) -> None:
        """Add a decision that was taken in `before`. `log` is what it caused."""
        summary = summarise(before.observation) if before else {}
        self._add(
            move, before, summary, log, wording.caused_by(move.action, log, before, self.state)
        )

    def take_and_see(self, move: Move, after: State | None, summary: Summary) -> None:
        """Add a decision that was taken in the latest state, and move on to what followed."""
        if move.is_restore:
            log, happened = after.observation.log if after else (), []
        elif after:
            log = after.observation.log
            happened = wording.caused_by(move.action, log, self.state, after)
        else:
            log, happened = (), wording.changes_between(self._summary, summary)
        self._places[str(self._summary)] = self._pack(View(map=self._map)), self._room
        self._add(move, self.state, self._summary, log, happened)
        if move.is_restore:
            packed, self._room = self._places.get(str(summary), (None, None))
            self._map = View.model_validate_json(zlib.decompress(packed)).map if packed else None
        self.see(after, summary)

    def update(self, first: int) -> Update:
        """Tell how the story stands to a reader who has its decisions up to index `first`."""
        with self._lock:
            first = min(first, len(self._decisions))
            return Update(
                story=self.id,
                version=self.version,
                status=self._status,
                remark=self._remark,
                title=self._title,
                first=first,
                decisions=self._decisions[first:],
                floors=list(self._floors.values()),
                now=self._view(self.state, self._summary),
                since=self._untold(self.state),
            )

    def view_json(self, index: int) -> bytes | None:
        """Return the `View` in which a decision was taken, or None if there is no such decision."""
        with self._lock:
            return zlib.decompress(self._views[index]) if index < len(self._views) else None

    def _add(
        self, move: Move, before: State | None, summary: Summary, log: Log, happened: list[Line]
    ) -> None:
        with self._lock:
            view = self._view(before, summary)
            self._views.append(self._pack(view))
            label = wording.label_of(move.action, before)
            choices = dict.fromkeys(one.label for one in before.actions) if before else {}
            taken = Taken(
                **move._asdict(),
                label=label,
                passed_over=[one for one in choices if one != label],
                summary=summary,
                earlier=self._untold(before),
                happened=happened,
            )
            self._decisions.append(taken)
            self.size += len(taken.model_dump_json())
            self.size += _MODEL_BYTES * (1 + len(taken.earlier) + len(happened))
            self._told, self._notices = log, []
            # In co-op the action is only a vote, and the party may go elsewhere.
            is_alone = not (before and before.observation.party)
            if is_alone and (node := path.destination(move.action)):
                self._map, self._room = path.after_travel(view.map, node), node.kind
            self.version += 1

    def _pack(self, view: View) -> bytes:
        """Compressed, a view takes about a hundredth of the memory that its models do."""
        packed = zlib.compress(whole := view.model_dump_json().encode(), 1)
        self.size += max(len(packed), int(len(whole) * _LEAST_SHARE))
        return packed

    def _view(self, state: State | None, summary: Summary) -> View:
        return View(summary=summary, state=state, map=path.map_in(state, self._map))

    def _untold(self, state: State | None) -> list[Line]:
        """Word what the state's log has beyond the latest decision's, as when a person played."""
        untold = new_entries(state.observation.log if state else (), self._told)
        return [*self._notices, *wording.lines_of(untold, state)]

    def _note_floor(self) -> None:
        numbers = {key: one for key, one in self._summary.items() if isinstance(one, int)}
        if not 0 <= (floor := numbers.get("floor", -1)) < _MOST_FLOORS:
            return
        run = self.state and self.state.observation.run
        # After a restore to an earlier floor, the later ones are no longer part of the run.
        self._floors = {number: one for number, one in self._floors.items() if number < floor}
        self._floors[floor] = Floor(
            number=floor,
            room=run.room if run else self._room,
            hp=numbers.get("hp"),
            max_hp=run.max_hp if run else None,
            gold=numbers.get("gold"),
        )
