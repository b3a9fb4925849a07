"""Answers the requests of a bot's context, in the process that owns the game."""

import json
import time
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from game_mod.protocol.errors import Problem, ToolError
from game_mod.protocol.messages import LookupQuery
from game_mod.tools.learning.bots import metrics
from game_mod.tools.learning.bots.budget import Account, Amount, Budget, Ledger
from game_mod.tools.learning.bots.failures import BotError, RequestError
from game_mod.tools.learning.bots.look_ahead import LookAhead, SecondGame
from game_mod.tools.learning.seat import Seat

# The game's time is not the bot's, so only this ends a bot that asks for ever.
MOST_REQUESTS = 10_000
TIMED = ("count", "keep")
"""These need no game. So they take the bot's own time, and may come any number of times."""
_MOST_ALLOWED_SECONDS = 4 * 3600
# A language model's whole run, with every request and reply, has a fraction of this.
_MOST_KEPT_BYTES = 2**26


class Desk:
    """Serves one try of one run. The method `on_x` answers the request `x`."""

    def __init__(
        self,
        seat: Seat,
        try_number: int = 1,
        *,
        account: Account | None = None,
        second: SecondGame | None = None,
    ) -> None:
        """Without the `account` of a whole command, this try has the default budget to itself."""
        self.seat, self._try = seat, try_number
        self._account = account or Account(Ledger(Budget()), time.sleep)
        self._reserved: list[Amount | None] = []
        self.metrics: metrics.Metrics = {}
        self.look_ahead = LookAhead(seat, second)
        self.stopped: Problem | None = None
        self._kept: list[str] = []
        self._kept_bytes = 0
        self.decision = 0
        """The number of the action that is due. The first of a run is number 1."""
        self.open()

    def open(self) -> None:
        """Call this before each question to the bot."""
        self._requests = 0
        self.allowed_seconds = 0.0
        self._account.close()
        self.look_ahead.forget_the_decision()

    def answer(self, name: str, arguments: dict[str, Any]) -> Any:
        self._requests += name not in TIMED
        if self._requests > MOST_REQUESTS:
            cause = f"it asked its context more than {MOST_REQUESTS} times in one decision"
            raise BotError("too_many_requests", cause)
        return getattr(self, f"on_{name}")(**arguments)

    def on_lookup(self, **query: Any) -> str:
        try:
            asked = LookupQuery(**query)
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"`lookup` cannot take that {first['loc'][0]}: {first['msg']}"
            raise RequestError("invalid_request", cause, "Call it as the client's.") from None
        return self.seat.lookup(asked).model_dump_json()

    def on_map(self) -> str:
        if (act_map := self.seat.map()) is None:
            raise RequestError("no_run", "the run is over, and has no map", "Ask for it sooner.")
        return act_map.model_dump_json()

    def on_sandbox(self, reshuffle: int | None, clairvoyant: bool) -> dict[str, Any]:
        return self.look_ahead.open(reshuffle, clairvoyant)

    def on_sandbox_act(self, number: int, ids: list[str]) -> dict[str, Any]:
        return self.look_ahead.act(number, ids)

    def on_count(self, counted: metrics.Metrics) -> None:
        try:
            metrics.check_count(len(self.metrics.keys() | counted.keys()))
        except ToolError as error:
            raise RequestError(error.code, error.cause, error.remedy) from None
        self.metrics = metrics.summed(self.metrics, counted)

    def on_keep(self, value: object) -> None:
        was_full = self._kept_bytes > _MOST_KEPT_BYTES
        line = json.dumps({"try": self._try, "decision": self.decision, "value": value})
        self._kept_bytes += len(line)
        if self._kept_bytes <= _MOST_KEPT_BYTES:
            self._kept.append(line)
        elif not was_full:
            cut = f"The rest is left out, since a try keeps at most {_MOST_KEPT_BYTES} bytes."
            self._kept.append(json.dumps({"try": self._try, "decision": self.decision, "cut": cut}))

    def on_allow(self, seconds: float) -> None:
        if not seconds >= 0:
            raise RequestError("invalid_request", f"`allow` got {seconds}", "Give it seconds.")
        self.allowed_seconds = min(self.allowed_seconds + seconds, _MOST_ALLOWED_SECONDS)

    def on_reserve(self, amount: dict[str, float]) -> int:
        self._account.reserve(most := Amount(**amount))
        self._reserved.append(most)
        return len(self._reserved) - 1

    def on_settle(self, number: int, amount: dict[str, float]) -> None:
        if number >= len(self._reserved) or (most := self._reserved[number]) is None:
            raise RequestError("invalid_request", "that reservation is settled", "Settle it once.")
        self._reserved[number] = None
        self._account.settle(most, Amount(**amount))

    def shown_metrics(self, hide: Callable[[str], str]) -> metrics.Metrics:
        return metrics.summed(*({hide(name): value} for name, value in self.metrics.items()))

    def shown_lines(self, hide: Callable[[str], str]) -> str:
        return "".join(json.dumps(_hidden(json.loads(line), hide)) + "\n" for line in self._kept)


def _hidden(value: object, hide: Callable[[str], str]) -> object:
    """JSON's escapes would disguise a secret, so each text is searched as it is."""
    match value:
        case str():
            return hide(value)
        case list():
            return [_hidden(one, hide) for one in value]
        case dict():
            return {hide(key): _hidden(one, hide) for key, one in value.items()}
    return value
