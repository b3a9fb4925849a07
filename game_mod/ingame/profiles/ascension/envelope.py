"""What the profiles share: the head of every message, its sender, and its limits.

A request is parsed by a model, since anybody can send one. A reply is plain data: its shape is the
contract's schema, against which the tests check it.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic_core import to_json

from game_mod.ingame.http.router import Call
from game_mod.ingame.service import FencedError, GameReceipt, GameSnapshot, Submission
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.http import Reply, Request
from game_mod.protocol.ids import MAX_INTEGER, is_safe_identity
from game_mod.protocol.lease import CORRELATION_HEADER, Lease, require_lease
from game_mod.protocol.parsing import load_object

_ID = re.compile(r"^[A-Za-z0-9_.:/-]{1,512}$")

Json = dict[str, Any]
Counter = Annotated[int, Field(ge=0, le=MAX_INTEGER)]
Id = Annotated[str, Field(pattern=_ID.pattern)]
ShortId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:/-]{1,128}$")]
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Status = Literal["accepted", "settled", "rejected", "unknown"]

HTTP_STATUS = {"accepted": 200, "settled": 200, "rejected": 409, "unknown": 503}

FENCE_REMEDY = "Another lease is bound. Take over with a higher epoch for the same instance."
SAFE_ID_REMEDY = "Use 1-128 of A-Z a-z 0-9 _ . : / - and no '..' in an operation id."

MOST_ITEMS = 256
MOST_REPLY_BYTES = 131072
_MOST_EDGES = 512
# Every other string in a state is an id.
_FREE_TEXTS = {"name", "description", "label", "visible_seed"}
# A last look can add a second to this, and the gateway gives up after five.
_STATE_WAIT_SECONDS = 3.5


class Message(BaseModel):
    # Each model is built on first use, since most profiles are never called in a given game.
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", defer_build=True)


def payload_of(*kinds: str, **members: Any) -> Any:
    """Make the model of an action's payload that is only checked, and then compared as a whole."""
    members = {"kind": Literal[kinds], **members}
    return create_model("Payload", __base__=Message, **members)


class Provenance(Message):
    artifact: str
    source: str
    generator: str


class Signed(Message):
    """The strings need no rules here: `Profile` demands the exact value of each."""

    protocol_version: str
    schema_digest: str
    provenance: Provenance
    correlation_id: str


class Head(Signed):
    instance_id: str
    session_id: str
    lease_id: str
    lease_epoch: Counter


class Envelope(Head):
    generation: Counter


Parsed = TypeVar("Parsed", bound=Envelope)
_Headed = TypeVar("_Headed", bound=Head)


@dataclass(frozen=True)
class Sender:
    """The sender of a request, as its headers name it. The reply repeats all of these fields."""

    lease: Lease
    correlation: str


def read_sender(request: Request) -> Sender:
    return Sender(require_lease(request.headers), request.headers[CORRELATION_HEADER])


def pass_fence(call: Call) -> Sender:
    """Read the sender, and bind its lease."""
    sender = read_sender(call.request)
    call.service.bind(sender.lease)
    return sender


async def wait_for_state(call: Call, is_wanted: Callable[[GameSnapshot], bool]) -> GameSnapshot:
    """Return the first state that is wanted, or refuse before the gateway gives up."""
    call.service.allow(_STATE_WAIT_SECONDS)
    snapshot = await call.service.read_when(is_wanted)
    if snapshot is None or not is_wanted(snapshot):
        raise refusal(503, "host_not_ready", "The game is not ready.", "Try again in a moment.")
    return snapshot


def operation_id_in(call: Call) -> str:
    """Return the operation id in the path of a lookup, and refuse an unsafe id."""
    if not is_safe_identity(call.id):
        raise plain_error(400, "unsafe_operation_id", SAFE_ID_REMEDY)
    return call.id


def plain_error(status: int, code: str, remedy: str) -> ProblemError:
    """The contract's errors have a code and no message. We send the remedy in a header."""
    return refusal(status, code, "The request was refused.", remedy)


def not_found() -> ProblemError:
    return plain_error(404, "operation_not_found", "Read the state to see where play stands.")


def encoded(status: int, message: Json, remedy: str | None = None) -> Reply:
    return Reply(status, to_json(message), remedy)


def fitted(
    translate: Callable[[bool], Json], most_bytes: int, code: str, profile: str
) -> tuple[Json, bytes]:
    """Encode a state with its cards' text or, if that is too large, without. Else refuse it."""
    for card_text in (True, False):
        state = translate(card_text)
        if len(json := to_json(state)) <= most_bytes and _is_expressible(state):
            return state, json
    raise plain_error(503, code, f"This state is beyond the limits of {profile}.")


