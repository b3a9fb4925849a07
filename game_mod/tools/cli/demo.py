"""`game-mod demo`: starts the simulated game, and has the bot play a seeded run."""

import argparse

from game_mod.client.blocking import Game
from game_mod.protocol.messages import MOST_PLAYERS, State
from game_mod.protocol.model import Ending
from game_mod.protocol.text.labels import name_of
from game_mod.tools.cli import bot, commentary
from game_mod.tools.cli.arguments import Commands, add_command, add_world, number, seed, world_of
from game_mod.tools.cli.coop_demo import play_together
from game_mod.tools.launching.simulate import simulate


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "demo", _run, "have a bot play a run in a simulated game", "--campaign full"
    )
    parser.add_argument(
        "--seed", metavar="S", type=seed, default="DEMO", help="the run's seed (default: DEMO)"
    )
    parser.add_argument(
        "--players",
        metavar="N",
        type=number(1, MOST_PLAYERS),
        default=1,
        help="play co-op, with a game and a bot for each player, on loopback (default: 1)",
    )
    parser.add_argument(
        "--watch", action="store_true", help="play slowly, and show it at an address for a browser"
    )
    add_world(parser)


def _run(options: argparse.Namespace) -> None:
    if options.players > 1:
        play_together(options.players, options.seed, world_of(options), options.watch)
        return
    fps = commentary.FPS if options.watch else 0
    with simulate(seed=options.seed, fps=fps, watch=options.watch, **world_of(options)) as game:
        _play(game, options.watch)
        if options.watch:
            commentary.linger()


def _play(game: Game, is_watched: bool) -> None:
    act = commentary.act_slowly if is_watched else Game.act
    state = game.decision()
    floor, decisions, what = 0, 0, ""
    while not isinstance(screen := state.observation.screen, Ending):
        action = bot.choose(state)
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
