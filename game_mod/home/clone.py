"""The clone whose Python an editable install runs.

The installer, `doctor` and the game's start all judge a clone with this module, so they agree.
"""

import codecs
import hashlib
import json
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import NamedTuple, Self

from game_mod.home.text_files import NotTextError, read_text
from game_mod.protocol.errors import REINSTALL, ProblemError
from game_mod.protocol.printable import safe

IN_THE_GAME = ("protocol", "home", "ingame")
"""The packages of ours that a bundle holds."""

_VERSION = 1
_NATIVE = ("abi/*.[ch]", "abi/exports.*", "host_shim/Entry/*.cs", "host_shim/Bridge/**/*.cs")
# This is a hundred times the size of our largest module.
_MOST_SOURCE_BYTES = 4 * 2**20
_MOST_NAMES_SHOWN = 3
_GO_BACK = "`game-mod install` goes back to the mod's own Python."


class Compiled(NamedTuple):
    modules: dict[str, CodeType]
    digest: str
    """It changes with any edit, so that a result can name the code that made it."""


@dataclass(frozen=True)
class Clone:
    folder: Path
    shown: str
    """The folder without the user's name. A game under Proton could not leave that out itself."""
    native: tuple[str, ...]
    """The `native_sources` from which the installed binaries were built."""

    @classmethod
    def read(cls, mark: Path) -> Self:
        try:
            stored = json.loads(mark.read_bytes())
            if stored["version"] != _VERSION:
                raise ValueError(f"its version is {stored['version']}")
            # Proton shows the whole file system as one drive.
            drive = "Z:" if sys.platform == "win32" and stored["folder"].startswith("/") else ""
            return cls(Path(drive + stored["folder"]), stored["shown"], tuple(stored["native"]))
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            cause = safe(f"{mark} cannot be read: {error}")
            raise ProblemError("clone_unusable", cause, REINSTALL) from error

    def write(self, mark: Path) -> None:
        stored = {"version": _VERSION} | vars(self) | {"folder": str(self.folder)}
        mark.write_bytes(json.dumps(stored, indent=2).encode())

    def compile(self) -> Compiled:
        """Return the code of each module that the game needs. Raises `ProblemError`.

        No bytecode is read or written, since one of the same second and size would hide an edit.
        """
        try:
            self.require_a_match()
            texts = {name: self._read(name) for name in self._python_files()}
        except OSError as error:
            raise self._missing(f"cannot be read: {error}") from error
        modules = {_module_of(name): self._compile(name, text) for name, text in texts.items()}
        named = ascii(sorted((name.as_posix(), text) for name, text in texts.items()))
        return Compiled(modules, hashlib.sha256(named.encode()).hexdigest()[:16])

    def blame(self, error: BaseException) -> ProblemError:
        """Explain an error from the mod's start, by the last line of the clone that it passed."""
        frames = traceback.extract_tb(error.__traceback__)
        places = [
            f"{Path(one.filename).relative_to(self.folder).as_posix()}, line {one.lineno}"
            for one in frames
            if Path(one.filename).is_relative_to(self.folder / "game_mod")
        ]
        return self._broken(places[-1] if places else "game_mod", error)

    def require_a_match(self) -> None:
        """Raises `ProblemError` unless the clone is there, with the C and C# of the binaries."""
        if not is_a_clone(self.folder):
            raise self._missing("is not there")
        lines = set(self.native).symmetric_difference(native_sources(self.folder))
        if differing := sorted({line.partition("  ")[2] for line in lines}):
            names = ", ".join(differing[:_MOST_NAMES_SHOWN])
            raise ProblemError(
                "clone_mismatch",
                safe(f"the mod was built from other C or C# than {self.folder} has, as in {names}"),
                "Check out the release that you have installed. Or build the mod from the clone: "
                "run `pip install .` there, and then `game-mod install --editable`.",
            )

    def _python_files(self) -> list[Path]:
        package = self.folder / "game_mod"
        found = (file for name in IN_THE_GAME for file in (package / name).rglob("*.py"))
        names = (file.relative_to(self.folder) for file in (package / "__init__.py", *found))
        # Editors and file managers leave files such as ".#host.py" and "host copy.py".
        return [one for one in names if all(map(str.isidentifier, one.with_suffix("").parts))]

    def _read(self, name: Path) -> str:
        try:
            return read_text(self.folder / name, _MOST_SOURCE_BYTES)
        except NotTextError as error:
            raise self._broken(name.as_posix(), error) from error

    def _compile(self, name: Path, text: str) -> CodeType:
        try:
            return compile(text, self.folder / name, "exec", dont_inherit=True)
        except SyntaxError as error:
            place = name.as_posix() + (f", line {error.lineno}" if error.lineno else "")
            raise self._broken(place, type(error)(error.msg)) from error
        except (ValueError, RecursionError) as error:
            raise self._broken(name.as_posix(), error) from error

    def _broken(self, place: str, error: BaseException) -> ProblemError:
        cause = safe(f"{place}, in the clone {self.folder}: {type(error).__name__}: {error}")
        return ProblemError("clone_broken", cause, f"Mend that, and restart the game. {_GO_BACK}")

    def _missing(self, fault: str) -> ProblemError:
        return ProblemError(
            "clone_missing",
            safe(f"the clone {self.folder} {fault}"),
            "Run `game-mod install --editable` in the clone. If Steam confines the game, keep the "
            f"clone in the game's Steam library. {_GO_BACK}",
        )


def is_a_clone(folder: Path) -> bool:
    return all((folder / name).is_file() for name in ("game_mod/__init__.py", "abi/game_mod.h"))


def native_sources(root: Path) -> tuple[str, ...]:
    """Return a line with a digest and a name for each source file of the C library and the shim."""
    lines = []
    for file in (file for pattern in _NATIVE for file in root.glob(pattern)):
        name = file.relative_to(root)
        # An editor leaves hidden files, and its own build leaves bin/ and obj/.
        if not name.name.startswith(".") and not {"bin", "obj"} & set(name.parts):
            # Git on Windows checks files out with other line endings.
            content = file.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
            lines.append(f"{hashlib.sha256(content).hexdigest()}  {name.as_posix()}")
    return tuple(sorted(lines))


def _module_of(file: Path) -> str:
    return ".".join(file.with_suffix("").parts).removesuffix(".__init__")
