"""A rest site."""

from functools import partial

from game_mod.core.host import Action
from game_mod.sts2 import members as m
from game_mod.sts2.game import Record
from game_mod.sts2.model import Kind, Option, RestSite
from game_mod.sts2.query import HANDLE, fields, only
from game_mod.sts2.screens.base import CLICK, CURRENT_SCREEN, Glanced, Look, Moves, Proof, Screen
from game_mod.sts2.screens.controls import (
    button_fields,
    buttons,
    click_to_leave,
    has_left,
    is_usable,
)
from game_mod.sts2.text import id_part, plain
from game_mod.sts2.things import TEXT


def _id(button: Record) -> str:
    return id_part(button["entry"]).lower()


def _open_options(seen: Record) -> list[Record]:
    return [button for button in seen["options"] if is_usable(button) and button["allowed"]]


def _describe(look: Look) -> RestSite:
    shown = zip(look.seen["options"], look.detail["options"], strict=True)
    return RestSite(
        options=tuple(
            Option(id=_id(button), name=plain(text.get("name")), locked=not button["allowed"])
            for button, text in shown
            if button["visible"]
        )
    )


def _moves(look: Look) -> Moves:
    moves: Moves = {
        Action(Kind.REST, _id(button)): partial(_choose, look, button)
        for button in _open_options(look.seen)
    }
    if is_usable(look.seen["proceed"]):
        moves[Action(Kind.PROCEED)] = partial(click_to_leave, look, look.seen["proceed"])
    return moves


def _choose(look: Look, button: Record) -> Proof:
    look.click(button)
    opened_something = has_left(look)

    def is_taken(now: Glanced) -> bool:
        if now.is_on("rest_site"):
            shown = (one["handle"] for one in now.seen["options"] if one["visible"])
            return button["handle"] not in shown or (
                is_usable(now.seen["proceed"]) and not is_usable(look.seen["proceed"])
            )
        return opened_something(now)

    return is_taken


_OPTION = m.NRestSiteButton.Option

REST_SITE = Screen(
    name="rest_site",
    role="room",
    node=CURRENT_SCREEN / only(m.NRestSiteRoom),
    glance=fields(
        handle=HANDLE,
        options=buttons(
            m.NRestSiteButton,
            entry=_OPTION / m.RestSiteOption.OptionId,
            allowed=_OPTION / m.RestSiteOption.IsEnabled,
        ),
        proceed=m.NRestSiteRoom.ProceedButton / button_fields(),
    ),
    detail=fields(options=buttons(m.NRestSiteButton, name=_OPTION / m.RestSiteOption.Title / TEXT)),
    is_at_rest=lambda now: bool(_open_options(now.seen)) or is_usable(now.seen["proceed"]),
    describe=_describe,
    moves=_moves,
    needs={Kind.REST: CLICK, Kind.PROCEED: CLICK},
)
