"""Plays whatever screen comes up, and remembers how it got there."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from game_mod.client.blocking import Game
from game_mod.client.errors import RefusedError, StaleError
from game_mod.protocol import model
from game_mod.protocol.messages import Action, State
from game_mod.protocol.model import Kind
from game_mod.tools.shipping.selftest import AVOIDED, LEAVING
from game_mod.tools.sweep.results import FailedError, NotOfferedError

SEED = "SWEEP"
# The player outlives any enemy for some turns, and can pay for whatever is on offer.
PLENTY = 999

# A fight with a starting deck takes a few dozen decisions, and any other screen far fewer.
_MOST_DECISIONS = 400
# A game whose states pass this often in a row lets nobody act.
_MOST_PASSED_STATES = 20
_KNOWN_DECISIONS = ("map", "ending", "main_menu")
# Taking these back or passing them up ends a screen without playing it.
_LAST_RESORTS = {*LEAVING, Kind.CANCEL, Kind.DISCARD_POTION, Kind.USE_POTION}

Goal = Callable[[State], object]


class Pilot:
    """Plays one thing. Its calls raise `GameError` or `FailedError` if that goes wrong."""

    state: State
    """The decision that is due."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.scenario: dict[str, Any] | None = None
        self.actions: list[str] = []
        self.remarks: dict[str, None] = {}
        self._taken = Counter[object]()

    def start(self, character: str, *, seed: str = SEED, **setup: Any) -> None:
        self.scenario, self.actions = {"character": character, "seed": seed, **setup}, []
        self._taken.clear()
        self.state = self.game.start_scenario(character, seed=seed, **setup)

    def offered(self, kind: Kind) -> list[Action]:
        return [action for action in self.state.actions if action.kind == kind]

    def act(self, action: Action | str) -> None:
        """Take the action. If the game has moved on by itself, take it in the state now due."""
        id = action if isinstance(action, str) else action.id
        for _ in range(_MOST_PASSED_STATES):
            if self._tries(id):
                return
        raise self._restless()

    def play_until(self, is_there: Goal, choose: Callable[[], Action | None] | None = None) -> None:
        """Play on until the goal holds, or the run is over. `choose` has the first say."""
        self.wander(lambda state: is_there(state) or is_over(state), choose)

    def finish(self, is_there: Goal = lambda _: False) -> None:
        """Play on until the room is done, unless the goal holds sooner."""
        self.wander(lambda state: is_there(state) or state.screen in _KNOWN_DECISIONS)

    def reach_the_menu(self) -> model.MainMenu:
        """Play on through whatever follows a run or comes before one."""
        self.wander(lambda state: state.screen == "main_menu")
        menu = self.state.observation.screen
        assert isinstance(menu, model.MainMenu)
        return menu

    def wander(
        self,
        is_there: Goal,
        choose: Callable[[], Action | None] | None = None,
        most: int = _MOST_DECISIONS,
    ) -> None:
        passed = 0
        for _ in range(most):
            if is_there(self.state):
                return
            passed = 0 if self._tries(((choose and choose()) or self._choose()).id) else passed + 1
            if passed == _MOST_PASSED_STATES:
                raise self._restless()
        raise FailedError(f"no_way_on: {most} decisions did not lead on from {place(self.state)}")

    def _tries(self, id: str) -> bool:
        """Return False if the state had passed, which the mod reports as an early decision."""
        before = self.state
        self.actions.append(id)
        try:
            self.state = self.game.act(before, id)
        except StaleError:
            self.actions.pop()
            self.state = self.game.decision()
            return False
        except RefusedError as error:
            if error.code != "action_not_current":
                raise
            kind = self.actions.pop().partition("/")[0]
            raise NotOfferedError(f"not_offered: {place(before)} offers no {kind}") from None
        self._taken[_occasion(before), id] += 1
        if isinstance(screen := before.observation.screen, model.Unsupported):
            self.remarks[f"passed the unknown screen {screen.name} by its only button"] = None
        return True

    def _choose(self) -> Action:
        """Take what a screen offers before leaving it, but repeat nothing while there is a choice.

        The hardest hit goes first, so that a fight ends soon.
        """
        occasion = _occasion(self.state)
        allowed = [x for x in self.state.actions if x.kind not in AVOIDED - {Kind.CANCEL}]
        if not allowed:
            raise FailedError(f"no_decision: {place(self.state)} offers no way on")

        def rank(action: Action) -> tuple[object, ...]:
            is_spared = action.kind in (Kind.USE_POTION, Kind.CANCEL)
            repeats = self._taken[occasion, action.id]
            return repeats, action.kind in _LAST_RESORTS, is_spared, -(action.damage or 0)

        return min(allowed, key=rank)

    def _restless(self) -> FailedError:
        return FailedError(f"moved_on: {place(self.state)} keeps changing by itself")


def is_over(state: State) -> bool:
    return state.screen in ("ending", "main_menu")


def place(state: State) -> str:
    """Name the screen, and tell apart those that the state gives one type."""
    match screen := state.observation.screen:
        case model.Event(kind="notice"):
            return f"notice {screen.id}"
        case model.Event():
            return screen.kind
        case model.Selection():
            return f"selection {screen.source}"
        case model.Unsupported():
            return f"unsupported {screen.name}"
    return state.screen


def _occasion(state: State) -> object:
    """Within one occasion, an action that is offered again has not led anywhere."""
    seen = state.observation
    selection = seen.screen.id if isinstance(seen.screen, model.Selection) else None
    return seen.run and seen.run.floor, seen.fight and seen.fight.turn, state.screen, selection
