"""Reads a body without the liberties that `json` takes."""

import json
from typing import Any, NoReturn


class _RepeatedKeys:
    """Stands in for an object with a repeated key. No model accepts it."""


def load_object(body: bytes) -> dict[str, Any] | None:
    """None unless the body is one JSON object, in UTF-8, with unique top-level keys."""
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
