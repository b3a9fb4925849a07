"""A treasure room: a chest, and then the relic in it."""

from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields
from game_mod.ingame.sts2.reader.query import FIRST, fields, only
from game_mod.ingame.sts2.screens.base import FullLook, Moves, Proof, QuickLook, ScreenBinding
from game_mod.ingame.sts2.screens.controls import (
    button_fields,
    buttons,
    click_to_leave,
    find,
    has_been_open_for,
    is_usable,
    or_left,
)
from game_mod.ingame.sts2.screens.offers import describe_relics, relic_holders, relic_moves
from game_mod.protocol.model import Event, Kind, Option, Selection

_OPEN = Option(id="open_chest", name="Open the chest")
_RELICS_ARE_INPUT_GUARD_MS = 200


def _shows_relics(now: QuickLook) -> bool:
    return any(holder["visible"] for holder in now.seen["holders"])


def _can_take_a_relic(now: QuickLook) -> Verdict:
    if not any(map(is_usable, now.seen["holders"])):
        return Unmet("no relic can be clicked")
    return now.seen.get("takes_input") is not False or Unmet("the relics still ignore clicks")


def _is_at_rest(now: QuickLook) -> Verdict:
    if _shows_relics(now):
        return _can_take_a_relic(now)
    can_go_on = is_usable(now.seen["chest"]) or is_usable(now.seen["proceed"])
    return can_go_on or Unmet("neither the chest nor the proceed button can be clicked")


def _may_yet_show_relics(now: QuickLook) -> bool:
    """Whether the proceed button says Skip while no relic is shown.

    The chest is then either still opening or empty.
    """
    proceed: Fields | None = now.seen["proceed"]
    return not _shows_relics(now) and bool(proceed and is_usable(proceed) and proceed.get("skips"))


def _describe(look: FullLook) -> Event | Selection:
    if _shows_relics(look):
        return describe_relics(look)
    options = (_OPEN,) if is_usable(look.seen["chest"]) else ()
    return Event(kind="treasure", id="treasure", options=options)


def _relic_moves(look: FullLook) -> Moves:
    """The proceed button gives up a relic that is on offer, so it is listed as skip."""
    return relic_moves(look, look.seen.get("proceed"))


def _moves(look: FullLook) -> Moves:
    if _shows_relics(look):
        return _relic_moves(look)
    if is_usable(look.seen["chest"]):
        return {Action(Kind.CHOOSE, _OPEN.id): partial(_open, look)}
    return {Action(Kind.PROCEED): partial(click_to_leave, look, look.seen["proceed"])}


def _open(look: FullLook) -> Proof:
    look.click(look.seen["chest"])
    return or_left(look, lambda now: not is_usable(now.seen["chest"]) or Unmet("the chest is shut"))


_COLLECTION = sts2.NTreasureRoomRelicCollection
_HOLDERS = buttons(sts2.NTreasureRoomRelicHolder, mouse=sts2.Control.MouseFilter)
_TAKES_INPUT = has_been_open_for(_COLLECTION._openedTicks, _RELICS_ARE_INPUT_GUARD_MS)
_PROCEED = sts2.NTreasureRoom.ProceedButton / button_fields(skips=sts2.NProceedButton.IsSkip)
_DETAIL = fields(
    holders=relic_holders(sts2.NTreasureRoomRelicHolder, sts2.NTreasureRoomRelicHolder.Relic)
)

CHEST = ScreenBinding(
    name="chest",
    role="room",
    root=sts2.NTreasureRoom,
    watched={
        "chest": sts2.Node.GetNodeOrNull(sts2.paths.CHEST)
        / button_fields(mouse=sts2.Control.MouseFilter),
        "holders": _HOLDERS,
        "takes_input": find(_COLLECTION) / FIRST / _TAKES_INPUT,
        "proceed": _PROCEED,
    },
    detail=_DETAIL,
    is_at_rest=_is_at_rest,
    is_a_guess=_may_yet_show_relics,
    describe=_describe,
    moves=_moves,
    clicks=(Kind.CHOOSE, Kind.PICK_RELIC, Kind.SKIP, Kind.PROCEED),
)

COLLECTION = ScreenBinding(
    name="chest_relics",
    role="selection",
    root=_COLLECTION,
    watched={
        "holders": _HOLDERS,
        "takes_input": _TAKES_INPUT,
        "proceed": sts2.Node.Owner / only(sts2.NTreasureRoom) / _PROCEED,
    },
    detail=_DETAIL,
    is_at_rest=_can_take_a_relic,
    describe=describe_relics,
    moves=_relic_moves,
    clicks=(Kind.PICK_RELIC, Kind.SKIP),
)
