"""Plays an evaluation's runs on this machine, with a thread for each game."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing

from game_mod.protocol.errors import ToolError
from game_mod.tools.learning.bots.budget import Ledger
from game_mod.tools.learning.evaluation.player import Player
from game_mod.tools.learning.evaluation.results import Makers, Played, Rules, Trial
from game_mod.tools.system.crew import share_out
from game_mod.tools.system.progress import Progress


def play_here(
    rules: Rules,
    trials: Sequence[Trial],
    games: int,
    admit: Callable[[Makers], None],
    progress: Progress,
) -> Generator[Played, None, None]:
    """Yield each run as it ends. Closing the generator ends the games and the bots."""
    ledger, stops = Ledger(rules.budget), list[ToolError]()

    def play(player: Player, trial: Trial) -> Played | None:
        played = None if stops else player.play(trial)
        if played and played.stop:
            stops.append(played.stop)
            for one in players:
                one.halt(played.stop)
        return played

    with ExitStack() as stack:
        players = [stack.enter_context(closing(Player(rules, ledger))) for _ in range(games)]
        stack.enter_context(progress.watching(lambda: [x for one in players if (x := one.doing())]))
        admit(players[0].prepare())
        try:
            yield from filter(None, share_out(players, play, trials))
        except (KeyboardInterrupt, SystemExit):
            # What the runs under way have used may have cost money.
            yield from filter(None, map(Player.cut_short, players))
            raise
