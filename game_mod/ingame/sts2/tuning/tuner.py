"""Applies the settings `speed` and `reset_profile`, if the game's user data may be changed."""

import logging
from collections.abc import Callable

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import GameAccess, Reader
from game_mod.ingame.sts2.reader.query import HANDLE, fields, optional
from game_mod.ingame.sts2.saves.user_data import UserData
from game_mod.ingame.sts2.screens.controls import TASK_ENDS
from game_mod.ingame.sts2.tuning.profile_reset import ProfileKeeper
from game_mod.ingame.sts2.tuning.speed import SpeedKeeper
from game_mod.protocol.messages import Speed, Tuning

logger = logging.getLogger(__name__)

# Before v0.108 nothing tells when start-up is over, so the main menu stands for that.
START_UP = fields(
    status=optional(sts2.NGame.Instance / sts2.NGame.GameStartupComplete / sts2.Task.Status),
    menu=sts2.NGame.Instance / sts2.NGame.MainMenu / HANDLE,
)

_REFUSAL = (
    "user_data_not_ours: `speed` and `reset_profile` are ignored, because they would change a "
    "player's own saves. Start the game with `game-mod launch`, or set `change_user_data` to true."
)
_IN_THE_CLOUD = (
    "steam_is_on: `reset_profile` is ignored, because Steam Cloud would keep the new profile in "
    "place of the player's own. Start the game with `game-mod launch`, which leaves Steam off."
)


def has_started(start_up: Reader) -> bool:
    """Ask a reader of `START_UP`. A game that cannot say counts as started."""
    seen = start_up.read()
    return seen["status"] in TASK_ENDS if seen.get("status") else bool(seen.get("menu", True))


class Tuner:
    """Only the game thread may call `tend`. Any thread may read `report`."""

    def __init__(
        self, game: GameAccess, user_data: UserData, speed: Speed, *, resets_profile: bool
    ) -> None:
        self._user_data = user_data
        self._wanted = Tuning(may_change_user_data=True, speed=speed, resets_profile=resets_profile)
        self._start_up = game.reader(START_UP)
        self._speed = None if speed == "normal" else SpeedKeeper(game, speed)
        self._profile = ProfileKeeper(game) if resets_profile else None
        self._has_started = False
        self.report: Tuning | None = None

    def is_instant(self) -> bool:
        return self.report is not None and self.report.speed == "instant"

    def may_tune(self) -> bool:
        return self.report is not None and self.report.may_change_user_data

    def tend(self) -> None:
        """Call this at the start of each pump."""
        if self.report is None:
            self._decide()
        # A run can be started as soon as the menu is up, which may be before start-up is over.
        if self._profile:
            self._attempt(self._profile.keep)
        if self._speed:
            self._attempt(self._keep_speed)

    def expect_another_room(self) -> None:
        """Call this before any input that leads into a room by another way than the map."""
        if self._speed and self._has_started:
            self._attempt(self._speed.expect_another_room)

    def renew_profile(self) -> None:
        """Call this at the main menu, before starting a run that replaces a saved one."""
        if self._profile:
            self._attempt(self._profile.renew)

    def _decide(self) -> None:
        if self._user_data.may_change:
            self.report = self._wanted
            if self._profile and not self._user_data.may_replace_profile:
                self._profile = None
                self.report = self._wanted.model_copy(update={"resets_profile": False})
                self._complain(_IN_THE_CLOUD)
            return
        self.report = Tuning()
        if self._speed or self._profile:
            self._speed = self._profile = None
            self._complain(_REFUSAL)

    def _keep_speed(self) -> None:
        """Start-up loads the preferences, so they are left alone until it is over."""
        self._has_started = self._has_started or has_started(self._start_up)
        if self._speed and self._has_started:
            self._speed.keep()

    def _attempt(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # noqa: BLE001 - the game must stay playable
            cause = str(error).partition("\n")[0]
            self._complain(f"tuning_failed: {cause}. Update the mod, or report this with the log.")

    def _complain(self, trouble: str) -> None:
        if self.report and self.report.trouble is None:
            logger.warning("%s", trouble)
            self.report = self.report.model_copy(update={"trouble": trouble})
