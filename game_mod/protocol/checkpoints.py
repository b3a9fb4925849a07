"""A checkpoint: the game's latest save, and the actions that were taken since."""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from game_mod.protocol import projection
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.ids import MAX_INTEGER
from game_mod.protocol.messages import MOST_ASCENSION, DeferredCommand, Id
from game_mod.protocol.model import Observation
from game_mod.protocol.parsing import first_fault
from game_mod.protocol.printable import safe
from game_mod.protocol.scenarios import Scenario

FORMAT = "sts2-game-mod/checkpoint"
# A checkpoint has the lowest version that can hold it, so that earlier releases can restore it.
_PLAIN, _WITH_A_SCENARIO, _RESHUFFLED = VERSIONS = (1, 2, 3)
RESHUFFLE = "reshuffle"
"""The kind of a checkpoint's step that no caller can take. Its subject is a number."""
# Some versions of the game seed their dice with 32 bits.
_NUMBERS = 2**31
# A real save of 60 KB packs to about a fifth of that, and an action takes about 100 bytes.
MOST_BYTES = 192 * 1024
# This is many times the decisions of the longest fight.
MOST_ACTIONS = 1000
# This is over thirty times a real save.
MOST_SAVE_BYTES = 2 * 2**20

_Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
_Word = Annotated[str, Field(max_length=128)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")


class CheckpointAction(_Part):
    """An action since the save, and the digest of the state that followed it."""

    action: Id
    confirms: bool = Field(description="Whether this pick also confirmed its selection.")
    digest: _Digest

    @property
    def reshuffle(self) -> int | None:
        """The number from which this step deals another future, if it is a reshuffle."""
        found = re.fullmatch(f"{RESHUFFLE}/([0-9]{{1,10}})", self.action)
        return int(found[1]) if found else None


class Checkpoint(_Part):
    """One decision of a run. It holds the game's random streams, so it tells what will be drawn."""

    format: Literal["sts2-game-mod/checkpoint"]
    version: int
    projection: int = Field(description="The version of the projection that the digests cover.")
    game_version: _Word | None
    character: _Word | None
    seed: _Word | None
    ascension: Annotated[int, Field(ge=0, le=MOST_ASCENSION)] | None
    floor: int | None
    screen: _Word
    save: str = Field(repr=False, description="The game's save, as Base64 of a zlib stream.")
    scenario: Scenario | None = Field(
        None,
        repr=False,
        exclude_if=lambda scenario: scenario is None,
        description="What is set up after the save is loaded, within a scenario's first room.",
    )
    reseeded: Annotated[int, Field(ge=0, lt=_NUMBERS)] | None = Field(
        None,
        repr=False,
        exclude_if=lambda number: number is None,
        description="The number of a reshuffle before the save, which a save does not keep whole.",
    )
    ids: Annotated[tuple[Id, ...], Field(strict=False, fail_fast=True, repr=False)]
    """The ids of the deck, the relics and the potions at the save, which the save does not hold."""
    digest: _Digest = Field(repr=False, description="Of the state before the first action.")
    actions: Annotated[
        tuple[CheckpointAction, ...],
        Field(strict=False, max_length=MOST_ACTIONS, fail_fast=True, repr=False),
    ]
    checksum: _Digest = Field(description="Over all the other keys.")

    @classmethod
    def of(
        cls,
        save: bytes,
        first: Observation,
        digest: str,
        actions: Iterable[CheckpointAction],
        last: Observation,
        scenario: Scenario | None = None,
        reseeded: int | None = None,
    ) -> Self:
        """`first` and `digest` are of the state before the actions, and `last` is after them."""
        assert last.run is not None
        fields = {
            "format": FORMAT,
            "projection": projection.VERSION,
            "game_version": last.game_version,
            **last.run.model_dump(include={"character", "seed", "ascension", "floor"}),
            "screen": last.screen.type,
            "save": base64.b64encode(zlib.compress(save)).decode(),
            "ids": lasting_ids(first),
            "digest": digest,
            "actions": [one.model_dump() for one in actions],
        } | ({"scenario": scenario.model_dump()} if scenario else {})
        return cls._sealed(fields | ({} if reseeded is None else {"reseeded": reseeded}))

    @classmethod
    def _sealed(cls, fields: dict[str, Any]) -> Self:
        steps = (one["action"].partition("/")[0] for one in fields["actions"])
        plainest = _WITH_A_SCENARIO if "scenario" in fields else _PLAIN
        fields["version"] = _RESHUFFLED if "reseeded" in fields or RESHUFFLE in steps else plainest
        return cls.model_validate(fields | {"checksum": _checksum(fields)})

    @property
    def is_reshuffled(self) -> bool:
        """Whether its future is another than its seed's."""
        return self.reseeded is not None or any(x.reshuffle is not None for x in self.actions)

    def reshuffled(self, future: int) -> Self:
        """Return the same decision with another future. Raises `ProblemError` past a limit.

        That future depends on what is seen too, or every decision would get the same dice. And it
        depends on the number of steps, or a second reshuffle could repeat the first, whose future
        has become the true one.
        """
        digest = self.actions[-1].digest if self.actions else self.digest
        key = {"future": future, "seen": digest, "steps": len(self.actions)}
        number = int(_checksum(key), 16) % _NUMBERS
        fields = self.model_dump(exclude={"checksum"})
        step = CheckpointAction(action=f"{RESHUFFLE}/{number}", confirms=False, digest=digest)
        try:
            return self._sealed(fields | {"actions": [*fields["actions"], step.model_dump()]})
        except ValidationError as error:
            raise invalid(f"it has no room for a reshuffle: {first_fault(error)}") from None

    def save_text(self) -> str:
        """Unpack the save. Raises `ValueError` or `zlib.error`, but not for a validated object."""
        unpacker = zlib.decompressobj()
        data = unpacker.decompress(base64.b64decode(self.save, validate=True), MOST_SAVE_BYTES)
        if not unpacker.eof:
            raise ValueError(f"the save is cut short, or larger than {MOST_SAVE_BYTES} bytes")
        return data.decode("utf-8-sig")

    @model_validator(mode="after")
    def _require_intact(self) -> Self:
        fields = self.model_dump(exclude={"checksum"})
        if len(json.dumps(fields)) > MOST_BYTES:
            raise ValueError(f"it is larger than {MOST_BYTES} bytes")
        if self.checksum != _checksum(fields):
            raise ValueError("its checksum does not fit, so it has been changed")
        try:
            self.save_text()
        except zlib.error as error:
            raise ValueError("its save cannot be unpacked") from error
        return self


def _checksum(fields: dict[str, Any]) -> str:
    text = json.dumps(fields, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def lasting_ids(seen: Observation) -> list[str]:
    """List the ids that depend on what the run has gained and lost, in their things' order."""
    run = seen.run
    owned = (run.deck, run.relics, run.potions) if run else ()
    return [thing.id for things in owned for thing in things or ()]


def invalid(cause: str) -> ProblemError:
    remedy = "Use a checkpoint as the mod gave it, or take a new one."
    return refusal(400, "invalid_checkpoint", safe(f"The checkpoint is unusable: {cause}."), remedy)


def parse_checkpoint(given: object) -> Checkpoint:
    """Check a decoded JSON value. Raises `ProblemError`."""
    if isinstance(given, Checkpoint):
        return given
    if not isinstance(given, dict) or given.get("format") != FORMAT:
        raise invalid(f"it is not one JSON object of the format {FORMAT}")
    for key, known in (("version", VERSIONS), ("projection", projection.VERSIONS)):
        if type(version := given.get(key)) is int and version not in known:
            cause = f"The checkpoint has {key} {str(version)[:20]}; the latest here is {known[-1]}."
            raise refusal(400, "checkpoint_version", cause, "Update sts2-game-mod.")
    try:
        return Checkpoint.model_validate(given)
    except ValidationError as error:
        raise invalid(first_fault(error)) from None


class Restore(DeferredCommand):
    """Replaces the run that is under way or saved, if there is one, with the checkpoint's."""

    checkpoint: Annotated[Checkpoint, BeforeValidator(parse_checkpoint)]
    reshuffle: Annotated[int, Field(ge=0, le=MAX_INTEGER)] | None = Field(
        None,
        description="Gives the same visible state another hidden order and other dice. The same"
        " number gives the same future. Without it, the future is the true one.",
    )
