"""What a bot is offered of a state: in an evaluation, in the environment, and from a recording."""

from game_mod.protocol import foresight
from game_mod.protocol.messages import Action, State
from game_mod.protocol.model import ON_REQUEST, Kind, Selection

NO_MOVES = ON_REQUEST | {Kind.SAVE_QUIT}


def moves_of(state: State) -> tuple[Action, ...]:
    """Return the actions that play the run, without those that leave it."""
    return tuple(action for action in state.actions if action.kind not in NO_MOVES)


def only_move(state: State) -> Action | None:
    """Return the one real move of a decision, if it has just one. A plan calls that forced."""
    id = foresight.only_move(state.observation, ((one.kind, one.id) for one in state.actions))
    return next((action for action in state.actions if action.id == id), None)


def for_a_bot(state: State) -> State:
    """Take out `save_quit`, and the ids that count up through the life of a game's process.

    What is left depends only on the run, so a bot cannot play differently in another game.
    """
    seen, moves = state.observation, moves_of(state)
    if isinstance(seen.screen, Selection):
        screen = seen.screen.model_copy(update={"id": "selection"})
        seen = seen.model_copy(update={"screen": screen})
    return State(state_id="", generation=0, screen=state.screen, observation=seen, actions=moves)
