"""The main menu: starting, continuing and abandoning runs, and profiles."""

from functools import partial

from game_mod.core.host import Action, DeclinedError
from game_mod.sts2 import members as m
from game_mod.sts2.game import Argument, Record, maybe
from game_mod.sts2.model import Kind, MainMenu, RunSetup, Unsupported
from game_mod.sts2.query import HANDLE, all_of, each, fields, only, whichever
from game_mod.sts2.screens.base import (
    CLICK,
    CURRENT_SCREEN,
    ActionFailedError,
    Glanced,
    Look,
    Moves,
    Proof,
    Screen,
)
from game_mod.sts2.screens.controls import button_at, has_succeeded, is_usable, then
from game_mod.sts2.text import id_part
from game_mod.sts2.things import ENTRY

_PROFILES = {f"profile:{number}": number for number in (1, 2, 3)}
_SAVES = m.SaveManager.Instance
_SEEDED_MODE = whichever(m.GameMode.Custom, m.GameMode.Standard)
SUBMENUS = m.NGame.Instance / m.NGame.MainMenu / m.NMainMenu.SubmenuStack

SEEDED_START = all_of(
    m.NGame.Instance, m.NGame.StartNewSingleplayerRun, m.ModelDb.ActsByIndex, m.GameMode.Standard
)
STANDARD_START = all_of(
    SUBMENUS,
    m.NSubmenuStack.GetSubmenuType,
    m.NSubmenuStack.PushSubmenuType,
    *m.NCharacterSelectScreen.members(),
    *m.StartRunLobby.members(),
)


def _describe(look: Look) -> MainMenu:
    detail, number = look.detail, look.seen.get("profile")
    return MainMenu(
        characters=tuple(id_part(one["entry"]) for one in detail["characters"]),
        acts=tuple(tuple(act["entry"] for act in acts) for acts in detail["acts"])
        if look.game.has(SEEDED_START)
        else None,
        has_save=look.seen["has_save"],
        profile=number and f"profile:{number}",
        profiles=tuple(_PROFILES),
        runs_played=detail.get("runs_played"),
    )


def _moves(look: Look) -> Moves:
    seen = look.seen
    moves: Moves = {}
    options = {"setup": look.setup}  # in the action, so that its receipt says how the run began
    # A new run would cost the player their saved one.
    if not seen["has_save"] and look.game.has(SEEDED_START if look.setup.seed else STANDARD_START):
        for character in look.detail["characters"]:
            action = Action(Kind.START_RUN, id_part(character["entry"]), options=options)
            moves[action] = partial(_start, look, character, setup=look.setup)
    if maybe(lambda: is_usable(seen["resume"])):
        moves[Action(Kind.CONTINUE_RUN)] = partial(_continue, look)
    if maybe(lambda: is_usable(seen["abandon"])):
        moves[Action(Kind.ABANDON_RUN)] = partial(abandon, look)
    for id, number in _PROFILES.items():
        if number != seen.get("profile"):
            moves[Action(Kind.SWITCH_PROFILE, id)] = partial(_switch_profile, look, number)
    return moves


def _start(look: Look, character: Record, setup: RunSetup) -> Proof:
    if not look.game.has(STANDARD_START if setup.seed is None else SEEDED_START):
        raise DeclinedError("this version of the game lacks that way to start")
    if setup.seed and setup.acts and not all(_choose_acts(look, setup)):
        raise DeclinedError("the acts that were named do not fill every place")
    start = _start_standard if setup.seed is None else _start_seeded
    is_done = start(look, character, setup)

    def has_started(now: Glanced) -> bool:
        if now.is_on_tutorial():
            return True  # the run starts when this is answered
        if not is_done(now) or now.run is None:
            return False
        started = (now.run["character"], now.run.get("ascension", setup.ascension))
        if started != (character["entry"], setup.ascension):
            raise ActionFailedError("the game started {} at ascension {}".format(*started))
        return True

    return has_started


def _choose_acts(look: Look, setup: RunSetup) -> list[Record | None]:
    return [
        next((act for act in acts if not setup.acts or act["entry"] in setup.acts), None)
        for acts in look.detail["acts"]
    ]


