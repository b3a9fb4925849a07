"""One bot plays a run, and prints a line for each floor."""

from game_mod.client.blocking import Game
from game_mod.protocol.messages import State
from game_mod.protocol.model import Ending
from game_mod.protocol.text.labels import name_of
from game_mod.tools.demo import commentary
from game_mod.tools.learning import greedy


def play_alone(game: Game, is_watched: bool) -> None:
    act = commentary.act_slowly if is_watched else Game.act
    state = game.decision()
    floor, decisions, what = 0, 0, ""
    while not isinstance(screen := state.observation.screen, Ending):
        action = greedy.choose(state)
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


def _standing(state: State) -> str:
    run = state.observation.run
    return (
        f"HP {run.hp:>2}/{run.max_hp}  {run.gold:>3} gold  {len(run.deck or ())} cards"
        if run
        else ""
    )
