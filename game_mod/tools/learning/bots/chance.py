"""The bot `random`."""

import random

from game_mod.protocol.messages import Action, State


def choose(state: State) -> Action:
    return random.choice(state.actions)
