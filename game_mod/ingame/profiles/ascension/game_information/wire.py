"""What the four game-information profiles share: envelopes, sizes, hashes and safe text."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.ascension import wire_values
from game_mod.ingame.profiles.ascension.envelope import Profile, Signed, first_fault
from game_mod.ingame.profiles.ascension.game_information.messages import (
    LOCALE_PATTERN,
    MOST_LOCALE_BYTES,
)
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.http import Reply, Request
from game_mod.protocol.ids import is_safe_identity
from game_mod.protocol.lease import CORRELATION_HEADER
from game_mod.protocol.parsing import load_object

Parsed = TypeVar("Parsed", bound=BaseModel)

LOCALE_HEADER = "x-sts2-locale"

_MOST_TEXT_BYTES = 1024
_MOST_REASON_BYTES = 256
_CUT = "..."
_C1_BYTE = re.compile(rb"[\x80-\x9f]")
_STAND_INS = {
    **dict.fromkeys("\u2018\u2019\u201a\u2032", "'"),
    **dict.fromkeys("\u201c\u201d\u201e", '"'),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
    "\N{BULLET}": "*",
    "\N{MULTIPLICATION SIGN}": "x",
    "\N{LATIN SMALL LETTER SHARP S}": "ss",
}
_CACHED_CHARACTERS = 4096
# A search respells the name and the text of every card.
_CACHED_TEXTS = 4096


def size(value: object) -> int:
    """The size that the gateway and its MCP server count: compact JSON, in UTF-8."""
    return len(to_json(value))


def digest(value: object) -> str:
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


@lru_cache(_CACHED_TEXTS)
def safe_text(value: str | None, most_bytes: int = _MOST_TEXT_BYTES) -> str | None:
    """Make text that AI-Ascension's MCP server accepts, or None if there is none.

    That server looks for control characters byte by byte, and so refuses a whole page for one
    character whose UTF-8 form has a byte from 0x80 to 0x9F.
    """
    line = wire_values.text((value or "").encode(errors="replace").decode(), 4 * most_bytes) or ""
    parts = list(line) if line.isascii() else [_safe_character(one) for one in line]
    if len(whole := "".join(parts).encode()) <= most_bytes:
        return whole.decode() or None
    kept, room = [], most_bytes - len(_CUT)
    for part in parts:
        if (room := room - len(part.encode())) < 0:
            break
        kept.append(part)
    return "".join(kept) + _CUT


@lru_cache(_CACHED_CHARACTERS)
def _safe_character(character: str) -> str:
    if not _C1_BYTE.search(character.encode()):
        return character
    parts = unicodedata.normalize("NFKD", character)
    bare = "".join(one for one in parts if not unicodedata.combining(one))
    # A character that has no plain form is spelt as in JSON, so that it is not lost.
    plain = bare if bare and bare.isascii() else json.dumps(character)[1:-1]
    return _STAND_INS.get(character, plain)


def correlation_of(request: Request) -> str | None:
    value = request.headers.get(CORRELATION_HEADER, "")
    return value if is_safe_identity(value) else None


def require_correlation(call: Call) -> str:
    if correlation := correlation_of(call.request):
        return correlation
    remedy = f"Send {CORRELATION_HEADER}, with 1-128 of A-Z a-z 0-9 _ . : / - and no '..'."
    raise refusal(400, "missing_correlation_id", "The reply must repeat an id.", remedy)


def locale_of(call: Call) -> str | None:
    value = call.request.headers.get(LOCALE_HEADER, "")
    is_locale = re.fullmatch(LOCALE_PATTERN, value) and len(value) <= MOST_LOCALE_BYTES
    return value if is_locale else None


def parse(model: type[Parsed], call: Call, profile: Profile) -> Parsed:
    """Raise `malformed` or `unsupported_version` unless the body is a request of this profile."""
    correlation, remedy = require_correlation(call), f"Follow the schema of {profile.name}."
    try:
        message = model.model_validate(load_object(call.request.body))
    except ValidationError as error:
        path, fault = first_fault(error)
        raise refusal(400, "malformed", f"{path}: {fault}.", remedy, field=path) from error
    if isinstance(message, Signed):
        for name, expected in profile.signature().items():
            if getattr(message, name) != expected:
                cause = f"{name} must be {expected}."
                raise refusal(400, "unsupported_version", cause, remedy, field=name)
        if message.correlation_id != correlation:
            cause = "correlation_id must be that of the header."
            raise refusal(400, "malformed", cause, remedy, field="correlation_id")
    return message


def envelope(profile: Profile, request: Request, kind: str, /, **members: object) -> bytes:
    head = {**profile.signature(), "correlation_id": correlation_of(request), "kind": kind}
    return to_json(head | members)


def typed_error(
    profile: Profile, request: Request, error: ProblemError, members: Mapping[str, object]
) -> Reply | None:
    """The gateway turns a plain error into a 502, so one is sent only if there is no id to echo."""
    if correlation_of(request) is None:
        return None
    return Reply(
        error.status, envelope(profile, request, "error_response", **members), error.remedy
    )


def error_members(error: ProblemError, code: str) -> dict[str, Any]:
    """Describe an error under one of the profile's codes. Its own code is kept in the reason."""
    field = error.details.get("field", "")
    own = "" if code == error.code else f"{error.code}: "
    return {
        "code": code,
        "field": field if is_safe_identity(field) else None,
        "reason": safe_text(f"{own}{error.cause} {error.remedy}", _MOST_REASON_BYTES),
    }
