"""Starts games that belong to a program, and not to a player."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from game_mod.client.address import Address
from game_mod.client.blocking import Game
from game_mod.client.errors import GameError, StaleError
from game_mod.home.records import GameRecord
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import Speed
from game_mod.protocol.model import Kind, MainMenu
from game_mod.tools.building.variants import DEFAULT_API, Api
from game_mod.tools.launching import fleet
from game_mod.tools.launching.options import checked
from game_mod.tools.launching.simulator import Campaign, Options, Profile
from game_mod.tools.launching.spec import HANG_SECONDS, GameSpec
from game_mod.tools.launching.supervisor import Supervisor, require_tuned
from game_mod.tools.launching.user_data import remove_coop_saves
from game_mod.tools.system.disk import require_room

_MOST_RESETS = 3
# A way out takes one action, or a few if a dialog or the timeline is in the way.
_MOST_STEPS_TO_THE_MENU = 20
_WAYS_OUT = (Kind.LEAVE, Kind.ABANDON_RUN, Kind.RESUME)


class LaunchedGame:
    """One game, through all its restarts. Any thread may use it.

    Each call waits while the game is starting, and raises `ToolError` if it cannot be started.
    """

    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self.name = supervisor.name
        self.folder = supervisor.folder
        """Holds the game's user data, its logs and the mod's journal."""

    @property
    def restarts(self) -> int:
        """How often the game has crashed, hung or been restarted."""
        return self._supervisor.restarts

    @property
    def restart_cause(self) -> str | None:
        """Why the game was last restarted, such as "it ended with status -11"."""
        return self._supervisor.restart_cause

    @property
    def pid(self) -> int:
        return self._supervisor.wait_until_ready().pid

    def connect(self, *, all_actions: bool = False) -> Game:
        """Return a new client. It reaches only the present process, and not a restarted one."""
        return client_of(self._supervisor.wait_until_ready(), all_actions=all_actions)

    def reset(self, *, all_actions: bool = False) -> Game:
        """Give up any run, and return a new client of a game at the main menu with a reset profile.

        A game that does not get there is restarted, unless its disk is full: that is a `ToolError`.
        So is a simulated game with a "fresh" profile, which only a start makes anew.
        """
        if self._supervisor.spec.stands_for_a_persons:
            cause = f"{self.name} has a played profile, whose run no program may give up"
            raise ToolError("reset_failed", cause, "Use `connect`, or another profile.")
        if not self._supervisor.spec.resets_profile:
            self.restart()
        for _ in range(_MOST_RESETS):
            record = self._supervisor.wait_until_ready()
            require_room(self.folder)
            away = self._supervisor.clock.away()
            try:
                with client_of(record, all_actions=True) as game:
                    if _go_to_the_menu(game, self.folder):
                        require_tuned(game.health())
                        return client_of(record, all_actions=all_actions)
                cause = "no action led there"
            except GameError as error:
                cause = str(error)
            require_room(self.folder)
            # Our waits also run out while we are suspended, which is no fault of the game.
            if self._supervisor.clock.away() == away:
                self._supervisor.give_up(record, "it did not get to its main menu")
        remedy = f"See the logs in {self.folder}. The latest cause: {cause}"
        raise ToolError("reset_failed", f"{self.name} does not get to its main menu", remedy)

    def restart(self) -> None:
        """Kill the game, and wait until it is up again."""
        self._supervisor.give_up(self._supervisor.wait_until_ready())
        self._supervisor.wait_until_ready()


@contextmanager
def launch(
    games: int = 1,
    *,
    sim: bool = False,
    speed: Speed = "instant",
    headless: bool = True,
    game_dir: str | os.PathLike[str] | None = None,
    folder: str | os.PathLike[str] | None = None,
    hang_seconds: float = HANG_SECONDS,
    mods: Sequence[str] = (),
    memory_mib: float | None = None,
    campaign: Campaign = "short",
    profile: Profile = "unlocked",
    api: Api = DEFAULT_API,
    fps: int = Options.fps,
    time_scale: int = 1,
    latency_ms: int = 0,
    without: str = "",
    throwing: str = "",
    faults: str = "",
) -> Iterator[Sequence[LaunchedGame]]:
    """Start games with user data of their own, and yield them once all are ready.

    Everything is unlocked, and the profile is reset before each run. A game that ends, runs no
    frame for `hang_seconds` or uses more than `memory_mib` is started again. That limit is 4096 by
    default, and 8192 with a window. All games end with the block, or with this process.

    Of the installed mods only ours runs, and those whose ids are in `mods`.

    `game_dir` is the real game's folder, which is otherwise found through Steam. `folder` keeps
    the games' files, which are otherwise temporary.

    `campaign` and the options after it are for `sim`, and mean what they do in `simulate`. The mod
    resets only an "unlocked" `profile`.
    """
    options = checked(**locals())
    count, kept = options.pop("games"), options.pop("folder")
    with fleet.running(GameSpec().given(**options), count, kept) as running:
        yield tuple(map(LaunchedGame, running))


def client_of(record: GameRecord, *, all_actions: bool) -> Game:
    return Game(Address(record.url, record.token, record=record), all_actions=all_actions)


def _go_to_the_menu(game: Game, folder: Path) -> bool:
    """The mod resets the profile when it sees the main menu without a saved run."""
    state = game.decision()
    for _ in range(_MOST_STEPS_TO_THE_MENU):
        screen = state.observation.screen
        if isinstance(screen, MainMenu) and not screen.has_save:
            if not screen.has_coop_save:
                return True
            # No action gives up a co-op run. The mod's next look finds that its save has gone.
            remove_coop_saves(folder / "user-data")
            state = game.state(after=state, timeout=1)
            continue
        ways_out = (one for kind in _WAYS_OUT for one in state.actions if one.kind == kind)
        try:
            state = game.act(state, next(ways_out, state.actions[0]))
        except StaleError:
            state = game.decision()
    return False
