"""A treasure room: a chest, and then the relic in it."""

from functools import partial

from game_mod.core.host import Action
from game_mod.sts2 import members as m
from game_mod.sts2.model import Event, Kind, Option, Selection
from game_mod.sts2.query import HANDLE, fields, only
from game_mod.sts2.screens.base import CLICK, CURRENT_SCREEN, Glanced, Look, Moves, Proof, Screen
from game_mod.sts2.screens.controls import (
    button_at,
    button_fields,
    buttons,
    click_to_leave,
    has_left,
    is_usable,
)
from game_mod.sts2.screens.offers import describe_relics, relic_moves
from game_mod.sts2.things import RELIC

_OPEN = Option(id="open_chest", name="Open the chest")


def _shows_relics(now: Glanced) -> bool:
    return any(map(is_usable, now.seen["holders"]))


def _is_at_rest(now: Glanced) -> bool:
    return _shows_relics(now) or is_usable(now.seen["chest"]) or is_usable(now.seen["proceed"])


def _describe(look: Look) -> Event | Selection:
    if _shows_relics(look):
        return describe_relics(look)
    options = (_OPEN,) if is_usable(look.seen["chest"]) else ()
    return Event(kind="treasure", id="treasure", options=options)


def _moves(look: Look) -> Moves:
    moves = relic_moves(look)
    if is_usable(look.seen["chest"]):
        moves[Action(Kind.CHOOSE, _OPEN.id)] = partial(_open, look)
    if is_usable(look.seen["proceed"]):
        moves[Action(Kind.PROCEED)] = partial(click_to_leave, look, look.seen["proceed"])
    return moves


def _open(look: Look) -> Proof:
    look.click(look.seen["chest"])
    gave_way = has_left(look)
    return lambda now: not is_usable(now.seen["chest"]) if now.is_on("chest") else gave_way(now)


_HOLDERS = buttons(m.NTreasureRoomRelicHolder)
_RELIC = m.NTreasureRoomRelicHolder.Relic / m.NRelic.Model / RELIC
_DETAIL = fields(holders=buttons(m.NTreasureRoomRelicHolder, relic=_RELIC))

CHEST = Screen(
    name="chest",
    role="room",
    node=CURRENT_SCREEN / only(m.NTreasureRoom),
    glance=fields(
        handle=HANDLE,
        chest=button_at("%Chest"),
        holders=_HOLDERS,
        proceed=m.NTreasureRoom.ProceedButton / button_fields(),
    ),
    detail=_DETAIL,
    is_at_rest=_is_at_rest,
    describe=_describe,
    moves=_moves,
    needs=dict.fromkeys((Kind.CHOOSE, Kind.PICK_RELIC, Kind.PROCEED), CLICK),
)

COLLECTION = Screen(
    name="chest_relics",
    role="selection",
    node=CURRENT_SCREEN / only(m.NTreasureRoomRelicCollection),
    glance=fields(handle=HANDLE, holders=_HOLDERS),
    detail=_DETAIL,
    is_at_rest=_shows_relics,
    describe=describe_relics,
    moves=relic_moves,
    needs={Kind.PICK_RELIC: CLICK},
)
