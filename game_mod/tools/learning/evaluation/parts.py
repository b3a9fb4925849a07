"""Names what a bot is made of besides its own file, so that two bots never pass for one.

A part is a file that the bot imports or reads, an environment variable that its code reads, or an
installed package that its code imports. Each has a value, which changes when the part does. No
value shows the content, because evaluations get published.
"""

import hashlib
import importlib.metadata
import os
from contextlib import suppress
from pathlib import Path

from game_mod.tools.learning.bots.secrecy import (
    assignments_in,
    is_dotenv,
    is_secret,
    without_passwords,
)

Parts = dict[str, str]
"""Values by names such as "file policy.py", "variable DEPTH" and "package numpy"."""

ABSENT = "absent"
WRITTEN = "written"
"""The bot writes this file, as it would a cache or a log, so the file does not define it."""
ANSWER = "made during play"
"""Such a file is the answer of a program that the bot has started."""


def value_now(name: str, folder: Path) -> str:
    """Return what a part is at present. Files are named from the bot's `folder`."""
    kind, _, thing = name.partition(" ")
    if kind == "variable":
        is_known = thing in os.environ and not is_secret(thing, os.environ[thing])
        return _digest(without_passwords(os.environ[thing])) if is_known else ABSENT
    try:
        return _package(thing) if kind == "package" else _content(whole(folder / thing))
    except (OSError, importlib.metadata.PackageNotFoundError):
        return ABSENT


def part_name(file: Path, folder: Path) -> str:
    """Name a file as a part of the bot that is in `folder`."""
    with suppress(ValueError):  # On Windows, no relative path leads to another drive.
        file = Path(os.path.relpath(file, folder))
    return f"file {file.as_posix()}"


def whole(path: str | Path) -> Path:
    """A link keeps its name, so `latest.pt` is one part wherever it points."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _package(name: str) -> str:
    """A package that was installed from a folder can change while its version stays."""
    package = importlib.metadata.distribution(name)
    if package.read_text("direct_url.json") is None:
        return package.version
    files = (x for x in package.files or () if x.suffix in (".py", ".so", ".pyd"))
    return f"{package.version} {_digest(''.join(x.hash.value for x in files if x.hash))}"


def _content(file: Path) -> str:
    if not file.is_file():  # Reading a pipe would take the bot's input.
        return ABSENT
    if is_dotenv(file):
        lines = (one for one in assignments_in(file.read_bytes()) if not is_secret(*one))
        return _digest(repr([(name, without_passwords(value)) for name, value in lines]))
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()[:32]


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]
