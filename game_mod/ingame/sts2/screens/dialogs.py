"""Modals: questions, tutorials, and those that we do not know."""

import itertools
from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, maybe
from game_mod.ingame.sts2.reader.query import (
    FIRST,
    HANDLE,
    TYPE_NAME,
    all_of,
    each,
    either,
    fields,
    node_name,
    only,
)
from game_mod.ingame.sts2.screens import unknown
from game_mod.ingame.sts2.screens.base import FullLook, Moves, Proof, QuickLook, ScreenBinding
from game_mod.ingame.sts2.screens.controls import (
    NODE_NAME,
    click_through,
    find,
    is_usable,
    label_at,
    then,
)
from game_mod.ingame.sts2.state.text import plain
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Event, Kind, Option, Unsupported

_ANSWERS = ("yes", "no")
_CLOSERS = (
    sts2.Tutorial.CloseFtueAndOpenRug,
    sts2.Tutorial.CloseFtueAndEndTurn,
    sts2.Tutorial.CloseFtue,
)
# If this tutorial is closed before its last page, the fight's cards are never dealt.
_MUST_BE_PAGED = sts2.NCombatRulesFtue.short_name
# Other mods wait a second for a screen's buttons to appear.
_FRAMES_FOR_A_BUTTON = 60


def _is_question(seen: Fields) -> bool:
    return seen["yes"] is not None


def _is_unknown(now: QuickLook) -> bool:
    return not _is_question(now.seen) and not now.is_on_tutorial()


def _next_page(now: QuickLook) -> Fields | None:
    """Find the button that turns the page forward.

    The back arrow is never chosen, although it can be the only usable button while a page turns.
    """
    usable = list(filter(is_usable, now.seen["controls"] if now.is_on("modal") else ()))

    def turns_back(button: Fields) -> bool:
        name = maybe(lambda: now.game.reader(NODE_NAME).read(now.ref(button["handle"]))) or ""
        mended = now.game.renames.paths.get(sts2.paths.PAGE_BACK.text)
        return "Left" in name or (mended is not None and name == node_name(mended))

    confirms = [button for button in usable if button.get("confirms")]
    forward = confirms or [button for button in usable if not turns_back(button)]
    return forward[-1] if forward else None


def _is_at_rest(now: QuickLook) -> Verdict:
    if _is_question(now.seen):
        return any(is_usable(now.seen[answer]) for answer in _ANSWERS) or Unmet(
            "neither answer can be clicked"
        )
    is_stuck = now.seen["name"] == _MUST_BE_PAGED and unknown.has_no_button(now)
    return not is_stuck or Unmet("the tutorial has no button that turns its page")


def _describe(look: FullLook) -> Event | Unsupported:
    seen = look.seen
    if _is_unknown(look):
        return unknown.describe(look)
    answers = [Option(id=one, name=one.title()) for one in _ANSWERS if is_usable(seen[one])]
    return Event(
        kind="dialog",
        id=id_part(seen["name"]),
        name=plain(look.detail.get("name")),
        text=plain(look.detail.get("text")),
        options=tuple(answers),
    )


def _moves(look: FullLook) -> Moves:
    seen = look.seen
    if _is_unknown(look):
        return unknown.presses(look)
    if not _is_question(seen):
        return {Action(Kind.PROCEED): partial(_close, look)}
    # Any other question may be an "abandon this run?" that a person opened.
    is_harmless = look.is_on_tutorial() or not is_usable(seen["no"])
    kinds = {"yes": Kind.CHOOSE if is_harmless else Kind.ACCEPT, "no": Kind.CHOOSE}
    return {
        Action(kinds[answer], answer): partial(_answer, look, seen[answer])
        for answer in _ANSWERS
        if is_usable(seen[answer])
    }


def _is_closed(modal: int, now: QuickLook) -> Verdict:
    return (
        not now.is_on("modal") or now.seen["handle"] != modal or Unmet("the dialog is still open")
    )


def _answer(look: FullLook, button: Fields) -> Proof:
    look.click(button)
    return partial(_is_closed, look.seen["handle"])


def _turn_pages(start: QuickLook) -> Proof:
    return click_through(start, _next_page, partial(_is_closed, start.seen["handle"]), repeat=True)


def past_tutorials(proof: Proof) -> Proof:
    """Make an action get past any tutorial that it meets, since it must not end there."""
    reading: dict[int, Proof] = {}

    def is_out(now: QuickLook) -> Verdict:
        if not now.is_on_tutorial():
            return proof(now)
        if now.seen["handle"] not in reading:
            reading[now.seen["handle"]] = _get_past(now)
        reading[now.seen["handle"]](now)
        return Unmet("a tutorial is in the way")

    return is_out


def _get_past(start: QuickLook) -> Proof:
    """Close a tutorial that has only just come up, and so may not have its buttons yet."""
    frames = itertools.count()

    def is_built(now: QuickLook) -> Verdict:
        has_waited = next(frames) >= _FRAMES_FOR_A_BUTTON and now.seen["name"] != _MUST_BE_PAGED
        return has_waited or not unknown.has_no_button(now) or Unmet("the tutorial has no button")

    return then(is_built, _close)


def _close(now: QuickLook) -> Proof:
    return _close_by_method(now) if unknown.has_no_button(now) else _turn_pages(now)


def _close_by_method(look: QuickLook) -> Proof:
    """Close a tutorial with its own method, which also resumes whatever the tutorial held up.

    Clearing the modal away is the last resort.
    """
    tutorial = look.ref(look.seen["handle"])
    if closer := next((one for one in _CLOSERS if look.game.is_on(one, tutorial)), None):
        look.game.call(closer, tutorial)
    else:
        clear_modal(look)
    return partial(_is_closed, look.seen["handle"])


def clear_modal(now: QuickLook) -> None:
    if container := maybe(partial(now.game.fetch, sts2.NModalContainer.Instance)):
        now.game.call(sts2.NModalContainer.Clear, container)


# A modal's button is judged by its own `Visible` flag, since the tree above it may say otherwise.
_BUTTON = fields(
    handle=HANDLE,
    visible=sts2.CanvasItem.Visible,
    enabled=sts2.NClickableControl.IsEnabled,
    confirms=only(sts2.NFtueConfirmButton) / TYPE_NAME,
)
POPUP = either(only(sts2.NVerticalPopup), find(sts2.NVerticalPopup) / FIRST)

CLOSING_BY_METHOD = all_of(*_CLOSERS, sts2.NModalContainer.Clear)

MODAL = ScreenBinding(
    name="modal",
    root=sts2.NModalContainer.Instance / sts2.NModalContainer.OpenModal,
    watched={
        "name": TYPE_NAME,
        "yes": POPUP / sts2.NVerticalPopup.YesButton / _BUTTON,
        "no": POPUP / sts2.NVerticalPopup.NoButton / _BUTTON,
        "controls": find(sts2.NClickableControl) / each(_BUTTON),
    },
    detail=fields(
        labels=unknown.LABELS,
        name=POPUP / label_at(sts2.paths.HEADER),
        text=POPUP / label_at(sts2.paths.DESCRIPTION),
    ),
    is_at_rest=_is_at_rest,
    is_a_guess=lambda now: unknown.count_buttons(now) <= (1 if _is_unknown(now) else 0),
    may_pass=lambda now: _is_unknown(now) and unknown.has_no_button(now),
    describe=_describe,
    moves=_moves,
    clicks=(Kind.CHOOSE, Kind.ACCEPT, Kind.PROCEED, Kind.PRESS),
)
