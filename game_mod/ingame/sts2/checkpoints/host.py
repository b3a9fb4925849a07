"""Adds checkpoints to the host port. An ordinary decision pays for two reads of a counter."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, cast

from game_mod.ingame.core.host import Action, DeclinedError, Evidence
from game_mod.ingame.core.operation import Receipt
from game_mod.ingame.sts2.checkpoints.replay import Replay
from game_mod.ingame.sts2.checkpoints.scenario_start import Origin, ScenarioStart
from game_mod.ingame.sts2.checkpoints.trail import Shown, Trail, Waypoint
from game_mod.ingame.sts2.host import Sts2Host
from game_mod.ingame.sts2.reader.access import FieldError, GameAccess
from game_mod.ingame.sts2.saves import run_save
from game_mod.protocol.checkpoints import RESHUFFLE, Checkpoint
from game_mod.protocol.model import Kind, Observation
from game_mod.protocol.scenarios import Scenario

# After one of these, the game's own latest save leads to the present decision again.
_PAST_A_SCENARIO = (Kind.TRAVEL, Kind.START_RUN, Kind.CONTINUE_RUN)
# This stands for the number of the latest save, while the way begins at a scenario's origin.
_OF_THE_ORIGIN = -1


class Way(NamedTuple):
    """The way to the present decision, from a save's file or from a scenario's origin."""

    start: Path | Origin
    points: tuple[Waypoint, ...]
    reseeded: int | None

    @property
    def scenario(self) -> Scenario | None:
        return self.start.scenario if isinstance(self.start, Origin) else None

    def read_save(self) -> bytes:
        """This waits for the disk, so the game thread must not call it. Raises `OSError`."""
        return self.start.save if isinstance(self.start, Origin) else run_save.read(self.start)


class CheckpointHost:
    """The host port. Tell it of each outcome, through `note_settled` and `note_unknown`."""

    def __init__(self, host: Sts2Host, game: GameAccess) -> None:
        self.glance, self.observe = host.glance, host.observe
        self._host = host
        self._game = game
        self._saves = run_save.SaveCounter(game) if game.has(run_save.FOLLOWING) else None
        self._trail = Trail()
        self._save_before: int | None = None
        self._starting: ScenarioStart | None = None
        self._origin: Origin | None = None
        """A scenario's room is on no node of the map, so no save that is made there leads back."""
        self._reseeded: int | None = None
        """The number of the latest reshuffle since the run was loaded."""

    def begin(self, action: Action) -> Evidence:
        if action.kind == Kind.START_SCENARIO:
            self._starting = ScenarioStart(self._host, action, self._saves)
            self._reseeded = None
            return self._starting
        if action.kind == Kind.RESTORE:
            point = cast(Checkpoint, action.options["checkpoint"])
            replay = Replay(self._host, self._game, action, point, self._add)
            scenario, self._reseeded = point.scenario, point.reseeded
            self._begin_at(Origin(point.save_text().encode(), scenario) if scenario else None)
            return replay
        if action.kind in _PAST_A_SCENARIO:
            self._origin = None
        self._save_before = self._latest_save()
        return self._host.begin(action)

    def note_settled(self, receipt: Receipt[Observation]) -> None:
        action = receipt.submission.action
        # A restore has told of each of its steps.
        if not (action and action.kind != Kind.RESTORE and receipt.before and receipt.snapshot):
            return
        if action.kind == Kind.START_SCENARIO and self._starting:
            self._begin_at(self._starting.origin)
            if self._origin is None:
                self._trail.lose()
                return
        self._add(receipt.before, action, receipt.snapshot)

    def note_unknown(self, action: Action, cause: str) -> None:
        self._trail.lose()
        self._host.note_unknown(action, cause)

    def note_persons_move(
        self, before: Shown, action: Action, after: Shown, saves: tuple[int | None, int | None]
    ) -> None:
        """`saves` has what `count_saves` gave in each of the two states."""
        if action.kind in _PAST_A_SCENARIO:
            self._origin = None
        self._extend(before, action, after, (_OF_THE_ORIGIN,) * 2 if self._origin else saves)

    def lose_the_way(self) -> None:
        self._trail.lose()

    def count_saves(self) -> int | None:
        """A getter that throws costs checkpoints until the next save, and never an action."""
        with suppress(FieldError):
            return self._saves.latest() if self._saves else None
        return None

    def way_to(self, now: Shown) -> Way | None:
        """Return None while the save is being written. Call this on the game thread only.

        Raises `ProblemError` if this decision has no checkpoint, and `DeclinedError` if this game
        lacks a member that checkpoints need.
        """
        if self._saves is None:
            raise DeclinedError("checkpoint")
        if self._origin:
            return Way(self._origin, self._trail.up_to(now, _OF_THE_ORIGIN), None)
        points = self._trail.up_to(now, self._saves.latest())
        if self._saves.is_writing():
            return None
        return Way(self._saves.file(), points, points[0].reseeded)

    def _begin_at(self, origin: Origin | None) -> None:
        self._origin = origin
        self._save_before = self._latest_save()

    def _add(self, before: Shown, action: Action, after: Shown) -> None:
        earlier, self._save_before = self._save_before, self._latest_save()
        self._extend(before, action, after, (earlier, self._save_before))

    def _extend(
        self, before: Shown, action: Action, after: Shown, saves: tuple[int | None, int | None]
    ) -> None:
        if after.observation.run is None:
            self._origin = self._reseeded = None
        elif action.kind in (Kind.START_RUN, Kind.CONTINUE_RUN):
            self._reseeded = None
        elif action.kind == RESHUFFLE:
            self._reseeded = int(action.subject or "")
        if (earlier := saves[0]) is None or (later := saves[1]) is None:
            self._trail.lose()
        else:
            self._trail.add(before, action, after, (earlier, later), self._reseeded)

    def _latest_save(self) -> int | None:
        return _OF_THE_ORIGIN if self._origin else self.count_saves()
