"""Makes the zip that a player unpacks into the game's mods folder."""

import hashlib
import shutil
import sys
import zipfile
from pathlib import Path

import game_mod
from game_mod.home.clone import IN_THE_GAME, native_sources
from game_mod.tools.building.build import SOURCE, build, compile_library
from game_mod.tools.building.cache import cached
from game_mod.tools.building.game_python import WHEELS, fetch_wheels
from game_mod.tools.building.layout import write_manifest, write_paths
from game_mod.tools.building.platforms import MOD_ID, Platform
from game_mod.tools.shipping import checksums, private_python
from game_mod.tools.shipping.carried import find_carried, zip_name
from game_mod.tools.system.scratch import scratch_folder

NATIVE_SOURCES = "native.sources"
"""The list by which `install --editable` tells whether a clone suits a bundle's binaries."""

_PACKAGE = Path(game_mod.__file__).parent
# The shim attaches pythonnet, so its own ways to start .NET are not needed.
_UNUSED = (
    "*.dist-info", "__pycache__", "*.json", "*.pyi", "*.pyx", "*.pxd", "*.h", "*.c", "py.typed",
    "bin", "clr.py", "clr_loader", "pythonnet", "_tests", "_tools", "v1", "mypy.py",
)  # fmt: skip


def bundle(target: Platform) -> Path:
    """Return the path of the zip that this package carries, or else of one that it builds."""
    return find_carried(target) or build_bundle(target)


def build_bundle(target: Platform) -> Path:
    """Return the path of the zip in the cache, making the zip first if necessary."""
    name = zip_name(target)

    def make(folder: Path) -> None:
        print(f"Making the bundle for {target.name}", file=sys.stderr)
        with scratch_folder() as scratch:
            _lay_out(target, Path(scratch, MOD_ID))
            _pack(Path(scratch, MOD_ID), folder / name)

    sources = [*sorted(_PACKAGE.rglob("*.py")), WHEELS]
    digest = hashlib.sha256(build().name.encode() + b"".join(map(Path.read_bytes, sources)))
    return cached(f"bundle-{target.name}-{digest.hexdigest()[:16]}", make) / name


def _lay_out(target: Platform, folder: Path) -> None:
    """No name has other content in another platform's bundle, so the Workshop's item joins them."""
    own = Path(target.name)
    licences = folder / own / "licences"
    licences.mkdir(parents=True)
    shutil.copy(SOURCE / "LICENSE", licences / "sts2-game-mod.txt")
    for assembly in (f"{MOD_ID}.dll", "GameMod.Bridge.dll"):
        shutil.copy(build() / "mod" / assembly, folder)
    compile_library(SOURCE / "abi", folder / target.library, target)
    (folder / NATIVE_SOURCES).write_bytes("\n".join([*native_sources(SOURCE), ""]).encode())
    shutil.copy(fetch_wheels(target) / "pythonnet/runtime/Python.Runtime.dll", folder)
    library = lay_out_python(target, folder / own)
    write_paths(folder, own / library, own / "python", [own / "packages"])
    write_manifest(folder)
    checksums.write(folder)


def lay_out_python(target: Platform, folder: Path) -> Path:
    """Fill the folders `python` and `packages`. Return the path of Python's library in `folder`."""
    licences, packages = folder / "licences", folder / "packages"
    library = private_python.lay_out(target, folder / "python", licences)
    wheels = fetch_wheels(target)
    shutil.copytree(wheels, packages, ignore=shutil.ignore_patterns(".complete", *_UNUSED))
    for info in wheels.glob("*.dist-info"):
        if info.name.partition("-")[0] != "clr_loader":
            _copy_licence(info, licences / info.name.removesuffix(".dist-info"))
    private_python.compile_in_place(folder, is_stripped=True)

    # Our own docstrings stay, since the OpenAPI document is made of them.
    for name in IN_THE_GAME:
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(_PACKAGE / name, packages / "game_mod" / name, ignore=ignore)
    shutil.copy(_PACKAGE / "__init__.py", packages / "game_mod")
    private_python.compile_in_place(folder)
    return Path("python", library)


def _copy_licence(info: Path, folder: Path) -> None:
    folder.mkdir()
    for file in info.rglob("*"):
        if file.is_file() and file.name.upper().startswith(("LICENSE", "COPYING", "AUTHORS")):
            shutil.copy(
                file, folder / "-".join(file.relative_to(info).parts).removeprefix("licenses-")
            )


def _pack(folder: Path, file: Path) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name in checksums.files_in(folder):
            # Entries have a fixed timestamp, so that the same files always give the same zip.
            entry = zipfile.ZipInfo(f"{MOD_ID}/{name}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, (folder / name).read_bytes(), zipfile.ZIP_DEFLATED, 9)
