"""A bot's place at a game: it takes the bot's moves, and gives back what the bot may see."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import NamedTuple

from game_mod.client.blocking import Game
from game_mod.client.errors import HELD, GameError, RefusedError, StaleError
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.errors import Problem, ToolError
from game_mod.protocol.for_bots import NO_MOVES, for_a_bot
from game_mod.protocol.messages import MOST_STEPS, Action, LookupQuery, Page, State
from game_mod.protocol.model import ActMap, Ending, Entry

# The room after the last boss has a few lines of dialogue.
_MOST_STEPS_TO_THE_SUMMARY = 50
# A game whose states pass this often in a row gives no bot a turn.
_MOST_PASSED_STATES = 20
# With ids of this length, the longest plan and the longest note fit in one request.
_MOST_STEP_BYTES = 140


class GameLostError(ToolError):
    """The game crashed, hung or left the run in doubt. Another run can be started."""


class MovedOnError(Exception):
    """The game or a person has moved on, so the action did not run. `state` is now due."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.state = state
        message = "The plan did not start, because the game had moved on."
        self.problem = Problem(
            code="stale_generation", message=message, touched="no", remedy="Choose again."
        )


class Taken(NamedTuple):
    """The ids of the actions that ran, the next decision, and why the rest of a plan did not."""

    ids: Sequence[str]
    state: State
    stopped: Problem | None = None


class Seat:
    """Each call can raise `GameLostError`. `on_wait` is called when a person takes the controls."""

    def __init__(
        self, client: Game | None = None, on_wait: Callable[[], None] = lambda: None
    ) -> None:
        self._client = client
        self._on_wait = on_wait
        self._passed_states = 0

    def sit(self, state: State) -> State:
        """Go on from this state of the game's client, and return it as a bot sees it."""
        self._state = state
        shown = for_a_bot(state)
        if shown.screen != "ending" and not (shown.observation.run and shown.actions):
            raise lost(f"the run cannot go on from the screen {shown.screen}")
        return shown

    def act(self, action: Action | str, note: str | None = None) -> State:
        """Take an action of the latest state, and return the next decision of this run.

        Raises `MovedOnError` if that state has passed.
        """
        with self._acting():
            return self.sit(self._game.act(self._state, action, note=note))

    def take(self, ids: Sequence[str], note: str | None = None) -> Taken:
        """Take one action or a plan, whose first action is on offer. It raises as `act` does."""
        steps = [ids[0], *takewhile(_may_be_a_move, ids[1:MOST_STEPS])]
        cut = _cut_at(len(steps)) if len(steps) < len(ids) else None
        if len(steps) == 1:
            return Taken(steps, self.act(steps[0], note), cut)
        with self._acting():
            outcome = self._game.plan(self._state, steps, note=note)
        taken = [step.action for step in outcome.steps if step.status == "settled"]
        return Taken(taken, self.sit(outcome.state), outcome.stopped or cut)

    def score(self) -> int | None:
        """Return the score of a run that has ended. A victory shows it only some screens later."""
        state = self._state
        with watched():
            for _ in range(_MOST_STEPS_TO_THE_SUMMARY):
                onwards = [one for one in state.actions if one.kind == "confirm_victory"]
                if not onwards:
                    break
                state = self._game.act(state, onwards[0])
        screen = state.observation.screen
        return screen.score if isinstance(screen, Ending) else None

    def checkpoint(self) -> Checkpoint:
        with watched():
            return self._game.checkpoint()

    def lookup(self, query: LookupQuery) -> Page:
        with watched():
            return self._game.lookup(query.q, **query.model_dump(exclude={"q"}))

    def map(self) -> ActMap | None:
        """Return None once the run is over."""
        with watched():
            try:
                return self._game.map()
            except RefusedError as error:
                if error.code == "no_run" and self._state.screen == "ending":
                    return None
                raise

    def catalogue(self, kind: str | None) -> Iterator[Entry]:
        offset: int | None = 0
        with watched():
            while offset is not None:
                page = self._game.lookup(kind=kind, offset=offset, limit=100)
                yield from page.entries
                offset = page.next_offset

    @property
    def _game(self) -> Game:
        assert self._client is not None
        return self._client

    @contextmanager
    def _acting(self) -> Iterator[None]:
        with watched():
            try:
                yield
            except StaleError as error:
                self._passed_states += error.code != HELD
                if self._passed_states > _MOST_PASSED_STATES:
                    raise lost("the game keeps moving on by itself") from None
                raise MovedOnError(self.sit(self._next_decision())) from None
        self._passed_states = 0

    def _next_decision(self) -> State:
        """A person may keep the controls for as long as they like."""
        state = self._game.state()
        if state.controls == "person":
            self._on_wait()
        while state.controls == "person":
            state = self._game.state(after=state)
        return self._game.decision()


@contextmanager
def watched() -> Iterator[None]:
    try:
        yield
    except GameError as error:
        raise lost(f"{error.code}: {error.cause}") from error


def lost(cause: str) -> GameLostError:
    return GameLostError("game_lost", cause, "Start another run.")


def _may_be_a_move(id: str) -> bool:
    """A bot that could leave a run by a later step of a plan would never have to lose one."""
    leaves = id.partition("/")[0] in NO_MOVES
    return bool(id) and id.isprintable() and len(json.dumps(id)) <= _MOST_STEP_BYTES and not leaves


def _cut_at(steps: int) -> Problem:
    code, cause = "action_not_current", "its next action is not on offer"
    if steps == MOST_STEPS:
        code, cause = "plan_too_long", f"a plan has at most {MOST_STEPS} actions"
    message = f"The plan stopped, because {cause}."
    return Problem(code=code, message=message, touched="yes", remedy="Choose again.")
