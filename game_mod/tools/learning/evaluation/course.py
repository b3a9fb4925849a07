"""A bot's way through one run. An evaluation and `game-mod play --bot` share this loop."""

import hashlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from game_mod.protocol import projection
from game_mod.protocol.messages import State
from game_mod.protocol.model import Ending, Event, Kind
from game_mod.protocol.text.labels import name_of
from game_mod.recording.fights import FightFinder, FightSummary
from game_mod.recording.glimpse import Glimpse
from game_mod.tools.learning.bots.choice import CannotPlay
from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.bots.failures import BotError, DisturbedError, UnavailableError
from game_mod.tools.learning.bots.turns import patiently, take_turn
from game_mod.tools.learning.evaluation.bot_process import BotProcess
from game_mod.tools.learning.evaluation.results import Outcome, Result, Trial
from game_mod.tools.learning.evaluation.starts import Until
from game_mod.tools.learning.own_game import Build
from game_mod.tools.learning.seat import GameLostError, Taken


class Move(NamedTuple):
    id: str
    note: str | None


class Course:
    """How a run has gone so far."""

    def __init__(self, trial: Trial, state: State, build: Build, until: Until = "run") -> None:
        self.trial, self.state, self._build, self._until = trial, state, build, until
        self._finder = FightFinder()
        self._finder.see(Kind.START_RUN, Glimpse.of(state))
        self.moves: list[Move] = []
        self.failure: str | None = None
        self.stop: CannotPlay | None = None
        """What the bot has raised in `finish`, when the run already had its outcome."""
        self.score: int | None = None
        self.recording = ""
        self._danger: str | None = None
        self._is_fighting = False

    @property
    def fights(self) -> Sequence[FightSummary]:
        return self._finder.fights

    @property
    def is_over(self) -> bool:
        has_fought = bool(self.fights) and self.fights[0].outcome != "unfinished"
        return self.state.screen == "ending" or (self._until == "fight" and has_fought)

    def add(self, taken: Taken, note: str | None) -> None:
        """Remember the actions, and what the player faced: a fight as it began, or else the room.

        A plan ends where a fight or a turn begins or ends, so none of those is passed over.
        """
        self.moves += (Move(id, note) for id in taken.ids)
        for id in taken.ids:
            self._finder.see(id, None)
        self._finder.look(Glimpse.of(taken.state))
        fight, screen = self.state.observation.fight, self.state.observation.screen
        if fight and not self._is_fighting:
            self._danger = " + ".join(sorted(set(map(name_of, fight.enemies or ()))))
        elif not fight:
            name = (screen.name or screen.id) if isinstance(screen, Event) else None
            self._danger = f"{screen.type}: {name}" if name else screen.type
        self._is_fighting, self.state = fight is not None, taken.state

    def result(self, tries: int, seconds: float) -> Result:
        seen, run = self.state.observation, self.state.observation.run
        has_died = isinstance(seen.screen, Ending) and not seen.screen.won
        outcome: Outcome = "defeat" if has_died else "victory" if self.is_over else "bot_failed"
        # The version is fixed, so that a run has the digest that stored results have for it.
        last = projection.digest(seen, (), version=1)
        course = "\n".join([*(move.id for move in self.moves), last])
        return Result(
            **self.trial._asdict(),
            outcome=outcome,
            won=outcome == "victory",
            floor=run.floor if run else None,
            act=run.act if run else None,
            hp=run.hp if run else None,
            max_hp=run.max_hp if run else None,
            score=self.score,
            decisions=len(self.moves),
            killed_by=self._danger if outcome == "defeat" else None,
            error=self.failure,
            digest=hashlib.sha256(course.encode()).hexdigest()[:32],
            game_version=self._build.version,
            mods=self._build.mods,
            mends=self._build.mends,
            tries=tries,
            seconds=seconds,
        )


def play_out(
    bot: BotProcess,
    desk: Desk,
    course: Course,
    most_decisions: int,
    pause: Callable[[float, str], object],
) -> None:
    """Let a loaded bot play to the end of the run, or until it fails."""
    try:
        patiently(lambda: bot.begin(course.trial.deal.dice), pause)
        while not course.is_over:
            if (left := most_decisions - len(course.moves)) <= 0:
                cause = f"the run had not ended after {len(course.moves)} decisions"
                raise BotError("too_many_decisions", cause)
            desk.decision = len(course.moves) + 1
            ids, note, _ = patiently(lambda: bot.choose(course.state, desk), pause)
            course.add(take_turn(desk, ids[:left], note), note)
    except BotError as error:
        course.failure = str(error)
    else:
        _finish(bot, desk, course, pause)


def _finish(
    bot: BotProcess, desk: Desk, course: Course, pause: Callable[[float, str], object]
) -> None:
    """The outcome stands whatever happens here, or a bot could undo a defeat by failing."""
    desk.decision = len(course.moves) + 1
    try:
        patiently(lambda: bot.finish(course.state, desk), pause)
    except (BotError, DisturbedError, UnavailableError, GameLostError, CannotPlay) as error:
        course.failure = f"finish_failed: {error}"
        course.stop = error if isinstance(error, CannotPlay) else None
