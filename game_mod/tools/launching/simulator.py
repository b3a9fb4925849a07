"""The simulator's options, and a simulated game that stands for one that a player has started."""

import os
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, TypedDict

from filelock import FileLock, Timeout

from game_mod.home.folder import make_private_folder
from game_mod.protocol.errors import ToolError
from game_mod.tools.building.platforms import MOD_ID
from game_mod.tools.building.variants import DEFAULT_API, Api
from game_mod.tools.launching.installation import QUIET_RUNTIME, install_simulated
from game_mod.tools.system.disk import unusable
from game_mod.tools.system.tether import tethered

FAULTS = (
    "hang",
    "throw",
    "ignore",
    "person",
    "tutorial",
    "stopped-frames",
    "slow-frames",
    "unknown-screen",
    "passing-screen",
    "one-button-screen",
    "person-map",
    "multiplayer",
    "drop",
    "diverge",
    "crash",
    "freeze",
    "slow-load",
    "long-gap",
)

_START_SECONDS = 60
_QUIT_SECONDS = 5
_LOG_PREFIX = "[game-mod] "
_ANOTHER = "Give --state-dir another folder."

Campaign = Literal["short", "full", "rare"]
Profile = Literal["unlocked", "fresh", "played"]


class World(TypedDict):
    campaign: Campaign
    profile: Profile
    api: Api


@dataclass(frozen=True)
class Options:
    fps: int = 60
    """A value of 0 leaves the frame rate uncapped."""
    counted_fps: int = 0
    """If this is not 0, each frame counts as 1/counted_fps seconds, however long it really takes.

    If both this and `fps` are 0, the game counts 60 frames a second.
    """
    time_scale: float = 1
    animation_ms: int = 166
    chain_gap_ms: int = 150
    """How long the game looks idle before a chained effect."""
    campaign: Campaign = "short"
    profile: Profile = "unlocked"
    api: Api = DEFAULT_API
    getter_cost_us: int = 0
    """How long each getter of text or rules takes."""
    engine_call_ns: int = 0
    """How long each use of a node takes, which in Godot is a call into the engine."""
    arena: int = 0
    """If this is not 0, the game opens in an endless fight, with a deck of this size."""
    headless: bool = False
    without: str = ""
    """Types and members to remove, such as "Creature.Powers,NFakeMerchant"."""
    throwing: str = ""
    """Getters that throw when a mod reads them, such as "NRelic.Model,Player.Gold"."""
    faults: str = ""
    """Faults, each with the number of the input that triggers it: "hang@3,slow-frames@1"."""
    latency_ms: int = 0
    """In co-op, how long each message to this game is held back."""

    def arguments(self, state_dir: Path | None = None) -> list[str]:
        """Without a `state_dir`, the game finds its user data as the real one does."""
        options = asdict(self) | {"counted_fps": self.counted_fps or (0 if self.fps else 60)}
        options |= {"user_data": state_dir} if state_dir else {}
        return [f"{name.replace('_', '-')}={value}" for name, value in options.items()]


class SimulatedGame:
    """Owns a simulated game's files in `state_dir`, and its process inside `running`."""

    process: subprocess.Popen[bytes]

    def __init__(self, state_dir: Path) -> None:
        self._state_dir = state_dir.resolve()
        self._game = self._state_dir / "simulated-game"
        self.mod_folder = self._game / "mods" / MOD_ID
        self.log_file = self._state_dir / "logs/godot.log"
        self.inputs_file = self._state_dir / "logs/inputs.log"

    @contextmanager
    def installed(self, api: Api = DEFAULT_API) -> Iterator[None]:
        """Install the game and the mod afresh, and lock the folder. Other mods are kept."""
        lock = FileLock(self._state_dir / "simulated-game.lock")
        try:
            try:
                make_private_folder(self._state_dir)
                lock.acquire(timeout=0)
                self._installation = install_simulated(self._game, api)
            except Timeout:
                cause = f"cannot use {self._state_dir}: another game is using it"
                raise ToolError("state_dir_unusable", cause, _ANOTHER) from None
            except OSError as error:
                raise unusable("state_dir_unusable", self._state_dir, error, _ANOTHER) from error
            yield
        finally:
            lock.release()

    @contextmanager
    def running(
        self, options: Options, settings: Mapping[str, str], *, quiet: bool
    ) -> Iterator[None]:
        """Run the game until the block ends. Unless `quiet` is set, its log is also printed.

        `settings` are environment variables.
        """
        # A start with any other profile makes the user data anew.
        if options.profile != "played" and (self._state_dir / "simulated-profiles/played").exists():
            cause = f"{self._state_dir} holds the saves of a played profile"
            remedy = "Give --profile played, or name another folder."
            raise ToolError("state_dir_unusable", cause, remedy)
        game, own_settings = self._installation, {"GAME_MOD_STATE_DIR": str(self._state_dir)}
        self.log_file.unlink(missing_ok=True)
        with tethered(
            [str(game.executable), *options.arguments(self._state_dir)],
            env={**QUIET_RUNTIME, **os.environ, **game.environment, **own_settings, **settings},
            # The game quits when this pipe closes.
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL if quiet else None,
            # The folder may be one that other users can read.
            umask=0o077,
        ) as self.process:
            try:
                yield
            finally:
                self.quit()

    def wait_for_mod(self) -> None:
        """Block until the mod listens. Raises `ToolError` if it does not."""
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline and self.process.poll() is None:
            for line in self.read_log().splitlines():
                if line.startswith(_LOG_PREFIX) and " is listening on " in line:
                    return
                if line.startswith(f"{_LOG_PREFIX}The mod is off."):
                    raise ToolError("mod_off", "the mod did not start", f"Its log says:\n{line}")
            time.sleep(0.02)
        raise ToolError("mod_off", "the mod did not start", f"The log says:\n{self.read_log()}")

    def read_log(self) -> str:
        try:
            return self.log_file.read_text(encoding="utf-8", errors="replace")
        except FileNotFoundError:
            return ""

    def quit(self) -> None:
        assert self.process.stdin is not None
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        try:
            self.process.wait(_QUIT_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
