"""Makes the OpenAPI document from the endpoints and their models."""

import re
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from game_mod import __version__
from game_mod.profiles.play import encode
from game_mod.profiles.play import messages as m
from game_mod.profiles.play.endpoint import Endpoint

Json = dict[str, Any]

_SCHEMAS = "#/components/schemas/"
_ID = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
_LAST_EVENT = {"name": "Last-Event-ID", "in": "header", "schema": {"type": "string"}}
_OFFER = {
    "name": m.OFFER_HEADER,
    "in": "header",
    "description": "`all` also lists abandoning the run, switching profile and accepting.",
    "schema": {"enum": ["ordinary", "all"]},
}


def describe(endpoints: Sequence[Endpoint]) -> Json:
    paths: dict[str, Json] = {}
    models: dict[type[BaseModel], JsonSchemaMode] = {m.Refusal: "serialization"}
    models[m.Gap] = "serialization"
    for endpoint in endpoints:
        paths.setdefault(m.PREFIX + endpoint.path, {})[endpoint.method.lower()] = _operation(
            endpoint
        )
        for reply in endpoint.replies.values():
            if not isinstance(reply, str):
                models[reply] = "serialization"
        if endpoint.body:
            models[endpoint.body] = "validation"
    _, schemas = models_json_schema(list(models.items()), ref_template=_SCHEMAS + "{model}")
    return {
        "openapi": "3.1.0",
        "info": {"title": "sts2-game-mod direct API", "version": __version__},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": schemas["$defs"],
        },
    }


def _operation(endpoint: Endpoint) -> Json:
    fields = endpoint.query.model_json_schema()["properties"]
    parameters = [{"name": name, "in": "query", "schema": one} for name, one in fields.items()]
    if "{id}" in endpoint.path:
        parameters.append(_ID)
    if endpoint.path == "events":
        parameters += [_LAST_EVENT, _OFFER]
    elif endpoint.replies[200] in (m.State, m.Outcome):
        parameters.append(_OFFER)
    responses = {
        str(status): _response(status, reply, has_text="view" in fields)
        for status, reply in endpoint.replies.items()
    }
    operation = {
        "operationId": re.sub(r"\W+", "_", f"{endpoint.method.lower()} {endpoint.path}").strip("_"),
        "summary": endpoint.summary,
        "parameters": parameters,
        "responses": responses
        | {"default": {"description": "Refused", "content": _json(m.Refusal)}},
    }
    if endpoint.body:
        is_required = any(one.is_required() for one in endpoint.body.model_fields.values())
        return operation | {
            "requestBody": {"required": is_required, "content": _json(endpoint.body)}
        }
    return operation


def _response(status: int, reply: type[BaseModel] | str, *, has_text: bool) -> Json:
    if isinstance(reply, str):
        content: Json = {reply: {}}
    else:
        content = _json(reply) if status < 400 else _json(reply, m.Refusal)
    if has_text:
        content[encode.TEXT] = {"schema": {"type": "string"}}
    return {"description": HTTPStatus(status).phrase, "content": content}


def _json(*models: type[BaseModel]) -> Json:
    references = [{"$ref": _SCHEMAS + model.__name__} for model in models]
    return {"application/json": {"schema": {"anyOf": references} if models[1:] else references[0]}}
