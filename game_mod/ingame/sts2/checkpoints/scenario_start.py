"""Carries out the start of a scenario, and keeps what a checkpoint needs to repeat it."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, cast

from game_mod.ingame.core.host import Action, Unmet
from game_mod.ingame.sts2.checkpoints.steps import StepsPastAsides
from game_mod.ingame.sts2.host import Sts2Host
from game_mod.ingame.sts2.reader.access import FieldError, maybe
from game_mod.ingame.sts2.saves import run_save
from game_mod.ingame.sts2.scenarios.moves import SET_UP
from game_mod.protocol.scenarios import Scenario


class Origin(NamedTuple):
    """A new run's save, and the scenario that was set up in that run."""

    save: bytes
    scenario: Scenario


class ScenarioStart(StepsPastAsides):
    """`saves` is None in a game that has no checkpoints."""

    def __init__(self, host: Sts2Host, start: Action, saves: run_save.SaveCounter | None) -> None:
        super().__init__(host, start)
        self._start = start
        self._saves = saves
        self._is_set_up = False
        self.origin: Origin | None = None

    def name_the_step(self) -> str:
        return "setting the scenario up" if self._is_set_up else "starting the scenario's run"

    def _arrive(self) -> bool:
        return not self._is_set_up

    def _go_on(self) -> None:
        if self._is_saving():
            self._evidence = lambda: not self._is_saving() or Unmet("a save is being written")
            return
        if self._saves:
            # A save that cannot be read costs only checkpoints. The game soon overwrites this one.
            with suppress(FieldError, OSError):
                scenario = cast(Scenario, self._start.options["scenario"])
                self.origin = Origin(run_save.read(self._saves.file()), scenario)
        self._is_set_up = True
        self._begin(replace(SET_UP, options=self._start.options))

    def _is_saving(self) -> bool:
        return bool(self._saves and maybe(self._saves.is_writing))
