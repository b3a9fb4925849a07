"""Gives every run the same profile, with everything unlocked and the tutorials off.

A seed alone does not fix a run. The game also reads what the profile has unlocked, seen and won,
and the profile's id, and it adds to the profile during each run.
"""

from collections.abc import Iterator
from pathlib import Path

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import GameAccess, Ref
from game_mod.ingame.sts2.reader.query import HANDLE, IT, Query, all_of, each, fields
from game_mod.ingame.sts2.saves.run_save import FILE
from game_mod.ingame.sts2.saves.save_files import keep_a_copy
from game_mod.ingame.sts2.saves.user_data import UserData
from game_mod.ingame.sts2.screens.menu import HAS_SAVE

_ID = "game-mod"
# The first runs of a profile are scripted. sts2-ai4sts2 gets past them with this many losses.
_LOSSES = 100
_HIGHEST_ASCENSION = 10

_SAVES = sts2.SaveManager.Instance
_IDS = each(sts2.AbstractModel.Id / HANDLE)
_ACTS = sts2.ModelDb.Acts / _IDS
_ENCOUNTERS = sts2.ModelDb.AllEncounters / _IDS
_CHARACTERS = sts2.ModelDb.AllCharacters / _IDS
_EPOCHS = sts2.EpochCatalogue.AllEpochIds / each(IT)
# The saves are asked only at the menu: before it they are not loaded, and asking may read a disk.
_AT_THE_MENU = fields(
    handle=HANDLE,
    has_save=HAS_SAVE,
    profile=_SAVES / sts2.SaveManager.CurrentProfileId,
)
_MENU = fields(menu=sts2.NGame.Instance / sts2.NGame.MainMenu / _AT_THE_MENU)
NEEDS = all_of(
    _ACTS,
    _ENCOUNTERS,
    _CHARACTERS,
    _EPOCHS,
    _MENU,
    *sts2.SerializableProgress.members(),
    *sts2.CharacterStats.members(),
    sts2.DeserializationContext.new,
    sts2.ProgressState.FromSerializable,
    sts2.ProgressState.ObtainEpochOverride,
    sts2.ProgressState.MarkActAsSeen,
    sts2.ProgressState.GetOrCreateEncounterStats,
    sts2.ProgressState.GetOrCreateCharacterStats,
    sts2.SaveManager.Progress,
    sts2.SaveManager.SetFtuesEnabled,
)


class ProfileKeeper:
    """Resets the profile whenever the main menu comes up without a saved run."""

    def __init__(self, game: GameAccess) -> None:
        self._game = game
        self._user_data = UserData(game, is_allowed=False)
        self._menu = game.reader(_MENU)
        self._seen = 0

    def keep(self) -> None:
        self._require_members()
        menu = self._menu.read().get("menu")
        if self._menu.changes != self._seen:
            self._seen = self._menu.changes
            if menu is not None and not menu.get("has_save"):
                self.renew()

    def renew(self) -> None:
        """Reset the profile now. Call this only at the main menu."""
        self._require_members()
        self._copy_a_persons_progress()
        self._reset()

    def _require_members(self) -> None:
        if not self._game.has(NEEDS):
            raise LookupError("this game build lacks a member that the profile's reset needs")

    def _copy_a_persons_progress(self) -> None:
        """A profile that we made has our id, and its copies would push out the person's."""
        if not self._user_data.is_ours:
            file = Path(self._game.reader(FILE).read()).with_name("progress.save")
            if file.exists() and f'"{_ID}"'.encode() not in file.read_bytes():
                keep_a_copy(file, "progress", "person")

    def _reset(self) -> None:
        """The new profile is complete before it replaces the old, so a failure changes nothing."""
        game, state = self._game, sts2.ProgressState
        blank = game.call(sts2.SerializableProgress.new, None)
        game.assign(sts2.SerializableProgress.UniqueId, blank, _ID)
        context = game.call(sts2.DeserializationContext.new, None)
        progress = game.call(state.FromSerializable, None, blank, context)
        for epoch in game.reader(_EPOCHS).read():
            game.call(state.ObtainEpochOverride, progress, epoch, "Revealed")
        for act in self._ids(_ACTS):
            game.call(state.MarkActAsSeen, progress, act)
        for encounter in self._ids(_ENCOUNTERS):
            game.call(state.GetOrCreateEncounterStats, progress, encounter)
        for character in self._ids(_CHARACTERS):
            stats = game.call(state.GetOrCreateCharacterStats, progress, character)
            game.assign(sts2.CharacterStats.TotalLosses, stats, _LOSSES)
            game.assign(sts2.CharacterStats.MaxAscension, stats, _HIGHEST_ASCENSION)
        saves = game.fetch(_SAVES)
        game.assign(sts2.SaveManager.Progress, saves, progress)
        game.call(sts2.SaveManager.SetFtuesEnabled, saves, False)

    def _ids(self, query: Query) -> Iterator[Ref]:
        reader = self._game.reader(query)
        return map(reader.ref, reader.read())
