"""`make release` runs this: it writes both bundles, a wheel with them, and the Workshop's item."""

import shutil
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from game_mod.protocol.errors import ToolError
from game_mod.tools.building.build import SOURCE
from game_mod.tools.building.platforms import PLATFORMS
from game_mod.tools.shipping import checksums
from game_mod.tools.shipping.bundle import build_bundle
from game_mod.tools.shipping.workshop import make_workspace
from game_mod.tools.system.scratch import scratch_folder


def build_wheel(project: Path, bundles: Sequence[Path], folder: Path) -> Path:
    """Build the project's wheel into `folder`, with these bundles in it.

    The bundles never enter the source tree, so a later wheel cannot pick them up.
    """
    config = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8"))
    included = config["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    with scratch_folder() as carried:
        for file in bundles:
            shutil.copy(file, carried)
        checksums.write(carried)
        included[str(carried)] = "game_mod/tools/shipping/bundles"
        builder = WheelBuilder(str(project), config=config)
        (wheel,) = builder.build(directory=str(folder), versions=["standard"])
    return Path(wheel)


def release(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    bundles = [Path(shutil.copy(build_bundle(target), folder)) for target in PLATFORMS.values()]
    for file in (*bundles, build_wheel(SOURCE, bundles, folder)):
        print(f"{file} ({file.stat().st_size / 1e6:.1f} MB)")
    make_workspace(folder / "workshop", bundles, SOURCE / "docs/pictures/viewer.png")
    print(f"{folder / 'workshop'} (for the Steam Workshop's uploader; nothing is uploaded)")


if __name__ == "__main__":
    try:
        release(Path(sys.argv[1]))
    except (ToolError, OSError) as error:
        sys.exit(str(error))
