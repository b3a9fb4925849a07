"""The systems that the mod is built for."""

import platform
import sys
from dataclasses import dataclass

from game_mod.protocol.errors import ToolError

MOD_ID = "sts2_game_mod"
MANIFEST = f"{MOD_ID}.json"
EXE = ".exe" if sys.platform == "win32" else ""
"""How the name of a program ends on this machine."""


@dataclass(frozen=True)
class Platform:
    name: str
    """The platform's name in conda, and that of the folder with its Python in a bundle."""
    library: str
    zig_target: str
    wheel_tag: str
    data_folder: str
    """The name of the data folder inside the game's folder."""


# Steam can run the game in a container with an old glibc.
LINUX = Platform(
    "linux-64",
    "libgame_mod.so",
    "x86_64-linux-gnu.2.17",
    "manylinux2014_x86_64",
    "data_sts2_linuxbsd_x86_64",
)
WINDOWS = Platform(
    "win-64", "game_mod.dll", "x86_64-windows-gnu", "win_amd64", "data_sts2_windows_x86_64"
)
PLATFORMS = {one.name: one for one in (LINUX, WINDOWS)}


def unsupported(what: str) -> ToolError:
    cause = f"the mod is not offered for {what}, because nobody has been able to test it there"
    return ToolError("unsupported_platform", cause, "Use Windows or Linux on x86-64.")


def this_platform() -> Platform:
    if sys.platform not in ("linux", "win32"):
        raise unsupported("macOS" if sys.platform == "darwin" else sys.platform)
    if platform.machine().lower() not in ("x86_64", "amd64"):
        raise unsupported(platform.machine())
    return WINDOWS if sys.platform == "win32" else LINUX
