"""Other mods, to put beside ours."""

import shutil
from pathlib import Path

from game_mod.tools.building.build import build, dotnet_build
from tests.support.shared import ROOT


def build_unruly(scratch):
    """Return the folder of a mod that grows, or floods the log, when it is told to."""
    source = shutil.copytree(Path(__file__).with_name("unruly"), scratch / "source")
    for name in ("Directory.Build.props", "global.json", "nuget.config"):
        shutil.copy(ROOT / "host_shim" / name, source)
    dotnet_build(source, scratch / "built", f"-p:GameData={build() / 'game/data'}")
    (folder := scratch / "unruly").mkdir()
    shutil.copy(scratch / "built/bin/Unruly/release/unruly.dll", folder)
    (folder / "unruly.json").write_text('{"id": "unruly", "has_dll": true}')
    return folder
