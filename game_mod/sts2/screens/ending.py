"""The summary after a victory or a defeat, and the screens on the way back to the menu."""

from functools import partial

from game_mod.core.host import Action
from game_mod.sts2 import members as m
from game_mod.sts2.model import Ending, Event, Kind, Loading
from game_mod.sts2.query import HANDLE, all_of, fields, only
from game_mod.sts2.screens.base import CLICK, CURRENT_SCREEN, Glanced, Look, Moves, Proof, Screen
from game_mod.sts2.screens.controls import (
    button_at,
    buttons,
    click_to_leave,
    first_usable,
    has_left,
    is_usable,
)
from game_mod.sts2.screens.menu import SUBMENUS


def _is_summary_at_rest(now: Glanced) -> bool:
    seen = now.seen
    return seen["won"] is not None and (is_usable(seen["summarise"]) or is_usable(seen["leave"]))


def _summary_moves(look: Look) -> Moves:
    # Continue stays enabled, and a second click would start the summary again.
    if is_usable(look.seen["leave"]):
        return {Action(Kind.PROCEED): partial(click_to_leave, look, look.seen["leave"])}
    return {Action(Kind.PROCEED): partial(_summarise, look)}


def _summarise(look: Look) -> Proof:
    look.click(look.seen["summarise"])
    return lambda now: now.is_on("game_over") and is_usable(now.seen["leave"])


def _unlock_moves(look: Look) -> Moves:
    button = first_usable(look.seen["buttons"])
    return {Action(Kind.PROCEED): partial(click_to_leave, look, button)} if button else {}


def _close_timeline(look: Look) -> Proof:
    look.game.call(m.NSubmenuStack.Pop, look.game.fetch(SUBMENUS))
    return has_left(look)


GAME_OVER = Screen(
    name="game_over",
    node=m.NOverlayStack.Instance / m.NOverlayStack.Peek / only(m.NGameOverScreen),
    glance=fields(
        handle=HANDLE,
        won=m.RunManager.Instance / m.RunManager.History / m.RunHistory.Win,
        summarise=button_at("%ContinueButton"),
        leave=button_at("%MainMenuButton"),
    ),
    is_at_rest=_is_summary_at_rest,
    describe=lambda look: Loading() if look.seen["won"] is None else Ending(won=look.seen["won"]),
    moves=_summary_moves,
    needs={Kind.PROCEED: CLICK},
)

UNLOCK = Screen(
    name="unlock",
    node=CURRENT_SCREEN / only(m.NUnlockScreen),
    glance=fields(handle=HANDLE, buttons=buttons(m.NUnlockConfirmButton)),
    is_at_rest=lambda now: any(map(is_usable, now.seen["buttons"])),
    describe=lambda _: Event(kind="notice", id="unlock"),
    moves=_unlock_moves,
    needs={Kind.PROCEED: CLICK},
)

TIMELINE = Screen(
    name="timeline",
    node=CURRENT_SCREEN / only(m.NTimelineScreen),
    glance=fields(handle=HANDLE),
    is_at_rest=lambda _: True,
    describe=lambda _: Event(kind="notice", id="timeline"),
    moves=lambda look: {Action(Kind.PROCEED): partial(_close_timeline, look)},
    needs={Kind.PROCEED: all_of(SUBMENUS, m.NSubmenuStack.Pop)},
)
