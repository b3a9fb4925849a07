"""HTTP requests and replies as plain values."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from game_mod.protocol.errors import ProblemError
from game_mod.protocol.messages import Refusal

EVENT_STREAM = "text/event-stream"
JSON = "application/json"
PNG = "image/png"
PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8"
TEXT = "text/plain; charset=utf-8"

Send = Callable[[bytes], Awaitable[None]]


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    """The path as it was sent, with any query."""
    headers: Mapping[str, str]
    """The names are in lower case."""
    body: bytes
    local_address: str
    """The IP address that the client connected to. It is empty on a Unix socket."""


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    remedy: str | None = None
    """The remedy is sent as a header, because AI-Ascension's contract allows no more body keys."""
    content_type: str = JSON
    headers: tuple[tuple[str, str], ...] = ()
    stream: Callable[[Send], Awaitable[None]] | None = None
    """Sends the body in pieces. It starts before any other request is handled."""


def json_reply(status: int, message: BaseModel) -> Reply:
    return Reply(status, message.__pydantic_serializer__.to_json(message))


def text_reply(status: int, body: str) -> Reply:
    return Reply(status, body.encode(), content_type=TEXT)


def error_reply(error: ProblemError) -> Reply:
    """Encode the error in the shape that the direct API, the gateway and the MCP server share."""
    required = {401: ("WWW-Authenticate", "Bearer"), 405: ("Allow", error.details.get("allow", ""))}
    headers = (required[error.status],) if error.status in required else ()
    body = Refusal(error=error.problem).model_dump_json().encode()
    return Reply(error.status, body, headers=headers)
