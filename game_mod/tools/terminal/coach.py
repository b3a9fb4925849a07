"""`game-mod coach`: a bot advises on each decision of a person's run.

The coach never acts. It posts advice, and the mod takes that when the person presses a key.
"""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from game_mod.client.blocking import Game
from game_mod.client.errors import GameError, StaleError
from game_mod.protocol.errors import ToolError
from game_mod.protocol.for_bots import moves_of
from game_mod.protocol.messages import State
from game_mod.protocol.model import Ending, MainMenu
from game_mod.protocol.printable import escape, safe
from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.bots.failures import BotError, DisturbedError, UnavailableError
from game_mod.tools.learning.bots.turns import fitting, patiently
from game_mod.tools.learning.evaluation.bot_process import BotProcess
from game_mod.tools.learning.seat import GameLostError
from game_mod.tools.terminal.bot_run import announced_pause, print_metrics

# For a quicker bot, the word that it is thinking would only flicker.
_SLOW_SECONDS = 0.5
_FAILURES = (BotError, DisturbedError, UnavailableError, GameLostError)


class _Advice(NamedTuple):
    action: str | None
    text: str | None


class Coach:
    """`new_desk` gives the desk for each run. The bot must be loaded."""

    def __init__(
        self, game: Game, name: str, bot: BotProcess, new_desk: Callable[[], Desk]
    ) -> None:
        self._game, self._name, self._bot, self._new_desk = game, name, bot, new_desk
        self._desk: Desk | None = None
        self._seed: str | None = None
        """That of the run to which the desk belongs."""
        self._has_begun = False
        self._is_slow = True

    def advise(self) -> None:
        """Advise until the game is gone, the bot cannot play, or an interrupt comes."""
        # An earlier coach may have been killed while the person had it play on.
        self._game.stop_advising()
        print(f"{self._name} advises in the game. Ctrl-C stops.", file=sys.stderr, flush=True)
        try:
            self._follow(self._game.state())
        finally:
            with suppress(GameError):
                self._game.stop_advising()
            self._end_the_run()

    def _follow(self, state: State) -> None:
        asked, advice, before = None, _Advice(None, None), state
        while True:
            if state.actions and not _is_only_handed_back(before, state):
                # A card that is lifted and put back must not cost a model another answer.
                if is_new := asked != (state.observation, state.actions):
                    asked, advice = (state.observation, state.actions), self._think(state)
                if self._post(state, advice) and is_new and advice.action:
                    _print_advice(state, advice)
            before, state = state, self._game.state(after=state)

    def _post(self, state: State, advice: _Advice) -> bool:
        with suppress(StaleError):
            self._game.advise(state, *advice)
            return True
        return False

    def _think(self, state: State) -> _Advice:
        run, screen = state.observation.run, state.observation.screen
        is_gone = isinstance(screen, MainMenu) and not screen.has_save
        has_ended = isinstance(screen, Ending)
        if self._desk and (is_gone or has_ended or (run and str(run.seed) != self._seed)):
            # The person has let the bot play that run, and not their next one.
            self._game.stop_advising()
            self._end_the_run(state if has_ended else None)
        if run is None or has_ended or not moves_of(state):
            return _Advice(None, f"{self._name} is waiting for a decision in a run.")
        if self._is_slow:
            self._post(state, _Advice(None, f"{self._name} is thinking."))
        began = time.monotonic()
        try:
            return self._ask(state, str(run.seed))
        except _FAILURES as error:
            self._has_begun = False  # Its process may have gone.
            said = f"{self._name} has failed at this decision. {error}"
            print(escape(said), file=sys.stderr, flush=True)
            return _Advice(None, fitting(said, self._bot.hide))
        finally:
            self._is_slow = time.monotonic() - began >= _SLOW_SECONDS
            print(escape(self._bot.printed()), end="", file=sys.stderr, flush=True)

    def _ask(self, state: State, seed: str) -> _Advice:
        bot, desk = self._bot, self._desk or self._new_desk()
        self._desk, self._seed = desk, seed
        if not self._has_begun:
            bot.load()
            patiently(lambda: bot.begin(seed), announced_pause)
            self._has_begun = True
        shown, desk.decision = desk.seat.sit(state), desk.decision + 1
        # Of a plan only the first action is shown, and the bot is asked again after it.
        (first, *_), note, _ = patiently(lambda: bot.choose(shown, desk), announced_pause)
        return _Advice(first, note)

    def _end_the_run(self, ending: State | None = None) -> None:
        desk, has_begun, self._desk, self._has_begun = self._desk, self._has_begun, None, False
        if desk is None:
            return
        if ending and has_begun:
            with suppress(*_FAILURES, ToolError):
                self._bot.finish(desk.seat.sit(ending), desk)
        print_metrics(self._bot, desk)


def _print_advice(state: State, advice: _Advice) -> None:
    label = next(action.label for action in state.actions if action.id == advice.action)
    floor = state.observation.run and state.observation.run.floor
    print(safe(f"floor {floor}: {label}{f' ({advice.text})' if advice.text else ''}"), flush=True)


def _is_only_handed_back(before: State, now: State) -> bool:
    """That key takes the advice that stands. The stop key can spoil advice that was being taken."""
    is_back = (before.controls, now.controls) == ("person", "program")
    is_next = is_back and now.generation == before.generation + 1
    return is_next and (now.observation, now.actions) == (before.observation, before.actions)
