"""The player on a node of a cluster, which may lack the bots' files. It needs no Ray itself."""

from contextlib import ExitStack

from game_mod.tools.learning.bots.budget import Books
from game_mod.tools.learning.bots.naming import find_bot
from game_mod.tools.learning.evaluation.luggage import Luggage, named_as_on_the_head
from game_mod.tools.learning.evaluation.player import Player
from game_mod.tools.learning.evaluation.results import Makers, Played, Rules, Trial
from game_mod.tools.system.scratch import scratch_folder


class NodePlayer(Player):
    def __init__(self, rules: Rules, luggage: Luggage, ledger: Books | None = None) -> None:
        self._on_the_head = {bot.name: bot for bot in luggage.bots}
        self._files = ExitStack()
        self._mirror = None if luggage.is_here() else self._files.enter_context(scratch_folder())
        bots = luggage.unpack(self._mirror) if self._mirror else luggage.bots
        self._here = {bot.name: bot for bot in bots}
        for name in luggage.installed:
            self._here[name] = self._here[name]._replace(file=find_bot(self._here[name].place).file)
        super().__init__(rules._replace(bots=list(self._here.values())), ledger)

    def prepare(self) -> Makers:
        return self._renamed(super().prepare())

    def play(self, trial: Trial) -> Played:
        played = super().play(trial)
        return played._replace(makers=self._renamed(played.makers))

    def close(self) -> None:
        super().close()
        self._files.close()

    def _renamed(self, makers: Makers) -> Makers:
        parts = {
            name: named_as_on_the_head(own, self._here[name], self._on_the_head[name], self._mirror)
            for name, own in makers.parts.items()
        }
        return makers._replace(parts=parts)
