"""What a profile gives to the server, and what it is given in return."""

from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Protocol, TypeVar

from game_mod.core.admission import Identity, Request, read_identity
from game_mod.core.assembly import Core
from game_mod.core.operation import Operation, Receipt
from game_mod.core.snapshots import Snapshot
from game_mod.sts2.model import Loading, Observation

Result = TypeVar("Result")

GameSnapshot = Snapshot[Observation]
GameReceipt = Receipt[Observation]


class Waits(Protocol):
    """All the waits of one request end at one deadline."""

    async def snapshot(self) -> GameSnapshot | None:
        """The current snapshot; None if the game is unreadable or no frame came."""

    async def outcome(
        self, operation: Operation[Observation], seconds: float | None = None
    ) -> GameReceipt:
        """The receipt once it is final, or as it stands when time is up."""

    async def result(self, errand: Future[Result]) -> Result:
        """What the errand returned. Raises `RefusalError` if it did not finish."""


@dataclass(frozen=True)
class Call:
    request: Request
    core: Core[Observation]
    waits: Waits

    def pass_fence(self) -> Identity:
        identity = read_identity(self.request)
        self.core.ledger.bind(identity.lease)
        return identity


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    remedy: str | None = None
    """Sent as a header, since the contract allows no further keys in a body."""


@dataclass(frozen=True)
class Route:
    """A path that ends in a slash takes whatever follows as its argument."""

    method: str
    path: str
    handle: Callable[[Call], Awaitable[Reply]]
    has_body: bool


def is_host_ready(snapshot: GameSnapshot | None) -> bool:
    return snapshot is not None and not isinstance(snapshot.observation.screen, Loading)