def _is_expressible(state: Json) -> bool:
    """The game decides how long a list is and what is in an id, and the schemas bound both."""
    ids, lists = set(), [[state]]
    # One loop without calls, since a state has thousands of values.
    for items in lists:
        for item in items:
            for key, value in item.items() if type(item) is dict else [("", item)]:
                if type(value) is str and key not in _FREE_TEXTS:
                    ids.add(value)
                elif type(value) is dict:
                    lists.append([value])
                elif type(value) is list:
                    if len(value) > (_MOST_EDGES if key == "edges" else MOST_ITEMS):
                        return False
                    lists.append(value)
    return all(map(_ID.fullmatch, ids))


def first_fault(error: ValidationError) -> tuple[str, str]:
    """Return the dotted path of the first thing that is wrong in a body, and what is wrong."""
    first = error.errors()[0]
    return ".".join(map(str, first["loc"])) or "body", first["msg"].removeprefix("Value error, ")


def _invalid_envelope(field: str, problem: str) -> ProblemError:
    """Make the error for an invalid body. `details["field"]` is the top-level key at fault."""
    remedy = f"Correct the body to fit the profile's schema: {problem}."
    return refusal(400, "invalid_envelope", "The body does not fit.", remedy, field=field)


@dataclass(frozen=True)
class Profile:
    name: str
    schema_digest: str
    artifact: str | None = None
    """The artifact's name in the provenance, if it differs from the profile's name."""
    fence_code: str | None = None
    """The profile's own code for a request under another lease, if it has one."""

    def signature(self) -> dict[str, Any]:
        return {
            "protocol_version": self.name,
            "schema_digest": self.schema_digest,
            "provenance": Provenance(
                artifact=f"sts2-protocol/{self.artifact or self.name}",
                source=f"schemas/{self.name}.schema.json",
                generator="hand-authored",
            ),
        }

    def head(self, sender: Sender) -> dict[str, Any]:
        """The fields that a request must have, and that its reply echoes."""
        return {
            **self.signature(),
            "correlation_id": sender.correlation,
            "instance_id": sender.lease.instance,
            "session_id": sender.lease.session,
            "lease_id": sender.lease.lease,
            "lease_epoch": sender.lease.epoch,
        }

    def parse(self, model: type[_Headed], body: object, sender: Sender) -> _Headed:
        try:
            message = model.model_validate(body)
        except ValidationError as error:
            path, fault = first_fault(error)
            key, *_ = error.errors()[0]["loc"] or ["body"]
            raise _invalid_envelope(str(key), f"{path}: {fault}") from error
        for field, expected in self.head(sender).items():
            if getattr(message, field) != expected:
                raise _invalid_envelope(field, f"{field} must be {expected}")
        return message

    def read(self, model: type[_Headed], body: bytes, sender: Sender, code: str) -> _Headed:
        """Parse a request's body. If the body is invalid, raise a plain error with `code`."""
        try:
            return self.parse(model, load_object(body), sender)
        except ProblemError as error:
            raise plain_error(400, code, error.remedy) from error


class Exchange:
    """A request that has passed the fence, with the steps by which every profile serves one."""

    def __init__(self, profile: Profile, call: Call) -> None:
        self.profile, self.call = profile, call
        try:
            self.sender = pass_fence(call)
        except FencedError:
            if profile.fence_code:
                raise plain_error(409, profile.fence_code, FENCE_REMEDY) from None
            raise

    def read(self, model: type[_Headed], code: str) -> _Headed:
        return self.profile.read(model, self.call.request.body, self.sender, code)

    async def act(self, operation_id: str, submission: Submission) -> GameReceipt:
        """Raises `ConflictError` if the id is that of another request."""
        return await self.call.service.act(self.sender.lease, operation_id, submission)

    async def find(self, operation_id: str) -> GameReceipt | None:
        """All profiles share the receipts, but each reports only its own."""
        receipt = await self.call.service.find(self.sender.lease, operation_id)
        return receipt if receipt and receipt.submission.profile == self.profile.name else None

    def reply(self, status: int, members: Json) -> Reply:
        return encoded(status, self.profile.head(self.sender) | members)


async def look_up(profile: Profile, call: Call) -> tuple[Exchange, GameReceipt]:
    """Find the operation that the request's path names."""
    operation_id, exchange = operation_id_in(call), Exchange(profile, call)
    if receipt := await exchange.find(operation_id):
        return exchange, receipt
    raise not_found()
