"""Takes the bots' own modules and files to the nodes of a cluster.

A node that has the same files in the same places, as on a shared drive, uses them there. Any other
lays them out in a temporary folder as they lie on the head. The node's own files, such as large
weights, are linked in beside them. So a bot finds each file where it expects it, and its parts have
the same names on every machine.
"""

import ast
import glob
import itertools
import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from game_mod.protocol.errors import ToolError
from game_mod.tools.learning.bots.naming import Bot
from game_mod.tools.learning.bots.secrecy import is_dotenv, is_secret_file
from game_mod.tools.learning.evaluation.own_code import OwnCode, files_below
from game_mod.tools.learning.evaluation.parts import ABSENT, Parts, part_name, whole
from game_mod.tools.learning.evaluation.parts_watcher import is_library

# Every actor holds a copy.
MOST_BYTES = 64 * 2**20
# A folder with more than this is a data set, and no part of a bot.
_MOST_FILES_OF_A_FOLDER = 1000
_MOST_PATH_CHARACTERS = 260


class Luggage(NamedTuple):
    """The bots as they are on the head, and the content of their files."""

    bots: Sequence[Bot]
    files: Mapping[Path, bytes]
    packed_at: float
    installed: Collection[str]
    """The code of these bots does not travel. Each node has it among its own libraries."""

    @classmethod
    def of(cls, bots: Sequence[Bot]) -> "Luggage":
        """If not all fits, modules come first, and then the smaller files."""
        began, ready, modules, data = time.time(), [], list[Path](), set[Path]()
        for bot in bots:
            code = OwnCode(bot)
            paths = dict.fromkeys([*bot.paths, *map(str, code.roots)])
            ready.append(bot._replace(paths=tuple(paths), cwd=str(Path.cwd())))
            modules += code.modules
            data.update(filter(_may_travel, _data_of(bot, code)))
        files, room = dict[Path, bytes](), MOST_BYTES
        for file in dict.fromkeys([*modules, *sorted(data, key=lambda one: (_size(one), one))]):
            with suppress(OSError):
                if _size(file) <= room:
                    files[file] = file.read_bytes()
                    room -= len(files[file])
        return cls(ready, files, began, {bot.name for bot in bots if _is_installed(bot)})

    def is_here(self) -> bool:
        """On a shared drive, a bot in another game may have added to its log or cache since."""
        with suppress(OSError):
            is_same = all(
                file.read_bytes() == content or file.stat().st_mtime > self.packed_at
                for file, content in self.files.items()
            )
            return is_same and all(Path(bot.cwd or "").is_dir() for bot in self.bots)
        return False

    def unpack(self, mirror: Path) -> list[Bot]:
        """Return the bots as they are in `mirror`."""
        folders = {x for bot in self.bots for x in (whole(bot.folder), Path(bot.cwd or ""))}
        folders |= {file.parent for file in self.files}
        folders |= {above for folder in folders for above in folder.parents}
        for folder in folders:
            _within(mirror, folder).mkdir(parents=True, exist_ok=True)
        for file, content in self.files.items():
            _within(mirror, file).write_bytes(content)
        for folder in folders:
            _link_the_rest(folder, _within(mirror, folder))
        return [self._moved(bot, mirror) for bot in self.bots]

    def _moved(self, bot: Bot, mirror: Path) -> Bot:
        def moved(text: str) -> str:
            """A parameter can name a file, or a folder, by its whole path."""
            path = Path(os.path.expanduser(text))  # noqa: PTH111 - Path's own can raise
            has_come = path.is_absolute() and any(x.is_relative_to(path) for x in self.files)
            return str(_within(mirror, path)) if has_come and path != path.parent else text

        if bot.file and bot.name not in self.installed:
            bot = bot._replace(file=str(_within(mirror, whole(bot.file))))
        return bot._replace(
            cwd=str(_within(mirror, Path(bot.cwd or ""))),
            paths=tuple(str(_within(mirror, Path(one))) for one in bot.paths),
            parameters={name: moved(text) for name, text in bot.parameters.items()},
        )


