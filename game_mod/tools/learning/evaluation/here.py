"""Plays an evaluation's runs on this machine, with a thread for each game."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing

from game_mod.tools.learning.evaluation.player import Player
from game_mod.tools.learning.evaluation.results import Makers, Played, Rules, Trial
from game_mod.tools.system.crew import share_out


def play_here(
    rules: Rules, trials: Sequence[Trial], games: int, admit: Callable[[Makers], None]
) -> Generator[Played, None, None]:
    """Yield each run as it ends. Closing the generator ends the games and the bots."""
    with ExitStack() as stack:
        players = [stack.enter_context(closing(Player(rules))) for _ in range(games)]
        admit(players[0].prepare())
        yield from share_out(players, Player.play, trials)
