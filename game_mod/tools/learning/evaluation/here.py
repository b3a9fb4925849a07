"""Plays an evaluation's runs on this machine, with a thread for each game."""

import queue
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing

from game_mod.tools.learning.evaluation.player import Player
from game_mod.tools.learning.evaluation.results import Makers, Played, Rules, Trial


def play_here(
    rules: Rules, trials: Sequence[Trial], games: int, admit: Callable[[Makers], None]
) -> Generator[Played, None, None]:
    """Yield each run as it ends. Closing the generator ends the games and the bots."""
    free = queue.SimpleQueue[Player]()

    def play(trial: Trial) -> Played:
        player = free.get()
        try:
            return player.play(trial)
        finally:
            free.put(player)

    with ExitStack() as stack:
        players = [stack.enter_context(closing(Player(rules))) for _ in range(games)]
        threads = stack.enter_context(ThreadPoolExecutor(games))
        for player in players:
            free.put(player)
            stack.callback(player.interrupt)
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        admit(players[0].prepare())
        # No list keeps the futures, so a run's recording leaves memory once it has been stored.
        for future in as_completed(threads.submit(play, trial) for trial in trials):
            yield future.result()
