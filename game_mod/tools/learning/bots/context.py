"""A bot's second argument. Each of its calls is a request to whoever owns the game."""

import json
import operator
from collections.abc import Callable
from typing import Any

from game_mod.protocol.errors import Problem, ToolError
from game_mod.protocol.messages import Page
from game_mod.protocol.model import ActMap
from game_mod.tools.learning.bots.metrics import checked
from game_mod.tools.learning.bots.sandbox import Sandbox

Channel = Callable[[str, dict[str, Any]], Any]
"""Takes the name of a request and its arguments, and returns the answer. Both are JSON values."""


class Context:
    """What a bot can ask while it decides. Each call blocks, and any thread may make one.

    A mistake in a call raises `ToolError`. If the game fails during one, the run is played again.
    """

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self.stopped: Problem | None = None
        """Why the bot's last answer, if it was a plan, did not take all its actions."""

    def lookup(
        self, words: str = "", *, kind: str | None = None, offset: int = 0, limit: int = 20
    ) -> Page:
        """Search the game's cards, relics, potions, powers, enemies and keywords."""
        page = self._request("lookup", q=words, kind=kind, offset=offset, limit=limit)
        return Page.model_validate_json(page)

    def map(self) -> ActMap:
        """Return the map of the present act."""
        return ActMap.model_validate_json(self._request("map"))

    def sandbox(self, reshuffle: int | None = None, *, clairvoyant: bool = False) -> Sandbox:
        """Return a second game at this decision, in which nothing counts or is recorded.

        Its hidden order and its dice are not the true ones. Each call gives another future, unless
        `reshuffle` numbers one. `clairvoyant` gives the true future, and marks the run's result.
        """
        number = None if reshuffle is None else operator.index(reshuffle)
        opened = self._request("sandbox", reshuffle=number, clairvoyant=bool(clairvoyant))
        return Sandbox(self._request, opened)

    def count(self, /, **metrics: float) -> None:
        """Add to the run's metrics at once, whatever becomes of this decision."""
        self._request("count", counted=checked(metrics))

    def keep(self, value: object) -> None:
        """Add a JSON value as a line to this run's own file, with secrets hidden."""
        try:
            json.dumps(value, allow_nan=False)
        except (TypeError, ValueError) as error:
            remedy = "Keep texts, finite numbers, lists and dictionaries."
            raise ToolError("invalid_request", f"`keep` takes JSON: {error}", remedy) from None
        self._request("keep", value=value)

    def allow(self, seconds: float) -> None:
        """Add to the time limit of this decision, before a wait that is not the bot's own doing.

        Give the wait a timeout of the same length, and raise `TryAgain` if that passes.
        """
        self._request("allow", seconds=float(seconds))

    def reserve(self, *, tokens: float, usd: float | None = None) -> "Reservation":
        """Take the most that a request to a model can use from the whole command's budget.

        Call this before the request, with `usd` if the price is known. If the budget lacks that
        much, the call does not return: the command ends, and this run is no loss.
        """
        number = self._request("reserve", amount=_amount(tokens, usd))
        return Reservation(self._channel, number)

    def _request(self, name: str, /, **arguments: object) -> Any:
        """`Desk` has a method `on_` with this name, which takes these arguments."""
        return self._channel(name, arguments)


class Reservation:
    """A part of the budget. All of it stays spent, unless it is settled."""

    def __init__(self, channel: Channel, number: int) -> None:
        self._channel, self._number = channel, number

    def settle(self, *, tokens: float, usd: float | None = None) -> None:
        """Tell what the request has used, once. The rest goes back to the budget."""
        self._channel("settle", {"number": self._number, "amount": _amount(tokens, usd)})


def _amount(tokens: float, usd: float | None) -> dict[str, float]:
    amount = checked({"tokens": tokens} | ({} if usd is None else {"usd": usd}))
    if min(amount.values()) < 0:
        raise ToolError("invalid_request", "an amount is below 0", "Give what a request uses.")
    return amount