def _is_installed(bot: Bot) -> bool:
    return bool(bot.module) and is_library(bot.folder)


def named_as_on_the_head(parts: Parts, here: Bot, there: Bot, mirror: Path | None) -> Parts:
    """Files are named from the bot's folder, which is another one `here` than on the head."""

    def renamed(name: str) -> str:
        kind, _, thing = name.partition(" ")
        file = whole(here.folder / thing)
        if kind != "file" or (_is_installed(here) and file.is_relative_to(here.root)):
            return name
        if mirror and file.is_relative_to(mirror):
            file = there.folder.anchor / file.relative_to(mirror)
        return part_name(file, there.folder)

    return {renamed(name): value for name, value in parts.items()}


def require_arrival(parts: Parts, bot: Bot, since: float) -> None:
    """Raises `ToolError` if a node lacks a file that the head has had `since` the start.

    The bot would fail its runs, or play otherwise, through no fault of its own.
    """
    for name, value in parts.items():
        kind, _, thing = name.partition(" ")
        file = whole(bot.folder / thing)
        if kind == "file" and value == ABSENT and file.is_file() and file.stat().st_mtime < since:
            remedy = f"Put it at {file} on every node, or name it in a parameter of the bot."
            raise ToolError("file_not_on_node", f"a node lacks the {name} of {bot.name}", remedy)


def _data_of(bot: Bot, code: OwnCode) -> Iterator[Path]:
    """Yield the files in the bot's packages, and those that its code or a parameter names."""
    for package in code.packages:
        yield from _few(files_below(package))
    for text in bot.parameters.values():
        yield from _named(glob.escape(os.path.expanduser(text)), [Path.cwd(), bot.folder])  # noqa: PTH111
    own = [(whole(bot.file), code.source)] if bot.file else []
    for file, tree in (*own, *code.modules.items()):
        yield from _named(f"{glob.escape(file.stem)}.*", [file.parent])
        for pattern in {x for x in _patterns_in(tree) if not Path(x).is_absolute()}:
            yield from _named(pattern, {file.parent, bot.folder, bot.root, Path.cwd()})


def _patterns_in(tree: ast.Module) -> Iterator[str]:
    """The places that an f-string fills in can stand for anything."""
    for node in ast.walk(tree):
        match node:
            case ast.Constant(value=str(text)):
                yield glob.escape(text)
            case ast.JoinedStr(values=[*first, ast.Constant(value=str(end))]) if "." in end[:-1]:
                texts = (getattr(x, "value", "") for x in first)
                begin = "".join(glob.escape(x) if isinstance(x, str) else "*" for x in texts)
                yield begin + glob.escape(end)


def _named(pattern: str, folders: Iterable[Path]) -> Iterator[Path]:
    if len(pattern) > _MOST_PATH_CHARACTERS or not pattern.isprintable():
        return
    for folder in map(whole, folders):
        for name in glob.iglob(pattern, root_dir=folder):  # noqa: PTH207 - Path's takes no "/"
            # A text such as "." or "/" does not mean all that is around the bot.
            path = whole(folder / name)
            if not (folder.is_relative_to(path) or path.name.startswith(".")):
                yield from _few(files_below(path)) if path.is_dir() else [path]


def _few(files: Iterable[Path]) -> list[Path]:
    some = list(itertools.islice(files, _MOST_FILES_OF_A_FOLDER + 1))
    return some if len(some) <= _MOST_FILES_OF_A_FOLDER else []


def _may_travel(file: Path) -> bool:
    is_secret = is_secret_file(file) or is_dotenv(file) or file.name.startswith(".")
    return os.path.isfile(file) and not is_secret and not is_library(file)  # noqa: PTH113


def _size(file: Path) -> int:
    with suppress(OSError):
        return file.stat().st_size
    return 0


def _within(mirror: Path, path: Path) -> Path:
    return mirror.joinpath(*path.parts[1:])


def _link_the_rest(folder: Path, copy: Path) -> None:
    with suppress(OSError):
        for one in folder.iterdir():
            with suppress(FileExistsError):
                if one.name != "__pycache__":
                    (copy / one.name).symlink_to(one)
