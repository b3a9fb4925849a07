"""Gives each of the direct API's routes its handler."""

import functools
import json
from collections.abc import Awaitable, Callable
from dataclasses import replace

from game_mod.ingame.http.router import Api, Call, Route
from game_mod.ingame.profiles.catalogue import Catalogue
from game_mod.ingame.profiles.play import acting, advice, coop, reading, scenarios
from game_mod.ingame.profiles.play.checkpoints import CheckpointRoutes
from game_mod.ingame.profiles.play.health import HealthRoutes
from game_mod.ingame.profiles.play.on_demand import OnDemandReads, OnDemandRoutes
from game_mod.protocol import openapi, routes
from game_mod.protocol.http import Reply, error_reply
from game_mod.protocol.lease import LEASE_ENDS_HEADER, SENT_TO_THE_MOD, START_BY_HEADER
from game_mod.protocol.messages import PREFIX
from game_mod.protocol.model import RunSetup
from game_mod.protocol.routes import Endpoint, Header

_TITLE = "sts2-game-mod direct API"
_LEASE = [Header(f"x-sts2-{name}", "A part of a gateway's lease.") for name in SENT_TO_THE_MOD]
_LEASE_ENDS = Header(LEASE_ENDS_HEADER, "When the lease ends by itself, in seconds since 1970.")
_START_BY = Header(START_BY_HEADER, "The action never starts after this, in seconds since 1970.")


def play_api(
    reads: OnDemandReads,
    catalogue: Catalogue,
    health: HealthRoutes,
    setup: RunSetup,
    checkpoints: CheckpointRoutes,
) -> Api:
    """Build the direct API. `setup` is the default for a run that is started without a setup."""
    on_demand = OnDemandRoutes(reads, catalogue)
    handlers: dict[Endpoint, Callable[..., Awaitable[Reply]]] = {
        routes.STATE: functools.partial(reading.state, reads),
        routes.ACT: acting.act,
        routes.PLAN: acting.plan,
        routes.START_RUN: functools.partial(acting.start_run, setup),
        routes.SCENARIO: functools.partial(scenarios.start, setup),
        routes.ABANDON_RUN: acting.abandon_run,
        routes.CHECKPOINT: checkpoints.take,
        routes.RESTORE: checkpoints.restore,
        routes.HOST: coop.host,
        routes.JOIN: coop.join,
        routes.REJOIN: coop.rejoin,
        routes.LEAVE: coop.leave,
        routes.OPERATION: acting.follow,
        routes.CANCEL: acting.cancel,
        routes.ADVISE: advice.advise,
        routes.WITHDRAW_ADVICE: advice.withdraw,
        routes.EVENTS: reading.events,
        routes.MAP: on_demand.act_map,
        routes.LOOKUP: on_demand.lookup,
        routes.SCREENSHOT: on_demand.screenshot,
        routes.HEALTH: health.health,
        routes.METRICS: health.metrics,
        routes.BIND: acting.bind,
        routes.UNBIND: acting.release,
        routes.OPENAPI: _describe,
    }
    served = [
        Route(
            one.method,
            PREFIX + one.path,
            handlers[one],
            one.query,
            one.body,
            only_reads=not one.needs_player,
        )
        for one in routes.ROUTES
    ]
    return Api("/play/", served, error_reply)


async def _describe(_: Call) -> Reply:
    return _document()


@functools.cache
def _document() -> Reply:
    table = [replace(one, headers=[*one.headers, *_lease_headers(one)]) for one in routes.ROUTES]
    return Reply(200, json.dumps(openapi.describe(_TITLE, PREFIX, table)).encode())


def _lease_headers(route: Endpoint) -> list[Header]:
    if route is routes.BIND:
        return [*(one._replace(is_required=True) for one in _LEASE), _LEASE_ENDS]
    if route.role == "command":
        return [*_LEASE, _LEASE_ENDS, _START_BY]
    return _LEASE if route is routes.UNBIND or route.role in ("receipt", "advice") else []
