"""Finds the tools that building takes, and fetches those that are missing."""

import asyncio
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from game_mod.protocol.errors import ToolError
from game_mod.tools.building.cache import cache_folder, cached
from game_mod.tools.building.platforms import EXE, LINUX, WINDOWS, Platform, this_platform
from game_mod.tools.system.disk import require_room
from game_mod.tools.system.scratch import scratch_folder
from game_mod.tools.system.tether import tethered

_ZIG = "0.15.2"


def find_dotnet() -> Path:
    on_path = shutil.which("dotnet")
    candidates = [Path(on_path)] if on_path else []
    root = Path(os.environ.get("DOTNET_ROOT") or Path.home() / ".dotnet")
    for dotnet in (*candidates, root / f"dotnet{EXE}"):
        if _has_sdk(dotnet):
            return dotnet.resolve()
    prefix = fetch("dotnet-9", "dotnet-sdk 9.*", "the .NET 9 SDK")
    return prefix / ("dotnet/dotnet.exe" if this_platform() is WINDOWS else "lib/dotnet/dotnet")


def find_compiler(target: Platform | None) -> list[str]:
    """Return the command of a C compiler for a bundle's `target`, or else for this machine."""
    own = shlex.split(os.environ.get("CC") or "cc")
    if target is None and this_platform() is LINUX and ("CC" in os.environ or shutil.which("cc")):
        return own

    def install(folder: Path) -> None:
        print(f"Fetching the Zig compiler into {folder}", file=sys.stderr)
        pip_install(folder, f"ziglang=={_ZIG}")

    zig = cached(f"zig-{_ZIG}", install) / f"ziglang/zig{EXE}"
    return [str(zig), "cc", "-s", f"--target={(target or this_platform()).zig_target}"]


def pip_install(folder: Path, *arguments: str | Path) -> None:
    options = (
        "--quiet",
        "--no-cache-dir",
        "--no-deps",
        "--no-compile",
        "--only-binary=:all:",
        "--target",
        folder,
    )
    run([sys.executable, "-m", "pip", "install", *options, *arguments], code="fetch_failed")


def run(
    command: Sequence[str | Path],
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    code: str = "build_failed",
) -> None:
    try:
        with (
            scratch_folder() as scratch,
            tethered(
                [os.fspath(part) for part in command],
                cwd=folder,
                env=os.environ | _own_folders(scratch) | dict(environment or {}),
                # Our own stdin may be the MCP client's pipe.
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            ) as tool,
        ):
            said = tool.communicate()[0].decode(errors="replace")
            if tool.returncode != 0:
                require_room(scratch)
    except FileNotFoundError as error:
        remedy = "If CC names it, correct or unset that. Otherwise delete the mod's cache."
        raise ToolError("tool_missing", f"cannot run {command[0]}", remedy) from error
    if tool.returncode != 0:
        raise ToolError(code, f"{command[0]} failed", f"It said:\n{said}")


def _own_folders(scratch: Path) -> dict[str, str]:
    """Keep what the tools store for themselves in our folders, so that it goes with the rest."""
    zig, dotnet = str(cache_folder() / "zig-objects"), str(cache_folder() / "dotnet-home")
    caches = {"ZIG_GLOBAL_CACHE_DIR": zig, "ZIG_LOCAL_CACHE_DIR": zig, "DOTNET_CLI_HOME": dotnet}
    return caches | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))


def fetch(name: str, spec: str, what: str, target: Platform | None = None) -> Path:
    """Install a conda-forge package in the cache, and return its prefix.

    The package is for a bundle's `target` platform, or for this machine if there is no target.
    """

    def install(prefix: Path) -> None:
        print(f"Fetching {what} into {prefix}", file=sys.stderr)
        try:
            asyncio.run(_install(spec, prefix, target))
        except Exception as error:  # rattler's errors have no common base class.
            remedy = "Check the network and try again, or install it yourself."
            raise ToolError("fetch_failed", f"cannot fetch {what}: {error}", remedy) from error

    return cached(name, install)


def _has_sdk(dotnet: Path) -> bool:
    # A wait also runs out while we are suspended, which must not have us fetch another SDK.
    for _ in range(2):
        with suppress(OSError, subprocess.TimeoutExpired):
            listed = subprocess.run(
                [dotnet, "--list-sdks"], capture_output=True, stdin=subprocess.DEVNULL, timeout=30
            )
            return any(line.startswith(b"9.") for line in listed.stdout.splitlines())
    return False


async def _install(spec: str, prefix: Path, target: Platform | None) -> None:
    import rattler  # This import is slow, and seldom needed.

    def has(name: str, version: str) -> rattler.GenericVirtualPackage:
        return rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )

    system = [one.into_generic() for one in rattler.VirtualPackage.detect()]
    if target is WINDOWS:
        system = [has("__win", "10")]
    elif target is LINUX:
        system = [has("__unix", "0"), has("__linux", "3.10"), has("__glibc", "2.17")]
    subdir = rattler.Subdir((target or this_platform()).name)
    downloads = cache_folder() / "conda"
    records = await rattler.solve(
        ["conda-forge"],
        [spec],
        gateway=rattler.Gateway(downloads / "repodata"),
        platforms=[subdir, "noarch"],
        virtual_packages=system,
    )
    # Print the size, because rattler's progress bars show only on a terminal.
    megabytes = sum(record.size or 0 for record in records) / 1e6
    print(f"  {len(records)} packages, {megabytes:.0f} MB", file=sys.stderr)
    # The prefix is written into some files, and a bundle must not reveal its builder's paths.
    named = "/opt/sts2-game-mod" if target else None
    await rattler.install(
        records,
        prefix,
        cache_dir=downloads / "packages",
        platform=subdir,
        alternative_target_prefix=named,
        show_progress=True,
    )
    print("  done", file=sys.stderr)
