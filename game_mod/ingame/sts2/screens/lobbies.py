"""Finds the lobby among the main menu's open submenus, whatever is on top of it.

Each mode of play has one screen for the lobby of a new run, and perhaps one for a saved run.
"""

from collections.abc import Iterable
from functools import reduce

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields
from game_mod.ingame.sts2.reader.query import (
    HANDLE,
    IT,
    Member,
    Query,
    among,
    each,
    either,
    fields,
    let,
    only,
    optional,
    var,
    when,
    whichever,
)
from game_mod.ingame.sts2.screens.starting import SUBMENUS
from game_mod.ingame.sts2.state import allies
from game_mod.ingame.sts2.state.things import ENTRY

_NEW_RUNS = (
    sts2.NCharacterSelectScreen.Lobby,
    sts2.NCustomRunScreen.Lobby,
    sts2.NDailyRunScreen._lobby,
)
_NEW_RUNS_OF_LATER_MODES = (sts2.NBlitzScreen.Lobby, sts2.NDreadScreen.Lobby)
_SAVED_RUNS = (
    sts2.NMultiplayerLoadGameScreen._runLobby,
    sts2.NCustomRunLoadScreen._lobby,
    sts2.NDailyRunLoadScreen._lobby,
)


def _first_of(queries: Iterable[Query]) -> Query:
    return reduce(either, queries)


def any_screen_with(*members: Member) -> Query:
    """Give the current screen if it has one of these members."""
    return _first_of(optional(only(one.owner)) for one in members)


def read_whichever(*members: Member) -> Query:
    """Read that one of these members which the current screen has."""
    return _first_of(optional(only(one.owner)) / one for one in members)


_NEW = _first_of(
    [read_whichever(*_NEW_RUNS), *(optional(only(x.owner) / x) for x in _NEW_RUNS_OF_LATER_MODES)]
)
"""The lobby of a screen for a new run. A run for one player has one too."""

_NEW_SERVICE = sts2.StartRunLobby.NetService
_SEATED = sts2.StartRunLobby.Players
_NEW_PARTY = fields(
    **allies.service_fields(_NEW_SERVICE),
    me=_NEW_SERVICE / sts2.INetGameService.NetId,
    ascension=sts2.StartRunLobby.Ascension,
    present=_SEATED / each(sts2.LobbyPlayer.id),
    silent=allies.silent_among(_SEATED, sts2.LobbyPlayer.id, _NEW_SERVICE),
    players=_SEATED
    / each(
        fields(
            id=sts2.LobbyPlayer.id,
            character=sts2.LobbyPlayer.character / ENTRY,
            ready=sts2.LobbyPlayer.isReady,
        )
    ),
)

_SAVED_SERVICE = sts2.LoadRunLobby.NetService
_IN_THE_SAVE = sts2.LoadRunLobby.Run / sts2.SerializableRun.Players
_NUMBER = sts2.SerializablePlayer.NetId
_SAVED_PARTY = fields(
    **allies.service_fields(_SAVED_SERVICE),
    me=_SAVED_SERVICE / sts2.INetGameService.NetId,
    saved=sts2.LoadRunLobby.Run / HANDLE,
    ascension=sts2.LoadRunLobby.Run / sts2.SavedCoopRun.Ascension,
    silent=allies.silent_among(_IN_THE_SAVE, _NUMBER, _SAVED_SERVICE),
    present=whichever(sts2.LoadRunLobby.ConnectedPlayerIds, sts2.LoadRunLobby.PlayerIds) / each(IT),
    players=let("lobby")
    / _IN_THE_SAVE
    / each(
        fields(
            id=_NUMBER,
            character=sts2.SerializablePlayer.CharacterId / sts2.ModelId.Entry,
            ready=_NUMBER
            / let("number")
            / var("lobby")
            / sts2.LoadRunLobby.IsPlayerReady(var("number")),
        )
    ),
)

_IS_SHARED = _NEW / _NEW_SERVICE / allies.IS_SHARED
_LOBBY = any_screen_with(*_NEW_RUNS, *_NEW_RUNS_OF_LATER_MODES, *_SAVED_RUNS) / fields(
    is_alone=_NEW / _NEW_SERVICE / sts2.INetGameService.Type / among("Singleplayer"),
    new=when(_IS_SHARED) / _NEW / _NEW_PARTY,
    saved=read_whichever(*_SAVED_RUNS) / _SAVED_PARTY,
)

GLANCE = SUBMENUS / whichever(
    fields(all=sts2.NSubmenuStack._submenus / each(_LOBBY)),
    fields(top=sts2.NSubmenuStack.Peek / _LOBBY),
)


def shared(glance: Fields | None) -> list[Fields]:
    """List the open lobbies, without those that are known to be for one player."""
    screens = (glance.get("all") or [glance.get("top")]) if glance else []
    return [one for one in screens if one and not one.get("is_alone")]


def party(glance: Fields | None) -> Fields | None:
    """The players of the open lobby. It is None if there is none, or if it cannot be read."""
    return next(filter(None, (x.get("new") or x.get("saved") for x in shared(glance))), None)
