"""Asks the model once, within the budget, and tells the failures that pass from those that stay."""

import re
import time
from typing import Any, NamedTuple

from game_mod.tools.learning.bots.choice import CannotPlay, TryAgain
from game_mod.tools.learning.bots.context import Context
from game_mod.tools.learning.bots.llm import server
from game_mod.tools.learning.bots.llm.endpoint import OPENAI_HOST, Endpoint
from game_mod.tools.learning.bots.llm.prices import Prices
from game_mod.tools.learning.bots.llm.replies import (
    ProviderError,
    Reply,
    Usage,
    error_in,
    reply_in,
    usage_in,
)

# No token is shorter than a byte. A server's template adds up to this many around each message.
_TOKENS_AROUND_A_MESSAGE = 100
_MOST_CAUSE_CHARACTERS = 200
_MOST_GROWN_SECONDS = 60
# The statuses below 500 that can pass. The last is a proxy's word for a closed connection.
_PASSING = (408, 409, 425, 429, 499)
# With these and most of 4xx, a request was turned away. After others the model may have worked.
_OVERLOADED = (503, 529)
# What a request uses that some servers reject, and how they say so.
_REJECTIONS = {
    "cache_control": r"cache_control",
    "max_tokens": r"support.*max_completion_tokens",
    "system": r"system.*not supported|not support.*system",
}
_STATUS_OF_A_CODE = {"insufficient_quota": 402, "invalid_api_key": 401, "model_not_found": 404}


class Options(NamedTuple):
    model: str
    max_tokens: int
    timeout: float
    passed_on: dict[str, object]
    """What the user has chosen. A server that rejects any of it is not asked without it."""


class Provider:
    def __init__(self, endpoint: Endpoint, options: Options, prices: Prices) -> None:
        self._endpoint, self._options, self._prices = endpoint, options, prices
        # A proxy or a certificate that cannot be used is found now, and does not fail a run.
        server.client_for(endpoint)
        self._features = {"system"}
        # Servers that lack the newer name ignore it, so their replies would have no limit.
        if endpoint.host != OPENAI_HOST:
            self._features.add("max_tokens")
        # These models cache only what is marked, and others cache by themselves.
        if "claude" in options.model.lower():
            self._features.add("cache_control")
        self._failures_in_a_row = 0

    def ask(self, rules: str, turns: list[str], context: Context) -> Reply:
        """`turns` are the user's and the model's by turns. Raises `TryAgain` or `CannotPlay`."""
        while True:
            response, usage = self._call(rules, turns, context)
            try:
                reply = _reply_of(response, usage)
            except ProviderError as error:
                context.count(failed_calls=1)
                if not self._do_without(error):
                    raise self._explain(error, response.retry_after) from None
            else:
                self._failures_in_a_row = 0
                return reply

    def _call(
        self, rules: str, turns: list[str], context: Context
    ) -> tuple[server.Response, Usage | None]:
        request, timeout = self._request(rules, turns), self._options.timeout
        size = sum(len(text.encode()) + _TOKENS_AROUND_A_MESSAGE for text in (rules, *turns))
        most = Usage(size, self._options.max_tokens)
        price = self._prices.most_for(most)
        held = context.reserve(tokens=most.input + most.output, usd=price)
        context.count(calls=1, failed_calls=0)
        context.allow(server.most_seconds(timeout))
        began = time.monotonic()
        response = server.send(self._endpoint, request, timeout)
        seconds = round(time.monotonic() - began, 3)
        came = {"status": response.status, "reply": response.body, "seconds": seconds}
        context.keep({"request": request, **came})
        # Settling comes last, since another game may then end the command.
        if usage := usage_in(response.body):
            usd = self._prices.of(usage)
            context.count(**_metrics(usage, usd))
            held.settle(tokens=usage.input + usage.output, usd=usd)
        elif _was_turned_away(response):
            held.settle(tokens=0, usd=None if price is None else 0)
        else:
            context.count(unmetered_calls=1)
        return response, usage

    def _request(self, rules: str, turns: list[str]) -> dict[str, Any]:
        """It has no tools and no schema, since servers disagree on which of those they take."""
        options, features = self._options, self._features
        if "system" not in features:
            turns = [f"{rules}\n\n{turns[0]}", *turns[1:]]
        messages: list[dict[str, Any]] = [
            {"role": "assistant" if number % 2 else "user", "content": text}
            for number, text in enumerate(turns)
        ]
        if "system" in features:
            marked = [{"type": "text", "text": rules, "cache_control": {"type": "ephemeral"}}]
            content = marked if "cache_control" in features else rules
            messages.insert(0, {"role": "system", "content": content})
        limit = "max_tokens" if "max_tokens" in features else "max_completion_tokens"
        request = {"model": options.model, "messages": messages, limit: options.max_tokens}
        return request | options.passed_on

    def _do_without(self, error: ProviderError) -> bool:
        """Give up a feature that the server has rejected. Return whether there was one."""
        for feature, rejection in _REJECTIONS.items():
            is_named = error.status in (400, 422) and re.search(rejection, str(error), re.I | re.S)
            if is_named and feature in self._features:
                self._features.remove(feature)
                return True
        return False

    def _pause_for(self, retry_after: float | None) -> float | None:
        """A server that keeps asking for a second's pause must not use up the tries in seconds."""
        self._failures_in_a_row += 1
        if retry_after is None:
            return None
        grown: float = retry_after * 2 ** (self._failures_in_a_row - 1)
        return max(retry_after, min(grown, _MOST_GROWN_SECONDS))

    def _explain(self, error: ProviderError, retry_after: float | None) -> Exception:
        endpoint, status = self._endpoint, _STATUS_OF_A_CODE.get(error.code, error.status)
        what = f"answered {error.status}" if error.status else "failed"
        cause = f"{endpoint.url} {what}: {str(error)[:_MOST_CAUSE_CHARACTERS]}"
        if status is None or status in _PASSING or not 300 <= status < 500:
            return TryAgain(cause, after=self._pause_for(retry_after))
        if status in (401, 403):
            remedy = f"Check that the key in {endpoint.variable} is right, and may use this model."
            if not endpoint.key:
                remedy = "No key was sent. Put it in a variable, and give key_variable=ITS_NAME."
            return CannotPlay("key_refused", cause, remedy)
        if status == 402:
            return CannotPlay("quota_spent", cause, "Add credit there, and run the command again.")
        if status in (404, 405) or status < 400:
            remedy = "Check the model's name, and base_url, which usually ends in /v1."
            return CannotPlay("model_not_found", cause, remedy)
        remedy = "Change what it names. If the model's context is too small, lower max_tokens."
        return CannotPlay("request_refused", cause, remedy)


def _reply_of(response: server.Response, usage: Usage | None) -> Reply:
    if response.status is None:
        raise ProviderError(response.body)
    if not 200 <= response.status < 300:
        raise error_in(response.body, response.status)
    return reply_in(response.body, usage)


def _was_turned_away(response: server.Response) -> bool:
    if response.status is None:
        return not response.was_sent
    is_refusal = 300 <= response.status < 500 and response.status not in (408, 499)
    return is_refusal or response.status in _OVERLOADED


def _metrics(usage: Usage, usd: float | None) -> dict[str, float]:
    metrics = {
        "input_tokens": usage.input - (usage.cached or 0),
        "cached_tokens": usage.cached,
        "output_tokens": usage.output,
        "cost_usd": usd,
    }
    return {name: value for name, value in metrics.items() if value is not None}
