"""A game that can be started: the installed one, or a copy of the simulated one."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from game_mod.home import mends_file
from game_mod.protocol.errors import ToolError
from game_mod.tools.building.build import build, build_game
from game_mod.tools.building.layout import install_mod
from game_mod.tools.building.platforms import EXE, MOD_ID, this_platform
from game_mod.tools.building.toolchain import find_dotnet
from game_mod.tools.building.variants import DEFAULT_API, Api
from game_mod.tools.launching.game_folder import find_game
from game_mod.tools.launching.second_folder import second_folder


@dataclass(frozen=True)
class Installation:
    folder: Path
    environment: Mapping[str, str] = field(default_factory=dict)

    @property
    def executable(self) -> Path:
        return self.folder / f"SlayTheSpire2{EXE}"


def find_installed(game_dir: Path | None, *, with_other_mods: bool) -> Installation:
    game = find_game(game_dir)
    if game.is_under_proton:
        remedy = "In Steam, switch off the game's compatibility tool to get its Linux build."
        raise ToolError("unsupported_platform", "the game cannot be launched under Proton", remedy)
    if not (copies := game.copies_of_the_mod()):
        raise ToolError(
            "not_installed", f"the mod is not in {game.path}", "Run `game-mod install`."
        )
    # In a sandbox the game has another home than ours, and the user's mends are there.
    mends = mends_file.find_mends_file(os.environ, game.home())
    installation = Installation(game.path, {mends_file.VARIABLE: str(mends)})
    if not os.access(installation.executable, os.X_OK):
        remedy = "In Steam, verify the game's files."
        raise ToolError("not_the_game", f"{installation.executable} cannot be run", remedy)
    if copies[0] == game.mod:
        return installation
    executable = installation.executable
    folder = second_folder(game, executable, copies[0], with_other_mods=with_other_mods)
    return Installation(folder, installation.environment)


def install_simulated(folder: Path, api: Api = DEFAULT_API) -> Installation:
    """Lay the simulated game out as the real one is, with the mod. Other mods are kept."""
    built, data = build() / "game", folder / this_platform().data_folder
    game = Installation(folder, {"DOTNET_ROOT": str(find_dotnet().parent)})
    shutil.copytree(built / "data", data, dirs_exist_ok=True)
    shutil.copy(build_game(api), data)
    for file in ("SimulatedGame.dll", "SimulatedGame.runtimeconfig.json"):
        shutil.copy(built / file, folder)
    # A program cannot be overwritten while a game that is still quitting runs it.
    game.executable.unlink(missing_ok=True)
    shutil.copy(built / f"SimulatedGame{EXE}", game.executable)
    shutil.rmtree(folder / "mods" / MOD_ID, ignore_errors=True)
    install_mod(folder / "mods")
    return game
