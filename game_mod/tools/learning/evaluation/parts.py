"""Names what a bot is made of besides its own file, so that two bots never pass for one.

A part is a file that the bot imports or reads, an environment variable that its code reads, or an
installed package that its code imports. Each has a value, which changes when the part does. No
value shows the content, because evaluations get published.
"""

import hashlib
import importlib.metadata
import os
import re
from collections.abc import Mapping
from pathlib import Path

Parts = dict[str, str]
"""Values by names such as "file policy.py", "variable DEPTH" and "package numpy"."""

ABSENT = "absent"
WRITTEN = "written"
"""The bot writes this file, as it would a cache or a log, so the file does not define it."""
ANSWER = "made during play"
"""Such a file is the answer of a program that the bot has started."""

_SECRET = re.compile(r"(?i)(?:api_?key|(?:^|[_.-])(?:token|secrets?|password|credentials?))$")
# A name such as SORT_KEY can also be a parameter, and those have shorter values than keys have.
_LEAST_KEY_CHARACTERS = 16
# To blot out a shorter one would garble ordinary text.
_LEAST_SECRET_CHARACTERS = 8


def is_secret(name: str, value: str = "") -> bool:
    """A new key makes no new bot, and even its digest is better not published."""
    is_key = name.upper().endswith("KEY") and not 0 < len(value) < _LEAST_KEY_CHARACTERS
    return is_key or bool(_SECRET.search(name))


def secrets_in(environment: Mapping[str, str]) -> list[str]:
    return [
        value
        for name, value in environment.items()
        if is_secret(name, value) and len(value) >= _LEAST_SECRET_CHARACTERS
    ]


def value_now(name: str, folder: Path) -> str:
    """Return what a part is at present. Files are named from the bot's `folder`."""
    kind, _, thing = name.partition(" ")
    if kind == "variable":
        is_known = thing in os.environ and not is_secret(thing, os.environ[thing])
        return _digest(os.environ[thing]) if is_known else ABSENT
    try:
        return _package(thing) if kind == "package" else _content(whole(folder / thing))
    except (OSError, importlib.metadata.PackageNotFoundError):
        return ABSENT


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
    if ".env" in (file.name, file.stem, file.suffix):
        lines = (os.fsdecode(line).partition("=") for line in file.read_bytes().splitlines())
        return _digest(repr([x for x in lines if not is_secret(x[0].strip(), x[2].strip())]))
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()[:32]


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]
