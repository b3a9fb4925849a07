"""Plays one run after another in one game. The same class serves on this machine and on Ray."""

import hashlib
import time
from contextlib import suppress

from game_mod.protocol import projection
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import Action, State
from game_mod.protocol.model import Ending, Event
from game_mod.protocol.text.labels import name_of
from game_mod.tools.learning.evaluation.bot_process import (
    BotError,
    BotProcess,
    DisturbedError,
    OutOfMemoryError,
)
from game_mod.tools.learning.evaluation.results import (
    Makers,
    Outcome,
    Played,
    Result,
    Rules,
    Trial,
    unplayed,
)
from game_mod.tools.learning.own_game import TRIES, Build, GameLostError, MovedOnError, OwnGame


class InterruptedRunError(Exception):
    """The evaluation is ending, so this run has no result."""


class Player:
    """Owns a game, and a process for each bot. Only `interrupt` may come from another thread."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._game = OwnGame(rules.setup)
        self._bots = {bot.name: BotProcess(bot, rules.bot_seconds) for bot in rules.bots}
        self._is_interrupted = False

    def prepare(self) -> Makers:
        """Load each bot and start the game, so that a mistake or a change costs no run."""
        for name in self._bots:
            self._check_loading(name)
        build = None
        with suppress(GameLostError):  # Each run tells of its game too.
            build = self._game.start()
        return Makers({name: bot.take_parts() for name, bot in self._bots.items()}, build)

    def play(self, trial: Trial) -> Played:
        """Play a run. If the game is lost or the bot is disturbed, play the run again."""
        bot, course, endings_lost = self._bots[trial.bot], None, 0
        short_at: list[int] = []
        for tries in range(1, TRIES + 1):
            self._stop_if_interrupted()
            began, is_at_end = time.monotonic(), False
            try:
                # Once the bot has played to the end, that outcome stands. Another try only repeats
                # its actions, for the recording and the score.
                course = self._repeat(course) if course else self._let_play(trial, short_at)
                is_at_end = True
                course.recording = course.recording or self._game.recording()
                course.score = self._game.score()
            except DisturbedError as error:
                cause = f"bot_disturbed: {error}"
                continue
            except GameLostError as error:
                cause, endings_lost = f"{error.code}: {error.cause}", endings_lost + is_at_end
                if course is None or endings_lost < TRIES:
                    continue
                # A fault that repeats after a certain kind of ending must not drop those runs.
                course.log += f"The run lacks its recording or its score. {cause}\n"
            result = course.result(tries, round(time.monotonic() - began, 3))
            makers = Makers({trial.bot: bot.take_parts()}, result.build)
            return Played(result, course.recording, course.log, makers)
        return unplayed(trial, cause, TRIES)._replace(makers=Makers({trial.bot: bot.take_parts()}))

    def interrupt(self) -> None:
        self._is_interrupted = True
        for bot in self._bots.values():
            bot.kill()
        self._game.interrupt()

    def close(self) -> None:
        for bot in self._bots.values():
            bot.close()
        self._game.close()

    def _stop_if_interrupted(self) -> None:
        if self._is_interrupted:
            raise InterruptedRunError

    def _check_loading(self, name: str) -> None:
        bot = self._bots[name]
        for _ in range(TRIES):
            self._stop_if_interrupted()
            try:
                return bot.load()
            except BotError as error:
                cause = f"{name} does not load: {error.cause}"
                remedy = f"Check the name, mend the file, or install what it imports.\n{bot.end()}"
                raise ToolError("invalid_bot", cause, remedy.rstrip()) from None
            except DisturbedError as error:
                cause = f"{name} could not be loaded: {error}"
                bot.close()
        raise ToolError("bot_disturbed", cause, "Free memory or disk space, and try again.")

    def _let_play(self, trial: Trial, short_at: list[int]) -> "_Course":
        """`short_at` has the decisions at which this run's tries have run out of memory."""
        bot = self._bots[trial.bot]
        course = _Course(trial, self._game.start_run(trial.seed), self._game.build)
        self._stop_if_interrupted()
        try:
            bot.load()
        except (BotError, DisturbedError) as error:
            bot.close()
            # It has loaded before, so something around it has changed.
            raise DisturbedError(f"it no longer loads: {error}") from None
        try:
            bot.begin(trial.seed)
            self._take_turns(bot, course)
        except BotError as error:
            course.failure = str(error)
        except OutOfMemoryError as error:
            short_at.append(len(course.actions))
            if short_at.count(short_at[0]) < TRIES:
                raise
            course.failure = f"bot_threw: {error}"
        finally:
            course.log = bot.end()
        self._stop_if_interrupted()
        return course

    def _take_turns(self, bot: BotProcess, course: "_Course") -> None:
        while course.state.screen != "ending":
            if len(course.actions) >= self._rules.most_decisions:
                cause = f"the run had not ended after {len(course.actions)} decisions"
                raise BotError("too_many_decisions", cause)
            action = bot.choose(course.state)
            try:
                course.note(action, self._game.act(action))
            except MovedOnError as moved:
                course.state = moved.state

    def _repeat(self, course: "_Course") -> "_Course":
        state = self._game.start_run(course.trial.seed)
        with suppress(MovedOnError):
            for action in course.actions:
                state = self._game.act(action)
        if _digest(state) != _digest(course.state):
            raise GameLostError("game_lost", "the same actions led elsewhere", "Play it again.")
        return course


class _Course:
    """How a run has gone so far."""

    def __init__(self, trial: Trial, state: State, build: Build) -> None:
        self.trial, self.state, self._build = trial, state, build
        self.actions: list[Action] = []
        self.failure: str | None = None
        self.score: int | None = None
        self.recording = self.log = ""
        self._danger: str | None = None
        self._is_fighting = False

    def note(self, action: Action, after: State) -> None:
        """Remember the action, and what the player faced: a fight as it began, or else the room."""
        self.actions.append(action)
        fight, screen = self.state.observation.fight, self.state.observation.screen
        if fight and not self._is_fighting:
            self._danger = " + ".join(sorted(set(map(name_of, fight.enemies or ()))))
        elif not fight:
            name = (screen.name or screen.id) if isinstance(screen, Event) else None
            self._danger = f"{screen.type}: {name}" if name else screen.type
        self._is_fighting, self.state = fight is not None, after

    def result(self, tries: int, seconds: float) -> Result:
        seen, run = self.state.observation, self.state.observation.run
        ending = seen.screen if isinstance(seen.screen, Ending) else None
        outcome: Outcome = "bot_failed" if ending is None else "victory" if ending.won else "defeat"
        # The version is fixed, so that a run has the digest that stored results have for it.
        last = projection.digest(seen, (), version=1)
        course = "\n".join([*(action.id for action in self.actions), last])
        return Result(
            bot=self.trial.bot,
            seed=self.trial.seed,
            outcome=outcome,
            won=outcome == "victory",
            floor=run.floor if run else None,
            act=run.act if run else None,
            hp=run.hp if run else None,
            score=self.score,
            decisions=len(self.actions),
            killed_by=self._danger if outcome == "defeat" else None,
            error=self.failure,
            digest=hashlib.sha256(course.encode()).hexdigest()[:32],
            game_version=self._build.version,
            mods=self._build.mods,
            mends=self._build.mends,
            tries=tries,
            seconds=seconds,
        )


def _digest(state: State) -> str:
    return projection.digest(state.observation, ())
