"""Holds the game at a speed. The game undoes each lever at times, so all are read in each pump."""

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, GameAccess
from game_mod.ingame.sts2.reader.query import HANDLE, all_of, fields, only
from game_mod.ingame.sts2.screens.map import MAP
from game_mod.ingame.sts2.state.run import RUN
from game_mod.protocol.messages import Speed

# Cards ease to their places by up to ten times a frame's length, and overshoot further in each
# frame that lasts much more than 0.1 s. At 60 frames a second, this scale gives that length.
TIME_SCALE = 6

# Without waits, the decorative loop of the Punch Off event hangs or crashes the game as the room
# is entered. So waits are skipped only well inside one of these rooms, and never in any event.
_SAFE_ROOMS = ("Monster", "Elite", "Boss", "Shop", "RestSite", "Treasure")

_PREFERENCES = sts2.SaveManager.Instance / sts2.SaveManager.PrefsSave
_ROOM = RUN / sts2.RunState.CurrentRoom
_LEVERS = fields(
    mode=_PREFERENCES / sts2.PrefsSave.FastMode,
    time_scale=sts2.Engine.TimeScale,
    max_fps=sts2.Engine.MaxFps,
    room=_ROOM / HANDLE,
    room_type=_ROOM / sts2.AbstractRoom.RoomType,
    map=MAP.node / HANDLE,
)
_TRAILS = all_of(sts2.SceneTree.NodeAdded, only(sts2.NCardTrail), sts2.Node.ProcessMode)
NEEDS = all_of(
    _LEVERS, fields(non_interactive=sts2.NonInteractiveMode.AutoSlayerCheck, time_scale=_TRAILS)
)


class SpeedKeeper:
    """Keeps the speed "fast" or "instant". A lever that this game lacks is left out."""

    def __init__(self, game: GameAccess, speed: Speed) -> None:
        self._game = game
        self._is_instant = speed == "instant"
        self._levers = game.reader(_LEVERS)
        self._preferences = game.reader(_PREFERENCES / HANDLE)
        self._room_being_left: int | None = None
        self._skips_waits = self._has_stopped_trails = False

    def keep(self) -> None:
        """Call this before a frame's work, which may give the input that enters a room."""
        now: Fields = self._levers.read()
        if self._is_instant:
            # A hit stop sets the time scale to 1, and the settings cap even a headless game.
            if now.get("time_scale", TIME_SCALE) != TIME_SCALE and self._stop_trails():
                self._game.assign(sts2.Engine.TimeScale, None, TIME_SCALE)
            if now.get("max_fps"):
                self._game.assign(sts2.Engine.MaxFps, None, 0)
        if now.get("map") is not None or "map" not in now:
            self._room_being_left = now.get("room")
        is_safe = now.get("room_type") in _SAFE_ROOMS and now.get("room") != self._room_being_left
        self._skip_waits(self._is_instant and is_safe, now)

    def expect_another_room(self) -> None:
        """Bring the waits back. Call this before any input that changes rooms without the map."""
        self._room_being_left = self._levers.read().get("room")
        self.keep()

    def _stop_trails(self) -> bool:
        """Keep every card's trail from running. Return False if this game does not allow that.

        When a card jumps far, as it does at a high time scale, its trail adds points until memory
        runs out. Godot would undo `SetProcess(false)` when the node becomes ready, but not this.
        """
        game = self._game
        if not self._has_stopped_trails and game.has(_TRAILS):
            tree, mode = game.fetch(sts2.Engine.GetMainLoop), (sts2.Node.ProcessMode, "Disabled")
            game.assign_to_each(sts2.SceneTree.NodeAdded, tree, sts2.NCardTrail, *mode)
            self._has_stopped_trails = True
        return self._has_stopped_trails

    def _skip_waits(self, wanted: bool, now: Fields) -> None:
        game, mode = self._game, "Instant" if wanted else "Fast"
        if now.get("mode") not in (None, mode):
            preferences = self._preferences.ref(self._preferences.read())
            game.assign(sts2.PrefsSave.FastMode, preferences, mode)
        if wanted != self._skips_waits and game.has(sts2.NonInteractiveMode.AutoSlayerCheck):
            game.assign(sts2.NonInteractiveMode.AutoSlayerCheck, None, wanted)
            self._skips_waits = wanted
