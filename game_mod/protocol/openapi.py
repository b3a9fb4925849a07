"""Makes an OpenAPI document from routes and their models, for the mod and for the gateway."""

import re
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from game_mod import __version__
from game_mod.protocol import messages
from game_mod.protocol.routes import Endpoint

Json = dict[str, Any]

_SCHEMAS = "#/components/schemas/"


def describe(title: str, prefix: str, routes: Sequence[Endpoint]) -> Json:
    paths: dict[str, Json] = {}
    models: dict[type[BaseModel], JsonSchemaMode] = {messages.Refusal: "serialization"}
    models[messages.Gap] = "serialization"
    for route in routes:
        paths.setdefault(prefix + route.path, {})[route.method.lower()] = _operation(route)
        for reply in route.replies.values():
            if not isinstance(reply, str):
                models[reply] = "serialization"
        if route.body:
            models[route.body] = "validation"
    schemas = models_json_schema(list(models.items()), ref_template=_SCHEMAS + "{model}")[1][
        "$defs"
    ]
    for schema in schemas.values():
        _move_defaults_to_descriptions(schema)
    return {
        "openapi": "3.1.0",
        "info": {"title": title, "version": __version__},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": schemas,
        },
    }


def _move_defaults_to_descriptions(schema: Json) -> None:
    """openapi-typescript makes a field with a default required, even in a request."""
    for name, field in schema.get("properties", {}).items():
        if name not in schema.get("required", ()) and (value := field.pop("default", None)):
            field["description"] = f"{field.get('description', '')} By default {value}.".strip()


def _operation(route: Endpoint) -> Json:
    fields = (route.query or messages.NoQuery).model_json_schema()["properties"]
    text = {"type": "string"}
    parameters = [
        *({"name": key, "in": "query", "schema": one} for key, one in fields.items()),
        *(
            {"name": key, "in": "path", "required": True, "schema": text}
            for key in re.findall(r"\{(\w+)\}", route.path)
        ),
        *(
            {"name": key, "in": "header", "required": must, "description": words, "schema": text}
            for key, words, must in route.headers
        ),
    ]
    responses = {str(status): _response(status, one) for status, one in route.replies.items()}
    name = f"{route.method.lower()} {route.path}"
    operation = {
        "operationId": re.sub(r"\W+", "_", name).strip("_"),
        "summary": route.summary,
        "parameters": parameters,
        "responses": responses
        | {"default": {"description": "Refused", "content": _json(messages.Refusal)}},
    }
    if route.body:
        is_required = any(one.is_required() for one in route.body.model_fields.values())
        return operation | {"requestBody": {"required": is_required, "content": _json(route.body)}}
    return operation


def _response(status: int, reply: type[BaseModel] | str) -> Json:
    """The text view is left out, or a generated client would take every reply for a string too."""
    if isinstance(reply, str):
        content: Json = {reply: {}}
    else:
        content = _json(reply) if status < 400 else _json(reply, messages.Refusal)
    return {"description": HTTPStatus(status).phrase, "content": content}


def _json(*models: type[BaseModel]) -> Json:
    references = [{"$ref": _SCHEMAS + model.__name__} for model in models]
    return {"application/json": {"schema": {"anyOf": references} if models[1:] else references[0]}}
