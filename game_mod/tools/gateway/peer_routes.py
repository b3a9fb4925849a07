"""The routes that take peer reports and give the synchronization view. Neither calls a mod."""

import secrets
from collections.abc import Sequence

from starlette.requests import Request

from game_mod.protocol.errors import refusal
from game_mod.protocol.ids import is_safe_identity
from game_mod.protocol.lease import CORRELATION_HEADER
from game_mod.protocol.messages import NoQuery
from game_mod.protocol.parsing import parse_body, parse_query
from game_mod.protocol.synchronization import PeerReport, SynchronizationView
from game_mod.tools.gateway.fence import claimed_lease
from game_mod.tools.gateway.party import Party, Roster
from game_mod.tools.gateway.pool import Pool
from game_mod.tools.serving.guard import Caller

_NO_LEASE = "none"


class PeerRoutes:
    """No lease is needed, because whoever coordinates a run is seldom the one who plays it.

    The game need not be running either, since a lost game is what a report may have to tell.
    """

    def __init__(self, pool: Pool, rosters: Sequence[Roster]) -> None:
        self._pool = pool
        parties = map(Party, rosters)
        self._parties = {id: one for one in parties for id in one.roster.values() if id}

    def peers_of(self, instance: str) -> tuple[str, ...]:
        return tuple(party.roster) if (party := self._parties.get(instance)) else ()

    async def answer(self, caller: Caller, request: Request) -> SynchronizationView:
        """Give the view. A POST has a report, which is taken first."""
        report = parse_body(PeerReport, await request.body()) if request.method == "POST" else None
        parse_query(NoQuery, request.scope["query_string"].decode("latin-1"))
        instance, correlation = request.path_params["instance"], _correlation(request)
        if (party := self._parties.get(instance)) is None:
            remedy = "Start the gateway with a --roster that names this instance."
            raise refusal(404, "no_roster", "The instance is in no roster.", remedy)
        if lease := claimed_lease(caller.name, request.headers):
            self._pool.find(instance).pass_fence(lease)
        if report:
            party.take(report)
        now = party.synchronization()
        return SynchronizationView(
            correlation_id=correlation,
            instance_id=instance,
            session_id=lease.session if lease else _NO_LEASE,
            lease_id=lease.lease if lease else _NO_LEASE,
            lease_epoch=lease.epoch if lease else 0,
            generation=now.generation,
            players=party.players(instance),
            synchronization=now,
        )


def _correlation(request: Request) -> str:
    given = request.headers.get(CORRELATION_HEADER, secrets.token_hex(8))
    if not is_safe_identity(given):
        cause = f"The {CORRELATION_HEADER} header is not usable."
        raise refusal(400, "invalid_request", cause, "Use 1-128 of A-Z a-z 0-9 _ . : / -.")
    return given
