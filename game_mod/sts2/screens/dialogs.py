"""Modals, tutorials and the pause menu."""

from functools import partial

from game_mod.core.host import Action
from game_mod.sts2 import members as m
from game_mod.sts2.game import Record
from game_mod.sts2.model import Event, Kind, Option, Paused, Unsupported
from game_mod.sts2.query import FIRST, HANDLE, TYPE_NAME, each, fields, only
from game_mod.sts2.screens.base import CLICK, CURRENT_SCREEN, Glanced, Look, Moves, Proof, Screen
from game_mod.sts2.screens.controls import button_fields, click_through, find, is_usable
from game_mod.sts2.text import id_part

_ANSWERS = ("yes", "no")


def _is_question(seen: Record) -> bool:
    return seen["yes"] is not None


def _next_page(now: Glanced) -> Record | None:
    """The last, because where a page has two buttons the first goes back."""
    controls = now.seen["controls"] if now.is_on("modal") else ()
    return next(filter(is_usable, reversed(controls)), None)


def _is_at_rest(now: Glanced) -> bool:
    if _is_question(now.seen):
        return any(is_usable(now.seen[answer]) for answer in _ANSWERS)
    return not now.is_on_tutorial() or _next_page(now) is not None


def _describe(look: Look) -> Event | Unsupported:
    seen = look.seen
    if not _is_question(seen) and not look.is_on_tutorial():
        return Unsupported(name=seen["name"])
    answers = [Option(id=one, name=one.title()) for one in _ANSWERS if is_usable(seen[one])]
    return Event(kind="dialog", id=id_part(seen["name"]), options=tuple(answers))


def _moves(look: Look) -> Moves:
    seen = look.seen
    if not _is_question(seen):
        return {Action(Kind.PROCEED): partial(_read_through, look)} if look.is_on_tutorial() else {}
    # Any other question may be "abandon this run?", put there by a person.
    is_harmless = look.is_on_tutorial() or not is_usable(seen["no"])
    kinds = {"yes": Kind.CHOOSE if is_harmless else Kind.ACCEPT, "no": Kind.CHOOSE}
    return {
        Action(kinds[answer], answer): partial(_answer, look, seen[answer])
        for answer in _ANSWERS
        if is_usable(seen[answer])
    }


def _is_closed(modal: int, now: Glanced) -> bool:
    return not now.is_on("modal") or now.seen["handle"] != modal


def _answer(look: Look, button: Record) -> Proof:
    look.click(button)
    return partial(_is_closed, look.seen["handle"])


def _read_through(look: Look) -> Proof:
    return click_through(_next_page, partial(_is_closed, look.seen["handle"]), repeat=True)


# A modal's buttons count as visible by their own flag: the tree above them may say otherwise.
_BUTTON = fields(handle=HANDLE, visible=m.CanvasItem.Visible, enabled=m.NClickableControl.IsEnabled)
_POPUP = find(m.NVerticalPopup) / FIRST

MODAL = Screen(
    name="modal",
    node=m.NModalContainer.Instance / m.NModalContainer.OpenModal,
    glance=fields(
        handle=HANDLE,
        name=TYPE_NAME,
        yes=_POPUP / m.NVerticalPopup.YesButton / _BUTTON,
        no=_POPUP / m.NVerticalPopup.NoButton / _BUTTON,
        controls=find(m.NClickableControl) / each(_BUTTON),
    ),
    is_at_rest=_is_at_rest,
    describe=_describe,
    moves=_moves,
    needs=dict.fromkeys((Kind.CHOOSE, Kind.ACCEPT, Kind.PROCEED), CLICK),
)

# It offers nothing. Our own save-and-quit passes through it within one action.
PAUSE = Screen(
    name="pause",
    node=CURRENT_SCREEN / only(m.NCapstoneSubmenuStack),
    glance=fields(
        handle=HANDLE,
        quit=find(m.NPauseMenu) / FIRST / m.NPauseMenu._saveAndQuitButton / button_fields(),
    ),
    is_at_rest=lambda _: True,
    describe=lambda _: Paused(),
)
