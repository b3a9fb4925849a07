"""The bundles that a release's wheel carries. A clone and an ordinary wheel have none."""

from pathlib import Path

import game_mod
from game_mod.protocol.errors import ToolError
from game_mod.tools.building.platforms import MOD_ID, Platform
from game_mod.tools.shipping import checksums

# It holds each platform's zip, and a list of their checksums.
FOLDER = Path(__file__).with_name("bundles")


def zip_name(target: Platform) -> str:
    return f"{MOD_ID}-{game_mod.__version__}-{target.name}.zip"


def find_carried(target: Platform) -> Path | None:
    """Return the carried zip for this platform, or None if this package carries no bundles.

    A zip that is missing or changed is refused. Building one instead would surprise a player
    with a very large download.
    """
    if not FOLDER.is_dir():
        return None
    file = FOLDER / zip_name(target)
    try:
        if checksums.digest(file) == checksums.read(FOLDER).get(file.name):
            return file
        fault = "it does not match its checksum"
    except OSError as error:
        fault = error.strerror or "it cannot be read"
    raise ToolError(
        "bad_bundle",
        f"this package's own bundle {file} is damaged: {fault}",
        "Install the wheel again with `pip install --force-reinstall`. If this comes back, "
        "see whether an antivirus program removes the file.",
    )
