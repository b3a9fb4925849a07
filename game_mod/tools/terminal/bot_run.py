"""`game-mod play --bot`: a bot plays one run, and each decision is printed as it is taken."""

import sys
import time
from typing import NamedTuple

from game_mod.client.blocking import Game
from game_mod.client.errors import GameError, StaleError
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import State
from game_mod.protocol.model import Ending, MainMenu
from game_mod.protocol.printable import escape, safe
from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.bots.failures import DisturbedError, UnavailableError
from game_mod.tools.learning.evaluation.bot_process import BotProcess
from game_mod.tools.learning.evaluation.course import Course, play_out
from game_mod.tools.learning.evaluation.results import Trial
from game_mod.tools.learning.evaluation.seeds import as_played
from game_mod.tools.learning.own_game import MOST_DECISIONS, Build
from game_mod.tools.learning.seat import GameLostError, Taken

# A run's ending has a few screens, and the timeline may follow.
_MOST_NOTICES = 60


class Wanted(NamedTuple):
    """The run to start. None leaves a thing to the game, or to the run that is under way."""

    character: str | None
    seed: str | None
    ascension: int | None


def first_decision(game: Game, wanted: Wanted) -> State:
    """Go on with the run that is under way, or else start one. No run is ever given up."""
    state = _past_notices(game, game.decision())
    seen = state.observation
    if _is_co_op(state):
        remedy = "Leave the others first, or write a program with the client."
        raise ToolError("not_alone", "a bot of this kind plays only single-player runs", remedy)
    if run := seen.run:
        for name, value in wanted._asdict().items():
            if value is not None and as_played(str(value)) != as_played(str(getattr(run, name))):
                cause = f"a run with the {name} {getattr(run, name)} is under way"
                raise ToolError("run_exists", cause, f"Leave out --{name} to have it played on.")
        return state
    if isinstance(seen.screen, MainMenu) and seen.screen.has_save:
        remedy = "To have the bot play it, first continue it: `game-mod act continue_run`."
        raise ToolError("run_exists", "a run is saved, which a new one would replace", remedy)
    character = wanted.character or "ironclad"
    return _past_notices(
        game, game.start_run(character, seed=wanted.seed, ascension=wanted.ascension)
    )


def play_aloud(
    name: str, bot: BotProcess, desk: Desk, state: State, seed: str | None, pace: float
) -> None:
    """Play to the end, with `pace` seconds after each move. Raises unless the run has ended."""
    run = state.observation.run
    assert run is not None
    print(safe(f"{name} plays {str(run.character).title()}, seed {run.seed}"), flush=True)
    # With the seed as it was typed, the bot has the dice that an evaluation gives it.
    course = _Spoken(Trial(name, seed or str(run.seed)), state, bot, pace)
    try:
        play_out(bot, desk, course, MOST_DECISIONS, announced_pause)
        if course.state.screen == "ending":
            _print_outcome(course, desk)
    except GameLostError as error:
        # The client's own error says whether the action ran, and what to do about it.
        raise error.__cause__ if isinstance(error.__cause__, GameError) else error from None
    except UnavailableError as error:
        raise ToolError("bot_unavailable", error.cause, "Try again later.") from None
    except DisturbedError as error:
        raise ToolError("bot_disturbed", str(error), "Free memory or disk space.") from None
    finally:
        print_metrics(bot, desk)
    if course.failure:
        code, _, cause = course.failure.partition(": ")
        raise course.stop or ToolError(code, cause, "Mend the bot, or give it other parameters.")


class _Spoken(Course):
    def __init__(self, trial: Trial, state: State, bot: BotProcess, pace: float) -> None:
        super().__init__(trial, state, Build(None, None))
        self._bot, self._pace = bot, pace

    def add(self, taken: Taken, note: str | None) -> None:
        print(escape(self._bot.printed()), end="", file=sys.stderr, flush=True)
        run, labels = self.state.observation.run, {x.id: x.label for x in self.state.actions}
        where = f"floor {run.floor:>2}  HP {run.hp}/{run.max_hp}" if run and run.floor else ""
        for number, id in enumerate(taken.ids, len(self.moves) + 1):
            print(f"{number:>4}  {where:<21}{safe(labels.get(id, id))}")
            where = ""  # The game tells how it stands only after the last step of a plan.
        for remark in (note if taken.ids else None, taken.stopped and f"({taken.stopped.message})"):
            if remark:
                print(f"{'':>29}{safe(remark)}")
        sys.stdout.flush()
        super().add(taken, note)
        time.sleep(self._pace)


def _is_co_op(state: State) -> bool:
    return state.screen == "lobby" or state.observation.party is not None


def _past_notices(game: Game, state: State) -> State:
    """Go on to the main menu or to a run. The mod lists no answer that would lose anything."""
    for _ in range(_MOST_NOTICES):
        is_in_a_run = state.observation.run and state.screen != "ending"
        if is_in_a_run or state.screen == "main_menu" or _is_co_op(state):
            break
        try:
            state = game.act(state, state.actions[0])
        except StaleError:
            state = game.decision()
    return state


def announced_pause(seconds: float, why: str) -> None:
    print(safe(f"The bot is asked again in {seconds:g} s: {why}"), file=sys.stderr, flush=True)
    time.sleep(seconds)


def _print_outcome(course: Course, desk: Desk) -> None:
    seen = course.state.observation
    assert isinstance(seen.screen, Ending)
    floor = f" on floor {seen.run.floor}" if seen.run else ""
    outcome = "Victory" if seen.screen.won else "Defeat"
    print(f"{outcome}{floor}, after {len(course.moves)} decisions.", flush=True)
    if desk.look_ahead.is_clairvoyant:
        print("The bot was clairvoyant: it has asked for the true future.")
    if (score := desk.seat.score()) is not None:
        print(f"The score is {score}.")


def print_metrics(bot: BotProcess, desk: Desk) -> None:
    """What a run has cost is also of interest when it is cut short."""
    print(escape(bot.end()), end="", file=sys.stderr, flush=True)
    for name, value in sorted(desk.shown_metrics(bot.hide).items()):
        print(f"{name}: {value:.12g}")
