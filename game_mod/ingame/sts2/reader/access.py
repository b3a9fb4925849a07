"""Reads and calls the declared members, through pythonnet and the shim's reader."""

import importlib
import json
from collections.abc import Callable, Collection
from functools import cached_property, wraps
from typing import Any, NewType, TypeVar, TypeVarTuple

from cffi import FFI

from game_mod.ingame.core.host import LackingError
from game_mod.ingame.sts2.reader import availability
from game_mod.ingame.sts2.reader.query import HANDLE, REST, GameType, Member, Query, to_table
from game_mod.ingame.sts2.reader.renames import Renames

Value = TypeVar("Value")
More = TypeVarTuple("More")

Ref = NewType("Ref", object)
"""An object of the game. Holding it keeps the object alive."""

Argument = Ref | str | int | bool | list["Argument"] | None


_ffi = FFI()
_READ = _ffi.typeof("char16_t *(*)(void)")


class FieldError(Exception):
    """A field that was needed could not be read."""


class MissingError(FieldError):
    """A needed field depends on a member that this game lacks, so it can never be read."""


def maybe(read: Callable[[], Value | None]) -> Value | None:
    """Read a part that the model can do without. Return None if the part cannot be read."""
    try:
        return read()
    except FieldError:
        return None


def unless_thrown(read: Callable[[], Value]) -> Value | None:
    """Return None if a getter threw. A member that the game lacks still raises `MissingError`."""
    try:
        return read()
    except MissingError:
        raise
    except FieldError:
        return None


class _Part:
    @cached_property
    def models(self) -> dict[object, Any]:
        """What `once_per_part` has built from this part of an answer."""
        return {}


class Fields(_Part, dict[str, Any]):
    """The answer to a `fields` query. For a failed field, `[]` raises and `get` returns None."""

    def __missing__(self, name: str) -> Any:
        raise self.failure_of(name)

    def failure_of(self, name: str) -> FieldError:
        return _to_error(
            name, self.get(f"!{name}", {"!": "thrown", "cause": "it was not asked for"})
        )

    @property
    def entry(self) -> str:
        """The name from which this object's id is made, or "UNKNOWN" if its getter threw."""
        return self.get("entry") or unless_thrown(lambda: self["entry"]) or "UNKNOWN"


class Records(_Part, list[Any]):
    """The answer to a `shared` list."""


Part = TypeVar("Part", bound=_Part)


def once_per_part(build: Callable[[Part, *More], Value]) -> Callable[[Part, *More], Value]:
    """Keep a model with the part from which it is built, which lasts while that is `shared`.

    Reusing the same object also makes comparing and encoding two looks fast.
    """

    @wraps(build)
    def built(part: Part, *more: *More) -> Value:
        model: Value | None = part.models.get(key := (build, more))
        if model is None:
            model = part.models[key] = build(part, *more)
        return model

    return built


def _to_error(name: str, failure: dict[str, str]) -> FieldError:
    """The reader writes a failure as its kind, under the key "!", and its cause."""
    return (MissingError if failure["!"] == "missing" else FieldError)(
        f"{name}: {failure['cause']}"
    )


class Reader:
    """One compiled query. Read it on the game thread only."""

    def __init__(self, compiled: Any, thrown: set[str], lacked: set[str]) -> None:
        self._failures = {"thrown": thrown, "missing": lacked}
        self.compiled = compiled
        # pythonnet would bind the method anew at each use.
        self._find = compiled.Find
        self._function: Any = _ffi.cast(_READ, compiled.Function)
        self._decode = json.JSONDecoder(object_hook=self._to_record).raw_decode
        self._shared: dict[int, Any] = {}
        self._answer: Any = None
        self._refs: dict[int, Ref] = {}
        self.changes = 0
        """How many reads have returned a new answer."""

    def read(self, subject: Ref | None = None) -> Any:
        """Return the answer. If nothing changed, return the previous object without decoding."""
        if subject is not None:
            self.compiled.Subject = subject
        if result := self._function():
            self._take(str(_ffi.string(result)))
        return self._answer

    def _take(self, result: str) -> None:
        if result.startswith("!"):
            raise _to_error("the read", self._decode(result[1:])[0])
        *definitions, answer = result.split("\n")
        for definition in definitions:
            number, _, part = definition.partition(" ")
            value = self._decode(part)[0]
            self._shared[int(number)] = Records(value) if isinstance(value, list) else value
        self._answer, self._refs = self._decode(answer)[0], {}
        self.changes += 1

    def _to_record(self, fields: dict[str, Any]) -> Any:
        if "&" in fields:
            return self._shared[fields["&"]]
        if REST in fields:
            record = Fields(fields[REST], handle=fields["handle"])
            record.models = fields[REST].models
            return record
        if "!" in fields:
            self._failures[fields["!"]].add(fields["cause"])
        return Fields(fields)

    def ref(self, handle: int) -> Ref:
        """The object behind a handle in the latest answer."""
        if handle not in self._refs:
            self._refs[handle] = Ref(self._find(handle))
        return self._refs[handle]


