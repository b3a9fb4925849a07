"""Takes out of a report what a person would not want to publish."""

import getpass
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from game_mod.home import steam
from game_mod.protocol.printable import safe

# These are an account's id in its four forms, and a lobby's id.
_STEAM_ID = re.compile(
    r"76561[12][0-9]{11}|\[U:1:[0-9]+\]|STEAM_[01]:[01]:[0-9]+|(?<=userdata[\\/])[0-9]+"
    r"|1097752[0-9]{11}"
)
# A path can have its backslashes doubled, as in JSON.
_USER = re.compile(r"(?i)([\\/](?:home|users|media)[\\/]+)[^\\/]+")
_BEARER = re.compile(r"(?i)\b(bearer )\S+")
# Such a name tells nothing of a person, and a report needs the word. A Steam Deck's user is "deck".
_COMMON_NAMES = {"admin", "deck", "game", "home", "player", "root", "steam", "test", "user"}


def redact(line: str, secrets: Iterable[str] = ()) -> str:
    return redactor(secrets)(line)


def redactor(secrets: Iterable[str]) -> Callable[[str], str]:
    """Return a function that makes any text into one line that is safe to publish."""
    hidden = dict.fromkeys(map(re.escape, _longest_first(secrets)), "<token>")
    if Path.home().name:
        hidden[re.escape(str(Path.home()))] = "~"
    for name in _longest_first([*_names_of_the_user(), *_names_on_steam()]):
        # Through a link, or on another drive, a user's folders can be anywhere.
        start = r"(?<=[\\/])" if name.lower() in _COMMON_NAMES or len(name) < 3 else r"(?<!\w)"
        hidden[rf"{start}{re.escape(name)}(?!\w)"] = "<user>"

    def redacted(line: str) -> str:
        for pattern, mask in hidden.items():
            line = re.sub(pattern, mask, line)
        line = _USER.sub(r"\1<user>", _STEAM_ID.sub("<steam id>", line))
        # Backticks are replaced too, so that game text cannot end the code block around a report.
        return safe(_BEARER.sub(r"\1<token>", line)).replace("```", "'''")

    return redacted


def _longest_first(words: Iterable[str]) -> list[str]:
    return sorted(filter(None, words), key=len, reverse=True)


def _names_of_the_user() -> list[str]:
    names = [Path.home().name]
    with suppress(OSError, KeyError, ImportError):  # An account need not have a name.
        names.append(getpass.getuser())
    return names


def _names_on_steam() -> list[str]:
    """Return the names of the accounts that have signed in on this machine."""
    names = []
    for library in steam.libraries():
        with suppress(OSError):
            listing = (library.parent / "config/loginusers.vdf").read_text("utf-8", "replace")
            names += steam.values_in(listing, "AccountName", "PersonaName")
    return names
