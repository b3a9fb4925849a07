"""What hosting and joining share: the screen on which each kind of lobby opens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from game_mod.ingame.core.host import DeclinedError, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Argument, Fields, GameAccess, Ref
from game_mod.ingame.sts2.reader.query import Method, Query, all_of
from game_mod.ingame.sts2.screens import dialogs, lobby
from game_mod.ingame.sts2.screens.base import QuickLook
from game_mod.ingame.sts2.screens.starting import SUBMENUS

Claim = Callable[[Ref], None]
"""Marks a connection as ours. It is called before its lobby opens, whatever becomes of that."""

_STACK = sts2.NSubmenuStack
OPENING = all_of(_STACK.Push, lobby.LEAVING, sts2.INetGameService.Disconnect)


class LobbyScreen(NamedTuple):
    get: Method
    as_host: Method
    as_client: Method

    @property
    def hosting(self) -> Query:
        return all_of(self.get, self.as_host)

    @property
    def joining(self) -> Query:
        return all_of(self.get, self.as_client)


NEW = LobbyScreen(
    _STACK.GetSubmenuType,
    sts2.NCharacterSelectScreen.InitializeMultiplayerAsHost,
    sts2.NCharacterSelectScreen.InitializeMultiplayerAsClient,
)
NEW_CUSTOM = LobbyScreen(
    _STACK.GetCustomScreen,
    sts2.NCustomRunScreen.InitializeMultiplayerAsHost,
    sts2.NCustomRunScreen.InitializeMultiplayerAsClient,
)
SAVED = LobbyScreen(
    _STACK.GetLoadScreen,
    sts2.NMultiplayerLoadGameScreen.InitializeAsHost,
    sts2.NMultiplayerLoadGameScreen.InitializeAsClient,
)
SAVED_CUSTOM = LobbyScreen(
    _STACK.GetCustomLoadScreen,
    sts2.NCustomRunLoadScreen.InitializeAsHost,
    sts2.NCustomRunLoadScreen.InitializeAsClient,
)


def is_custom(run: Fields) -> bool:
    """Refuse any mode but the two that we play. Since v0.113 a custom run has only a flag."""
    if run["mode"] not in ("Standard", "Custom"):
        raise DeclinedError(f"The run's mode is {run['mode']}, which the mod cannot play")
    return bool(run["mode"] == "Custom" or run["custom"])


def is_in_a_lobby(now: QuickLook) -> Verdict:
    return now.party is not None or Unmet("no lobby has opened")


def clear_the_notice(now: QuickLook) -> None:
    """The notice of a lost connection may be over the main menu."""
    if now.is_on("modal"):
        dialogs.clear_modal(now)


def open_lobby(game: GameAccess, get: Method, initialize: Method, *arguments: Argument) -> Ref:
    """The screen needs its lobby before it is pushed."""
    screen = game.call(get, game.fetch(SUBMENUS))
    game.call(initialize, screen, *arguments)
    game.call(_STACK.Push, game.fetch(SUBMENUS), screen)
    return screen


def disconnect(game: GameAccess, service: Ref) -> None:
    game.call(sts2.INetGameService.Disconnect, service, "Quit", True)


@contextmanager
def undone_on_failure(game: GameAccess, service: Ref) -> Iterator[None]:
    """Whatever goes wrong, leave no lobby and no open port, so that the action is only refused."""
    before = game.reader(lobby.TOP).read()
    try:
        yield
    except Exception as error:
        try:
            if game.reader(lobby.TOP).read() != before:
                game.call(_STACK.Pop, game.fetch(SUBMENUS))
        finally:
            disconnect(game, service)
        if isinstance(error, DeclinedError):
            raise
        cause = str(error).partition("\n")[0]
        raise DeclinedError(f"The lobby could not be opened: {cause}") from error
