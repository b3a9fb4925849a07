"""The simulated game and the shim's reader inside the test process, one frame at a time."""

import atexit
import importlib
from types import SimpleNamespace

import pytest
import pythonnet

from game_mod.tools.building.build import build
from game_mod.tools.building.toolchain import find_dotnet
from tests.support.rig import GameRig


@pytest.fixture(scope="session")
def assemblies():
    built = build()
    pythonnet.load(
        "coreclr",
        dotnet_root=str(find_dotnet().parent),
        runtime_config=str(built / "game/SimulatedGame.runtimeconfig.json"),
    )
    atexit.unregister(pythonnet.unload)
    add = importlib.import_module("clr").AddReference
    return SimpleNamespace(
        godot=add(str(built / "game/data/GodotSharp.dll")),
        sts2=add(str(built / "game/data/sts2.dll")),
        bridge=add(str(built / "mod/GameMod.Bridge.dll")),
        entry=add(str(built / "mod/sts2_game_mod.dll")),
    )


@pytest.fixture
def rig(assemblies, tmp_path):
    return GameRig(assemblies, tmp_path)
