"""Lays out a bundle's own Python: conda-forge's build, without what the mod never imports."""

import json
import re
import shutil
from pathlib import Path

from game_mod.tools.building.game_python import VERSION, fetch_python
from game_mod.tools.building.platforms import WINDOWS, Platform, this_platform
from game_mod.tools.building.toolchain import run
from game_mod.tools.shipping.elf import without_debug_data

_UNUSED_MODULES = (
    "__pycache__", "site-packages", "config-*", "lib-dynload", "test", "ensurepip", "venv",
    "idlelib", "tkinter", "turtle*", "lib2to3", "pydoc*", "unittest", "doctest.py", "curses",
    "dbm", "msilib", "multiprocessing", "wsgiref", "xml", "xmlrpc", "__phello__", "*.txt",
)  # fmt: skip
_UNUSED_EXTENSIONS = (
    "_test", "_xx", "xx", "_ctypes_test", "_tkinter", "_curses", "readline", "_dbm", "_gdbm",
    "nis", "_crypt", "ossaudiodev", "audioop", "_msi", "winsound", "pyexpat", "_elementtree",
    "_lzma", "_bz2", "_uuid", "_multiprocessing",
    # These need OpenSSL, and the game's process may have loaded another version of it.
    "_ssl", "_hashlib",
    "_wmi",  # `platform` works without this module, which can end the process under Wine.
)  # fmt: skip
# The mod uses no TLS, but trio imports `ssl` anyway and asyncio names two of its errors.
_NO_SSL = "class SSLError(OSError): ...\nSSLWantReadError = SSLSyscallError = SSLError\n"
# Every Windows that runs the game has these libraries, and loading a second copy would do harm.
_OF_THE_SYSTEM = ("api-ms-", "ucrtbase")
# The wheels load these libraries by name, so they are not renamed. Any copy of Microsoft's runtime
# serves the wheels as well as ours does.
_KEEP_THEIR_NAMES = ("python3", "vcruntime")


def lay_out(target: Platform, home: Path, licences: Path) -> str:
    """Copy Python into `home`. Return the path of its shared library, relative to `home`."""
    prefix = fetch_python(target)
    if target is WINDOWS:
        standard, extensions = "Lib", "DLLs"
        library = f"python{VERSION.replace('.', '')}.dll"
        # Windows looks for a DLL's dependencies in the DLL's own folder. Stable-ABI wheels need
        # python3.dll.
        roots = {library: ".", "python3.dll": "."}
        supply = [*prefix.glob("Library/bin/*.dll"), *prefix.glob("*.dll")]
    else:
        standard, extensions = f"lib/python{VERSION}", f"lib/python{VERSION}/lib-dynload"
        library = f"lib/libpython{VERSION}.so.1.0"
        roots = {library: "lib"}
        supply = list(prefix.glob("lib/*.so.*"))
    shutil.copytree(
        prefix / standard, home / standard, ignore=shutil.ignore_patterns(*_UNUSED_MODULES)
    )
    (home / standard / "ssl.py").write_text(_NO_SSL, encoding="utf-8")
    shipped = {prefix / name: home / folder for name, folder in roots.items()}
    for file in (prefix / extensions).iterdir():
        if file.suffix in (".so", ".pyd") and not file.name.startswith(_UNUSED_EXTENSIONS):
            shipped[file] = home / extensions
    _add_needs(shipped, supply, None if target is WINDOWS else home / "lib")
    new_names = {
        file.name: _private_name(file.name)
        for file in shipped
        if file in supply and not file.name.startswith(_KEEP_THEIR_NAMES)
    }
    for file, folder in shipped.items():
        folder.mkdir(parents=True, exist_ok=True)
        content = _with_new_names(without_debug_data(file.read_bytes()), new_names)
        (folder / new_names.get(file.name, file.name)).write_bytes(content)
    _copy_licences(prefix, {file.relative_to(prefix).as_posix() for file in shipped}, licences)
    return Path(library).with_name(new_names.get(Path(library).name, Path(library).name)).as_posix()


def compile_in_place(folder: Path, *, is_stripped: bool = False) -> None:
    """Replace the source with bytecode, which starts faster and which unpacking cannot outdate.

    Stripped bytecode has no docstrings and no assertions, and so takes less of the game's memory.
    """
    here = this_platform()
    python = fetch_python(here) / ("python.exe" if here is WINDOWS else "bin/python")
    options = ("-q", "-b", "-j0", "--invalidation-mode=unchecked-hash", "-s", folder)
    run([python, "-I", "-m", "compileall", *options, "-o2" if is_stripped else "-o0", folder])
    for source in folder.rglob("*.py"):
        source.unlink()


def _add_needs(shipped: dict[Path, Path], supply: list[Path], libraries: Path | None) -> None:
    """Add the libraries from `supply` that the shipped binaries depend on.

    On both Linux and Windows, a binary names each dependency in a null-terminated string.
    """
    by_name = {
        file.name.lower(): file for file in supply if not file.name.startswith(_OF_THE_SYSTEM)
    }
    unread = list(shipped)
    while unread:
        binary = unread.pop(0)
        content = binary.read_bytes().lower()
        for name, file in by_name.items():
            if file not in shipped and b"\0" + name.encode() + b"\0" in content:
                shipped[file] = libraries or shipped[binary]
                unread.append(file)


def _private_name(name: str) -> str:
    """Return a name for a shipped library that cannot clash with the game's libraries.

    A process loads only one library of each name, so after a clash the game or the mod would get
    the other's copy. The new name is as long as the old, so it can be patched into binaries.
    """
    return f"{name[:-3]}gml" if name.endswith(".dll") else f"gm_{name[3:]}"


def _with_new_names(binary: bytes, new_names: dict[str, str]) -> bytes:
    for old, new in new_names.items():
        name = re.escape(f"\0{old}\0".encode())
        binary = re.sub(name, f"\0{new}\0".encode(), binary, flags=re.IGNORECASE)
    return binary


def _copy_licences(prefix: Path, shipped: set[str], licences: Path) -> None:
    for file in (prefix / "conda-meta").glob("*.json"):
        package = json.loads(file.read_text(encoding="utf-8"))
        if shipped.isdisjoint(name.replace("\\", "/") for name in package["files"]):
            continue
        folder = licences / f"{package['name']}-{package['version']}"
        texts = Path(package["extracted_package_dir"], "info/licenses")
        folder.mkdir(parents=True)
        (folder / "SPDX.txt").write_text(f"{package['license']}\n", encoding="utf-8")
        if texts.is_dir():
            shutil.copytree(texts, folder, dirs_exist_ok=True)
