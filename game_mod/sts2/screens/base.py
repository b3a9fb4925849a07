"""What a screen module provides, and the pieces that several of them use."""

from collections.abc import Callable
from dataclasses import dataclass

from game_mod.core.host import Action
from game_mod.sts2 import model
from game_mod.sts2.game import Game, Reader, Record
from game_mod.sts2.members import (
    ActiveScreenContext,
    CanvasItem,
    GodotObject,
    NClickableControl,
    Node,
)
from game_mod.sts2.names import Names
from game_mod.sts2.query import HANDLE, IT, GameType, Query, descendants, fields


@dataclass(frozen=True)
class Glanced:
    """One frame's cheap look. `screen` is None unless it is one of ours, and `seen` then empty."""

    screen: "Screen | None"
    seen: Record
    run: Record | None


Proof = Callable[[Glanced], bool]
"""Whether an action has been carried out, given a later glance. Raises if the action failed."""


class ActionFailedError(Exception):
    """The game took an action and failed while carrying it out."""


@dataclass(frozen=True)
class Look:
    """One full look, and the means to act on what it saw."""

    game: Game
    reader: Reader
    """Gives the objects behind the handles in `seen` and `detail`."""
    names: Names
    seed: str | None
    """For a new run; None for a random one."""
    run: Record | None
    seen: Record
    detail: Record

    def click(self, button: Record) -> None:
        self.game.call(NClickableControl.ForceClick, self.reader.ref(button["handle"]))


Moves = dict[Action, Callable[[], Proof]]
"""For each legal action, what gives the game its input."""


@dataclass(frozen=True, eq=False)
class Screen:
    name: str
    node: Query
    """Null unless this screen is up."""
    glance: Query
    """From the node, on every watched frame: cheap members only."""
    detail: Query
    """From the node, when needed: text, rules, and what is slow to find."""
    is_at_rest: Callable[[Record], bool]
    describe: Callable[[Look], model.Screen]
    moves: Callable[[Look], Moves]
    """Called only while the screen is at rest."""
    applies: Callable[[Record], bool] = lambda _: True
    """For a node that stands for more than one screen."""


CURRENT_SCREEN = ActiveScreenContext.Instance / ActiveScreenContext.GetCurrentScreen


def find(game_type: type[GameType]) -> Query:
    """The live nodes of a type below the one at hand."""
    return descendants(game_type, Node.GetChildren, GodotObject.IsInstanceValid(IT))


def button_fields(**more: Query) -> Query:
    return fields(
        handle=HANDLE,
        visible=CanvasItem.IsVisibleInTree,
        enabled=NClickableControl.IsEnabled,
        **more,
    )


def is_usable(button: Record | None) -> bool:
    return button is not None and bool(button["visible"] and button["enabled"])


def first_usable(buttons: list[Record]) -> Record | None:
    return next(filter(is_usable, buttons), None)


def has_succeeded(task_status: str) -> bool:
    """For the name of a TaskStatus. A game task is polled: waiting would block its own thread."""
    if task_status in ("Faulted", "Canceled"):
        raise ActionFailedError(f"the game's task ended as {task_status}")
    return task_status == "RanToCompletion"
