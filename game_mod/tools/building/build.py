"""Builds the C library, the shim and the simulated game, again only when their source changes."""

import hashlib
import os
import shutil
import sys
from pathlib import Path

from game_mod.tools.building.cache import cached
from game_mod.tools.building.platforms import EXE, LINUX, Platform, this_platform
from game_mod.tools.building.toolchain import find_compiler, find_dotnet, run
from game_mod.tools.building.variants import DEFAULT_API, Api, vary
from game_mod.tools.system.scratch import scratch_folder

_CHECKOUT = Path(__file__).resolve().parents[3]
# The C and C# source is at the top of a checkout. A wheel carries a copy of it in source/.
SOURCE = (
    _CHECKOUT if (_CHECKOUT / "abi/game_mod.h").exists() else Path(__file__).with_name("source")
)

_C_FLAGS = ("-std=c11", "-O2")
_POSIX_FLAGS = ("-D_POSIX_C_SOURCE=200809L", "-pthread", "-ldl")
_C_WARNINGS = ("-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror")

_QUIET = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "0",
    "DOTNET_NOLOGO": "1",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",  # With this setting, .NET needs no ICU library.
}

_GAME = "Game/release/sts2.dll"
# Where each file that the C# build makes belongs: in the mod's folder or in the game's.
_ASSEMBLIES = {
    "Entry/release/sts2_game_mod.dll": "mod",
    "Bridge/release/GameMod.Bridge.dll": "mod",
    f"Launcher/release/SimulatedGame{EXE}": "game",
    "Launcher/release/SimulatedGame.dll": "game",
    "Launcher/release/SimulatedGame.runtimeconfig.json": "game",
    _GAME: "game/data",
    "Game/release/GodotSharp.dll": "game/data",
}


def build() -> Path:
    """Return a folder that holds `mod/` and `game/`."""
    this_platform()  # This raises on an unsupported platform.
    return cached(f"build-{_source_digest()}", _build)


def build_game(api: Api) -> Path:
    """Return the path of the game's assembly, built with this version of the game's API."""
    if api == DEFAULT_API:
        return build() / "game/data/sts2.dll"

    def make(folder: Path) -> None:
        print(f"Building the simulated game with the {api} API", file=sys.stderr)
        with scratch_folder() as scratch:
            ignore = shutil.ignore_patterns("bin", "obj")
            source = shutil.copytree(SOURCE / "host_shim", Path(scratch, "source"), ignore=ignore)
            if api == "varied":
                vary(source / "Simulator/Game")
            artifacts = Path(scratch, "artifacts")
            dotnet_build(source, artifacts, "Simulator/Game/Game.csproj", f"-p:Api={api}")
            shutil.copy(artifacts / "bin" / _GAME, folder)

    return cached(f"{build().name}-{api}", make) / "sts2.dll"


def compile_c(output: Path, *arguments: str | Path, target: Platform | None = None) -> None:
    """Compile C for a bundle's `target` platform, or for this machine if there is no target."""
    posix = _POSIX_FLAGS if (target or this_platform()) is LINUX else ()
    command = [*find_compiler(target), *_C_FLAGS, *_C_WARNINGS, *arguments, *posix, "-o", output]
    run(command, output.parent)


def compile_library(abi: Path, output: Path, target: Platform | None = None) -> None:
    if (target or this_platform()) is LINUX:
        exports = ["-fPIC", f"-Wl,--version-script={abi / 'exports.map'}"]
    else:
        exports = [str(abi / "exports.def")]
    # Build in a scratch folder, because the Windows linker leaves extra files beside the library.
    with scratch_folder() as scratch:
        made = Path(scratch, output.name)
        compile_c(made, "-shared", *exports, *sorted(abi.glob("*.c")), target=target)
        shutil.copy(made, output)


def _build(folder: Path) -> None:
    find_dotnet()  # If the SDK must be fetched, that is announced before the build is.
    print("Building the C library, the shim and the simulated game", file=sys.stderr)
    for place in _ASSEMBLIES.values():
        (folder / place).mkdir(parents=True, exist_ok=True)
    compile_library(SOURCE / "abi", folder / "mod" / this_platform().library)
    with scratch_folder() as artifacts:
        dotnet_build(SOURCE / "host_shim", artifacts, "All.proj")
        for name, place in _ASSEMBLIES.items():
            shutil.copy(Path(artifacts, "bin", name), folder / place)


def dotnet_build(source: Path, artifacts: Path, *arguments: str) -> None:
    options = ["--configuration=Release", "--verbosity=quiet", "--disable-build-servers"]
    run(
        [find_dotnet(), "build", *arguments, *options, "--artifacts-path", artifacts],
        source,
        _QUIET,
    )


def _source_digest() -> str:
    recipes = (Path(__file__), Path(__file__).with_name("variants.py"))
    digest = hashlib.sha256(b"".join(recipe.read_bytes() for recipe in recipes))
    for path in sorted([*SOURCE.glob("abi/*"), *SOURCE.glob("host_shim/**/*")]):
        name = path.relative_to(SOURCE)
        # An editor's own build leaves bin/ and obj/ folders in the source.
        if path.is_file() and not {"bin", "obj"} & set(name.parts):
            digest.update(os.fsencode(name) + b"\0" + path.read_bytes())
    return digest.hexdigest()[:16]
