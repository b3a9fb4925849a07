"""Hosting and joining a co-op game, both of which end in a lobby."""

from functools import partial

from game_mod.ingame.core.host import DeclinedError
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.access import GameAccess, Ref
from game_mod.ingame.sts2.query import all_of, each, fields
from game_mod.ingame.sts2.screens import dialogs, lobby
from game_mod.ingame.sts2.screens.base import Proof, QuickLook
from game_mod.ingame.sts2.screens.controls import has_succeeded, then
from game_mod.ingame.sts2.screens.menu import COOP_SAVE
from game_mod.ingame.sts2.screens.starting import SEED_BOX, SUBMENUS
from game_mod.protocol.model import GAME_PORT, HostSetup, JoinSetup, Kind

# This is the host's id in every game that is not played through Steam.
_HOST_ID = 1
_STACK = sts2.NSubmenuStack
_SAVE = COOP_SAVE / sts2.CoopSaveResult.SaveData
_SAVED = fields(
    players=sts2.SerializableRun.Players / each(sts2.SerializablePlayer.NetId),
    modifiers=sts2.SerializableRun.Modifiers / each(fields()),
)

NEEDS = {
    Kind.HOST: all_of(
        SUBMENUS,
        _STACK.GetSubmenuType,
        _STACK.Push,
        _SAVE,
        *sts2.NetHostGameService.members(),
        sts2.NCharacterSelectScreen.InitializeMultiplayerAsHost,
    ),
    Kind.JOIN: all_of(
        SUBMENUS,
        _STACK.GetJoinScreen,
        _STACK.Push,
        lobby.LEAVING,
        sts2.NJoinFriendScreen.JoinGameAsync,
        sts2.ENetClientConnectionInitializer.new,
    ),
}
SEEDING = sts2.StartRunLobby.SetSeed
RELOADING = all_of(
    _SAVED,
    _STACK.GetLoadScreen,
    sts2.RunManager.CanonicalizeSave,
    sts2.NMultiplayerLoadGameScreen.InitializeAsHost,
)


def default_join(player_id: int) -> JoinSetup:
    return JoinSetup(address="127.0.0.1", port=GAME_PORT, player_id=player_id)


def _is_in_a_lobby(now: QuickLook) -> bool:
    return now.is_on(*lobby.NAMES)


def _open(now: QuickLook, screen: Ref) -> None:
    if now.is_on("modal"):
        dialogs.clear_modal(now)
    now.game.call(_STACK.Push, now.game.fetch(SUBMENUS), screen)


def _listen(game: GameAccess, port: int, players: int) -> Ref:
    service = game.call(sts2.NetHostGameService.new, None)
    if game.call(sts2.NetHostGameService.StartENetHost, service, port, players) is not None:
        raise DeclinedError("the port could not be opened")
    return service


def host(now: QuickLook, setup: HostSetup) -> Proof:
    game = now.game
    save = game.fetch(_SAVE)
    if setup.saved:
        return _host_saved(now, save, setup.port)
    if save is not None and not setup.overwrite:
        raise DeclinedError("a new run would cost the player their saved one")
    if setup.seed and not game.has(SEEDING):
        raise DeclinedError("this version of the game cannot seed a lobby")
    screen = game.call(_STACK.GetSubmenuType, game.fetch(SUBMENUS))
    service = _listen(game, setup.port, setup.players)
    game.call(
        sts2.NCharacterSelectScreen.InitializeMultiplayerAsHost, screen, service, setup.players
    )
    _open(now, screen)
    if setup.seed:
        seed = game.call(SEED_BOX, None, setup.seed) if game.has(SEED_BOX) else setup.seed
        game.call(SEEDING, game.call(sts2.NCharacterSelectScreen.Lobby, screen), seed)
    return _is_in_a_lobby


def _host_saved(now: QuickLook, save: Ref | None, port: int) -> Proof:
    game = now.game
    if save is None or not game.has(RELOADING):
        raise DeclinedError("there is no saved run that can be opened")
    saved = game.reader(_SAVED).read(save)
    # A run through Steam has other ids, and a daily or custom run has a lobby of another kind.
    if _HOST_ID not in saved["players"] or saved["modifiers"]:
        raise DeclinedError("the saved run is not a standard one that this game hosted directly")
    run = game.call(sts2.RunManager.CanonicalizeSave, None, save, _HOST_ID)
    screen = game.call(_STACK.GetLoadScreen, game.fetch(SUBMENUS))
    service = _listen(game, port, len(saved["players"]))
    game.call(sts2.NMultiplayerLoadGameScreen.InitializeAsHost, screen, service, run)
    _open(now, screen)
    return _is_in_a_lobby


def join(start: QuickLook, setup: JoinSetup) -> Proof:
    game = start.game
    screen = game.call(_STACK.GetJoinScreen, game.fetch(SUBMENUS))
    _open(start, screen)

    def connect(_: QuickLook) -> Proof:
        new = sts2.ENetClientConnectionInitializer.new
        way = game.call(new, None, setup.player_id, setup.address, setup.port)
        task = game.call(sts2.NJoinFriendScreen.JoinGameAsync, screen, way)
        status = partial(game.reader(sts2.Task.Status).read, task)
        # The game reports a failure with a dialog, and its task still succeeds.
        return then(
            lambda now: has_succeeded(status()) and (_is_in_a_lobby(now) or now.is_on("modal")),
            lambda now: _is_in_a_lobby if _is_in_a_lobby(now) else _go_back(now),
        )

    # The screen gets a frame in which to open.
    return then(lambda _: True, connect)


def _go_back(failed: QuickLook) -> Proof:
    """Undo a join that failed, so that it can be refused as if it had never been tried."""
    is_on_the_menu = lobby.leave(failed)

    def proof(now: QuickLook) -> bool:
        if is_on_the_menu(now):
            raise DeclinedError("no lobby took this player")
        return False

    return proof
