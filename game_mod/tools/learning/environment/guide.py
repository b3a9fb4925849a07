"""The bot that leads from one fight to the next. It runs in the trainer's own process."""

import os
import reprlib
import threading
import time
from collections.abc import Callable
from typing import Any

from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import State
from game_mod.tools.learning.bots.budget import Account, Budget, Ledger
from game_mod.tools.learning.bots.choice import signal_in
from game_mod.tools.learning.bots.context import Context
from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.bots.failures import BotError, RequestError, UnavailableError
from game_mod.tools.learning.bots.loading import UnfitError, extend_path, is_bot, load
from game_mod.tools.learning.bots.look_ahead import SecondGame
from game_mod.tools.learning.bots.metrics import Metrics
from game_mod.tools.learning.bots.mind import Loop, Mind
from game_mod.tools.learning.bots.naming import find_bot
from game_mod.tools.learning.bots.secrecy import hide, secrets_in, secrets_in_parameters
from game_mod.tools.learning.bots.turns import Result, fault_in, fitting, patiently, take_turn
from game_mod.tools.learning.own_game import OwnGame


class Guide:
    """`bot` is a bot or the name of one. What the bot throws reaches the trainer."""

    def __init__(self, bot: object, seat: OwnGame, budget: Budget) -> None:
        self._seat, self._loop, self._bot = seat, Loop(), bot
        self._second = SecondGame(seat.setup)
        self._account = Account(Ledger(budget), time.sleep)
        self._named = find_bot(bot) if isinstance(bot, str) else None
        if self._named:
            extend_path(self._named)
        elif not is_bot(bot):
            remedy = "Pass a function or a class without calling it, or a bot's name."
            raise ToolError("invalid_option", "`between_fights` is no bot", remedy)
        self._parameters = self._named.parameters if self._named else {}
        self._run: _Run | None = None
        self._begin()  # A mistake shows before a game starts.
        self.forget()

    @property
    def metrics(self) -> Metrics:
        """What the bot has counted in this run so far."""
        return self._run.desk.shown_metrics(self._hide) if self._run else {}

    def forget(self) -> None:
        """Call this when another run begins. A class is then made anew."""
        self._run = None

    def move(self, state: State) -> State:
        run = self._run or self._begin()
        decided = run.ask(lambda: run.mind.choose(state, reprlib.repr))
        if fault := fault_in(decided, state):
            cause = self._hide(f"`between_fights`{fault.removeprefix('it')}")
            raise ToolError("illegal_action", cause, "Return one of state.actions, or its id.")
        return take_turn(run.desk, decided.ids, fitting(decided.note, self._hide)).state

    def finish(self, state: State) -> None:
        if run := self._run:
            run.ask(lambda: run.mind.finish(state))

    def close(self) -> None:
        self.forget()
        self._loop.close()
        self._second.close()

    def _begin(self) -> "_Run":
        run = _Run(Desk(self._seat, account=self._account, second=self._second))
        try:
            bot = load(self._named) if self._named else self._bot
            run.mind = run.ask(lambda: Mind(bot, self._parameters, run.context, self._loop))
        except UnfitError as error:
            cause = f"`between_fights` does not load: {error}"
            raise ToolError("invalid_bot", cause, "Mend the bot, or its name.") from None
        self._run = run
        return run

    def _hide(self, text: str) -> str:
        return hide(text, [*secrets_in(os.environ), *secrets_in_parameters(self._parameters)])


class _Run:
    mind: Mind

    def __init__(self, desk: Desk) -> None:
        self.desk, self.context = desk, Context(self._answer)
        self._one_at_a_time = threading.Lock()
        self._failure: Exception | None = None

    def ask(self, question: Callable[[], Result]) -> Result:
        try:
            return patiently(lambda: self._ask_once(question), lambda wait, _: time.sleep(wait))
        except UnavailableError as error:
            raise ToolError("bot_unavailable", error.cause, "Try again later.") from None
        except BotError as error:
            raise ToolError(error.code, error.cause, "Mend `between_fights`.") from None

    def _ask_once(self, question: Callable[[], Result]) -> Result:
        self.desk.open()
        self.context.stopped, self._failure = self.desk.stopped, None
        try:
            return question()
        except Exception as error:
            if (signal := signal_in(error)) and signal is not error:
                raise signal from None
            raise
        finally:
            # The game's failure counts, whatever the bot has made of it.
            if self._failure:
                raise self._failure

    def _answer(self, name: str, arguments: dict[str, Any]) -> Any:
        with self._one_at_a_time:
            try:
                return self.desk.answer(name, arguments)
            except Exception as error:
                if not isinstance(error, RequestError):
                    self._failure = self._failure or error
                raise
