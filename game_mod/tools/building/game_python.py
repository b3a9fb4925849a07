"""The Python that runs inside a game: this one if it can be embedded, or else a bundle's."""

import hashlib
import importlib.metadata
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from game_mod.tools.building.cache import cached
from game_mod.tools.building.platforms import LINUX, WINDOWS, Platform, this_platform
from game_mod.tools.building.toolchain import fetch, pip_install

VERSION = "3.12"
WHEELS = Path(__file__).with_name("wheels.lock")

_OWN_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
_OWN_LIBRARY = f"libpython{_OWN_VERSION}.so.1.0"


@dataclass(frozen=True)
class EmbeddablePython:
    library: Path
    home: Path
    packages: Path
    """The folder with the mod's dependencies, built for this Python."""


def find_python() -> EmbeddablePython:
    home = Path(sys.base_prefix)
    packages = Path(str(importlib.metadata.distribution("pythonnet").locate_file("")))
    if this_platform() is WINDOWS:
        return EmbeddablePython(home / f"python{_OWN_VERSION.replace('.', '')}.dll", home, packages)
    for folder in (home / "lib", Path(sysconfig.get_config_var("LIBDIR") or home)):
        if (folder / _OWN_LIBRARY).is_file():
            return EmbeddablePython(folder / _OWN_LIBRARY, home, packages)
    # conda-forge does not have a shared library for every version, but it has one for a bundle's.
    home = fetch_python(LINUX)
    return EmbeddablePython(home / f"lib/libpython{VERSION}.so.1.0", home, fetch_wheels(LINUX))


def fetch_python(target: Platform) -> Path:
    what = f"Python {VERSION} for {target.name}"
    return fetch(f"python-{VERSION}-for-{target.name}", f"python {VERSION}.*", what, target)


def fetch_wheels(target: Platform) -> Path:
    wanted = ("--platform", target.wheel_tag, "--python-version", VERSION)
    name = f"wheels-{target.name}-{hashlib.sha256(WHEELS.read_bytes()).hexdigest()[:16]}"
    return cached(name, lambda to: pip_install(to, *wanted, "--require-hashes", "-r", WHEELS))
