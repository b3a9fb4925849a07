"""Reads and calls the declared members, through pythonnet and the shim's reader."""

import importlib
import json
from collections.abc import Iterable
from typing import Any, NewType

from game_mod.sts2 import members
from game_mod.sts2.query import GameType, Member, Query

Ref = NewType("Ref", object)
"""An object of the game. Holding it keeps the object alive."""

Argument = Ref | str | int | bool | list["Argument"] | None


class FieldError(Exception):
    """A field that was needed could not be read."""


class Record(dict[str, Any]):
    """The answer to `fields`. For a field that failed, `[]` raises and `get` gives None."""

    def __missing__(self, name: str) -> Any:
        raise FieldError(f"{name}: {self.get(f'!{name}', 'it was not asked for')}")


class Reader:
    """One compiled query. Reads on the game thread only."""

    def __init__(self, compiled: Any) -> None:
        self._compiled = compiled
        self._answer: Any = None
        self.text = ""
        """The latest answer, as JSON."""

    def read(self, subject: Ref | None = None) -> Any:
        """Return the very same object as last time, without decoding, if nothing changed."""
        text = self._compiled.Read(subject)
        if text is not None:
            self.text, self._answer = text, json.loads(text, object_hook=Record)
        return self._answer

    def ref(self, handle: int) -> Ref:
        """The object behind a handle in the latest answer."""
        return Ref(self._compiled.Find(handle))


class Game:
    """Needs pythonnet attached. Make it on any thread; use it on the game thread."""

    def __init__(self, types: Iterable[type[GameType]] = members.TYPES) -> None:
        self._bridge = importlib.import_module("GameMod.Bridge")
        self._catalog = self._bridge.Catalog(members.ASSEMBLIES)
        self._readers: dict[Query, Reader] = {}
        self.missing: list[str] = []
        """The declared types and members that this game lacks."""
        for game_type in types:
            self._declare(game_type)

    def reader(self, query: Query) -> Reader:
        """Compiled once and kept, so a query must be a constant."""
        if query not in self._readers:
            self._readers[query] = Reader(
                self._bridge.Reader(self._catalog, json.dumps(query.steps))
            )
        return self._readers[query]

    def call(self, member: Member, target: Ref | None, *arguments: Argument) -> Ref:
        """Call a method or read a member. The target of a static one is None."""
        return Ref(self._catalog.Call(member.key, target, self._marshal(list(arguments))))

    def assign(self, member: Member, target: Ref, value: Argument) -> None:
        self._catalog.Assign(member.key, target, self._marshal(value))

    def _declare(self, game_type: type[GameType]) -> None:
        if not self._catalog.DeclareType(game_type.full_name):
            self.missing.append(game_type.full_name)
            return
        for member in game_type.members():
            if not self._catalog.DeclareMember(game_type.full_name, member.name, member.parameters):
                self.missing.append(member.key)

    def _marshal(self, value: Argument) -> Any:
        """Left to itself, pythonnet would hand over a list or an int as a Python object."""
        system = importlib.import_module("System")
        if isinstance(value, list):
            return system.Array[system.Object]([self._marshal(item) for item in value])
        return system.Int32(value) if type(value) is int else value
