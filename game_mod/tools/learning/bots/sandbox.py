"""The second game in which a bot tries things, as the bot sees it."""

from collections.abc import Callable
from typing import Any

from game_mod.protocol.errors import Problem
from game_mod.protocol.messages import Action, State
from game_mod.tools.learning.bots.choice import Move


class Sandbox:
    """`context.sandbox()` gives one. It serves until the next such call.

    Its `state` has no actions once the run has ended in it. Nor has that of a fair sandbox, where
    the next step would show a true future: in the next act, or under the Crystal Sphere's fog.
    """

    def __init__(self, request: Callable[..., Any], opened: dict[str, Any]) -> None:
        self._request, self._number = request, opened["number"]
        self.state = State.model_validate_json(opened["state"])
        self.stopped: Problem | None = None
        """Why the latest plan did not take all its actions."""

    def act(self, move: Move) -> State:
        """Take an action, or a list of them as a plan, and return the next decision."""
        steps = move if isinstance(move, list | tuple) else [move]
        ids = [one.id if isinstance(one, Action) else str(one) for one in steps]
        answer = self._request("sandbox_act", number=self._number, ids=ids)
        self.stopped = answer["stopped"] and Problem.model_validate_json(answer["stopped"])
        self.state = State.model_validate_json(answer["state"])
        return self.state
