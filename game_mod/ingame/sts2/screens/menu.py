"""The main menu: starting, continuing and abandoning runs, and profiles."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from game_mod.ingame.core.host import Action, DeclinedError, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import FieldError, Fields, maybe
from game_mod.ingame.sts2.reader.query import HANDLE, all_of, each, fields, kept, optional
from game_mod.ingame.sts2.screens import starting
from game_mod.ingame.sts2.screens.base import (
    CLICK,
    FullLook,
    Moves,
    Proof,
    QuickLook,
    ScreenBinding,
    gather,
)
from game_mod.ingame.sts2.screens.controls import (
    button_at,
    can_click,
    click_to_leave,
    is_usable,
    then,
)
from game_mod.ingame.sts2.state import coop_saves, save_slots
from game_mod.ingame.sts2.state.things import ENTRY
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Kind, MainMenu, RunSetup
from game_mod.protocol.saves import PROFILES, baseline_of

_SAVES = sts2.SaveManager.Instance
_PROGRESS = _SAVES / sts2.SaveManager.Progress

_CONTINUE = button_at(sts2.paths.CONTINUE_RUN)

HAS_SAVE = kept(
    _SAVES / sts2.SaveManager.HasRunSave,
    menu=HANDLE,
    profile=optional(_SAVES / sts2.SaveManager.CurrentProfileId),
    resume=optional(_CONTINUE),
)
"""Asks the menu's node whether a run is saved.

With BaseLib each true answer parses the save, so the game is asked again only if the menu changes.
"""
HANDLE_OF_THE_MENU = sts2.NGame.Instance / sts2.NGame.MainMenu / HANDLE


def has_save(now: QuickLook) -> bool:
    """Whether a run is saved. If the getter throws, a visible Continue button means a save."""
    saved = now.seen.get("has_save")
    if saved is None and now.seen["resume"] is None:
        raise FieldError("neither the game nor its menu says whether a run is saved")
    return bool(now.seen["resume"]["visible"] if saved is None else saved)


def _is_at_rest(now: QuickLook) -> Verdict:
    """With a saved run, the game disables Continue and Abandon while it acts on either."""
    buttons = [button for name in ("resume", "abandon") if (button := now.seen.get(name))]
    is_busy = has_save(now) and buttons and not any(map(is_usable, buttons))
    return (
        Unmet("neither Continue nor Abandon can be clicked") if is_busy else now.is_past_the_fade()
    )


def is_up(now: QuickLook, instead_of: int | None = None) -> Verdict:
    """`instead_of` is the handle of a main menu that has to go."""
    if not now.is_on("menu"):
        return Unmet("the main menu has not come up")
    return now.seen["handle"] != instead_of or Unmet("the main menu has not been loaded anew")


def playable(detail: Fields) -> list[Fields]:
    """List the playable, unlocked characters. If the unlocks cannot be read, all count as such."""
    unlocked = detail.get("unlocked")
    return [
        one
        for one in detail["characters"]
        if one.get("playable", True) and (unlocked is None or one["entry"] in unlocked)
    ]


def ascensions(detail: Fields) -> dict[str, int]:
    """Return each character's highest ascension. One never played has no record, and gets 0."""
    highest = {one["entry"]: one["ascension"] for one in detail["stats"]}
    return {id_part(one["entry"]): highest.get(one["entry"], 0) for one in playable(detail)}


def _has_unlocks(detail: Fields) -> bool:
    return "Obtained" in detail["epochs"]


def _free_slots(look: FullLook) -> dict[str, Path] | None:
    has_played = bool(look.detail.get("runs_played"))
    return maybe(lambda: save_slots.find_free(look.detail, look.seen["profile"], has_played))


def _describe(look: FullLook) -> MainMenu:
    detail, free = look.detail, _free_slots(look)
    return MainMenu(
        characters=tuple(id_part(one["entry"]) for one in playable(detail)),
        ascensions=maybe(partial(ascensions, detail)),
        has_unlocks=maybe(partial(_has_unlocks, detail)),
        acts=maybe(lambda: tuple(tuple(act["entry"] for act in acts) for acts in detail["acts"]))
        if look.game.has(starting.SEEDED)
        else None,
        has_save=has_save(look),
        profile=save_slots.profile_id(look.seen.get("profile")),
        profiles=tuple(PROFILES),
        free_profiles=None if free is None else tuple(free),
        runs_played=detail.get("runs_played"),
        has_coop_save=maybe(lambda: coop_saves.find(Path(detail["coop_save"])) is not None),
    )


def _starts(look: FullLook) -> Moves:
    setup = look.setup
    # A new run would cost the player their saved one.
    if has_save(look) or not look.game.has(starting.SEEDED if setup.seed else starting.STANDARD):
        return {}
    highest = maybe(partial(ascensions, look.detail)) or {}
    options = {"setup": setup}  # kept in the action, so its receipt says how the run began

    def start(character: Fields, setup: RunSetup = setup) -> Proof:
        # A request can bring a setup of its own, which the list below has not checked.
        if setup.ascension > highest.get(id_part(character["entry"]), setup.ascension):
            raise DeclinedError("this profile has not unlocked that ascension")
        return starting.start(look.game, look.ref(character["handle"]), character["entry"], setup)

    return {
        Action(Kind.START_RUN, id, options=options): partial(start, one)
        for one in playable(look.detail)
        if setup.ascension <= highest.get(id := id_part(one["entry"]), setup.ascension)
    }


