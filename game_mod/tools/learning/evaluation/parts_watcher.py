"""Finds a bot's parts by watching what its process, and the workers of its pools, read."""

import importlib.metadata
import json
import os
import site
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import game_mod
from game_mod.tools.learning.bots import built_in
from game_mod.tools.learning.bots.naming import MODULE
from game_mod.tools.learning.bots.secrecy import is_dotenv, is_secret_file, secrets_in_file
from game_mod.tools.learning.evaluation.mentions import Mentions, is_native_file
from game_mod.tools.learning.evaluation.parts import (
    ANSWER,
    WRITTEN,
    Parts,
    part_name,
    value_now,
    whole,
)

# Each of the bot's processes adds a line to this file for each part.
_NEWS = "parts.jsonl"
_LIBRARIES = (
    *map(sysconfig.get_path, ("stdlib", "platstdlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
    *game_mod.__path__,
)
_HOME = Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home() can raise
_NO_FILES = ("/proc", "/sys", "/dev")
_OF_THE_SYSTEM = ("/run", "/etc", "/usr/share", "/usr/lib", sys.prefix, sys.base_prefix)
_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_packages = cache(importlib.metadata.packages_distributions)


def is_library(file: Path) -> bool:
    """PyTorch keeps the modules that it generates in the temporary folder."""
    return any(map(file.is_relative_to, _LIBRARIES)) or "torchinductor_" in str(file.parent)


class PartsWatcher:
    """Notes in `scratch` the parts that this process uses from now on."""

    def __init__(self, scratch: Path, file: Path, *package: Path) -> None:
        """The `package` that a bot is named from is its own, even if it is installed."""
        self._package = package
        self._news, self._folder = scratch / _NEWS, whole(file).parent
        self._near = (self._folder, Path.cwd())
        self._temporary = Path(tempfile.gettempdir())
        # This file was written just before the bot's first process began.
        self._began = (scratch / f"{MODULE}.py").stat().st_mtime_ns
        self._playing_since: int | None = None
        self._stamps: dict[Path, tuple[int, int] | None] = {}
        self._writable: set[Path] = set()
        # The evaluation has read the bot's own file, and later edits of it do not play.
        self._settled = {whole(file)}
        self._variables: set[str] = set()
        self._mentions = Mentions()
        self.secrets: set[str] = set()
        """The keys in the files that the bot has read."""
        self._own_work = threading.local()
        sys.addaudithook(self._hear)
        self._watch_the_environment()

    def is_own(self, file: Path) -> bool:
        return any(map(file.is_relative_to, self._package)) or not is_library(file)

    def note_play(self, *, is_worker: bool = False) -> None:
        # The clock that dates files can be some milliseconds behind ours.
        now = self._began if is_worker else time.time_ns() - 20_000_000
        self._playing_since = self._playing_since or now

    def note_module(self, file: Path) -> None:
        self._settled.add(file := whole(file))
        if not self._is_temporary(file):
            self._note_file(file)
            with suppress(FileNotFoundError):
                self.note_source(file.read_bytes(), file.parent)

    def note_source(self, source: bytes | str, folder: Path) -> None:
        known = {game_mod.__name__, *sys.stdlib_module_names, *self._mentions.modules}
        self._mentions.add(source)
        for module in self._mentions.modules - known:
            for package in _packages().get(module, ()):
                self._note(f"package {package}")
        for name in self._mentions.variables():
            self._note_variable(name)
        for path in self._mentions.native_files():
            self._note_native_file(path, folder)

    def note_the_rest(self) -> None:
        """Call this after a run, for what no single read shows."""
        for file in list(self._writable):
            # SQLite can keep a change in its log, and leave the database as it was.
            log = _stamp(Path(f"{file}-wal"))
            self._note_use(file, os.O_WRONLY if log and log[1] else os.O_RDONLY)
        # This library copies the whole environment, and then picks its fields from the copy.
        if library := sys.modules.get("pydantic_settings"):
            for settings in library.BaseSettings.__subclasses__():
                for field in settings.model_fields:
                    self._note_variable(f"{settings.model_config['env_prefix']}{field}".upper())

    def _watch_the_environment(self) -> None:
        """A copy of the environment reads every variable, with the very names that it listed."""
        kind: Any = type(os.environ)
        read, list_names, listed = kind.__getitem__, kind.__iter__, dict[object, object]()

        def listing(environment: object) -> Iterator[object]:
            return (listed.setdefault(name, name) for name in list_names(environment))

        def reading(environment: object, name: object) -> object:
            caller = sys._getframe(1)
            while caller.f_back and caller.f_code.co_filename.startswith("<frozen"):
                caller = caller.f_back
            file = Path(caller.f_code.co_filename)
            is_own = self.is_own(file) or file.is_relative_to(built_in.FOLDER)
            if is_own and isinstance(name, str) and listed.get(name) is not name:
                self._note_variable(name)
            return read(environment, name)

        kind.__getitem__, kind.__iter__ = reading, listing

    def _note_variable(self, name: str) -> None:
        if name not in self._variables:
            self._note(f"variable {name}", "")
            self._variables.add(name)
            if is_native_file(value := os.environ.get(name, "")):
                self._note_native_file(value, self._folder)

    def _note_native_file(self, path: str, folder: Path) -> None:
        for place in (folder, *self._near):
            if _stamp(file := place / path):
                self._note_use(file, os.O_RDONLY)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        match event, arguments:
            case "open", (path, _, flags):
                self._note_use(path, flags)
            case "sqlite3.connect", (path,) if path not in ("", ":memory:"):
                is_uri = isinstance(path, str) and path.startswith("file:")
                self._note_use(unquote(urlsplit(path).path) if is_uri else path, os.O_RDWR)
            case "os.rename", (_, path, *_):
                self._note_use(path, os.O_WRONLY)
            case ("import", (_, path, *_)) | ("ctypes.dlopen", (path,)):
                self._note_use(path, os.O_RDONLY)

    def _note_use(self, path: object, flags: int) -> None:
        if not isinstance(path, str | bytes | os.PathLike) or vars(self._own_work):
            return
        file = whole(os.fsdecode(path))
        if (is_dotenv(file) or is_secret_file(file)) and self.is_own(file):
            with self._unheard():
                self.secrets.update(secrets_in_file(file))
        if file in self._settled or not self._is_data(file) or self._is_temporary(file):
            return
        stamp, is_new = _stamp(file), file not in self._stamps
        has_changed = not is_new and stamp != self._stamps[file]
        is_answer = is_new and stamp and self._playing_since and stamp[0] >= self._playing_since
        if flags & _WRITING or (has_changed and file in self._writable) or is_answer:
            self._note_file(file, ANSWER if is_answer and not flags & _WRITING else WRITTEN)
            self._settled.add(file)
        elif is_new or has_changed:
            self._note_file(file)
            self._stamps[file] = stamp
        # A file of weights that is mapped into memory is opened for writing, and only read.
        if flags & os.O_RDWR:
            self._writable.add(file)

    def _is_data(self, file: Path) -> bool:
        """The hidden files of a user's home hold keys, and the caches of libraries."""
        is_near = any(map(file.is_relative_to, (*self._near, *self._package)))
        others = _NO_FILES if is_near else _NO_FILES + _OF_THE_SYSTEM
        if not self.is_own(file) or any(map(file.is_relative_to, others)) or is_secret_file(file):
            return False
        return "__pycache__" not in file.parts and not any(
            one.parent == _HOME and one.name.startswith(".") and one.name != ".env"
            for one in (file, *file.parents)
            if not self._folder.is_relative_to(one)
        )

    def _is_temporary(self, file: Path) -> bool:
        """Such a file has a random name, and has come about while the bot runs."""
        if file.is_relative_to(self._news.parent):
            return True
        if not file.is_relative_to(self._temporary) or any(map(file.is_relative_to, self._near)):
            return False
        stamp, names = _stamp(file), file.relative_to(self._temporary).parts
        is_new = stamp is None or stamp[0] >= self._began
        return not names or (names[0].startswith(tempfile.gettempprefix()) and is_new)

    def _note_file(self, file: Path, value: str | None = None) -> None:
        self._note(part_name(file, self._folder), value)

    def _note(self, name: str, value: str | None = None) -> None:
        with self._unheard():
            line = json.dumps([name, value_now(name, self._folder) if value is None else value])
            with self._news.open("a", encoding="ascii") as news:
                news.write(f"\n{line}\n")

    @contextmanager
    def _unheard(self) -> Iterator[None]:
        """The files that this thread opens meanwhile are ours, and not the bot's."""
        self._own_work.is_under_way = True
        try:
            yield
        finally:
            del self._own_work.is_under_way


def take_news(scratch: Path, folder: Path, known: int) -> tuple[Parts, int]:
    """Return the parts that were noted after the first `known` bytes, and how many there are now.

    Variables are taken from the caller, since a bot may set its own from a file.
    """
    parts: Parts = {}
    with suppress(FileNotFoundError), (scratch / _NEWS).open("rb") as news:
        news.seek(known)
        for line in news.readlines():
            known += len(line) if line.endswith(b"\n") else 0
            with suppress(ValueError):  # A full disk can cut a line off.
                name, value = json.loads(line)
                if parts.get(name) != WRITTEN:
                    parts[name] = value or value_now(name, folder)
    return parts, known


def _stamp(file: Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = file.stat()
        return status.st_mtime_ns, status.st_size
    return None
