"""What the gateway sends and takes, beside the direct API's messages that it passes on."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

PREFIX = "/gateway/v1/"
# The gateway's refusals have this header, which tells a client that it has not reached a mod.
GATEWAY_HEADER = "x-game-mod-gateway"
NAME_PATTERN = r"^[A-Za-z0-9_-]{1,64}$"
DEFAULT_LEASE_SECONDS = 60.0
# This limits how long a caller who has vanished can keep a game from other callers.
MOST_LEASE_SECONDS = 3600.0

_ALLOCATE = "Allocate a lease, and send its instance, session, lease and epoch as x-sts2 headers."
DENIALS = {
    "wrong_instance": ("The lease is for another instance.", "Use the path of its instance."),
    "lease_missing": ("The request names no lease, or the instance has none.", _ALLOCATE),
    "lease_expired": ("The lease has expired.", "Allocate another, and renew it sooner."),
    "wrong_caller": ("Another caller holds the lease.", "Allocate a free instance."),
    "wrong_session": ("Another session holds the lease.", "Allocate a free instance."),
    "wrong_lease": ("The instance has another lease.", "Use the latest that you were given."),
    "stale_epoch": (
        "The lease has another epoch.",
        "Use that of the latest renewal. If its reply was lost, allocate again in this session.",
    ),
}

Scope = Literal["read", "play"]
Status = Literal["starting", "ready", "unavailable", "stopped"]
Name = Annotated[str, Field(pattern=NAME_PATTERN)]


class _Reply(BaseModel):
    model_config = ConfigDict(frozen=True)


class Summary(_Reply):
    id: str
    status: Status
    reason: str | None
    """Why the game is not ready."""
    holder: str | None
    """The caller who holds the game's lease."""
    game_version: str | None
    unsupported: dict[str, str]
    """The routes that the game could not serve when it last answered, each with the reason."""
    roster: tuple[str, ...] = ()
    """The peers of the game's co-op run, if the gateway's operator has named them."""


class Listing(_Reply):
    caller: str
    scope: Scope
    instances: tuple[Summary, ...]
    is_pool: bool = False
    """Whether the gateway started these games, so that none of them is a person's."""


class Renewal(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    seconds: float = Field(DEFAULT_LEASE_SECONDS, ge=0.1, le=MOST_LEASE_SECONDS)


class Allocation(Renewal):
    session: Name
    instance: Name | None = None
