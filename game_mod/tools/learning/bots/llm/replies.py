"""Reads the body of a chat completion. Servers leave out most of it, and add parts of their own."""

from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

_Count = Annotated[int, Field(ge=0, le=10**12)]


class Usage(NamedTuple):
    input: int
    """All tokens of the request, with those that a cache held or took."""
    output: int
    cached: int | None = None
    put_in_cache: int = 0
    usd: float | None = None
    """What the provider says that the call cost."""


class Reply(NamedTuple):
    """What a model has answered."""

    text: str
    is_cut_off: bool = False


class ProviderError(Exception):
    """A request brought no answer of the model's. `status` is HTTP's, if the server gave one."""

    def __init__(self, cause: str, status: int | None = None, code: str = "") -> None:
        super().__init__(cause)
        self.status, self.code = status, code


class _InputDetails(BaseModel):
    cached_tokens: _Count | None = None
    cache_write_tokens: _Count | None = None


class _Usage(BaseModel):
    prompt_tokens: Annotated[_Count, Field(gt=0)]
    """A server that does not count says 0."""
    completion_tokens: _Count
    total_tokens: _Count | None = None
    prompt_tokens_details: _InputDetails | None = None
    cost: object = None


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: object = None
    reasoning_content: object = None
    tool_calls: object = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    error: object = None


class _Completion(BaseModel):
    choices: list[_Choice] | None = None
    error: object = None


def usage_in(body: object) -> Usage | None:
    try:
        told = _Usage.model_validate(body.get("usage") if isinstance(body, dict) else None)
    except ValidationError:
        return None
    given, details = told.prompt_tokens, told.prompt_tokens_details or _InputDetails()
    cached = details.cached_tokens and min(details.cached_tokens, given)
    written = min(details.cache_write_tokens or 0, given - (cached or 0))
    # Some providers count a model's thinking only in the total, and charge for it as output.
    output = max(told.completion_tokens, (told.total_tokens or 0) - given)
    usd = told.cost if isinstance(told.cost, int | float) and 0 < told.cost < 1e9 else None
    return Usage(given, output, cached, written, usd)


def reply_in(body: object, usage: Usage | None) -> Reply:
    """Raises `ProviderError` if the body holds nothing that the model has written."""
    try:
        completion = _Completion.model_validate(body)
    except ValidationError:
        raise ProviderError("its reply is no chat completion") from None
    choice = completion.choices[0] if completion.choices else _Choice()
    if error := completion.error or choice.error:
        raise error_in({"error": error}, None)
    if choice.message is None:
        raise ProviderError("its reply has no choices")
    if choice.finish_reason in ("error", "content_filter"):
        raise ProviderError(f"its reply ended with {choice.finish_reason}")
    message, is_cut_off = choice.message, choice.finish_reason == "length"
    text = message.content or message.refusal or ""
    if not isinstance(text, str):
        text = "".join(part.text for part in text if part.type == "text")
    unseen = message.reasoning or message.reasoning_content or message.tool_calls
    if not (text or unseen or is_cut_off or (usage and usage.output)):
        raise ProviderError("its reply is empty")
    return Reply(text, is_cut_off)


def error_in(body: Any, status: int | None) -> ProviderError:
    """Inside a reply of status 200, the error's code may be the status that was meant."""
    body = body[0] if isinstance(body, list) and body else body
    error = (body.get("error") or body.get("detail") or body) if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {}
    code = str(fields.get("code") or fields.get("type") or "")
    if status is None and len(code) == 3 and code.isdecimal():
        status = int(code)
    return ProviderError(str(fields.get("message") or error or "no reason"), status, code)