def _start_seeded(look: Look, character: Record, setup: RunSetup) -> Proof:
    game = look.game
    acts: list[Argument] = [look.ref(act["handle"]) for act in _choose_acts(look, setup) if act]
    task = game.call(
        m.NGame.StartNewSingleplayerRun,
        game.fetch(m.NGame.Instance),
        look.ref(character["handle"]),
        setup.save,
        acts,
        [],
        setup.seed,
        game.fetch(m.GameMode.Standard if setup.standard else _SEEDED_MODE),
        setup.ascension,
    )
    return lambda _: has_succeeded(game.reader(m.Task.Status).read(task))


def _start_standard(look: Look, character: Record, setup: RunSetup) -> Proof:
    game = look.game
    stack = game.fetch(SUBMENUS)
    screen = game.call(m.NSubmenuStack.GetSubmenuType, stack)
    game.call(m.NCharacterSelectScreen.InitializeSingleplayer, screen)
    game.call(m.NSubmenuStack.PushSubmenuType, stack)
    lobby = game.call(m.NCharacterSelectScreen.Lobby, screen)
    game.call(m.StartRunLobby.SetLocalCharacter, lobby, look.ref(character["handle"]))
    game.call(m.StartRunLobby.SyncAscensionChange, lobby, setup.ascension)
    game.call(m.StartRunLobby.SetReady, lobby, True)
    return lambda now: not now.is_on("character_select")


def _continue(look: Look) -> Proof:
    look.click(look.seen["resume"])
    return lambda now: now.run is not None and not now.is_on("menu")


def abandon(menu: Glanced) -> Proof:
    def say_yes(dialog: Glanced) -> Proof:
        dialog.click(dialog.seen["yes"])
        return lambda now: now.is_on("menu") and not now.seen["has_save"]

    menu.click(menu.seen["abandon"])
    return then(lambda now: now.is_on("modal") and is_usable(now.seen["yes"]), say_yes)


def _switch_profile(look: Look, number: int) -> Proof:
    game, old_menu = look.game, look.seen["handle"]
    saves = game.fetch(_SAVES)
    game.call(m.SaveManager.SwitchProfileId, saves, number)
    game.call(m.SaveManager.InitPrefsData, saves)
    game.call(m.SaveManager.InitProgressData, saves)
    game.call(m.NGame.ReloadMainMenu, game.fetch(m.NGame.Instance))
    return lambda now: (
        now.is_on("menu") and now.seen["handle"] != old_menu and now.seen["profile"] == number
    )


ABANDON = all_of(CLICK, m.NModalContainer.OpenModal, m.NVerticalPopup.YesButton)
_NAMED = fields(handle=HANDLE, entry=ENTRY)

MENU = Screen(
    name="menu",
    node=CURRENT_SCREEN / only(m.NMainMenu),
    glance=fields(
        handle=HANDLE,
        has_save=_SAVES / m.SaveManager.HasRunSave,
        profile=_SAVES / m.SaveManager.CurrentProfileId,
        resume=button_at("MainMenuTextButtons/ContinueButton"),
        abandon=button_at("MainMenuTextButtons/AbandonRunButton"),
    ),
    detail=fields(
        characters=m.ModelDb.AllCharacters / each(_NAMED),
        acts=m.ModelDb.ActsByIndex / each(each(_NAMED)),
        runs_played=_SAVES / m.SaveManager.Progress / m.Progress.NumberOfRuns,
    ),
    is_at_rest=lambda _: True,
    describe=_describe,
    moves=_moves,
    needs={
        Kind.CONTINUE_RUN: CLICK,
        Kind.ABANDON_RUN: ABANDON,
        Kind.SWITCH_PROFILE: all_of(
            m.SaveManager.CurrentProfileId,
            m.SaveManager.SwitchProfileId,
            m.SaveManager.InitPrefsData,
            m.SaveManager.InitProgressData,
            m.NGame.Instance,
            m.NGame.ReloadMainMenu,
        ),
    },
)

# A standard start passes through it, so it is no place to settle. Otherwise a person opened it.
CHARACTER_SELECT = Screen(
    name="character_select",
    node=CURRENT_SCREEN / only(m.NCharacterSelectScreen),
    glance=fields(handle=HANDLE),
    is_at_rest=lambda _: False,
    describe=lambda _: Unsupported(name=m.NCharacterSelectScreen.__name__),
)
