"""A rest site."""

from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, Ref, maybe
from game_mod.ingame.sts2.reader.query import HANDLE, all_of, each, fields, let, var
from game_mod.ingame.sts2.screens.base import FullLook, Moves, Proof, QuickLook, ScreenBinding
from game_mod.ingame.sts2.screens.controls import (
    button_fields,
    buttons,
    click_to_leave,
    is_usable,
    or_left,
    then,
)
from game_mod.ingame.sts2.state import allies
from game_mod.ingame.sts2.state.run import PLAYERS
from game_mod.ingame.sts2.state.text import plain
from game_mod.ingame.sts2.state.things import TEXT
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Kind, Option, RestSite

_MEND = "mend"
_IS_AIMING = sts2.NTargetManager.Instance / sts2.NTargetManager.IsInSelection
MENDING = all_of(*sts2.NTargetManager.members())


def _id(button: Fields) -> str:
    return id_part(button["entry"]).lower()


def _open_options(seen: Fields) -> list[Fields]:
    return [button for button in seen["options"] if is_usable(button) and button["allowed"]]


def _describe(look: FullLook) -> RestSite:
    shown = zip(look.seen["options"], look.detail["options"], strict=True)
    return RestSite(
        options=tuple(
            Option(
                id=_id(button),
                name=plain(text.get("name")),
                text=plain(text.get("text")),
                locked=not button["allowed"],
            )
            for button, text in shown
            if button["visible"]
        )
    )


def _moves(look: FullLook) -> Moves:
    moves: Moves = {}
    for button in _open_options(look.seen):
        if _id(button) != _MEND or look.party is None:
            moves[Action(Kind.REST, _id(button))] = partial(_choose, look, button)
        elif look.game.has(MENDING):
            moves |= maybe(partial(_mends, look, button)) or {}
    if is_usable(look.seen["proceed"]):
        moves[Action(Kind.PROCEED)] = partial(click_to_leave, look, look.seen["proceed"])
    return moves


def _mends(look: FullLook, button: Fields) -> Moves:
    """An ally who is still loading has no figure at the fire yet, and cannot be aimed at."""
    figures = look.detail["figures"]
    by_id = dict(zip((one["id"] for one in look.players or ()), figures, strict=False))
    return {
        Action(Kind.REST, _MEND, id): partial(_mend, look, button, look.ref(by_id[ally["id"]]))
        for id, ally in allies.targets(look.players, [x is not None for x in figures]).items()
    }


def _mend(look: FullLook, button: Fields, figure: Ref) -> Proof:
    is_taken = _choose(look, button)

    def aim(now: QuickLook) -> Proof:
        manager = now.game.fetch(sts2.NTargetManager.Instance)
        now.game.call(sts2.NTargetManager.OnNodeHovered, manager, figure)
        now.game.call(sts2.NTargetManager.FinishTargeting, manager, False)
        return is_taken

    return then(
        lambda now: (
            bool(now.game.reader(_IS_AIMING).read()) or Unmet("the game has not asked whom to mend")
        ),
        aim,
    )


def _choose(look: FullLook, button: Fields) -> Proof:
    look.click(button)

    def is_taken(now: QuickLook) -> Verdict:
        shown = (one["handle"] for one in now.seen["options"] if one["visible"])
        return (
            button["handle"] not in shown
            or (is_usable(now.seen["proceed"]) and not is_usable(look.seen["proceed"]))
            or Unmet("the option is still shown, and the way on has not opened")
        )

    return or_left(look, is_taken)


_OPTION = sts2.NRestSiteButton.Option

REST_SITE = ScreenBinding(
    name="rest_site",
    role="room",
    root=sts2.NRestSiteRoom,
    watched={
        "options": buttons(
            sts2.NRestSiteButton,
            entry=_OPTION / sts2.RestSiteOption.OptionId,
            allowed=_OPTION / sts2.RestSiteOption.IsEnabled,
        ),
        "proceed": sts2.NRestSiteRoom.ProceedButton / button_fields(),
    },
    detail=fields(
        options=buttons(
            sts2.NRestSiteButton,
            name=_OPTION / sts2.RestSiteOption.Title / TEXT,
            text=_OPTION / sts2.RestSiteOption.Description / TEXT,
        ),
        figures=let("room")
        / allies.COOP_RUN
        / PLAYERS
        / each(
            let("player")
            / var("room")
            / sts2.NRestSiteRoom.GetCharacterForPlayer(var("player"))
            / HANDLE
        ),
    ),
    is_at_rest=lambda now: (
        bool(_open_options(now.seen))
        or is_usable(now.seen["proceed"])
        or Unmet("neither an option nor the proceed button can be clicked")
    ),
    describe=_describe,
    moves=_moves,
    clicks=(Kind.REST, Kind.PROCEED),
)
