"""The tools' schemas. They are small and plain, because a client sends them with every prompt."""

import json
from contextlib import suppress
from functools import cache
from typing import Any

from pydantic import BaseModel

_Schema = dict[str, Any]


@cache
def of_arguments(model: type[BaseModel]) -> _Schema:
    schema = model.model_json_schema()
    properties = {
        name: _without(_plain(one), "title", "default", "minLength", "maxLength")
        for name, one in schema["properties"].items()
    }
    return _without(schema, "title", "description") | {"properties": properties}


def as_meant(model: type[BaseModel], given: dict[str, Any]) -> dict[str, Any]:
    """Undo what clients do to arguments. What is still wrong is left for the model to refuse."""
    known = of_arguments(model)["properties"]
    meant = {
        name: _of_type(known.get(name, {}).get("type", "string"), value)
        for name, value in given.items()
    }
    # Some clients send null or an empty text for an argument that the model has left out.
    return {name: value for name, value in meant.items() if value not in (None, "")}


def _of_type(type: str, value: object) -> object:
    """Some clients send every argument as text, and models give a list's only item by itself."""
    if type == "string" or not isinstance(value, str):
        return value
    with suppress(ValueError, RecursionError):
        value = json.loads(value)
    return [value] if type == "array" and value and isinstance(value, str) else value


def of_result(model: type[BaseModel]) -> _Schema:
    """Name only the type of each key. The documentation describes what is inside."""
    properties = model.model_json_schema()["properties"]
    types = {name: {"type": _plain(one).get("type", "object")} for name, one in properties.items()}
    return {"type": "object", "properties": types}


def _plain(schema: _Schema) -> _Schema:
    """Several Gemini clients reject an argument that is "a type or null" and has no `type`."""
    choices = [one for one in schema.get("anyOf", ()) if one.get("type") != "null"]
    return _without(schema, "anyOf") | (choices[0] if choices else {})


def _without(schema: _Schema, *keys: str) -> _Schema:
    return {key: value for key, value in schema.items() if key not in keys}
