"""A bot in each of several games plays one co-op run. The first game is the host's."""

import socket
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from game_mod.client.blocking import Game
from game_mod.client.errors import StaleError
from game_mod.client.notices import past_notices
from game_mod.protocol.messages import State
from game_mod.protocol.model import Ally, Ending, Run
from game_mod.tools.demo import commentary
from game_mod.tools.learning.bots import greedy

_CHARACTERS = ("IRONCLAD", "SILENT", "DEFECT", "NECROBINDER")


def play_together(games: list[Game], seed: str, is_watched: bool) -> None:
    _gather(games, seed)
    print(f"{len(games)} players in {len(games)} games, seed {seed}")
    threads = ThreadPoolExecutor(len(games))
    allies = [threads.submit(list, _decisions(game, is_watched)) for game in games[1:]]
    # After Ctrl-C the bots end only when their games have quit, so they are not waited for.
    threads.shutdown(wait=False)
    states = list(_report(_decisions(games[0], is_watched)))
    decisions = sum(len(one) - 1 for one in (states, *(ally.result() for ally in allies)))
    _print_result(states[-1], decisions)


def _print_result(last: State, decisions: int) -> None:
    ending, run = last.observation.screen, last.observation.run
    result = "Victory" if isinstance(ending, Ending) and ending.won else "Defeat"
    print(f"{result} on floor {run and run.floor}, after {decisions} decisions.")


def _gather(games: list[Game], seed: str) -> None:
    for game in games:
        game.follow(past_notices())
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
            act(game, state, greedy.choose(state))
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
