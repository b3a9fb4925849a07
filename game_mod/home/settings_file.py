"""Reads settings.toml into values that know their line. No error quotes a line of it."""

import difflib
import logging
import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from game_mod.home.folder import broken_link
from game_mod.home.text_files import NotTextError, read_text
from game_mod.protocol.errors import ProblemError

logger = logging.getLogger(__name__)

VERSION = 1
# This is a hundred times the size of a file that sets every key.
MOST_BYTES = 65536

_KEY = re.compile(r"""\s*\[*\s*["']?([\w-]+)["']?\s*[=.\]]""")
_WHERE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_SYNTAX_REMEDY = (
    "Write each key once, as port = 15526 or seed = \"ABC\", and a path in 'single quotes'."
)


class Given(NamedTuple):
    value: object
    source: str
    """Where the value was set, such as "port in settings.toml line 3"."""


def read_file(file: Path, known: Collection[str]) -> dict[str, Given]:
    """Return the file's values, which are empty if there is no file. Raises `ProblemError`."""
    try:
        # Text that is copied from a web page can have no-break spaces, which nobody can see.
        text = read_text(file, MOST_BYTES).replace("\xa0", " ")
    except (FileNotFoundError, NotADirectoryError):
        if file.is_symlink():
            cause, remedy = (
                f"cannot read {file}: {broken_link(file)}",
                "Mend the link, or delete it.",
            )
            raise ProblemError("invalid_settings_file", cause, remedy) from None
        if (misnamed := file.with_name(f"{file.name}.txt")).exists():
            logger.warning("settings_misnamed: %s is not read. Take off its .txt.", misnamed)
        return {}
    except (OSError, NotTextError) as error:
        remedy = "Save it as UTF-8 text, or delete it."
        raise ProblemError(
            "invalid_settings_file", f"cannot read {file}: {error}", remedy
        ) from None
    keys = [match[1] if (match := _KEY.match(line)) else "" for line in text.split("\n")]
    values = _parse(file, text, keys, known)
    if values.pop("version", VERSION) not in (VERSION, str(VERSION)):
        cause = f"{_source(file, 'version', keys)} is not {VERSION}, which this mod reads"
        raise ProblemError(
            "invalid_settings_file", cause, "Update the mod, or correct the version."
        )
    for key in values:
        if key not in known:
            near = difflib.get_close_matches(key[:80].lower(), known, n=1)
            remedy = f"Did you mean {near[0]}?" if near else f"The keys are {', '.join(known)}."
            raise ProblemError("invalid_setting", f"{_source(file, key, keys)} is unknown", remedy)
    return {key: Given(value, _source(file, key, keys)) for key, value in values.items()}


def _parse(file: Path, text: str, keys: list[str], known: Collection[str]) -> dict[str, object]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        where = _WHERE.search(str(error))
        line = int(where[1]) if where and where[1] else text.rstrip("\n").count("\n") + 1
        # Only a known key is quoted, because other text in its place may be a pasted token.
        key = f"{keys[line - 1]} in " if keys[line - 1] in known else ""
        cause = f"{key}{file} line {line} is not valid TOML" if where else f"{file} is not usable"
        raise ProblemError("invalid_settings_file", cause, _SYNTAX_REMEDY) from None


def _source(file: Path, key: str, keys: list[str]) -> str:
    shown = key if key.isidentifier() and len(key) <= 40 else repr(key[:40])
    return f"{shown} in {file} line {keys.index(key) + 1}" if key in keys else f"{shown} in {file}"
