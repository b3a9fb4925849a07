"""Events, ancients, and the event after the last boss, where the run is won."""

from collections.abc import Iterator
from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, maybe, unless_thrown
from game_mod.ingame.sts2.reader.query import (
    FIRST,
    HANDLE,
    IT,
    Query,
    fields,
    kept,
    let,
    only,
    var,
    when,
    whichever,
)
from game_mod.ingame.sts2.screens.base import FullLook, Moves, Proof, QuickLook, ScreenBinding
from game_mod.ingame.sts2.screens.controls import (
    button_at,
    buttons,
    click_through,
    find,
    is_usable,
    or_left,
)
from game_mod.ingame.sts2.state.run import RUN
from game_mod.ingame.sts2.state.text import plain
from game_mod.ingame.sts2.state.things import ENTRY, RELIC, TEXT, to_relic
from game_mod.ingame.sts2.state.tips import TIPS, tips_of
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Ending, Event, Kind, Option


def _is_open(button: Fields) -> bool:
    """Whether an option can be chosen. The game leaves a locked option's button enabled."""
    return is_usable(button) and not button["locked"] and not _is_spent(button)


def _is_spent(button: Fields) -> bool:
    return bool(button.get("chosen") and button.get("once", True))


def _way_out(look: FullLook) -> Fields | None:
    """Find the option that only leaves the room. The game also marks a deadly one as proceeding."""
    shown = [(button, text) for button, text in _buttons(look) if button["visible"]]
    is_plain = len(shown) == 1 and shown[0][0]["proceed"] and not _kills(shown[0][1])
    return shown[0][0] if is_plain else None


def _buttons(look: FullLook) -> Iterator[tuple[Fields, Fields]]:
    return zip(look.seen["options"], look.detail["options"], strict=True)


def _dialogue(now: QuickLook) -> Fields | None:
    hitbox = now.seen["ancient"]["hitbox"] if now.is_on("event") and now.seen["ancient"] else None
    return hitbox if is_usable(hitbox) else None


def _has_an_open_option(now: QuickLook) -> Verdict:
    return any(map(_is_open, now.seen["options"])) or Unmet("no option of the event can be chosen")


def _options(look: FullLook) -> dict[str, tuple[Fields, Fields]]:
    listed = () if _way_out(look) else _buttons(look)
    shown = {button["handle"]: (button, text) for button, text in listed if button["visible"]}
    # An option's text key is the same in every language, and ends in the option's own name.
    named = [
        Fields(handle=handle, entry=text.entry.rpartition(".")[2])
        for handle, (_, text) in shown.items()
    ]
    ids = look.assigner.propose("option", tuple(shown), {"options": named})
    return {ids[handle]: option for handle, option in shown.items()}


def id_at(look: FullLook, index: int) -> str | None:
    """Return the id of the option that the game knows by this index."""
    wanted = look.seen["options"][index : index + 1]
    return next((id for id, (button, _) in _options(look).items() if button in wanted), None)


def _plain(record: Fields, name: str) -> str | None:
    filled = record.get(name)
    return plain(filled.get("text")) if filled else None


def _kills(option: Fields) -> bool | None:
    """An option that can never kill has no check."""
    return maybe(lambda: option["check"] is not None and option["check"]["kills"])


def _describe(look: FullLook) -> Event | Ending:
    if look.seen.get("is_victory"):
        return Ending(won=True)
    event = unless_thrown(lambda: look.detail["event"]) or Fields(entry=None)
    return Event(
        kind="ancient" if look.seen["ancient"] else "event",
        id=id_part(event.entry),
        name=_plain(event, "name"),
        text=_plain(event, "text"),
        options=tuple(
            Option(
                id=id,
                name=_plain(text, "name"),
                text=_plain(text, "text"),
                locked=_is_spent(button) or button.get("locked"),
                goods=to_relic(text["relic"], id) if text.get("relic") else None,
                tips=tips_of(text),
                kills=_kills(text),
            )
            for id, (button, text) in _options(look).items()
        ),
    )


