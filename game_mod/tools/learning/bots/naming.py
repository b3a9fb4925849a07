"""Finds the bot that a name such as `file.py:function` stands for. None of its code runs here."""

import ast
import hashlib
import importlib.util
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import NamedTuple

from game_mod.home.user_files import write_text
from game_mod.protocol.errors import ToolError
from game_mod.protocol.printable import safe
from game_mod.tools.learning.bots import built_in
from game_mod.tools.learning.bots.reach import reached
from game_mod.tools.learning.bots.spelling import is_file, spelled, take_apart

MODULE = "evaluated_bot"
"""The name of the module in which a bot's file runs."""
PLACES = "EVALUATED_BOT"
"""This variable names a folder from which the bot can be imported, the bot's file and its package.

The workers of a pool inherit it. Arguments would upset a bot that parses its own.
"""

_MOST_BYTES = 2**23


class Bot(NamedTuple):
    """The source is read once, so an edit during an evaluation does not change what plays."""

    name: str
    """What results call it: its label, or else its definition."""
    file: str | None
    source: str
    function: str
    parameters: Mapping[str, str] = {}
    """As they were typed. These may hold secrets."""
    place: str = ""
    """How it was named, without its label and its parameters."""
    package: str = ""
    module: str = ""
    """If the bot is named by its module, that is imported. Otherwise the source runs by itself."""
    paths: Sequence[str] = ()
    """More folders from which it may import."""
    cwd: str | None = None
    fingerprint: str = ""
    """The digest of a bot that was given as an object, whose source differs from call to call."""

    @property
    def definition(self) -> str:
        return safe((self.place or self.name) + spelled(self.parameters))

    @property
    def playing_source(self) -> str:
        """Any other code may use a function of an imported module, so all of that one counts."""
        is_whole = self.module or self.fingerprint
        return self.source if is_whole else reached(self.source, self.function)

    @property
    def digest(self) -> str:
        if self.fingerprint:
            return self.fingerprint
        is_built_in = self.file is None and self.place in built_in.BUILT_IN
        code = built_in.digest_of(self.place) if is_built_in else _digest(self.playing_source)
        if self.name == self.definition and not self.parameters:
            return code
        return _digest(ascii([code, self.function, spelled(self.parameters)]))

    def is_digest(self, stored: str) -> bool:
        """A folder may also hold the digest of the whole file."""
        is_plain = self.name == self.definition and not self.parameters
        return stored == self.digest or (is_plain and stored == _digest(self.source))

    @property
    def folder(self) -> Path:
        return Path(self.file).parent if self.file else Path(self.cwd or Path.cwd())

    @property
    def root(self) -> Path:
        """The folder from which its package is imported, or else its own folder."""
        return self.folder.parents[self.package.count(".")] if self.package else self.folder

    @property
    def own_package(self) -> Path | None:
        """The folder of the whole package that a module is named from, or else that module."""
        if not (self.module and self.file):
            return None
        return self.root / self.package.partition(".")[0] if self.package else Path(self.file)

    def make_importable(self, folder: Path) -> None:
        """The workers of a process pool import the bot, and must get the source that plays."""
        names = f"__file__, __package__ = {self.file or '<bot>'!a}, {self.package!a}"
        code = f"{names}\nexec(compile({self.source!a}, __file__, 'exec'))"
        write_text(folder / f"{MODULE}.py", code)


def find_bot(name: str, paths: Sequence[str] = ()) -> Bot:
    """A module is looked for in the current folder, in `paths`, and among what is installed."""
    label, where, function, parameters = take_apart(name)
    if not function:
        bot = Bot("", None, built_in.source_of(where), "choose", place=where)
    elif is_file(where) or where.endswith(".py") or not _is_dotted(where):
        bot = _in_file(Path(where).expanduser(), function)
    else:
        bot = _in_module(where, function, paths)
    bot = bot._replace(parameters=parameters, paths=tuple(paths))
    return bot._replace(name=safe(label) or bot.definition)


def _in_file(file: Path, function: str) -> Bot:
    source, place = _read(file), f"{file.as_posix()}:{function}"
    package = _package_of(file.absolute(), source)
    return Bot("", str(file.absolute()), source, function, place=place, package=package)


def _in_module(module: str, function: str, paths: Sequence[str]) -> Bot:
    top, *below = module.split(".")
    near = PathFinder.find_spec(top, [str(Path.cwd()), *paths])
    spec = near if near and near.origin else _installed(top) or near
    for name in below:
        folders = [
            folder for one in (spec, near) if one for folder in one.submodule_search_locations or ()
        ]
        spec, near = PathFinder.find_spec(name, folders), None
    if spec is None:
        remedy = "Install its package, or run this in the folder that has it. A file ends in .py."
        raise ToolError("invalid_bot", f"there is no module {module}", remedy)
    if not (spec.origin and spec.origin.endswith(".py")):
        remedy = "Name the module that has the bot, or import the bot in a file of your own."
        raise ToolError("invalid_bot", f"the module {module} has no Python source", remedy)
    package = module if spec.submodule_search_locations else module.rpartition(".")[0]
    place, source = f"{module}:{function}", _read(Path(spec.origin))
    return Bot("", spec.origin, source, function, place=place, package=package, module=module)


def _installed(top: str) -> ModuleSpec | None:
    with suppress(ValueError):  # The running program is a module without a spec.
        return importlib.util.find_spec(top)
    return None


def _package_of(file: Path, source: str) -> str:
    """Return the package that the file lies in, if the file imports from it."""
    levels, imported = _imports_in(source)
    folders = list(file.resolve().parents if ".." in file.parts else file.parents)[:-1]
    marked = next((n for n, x in enumerate(folders) if not is_file(str(x / "__init__.py"))), 0)
    # A package needs no __init__.py, if it lies in the current folder.
    tops = [n for n, x in enumerate(folders, 1) if n == marked or x.parent == Path.cwd()]
    named = (n for n in tops if _is_imported(folders[n - 1].name, imported, file.parent))
    depth = next(named, levels and max(levels, marked))
    package = ".".join(folder.name for folder in reversed(folders[:depth]))
    return package if package.count(".") + 1 == depth else ""


def _is_imported(package: str, imported: set[str], folder: Path) -> bool:
    """In mybot/bot.py, `import mybot` means mybot/mybot.py or mybot/mybot/ if there is one."""
    if (folder / package).is_dir():
        return False
    has_part = any(name.startswith(f"{package}.") for name in imported)
    return has_part or (package in imported and not (folder / f"{package}.py").exists())


def _imports_in(source: str) -> tuple[int, set[str]]:
    """Return how many levels the relative imports go up, and the modules of the others."""
    levels, imported = 0, set[str]()
    with suppress(SyntaxError, ValueError, RecursionError):  # Python reports these when it runs.
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Import(names=names):
                    imported.update(alias.name for alias in names)
                case ast.ImportFrom(module=str(module), level=0):
                    imported.add(module)
                case ast.ImportFrom(level=level):
                    levels = max(levels, level)
    return levels, imported


def _read(file: Path) -> str:
    try:
        with file.open("rb") as opened:
            if len(data := opened.read(_MOST_BYTES + 1)) > _MOST_BYTES:
                raise ValueError(f"it is larger than {_MOST_BYTES} bytes")
        return importlib.util.decode_source(data)
    except (OSError, SyntaxError, ValueError) as error:
        cause = f"cannot read {file}: {error}"
        remedy = "Check the path. It must name a Python file, saved as UTF-8."
        raise ToolError("invalid_bot", cause, remedy) from None


def _is_dotted(name: str) -> bool:
    return all(part.isidentifier() for part in name.split("."))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
