"""Opens a port, and on it the lobby of a new co-op run or of the saved one."""

from pathlib import Path

from game_mod.ingame.core.host import DeclinedError
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import GameAccess, Ref
from game_mod.ingame.sts2.reader.query import all_of, whichever
from game_mod.ingame.sts2.screens import connecting
from game_mod.ingame.sts2.screens.base import Proof, QuickLook
from game_mod.ingame.sts2.screens.connecting import NEW, NEW_CUSTOM, SAVED, SAVED_CUSTOM, Claim
from game_mod.ingame.sts2.screens.starting import SEED_BOX
from game_mod.ingame.sts2.state import coop_saves
from game_mod.protocol.model import HostSetup

_SERVICE = sts2.NetHostGameService
_VERSIONED_SERVICE = all_of(sts2.PeerVersionInfo.LocalDefault, _SERVICE.with_version)

NEEDS = all_of(
    connecting.OPENING,
    coop_saves.FILE,
    whichever(_VERSIONED_SERVICE, _SERVICE.new),
    _SERVICE.StartENetHost,
    NEW.hosting,
    sts2.NCharacterSelectScreen.Lobby,
)
SEEDING = all_of(NEW_CUSTOM.hosting, sts2.NCustomRunScreen.Lobby, sts2.StartRunLobby.SetSeed)
ASCENDING = all_of(sts2.StartRunLobby.SyncAscensionChange, sts2.StartRunLobby.MaxAscension)
RELOADING = all_of(
    coop_saves.READING, sts2.RunManager.CanonicalizeSave, SAVED.hosting, SAVED_CUSTOM.hosting
)


def host(now: QuickLook, setup: HostSetup, claim: Claim) -> Proof:
    now.game.require(NEEDS)
    file = coop_saves.file_of(now.game)
    (_host_saved if setup.saved else _host_new)(now, setup, file, claim)
    return connecting.is_in_a_lobby


def _host_new(now: QuickLook, setup: HostSetup, file: Path, claim: Claim) -> None:
    game = now.game
    if setup.seed:
        game.require(SEEDING)
    if setup.ascension:
        game.require(ASCENDING)
    if coop_saves.find(file) and not setup.overwrite:
        raise DeclinedError("A new run would replace the saved one")
    # A standard lobby throws when it is given a seed.
    screen = NEW_CUSTOM if setup.seed else NEW
    its_lobby = sts2.NCustomRunScreen.Lobby if setup.seed else sts2.NCharacterSelectScreen.Lobby
    service = _listen(now, setup.port, setup.players, claim)
    with connecting.undone_on_failure(game, service):
        opened = connecting.open_lobby(game, screen.get, screen.as_host, service, setup.players)
        _set_up(game, game.call(its_lobby, opened), setup)
        coop_saves.begin_hosting(file, None)


def _set_up(game: GameAccess, the_lobby: Ref, setup: HostSetup) -> None:
    # A lobby opens at the ascension that the player chose last, so 0 must be set too.
    if game.has(sts2.StartRunLobby.SyncAscensionChange):
        highest = setup.ascension and game.reader(sts2.StartRunLobby.MaxAscension).read(the_lobby)
        if setup.ascension > highest:
            raise DeclinedError(f"This profile has unlocked co-op only up to ascension {highest}")
        game.call(sts2.StartRunLobby.SyncAscensionChange, the_lobby, setup.ascension)
    if setup.seed:
        seed = game.call(SEED_BOX, None, setup.seed) if game.has(SEED_BOX) else setup.seed
        game.call(sts2.StartRunLobby.SetSeed, the_lobby, seed)


def _host_saved(now: QuickLook, setup: HostSetup, file: Path, claim: Claim) -> None:
    game = now.game
    game.require(RELOADING)
    if (save := coop_saves.find(file)) is None:
        raise DeclinedError("No co-op run is saved")
    run, saved = coop_saves.read(game, save)
    screen = SAVED_CUSTOM if connecting.is_custom(saved) else SAVED
    service = _listen(now, setup.port, len(saved["players"]), claim)
    with connecting.undone_on_failure(game, service):
        run = game.call(sts2.RunManager.CanonicalizeSave, None, run, coop_saves.HOST_ID)
        connecting.open_lobby(game, screen.get, screen.as_host, service, run)
        coop_saves.begin_hosting(file, save)


def _listen(now: QuickLook, port: int, players: int, claim: Claim) -> Ref:
    game = now.game
    if game.has(_VERSIONED_SERVICE):
        version = game.call(sts2.PeerVersionInfo.LocalDefault, None)
        service = game.call(_SERVICE.with_version, None, version)
    else:
        service = game.call(_SERVICE.new, None)
    if game.call(_SERVICE.StartENetHost, service, port, players) is not None:
        raise DeclinedError(f"The game would not open port {port}")
    claim(service)
    connecting.clear_the_notice(now)
    return service
