"""Plays a bot's sandbox in a second game, and keeps the true future from a bot that plays fairly.

The bot never gets the checkpoint. It gets only the states that follow a reshuffle, and only as far
as a reshuffle reaches.
"""

import itertools
from collections.abc import Sequence
from typing import Any

from game_mod import text
from game_mod.client.errors import RefusedError
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.errors import Problem
from game_mod.protocol.ids import MAX_INTEGER
from game_mod.protocol.messages import State
from game_mod.protocol.model import Event
from game_mod.tools.learning.bots.choice import CannotPlay
from game_mod.tools.learning.bots.failures import RequestError
from game_mod.tools.learning.own_game import OwnGame, Setup, UnfitStartError
from game_mod.tools.learning.seat import GameLostError, MovedOnError, Seat


class SecondGame:
    """It is launched when a bot first asks for a sandbox, and then serves run after run."""

    def __init__(self, like: Setup) -> None:
        # A fault stands for something that befalls the played game.
        self.game = OwnGame(like.model_copy(update={"faults": ""}))

    def go_to(self, point: Checkpoint, reshuffle: int | None, *, is_first: bool) -> State:
        """A run's first sandbox gets a reset profile, so that earlier runs leave no trace in it."""
        try:
            return (self.game.start_at if is_first else self.game.go_to)(point, reshuffle)
        except UnfitStartError as error:
            cause = f"the sandbox cannot be opened: {error.cause}"
            raise CannotPlay(error.code, cause, error.remedy) from None

    def close(self) -> None:
        self.game.close()


class LookAhead:
    """The sandboxes of one try of one run."""

    def __init__(self, seat: Seat, second: SecondGame | None) -> None:
        self._seat, self._second = seat, second
        self.is_clairvoyant = False
        self.opened = 0
        """How many sandboxes the bot has had."""
        self._state: State | None = None
        self._is_fair = True
        self.forget_the_decision()

    def forget_the_decision(self) -> None:
        self._point: Checkpoint | None = None
        # These count down, to stay clear of the small numbers that a bot gives itself.
        self._own_futures = itertools.count(MAX_INTEGER, -1)

    def open(self, reshuffle: int | None, clairvoyant: bool) -> dict[str, Any]:
        assert self._second is not None
        future = self._future(reshuffle, clairvoyant)
        self._point = self._point or self._checkpoint()
        self._state, self._is_fair = None, not clairvoyant
        self.is_clairvoyant |= clairvoyant
        state = self._second.go_to(self._point, future, is_first=not self.opened)
        self.opened += 1
        screen = state.observation.screen
        # The game has laid out the sphere's finds already, and no reshuffle moves them.
        is_foggy = isinstance(screen, Event) and screen.kind == "crystal_sphere"
        self._state = _without_actions(state) if is_foggy and self._is_fair else state
        return {"number": self.opened, "state": self._state.model_dump_json()}

    def act(self, number: int, ids: Sequence[str]) -> dict[str, Any]:
        before = self._state
        if number != self.opened or before is None or self._second is None:
            cause = "this sandbox has given way to a later one"
            raise RequestError("sandbox_closed", cause, "Use the latest that `sandbox` returned.")
        if not ids or all(action.id != ids[0] for action in before.actions):
            why = text.why_not(before, ids[0]) if ids and before.actions else "There is no action."
            cause = f"the sandbox cannot take that: {why}"
            raise RequestError("action_not_current", cause, "Take one of `sandbox.state.actions`.")
        stopped: Problem | None
        try:
            _, after, stopped = self._second.game.take(ids)
        except MovedOnError as moved:
            after, stopped = moved.state, moved.problem
        if after.screen == "ending":
            after = _without_actions(after)
        elif self._is_fair and _act_of(after) != _act_of(before):
            after = _without_actions(before)
        self._state = after
        return {"state": after.model_dump_json(), "stopped": stopped and stopped.model_dump_json()}

    def _future(self, reshuffle: int | None, clairvoyant: bool) -> int | None:
        if reshuffle is None:
            return None if clairvoyant else next(self._own_futures)
        if clairvoyant or not 0 <= reshuffle <= MAX_INTEGER:
            remedy = "Give `reshuffle` a whole number from 0, or `clairvoyant` true, but not both."
            raise RequestError("invalid_request", "`sandbox` cannot take that", remedy)
        return reshuffle

    def _checkpoint(self) -> Checkpoint:
        try:
            return self._seat.checkpoint()
        except GameLostError as error:
            if not isinstance(refused := error.__cause__, RefusedError):
                raise
            if refused.code in ("checkpoint_unavailable", "no_run"):
                raise RequestError(refused.code, refused.cause, "Choose without one.") from None
            if refused.code in ("member_missing", "multiplayer_unsupported"):
                cause = f"the sandbox cannot be opened: {refused.cause}"
                raise CannotPlay(refused.code, cause, refused.remedy) from None
            raise


def _act_of(state: State) -> int | None:
    return state.observation.run.act if state.observation.run else None


def _without_actions(state: State) -> State:
    return state.model_copy(update={"actions": ()})
