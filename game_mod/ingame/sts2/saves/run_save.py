"""Follows the game's saves of a run, and loads one in place of the run that is under way."""

import itertools
from functools import partial
from pathlib import Path

from game_mod.ingame.core.host import Action, DeclinedError, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import GameAccess, Ref, Tally
from game_mod.ingame.sts2.reader.query import all_of, each, fields
from game_mod.ingame.sts2.screens import escape
from game_mod.ingame.sts2.screens.base import Moves, Proof, QuickLook
from game_mod.ingame.sts2.screens.controls import TASK_ENDS, has_succeeded, then
from game_mod.protocol.checkpoints import Checkpoint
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
# process, so a restore always goes by the main menu, and stays there for this long.
_FRAMES_AT_THE_MENU = 5

FOLLOWING = all_of(sts2.SaveManager.Saved, _WRITE, FILE)
LOADING = all_of(
    _WRITE,
    sts2.SaveManager.FromJson,
    sts2.ParsedSave.Success,
    sts2.ParsedSave.SaveData,
    _PLAYERS,
    sts2.SerializableRun.PreFinishedRoom,
    sts2.RunState.FromSerializable,
    _RUNS,
    escape.RETURN,
    sts2.RunManager.SetUpSavedSingleplayer,
    _REACTIONS,
    sts2.NReactionContainer.InitializeNetworking,
    sts2.NetSingleplayerGameService.new,
    sts2.NGame.LoadRun,
)
RESTORE = Action(Kind.RESTORE)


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


def unlisted(now: QuickLook) -> Moves:
    """A save can be loaded from the main menu, and from anywhere in a single-player run."""
    is_alone = now.run is not None and len(now.run.get("players") or ()) == 1
    can_load = now.party is None and (is_alone or now.is_on("menu")) and now.game.has(LOADING)
    return {RESTORE: partial(_load, now)} if can_load else {}


def _load(start: QuickLook, checkpoint: Checkpoint) -> Proof:
    """Load as the game's Continue button does, after leaving the run that is under way."""
    game = start.game
    save, state = _read(game, checkpoint)
    frames = itertools.count()

    def leave(now: QuickLook) -> Proof:
        has_left: Proof = escape.return_to_menu(now) if start.run else lambda _: True
        return then(has_left, lambda _: then(has_lingered, set_up))

    def has_lingered(_: QuickLook) -> Verdict:
        return next(frames) >= _FRAMES_AT_THE_MENU or Unmet("the old run may not have been freed")

    def set_up(_: QuickLook) -> Proof:
        task = game.call(sts2.RunManager.SetUpSavedSingleplayer, game.fetch(_RUNS), state, save)
        return then(partial(_is_done, task, "set up the saved run"), show)

    def show(_: QuickLook) -> Proof:
        service = game.call(sts2.NetSingleplayerGameService.new, None)
        game.call(sts2.NReactionContainer.InitializeNetworking, game.fetch(_REACTIONS), service)
        room = game.call(sts2.SerializableRun.PreFinishedRoom, save)
        task = game.call(sts2.NGame.LoadRun, game.fetch(sts2.NGame.Instance), state, room)
        return lambda now: (
            _is_done(task, "load the run", now)
            and (now.run is not None or Unmet("there is no run"))
        )

    # A save that is on its way could read the run after it is gone, or land on top of ours.
    return then(
        lambda _: game.reader(_WRITE).read() in _ENDED or Unmet("a save is being written"), leave
    )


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


def _is_done(task: Ref, purpose: str, now: QuickLook) -> Verdict:
    return has_succeeded(now.game.reader(sts2.Task.Status).read(task), purpose)
