"""What a demo does for a spectator: it takes its time, and says what is at stake in each move."""

import time

from game_mod.client.blocking import Game
from game_mod.protocol.messages import Action, State
from game_mod.protocol.model import Fight

FPS = 60
PAUSE_SECONDS = 0.6


def act_slowly(game: Game, state: State, action: Action) -> State:
    time.sleep(PAUSE_SECONDS)
    return game.act(state, action, note=note_on(action, state))


def note_on(action: Action, state: State) -> str | None:
    run, fight = state.observation.run, state.observation.fight
    if fight and action.kind == "play_card":
        return _note_on_play(action, _unblocked(fight))
    if fight and action.kind == "end_turn":
        return f"That is all for this turn. I expect to take {_unblocked(fight)} damage."
    if run and action.kind == "rest":
        return f"Health is at {run.hp} of {run.max_hp}."
    return None


def _note_on_play(action: Action, unblocked: int) -> str | None:
    enemy, damage = action.enemy, action.damage
    if enemy and enemy.hp and damage:
        if damage >= enemy.hp + (enemy.block or 0):
            return f"{damage} damage should finish {enemy.name} before it moves again."
        return f"{enemy.name} has {enemy.hp} health left, and this hits for {damage}."
    numbers = (action.card and action.card.numbers) or {}
    if stopped := min(numbers.get("block", 0), unblocked):
        return f"{unblocked} damage is coming, and this stops {stopped} of it."
    return None


def _unblocked(fight: Fight) -> int:
    intents = (intent for enemy in fight.enemies or () for intent in enemy.intents or ())
    incoming = sum((intent.damage or 0) * (intent.hits or 0) for intent in intents)
    return max(incoming - (fight.block or 0), 0)
