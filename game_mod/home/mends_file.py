"""Reads members.toml. Each line is parsed by itself, so that a mistake costs only that line.

It also lets a user paste one report's lines after another's, tables and all, which TOML forbids.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, get_args

from game_mod.home.folder import broken_link, find_home
from game_mod.home.text_files import NotTextError, read_text
from game_mod.protocol.errors import ProblemError, ToolError
from game_mod.protocol.mends import FILE, Table

VERSION = 1
VARIABLE = "GAME_MOD_MEMBERS_FILE"
# This is twice the size of a file that mends every name.
MOST_BYTES = 65536
TABLES: tuple[Table, ...] = get_args(Table)

# A chat or a word processor curls quotes, and a web page can have no-break spaces.
_AS_TYPED = str.maketrans("\u201c\u201d\u201e\u2018\u2019\xa0", '"""\'\' ', "\ufeff\u200b")
_HEADER = re.compile(r"\s*\[([^\]]*)\]")
_FORM = 'Write it as "Player.Relics" = "NewName", with both names in quotes.'


class Line(NamedTuple):
    number: int
    table: Table | None
    """The table that the line stands under, if any."""
    key: str
    value: object

    def mistake(self, code: str, cause: str, remedy: str) -> ProblemError:
        return _mistake(self.number, code, cause, remedy)


def find_mends_file(environment: Mapping[str, str], home: Path | None = None) -> Path:
    """A game that we launch has a home of its own, and is given the user's file by name."""
    if given := environment.get(VARIABLE):
        return Path(given).expanduser().absolute()
    return (home or find_home(environment)) / FILE


def read_lines(file: Path) -> list[Line | ProblemError]:
    """Return each line that has a key and each mistake, in the order of the file."""
    try:
        text = read_text(file, MOST_BYTES, errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        if file.is_symlink():
            return [_unreadable(broken_link(file))]
        if (misnamed := file.with_name(f"{file.name}.txt")).exists():
            cause = f"{misnamed.name} is not read"
            return [ToolError("mend_file_misnamed", cause, "Take off its .txt.")]
        return []
    except OSError as error:
        return [_unreadable(error.strerror)]
    except NotTextError as error:
        return [_unreadable(error)]
    found: list[Line | ProblemError] = []
    for line in _parse(text.translate(_AS_TYPED)):
        if not isinstance(line, Line) or line.key.lower() != "version":
            found.append(line)
        elif isinstance(line.value, int) and line.value > VERSION:
            cause = f"the version is above {VERSION}, so no line of the file is used"
            return [line.mistake("mend_file_version", cause, "Update the mod, or correct it.")]
        elif str(line.value) != str(VERSION):
            found.append(line.mistake("mend_invalid", "this is no version", f"Give {VERSION}."))
    return found


def _parse(text: str) -> Iterator[Line | ProblemError]:
    table: Table | None = None
    for number, line in enumerate(text.split("\n"), start=1):
        if line.lstrip().startswith("```"):  # the edge of a block that was copied from a report
            continue
        if header := _HEADER.match(line):
            line = line[header.end() :]
            if not (table := _table(header[1].strip(" \t\"'").lower())):
                remedy = "The tables are [members], [types] and [paths]."
                yield _mistake(number, "mend_unknown_table", "there is no such table", remedy)
        try:
            values = list(_flattened(tomllib.loads(line)))
        except (ValueError, RecursionError):
            # The line is not quoted, because it may be anything that was pasted, such as a token.
            yield _mistake(number, "mend_syntax", "this is not valid TOML", _FORM)
            continue
        for parts, value in values:
            own = _table(parts[0]) if parts[1:] else None
            yield Line(number, own or table, ".".join(parts[1:] if own else parts).strip(), value)


def _flattened(values: dict[str, object]) -> Iterator[tuple[list[str], object]]:
    """TOML reads a key with a dot and no quotes as a key of an inner table."""
    for key, value in values.items():
        if isinstance(value, dict):
            yield from (([key, *parts], inner) for parts, inner in _flattened(value))
        else:
            yield [key], value


def _table(name: str) -> Table | None:
    return next((table for table in TABLES if table == name), None)


def _mistake(number: int, code: str, cause: str, remedy: str) -> ProblemError:
    return ToolError(code, f"{FILE} line {number}: {cause}", remedy)


def _unreadable(cause: object) -> ProblemError:
    remedy = "Save it as a file of text, or delete it."
    return ToolError("mend_file_unreadable", f"cannot read {FILE}: {cause}", remedy)
