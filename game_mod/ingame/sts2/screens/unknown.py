"""Screens that pass without input, and screens that we do not know, such as new ones in a patch."""

from functools import partial

from game_mod.ingame.core.host import Action, Unmet
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, maybe
from game_mod.ingame.sts2.reader.query import HANDLE, TYPE_NAME, each, fields
from game_mod.ingame.sts2.screens.base import (
    CURRENT_SCREEN,
    FullLook,
    Moves,
    Proof,
    QuickLook,
    ScreenBinding,
)
from game_mod.ingame.sts2.screens.controls import NODE_NAME, buttons, find, is_usable, label_at
from game_mod.ingame.sts2.state.text import plain
from game_mod.protocol.model import Kind, Loading, Option, Unsupported

LABELS = find(sts2.NClickableControl) / each(
    fields(entry=NODE_NAME, label=label_at(sts2.paths.LABEL))
)
"""The name and label of each of the `controls` that a screen's glance lists, in the same order."""


def _buttons(look: FullLook) -> dict[str, Fields]:
    labelled = zip(look.seen["controls"], look.detail["labels"], strict=True)
    usable = [Fields(button | label) for button, label in labelled if is_usable(button)]
    ids = look.assigner.propose("button", look.seen["handle"], {"buttons": usable})
    return {ids[button["handle"]]: button for button in usable}


def describe(look: FullLook) -> Unsupported:
    shown = tuple(
        Option(id=id, name=plain(button.get("label")) or plain(button.get("entry")))
        for id, button in (maybe(partial(_buttons, look)) or {}).items()
    )
    return Unsupported(name=look.seen["name"], buttons=shown)


def presses(look: FullLook) -> Moves:
    """An only button leaves nothing to decide, so it is the way on, unless a person opened it."""
    shown = _buttons(look)
    moves: Moves = {Action(Kind.PRESS, id): partial(_press, look, x) for id, x in shown.items()}
    if len(moves) == 1 and not look.is_paused:
        return {Action(Kind.PROCEED): next(iter(moves.values()))} | moves
    return moves


def count_buttons(now: QuickLook) -> int:
    return sum(map(is_usable, now.seen.get("controls") or ()))


def has_no_button(now: QuickLook) -> bool:
    return count_buttons(now) == 0


def _press(look: FullLook, button: Fields) -> Proof:
    """What the button does is not known, so the proof is that the screen or its buttons change."""
    look.click(button)
    return lambda now: now.seen != look.seen or Unmet("the screen and its buttons are unchanged")


PASSING = ScreenBinding(
    name="passing",
    root=sts2.NLogoAnimation,
    watched={},
    is_at_rest=lambda _: Unmet("the game's logo is still playing"),
    describe=lambda _: Loading(),
)

UNKNOWN = ScreenBinding(
    name="unknown",
    root=CURRENT_SCREEN,
    watched={
        "name": TYPE_NAME,
        "top_overlay": sts2.NOverlayStack.Instance / sts2.NOverlayStack.Peek / HANDLE,
        "controls": buttons(sts2.NClickableControl),
    },
    detail=fields(labels=LABELS),
    is_at_rest=QuickLook.is_past_the_fade,
    # A second button may still be on its way.
    is_a_guess=lambda now: count_buttons(now) == 1,
    may_pass=has_no_button,
    describe=describe,
    moves=presses,
    clicks=(Kind.PRESS, Kind.PROCEED),
)
