"""Carries out a restore: loads the checkpoint's save, and takes its actions again."""

from collections.abc import Callable
from dataclasses import replace
from string import digits

from game_mod.ingame.core.host import (
    Action,
    AstrayError,
    DeclinedError,
    Steps,
    Unmet,
    View,
)
from game_mod.ingame.sts2.host import Sts2Host
from game_mod.ingame.sts2.reader.access import GameAccess
from game_mod.ingame.sts2.state.live import LiveCards
from game_mod.protocol.checkpoints import Checkpoint, lasting_ids
from game_mod.protocol.model import Kind, Observation
from game_mod.protocol.projection import WITH_LIVE_CARDS, digest, way_past

# The game has about half as many tutorials, so more would mean that one does not close.
_MOST_ASIDES = 32

_Reached = Callable[[View[Observation], Action, View[Observation]], None]


def _unnumbered(id: str) -> str:
    return id.rstrip(digits)


class Replay(Steps):
    """Begins the restore at once. `reached` is given each action between its two states."""

    def __init__(
        self,
        host: Sts2Host,
        game: GameAccess,
        restore: Action,
        checkpoint: Checkpoint,
        reached: _Reached,
    ) -> None:
        self._host = host
        self._game = game
        self._checkpoint = checkpoint
        self._reached = reached
        self._view = host.observe()
        if self._view.observation.game_version != checkpoint.game_version:
            raise DeclinedError("the checkpoint is of another version of the game")
        self._action, self._evidence = restore, host.begin(restore)
        self._taken = self._asides = 0
        self._way_past: Kind | None = None

    def __call__(self) -> bool | Unmet:
        try:
            return self._evidence()
        except DeclinedError as error:
            # The game was touched by the load, whatever this one action has done.
            raise self._astray("was declined") from error

    def has_more(self) -> bool:
        view, actions = self._host.observe(), self._checkpoint.actions
        self._way_past = way_past(view.observation)
        if self._way_past:
            return True
        if not self._taken:
            view = self._with_the_old_ids(view)
        expected = actions[self._taken - 1] if self._taken else self._checkpoint
        if self._digest_of(view) != expected.digest:
            raise self._astray("led to another state")
        self._reached(self._view, self._action, view)
        self._view = view
        return self._taken < len(actions)

    def take_next(self) -> None:
        if self._way_past:
            self._asides += 1
            if self._asides > _MOST_ASIDES:
                raise self._astray("met a tutorial or a pause that does not end")
            self._begin(Action(self._way_past))
            return
        wanted = self._checkpoint.actions[self._taken]
        self._taken += 1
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

    def _begin(self, action: Action) -> None:
        try:
            self._evidence = self._host.begin(action)
        except DeclinedError as error:
            raise self._astray("was declined") from error

    def _astray(self, what: str) -> AstrayError:
        return AstrayError(f"{self.name_the_step()} {what}")

    def name_the_step(self) -> str:
        actions = self._checkpoint.actions
        if not self._taken:
            return "loading the save"
        return f"action {self._taken} of {len(actions)}, {actions[self._taken - 1].action!a},"
