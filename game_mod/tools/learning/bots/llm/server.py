"""Sends one request. The library's own retries are off, since the budget must see each request."""

import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, NamedTuple

import httpx2
import openai
from pydantic_core import from_json, to_json

from game_mod.tools.learning.bots.llm.endpoint import Endpoint

# The longest answer that a model can write is a fraction of this.
_MOST_BYTES = 2**22
_MOST_OTHER_CHARACTERS = 2000
_CONNECT_SECONDS = 10
_UNSENT = (httpx2.ConnectError, httpx2.ConnectTimeout)


class Response(NamedTuple):
    """What came back, with the key hidden."""

    status: int | None
    """None if no whole response came."""
    body: Any
    """Its JSON, or else its text, or else what went wrong."""
    retry_after: float | None = None
    was_sent: bool = True


def most_seconds(timeout: float) -> float:
    """Sending, the wait for a reply, and the wait for its last piece can each take the timeout."""
    return _CONNECT_SECONDS + 3 * timeout


def send(endpoint: Endpoint, request: dict[str, Any], timeout: float) -> Response:
    create = client_for(endpoint).chat.completions.with_streaming_response.create
    authorization = f"Bearer {endpoint.key}" if endpoint.key else openai.omit
    deadline = time.monotonic() + timeout
    try:
        with create(
            **request,
            extra_headers={"Authorization": authorization},
            timeout=httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
        ) as response:
            return _response(endpoint, response.http_response, deadline)
    except openai.APIStatusError as error:
        return _response(endpoint, error.response, deadline)
    except (openai.APIConnectionError, httpx2.RequestError) as error:
        cause = (error.__cause__ if isinstance(error, openai.APIError) else None) or error
        words = endpoint.hide_key(f"{type(cause).__name__}: {cause}", is_error=True)
        return Response(None, words, was_sent=not isinstance(cause, _UNSENT))


@cache
def client_for(endpoint: Endpoint) -> openai.OpenAI:
    """The runs of a process share its connections."""
    # Neither a redirect nor the proxy for the internet may carry a request to another machine.
    http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not endpoint.is_local)
    return openai.OpenAI(base_url=endpoint.url, api_key="unused", max_retries=0, http_client=http)


def _response(endpoint: Endpoint, response: httpx2.Response, deadline: float) -> Response:
    data = bytearray()
    # A provider may send spaces to keep the connection open, and each restarts the library's wait.
    for piece in response.iter_bytes():
        data += piece
        if len(data) > _MOST_BYTES:
            return Response(None, f"the reply is larger than {_MOST_BYTES} bytes")
        if time.monotonic() > deadline and not response.is_closed:
            return Response(None, "ReadTimeout: timed out")
    body = _body(endpoint, data.decode(errors="replace"), is_error=not response.is_success)
    return Response(response.status_code, body, _retry_after(response.headers))


def _body(endpoint: Endpoint, text: str, *, is_error: bool) -> Any:
    with suppress(ValueError):
        # Written anew, the JSON spells a key without escapes.
        text = to_json(body := from_json(text), inf_nan_mode="null").decode()
        is_error = is_error or not (isinstance(body, dict) and body.get("choices"))
        return from_json(endpoint.hide_key(text, is_error=is_error))
    return endpoint.hide_key(text, is_error=True)[:_MOST_OTHER_CHARACTERS]


def _retry_after(headers: httpx2.Headers) -> float | None:
    value, seconds = headers.get("retry-after", ""), 0.0
    try:
        seconds = float(value)
    except ValueError:
        with suppress(ValueError, OverflowError):
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
    return seconds if 0 < seconds < float("inf") else None
