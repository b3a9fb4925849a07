"""The lobby of a new co-op run, and that of a saved one."""

from functools import partial

from game_mod.ingame.core.host import Action, OvertakenError, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields
from game_mod.ingame.sts2.reader.query import HANDLE, all_of, fields, optional, when
from game_mod.ingame.sts2.screens import escape, lobbies, menu
from game_mod.ingame.sts2.screens.base import (
    CURRENT_SCREEN,
    FullLook,
    Moves,
    Proof,
    QuickLook,
    ScreenBinding,
)
from game_mod.ingame.sts2.screens.controls import button_fields, is_usable
from game_mod.ingame.sts2.screens.starting import SUBMENUS
from game_mod.ingame.sts2.state import allies
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Kind, Lobby

NAMES = ("lobby", "saved_lobby")

TOP = SUBMENUS / sts2.NSubmenuStack.Peek / HANDLE
LEAVING = all_of(TOP, sts2.NSubmenuStack.Pop)


def _party(now: QuickLook) -> Fields:
    """Without a party, every field of the result fails, so the screen counts as unreadable."""
    return now.party or Fields()


def _characters(look: FullLook) -> dict[str, Fields]:
    is_new = look.is_on("lobby")
    return {id_part(one["entry"]): one for one in menu.playable(look.detail)} if is_new else {}


def _describe(look: FullLook) -> Lobby:
    is_saved = look.is_on("saved_lobby")
    return Lobby(
        character=allies.local(_party(look)).get("character"),
        characters=tuple(_characters(look)),
        seats=len(_party(look)["players"]) if is_saved else None,
        saved=is_saved,
        ascension=_party(look).get("ascension"),
    )


def _moves(look: FullLook) -> Moves:
    me = allies.local(_party(look))
    moves: Moves = {}
    if look.is_on("lobby") or is_usable(look.seen["unready" if me["ready"] else "confirm"]):
        kind = Kind.UNREADY if me["ready"] else Kind.READY
        moves[Action(kind)] = partial(_set_ready, look, is_ready=not me["ready"])
    for id, one in _characters(look).items():
        if not me["ready"] and one["entry"] != me["character"]:
            moves[Action(Kind.CHOOSE_CHARACTER, id)] = partial(_choose, look, one)
    return moves


def _is_mine(field: str, wanted: object, now: QuickLook) -> Verdict:
    mine = allies.local(_party(now))[field]
    return bool(mine == wanted) or Unmet(f"the lobby has not changed the player's `{field}`")


def _choose(look: FullLook, character: Fields) -> Proof:
    lobby = look.ref(look.seen["lobby"])
    look.game.call(sts2.StartRunLobby.SetLocalCharacter, lobby, look.ref(character["handle"]))
    return partial(_is_mine, "character", character["entry"])


def _set_ready(look: FullLook, *, is_ready: bool) -> Proof:
    if look.is_on("lobby"):
        look.game.call(sts2.StartRunLobby.SetReady, look.ref(look.seen["lobby"]), is_ready)
    else:
        look.click(look.seen["confirm" if is_ready else "unready"])

    def is_set(now: QuickLook) -> Verdict:
        if now.run is not None and not is_ready:
            raise OvertakenError("the run has started")
        return now.run is not None or _is_mine("ready", is_ready, now)

    return is_set


def leave(start: QuickLook) -> Proof:
    """Close the dialog over the main menu, if any, and then one submenu in each frame."""
    game, closed = start.game, set[int | None]({None})
    escape.clear_modal(start)

    def is_out(now: QuickLook) -> Verdict:
        if (top := game.reader(TOP).read()) not in closed:
            closed.add(top)
            game.call(sts2.NSubmenuStack.Pop, game.fetch(SUBMENUS))
        return menu.is_up(now)

    is_out(start)
    return is_out


_PLAYABLE = (sts2.NCharacterSelectScreen.Lobby, sts2.NCustomRunScreen.Lobby)
_NEW = lobbies.read_whichever(*_PLAYABLE)
_STANDARD, _CUSTOM = sts2.NMultiplayerLoadGameScreen, sts2.NCustomRunLoadScreen

# The lobbies of the other modes have rules of their own, and show as unknown screens.
LOBBY = ScreenBinding(
    name="lobby",
    # A run for one player starts on the same screens.
    root=CURRENT_SCREEN
    / lobbies.any_screen_with(*_PLAYABLE)
    / when(optional(_NEW / sts2.StartRunLobby.NetService / allies.IS_SHARED)),
    watched={"lobby": _NEW / HANDLE},
    detail=fields(**menu.CHARACTERS),
    is_at_rest=QuickLook.is_past_the_fade,
    describe=_describe,
    moves=_moves,
    needs={
        Kind.CHOOSE_CHARACTER: sts2.StartRunLobby.SetLocalCharacter,
        **dict.fromkeys((Kind.READY, Kind.UNREADY), sts2.StartRunLobby.SetReady),
        Kind.LEAVE: LEAVING,
    },
)

SAVED_LOBBY = ScreenBinding(
    name="saved_lobby",
    root=CURRENT_SCREEN / lobbies.any_screen_with(_STANDARD._runLobby, _CUSTOM._lobby),
    watched={
        "confirm": lobbies.read_whichever(_STANDARD._confirmButton, _CUSTOM._confirmButton)
        / button_fields(),
        "unready": lobbies.read_whichever(_STANDARD._unreadyButton, _CUSTOM._unreadyButton)
        / button_fields(),
    },
    is_at_rest=QuickLook.is_past_the_fade,
    describe=_describe,
    moves=_moves,
    clicks=(Kind.READY, Kind.UNREADY),
    needs={Kind.LEAVE: LEAVING},
)
