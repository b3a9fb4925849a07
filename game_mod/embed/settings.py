"""Settings, from the environment."""

import logging
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from game_mod.core.limits import Limits
from game_mod.embed.errors import StartError
from game_mod.sts2.model import RunSetup

logger = logging.getLogger(__name__)

_DEFAULT_PORT = 15526
_SEED = re.compile(r"[A-Za-z0-9_-]{1,64}")


@dataclass(frozen=True)
class Settings:
    token: str = field(repr=False)
    bind_address: str
    port: int
    setup: RunSetup
    limits: Limits


def read_settings(environment: Mapping[str, str]) -> Settings:
    """Raises `StartError` for a value that must keep the listener off."""
    port = _number(environment, "STS2_RUNTIME_PORT", _DEFAULT_PORT, 1024, 65535)
    seed = environment.get("GAME_MOD_SEED") or None
    if seed is not None and not _SEED.fullmatch(seed):
        raise _invalid("GAME_MOD_SEED", seed, "1-64 letters, digits, hyphens or underscores")
    return Settings(
        token=_token(environment),
        bind_address=_bind_address(environment),
        port=port,
        setup=RunSetup(seed=seed, ascension=_number(environment, "GAME_MOD_ASCENSION", 0, 0, 20)),
        limits=_limits(environment),
    )


def _token(environment: Mapping[str, str]) -> str:
    token = environment.get("STS2_RUNTIME_TOKEN", "")
    if not token.strip():
        raise StartError(
            "token_missing",
            "STS2_RUNTIME_TOKEN is not set, and the mod never listens without a token",
            "Set it to a secret of your own and restart the game.",
        )
    if not _is_word(token, most_bytes=256):
        raise StartError(
            "invalid_setting",
            "STS2_RUNTIME_TOKEN is not usable",  # never quoted: it may be nearly the secret
            "Set it to 1-256 bytes of UTF-8 without white space or control characters.",
        )
    return token


def _bind_address(environment: Mapping[str, str]) -> str:
    address = environment.get("STS2_RUNTIME_BIND_ADDRESS") or "127.0.0.1"
    if not _is_word(address, most_bytes=255):
        raise _invalid("STS2_RUNTIME_BIND_ADDRESS", address, "a host name or an IP address")
    return address


def _limits(environment: Mapping[str, str]) -> Limits:
    default = Limits()
    try:
        capacity = _number(
            environment, "STS2_RUNTIME_QUEUE_CAPACITY", default.queue_capacity, 1, 64
        )
    except StartError as error:
        # The contract has this one fall back.
        capacity = default.queue_capacity
        logger.warning("%s Until then it is %d.", error, capacity)

    def seconds(name: str, unset: float, most_ms: int) -> float:
        return _number(environment, name, math.ceil(unset * 1000), 1, most_ms) / 1000

    return Limits(
        queue_capacity=capacity,
        quiet_frames=_number(environment, "GAME_MOD_QUIET_FRAMES", default.quiet_frames, 0, 600),
        frame_budget=seconds("GAME_MOD_FRAME_BUDGET_MS", default.frame_budget, 1000),
        action_timeout=seconds("GAME_MOD_ACTION_TIMEOUT_MS", default.action_timeout, 600_000),
    )


def _number(environment: Mapping[str, str], name: str, unset: int, least: int, most: int) -> int:
    text = environment.get(name, "").strip()
    if not text:
        return unset
    if not re.fullmatch(r"[0-9]{1,9}", text) or not least <= int(text) <= most:
        raise _invalid(name, text, f"a whole number from {least} to {most}")
    return int(text)


def _is_word(text: str, *, most_bytes: int) -> bool:
    return text.isprintable() and " " not in text and len(text.encode()) <= most_bytes


def _invalid(name: str, value: str, wanted: str) -> StartError:
    return StartError("invalid_setting", f"{name} is {value[:80]!r}", f"Set it to {wanted}.")
