"""Finds a .NET 9 SDK and a Python that can be embedded, and fetches either if it is missing."""

import asyncio
import os
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from game_mod.bundling.cache import cached
from game_mod.bundling.errors import ToolError

_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
_LIBRARY = f"libpython{_VERSION}.so.1.0"


@dataclass(frozen=True)
class EmbeddablePython:
    library: Path
    home: Path


def find_dotnet() -> Path:
    on_path = shutil.which("dotnet")
    candidates = [Path(on_path)] if on_path else []
    candidates.append(Path(os.environ.get("DOTNET_ROOT") or Path.home() / ".dotnet") / "dotnet")
    for dotnet in candidates:
        if _has_sdk(dotnet):
            return dotnet.resolve()
    return _fetch("dotnet-9", "dotnet-sdk 9.*", "the .NET 9 SDK") / "lib/dotnet/dotnet"


def find_python() -> EmbeddablePython:
    """One of the running version, so that the packages installed here work in it."""
    home = Path(sys.base_prefix)
    for folder in (home / "lib", Path(sysconfig.get_config_var("LIBDIR") or home)):
        if (folder / _LIBRARY).is_file():
            return EmbeddablePython(folder / _LIBRARY, home)
    home = _fetch(
        f"python-{_VERSION}",
        f"python {_VERSION}.*",
        f"Python {_VERSION} with a shared library, which yours lacks",
    )
    return EmbeddablePython(home / "lib" / _LIBRARY, home)


def _has_sdk(dotnet: Path) -> bool:
    try:
        listed = subprocess.run([dotnet, "--list-sdks"], capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return any(line.startswith(b"9.") for line in listed.stdout.splitlines())


def _fetch(name: str, spec: str, what: str) -> Path:
    def install(prefix: Path) -> None:
        print(f"Fetching {what} into {prefix}", file=sys.stderr)
        try:
            asyncio.run(_install(spec, prefix))
        except Exception as error:  # rattler's errors have no common base
            remedy = "Check the network and try again, or install it yourself."
            raise ToolError("fetch_failed", f"cannot fetch {what}: {error}", remedy) from error

    return cached(name, install)


async def _install(spec: str, prefix: Path) -> None:
    import rattler  # slow to import, and seldom needed

    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [spec], virtual_packages=system)
    # The progress bars below show only on a terminal.
    megabytes = sum(record.size or 0 for record in records) / 1e6
    print(f"  {len(records)} packages, {megabytes:.0f} MB", file=sys.stderr)
    await rattler.install(records, prefix, show_progress=True)
    print("  done", file=sys.stderr)
