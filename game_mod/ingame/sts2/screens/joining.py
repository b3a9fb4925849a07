"""Joins a lobby by its address.

The game's own screen for joining is never opened. Without Steam it dials the default port of this
machine as it opens, and so would enter a lobby that nobody asked for.
"""

import time
from typing import NamedTuple

from game_mod.ingame.core.host import DeclinedError, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import GameAccess, Ref, maybe
from game_mod.ingame.sts2.reader.query import all_of, fields, only, optional, whichever
from game_mod.ingame.sts2.screens import connecting
from game_mod.ingame.sts2.screens.base import QuickLook
from game_mod.ingame.sts2.screens.connecting import NEW, NEW_CUSTOM, SAVED, SAVED_CUSTOM, Claim
from game_mod.ingame.sts2.state import coop_saves
from game_mod.protocol.model import GAME_PORT, JoinSetup

# A headless game now and then misses the host's answer. Both tries together end before an
# action's usual deadline of 20 s, so that a host that never answers gives a refusal.
_TRIES = 2
_SECONDS_FOR_A_TRY = 8.0
_TIMEOUT = "Timeout"
_WORTH_ANOTHER_TRY = (_TIMEOUT, "HandshakeTimeout", "UnknownNetworkError", None)

_FLOW = sts2.JoinFlow
_CLIENT = all_of(sts2.PeerVersionInfo.LocalDefault, sts2.NetClientGameService.new)
_SINCE_0_113 = all_of(_CLIENT, _FLOW.with_way, _FLOW.BeginItsWay, sts2.JoinItsWayTask.Result)
_BEGIN = all_of(_FLOW.Begin, sts2.JoinTask.Result)
_SINCE_0_111 = all_of(_CLIENT, _FLOW.with_service, _BEGIN)
_RUN = fields(mode=sts2.JoinResult.gameMode, custom=optional(sts2.JoinResult.isCustom))
_NEW_RUN, _SAVED_RUN = sts2.JoinResult.joinResponse, sts2.JoinResult.loadJoinResponse
REASON = (
    sts2.Task.Exception
    / sts2.TaskFailure.InnerException
    / only(sts2.ClientConnectionFailedException)
    / sts2.ClientConnectionFailedException.info
    / sts2.NetErrorInfo.GetReason
)

NEEDS = all_of(
    connecting.OPENING,
    coop_saves.FILE,
    sts2.ENetClientConnectionInitializer.new,
    whichever(_SINCE_0_111, _SINCE_0_113, all_of(_FLOW.new, _BEGIN)),
    sts2.Engine.GetMainLoop,
    _FLOW.NetService,
    _FLOW.CancelToken,
    sts2.CancellationTokenSource.Cancel,
    _RUN,
    _NEW_RUN,
    _SAVED_RUN,
    NEW.joining,
)
OTHER_LOBBIES = all_of(NEW_CUSTOM.joining, SAVED.joining, SAVED_CUSTOM.joining)


class _Try(NamedTuple):
    flow: Ref
    task: Ref
    deadline: float


def default(player_id: int) -> JoinSetup:
    return JoinSetup(address="127.0.0.1", port=GAME_PORT, player_id=player_id)


class Join:
    """Dials as it is made, and is then the proof of the join."""

    def __init__(self, start: QuickLook, setup: JoinSetup, claim: Claim) -> None:
        self._game, self._setup, self._claim = start.game, setup, claim
        self._game.require(NEEDS)
        connecting.clear_the_notice(start)
        self._tries_left = _TRIES - 1
        self._open: _Try | None = _dial(self._game, setup)

    def __call__(self, now: QuickLook) -> Verdict:
        if (latest := self._open) is None:
            return connecting.is_in_a_lobby(now)
        game, setup = self._game, self._setup
        status = game.reader(sts2.Task.Status).read(latest.task)
        if status == "RanToCompletion":
            self._open = None
            _enter(now, latest, self._claim)
        elif status in ("Faulted", "Canceled") or time.monotonic() > latest.deadline:
            self._open = None
            reason = _hang_up(game, latest, has_failed=status == "Faulted")
            if not self._tries_left or reason not in _WORTH_ANOTHER_TRY:
                where, why = f"{setup.address} port {setup.port}", f" ({reason})" if reason else ""
                raise DeclinedError(f"No lobby at {where} took this player{why}")
            self._open, self._tries_left = _dial(game, setup), self._tries_left - 1
        return Unmet("the host has not answered")

    def give_up(self) -> None:
        """Hang up, or a late answer would take a seat for a game that shows no lobby."""
        latest, self._open = self._open, None
        if latest:
            _hang_up(self._game, latest, has_failed=False)


def _dial(game: GameAccess, setup: JoinSetup) -> _Try:
    def new_service() -> Ref:
        version = game.call(sts2.PeerVersionInfo.LocalDefault, None)
        return game.call(sts2.NetClientGameService.new, None, version)

    new_way, tree = sts2.ENetClientConnectionInitializer.new, game.fetch(sts2.Engine.GetMainLoop)
    way = game.call(new_way, None, setup.player_id, setup.address, setup.port)
    if game.has(_SINCE_0_113):
        flow = game.call(_FLOW.with_way, None, new_service(), way)
        task = game.call(_FLOW.BeginItsWay, flow, tree)
    elif game.has(_SINCE_0_111):
        flow = game.call(_FLOW.with_service, None, new_service())
        task = game.call(_FLOW.Begin, flow, way, tree)
    else:
        flow = game.call(_FLOW.new, None)
        task = game.call(_FLOW.Begin, flow, way, tree)
    return _Try(flow, task, time.monotonic() + _SECONDS_FOR_A_TRY)


def _hang_up(game: GameAccess, failed: _Try, *, has_failed: bool) -> str | None:
    """End a try, and return the game's name for what went wrong, if it has one."""
    reason = maybe(lambda: game.reader(REASON).read(failed.task)) if has_failed else _TIMEOUT
    game.call(sts2.CancellationTokenSource.Cancel, game.call(_FLOW.CancelToken, failed.flow))
    if service := game.call(_FLOW.NetService, failed.flow):
        connecting.disconnect(game, service)
    return reason


def _enter(now: QuickLook, done: _Try, claim: Claim) -> None:
    game = now.game
    service = game.call(_FLOW.NetService, done.flow)
    with connecting.undone_on_failure(game, service):
        if not now.is_on("menu"):
            raise DeclinedError("The game left its main menu during the join")
        its_result = sts2.JoinItsWayTask.Result if game.has(_SINCE_0_113) else sts2.JoinTask.Result
        result = game.call(its_result, done.task)
        is_custom = connecting.is_custom(game.reader(_RUN).read(result))
        if response := game.call(_NEW_RUN, result):
            screen = NEW_CUSTOM if is_custom else NEW
        elif response := game.call(_SAVED_RUN, result):
            screen = SAVED_CUSTOM if is_custom else SAVED
        else:
            raise DeclinedError("The host's run is under way")
        game.require(screen.joining)
        claim(service)
        connecting.open_lobby(game, screen.get, screen.as_client, service, response)
