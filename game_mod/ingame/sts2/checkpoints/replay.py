"""Carries out a restore: loads the checkpoint's save, and takes its actions again."""

from collections.abc import Callable
from dataclasses import replace
from string import digits

from game_mod.ingame.core.host import Action, DeclinedError, View
from game_mod.ingame.sts2.checkpoints import reshuffling
from game_mod.ingame.sts2.checkpoints.steps import StepsPastAsides
from game_mod.ingame.sts2.host import Sts2Host
from game_mod.ingame.sts2.reader.access import GameAccess
from game_mod.ingame.sts2.scenarios import moves as scenarios
from game_mod.ingame.sts2.state.live import LiveCards
from game_mod.protocol.checkpoints import RESHUFFLE, Checkpoint, lasting_ids
from game_mod.protocol.model import Observation
from game_mod.protocol.projection import WITH_LIVE_CARDS, digest

_Reached = Callable[[View[Observation], Action, View[Observation]], None]


def _unnumbered(id: str) -> str:
    return id.rstrip(digits)


class Replay(StepsPastAsides):
    """Begins the restore at once. `reached` is given each action between its two states."""

    def __init__(
        self,
        host: Sts2Host,
        game: GameAccess,
        restore: Action,
        checkpoint: Checkpoint,
        reached: _Reached,
    ) -> None:
        self._game = game
        self._checkpoint = checkpoint
        self._reached = reached
        self._view = host.observe()
        if self._view.observation.game_version != checkpoint.game_version:
            raise DeclinedError("the checkpoint is of another version of the game")
        self._to_set_up = checkpoint.scenario
        if checkpoint.scenario:
            scenarios.check(game, checkpoint.scenario)
        if checkpoint.is_reshuffled:
            game.require(reshuffling.NEEDS)
        super().__init__(host, restore)
        self._action, self._taken = restore, 0

    def _arrive(self) -> bool:
        if self._to_set_up:
            return True
        view, actions = self._host.observe(), self._checkpoint.actions
        if not self._taken:
            view = self._with_the_old_ids(view)
        expected = actions[self._taken - 1] if self._taken else self._checkpoint
        if self._digest_of(view) != expected.digest:
            raise self._astray("led to another state")
        self._reached(self._view, self._action, view)
        self._view = view
        return self._taken < len(actions)

    def _go_on(self) -> None:
        if scenario := self._to_set_up:
            self._to_set_up = None
            self._begin(replace(scenarios.SET_UP, options={"scenario": scenario}))
            return
        wanted = self._checkpoint.actions[self._taken]
        self._taken += 1
        if (number := wanted.reshuffle) is not None:
            self._action = Action(RESHUFFLE, str(number))
            reshuffling.reshuffle(self._game, number)
            self._evidence = lambda: True
            return
        listed = next((one for one in self._view.actions if one.id == wanted.action), None)
        if listed is None:
            raise self._astray("is not on offer")
        self._action = replace(listed, options={"confirm": True}) if wanted.confirms else listed
        self._begin(self._action)

    def _digest_of(self, view: View[Observation]) -> str:
        seen, version = view.observation, self._checkpoint.projection
        if version == WITH_LIVE_CARDS:
            seen = LiveCards(self._game).put_into(seen)
        return digest(seen, (action.id for action in view.actions), version)

    def _with_the_old_ids(self, loaded: View[Observation]) -> View[Observation]:
        """A load numbers the cards anew, which closes the gaps that removed cards have left."""
        now, then = lasting_ids(loaded.observation), self._checkpoint.ids
        if len({*then}) != len(then) or [*map(_unnumbered, now)] != [*map(_unnumbered, then)]:
            raise self._astray("gave other cards, relics or potions")
        self._host.rename(dict(zip(now, then, strict=True)))
        return self._host.observe()

    def name_the_step(self) -> str:
        actions = self._checkpoint.actions
        if not self._taken:
            is_set_up = self._checkpoint.scenario and not self._to_set_up
            return "setting the scenario up" if is_set_up else "loading the save"
        return f"action {self._taken} of {len(actions)}, {actions[self._taken - 1].action!a},"
