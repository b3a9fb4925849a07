"""The settings: one file, whose keys the environment can override."""

import logging
import re
import secrets
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictInt,
    ValidationError,
)

from game_mod.home.folder import find_home
from game_mod.home.settings_file import Given, read_file
from game_mod.home.tokens import TOKEN_RULE, is_word, kept_token
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.messages import MOST_ASCENSION, SEED_PATTERN, Speed
from game_mod.protocol.model import RunSetup

logger = logging.getLogger(__name__)

DEFAULT_PORT = 15526
DEFAULT_ADDRESS = "127.0.0.1"
# These are Godot's names. Letters and digits are left out, because the game has uses for them.
_OTHER_KEYS = ("Insert", "Delete", "Home", "End", "Pageup", "Pagedown", "Pause")
KEYS = (*(f"F{number}" for number in range(1, 13)), *_OTHER_KEYS)
_A_KEY = f"the name of a key in quotes: F1 to F12, {', '.join(_OTHER_KEYS)}"


def _from_digits(value: object) -> object:
    """An environment variable gives a number as text, and a file may too.

    Pydantic's own coercion would read `true` as 1, and also 1.000, which may mean a thousand.
    """
    is_digits = isinstance(value, str) and re.fullmatch(r"[0-9]{1,9}", value.strip())
    return int(str(value)) if is_digits else value


def _must(holds: Callable[[Any], object]) -> AfterValidator:
    def check(value: Any) -> Any:
        if not holds(value):
            raise ValueError
        return value

    return AfterValidator(check)


def _between(least: int, most: int, default: int | None = None) -> Any:
    return Field(default, ge=least, le=most, description=f"a whole number from {least} to {most}")


def _is_absolute(path: Path) -> bool:
    return path.is_absolute() and all(character >= " " for character in str(path))


Whole = Annotated[StrictInt, BeforeValidator(_from_digits)]
Port = Annotated[Whole, _must(lambda port: port == 0 or 1024 <= port <= 65535)]
Token = Annotated[str, _must(is_word)]
Address = Annotated[str, _must(lambda name: is_word(name, most_bytes=255))]
AbsolutePath = Annotated[Path, _must(_is_absolute)]
Seed = Annotated[str, _must(lambda seed: not seed or re.fullmatch(SEED_PATTERN, seed))]
Name = Annotated[str, _must(lambda name: re.fullmatch(r"[A-Za-z0-9._-]{1,64}", name))]
KeyName = Annotated[
    str, BeforeValidator(lambda name: str(name).strip().capitalize()), _must(KEYS.__contains__)
]
Switch = Annotated[bool, BeforeValidator(lambda word: str(word).strip())]


class Settings(BaseModel):
    """A description finishes the remedy "Set it to". A limit that is None has its default."""

    model_config = ConfigDict(frozen=True)

    home: Path
    token: Token = Field("", repr=False, description=TOKEN_RULE)
    read_token: Token = Field("", repr=False, description=TOKEN_RULE)
    bind_address: Address = Field(DEFAULT_ADDRESS, description="a host name or an IP address")
    port: Port | None = Field(None, description="a whole number from 1024 to 65535, or 0")
    """None means the default port, or a free one if that is taken. 0 means any free one."""
    socket: AbsolutePath | None = Field(None, description="an absolute path")
    state_dir: AbsolutePath | None = Field(None, description="an absolute path")
    """None means the home folder."""
    name: Name | None = Field(
        None, description="1-64 letters, digits, dots, hyphens or underscores"
    )
    queue_capacity: Whole | None = _between(1, 64)
    seed: Seed | None = Field(None, description="1-64 letters, digits, hyphens or underscores")
    ascension: Whole = _between(0, MOST_ASCENSION, default=0)
    tutorials: Switch = Field(True, description="true or false")
    coop: Switch = Field(False, description="true or false")
    speed: Speed = Field("normal", description='"normal", "fast" or "instant"')
    reset_profile: Switch = Field(False, description="true or false")
    check_optional: Switch = Field(False, description="true or false")
    change_user_data: Switch = Field(False, description="true or false")
    key_stop: KeyName = Field("F9", description=_A_KEY)
    key_go: KeyName = Field("F7", description=_A_KEY)
    key_take: KeyName = Field("F6", description=_A_KEY)
    key_hide: KeyName = Field("F4", description=_A_KEY)
    quiet_frames: Whole | None = _between(0, 600)
    quiet_ms: Whole | None = _between(0, 10_000)
    frame_budget_ms: Whole | None = _between(1, 1000)
    action_timeout_ms: Whole | None = _between(1, 600_000)

    @property
    def setup(self) -> RunSetup:
        return RunSetup(seed=self.seed or None, ascension=self.ascension)


