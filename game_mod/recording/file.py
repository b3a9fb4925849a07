"""Reads and writes a recording: a header, a line for each decision, and perhaps the states."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import from_json

from game_mod.home.text_files import NotTextError, read_start, read_text
from game_mod.home.user_files import write_text
from game_mod.protocol import checkpoints, model
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import ANY_SEED_PATTERN, MOST_ASCENSION, Note
from game_mod.protocol.projection import Summary
from game_mod.protocol.scenarios import Scenario

# A recording has the lowest version that can hold it, so that earlier releases can read it.
VERSION, WITH_A_SCENARIO, RESHUFFLED, WITH_A_PERSON = 2, 3, 4, 5
# This is several times as much as a full journal holds.
MOST_BYTES = 32 * 2**20
_MOST_LINES = 100_000
# The seed comes early in the first line, and a folder can have very many files.
_BYTES_TO_THE_SEED = 4096
# Each faulty value costs hundreds of bytes to report. The largest checkpoint has a fifth as many.
_MOST_VALUES = 20_000
MOST_UNPACKED_BYTES = 2**29
"""For the states, and again for the checkpoints' saves. A small file can unpack to any size."""


class _Line(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")


class Header(_Line):
    format: Literal["sts2-game-mod/recording"] = "sts2-game-mod/recording"
    version: int
    projection: int | None = None
    """The version of the projection that the digests cover.

    Format 1 has no projection, because its digests covered the whole model.
    """
    mod_version: str
    game_version: str | None
    character: str
    seed: Annotated[str, Field(pattern=ANY_SEED_PATTERN)]
    ascension: int = Field(ge=0, le=MOST_ASCENSION)
    standard: bool
    save: bool
    acts: tuple[str, ...] | None
    verbatim: bool = True
    """Whether the game was given the seed and acts unchanged. In format 1 this is always true."""
    scenario: Scenario | None = Field(None, exclude_if=lambda scenario: scenario is None)
    """How the run was set up, if it is no ordinary run of its seed."""
    decisions: int = Field(ge=1)
    gaps: tuple[int, ...] = Field((), exclude_if=lambda gaps: not gaps)
    """The decisions before which the game moved in a way that no decision shows.

    A gap after the last decision has the next number.
    """
    has_states: bool = Field(False, exclude_if=lambda has: not has)


class Decision(_Line):
    decision: int
    action: str = Field(min_length=1, max_length=512)
    by: Literal["program", "person"] = Field("program", exclude_if=lambda by: by == "program")
    outcome: Literal["settled", "unknown"]
    digest: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")] | None
    """The digest of the state after the decision, or None if that state was not seen."""
    summary: Summary
    note: Note | None = Field(None, exclude_if=lambda note: not note)
    checkpoint: Checkpoint | None = Field(None, exclude_if=lambda point: point is None)
    """Where the decision goes, if its action is `restore`."""

    @model_validator(mode="after")
    def _require_a_checkpoint_to_restore(self) -> Self:
        if (self.action == model.Kind.RESTORE) != (self.checkpoint is not None):
            raise ValueError("a restore, and no other action, has a checkpoint")
        return self


class PackedStates(_Line):
    states: str
    """The state after each decision, as `states.pack` gives them. A replay does not need them."""


class Recording(NamedTuple):
    header: Header
    decisions: list[Decision]
    packed: PackedStates | None = None
    was_overtaken: bool = False
    """Whether an export was asked for the newest run, and a newer one cannot be recorded."""
    began_in: str | None = None
    """The id of the run's first state. Only an export knows it."""
    last_generation: int = 0
    """That of the state on which the last decision was taken. Only an export knows it."""
    states_line: int = 0
    """The line of the file that holds the states, if the recording was read from one."""

    @property
    def id(self) -> str:
        """Tells this run from any other, whatever its file is called and however it is saved."""
        played = [(one.action, one.digest, one.note) for one in self.decisions]
        return hashlib.sha256(json.dumps([self.header.seed, played]).encode()).hexdigest()[:12]


Line = TypeVar("Line", bound=_Line)


def write(recording: Recording) -> str:
    lines = (recording.header, *recording.decisions, *filter(None, [recording.packed]))
    text = "".join(json.dumps(line.model_dump(mode="json")) + "\n" for line in lines)
    if len(text) > MOST_BYTES:
        raise too_large(f"it takes more than {MOST_BYTES} bytes")
    return text


def too_large(why: str) -> ToolError:
    """A file that could not be read again is not written."""
    cause = f"the run does not fit into a recording: {why}"
    return ToolError("recording_too_large", cause, "Leave out its states, or keep a checkpoint.")


def save(recording: Recording, file: Path) -> None:
    """Write a new file. An existing one is never overwritten."""
    write_text(file, write(recording))


class _Seeded(BaseModel):
    format: Literal["sts2-game-mod/recording"]
    seed: str


def seed_of(file: Path) -> str | None:
    """Read only the file's start. Return None if that is no recording's."""
    with suppress(OSError, ValueError):
        line = read_start(file, _BYTES_TO_THE_SEED).lstrip().partition("\n")[0]
        return _Seeded.model_validate(from_json(line, allow_partial=True)).seed
    return None


def read(file: Path, *, with_states: bool = True) -> Recording:
    """Read and check the whole file, so that a fault is found before anything is played.

    Without the states, their line is passed over even if it is damaged or missing.
    """
    try:
        text = read_text(file, MOST_BYTES)
    except OSError as error:
        remedy = "Check the path. It must name the file of one recording."
        raise ToolError("invalid_recording", f"{file} cannot be read: {error}", remedy) from None
    except NotTextError as error:
        raise _invalid(file, f"cannot be read: {error}") from None
    if text.count("\n") > _MOST_LINES:
        raise _invalid(file, f"has more than {_MOST_LINES} lines")
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise _invalid(file, "is empty")
    if crowded := next((number for number, line in lines if line.count(",") > _MOST_VALUES), 0):
        raise _invalid(file, f"line {crowded} has more than {_MOST_VALUES} values")
    _refuse_another_format(file, lines[0][1])
    header = _parse(Header, file, *lines[0])
    # In a file that is cut off earlier, the missing decisions are the better thing to report.
    has_states = header.has_states and len(lines) > header.decisions + 1
    states_line, of_states = lines.pop() if has_states else (0, "")
    packed = (
        _parse(PackedStates, file, states_line, of_states) if has_states and with_states else None
    )
    decisions, unpacked = [], 0
    for expected, (number, line) in enumerate(lines[1:], 1):
        decisions.append(one := _parse(Decision, file, number, line))
        unpacked += len(one.checkpoint.save_text()) if one.checkpoint else 0
        if unpacked > MOST_UNPACKED_BYTES:
            raise _invalid(file, f"has saves that unpack to more than {MOST_UNPACKED_BYTES} bytes")
        if one.decision != expected or expected > header.decisions:
            wanted = f"decision {expected}" if expected <= header.decisions else "the end"
            raise _invalid(
                file, f"line {number} has decision {one.decision}, where {wanted} belongs"
            )
    if len(decisions) < header.decisions:
        cause = (
            f"ends after line {lines[-1][0]}, with {len(decisions)} of {header.decisions} decisions"
        )
        raise _invalid(file, cause)
    if not all(1 < gap <= header.decisions + 1 for gap in header.gaps):
        raise _invalid(file, f"line {lines[0][0]} has a gap outside its decisions")
    start = f"{model.Kind.START_RUN}/{header.character}"
    start = model.Kind.START_SCENARIO if header.scenario else start
    if decisions[0].action not in (start, model.Kind.RESTORE):
        raise _invalid(file, f"line {lines[1][0]} does not start the run that the first line names")
    if header.has_states and with_states and not packed:
        raise _invalid(file, f"ends after line {lines[-1][0]}, without its states")
    return Recording(header, decisions, packed, states_line=states_line)


class _Versioned(BaseModel):
    format: object = None
    version: int = VERSION


def _refuse_another_format(file: Path, line: str) -> None:
    with suppress(ValidationError):
        found = _Versioned.model_validate_json(line)
        if found.format == checkpoints.FORMAT:
            cause = f"{file} is a checkpoint"
            raise ToolError("invalid_recording", cause, "Give it to `game-mod restore`.")
        if (version := found.version) not in range(1, WITH_A_PERSON + 1):
            cause = f"{file} has format {version}, and this command knows 1 to {WITH_A_PERSON}"
            raise ToolError("recording_version", cause, "Update sts2-game-mod.")


def _parse(kind: type[Line], file: Path, number: int, line: str) -> Line:
    try:
        return kind.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
    if first["type"] == "json_invalid":
        raise _invalid(file, f"line {number} is not one whole JSON object")
    key = "".join(map(str, first["loc"][:1]))[:40]
    raise _invalid(file, f"line {number}, {key or 'as a whole'}: {first['msg']}")


def _invalid(file: Path, cause: str) -> ToolError:
    remedy = "Mend it, or export it again. To replay only a part, use `replay --until`."
    return ToolError("invalid_recording", f"{file} {cause}", remedy)
