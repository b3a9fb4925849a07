"""Decides whether a parsed HTTP request may go on to a route. Opens no socket, picks no route."""

import hmac
import ipaddress
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from game_mod.core.lease import Lease

# Those of the AI-Ascension gateway.
MAX_HEAD_BYTES = 8192
MAX_BODY_BYTES = 16384
MAX_INTEGER = 2**53 - 1

_IDENTITY = re.compile(r"[A-Za-z0-9_.:/-]{1,128}")
_IDENTITY_HEADERS = (
    "instance-id",
    "caller-id",
    "session-id",
    "lease-id",
    "lease-epoch",
    "correlation-id",
)
_HOST = re.compile(r"(?:\[(?P<bracketed>[^\]]+)\]|(?P<plain>[^:]+))(?::[0-9]*)?")


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    """As it was sent, with any query."""
    headers: Mapping[str, str]
    """By lower-case name."""
    body: bytes
    local_address: str
    """The IP address that the client connected to; empty on a Unix socket."""


@dataclass(frozen=True)
class Identity:
    lease: Lease
    correlation: str


class RefusalError(Exception):
    """A request that ends in an error, and has not touched the game.

    The direct API shows the `message`. `details` are further keys of an AI-Ascension body.
    """

    def __init__(
        self, status: int, code: str, remedy: str, *, message: str = "", **details: str
    ) -> None:
        super().__init__(f"{code}: {remedy}")
        self.status = status
        self.code = code
        self.remedy = remedy
        self.message = message
        self.details = details


def malformed(remedy: str, status: int = 400) -> RefusalError:
    message = "The request is too large." if status == 413 else "The request could not be read."
    return RefusalError(status, "malformed_request", remedy, message=message)


def check_head_size(size: int) -> None:
    if size > MAX_HEAD_BYTES:
        raise malformed(f"Keep the request line and headers within {MAX_HEAD_BYTES} bytes.", 413)


def check_framing(headers: Mapping[str, str]) -> None:
    """Refuse a body by what its head declares, before any of it is read."""
    if int(headers.get("content-length", "0")) > MAX_BODY_BYTES:
        raise malformed(f"Keep the body within {MAX_BODY_BYTES} bytes.", 413)
    if "transfer-encoding" in headers:
        raise _unsupported("transfer-encoding", "Send the body with a Content-Length.")


class Guard:
    """Lets in programs that have a token, and keeps out web pages, with or without it."""

    def __init__(self, token: str, bind_address: str, read_token: str | None = None) -> None:
        if not token:
            raise ValueError("a guard needs a token")
        self._authorization = f"Bearer {token}".encode()
        self._spectators = f"Bearer {read_token or token}".encode()
        self._bind_address = bind_address

    def admit(self, request: Request) -> bool:
        """Return whether the caller may act, as opposed to only read."""
        refuse_web_pages(request.headers, request.local_address, self._bind_address)
        given = request.headers.get("authorization", "").encode()
        may_act = hmac.compare_digest(given, self._authorization)
        if not may_act and not hmac.compare_digest(given, self._spectators):
            raise unauthorized("the token, which `game-mod env` shows")
        return may_act


def refuse_web_pages(headers: Mapping[str, str], *our_names: str) -> None:
    # A page can reach a loopback port directly, which shows as an Origin, or by pointing
    # its own name at it, which shows as a foreign Host.
    if not _is_ours(headers.get("host", ""), our_names):
        raise _unsupported("host", "Address it by localhost or by its IP address.")
    if "origin" in headers:
        raise _unsupported("origin", "Call it from a program, not from a web page.")


def _is_ours(host: str, our_names: Sequence[str]) -> bool:
    match = _HOST.fullmatch(host.lower())
    if match is None:
        return False
    name = match["bracketed"] or match["plain"]
    if name == "localhost" or name in map(str.lower, our_names):
        return True
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def unauthorized(which_token: str) -> RefusalError:
    remedy = f"Send 'Authorization: Bearer ' and {which_token}."
    return RefusalError(401, "unauthorized", remedy, message="The token is missing or wrong.")


def read_only() -> RefusalError:
    remedy = "Use the token that may act."
    return RefusalError(403, "read_only_token", remedy, message="This token can only watch.")


def is_safe_identity(text: str) -> bool:
    return bool(_IDENTITY.fullmatch(text)) and ".." not in text


def read_identity(request: Request) -> Identity:
    """A gateway's six identity headers."""
    values = []
    for name in _IDENTITY_HEADERS:
        if (value := request.headers.get(f"x-sts2-{name}")) is None:
            code = f"missing_{name.replace('-', '_')}"
            raise RefusalError(400, code, f"Send the header x-sts2-{name}.")
        values.append(value)
    if not all(map(is_safe_identity, values)):
        raise RefusalError(
            400, "unsafe_identity", "Use 1-128 of A-Z a-z 0-9 _ . : / - and no '..' in identities."
        )
    instance, caller, session, lease, epoch, correlation = values
    if not epoch.isdigit() or int(epoch) > MAX_INTEGER:
        raise RefusalError(
            400, "invalid_runtime_context", f"Send the epoch as digits, at most {MAX_INTEGER}."
        )
    return Identity(Lease(instance, caller, session, lease, int(epoch)), correlation)


def _unsupported(header: str, remedy: str) -> RefusalError:
    message = f"The {header} header is refused."
    return RefusalError(400, "unsupported_header", remedy, message=message, rejected_header=header)