# AI-Ascension's contract names the variables of these keys.
_OF_THE_CONTRACT = ("token", "bind_address", "port", "queue_capacity")
VARIABLES = {
    key: f"{'STS2_RUNTIME' if key in _OF_THE_CONTRACT else 'GAME_MOD'}_{key.upper()}"
    for key in Settings.model_fields
    if key != "home"
}


def read_settings(
    environment: Mapping[str, str], token_in: Callable[[Path], str] = kept_token
) -> Settings:
    """Read the settings, and make any token that is not set.

    Raises `ProblemError` if the listener must stay off.
    """
    home = find_home(environment)
    given = _merge(read_file(home / "settings.toml", VARIABLES), environment)
    if "token" in given and not str(given["token"].value).strip():
        cause = f"{given['token'].source} is blank, which turns the listener off"
        raise ProblemError("token_missing", cause, "Set it to a secret of your own, or remove it.")
    settings = _validate(home, given)
    _require_distinct_keys(settings, given)
    return _with_tokens(settings, given, token_in)


def _require_distinct_keys(settings: Settings, given: Mapping[str, Given]) -> None:
    keys = {name: key for name, key in settings if name.startswith("key_")}
    for name in keys.keys() & given.keys():
        if other := next((x for x in keys if x != name and keys[x] == keys[name]), None):
            raise _invalid(name, given[name], f"a key other than that of {other}")


def _merge(in_file: dict[str, Given], environment: Mapping[str, str]) -> dict[str, Given]:
    # An empty variable counts as unset, but by the contract an empty token means "off".
    overrides = {
        key: Given(environment[name], name)
        for key, name in VARIABLES.items()
        if name in environment and (environment[name].strip() or key == "token")
    }
    if in_file.get("bind_address", Given(None, "")).value == "":
        del in_file["bind_address"]
    # A port or a socket in the environment replaces both of them in the file.
    replaced = {"port", "socket"} if {"port", "socket"} & overrides.keys() else set()
    given = {key: value for key, value in in_file.items() if key not in replaced} | overrides
    if {"port", "socket"} <= given.keys():
        cause = f"{given['port'].source} and {given['socket'].source} are both set"
        raise ProblemError("invalid_setting", cause, "Remove one of them.")
    return given


def _validate(home: Path, given: Mapping[str, Given]) -> Settings:
    try:
        return Settings.model_validate(
            {key: one.value for key, one in given.items()} | {"home": home}
        )
    except ValidationError as error:
        first = error.errors()[0]
    key = str(first["loc"][0])
    is_not_text = first["type"] in ("string_type", "path_type")
    wanted = "text in quotes" if is_not_text else Settings.model_fields[key].description
    invalid = _invalid(key, given[key], str(wanted))
    # AI-Ascension's contract says that an invalid queue capacity falls back to the default.
    if given[key].source != VARIABLES["queue_capacity"]:
        raise invalid
    logger.warning("%s Until then it has its default.", invalid)
    return _validate(home, {name: one for name, one in given.items() if name != key})


def _invalid(key: str, given: Given, wanted: str) -> ProblemError:
    value, source = given
    # A token is never quoted, because a mistyped one may be nearly the secret.
    is_short = isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 2**64)
    shown = repr(value)[:80] if is_short and "token" not in key else "not usable"
    return ProblemError("invalid_setting", f"{source} is {shown}", f"Set it to {wanted}.")


def _with_tokens(
    settings: Settings, given: Mapping[str, Given], token_in: Callable[[Path], str]
) -> Settings:
    try:
        token = settings.token or token_in(settings.home / "token")
    except OSError as error:
        remedy = "Set GAME_MOD_HOME to a folder that you can write, or set STS2_RUNTIME_TOKEN."
        raise ProblemError("home_unusable", f"cannot keep a token: {error}", remedy) from error
    if token and settings.read_token == token:
        raise _invalid("read_token", given["read_token"], "something other than the other token")
    try:
        read_token = settings.read_token or token_in(settings.home / "read-token")
    except OSError:
        # Whoever has set a token of their own can play without the folder.
        read_token = secrets.token_urlsafe(32)
    return settings.model_copy(update={"token": token, "read_token": read_token})
