"""Takes out of a report what a person would not want to publish."""

import getpass
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from game_mod.protocol.printable import safe

_STEAM_ID = re.compile(r"7656119[0-9]{10}")
_USER = re.compile(r"(?i)([\\/](?:home|users|media)[\\/])[^\\/]+")


def redact(line: str, secrets: Iterable[str] = ()) -> str:
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        line = line.replace(secret, "<token>")
    if Path.home().name:
        line = line.replace(str(Path.home()), "~")
    # Through a link, or on another drive, a user's folders can be anywhere.
    for name in filter(None, _names_of_the_user()):
        line = re.sub(rf"(?<=[\\/]){re.escape(name)}(?![\w-])", "<user>", line)
    # Backticks are replaced too, so that game text cannot end the code block around a report.
    return safe(_USER.sub(r"\1<user>", _STEAM_ID.sub("<steam id>", line))).replace("```", "'''")


def _names_of_the_user() -> list[str]:
    names = [Path.home().name]
    with suppress(OSError, KeyError, ImportError):  # An account need not have a name.
        names.append(getpass.getuser())
    return names
