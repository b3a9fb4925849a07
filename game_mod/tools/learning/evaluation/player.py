"""Plays one run after another in one game. The same class serves on this machine and on Ray."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from game_mod.protocol import projection
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import State
from game_mod.protocol.scenarios import Scenario
from game_mod.tools.learning.bots.budget import Account, Books, Ledger
from game_mod.tools.learning.bots.choice import CannotPlay
from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.bots.failures import (
    BotError,
    DisturbedError,
    OutOfMemoryError,
    UnavailableError,
)
from game_mod.tools.learning.bots.look_ahead import SecondGame
from game_mod.tools.learning.bots.metrics import summed
from game_mod.tools.learning.evaluation.bot_process import BotProcess
from game_mod.tools.learning.evaluation.course import Course, play_out
from game_mod.tools.learning.evaluation.results import Makers, Played, Rules, Trial, unplayed
from game_mod.tools.learning.own_game import TRIES, OwnGame, UnfitStartError
from game_mod.tools.learning.seat import GameLostError, MovedOnError


class InterruptedRunError(Exception):
    """The evaluation is ending, so this run has no result."""


@dataclass
class _Tries:
    """What the tries of one run have left so far."""

    count: int = 0
    desks: list[Desk] = field(default_factory=list)
    short_at: list[int] = field(default_factory=list)
    """The decisions at which they have run out of memory."""
    log: str = ""
    """What the bot has printed in the latest."""
    course: Course | None = None
    pause: tuple[float, str] = (0, "")
    """Until when the bot waits after `TryAgain`, and why."""

    def news(self) -> str:
        if not (self.course and self.desks):
            return "starting"
        run, desk = self.course.state.observation.run, self.desks[-1]
        news = [f"floor {run and run.floor}", f"decision {desk.decision}"]
        news += [f"sandbox {desk.look_ahead.opened}"] * bool(desk.look_ahead.opened)
        news += [f"try {self.count}"] * (self.count > 1)
        news += [f"waiting ({self.pause[1]})"] * (time.monotonic() < self.pause[0])
        return ", ".join(news)


class Player:
    """Owns a game, and a process for each bot. The players of one command share its `ledger`.

    Another thread may call `halt`, `interrupt` and `doing`.
    """

    def __init__(self, rules: Rules, ledger: Books | None = None) -> None:
        self._rules = rules
        self._account = Account(ledger or Ledger(rules.budget), self._pause)
        self._stop: ToolError | None = None
        self._game, self._second = OwnGame(rules.setup), SecondGame(rules.setup)
        self._bots = {bot.name: BotProcess(bot, rules.bot_seconds) for bot in rules.bots}
        self._interrupted = threading.Event()
        self._loading = ""
        self._playing: tuple[Trial, _Tries] | None = None

    def prepare(self) -> Makers:
        """Load each bot and start the game, so that a mistake or a change costs no run."""
        for name, bot in self._bots.items():
            self._loading = f"loading {name}"
            check_loading(name, bot, self._pause)
        build, self._loading = None, ""
        with suppress(GameLostError):  # Each run tells of its game too.
            build = self._game.start()
        return Makers({name: bot.take_parts() for name, bot in self._bots.items()}, build)

    def play(self, trial: Trial) -> Played:
        """Play a run. If the game is lost or the bot is disturbed, play the run again."""
        tries = _Tries()
        self._playing = trial, tries
        try:
            played = self._play_until_done(trial, tries)
        except InterruptedRunError:
            if self._stop is None:
                raise
            cause = f"{self._stop.code}: another run has ended the command"
            played = unplayed(trial, cause, tries.count)._replace(log=tries.log)
        self._playing = None
        return self._with_costs(played, tries)

    def cut_short(self) -> Played | None:
        """After `interrupt`, return what the run under way had counted and kept, if anything."""
        if self._playing is None:
            return None
        trial, tries = self._playing
        stop = ToolError("interrupted", "the command was stopped", "Run it again.")
        played = unplayed(trial, f"{stop.code}: {stop.cause}", tries.count)
        played = self._with_costs(played._replace(log=tries.log, stop=stop), tries)
        return played if played.kept or played.result.discarded_metrics else None

    def doing(self) -> str:
        """Say how far the present run has come. Between runs this is empty."""
        playing = self._playing
        return f"{playing[0]}: {playing[1].news()}" if playing else self._loading

    def halt(self, stop: ToolError) -> None:
        """End the present run without a result. It still tells what it has counted and kept."""
        self._stop = stop
        self._end_the_bots()

    def interrupt(self) -> None:
        self._end_the_bots()
        self._game.interrupt()
        self._second.game.interrupt()

    def close(self) -> None:
        for bot in self._bots.values():
            bot.close()
        self._game.close()
        self._second.close()

    def _with_costs(self, played: Played, tries: _Tries) -> Played:
        bot = self._bots[name := played.result.bot]
        metrics = [desk.shown_metrics(bot.hide) for desk in tries.desks]
        counts = played.result.won is not None
        news = {
            "metrics": metrics.pop() if counts else {},
            "discarded_metrics": summed(*metrics),
            "clairvoyant": any(desk.look_ahead.is_clairvoyant for desk in tries.desks),
        }
        return played._replace(
            result=played.result.model_copy(update=news),
            makers=Makers({name: bot.take_parts()}, played.result.build if counts else None),
            kept="".join(desk.shown_lines(bot.hide) for desk in tries.desks),
        )

    def _end_the_bots(self) -> None:
        self._interrupted.set()
        for bot in self._bots.values():
            bot.kill()

    def _pause(self, seconds: float = 0) -> None:
        """Also without `seconds`, this ends the run if the evaluation is ending."""
        if self._interrupted.wait(seconds):
            raise InterruptedRunError

    def _play_until_done(self, trial: Trial, tries: "_Tries") -> Played:
        course, endings_lost = None, 0
        while tries.count < TRIES:
            tries.count += 1
            self._pause()
            began, is_at_end = time.monotonic(), False
            try:
                # Once the bot has played to the end, that outcome stands. Another try only repeats
                # its actions, for the recording and the score.
                course = self._repeat(course) if course else self._let_play(trial, tries)
                is_at_end = True
                course.recording = course.recording or self._game.recording()
                course.score = self._game.score()
            except UnavailableError as error:
                return unplayed(trial, str(error), tries.count)._replace(log=tries.log)
            except CannotPlay as stop:
                played = unplayed(trial, f"{stop.code}: {stop.cause}", tries.count)
                return played._replace(log=tries.log, stop=stop)
            except DisturbedError as error:
                cause = f"bot_disturbed: {error}"
                continue
            except GameLostError as error:
                cause, endings_lost = f"{error.code}: {error.cause}", endings_lost + is_at_end
                if course is None or endings_lost < TRIES:
                    continue
                # A fault that repeats after a certain kind of ending must not drop those runs.
                tries.log += f"The run lacks its recording or its score. {cause}\n"
            result = course.result(tries.count, round(time.monotonic() - began, 3))
            return Played(
                result, course.recording, tries.log, stop=course.stop, fights=course.fights
            )
        return unplayed(trial, cause, TRIES)

    def _let_play(self, trial: Trial, tries: "_Tries") -> Course:
        bot = self._bots[trial.bot]
        first = self._begin(trial)
        course = tries.course = Course(trial, first, self._game.build, self._rules.until)

        def pause(seconds: float, why: str) -> None:
            tries.pause = time.monotonic() + seconds, bot.hide(why)
            self._pause(seconds)

        self._pause()
        try:
            bot.load()
        except (BotError, DisturbedError) as error:
            bot.close()
            # It has loaded before, so something around it has changed.
            raise DisturbedError(f"it no longer loads: {error}") from None
        desk = Desk(self._game, tries.count, account=self._account, second=self._second)
        tries.desks.append(desk)
        try:
            play_out(bot, desk, course, self._rules.most_decisions, pause)
        except OutOfMemoryError as error:
            tries.short_at.append(len(course.moves))
            if tries.short_at.count(tries.short_at[0]) < TRIES:
                raise
            course.failure = f"bot_threw: {error}"
        finally:
            self._account.close()
            tries.log = bot.end()
        self._pause()
        return course

    def _begin(self, trial: Trial) -> State:
        if trial.start is None:
            return self._game.start_run(trial.seed)
        if isinstance(start := self._rules.starts[trial.start], Scenario):
            # Otherwise the user's settings would give the ascension.
            told = {"seed": trial.seed, "ascension": start.ascension or 0}
            start = start.model_copy(update=told)
        try:
            return self._game.start_at(start, trial.reshuffle)
        except UnfitStartError as error:
            raise ToolError(error.code, f"{trial.start}: {error.cause}", error.remedy) from None

    def _repeat(self, course: Course) -> Course:
        state = self._begin(course.trial)
        with suppress(MovedOnError):
            for move in course.moves:
                state = self._game.act(*move)
        if _digest(state) != _digest(course.state):
            raise GameLostError("game_lost", "the same actions led elsewhere", "Play it again.")
        return course


def check_loading(name: str, bot: BotProcess, check: Callable[[], None] = lambda: None) -> None:
    """Raises `ToolError` unless the bot loads. `check` is called before each try."""
    for _ in range(TRIES):
        check()
        try:
            return bot.load()
        except BotError as error:
            cause = f"{name} does not load: {error.cause}"
            remedy = "Check the name and its parameters, mend the file, or install what it imports."
            raise ToolError("invalid_bot", cause, f"{remedy}\n{bot.end()}".rstrip()) from None
        except DisturbedError as error:
            cause = f"{name} could not be loaded: {error}"
            bot.close()
    raise ToolError("bot_disturbed", cause, "Free memory or disk space, and try again.")


def _digest(state: State) -> str:
    return projection.digest(state.observation, ())
