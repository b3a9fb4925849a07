"""Finds the modules that a bot may import and that are not installed. None of them runs here."""

import ast
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from game_mod.tools.learning.bots.naming import Bot
from game_mod.tools.learning.evaluation.parts import whole
from game_mod.tools.learning.evaluation.parts_watcher import is_library

# A folder with one of these holds an environment or results, and nothing of a bot.
_NO_PART_OF_A_BOT = {"pyvenv.cfg", "conda-meta", "evaluation.json"}


def own_paths() -> list[str]:
    """Return the folders from which this program imports, other than those of libraries."""
    folders = dict.fromkeys(map(whole, sys.path))
    folders.pop(Path(sysconfig.get_path("scripts")), None)
    return [str(one) for one in folders if one.is_dir() and not is_library(one)]


class OwnCode:
    """A package counts as a whole, since its modules can import each other by any means."""

    def __init__(self, bot: Bot) -> None:
        near = (bot.root, bot.folder) if bot.file else ()
        self._paths = list(map(whole, (*near, *bot.paths, *own_paths())))
        self._seen: set[str] = set(sys.stdlib_module_names)
        self.roots: list[Path] = []
        """The folders in which something was found."""
        self.packages: list[Path] = []
        self.modules: dict[Path, ast.Module] = {}
        self.source = _parsed(bot.source)
        waiting = [*_imports_in(self.source), bot.module or bot.package]
        while waiting:
            for file in self._files_of(waiting.pop().partition(".")[0]):
                with suppress(OSError):
                    self.modules[file] = _parsed(file.read_bytes())
                    waiting += _imports_in(self.modules[file])

    def _files_of(self, name: str) -> list[Path]:
        if name in self._seen or not name.isidentifier():
            return []
        self._seen.add(name)
        for root in (one for one in self._paths if not is_library(one / name)):
            module, package = root / f"{name}.py", root / name
            if os.path.isfile(module) and not (package / "__init__.py").exists():  # noqa: PTH113
                self.roots.append(root)
                return [module]
            if files := [one for one in files_below(package) if one.suffix == ".py"]:
                self.roots.append(root)
                self.packages.append(package)
                return files
        return []


def files_below(folder: Path) -> Iterator[Path]:
    """Pass over what is hidden, and over caches."""
    for parent, folders, names in os.walk(folder):
        is_wanted = _NO_PART_OF_A_BOT.isdisjoint((*folders, *names))
        folders[:] = sorted(x for x in folders if is_wanted and x[0] != "." and x != "__pycache__")
        yield from (Path(parent, x) for x in sorted(names) if is_wanted and x[0] != ".")


def _parsed(source: str | bytes) -> ast.Module:
    with suppress(SyntaxError, ValueError, RecursionError):  # Python reports these when it runs it.
        return ast.parse(source)
    return ast.Module([], [])


def _imports_in(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=str(module), level=0):
                yield module
            case ast.Call(
                func=ast.Name(id="import_module") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(value=str(module)), *_],
            ):
                yield module
