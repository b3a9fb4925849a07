"""Gets past the screens that stand before the main menu and ask for no choice."""

from game_mod.client import calls
from game_mod.client.scripts import Script
from game_mod.protocol.messages import State
from game_mod.protocol.model import ON_REQUEST, Ending, Event


def past_notices() -> Script[State]:
    """Leave a run that has ended, and dismiss each notice outside a run.

    Return the decision that follows.
    """
    state = yield from calls.decision()
    while isinstance(state.observation.screen, Ending):
        state = yield from calls.act(state, state.actions[0])
    while _is_notice(state):
        state = yield from calls.act(state, state.actions[0])
    return state


def _is_notice(state: State) -> bool:
    """A notice is a dialog with one answer, or a screen such as an unlock with one way on."""
    screen = state.observation.screen
    if state.observation.run or not isinstance(screen, Event):
        return False
    ordinary = [action for action in state.actions if action.kind not in ON_REQUEST]
    return len(screen.options if screen.kind == "dialog" else ordinary) == 1
