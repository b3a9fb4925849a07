"""Decides whether the mod may change this game's user data, or whether that is a person's own."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from game_mod.home.user_data import is_ours
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import FieldError, GameAccess
from game_mod.ingame.sts2.reader.query import fields

FOLDER = sts2.OS.GetUserDataDir
STEAM = fields(is_on=sts2.SteamInitializer.Initialized)


class UserData:
    """`is_allowed` is the setting by which a person gives up their own user data."""

    def __init__(self, game: GameAccess, *, is_allowed: bool) -> None:
        self._folder = game.reader(FOLDER)
        self._steam = game.reader(STEAM)
        self._is_allowed = is_allowed

    @property
    def is_ours(self) -> bool:
        """Whether a launcher made it, and no Steam account shares it. Ask on the game thread."""
        return self._is_marked and not self._steam.read().get("is_on")

    @property
    def may_change(self) -> bool:
        """Whether speed, restores and the loss of a person's run are allowed."""
        return self._is_allowed or self.is_ours

    @property
    def may_replace_profile(self) -> bool:
        """No setting allows this while Steam is on, since the new profile would go to its cloud.

        The cloud belongs to the account, whichever folder the game uses. In a person's own folder,
        Steam counts as on unless the game says otherwise.
        """
        return self.may_change and not self._steam.read().get("is_on", not self._is_marked)

    @cached_property
    def _is_marked(self) -> bool:
        """The game is asked for its folder, because a launcher's wish may not have reached it."""
        with suppress(FieldError, OSError):
            return is_ours(Path(self._folder.read() or ""))
        return False
