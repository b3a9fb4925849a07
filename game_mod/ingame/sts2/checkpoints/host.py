"""Adds checkpoints to the host port. An ordinary decision pays for two reads of a counter."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, cast

from game_mod.ingame.core.host import Action, DeclinedError, Evidence
from game_mod.ingame.core.operation import Receipt
from game_mod.ingame.sts2.checkpoints.replay import Replay
from game_mod.ingame.sts2.checkpoints.trail import Shown, Trail, Waypoint
from game_mod.ingame.sts2.host import Sts2Host
from game_mod.ingame.sts2.reader.access import FieldError, GameAccess
from game_mod.ingame.sts2.saves import run_save
from game_mod.protocol.checkpoints import MOST_SAVE_BYTES, Checkpoint
from game_mod.protocol.model import Kind, Observation


class Way(NamedTuple):
    """The way from the save in `file` to the present decision."""

    file: Path
    points: tuple[Waypoint, ...]

    def read_save(self) -> bytes:
        """This waits for the disk, so the game thread must not call it. Raises `OSError`."""
        with self.file.open("rb") as opened:
            return opened.read(MOST_SAVE_BYTES + 1)


class CheckpointHost:
    """The host port. Tell it of each outcome, through `note_settled` and `note_unknown`."""

    def __init__(self, host: Sts2Host, game: GameAccess) -> None:
        self.glance, self.observe = host.glance, host.observe
        self._host = host
        self._game = game
        self._saves = run_save.SaveCounter(game) if game.has(run_save.FOLLOWING) else None
        self._trail = Trail()
        self._save_before: int | None = None

    def begin(self, action: Action) -> Evidence:
        self._save_before = self._latest_save()
        if action.kind != Kind.RESTORE:
            return self._host.begin(action)
        checkpoint = cast(Checkpoint, action.options["checkpoint"])
        return Replay(self._host, self._game, action, checkpoint, self._add)

    def note_settled(self, receipt: Receipt[Observation]) -> None:
        action = receipt.submission.action
        # A restore has told of each of its steps.
        if action and action.kind != Kind.RESTORE and receipt.before and receipt.snapshot:
            self._add(receipt.before, action, receipt.snapshot)

    def note_unknown(self, action: Action, cause: str) -> None:
        self._trail.lose()
        self._host.note_unknown(action, cause)

    def way_to(self, now: Shown) -> Way | None:
        """Return None while the save is being written. Call this on the game thread only.

        Raises `ProblemError` if this decision has no checkpoint, and `DeclinedError` if this game
        lacks a member that checkpoints need.
        """
        if self._saves is None:
            raise DeclinedError("checkpoint")
        points = self._trail.up_to(now, self._saves.latest())
        return None if self._saves.is_writing() else Way(self._saves.file(), points)

    def _add(self, before: Shown, action: Action, after: Shown) -> None:
        earlier, self._save_before = self._save_before, self._latest_save()
        if earlier is None or self._save_before is None:
            self._trail.lose()
        else:
            self._trail.add(before, action, after, (earlier, self._save_before))

    def _latest_save(self) -> int | None:
        """A getter that throws costs checkpoints until the next save, and never an action."""
        with suppress(FieldError):
            return self._saves.latest() if self._saves else None
        return None
