"""What the profiles share: the head of every message, and its limits."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from game_mod.core.admission import MAX_INTEGER, Identity, RefusalError
from game_mod.profiles.strict_json import load_object

Counter = Annotated[int, Field(ge=0, le=MAX_INTEGER)]
Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:/-]{1,512}$")]

MOST_ITEMS = 256
MOST_REPLY_BYTES = 131072
Few = Field(max_length=MOST_ITEMS)


class Message(BaseModel):
    # Built on first use: most games are never called by most profiles.
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", defer_build=True)


class Provenance(Message):
    artifact: str
    source: str
    generator: str


class Envelope(Message):
    """The strings need no rules here: `Profile` demands the exact value of each."""

    protocol_version: str
    schema_digest: str
    provenance: Provenance
    correlation_id: str
    instance_id: str
    session_id: str
    lease_id: str
    lease_epoch: Counter
    generation: Counter


Parsed = TypeVar("Parsed", bound=Envelope)


class InvalidEnvelopeError(Exception):
    """`field` is the top-level key at fault."""

    def __init__(self, field: str, problem: str) -> None:
        self.field = field
        self.remedy = f"Correct the body to fit the profile's schema: {problem}."
        super().__init__(self.remedy)


@dataclass(frozen=True)
class Profile:
    name: str
    schema_digest: str
    artifact: str | None = None
    """Where it is not the name."""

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

    def head(self, identity: Identity) -> dict[str, Any]:
        """The fields that a request must have, and that its reply echoes."""
        return {
            **self.signature(),
            "correlation_id": identity.correlation,
            "instance_id": identity.lease.instance,
            "session_id": identity.lease.session,
            "lease_id": identity.lease.id,
            "lease_epoch": identity.lease.epoch,
        }

    def parse(self, model: type[Parsed], body: object, identity: Identity) -> Parsed:
        try:
            message = model.model_validate(body)
        except ValidationError as error:
            first = error.errors()[0]
            path = [str(part) for part in first["loc"]] or ["body"]
            problem = f"{'.'.join(path)}: {first['msg']}"
            raise InvalidEnvelopeError(path[0], problem) from error
        for field, expected in self.head(identity).items():
            if getattr(message, field) != expected:
                raise InvalidEnvelopeError(field, f"{field} must be {expected}")
        return message

    def read(self, model: type[Parsed], body: bytes, identity: Identity, code: str) -> Parsed:
        """If the body is invalid, the request ends in a plain error with this code."""
        try:
            return self.parse(model, load_object(body), identity)
        except InvalidEnvelopeError as error:
            raise RefusalError(400, code, error.remedy) from error
