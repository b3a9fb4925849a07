"""The mods that are on, by the word of the game's own mod manager."""

from contextlib import suppress

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import FieldError, GameAccess
from game_mod.ingame.sts2.reader.query import each, fields
from game_mod.ingame.sts2.tuning.tuner import START_UP, has_started
from game_mod.protocol.messages import LoadedMod

LOADED = sts2.ModManager.GetLoadedMods / each(
    fields(
        id=sts2.Mod.manifest / sts2.ModManifest.id,
        version=sts2.Mod.manifest / sts2.ModManifest.version,
        affects_gameplay=sts2.Mod.manifest / sts2.ModManifest.affectsGameplay,
    )
)


class ModList:
    """Only the game thread may call `tend`. Any thread may read `loaded`."""

    def __init__(self, game: GameAccess) -> None:
        self._start_up = game.reader(START_UP)
        self._mods = game.reader(LOADED)
        self._is_final = False
        self.loaded: tuple[LoadedMod, ...] | None = None
        """This is None for as long as the list cannot be read."""

    def tend(self) -> None:
        """Other mods load after ours, but none after start-up, so the reading ends there."""
        if self._is_final:
            return
        self._is_final = has_started(self._start_up)
        self.loaded = None
        with suppress(FieldError):
            self.loaded = tuple(
                LoadedMod(
                    id=mod["id"] or "UNKNOWN",
                    version=mod.get("version"),
                    affects_gameplay=mod.get("affects_gameplay"),
                )
                for mod in self._mods.read()
            )
