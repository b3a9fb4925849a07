"""Which game to start, and how. Each way of starting one is a preset, with the user's options."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from game_mod.home import mends_file
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import Speed
from game_mod.tools.launching.installation import Installation, find_installed, install_simulated
from game_mod.tools.launching.simulator import Options

HANG_SECONDS = 30.0
# The authors of training mods report at most 1.7 GB for a headless game. A game that draws also
# holds textures and a graphics driver, for which we have no figure.
HEADLESS_MEMORY_MIB = 4096
WINDOWED_MEMORY_MIB = 8192

# These would give a game the settings of another, or make it look for Steam.
_NOT_INHERITED = ("STS2_RUNTIME_", "GAME_MOD_", "STEAMAPPID", "STEAMGAMEID")


@dataclass(frozen=True)
class GameSpec:
    """The defaults are those of `launch`."""

    simulator: Options | None = field(default_factory=Options)
    installed: Installation | None = None
    """The real game. Without it, each game gets a copy of the simulated one."""
    is_a_players: bool = False
    """Whether a simulated game stands for one that a player has started.

    It then has the user's settings, keeps and prints its own log, and takes commands on stdin.
    """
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
    name_suffix: str = ""
    """Tells a game's name from that of another launcher's game in the same `home`."""
    port: int = 0
    settings: Mapping[str, str] = field(default_factory=dict)
    """Further settings of the mod, as environment variables."""

    def given(self, *, sim: bool = True, game_dir: Path | None = None, **options: Any) -> Self:
        """Apply options that have passed their rules. Each names a field, ours or the simulator's.

        The real game is found now, so that a mistake shows before anything starts.
        """
        own = {one.name: options.pop(one.name) for one in fields(self) if one.name in options}
        spec, preset = replace(self, **own), self.simulator or Options()
        if sim and game_dir is None:
            simulator = replace(preset, **options)
            if simulator.profile == "played" and not spec.is_a_players:
                # The mod changes no speed on a person's user data.
                spec = replace(spec, speed="normal")
            resets = spec.resets_profile and simulator.profile == "unlocked"
            return replace(spec, simulator=simulator, resets_profile=resets)
        changed = [name for name, value in options.items() if value != getattr(preset, name)]
        if sim or changed:
            cause = "`game_dir` is for the real game" if sim else f"`{changed[0]}` is for `sim`"
            raise ToolError("invalid_option", cause, "Leave out what does not apply.")
        installed = find_installed(game_dir, with_other_mods=bool(spec.mods))
        return replace(spec, simulator=None, installed=installed)

    @property
    def stands_for_a_persons(self) -> bool:
        """Whether this is a simulated game that stands for one with a person's own user data."""
        return self.simulator is not None and self.simulator.profile == "played"

    @property
    def memory_limit_mib(self) -> float:
        return self.memory_mib or (HEADLESS_MEMORY_MIB if self.headless else WINDOWED_MEMORY_MIB)

    def install(self, folder: Path) -> Installation:
        """Return the game to run, for one whose own files are in `folder`."""
        api = (self.simulator or Options()).api
        return self.installed or install_simulated(folder / "simulated-game", api)

    def arguments(self, folder: Path) -> list[str]:
        flags = ["--headless"] if self.headless else []
        # Without this flag, Godot sleeps 7 ms after each headless frame, whatever the frame cap.
        flags += ["--fixed-fps", "60"] if self.speed == "instant" else []
        if self.simulator:
            flags += self.simulator.arguments(folder if self.is_a_players else None)
            # The mod's reset begins from a profile as the real game makes it. The last word counts.
            flags += ["profile="] if self.resets_profile else []
        return flags

    def home_for(self, folder: Path) -> Path:
        return self.home or folder / "home"

    def environment(self, folder: Path) -> dict[str, str]:
        settings = {"GAME_MOD_STATE_DIR": str(folder), **self.settings}
        if self.is_a_players:
            return os.environ | settings
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.upper().startswith(_NOT_INHERITED)
        }
        return inherited | {
            "GAME_MOD_HOME": str(self.home_for(folder)),
            # The user's mends are for the game's version, and so for every copy of it.
            mends_file.VARIABLE: str(mends_file.find_mends_file(os.environ)),
            "GAME_MOD_NAME": folder.name + self.name_suffix if self.home else "",
            "GAME_MOD_SPEED": self.speed,
            "GAME_MOD_RESET_PROFILE": str(self.resets_profile),
            # The player's own setting must not cover for a game that has missed its user data.
            "GAME_MOD_CHANGE_USER_DATA": "false",
            "STS2_RUNTIME_PORT": str(self.port),
            **settings,
        }


A_PLAYERS = GameSpec(is_a_players=True, speed="normal", headless=False, resets_profile=False)
"""The game of `game-mod sim`."""
LENT = GameSpec(headless=False, resets_profile=False)
"""A gateway's simulated game. It can show a screenshot, and keeps the profile that it was given."""
