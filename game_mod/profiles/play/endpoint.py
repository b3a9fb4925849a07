"""One route of the direct API, as data: it is served and documented from the same entry."""

import functools
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from pydantic import BaseModel, ValidationError

from game_mod.profiles.play import encode
from game_mod.profiles.play.messages import PREFIX, NoQuery
from game_mod.profiles.play.problems import refusal
from game_mod.profiles.route import Call, Reply, Route
from game_mod.profiles.strict_json import load_object

Parsed = TypeVar("Parsed", bound=BaseModel)

_MOST_QUOTED = 80
# Nearly all requests have one of a few.
_CACHED_QUERIES = 32


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    """After the prefix."""
    summary: str
    handle: Callable[[Call, Any, Any], Awaitable[Reply]]
    """Takes the query and the body."""
    replies: Mapping[int, type[BaseModel] | str] = field(default_factory=dict)
    """A model or a content type for each status, beside the refusals that any route can give."""
    query: type[BaseModel] = NoQuery
    body: type[BaseModel] | None = None

    def route(self) -> Route:
        path = PREFIX + self.path.removesuffix("{id}")
        return Route(self.method, path, self._serve, bool(self.body), self.method == "GET")

    async def _serve(self, call: Call) -> Reply:
        request = call.request
        encode.offers_all(request)  # now, since afterwards a refusal would hide an outcome
        query = parse_query(self.query, request.path.partition("?")[2])
        return await self.handle(call, query, self.body and parse_body(self.body, request.body))


def parse_body(model: type[Parsed], body: bytes) -> Parsed:
    return parse_fields(model, load_object(body or b"{}"), "body")


@functools.lru_cache(_CACHED_QUERIES)
def parse_query(model: type[BaseModel], text: str) -> BaseModel:
    pairs = parse_qsl(text, keep_blank_values=True)
    unique = dict(pairs)
    return parse_fields(model, unique if len(unique) == len(pairs) else None, "query")


def parse_fields(model: type[Parsed], given: dict[str, Any] | None, part: str) -> Parsed:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
    if given is None:
        shape = "one JSON object, in UTF-8, with " if part == "body" else ""
        message, remedy = f"The {part} could not be read.", f"Send {shape}each key once."
    else:
        key = "".join(map(str, first["loc"][:1]))[:_MOST_QUOTED]
        message = f"In the {part}, {key!r} is wrong: {first['msg']}."
        remedy = f"The {part} takes {', '.join(model.model_fields) or 'nothing'}."
    raise refusal(400, "invalid_request", message, remedy)