def _moves(look: FullLook) -> Moves:
    onwards = Action(Kind.CONFIRM_VICTORY if look.seen.get("is_victory") else Kind.PROCEED)
    if _dialogue(look):
        return {onwards: partial(_click_through_dialogue, look)}
    if look.seen.get("is_victory") or _way_out(look):
        return {onwards: partial(_choose, look, next(filter(_is_open, look.seen["options"])))}
    return {
        Action(Kind.CHOOSE, id): partial(_choose, look, button)
        for id, (button, _) in _options(look).items()
        if _is_open(button)
    }


def _click_through_dialogue(look: FullLook) -> Proof:
    """Click through a whole dialogue in one action, since its lines cannot be told apart."""

    def is_over(now: QuickLook) -> Verdict:
        return Unmet("the dialogue goes on") if _dialogue(now) else _has_an_open_option(now)

    return click_through(look, _dialogue, or_left(look, is_over), repeat=True)


def _choose(look: FullLook, button: Fields) -> Proof:
    look.click(button)

    def is_chosen(now: QuickLook) -> Verdict:
        # An option that is chosen for the second time shows that only by going.
        was = button.get("chosen")
        waiting = (one["handle"] for one in now.seen["options"] if was or not one.get("chosen"))
        return button["handle"] not in waiting or Unmet("the option is not marked as chosen")

    return or_left(look, is_chosen)


_OPTION = sts2.NEventOptionButton.Option
_ROOM = RUN / sts2.RunState.CurrentRoom
_MODEL = _ROOM / only(sts2.EventRoom) / sts2.EventRoom.LocalMutableEvent
ID = _MODEL / ENTRY
"""The event in whose room the player is, whichever screen is up."""


def _filled(text: Query) -> Query:
    """Read an event's text, after filling its placeholders with the event's variables.

    Some texts do not exist, such as the first ancient's description, and would throw.
    """
    fill = _MODEL / sts2.EventModel.DynamicVars / sts2.DynamicVarSet.AddTo(var("text"))
    exists = whichever(when(sts2.LocString.Exists), IT)
    return text / exists / let("text") / fields(filled=fill, text=TEXT)


_OWNER = _MODEL / sts2.EventModel.Owner
_KILLS = _OWNER / let("owner") / var("check") / sts2.KillCheck.Invoke(var("owner"))
_EVENT = fields(
    entry=ENTRY, name=_filled(sts2.EventModel.Title), text=_filled(sts2.EventModel.Description)
)

EVENT = ScreenBinding(
    name="event",
    role="room",
    root=sts2.NEventRoom,
    watched={
        "is_victory": _ROOM / sts2.AbstractRoom.IsVictoryRoom,
        "ancient": find(sts2.NAncientEventLayout)
        / FIRST
        / fields(hitbox=button_at(sts2.paths.DIALOGUE)),
        "options": buttons(
            sts2.NEventOptionButton,
            locked=_OPTION / sts2.EventOption.IsLocked,
            chosen=_OPTION / sts2.EventOption.WasChosen,
            once=_OPTION / sts2.EventOption.DisableOnChosen,
            proceed=_OPTION / sts2.EventOption.IsProceed,
        ),
    },
    detail=fields(
        event=_MODEL / _EVENT,
        options=buttons(
            sts2.NEventOptionButton,
            entry=_OPTION / sts2.EventOption.TextKey,
            name=_filled(_OPTION / sts2.EventOption.Title),
            text=_filled(_OPTION / sts2.EventOption.Description),
            relic=_OPTION / sts2.EventOption.Relic / RELIC,
            tips=_OPTION / kept(sts2.EventOption.HoverTips / TIPS, option=HANDLE),
            check=_OPTION / sts2.EventOption.WillKillPlayer / let("check") / fields(kills=_KILLS),
        ),
    ),
    is_at_rest=lambda now: bool(_dialogue(now)) or _has_an_open_option(now),
    describe=_describe,
    moves=_moves,
    clicks=(Kind.CHOOSE, Kind.PROCEED, Kind.CONFIRM_VICTORY),
)
