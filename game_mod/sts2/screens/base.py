"""What a screen module provides, and what it is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from game_mod.core.host import Action
from game_mod.sts2 import members as m
from game_mod.sts2 import model
from game_mod.sts2.game import Game, Reader, Record, Ref
from game_mod.sts2.names import Names
from game_mod.sts2.query import Query, fields


@dataclass(frozen=True)
class Glanced:
    """One frame's cheap look. `screen` is None unless it is one of ours, and `seen` then empty."""

    game: Game
    reader: Reader
    screen: "Screen | None"
    seen: Record
    run: Record | None
    fight: Record | None

    def is_on(self, *names: str) -> bool:
        return self.screen is not None and self.screen.name in names

    def is_choosing(self) -> bool:
        return self.screen is not None and self.screen.role == "selection"

    def is_on_tutorial(self) -> bool:
        """The game's tutorials are modals whose type names end alike."""
        return self.is_on("modal") and bool(self.seen["name"].endswith("Ftue"))

    def ref(self, handle: int) -> Ref:
        return self.reader.ref(handle)

    def click(self, button: Record) -> None:
        self.game.call(m.NClickableControl.ForceClick, self.ref(button["handle"]))

    def emit(self, signal: Query, node: Record) -> None:
        """Emit a signal on a node, with that node as its one argument."""
        game, target = self.game, self.ref(node["handle"])
        argument = game.call(m.Variant.CreateFrom, None, target)
        game.call(m.GodotObject.EmitSignal, target, game.fetch(signal), [argument])


@dataclass(frozen=True)
class Look(Glanced):
    """One full look. `run` and `fight` have the details too."""

    detail: Record
    names: Names
    ids: Mapping[int, str]
    """By handle, for the cards, relics and potions of the run and the fight."""
    setup: model.RunSetup
    """For a run that is started without one of its own."""


Proof = Callable[[Glanced], bool]
"""Whether an action has been carried out, given a later glance. Raises if the action failed."""

Moves = dict[Action, Callable[..., Proof]]
"""For each legal action, what gives the game its input. It is passed the action's options."""


class ActionFailedError(Exception):
    """The game took an action and failed while carrying it out."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Screen:
    name: str
    node: Query
    """Null unless this screen is up."""
    glance: Query
    """From the node, on every watched frame: cheap members only."""
    detail: Query = field(default_factory=fields)
    """From the node, when needed: text, rules, and what is slow to find."""
    is_at_rest: Callable[[Glanced], bool]
    describe: Callable[[Look], model.Screen]
    moves: Callable[[Look], Moves] = lambda _: {}
    """Called only while the screen is at rest."""
    needs: Mapping[model.Kind, Query] = field(default_factory=dict)
    """The members that each kind of action calls. Without them it is not offered."""
    role: Literal["room", "selection", "other"] = "other"
    """In a room the player can use potions and leave the run. A selection suspends its opener."""


CURRENT_SCREEN = m.ActiveScreenContext.Instance / m.ActiveScreenContext.GetCurrentScreen
CLICK = m.NClickableControl.ForceClick
