"""What a sweep finds out about each thing that it tries."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, JsonValue

Status = Literal["played", "failed", "locked", "unplayable", "untried"]


class Thing(NamedTuple):
    kind: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


class Fault(BaseModel):
    model_config = ConfigDict(frozen=True)

    cause: str
    """Faults with an equal cause are one group in the report."""
    explanation: tuple[str, ...] = ()
    mends: tuple[tuple[str, str], ...] = ()
    """The lines to add to members.toml, each after the name of its table."""


class Result(BaseModel):
    model_config = ConfigDict(frozen=True)

    thing: Thing
    outcome: Status
    """How its play went, whatever the mod has noted meanwhile."""
    remark: str = ""
    fault: Fault | None = None
    """What ended its play."""
    noted: tuple[Fault, ...] = ()
    """What the mod first reported meanwhile, although play went on."""
    notes: tuple[str, ...] = ()
    """Health's notes, which are no failures."""
    scenario: dict[str, JsonValue] | None = None
    actions: tuple[str, ...] = ()
    """The ids of the actions after the scenario's start. Only a failure keeps them."""

    @property
    def faults(self) -> tuple[Fault, ...]:
        return (*self.noted, self.fault) if self.fault else self.noted

    @property
    def status(self) -> Status:
        return "failed" if self.faults else self.outcome


class NotPlayedError(Exception):
    """The thing was not played, although nothing has gone wrong."""

    def __init__(self, status: Literal["locked", "unplayable", "untried"], why: str) -> None:
        super().__init__(status, why)
        self.status, self.why = status, why


class FailedError(Exception):
    """The game took each action, but did not end up where it should have."""


class NotOfferedError(FailedError):
    """The mod has refused an action that was taken by its name."""