class Tap:
    """Describes each item as the game adds it to a list. Use it on the game thread only."""

    def __init__(self, compiled: Any, thrown: set[str]) -> None:
        self._compiled = compiled
        self._thrown = thrown
        self._take: Any = _ffi.cast(_READ, compiled.Function)
        self._decode = json.JSONDecoder(object_hook=self._to_record).raw_decode

    def start(self, owner: Ref) -> None:
        """Follow the list of this object from its present end."""
        self._compiled.Start(owner)

    def take(self) -> list[Fields]:
        """Return the descriptions that have come since the last call."""
        result = self._take()
        return self._decode(str(_ffi.string(result)))[0] if result else []

    def _to_record(self, fields: dict[str, Any]) -> Fields:
        if fields.get("!") == "thrown":
            self._thrown.add(fields["cause"])
        return Fields(fields)


class Listener:
    """Keeps the last argument of each firing of an event. Use it on the game thread only."""

    def __init__(self, compiled: Any) -> None:
        self._compiled = compiled

    def start(self, owner: Ref) -> None:
        """Listen to this object, and to no earlier one."""
        self._compiled.Start(owner)

    def take(self) -> list[Ref]:
        """Return the arguments that have come since the last call."""
        return list(iter(self._compiled.Take, None))


class Tally:
    """Counts the firings of an event, on whichever thread it fires."""

    def __init__(self, compiled: Any) -> None:
        self._compiled = compiled

    def count(self) -> int:
        return int(self._compiled.Count)


_ASSEMBLIES = ("sts2", "GodotSharp")


