"""The timeline, where the player reveals what a run has earned, which unlocks it."""

from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields
from game_mod.ingame.sts2.reader.query import (
    FIRST,
    HANDLE,
    Query,
    all_of,
    each,
    either,
    fields,
    when,
)
from game_mod.ingame.sts2.screens.base import FullLook, Moves, Proof, QuickLook, ScreenBinding
from game_mod.ingame.sts2.screens.controls import (
    button_at,
    button_fields,
    buttons,
    can_click,
    click_to_leave,
    find,
    has_left,
    is_usable,
    or_left,
)
from game_mod.ingame.sts2.screens.starting import SUBMENUS
from game_mod.ingame.sts2.state.text import plain
from game_mod.ingame.sts2.state.things import TEXT
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Event, Kind, Option

# These notices can cover the timeline, topmost first. Each is closed by its only button.
_NOTICES = ("unlock", "epoch", "timeline_tutorial")


def _notice(now: QuickLook) -> str | None:
    return next((name for name in _NOTICES if now.seen[name]), None)


def _earned(now: QuickLook) -> list[Fields]:
    return [slot for slot in now.seen["slots"] if slot["state"] == "Obtained" and slot["visible"]]


def _slots(look: FullLook) -> dict[str, tuple[Fields, Fields]]:
    earned = _earned(look)
    return {
        f"epoch:{id_part(epoch.entry)}": (slot, epoch)
        for slot, epoch in zip(look.seen["slots"], look.detail["epochs"], strict=True)
        if slot in earned and epoch
    }


def _is_at_rest(now: QuickLook) -> Verdict:
    if notice := _notice(now):
        return can_click(now.seen[notice]["button"], f"the button of the notice `{notice}`")
    if earned := _earned(now):
        return any(map(is_usable, earned)) or Unmet("no earned epoch can be clicked")
    return now.seen["back"] is None or can_click(now.seen["back"], "the back button")


def _describe(look: FullLook) -> Event:
    if notice := _notice(look):
        return Event(kind="notice", id=notice)
    options = (Option(id=id, name=plain(x.get("name"))) for id, (_, x) in _slots(look).items())
    return Event(kind="notice", id="timeline", options=tuple(options))


def _moves(look: FullLook) -> Moves:
    if notice := _notice(look):
        return {Action(Kind.PROCEED): partial(_close_notice, look, notice)}
    # Leaving with an epoch unrevealed would leave the profile's unlocks in a bad state.
    if _earned(look):
        return {
            Action(Kind.CHOOSE, id): partial(_reveal, look, slot)
            for id, (slot, _) in _slots(look).items()
            if is_usable(slot)
        }
    return {Action(Kind.PROCEED): partial(_close, look)}


def _close_notice(look: FullLook, name: str) -> Proof:
    notice = look.seen[name]
    look.click(notice["button"])

    def is_closed(now: QuickLook) -> Verdict:
        is_up = now.seen[name] and now.seen[name]["handle"] == notice["handle"]
        return not is_up or Unmet("the notice is still open")

    return or_left(look, is_closed)


def _reveal(look: FullLook, slot: Fields) -> Proof:
    look.click(slot)

    def is_revealed(now: QuickLook) -> Verdict:
        is_waiting = not _notice(now) and slot["handle"] in (x["handle"] for x in _earned(now))
        return not is_waiting or Unmet("the epoch has not been revealed")

    return or_left(look, is_revealed)


def _close(look: FullLook) -> Proof:
    if look.seen["back"]:
        return click_to_leave(look, look.seen["back"])
    look.game.call(sts2.NSubmenuStack.Pop, look.game.fetch(SUBMENUS))
    return has_left(look)


def _shown(node: Query, button: Query) -> Query:
    return node / when(sts2.CanvasItem.IsVisibleInTree) / fields(handle=HANDLE, button=button)


_CONFIRM_UNLOCK = (
    either(sts2.Node.GetNodeOrNull(sts2.paths.CONFIRM), find(sts2.NUnlockConfirmButton) / FIRST)
    / button_fields()
)
_EPOCH = sts2.NEpochSlot.model / fields(entry=sts2.EpochModel.Id, name=sts2.EpochModel.Title / TEXT)

TIMELINE = ScreenBinding(
    name="timeline",
    root=sts2.NTimelineScreen,
    watched={
        "unlock": _shown(find(sts2.NUnlockScreen) / FIRST, _CONFIRM_UNLOCK),
        "epoch": _shown(
            sts2.Node.GetNodeOrNull(sts2.paths.EPOCH), button_at(sts2.paths.CLOSE_EPOCH)
        ),
        "timeline_tutorial": _shown(
            find(sts2.NTimelineTutorial) / FIRST, button_at(sts2.paths.ACKNOWLEDGE)
        ),
        "slots": buttons(sts2.NEpochSlot, state=sts2.NEpochSlot.State),
        "back": button_at(sts2.paths.LEAVE_TIMELINE),
    },
    detail=fields(epochs=find(sts2.NEpochSlot) / each(_EPOCH)),
    is_at_rest=_is_at_rest,
    # Without the back button, nothing shows that the timeline's animations are over.
    is_a_guess=lambda now: now.seen["back"] is None,
    describe=_describe,
    moves=_moves,
    clicks=(Kind.CHOOSE, Kind.PROCEED),
    needs={Kind.PROCEED: all_of(SUBMENUS, sts2.NSubmenuStack.Pop)},
)

UNLOCK = ScreenBinding(
    name="unlock",
    root=sts2.NUnlockScreen,
    watched={"button": _CONFIRM_UNLOCK},
    is_at_rest=lambda now: can_click(now.seen["button"], "the confirm button"),
    describe=lambda _: Event(kind="notice", id="unlock"),
    moves=lambda look: {Action(Kind.PROCEED): partial(click_to_leave, look, look.seen["button"])},
    clicks=(Kind.PROCEED,),
)