def _moves(look: FullLook) -> Moves:
    seen = look.seen

    def if_usable(button: str, action: Action, move: Callable[[], Proof]) -> Moves:
        return {action: move} if is_usable(seen[button]) else {}

    def timeline(state: str) -> Moves:
        if state not in look.detail["epochs"]:
            return {}
        open_it = partial(click_to_leave, look, seen["timeline"])
        return if_usable("timeline", Action(Kind.CHOOSE, "timeline"), open_it)

    return gather(
        partial(timeline, "Obtained"),
        partial(_starts, look),
        lambda: if_usable("resume", Action(Kind.CONTINUE_RUN), partial(_continue, look)),
        # Such an epoch may get its slot only later. A bot that takes the first action would loop.
        partial(timeline, "ObtainedNoSlot"),
        lambda: if_usable("abandon", Action(Kind.ABANDON_RUN), partial(abandon, look)),
        lambda: {
            Action(Kind.SWITCH_PROFILE, id): partial(_switch_profile, look, number)
            for id, number in PROFILES.items()
            if number != seen["profile"]
        },
        lambda: (
            {Action(Kind.NEW_PROFILE): partial(_new_profile, look)} if _free_slots(look) else {}
        ),
    )


def _continue(look: FullLook) -> Proof:
    look.click(look.seen["resume"])
    return lambda now: (
        (now.run is not None and not now.is_on("menu")) or Unmet("the saved run has not come up")
    )


def abandon(menu: QuickLook) -> Proof:
    def say_yes(dialog: QuickLook) -> Proof:
        dialog.click(dialog.seen["yes"])
        return lambda now: is_up(now) and (not has_save(now) or Unmet("the run is still saved"))

    def is_asked(now: QuickLook) -> Verdict:
        return can_click(now.seen["yes"] if now.is_on("modal") else None, "the dialog's Yes button")

    menu.click(menu.seen["abandon"])
    return then(is_asked, say_yes)


def _require_baseline(look: FullLook, baseline: Mapping[str, str] | None) -> None:
    """The check is made in the frame that acts, so nothing can change after it."""
    if baseline is not None and baseline != baseline_of(_describe(look)):
        raise DeclinedError("the profile has changed since that baseline")


def _new_profile(look: FullLook, baseline: Mapping[str, str] | None = None) -> Proof:
    """The game makes a profile when it is switched to an empty slot."""
    _require_baseline(look, baseline)
    # The disk is read again, because a file can arrive without any change on the screen.
    for id, folder in (_free_slots(look) or {}).items():
        if save_slots.claim(folder):
            return _switch_profile(look, PROFILES[id])
    raise DeclinedError("no slot is free")


def _switch_profile(
    look: FullLook, number: int, baseline: Mapping[str, str] | None = None
) -> Proof:
    _require_baseline(look, baseline)
    game, old_menu = look.game, look.seen["handle"]
    saves = game.fetch(_SAVES)
    game.call(sts2.SaveManager.SwitchProfileId, saves, number)
    game.call(sts2.SaveManager.InitPrefsData, saves)
    game.call(sts2.SaveManager.InitProgressData, saves)
    game.call(sts2.NGame.ReloadMainMenu, game.fetch(sts2.NGame.Instance))
    return lambda now: (
        is_up(now, old_menu)
        and (now.seen["profile"] == number or Unmet("another profile is in use"))
    )


ABANDON = all_of(CLICK, sts2.NModalContainer.OpenModal, sts2.NVerticalPopup.YesButton)
_SWITCHING = all_of(
    sts2.SaveManager.CurrentProfileId,
    sts2.SaveManager.SwitchProfileId,
    sts2.SaveManager.InitPrefsData,
    sts2.SaveManager.InitProgressData,
    sts2.NGame.Instance,
    sts2.NGame.ReloadMainMenu,
)
_CHARACTER = fields(handle=HANDLE, entry=ENTRY, playable=sts2.CharacterModel.IsPlayable)
CHARACTERS = {
    "characters": sts2.ModelDb.AllCharacters / each(_CHARACTER),
    "unlocked": starting.UNLOCKS / sts2.UnlockState.Characters / each(ENTRY),
}
_STATS = fields(
    entry=sts2.StatsPair.Key / sts2.ModelId.Entry,
    ascension=sts2.StatsPair.Value / sts2.CharacterStats.MaxAscension,
)
STATS = _PROGRESS / sts2.ProgressState.CharacterStats / each(_STATS)

MENU = ScreenBinding(
    name="menu",
    root=sts2.NMainMenu,
    watched={
        "has_save": HAS_SAVE,
        "profile": _SAVES / sts2.SaveManager.CurrentProfileId,
        "resume": _CONTINUE,
        "abandon": button_at(sts2.paths.ABANDON_RUN),
        "timeline": button_at(sts2.paths.TIMELINE),
    },
    detail=fields(
        **CHARACTERS,
        coop_save=coop_saves.FILE,
        stats=STATS,
        epochs=_PROGRESS / sts2.ProgressState.Epochs / each(sts2.SavedEpoch.State),
        acts=starting.ACTS,
        runs_played=_PROGRESS / sts2.ProgressState.NumberOfRuns,
        **save_slots.FOLDERS,
    ),
    is_at_rest=_is_at_rest,
    describe=_describe,
    moves=_moves,
    clicks=(Kind.CHOOSE, Kind.CONTINUE_RUN),
    needs={
        Kind.ABANDON_RUN: ABANDON,
        Kind.SWITCH_PROFILE: _SWITCHING,
        Kind.NEW_PROFILE: all_of(_SWITCHING, *save_slots.FOLDERS.values()),
    },
)
