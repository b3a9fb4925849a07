"""Bounds what the bots of one command spend on language models, in all its games and tries.

Before a request, a bot reserves the most that the request can use. That counts as spent until the
bot tells what was used. So a bot that is killed, or a node that is lost, cannot overspend.
"""

import reprlib
import threading
import uuid
from collections.abc import Callable
from numbers import Real
from typing import NamedTuple, Protocol

from game_mod.protocol.errors import ToolError
from game_mod.tools.learning.bots.choice import CannotPlay

DEFAULT_USD, DEFAULT_TOKENS = 5, 2_000_000
_MOST_LIMIT = 10**15
_PAUSE_SECONDS = 0.1
# A reservation on a node that was lost is never settled, so the wait for one ends after 20 minutes.
_MOST_PAUSES = 12_000


def check_limit(value: object) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= _MOST_LIMIT:
        return float(value)
    raise ValueError(f"a number from 0 to {_MOST_LIMIT}")


class Amount(NamedTuple):
    tokens: float = 0
    usd: float | None = None
    """None if no price is known."""

    def __str__(self) -> str:
        price = "" if self.usd is None else f" and {self.usd:.4f} US dollars"
        return f"{self.tokens:,.0f} tokens{price}"

    def plus(self, other: "Amount", sign: int = 1) -> "Amount":
        usd = self.usd if other.usd is None else max((self.usd or 0) + sign * other.usd, 0)
        return Amount(self.tokens + sign * other.tokens, usd)


class Budget(NamedTuple):
    """None is no limit."""

    usd: float | None = DEFAULT_USD
    tokens: float | None = DEFAULT_TOKENS

    @classmethod
    def checked(cls, usd: float | None, tokens: float | None) -> "Budget":
        """Whoever gives one limit does not expect to be stopped by the other's default."""
        for name, limit in (("budget_usd", usd), ("budget_tokens", tokens)):
            try:
                check_limit(0 if limit is None else limit)
            except ValueError as wanted:
                cause = f"`{name}` cannot be {reprlib.repr(limit)}"
                raise ToolError("invalid_option", cause, f"Use {wanted}.") from None
        return cls() if usd is None and tokens is None else cls(usd, tokens)

    def passed_by(self, amount: Amount) -> str | None:
        """Name the flag whose limit the amount is above, with that limit."""
        if self.usd is not None and (amount.usd or 0) > self.usd:
            return f"--budget-usd {self.usd:.12g}"
        if self.tokens is not None and amount.tokens > self.tokens:
            return f"--budget-tokens {self.tokens:.0f}"
        return None


class Books(Protocol):
    """What a game needs of the `Ledger`, which may be on another machine."""

    def reserve(self, holder: str, most: Amount, may_wait: bool) -> bool: ...

    def settle(self, holder: str, reserved: Amount, used: Amount) -> None: ...


class Ledger:
    """One command has one. Any thread may call it."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._lock = threading.Lock()
        self._spent = Amount()
        self._reached: str | None = None
        self._under_way: dict[str, Amount] = {}
        """Each holder's latest reservation, of which most is likely to come back."""

    def spent(self) -> Amount:
        """A request whose use is not known counts with all that was reserved for it."""
        return self._spent

    def reserve(self, holder: str, most: Amount, may_wait: bool) -> bool:
        """Return False if others must settle first. Raises `CannotPlay` if it does not fit."""
        if most.usd is None and self._budget.tokens is None:
            cause = "the model's price is not known, so --budget-usd cannot bound it"
            remedy = "Give --budget-tokens too, or give llm an input_price and an output_price."
            raise CannotPlay("price_unknown", cause, remedy)
        with self._lock:
            self._under_way.pop(holder, None)
            total = self._spent.plus(most)
            if not (limit := self._reached or self._budget.passed_by(total)):
                self._spent, self._under_way[holder] = total, most
                return True
            for other in self._under_way.values():
                total = total.plus(other, -1)
            if self._budget.passed_by(total):
                self._reached = limit
            # Even at the end we wait, since the replies under way are paid for and must be kept.
            if may_wait and self._under_way:
                return False
        cause = f"{limit} has no room for a request that can use {most}, after up to {self._spent}"
        remedy = (
            "Run the command again, with a higher limit or a lower max_tokens if nothing was "
            "spent. Each command has its whole budget, and an evaluation keeps its finished runs. "
            "A run that was stopped is no loss."
        )
        raise CannotPlay("budget_spent", cause, remedy)

    def settle(self, holder: str, reserved: Amount, used: Amount) -> None:
        with self._lock:
            self._under_way.pop(holder, None)
            self._spent = self._spent.plus(used).plus(reserved, -1)


class Account:
    """One game's use of the ledger. `pause` waits for some seconds, or raises to end the run."""

    def __init__(self, ledger: Books, pause: Callable[[float], object]) -> None:
        self._ledger, self._pause = ledger, pause
        self._holder = uuid.uuid4().hex
        self._is_awaited = False

    def reserve(self, most: Amount) -> None:
        pauses = 0
        while not self._ledger.reserve(self._holder, most, pauses < _MOST_PAUSES):
            self._pause(_PAUSE_SECONDS)
            pauses += 1
        self._is_awaited = True

    def settle(self, reserved: Amount, used: Amount) -> None:
        """If the cost is not known, what was reserved for it stays spent."""
        usd = reserved.usd if used.usd is None else used.usd
        self._ledger.settle(self._holder, reserved, used._replace(usd=usd))
        self._is_awaited = False

    def close(self) -> None:
        """Tell the other games that nothing more will come back. The account can be used again."""
        if self._is_awaited:
            self.settle(Amount(), Amount())
