"""How a game is to be started: its files, its flags and the mod's settings."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from game_mod.protocol.messages import Speed
from game_mod.tools.building.variants import Api
from game_mod.tools.launching.installation import (
    QUIET_RUNTIME,
    Installation,
    find_installed,
    install_simulated,
)

HANG_SECONDS = 30.0
# The authors of training mods report at most 1.7 GB for a headless game. A game that draws also
# holds textures and a graphics driver, for which we have no figure.
HEADLESS_MEMORY_MIB = 4096
WINDOWED_MEMORY_MIB = 8192

# These would give a game the settings of another, or make it look for Steam.
_NOT_INHERITED = ("STS2_RUNTIME_", "GAME_MOD_", "STEAMAPPID", "STEAMGAMEID")


@dataclass(frozen=True)
class Recipe:
    install: Callable[[Path], Installation]
    """Is given the game's own folder, and returns the game to run."""
    speed: Speed = "instant"
    headless: bool = True
    resets_profile: bool = True
    hang_seconds: float = HANG_SECONDS
    memory_mib: float | None = None
    mods: Sequence[str] = ()
    """The ids of the mods that run beside ours."""
    restarts: bool = True
    home: Path | None = None
    """Where the game announces itself. With None, no other program finds it or its token."""
    port: int = 0
    arguments: Sequence[str] = ()
    settings: Mapping[str, str] = field(default_factory=dict)

    @property
    def stands_for_a_persons(self) -> bool:
        """Whether this is a simulated game that stands for one with a person's own user data."""
        return "profile=played" in self.arguments

    @property
    def memory_limit_mib(self) -> float:
        return self.memory_mib or (HEADLESS_MEMORY_MIB if self.headless else WINDOWED_MEMORY_MIB)

    def flags(self, log_file: Path) -> list[str]:
        flags = ["--force-steam=off", "--audio-driver", "Dummy", "--log-file", str(log_file)]
        flags += ["--headless"] if self.headless else []
        # Without this flag, Godot sleeps 7 ms after each headless frame, whatever the frame cap.
        flags += ["--fixed-fps", "60"] if self.speed == "instant" else []
        return [*flags, *self.arguments]

    def home_for(self, folder: Path) -> Path:
        return self.home or folder / "home"

    def environment(self, folder: Path) -> dict[str, str]:
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.upper().startswith(_NOT_INHERITED)
        }
        return (
            QUIET_RUNTIME
            | inherited
            | {
                "GAME_MOD_HOME": str(self.home_for(folder)),
                "GAME_MOD_STATE_DIR": str(folder),
                "GAME_MOD_SPEED": self.speed,
                "GAME_MOD_RESET_PROFILE": str(self.resets_profile),
                # The player's own setting must not cover for a game that has missed its user data.
                "GAME_MOD_CHANGE_USER_DATA": "false",
                "STS2_RUNTIME_PORT": str(self.port),
                **self.settings,
            }
        )


def simulated(api: Api) -> Callable[[Path], Installation]:
    return lambda folder: install_simulated(folder / "simulated-game", api)


def installed(game_dir: Path | None) -> Callable[[Path], Installation]:
    """Find the real game now, so that a mistake shows before anything starts. All share it."""
    game = find_installed(game_dir)
    return lambda _: game
