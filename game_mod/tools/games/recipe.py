"""How a game is to be started: its files, its flags and the mod's settings."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import Speed
from game_mod.tools.games.installation import Installation, find_installed, install_simulated
from game_mod.tools.games.variants import Api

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

    def __post_init__(self) -> None:
        if self.speed not in get_args(Speed):
            remedy = f"Use one of {', '.join(get_args(Speed))}."
            raise ToolError("invalid_option", f"there is no speed {self.speed!r}", remedy)
        if not self.hang_seconds > 0:
            raise ToolError("invalid_option", "`hang_seconds` is not above 0", "Try 30.")
        limit = self.memory_mib
        if limit is not None and not (isinstance(limit, int | float) and limit > 0):
            remedy = f"Try {HEADLESS_MEMORY_MIB}."
            raise ToolError("invalid_option", "`memory_mib` is not a number above 0", remedy)
        if not isinstance(self.mods, list | tuple) or any(type(id) is not str for id in self.mods):
            raise ToolError("invalid_option", "`mods` is not a list of ids", 'Try ["BaseLib"].')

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
        return inherited | {
            "GAME_MOD_HOME": str(self.home_for(folder)),
            "GAME_MOD_STATE_DIR": str(folder),
            "GAME_MOD_SPEED": self.speed,
            "GAME_MOD_RESET_PROFILE": str(self.resets_profile),
            # The player's own setting must not cover for a game that has missed its user data.
            "GAME_MOD_CHANGE_USER_DATA": "false",
            "STS2_RUNTIME_PORT": str(self.port),
            **self.settings,
        }


def simulated(api: Api) -> Callable[[Path], Installation]:
    return lambda folder: install_simulated(folder / "simulated-game", api)


def installed(game_dir: str | os.PathLike[str] | None) -> Callable[[Path], Installation]:
    """Find the real game now, so that a mistake shows before anything starts. All share it."""
    game = find_installed(None if game_dir is None else Path(game_dir))
    return lambda _: game