class GameAccess:
    """Access to the game, which needs pythonnet to be attached.

    Create it on any thread, but use it on the game thread only.
    """

    def __init__(self, types: Collection[type[GameType]], renames: Renames | None = None) -> None:
        self.renames = renames or Renames()
        self._bridge = importlib.import_module("GameMod.Bridge")
        self.catalog = self._bridge.Catalog(_ASSEMBLIES)
        self._call = self.catalog.Call
        self._readers: dict[Query, Reader] = {}
        self._taps: dict[Query, Tap] = {}
        self.missing: dict[str, str] = {}
        """The declared types and members that cannot be used in this game, each with the cause."""
        self.thrown: set[str] = set()
        """The errors that getters threw, each with its member. Reporting an error removes it."""
        self.lacked: set[str] = set()
        """The errors of reads that needed a member which the game, or one subclass, lacks."""
        self.renamed_types: set[str] = set()
        """The declared types that were found under a name from `renames`."""
        self.calls = 0
        """How many calls have been made. Every input is one."""
        self._handle_queries: dict[Query, Query] = {}
        self._has: dict[Query, bool] = {}
        # Renamed types come first, since overloads are told apart by the names of types.
        full_names = {one.short_name: one.full_name for one in types if not one.result_of}
        for name in self.renames.types:
            self._resolve(full_names.get(name, name), self._declare_type)
        for game_type in types:
            self._declare(game_type)

    def reader(self, query: Query) -> Reader:
        """Return the query's reader. Readers are compiled once and kept, so pass a constant."""
        if query not in self._readers:
            self._readers[query] = Reader(self._compile(query), self.thrown, self.lacked)
        return self._readers[query]

    def read_once(self, query: Query, subject: Ref | None = None) -> Any:
        """Read a query that is no constant. Give None if that fails."""
        return maybe(lambda: Reader(self._compile(query), set(), set()).read(subject))

    def tap(self, items: Member, changed: Member, item: Query, most: int) -> Tap:
        """Return the tap of a constant query, which reads `items` whenever `changed` fires.

        At most `most` descriptions wait to be taken. The query must have nothing `shared`.
        """
        if item not in self._taps:
            reader = self._compile(item)
            compiled = self._bridge.Tap(self.catalog, items.key, changed.key, reader, most)
            self._taps[item] = Tap(compiled, self.thrown)
        return self._taps[item]

    def listener(self, event: Member, most: int) -> Listener:
        """Return a new listener, at which at most `most` arguments wait to be taken."""
        return Listener(self._bridge.Listener(self.catalog, event.key, most))

    def alarm(self, event: Member, concern: Query) -> Any:
        """Return the shim's part of an `Alarm`."""
        return self._bridge.Alarm(self.catalog, event.key, self._compile(concern))

    def tally(self, event: Member, owner: Ref | None) -> Tally:
        """Start to count the firings of an event that has no arguments."""
        return Tally(self._bridge.Tally(self.catalog, event.key, owner))

    def sentry(self, glance: Reader, frame_time: Query) -> object:
        """Make the shim's sentry. The glance's query must have nothing `shared`."""
        return self._bridge.Sentry(glance.compiled, self._compile(frame_time))

    def has(self, query: Query) -> bool:
        """Whether the game has every type and member that a constant query needs."""
        if query not in self._has:
            self._has[query] = not any(availability.losses(query.steps, self.missing))
        return self._has[query]

    def lacks(self, *queries: Query) -> str:
        """Name the types and members that these queries need and the game lacks, if any."""
        steps = (step for query in queries for step in query.steps)
        return ", ".join(sorted({name for name, _ in availability.losses([*steps], self.missing)}))

    def require(self, *queries: Query) -> None:
        """Refuse an action for which the game lacks a member. Call this before any input."""
        if lacked := self.lacks(*queries):
            raise LackingError(lacked)

    def call(self, member: Member, target: Ref | None, *arguments: Argument) -> Ref:
        """Call a method or read a member. For a static member, `target` is None."""
        self.calls += 1
        return Ref(self._call(member.key, target, list(map(self._marshal, arguments))))

    def is_on(self, member: Member, target: Ref) -> bool:
        """Whether this object has a member that only some subclasses have."""
        return bool(self.catalog.IsOn(member.key, target))

    def fetch(self, query: Query) -> Ref | None:
        """Return the object that a constant query leads to, or None if the query gives null."""
        if query not in self._handle_queries:
            self._handle_queries[query] = query / HANDLE
        reader = self.reader(self._handle_queries[query])
        handle = reader.read()
        return None if handle is None else reader.ref(handle)

    def to_bytes(self, array: Any) -> bytes:
        """Copy one of the game's byte arrays."""
        return bytes(memoryview(array.AsBytes()))

    def assign(self, member: Member, target: Ref | None, value: Argument) -> None:
        self.catalog.Assign(member.key, target, self._marshal(value))

    def assign_to_each(
        self, event: Member, owner: Ref | None, kind: type[GameType], member: Member, value: str
    ) -> None:
        """From now on, set a member of each object of this kind that the event announces."""
        self.catalog.AssignToEach(event.key, owner, kind.full_name, member.key, value)

    def _compile(self, query: Query) -> Any:
        steps = availability.choose_spellings(query.steps, self.missing)
        steps = self.renames.with_paths(steps) if self.renames.paths else steps
        return self._bridge.Reader(self.catalog, to_table(steps))

    def _declare_type(self, name: str) -> bool:
        for other in self.renames.of_type(name):
            if self.catalog.DeclareType(name, other):
                self.renamed_types |= {name} - {other}
                return True
        return False

    def _declare(self, game_type: type[GameType]) -> None:
        name, catalog = game_type.full_name, self.catalog
        if game_type.result_of:
            self._resolve(name, catalog.DeclareTypeOf, game_type.result_of.key, game_type.listed)
        else:
            self._resolve(name, self._declare_type)
        for member in game_type.members():
            arguments = (name, self.renames.of_member(member), *member.shape)
            self._resolve(member.key, catalog.DeclareMember, *arguments)

    def _resolve(self, name: str, declare: Callable[..., bool], *arguments: object) -> None:
        try:
            if not declare(name, *arguments):
                self.missing[name] = "it is not there"
        except Exception as error:  # noqa: BLE001 - one member must not cost the whole mod
            self.missing[name] = str(error).splitlines()[0]

    def _marshal(self, value: Argument) -> Any:
        """Wrap lists and ints, or pythonnet would pass them as Python objects."""
        if isinstance(value, list):
            return self._bridge.Ref.OfList([self._marshal(item) for item in value])
        return self._bridge.Ref.OfNumber(value) if type(value) is int else value
