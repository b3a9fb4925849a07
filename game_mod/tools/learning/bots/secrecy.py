"""Tells a bot's keys and passwords from its parameters. Results and logs get published."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

_SECRET_NAME = re.compile(
    r"(?i)(?:api_?key|pass(?:word|wd|phrase)|(?:^|[_.-])(?:token|secrets?|credentials?))$"
)
_KEY_FILE_NAME = re.compile(r"(?i)(?:^|[_.-])key$")
# A name such as SORT_KEY can also be a parameter, and those have shorter values than keys have.
_LEAST_KEY_CHARACTERS = 16
# To blot out a shorter one would garble ordinary text.
_LEAST_SECRET_CHARACTERS = 8
_LONG_WORD = re.compile(rf"[\w.+/-]{{{_LEAST_KEY_CHARACTERS},}}")
_PASSWORD_IN_A_URL = re.compile(r"(://[^/\s:@]*:)[^/\s]+(?=@)")
# Wherever the bot keeps them, a header or the usual providers' prefixes give these keys away.
_KEY_BY_ITS_FORM = re.compile(r"(?:(?<=Bearer )|\b(?:sk-|xai-|hf_|gsk_|AIza))[\w.+/-]{16,}")
_IN_A_QUERY = re.compile(r"(?<=[?&])([\w.-]+)=([^&#\s]+)")
_MOST_FILE_BYTES = 2**16
_HIDDEN = "<secret>"


def is_secret(name: str, value: str) -> bool:
    """A new key makes no new bot, and even its digest is better not published."""
    is_key = name.upper().endswith("KEY") and not 0 < len(value) < _LEAST_KEY_CHARACTERS
    return is_key or bool(_SECRET_NAME.search(name))


def is_secret_file(file: Path) -> bool:
    return any(_SECRET_NAME.search(x) or _KEY_FILE_NAME.search(x) for x in (file.stem, file.name))


def is_dotenv(file: Path) -> bool:
    return ".env" in (file.name, file.stem, file.suffix)


def assignments_in(content: bytes) -> Iterator[tuple[str, str]]:
    """Yield the name and the value in each line of a `.env` file."""
    for line in content.splitlines():
        name, _, value = os.fsdecode(line).partition("=")
        yield name.strip(), value.strip()


def secrets_in(environment: Mapping[str, str]) -> list[str]:
    return [
        value
        for name, value in environment.items()
        if is_secret(name, value) and len(value) >= _LEAST_SECRET_CHARACTERS
    ]


def secrets_in_file(file: Path) -> list[str]:
    """Return what may be secret in a `.env` file, or in a file that has the name of a secret."""
    content = b""
    with suppress(OSError):
        if file.is_file() and file.stat().st_size <= _MOST_FILE_BYTES:
            content = file.read_bytes()
    if is_dotenv(file):
        values = {name: x.partition(" #")[0].strip("\"' ") for name, x in assignments_in(content)}
        return secrets_in(values)
    text = os.fsdecode(content).strip()
    return [x for x in (text, *_LONG_WORD.findall(text)) if len(x) >= _LEAST_SECRET_CHARACTERS]


def secrets_in_parameter(name: str, value: str) -> list[str]:
    """The value may be a secret, or a URL that has some."""
    # A short one, as in stop_token=END, is a setting that tells two bots apart.
    is_setting = name.lower().endswith("token") and len(value) < _LEAST_SECRET_CHARACTERS
    if value and is_secret(name, value) and not is_setting:
        return [value]
    passwords = [found[0].removeprefix(found[1]) for found in _PASSWORD_IN_A_URL.finditer(value)]
    return passwords + [x for one in _IN_A_QUERY.findall(value) for x in secrets_in_parameter(*one)]


def secrets_in_parameters(parameters: Mapping[str, str]) -> list[str]:
    found = (x for parameter in parameters.items() for x in secrets_in_parameter(*parameter))
    return [x for x in found if len(x) >= _LEAST_SECRET_CHARACTERS]


def shown_parameter(name: str, value: str) -> str:
    if secrets_in_parameter(name, value) == [value]:
        return _HIDDEN
    value = _IN_A_QUERY.sub(lambda found: f"{found[1]}={shown_parameter(*found.groups())}", value)
    return hide(value, secrets_in(os.environ))


def without_passwords(text: str) -> str:
    return _PASSWORD_IN_A_URL.sub(rf"\1{_HIDDEN}", text)


def hide(text: str, secrets: Iterable[str]) -> str:
    """The errors of HTTP libraries quote keys."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, _HIDDEN)
    return _KEY_BY_ITS_FORM.sub(_HIDDEN, without_passwords(text))
