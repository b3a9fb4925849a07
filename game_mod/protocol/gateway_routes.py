"""The gateway's own routes. They are apart from `routes`, so that the game need not load them."""

from collections.abc import Sequence

from pydantic import BaseModel

from game_mod.protocol.gateway_messages import Allocation, Listing, Renewal, Summary
from game_mod.protocol.lease import CORRELATION_HEADER, LEASE_HEADERS, Lease
from game_mod.protocol.routes import Endpoint, Header
from game_mod.protocol.synchronization import PeerReport, SynchronizationView

INSTANCE = "instances/{instance}/"
"""The routes of one game are under this path, the forwarded ones too."""
LEASE = tuple(Header(name, "A part of the lease.", is_required=True) for name in LEASE_HEADERS)
ANY_LEASE = tuple(one._replace(is_required=False) for one in LEASE)
_OF_PEERS = (*ANY_LEASE, Header(CORRELATION_HEADER, "The reply repeats it."))


def _own(
    method: str,
    path: str,
    summary: str,
    reply: type[BaseModel],
    headers: Sequence[Header] = (),
    body: type[BaseModel] | None = None,
) -> Endpoint:
    return Endpoint(method, path, summary, {200: reply}, body=body, headers=headers, role="own")


GAMES = _own("GET", "instances", "The games", Listing)
ALLOCATE = _own("POST", "leases", "Take a lease", Lease, body=Allocation)
RENEW = _own("POST", INSTANCE + "renew", "Extend it", Lease, LEASE, Renewal)
RELEASE = _own("POST", INSTANCE + "release", "End the lease", Summary, LEASE)
SHUT_DOWN = _own("POST", INSTANCE + "shutdown", "Stop the game", Summary, LEASE)
PEER_REPORT = _own(
    "POST",
    INSTANCE + "coop/peer-report",
    "Report a peer",
    SynchronizationView,
    _OF_PEERS,
    PeerReport,
)
SYNCHRONIZATION = _own(
    "GET",
    INSTANCE + "coop/synchronization",
    "Whether the peers' reports agree",
    SynchronizationView,
    _OF_PEERS,
)
