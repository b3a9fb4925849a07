"""One bot plays a run, and prints a line for each floor."""

from game_mod.client.blocking import Game
from game_mod.client.errors import no_decision
from game_mod.protocol.messages import Action, State
from game_mod.protocol.model import ON_REQUEST, Ending
from game_mod.protocol.text.labels import name_of
from game_mod.tools.demo import commentary
from game_mod.tools.learning.bots import greedy


def play_alone(game: Game, is_watched: bool) -> None:
    act = commentary.act_slowly if is_watched else Game.act
    state = game.decision()
    floor, decisions, what = 0, 0, ""
    while not isinstance(screen := state.observation.screen, Ending):
        action = _choose(game, state)
        state = act(game, state, action)
        decisions += 1
        if action.kind == "start_run" and (run := state.observation.run):
            print(f"{str(action.subject).title()}, seed {run.seed}")
        elif action.kind == "continue_run" and (run := state.observation.run):
            print(f"Continuing the saved run: {str(run.character).title()}, seed {run.seed}")
        elif action.kind == "travel":
            floor += 1
            fight = state.observation.fight
            room = action.id.rpartition(":")[2].replace("unknown", "event").replace("_", " ")
            what = ", ".join(map(name_of, fight.enemies or ())) if fight else room.capitalize()
        elif what and state.screen in ("map", "ending"):
            print(f"Floor {floor:>2}  {what:<32} {_standing(state)}", flush=True)
            what = ""
    print(f"{'Victory' if screen.won else 'Defeat'} on floor {floor}, after {decisions} decisions.")


def _choose(game: Game, state: State) -> Action:
    """Nobody else is at a demo's game, so waiting would not close a screen or end a stall."""
    if ordinary := tuple(one for one in state.actions if one.kind not in ON_REQUEST):
        return greedy.choose(state.model_copy(update={"actions": ordinary}))
    if state.screen == "paused":
        return next(one for one in state.actions if one.kind == "resume")
    raise no_decision(state, game.health().reasons, "no")


def _standing(state: State) -> str:
    run = state.observation.run
    return (
        f"HP {run.hp:>2}/{run.max_hp}  {run.gold:>3} gold  {len(run.deck or ())} cards"
        if run
        else ""
    )
