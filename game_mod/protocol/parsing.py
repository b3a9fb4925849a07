"""Reads a request's body and query into models, without the liberties that `json` takes."""

import functools
import json
from typing import Any, NoReturn, TypeVar
from urllib.parse import parse_qsl

from pydantic import BaseModel, ValidationError

from game_mod.protocol.errors import refusal

Parsed = TypeVar("Parsed", bound=BaseModel)

_MOST_QUOTED = 80
# Nearly all requests have one of a few queries.
_CACHED_QUERIES = 32


def parse_body(model: type[Parsed], body: bytes) -> Parsed:
    return parse_fields(model, load_object(body or b"{}"), "body")


@functools.lru_cache(_CACHED_QUERIES)
def parse_query(model: type[BaseModel], text: str) -> BaseModel:
    pairs = parse_qsl(text, keep_blank_values=True)
    unique = dict(pairs)
    return parse_fields(model, unique if len(unique) == len(pairs) else None, "query")


def first_fault(error: ValidationError) -> str:
    first = error.errors()[0]
    key = ".".join(map(str, first["loc"]))[:40]
    return f"{key}: {first['msg']}" if key else first["msg"].removeprefix("Value error, ")


def parse_fields(model: type[Parsed], given: dict[str, Any] | None, part: str) -> Parsed:
    """`given` is None if the part could not be read at all. Raises `ProblemError`."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
    if given is None:
        shape = "one JSON object, in UTF-8, with " if part == "body" else ""
        cause, remedy = f"The {part} could not be read.", f"Send {shape}each key once."
    else:
        key = "".join(map(str, first["loc"][:1]))[:_MOST_QUOTED]
        fault = first["msg"].removeprefix("Value error, ")
        cause = f"In the {part}, {key!r} is wrong: {fault}." if key else f"In the {part}, {fault}."
        remedy = f"The {part} takes {', '.join(model.model_fields) or 'nothing'}."
    raise refusal(400, "invalid_request", cause, remedy)


class _RepeatedKeys:
    """Stands in for an object with a repeated key. No model accepts it."""


def load_object(body: bytes) -> dict[str, Any] | None:
    """Return the body's JSON object, or None unless it is UTF-8 with unique top-level keys."""
    try:
        value = json.loads(body.decode(), object_pairs_hook=_to_dict, parse_constant=_refuse)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _to_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any] | _RepeatedKeys:
    unique = dict(pairs)
    return unique if len(unique) == len(pairs) else _RepeatedKeys()


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")
