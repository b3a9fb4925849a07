"""Follows the game's saves of a run, and loads one in place of the run that is under way."""

import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path

from game_mod.ingame.core.host import Action, DeclinedError, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import GameAccess, Ref, Tally
from game_mod.ingame.sts2.reader.query import all_of, each, fields
from game_mod.ingame.sts2.screens import escape
from game_mod.ingame.sts2.screens.base import Moves, Proof, QuickLook
from game_mod.ingame.sts2.screens.controls import TASK_ENDS, has_succeeded, then
from game_mod.protocol.checkpoints import MOST_SAVE_BYTES, Checkpoint
from game_mod.protocol.model import Kind

_SAVES, _RUNS = sts2.SaveManager.Instance, sts2.RunManager.Instance
_WRITE = _SAVES / sts2.SaveManager.CurrentRunSaveTask / sts2.Task.Status
FILE = sts2.ProjectSettings.GlobalizePath(
    _SAVES / sts2.SaveManager.GetProfileScopedPath("saves/current_run.save")
)
_PLAYERS = sts2.SerializableRun.Players / each(fields())
_REACTIONS = sts2.NGame.Instance / sts2.NGame.ReactionContainer
_ENDED = (None, *TASK_ENDS)
# The game frees a run's scenes a little after it has left the run. A load before that can kill the
# process, so a run is replaced by way of the main menu, which must be up for this long.
_FRAMES_AT_THE_MENU = 5

FOLLOWING = all_of(sts2.SaveManager.Saved, _WRITE, FILE)
LEAVING = all_of(_WRITE, escape.RETURN)
LOADING = all_of(
    LEAVING,
    sts2.SaveManager.FromJson,
    sts2.ParsedSave.Success,
    sts2.ParsedSave.SaveData,
    _PLAYERS,
    sts2.SerializableRun.PreFinishedRoom,
    sts2.RunState.FromSerializable,
    _RUNS,
    sts2.RunManager.SetUpSavedSingleplayer,
    _REACTIONS,
    sts2.NReactionContainer.InitializeNetworking,
    sts2.NetSingleplayerGameService.new,
    sts2.NGame.LoadRun,
)
RESTORE = Action(Kind.RESTORE)
REPLACING = (Kind.RESTORE, Kind.START_SCENARIO)
"""These put another run in the place of the one that is under way or saved."""


class SaveCounter:
    """Numbers the game's saves without touching the disk. Use it on the game thread only."""

    def __init__(self, game: GameAccess) -> None:
        self._game = game
        self._write = game.reader(_WRITE)
        self._tally: Tally | None = None

    def latest(self) -> int:
        """Return the number of the latest save that the game has taken. Raises `FieldError`.

        A save that is still being written counts, because it holds the run as it was when it began.
        """
        if self._tally is None:
            self._tally = self._game.tally(sts2.SaveManager.Saved, self._game.fetch(_SAVES))
        return self._tally.count() + self.is_writing()

    def is_writing(self) -> bool:
        return self._write.read() not in _ENDED

    def file(self) -> Path:
        return Path(self._game.reader(FILE).read())


def read(file: Path) -> bytes:
    """Read a save, or enough of it to tell that it is too large. Raises `OSError`."""
    with file.open("rb") as opened:
        return opened.read(MOST_SAVE_BYTES + 1)


def may_be_replaced(now: QuickLook) -> bool:
    """A run can be replaced from the main menu, and from anywhere in a single-player run."""
    is_alone = now.run is not None and len(now.run.get("players") or ()) == 1
    return now.party is None and (is_alone or now.is_on("menu"))


def at_the_menu(start: QuickLook, step: Callable[[QuickLook], Proof]) -> Proof:
    """Leave any run that is under way, and then take a step that begins another."""
    frames = itertools.count()

    def is_saved(now: QuickLook) -> Verdict:
        return now.game.reader(_WRITE).read() in _ENDED or Unmet("a save is being written")

    def leave(now: QuickLook) -> Proof:
        has_left: Proof = escape.return_to_menu(now) if start.run else lambda _: True
        return then(has_left, lambda _: then(has_lingered, step))

    def has_lingered(_: QuickLook) -> Verdict:
        return next(frames) >= _FRAMES_AT_THE_MENU or Unmet("the old run may not have been freed")

    # A save that is on its way could read the run after it is gone, or land on top of ours.
    return then(is_saved, leave)


def unlisted(now: QuickLook) -> Moves:
    return {RESTORE: partial(_load, now)} if may_be_replaced(now) and now.game.has(LOADING) else {}


def _load(start: QuickLook, checkpoint: Checkpoint) -> Proof:
    """Load as the game's Continue button does, after leaving the run that is under way."""
    game = start.game
    save, state = _read(game, checkpoint)
    if checkpoint.reseeded is not None:
        # The load rolls the saved room, and a save does not keep this part of a reshuffle.
        game.assign(sts2.RunRngSet.Seed, game.call(sts2.RunState.Rng, state), checkpoint.reseeded)

    def set_up(_: QuickLook) -> Proof:
        task = game.call(sts2.RunManager.SetUpSavedSingleplayer, game.fetch(_RUNS), state, save)
        return then(lambda _: has_succeeded(game, task, "set up the saved run"), show)

    def show(_: QuickLook) -> Proof:
        service = game.call(sts2.NetSingleplayerGameService.new, None)
        game.call(sts2.NReactionContainer.InitializeNetworking, game.fetch(_REACTIONS), service)
        room = game.call(sts2.SerializableRun.PreFinishedRoom, save)
        task = game.call(sts2.NGame.LoadRun, game.fetch(sts2.NGame.Instance), state, room)
        return lambda now: (
            has_succeeded(game, task, "load the run")
            and (now.run is not None or Unmet("there is no run"))
        )

    return at_the_menu(start, set_up)


def _read(game: GameAccess, checkpoint: Checkpoint) -> tuple[Ref, Ref]:
    """Build the saved run beside the live one, which a save that the game refuses leaves alone."""
    try:
        parsed = game.call(sts2.SaveManager.FromJson, None, checkpoint.save_text())
        if game.reader(sts2.ParsedSave.Success).read(parsed):
            save = game.call(sts2.ParsedSave.SaveData, parsed)
            if len(game.reader(_PLAYERS).read(save)) == 1:
                return save, game.call(sts2.RunState.FromSerializable, None, save)
    except Exception as error:
        raise DeclinedError("the game cannot build that run") from error
    raise DeclinedError("the game cannot read that save, or it is of a co-op run")
