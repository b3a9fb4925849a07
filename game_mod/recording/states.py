"""Packs the states of a recording into one line, and unpacks them.

A state differs little from the one before it, but is larger than the window of zlib. So all states
go into one xz stream. Some builds of Python lack `lzma`, which is why it is imported only for use.

A line holds the state after a decision. The next decision is usually taken on that state, but a
person or the game can move in between. So the line also says what the next decision was taken on.
It does so in a key beside the state's own, which a reader that does not know the key passes over.
"""

import base64
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple, TypeVar

from pydantic import BaseModel, TypeAdapter

from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import State
from game_mod.recording.file import (
    MOST_UNPACKED_BYTES,
    Decision,
    PackedStates,
    Recording,
    too_large,
)

# Each limit on one state leaves room for a deck of some thousand cards.
_MOST_STATE_BYTES = 2**22
# A faulty value costs hundreds of bytes to report, and an empty object ten times as much.
_MOST_OBJECTS, _MOST_VALUES = 20_000, 200_000
# The time to read a recording follows its size, since each decision also has a line of its own.
_SPARE_BYTES, _BYTES_FOR_A_DECISION = 2**24, 2**18
# The higher presets take many times as long, and save little more.
_PRESET = 2
# A stream names the memory that it needs. Ours needs 3 MB, and one of xz's highest preset 65 MB.
_MOST_MEMORY = 80 * 2**20
_PIECE_BYTES = 2**16


class _Link(BaseModel):
    next_taken_on: Literal["this"] | State | None = None
    """None if it is not known, as in every recording from before there was this key."""


class _Linked(_Link, State):
    pass


class Transition(NamedTuple):
    decision: Decision
    before: State | None
    after: State | None
    is_certain: bool
    """If false, `before` is only the last state that is known before the decision."""


_Part = TypeVar("_Part")
_STATE: TypeAdapter[State | None] = TypeAdapter(State | None)
_LINK: TypeAdapter[_Link | None] = TypeAdapter(_Link | None)


def pack(
    states: Iterable[State | None], others: Mapping[int, State | None] | None = None
) -> PackedStates:
    """`others` has, by its number, what a decision was taken on if that is not the state before."""
    import lzma

    lines = []
    for following, state in enumerate(states, 2):
        taken_on = (others or {}).get(following, "this")
        linked = state and _Linked(**dict(state), next_taken_on=taken_on)
        lines.append(linked.model_dump_json().encode() if linked else b"null")
    if excess := _excess(lines, len(lines)):
        raise too_large(f"its states {excess}")
    packed = lzma.compress(b"\n".join([*lines, b""]), preset=_PRESET)
    return PackedStates(states=base64.b64encode(packed).decode())


def unpack(recording: Recording) -> Iterator[State | None]:
    """Yield the state after each decision, or None where the recording does not have it."""
    return _parse(recording, _STATE)


def transitions(recording: Recording) -> Iterator[Transition]:
    """Yield each decision with the state that it was taken on, and the state that it led to."""
    before, is_known = None, False
    links = _parse(recording, _LINK)
    for decision, after, link in zip(recording.decisions, unpack(recording), links, strict=True):
        # Each action and each other change raises the generation. So if it has risen by only one,
        # nothing but this decision lies between the two states.
        is_next = bool(before and after and after.generation == before.generation + 1)
        yield Transition(decision, before, after, is_known or is_next)
        taken_on = link.next_taken_on if link else None
        before, is_known = taken_on if isinstance(taken_on, State) else after, bool(taken_on)


def _parse(recording: Recording, part: TypeAdapter[_Part | None]) -> Iterator[_Part | None]:
    if recording.packed is None:
        yield from (None for _ in recording.decisions)
        return
    import lzma

    try:
        packed = base64.b64decode(recording.packed.states)
        # Unpacking is much quicker than parsing, so the limits are checked in a pass of their own.
        if excess := _excess(_lines(packed), len(recording.decisions)):
            raise _invalid(recording, excess)
        for _, line in zip(recording.decisions, _lines(packed), strict=True):
            yield part.validate_json(line)
    except lzma.LZMAError:
        fault = f"are damaged, or need more than {_MOST_MEMORY} bytes to unpack"
        raise _invalid(recording, fault) from None
    except ValueError:
        raise _invalid(recording, "are damaged, or fewer than its decisions") from None


def _lines(packed: bytes) -> Iterator[bytes]:
    """A line that is too long comes cut off. `lzma.open` cannot limit a stream's memory."""
    import lzma

    unpacker, rest = lzma.LZMADecompressor(memlimit=_MOST_MEMORY), b""
    while not unpacker.eof and len(rest) <= _MOST_STATE_BYTES:
        *lines, rest = (rest + unpacker.decompress(packed, _PIECE_BYTES)).split(b"\n")
        yield from lines
        packed = b""
        if unpacker.needs_input and not unpacker.eof:
            raise ValueError("the stream is cut off")
    if rest:
        yield rest


def _excess(lines: Iterable[bytes], decisions: int) -> str | None:
    """Say which limit the states are past, if any."""
    most, size = min(_SPARE_BYTES + decisions * _BYTES_FOR_A_DECISION, MOST_UNPACKED_BYTES), 0
    for number, line in enumerate(lines, 1):
        size += len(line)
        if number > decisions:
            return "outnumber its decisions"
        if size > most:
            return f"are too large: they unpack to more than {most} bytes"
        values = line.count(b",") + line.count(b"[")
        if (
            len(line) > _MOST_STATE_BYTES
            or values > _MOST_VALUES
            or line.count(b"{") > _MOST_OBJECTS
        ):
            return f"are too large, at decision {number}"
    return None


def _invalid(recording: Recording, fault: str) -> ToolError:
    cause = f"on line {recording.states_line}, the recording's states {fault}"
    return ToolError("invalid_recording", cause, "Export it again.")
