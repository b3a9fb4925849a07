"""`game-mod demo --players N`: a bot in each of several simulated games, all in one run."""

import socket
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

from game_mod.client.blocking import Game
from game_mod.client.errors import StaleError
from game_mod.protocol.messages import State
from game_mod.protocol.model import Ally, Ending, Run
from game_mod.tools.cli import bot, commentary
from game_mod.tools.launching.simulate import simulate
from game_mod.tools.launching.simulator import World

_CHARACTERS = ("IRONCLAD", "SILENT", "DEFECT", "NECROBINDER")


def play_together(players: int, seed: str, world: World, is_watched: bool) -> None:
    """A spectator sees the host's game."""
    fps = commentary.FPS if is_watched else 0
    # The games quit before the threads are waited for, so that Ctrl-C ends every bot.
    with ThreadPoolExecutor(players) as threads, ExitStack() as stack:
        games = [
            stack.enter_context(simulate(fps=fps, watch=is_watched and number == 0, **world))
            for number in range(players)
        ]
        _gather(games, seed)
        print(f"{players} players in {players} games, seed {seed}")
        allies = [threads.submit(list, _decisions(game, is_watched)) for game in games[1:]]
        states = list(_report(_decisions(games[0], is_watched)))
        decisions = sum(len(one) - 1 for one in (states, *(ally.result() for ally in allies)))
        _print_result(states[-1], decisions)
        if is_watched:
            commentary.linger()


def _print_result(last: State, decisions: int) -> None:
    ending, run = last.observation.screen, last.observation.run
    result = "Victory" if isinstance(ending, Ending) and ending.won else "Defeat"
    print(f"{result} on floor {run and run.floor}, after {decisions} decisions.")


def _gather(games: list[Game], seed: str) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    lobby = games[0].host(port=port, players=len(games), seed=seed)
    for number, game in enumerate(games[1:], 2):
        game.join("127.0.0.1", port=port, player_id=number)
    unlocked = getattr(lobby.observation.screen, "characters", ())
    for game, character in zip(games, _CHARACTERS, strict=False):
        game.ready(character if character in unlocked else None)


def _decisions(game: Game, is_watched: bool) -> Iterator[State]:
    """Play the run. Yield each state that was acted on, and then the ending."""
    act = commentary.act_slowly if is_watched else Game.act
    while not isinstance((state := game.decision()).observation.screen, Ending):
        # An ally can change what was to be decided, as by killing the target.
        with suppress(StaleError):
            act(game, state, bot.choose(state))
            yield state
    yield state


def _report(states: Iterator[State]) -> Iterator[State]:
    """Print a line as each floor is left."""
    told = 0
    for state in states:
        run, party = state.observation.run, state.observation.party
        if run and party and state.screen in ("map", "ending") and (run.floor or 0) > told:
            told = run.floor or 0
            health = [_health(run), *map(_health, party.allies)]
            print(f"Floor {told:>2}  {'  '.join(health)}", flush=True)
        yield state


def _health(player: Run | Ally) -> str:
    return f"{str(player.character).title()} {player.hp:>2}/{player.max_hp}"
