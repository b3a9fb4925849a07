"""Events, ancients, and the event after the last boss, where the run is won."""

from functools import partial

from game_mod.core.host import Action
from game_mod.sts2 import members as m
from game_mod.sts2.game import Record
from game_mod.sts2.model import Ending, Event, Kind, Option
from game_mod.sts2.query import FIRST, HANDLE, fields, only
from game_mod.sts2.run import RUN
from game_mod.sts2.screens.base import CLICK, CURRENT_SCREEN, Glanced, Look, Moves, Proof, Screen
from game_mod.sts2.screens.controls import (
    button_at,
    buttons,
    click_through,
    find,
    has_left,
    is_usable,
)
from game_mod.sts2.text import id_part, plain
from game_mod.sts2.things import ENTRY, TEXT


def _is_open(button: Record) -> bool:
    """A locked option's button is enabled like any other."""
    return is_usable(button) and not button["locked"] and not button["chosen"]


def _dialogue(now: Glanced) -> Record | None:
    hitbox = now.seen["ancient"]["hitbox"] if now.is_on("event") and now.seen["ancient"] else None
    return hitbox if is_usable(hitbox) else None


def _options(look: Look) -> dict[str, tuple[Record, Record]]:
    shown = {
        button["handle"]: (button, text)
        for button, text in zip(look.seen["options"], look.detail["options"], strict=True)
        if button["visible"] and not button["proceed"]
    }
    # A key is the same in every language, and ends in the option's own name.
    named = [
        Record(handle=handle, entry=text["key"].rpartition(".")[2])
        for handle, (_, text) in shown.items()
    ]
    ids = look.names.propose("option", tuple(shown), {"options": named})
    return {ids[handle]: option for handle, option in shown.items()}


def _describe(look: Look) -> Event | Ending:
    if look.seen["is_victory"]:
        return Ending(won=True)
    event = look.detail["event"]
    return Event(
        kind="ancient" if look.seen["ancient"] else "event",
        id=id_part(event["entry"]),
        name=plain(event.get("name")),
        text=plain(event.get("text")),
        options=tuple(
            Option(
                id=id,
                name=plain(text.get("name")),
                text=plain(text.get("text")),
                locked=button["locked"] or button["chosen"],
            )
            for id, (button, text) in _options(look).items()
        ),
    )


def _moves(look: Look) -> Moves:
    onwards = Action(Kind.CONFIRM_VICTORY if look.seen["is_victory"] else Kind.PROCEED)
    if _dialogue(look):
        return {onwards: partial(_listen, look)}
    open_buttons = list(filter(_is_open, look.seen["options"]))
    if look.seen["is_victory"]:
        return {onwards: partial(_choose, look, open_buttons[0])}
    moves: Moves = {
        Action(Kind.CHOOSE, id): partial(_choose, look, button)
        for id, (button, _) in _options(look).items()
        if _is_open(button)
    }
    if way_out := next((button for button in open_buttons if button["proceed"]), None):
        moves[onwards] = partial(_choose, look, way_out)
    return moves


def _listen(look: Look) -> Proof:
    """Nothing shows one line of a dialogue from the next, so one action sits through them all."""
    gave_way = has_left(look)

    def is_over(now: Glanced) -> bool:
        if not now.is_on("event"):
            return gave_way(now)
        return not _dialogue(now) and any(map(_is_open, now.seen["options"]))

    return click_through(_dialogue, is_over, repeat=True)


def _choose(look: Look, button: Record) -> Proof:
    look.click(button)
    gave_way = has_left(look)

    def is_chosen(now: Glanced) -> bool:
        if not now.is_on("event"):
            return gave_way(now)
        waiting = (one["handle"] for one in now.seen["options"] if not one["chosen"])
        return button["handle"] not in waiting

    return is_chosen


_OPTION = m.NEventOptionButton.Option
_ROOM = RUN / m.RunState.CurrentRoom
_EVENT = fields(entry=ENTRY, name=m.EventModel.Title / TEXT, text=m.EventModel.Description / TEXT)

EVENT = Screen(
    name="event",
    role="room",
    node=CURRENT_SCREEN / only(m.NEventRoom),
    glance=fields(
        handle=HANDLE,
        is_victory=_ROOM / m.AbstractRoom.IsVictoryRoom,
        ancient=find(m.NAncientEventLayout) / FIRST / fields(hitbox=button_at("%DialogueHitbox")),
        options=buttons(
            m.NEventOptionButton,
            locked=_OPTION / m.EventOption.IsLocked,
            chosen=_OPTION / m.EventOption.WasChosen,
            proceed=_OPTION / m.EventOption.IsProceed,
        ),
    ),
    detail=fields(
        event=_ROOM / only(m.EventRoom) / m.EventRoom.LocalMutableEvent / _EVENT,
        options=buttons(
            m.NEventOptionButton,
            key=_OPTION / m.EventOption.TextKey,
            name=_OPTION / m.EventOption.Title / TEXT,
            text=_OPTION / m.EventOption.Description / TEXT,
        ),
    ),
    is_at_rest=lambda now: bool(_dialogue(now)) or any(map(_is_open, now.seen["options"])),
    describe=_describe,
    moves=_moves,
    needs=dict.fromkeys((Kind.CHOOSE, Kind.PROCEED, Kind.CONFIRM_VICTORY), CLICK),
)
