"""The summary after a victory or a defeat, and the way back to the main menu."""

from functools import partial

from game_mod.core.host import Action
from game_mod.sts2.game import Record
from game_mod.sts2.members import NGameOverScreen, Node, NOverlayStack, RunHistory, RunManager
from game_mod.sts2.model import Ending, Kind, Loading
from game_mod.sts2.query import fields, only
from game_mod.sts2.screens.base import Look, Moves, Proof, Screen, button_fields, is_usable


def _is_at_rest(seen: Record) -> bool:
    return seen["won"] is not None and (is_usable(seen["continue_"]) or is_usable(seen["leave"]))


def _describe(look: Look) -> Ending | Loading:
    return Loading() if look.seen["won"] is None else Ending(won=look.seen["won"])


def _moves(look: Look) -> Moves:
    # Continue stays enabled, and a second click would start the summary again.
    step = _leave if is_usable(look.seen["leave"]) else _show_summary
    return {Action(Kind.PROCEED): partial(step, look)}


def _show_summary(look: Look) -> Proof:
    look.click(look.seen["continue_"])
    return lambda now: now.screen is SCREEN and is_usable(now.seen["leave"])


def _leave(look: Look) -> Proof:
    look.click(look.seen["leave"])
    return lambda now: now.screen is not SCREEN


SCREEN = Screen(
    name="game_over",
    node=NOverlayStack.Instance / NOverlayStack.Peek / only(NGameOverScreen),
    glance=fields(
        won=RunManager.Instance / RunManager.History / RunHistory.Win,
        continue_=Node.GetNodeOrNull("%ContinueButton") / button_fields(),
        leave=Node.GetNodeOrNull("%MainMenuButton") / button_fields(),
    ),
    detail=fields(),
    is_at_rest=_is_at_rest,
    describe=_describe,
    moves=_moves,
)
