"""The language in which Python tells the shim's compiled reader what to read.

A query is a path of steps joined with `/`. Each step leads from the current value to the next. If a
step gives null, the query ends there and gives null. `fields`, `each`, `shared`, `kept`,
`identified`, `TYPE_NAME` and `HANDLE` can only be the last step.
"""

import itertools
import json
from typing import Any, ClassVar


class Query:
    def __init__(self, *steps: list[Any]) -> None:
        self.steps = steps

    def __truediv__(self, following: "Query") -> "Query":
        return Query(*self.steps, *following.steps)


class GameType:
    """A subclass declares the game's type of the same name, and the members of it that we use.

    If the type's name is not known, give `result_of` instead: a member that returns the type, or,
    with `listed`, a collection of the type. `used_by` means the same as for a `Member`, and covers
    the type's members too.
    """

    full_name: ClassVar[str]
    short_name: ClassVar[str]
    """The name without its namespace, by which a user mends the type."""
    result_of: ClassVar["Member | None"]
    listed: ClassVar[bool]
    used_by: ClassVar[str | None]

    def __init_subclass__(
        cls,
        namespace: str = "",
        name: str | None = None,
        result_of: "Member | None" = None,
        listed: bool = False,
        used_by: str | None = None,
    ) -> None:
        cls.short_name = name or cls.__name__
        own_name = f"{namespace}.{cls.short_name}"
        cls.full_name = f"typeof({result_of.key})" if result_of else own_name
        cls.result_of = result_of
        cls.listed = listed
        cls.used_by = used_by

    @classmethod
    def members(cls) -> list["Member"]:
        return [one for one in vars(cls).values() if isinstance(one, Member) and one.owner is cls]


class Member(Query):
    """A property, a field or an enum's value. Used as a query, it reads that member.

    If the member is not in the table of known members, `used_by` names the repository of an
    open-source mod that uses it.
    """

    parameters: tuple[str, ...] | None = None
    generic: type[GameType] | None = None
    overloads: str | None = None

    def __init__(self, *, used_by: str | None = None) -> None:
        self.used_by = used_by

    def __set_name__(self, owner: type[GameType], name: str) -> None:
        self.owner = owner
        self.alias = ".ctor" if name == "new" else name
        self.name = self.overloads or self.alias

    @property
    def key(self) -> str:
        return f"{self.owner.full_name}:{self.alias}"

    @property
    def short_name(self) -> str:
        """The name by which a user mends the member. All forms of a method share it."""
        return f"{self.owner.short_name}.{self.name}"

    @property
    def is_of_subclasses(self) -> bool:
        """Whether subclasses are searched too. A public name on one of them would be unrelated."""
        return self.name.startswith("_") or self.parameters == (UNKNOWN,)

    @property
    def shape(self) -> tuple[tuple[str, ...] | None, str | None, bool]:
        """What the shim looks for, besides a type and a name."""
        generic = self.generic.full_name if self.generic else None
        return self.parameters, generic, self.is_of_subclasses

    def named_types(self) -> set[str]:
        """The simple names of those of its parameters' types that tell overloads apart."""
        return {one for one in self.parameters or () if one.isidentifier() and one != OUT}

    @property
    def steps(self) -> tuple[list[Any], ...]:  # type: ignore[override]
        return (["member", self.key, []],)


class Method(Member):
    """A method or, under the name `new`, a constructor.

    Declare one parameter for each argument that we pass: the simple name of its type where that
    tells overloads apart, and otherwise ANY. Any further optional parameters take their defaults. A
    call with OUT parameters gives the first of them as its result. `generic` is a type argument.
    `Method(UNKNOWN)` declares a method that only some subclasses have, and that is called with the
    default for every parameter. A second form of a method is declared under a name of its own, and
    `overloads` gives the game's name for it. An event is declared as a method that takes a handler.
    """

    def __init__(
        self,
        *parameters: str,
        generic: type[GameType] | None = None,
        overloads: str | None = None,
        used_by: str | None = None,
    ) -> None:
        super().__init__(used_by=used_by)
        self.parameters = parameters
        self.generic = generic
        self.overloads = overloads

    def __call__(self, *arguments: Query | str | None) -> Query:
        """Make a query that calls this method.

        An argument that is a query is read from the current value. An argument that is a string can
        stand for an enum's value.
        """
        queries = [one if isinstance(one, Query) else Query(["text", one]) for one in arguments]
        return Query(["member", self.key, [query.steps for query in queries]])


class NodePath(Query):
    """The path of a node, which is given as the argument of `GetNodeOrNull`."""

    def __init__(self, text: str) -> None:
        super().__init__(["text", text])
        self.text = text
        self.name = node_name(text)


def node_name(path: str) -> str:
    """The name of the node at which a path ends."""
    return path.rpartition("/")[2].removeprefix("%")


_ONCE = itertools.count()

ANY = ""
OUT = "out"
UNKNOWN = "..."
REST = "="
"""The field in which an `identified` record has all but its handle, until it is decoded."""
NOTHING = Query(["text", None])
FIRST = Query(["first", ""])
COUNT_UP = Query(["count_up", ""])
"""The whole numbers from 1 to the current value."""
IT = Query()
TYPE_NAME = Query(["type_name"])
HANDLE = Query(["handle"])
"""A number that identifies the object for as long as it lives. It never leaves the process."""


def fields(**queries: Query) -> Query:
    """Read a record of named fields. A getter that throws fails only its own field."""
    return Query(["fields", {name: query.steps for name, query in queries.items()}])


def each(query: Query) -> Query:
    return Query(["each", query.steps])


def shared(query: Query) -> Query:
    """Mark a part that seldom changes. Until it changes, every read returns the same object."""
    return Query(["shared", query.steps])


def identified(record: Query) -> Query:
    """Read a record with a `handle`. Objects that read alike share the rest, and its models."""
    return fields(handle=HANDLE, **{REST: shared(record)})


def kept(query: Query, **key: Query) -> Query:
    """Read a costly part once, and repeat it for as long as the cheap fields of `key` are equal.

    The part must hold no handle and nothing `shared`. If any of it or of the key fails, it is not
    kept.
    """
    # A key is written on every read, so its names are left to the reader of our source.
    numbered = {str(place): one for place, one in enumerate(key.values())}
    return Query(["kept", "", fields(**numbered).steps, query.steps])


def among(*names: str) -> Query:
    """Give whether the current value, which is an enum's, has one of these names."""
    return Query(["among", " ".join(names)])


def only(game_type: type[GameType]) -> Query:
    """Give the current value if it is of this type, and otherwise null."""
    return Query(["only", game_type.full_name])


def when(condition: Query) -> Query:
    """Give the current value if the condition is true of it, and otherwise null."""
    return Query(["when", "", condition.steps])


def unless(condition: Query) -> Query:
    """Give the current value if the condition gives null or false, and otherwise null."""
    return Query(["unless", "", condition.steps])


def exceeds(later: Query, earlier: Query, by: int) -> Query:
    """Give whether the whole number `later` is more than `by` above `earlier`."""
    return Query(["exceeds", str(by), later.steps, earlier.steps])


def either(one: Query, other: Query) -> Query:
    """Give the result of `one`, or the result of `other` if `one` gives null."""
    return Query(["either", "", one.steps, other.steps])


def whichever(*spellings: Query) -> Query:
    """Use the first query whose members all exist in this game. The choice is made at load."""
    return Query(["whichever", *(query.steps for query in spellings)])


def optional(query: Query) -> Query:
    """Give null if the game lacks the query's members, and do not report them as a loss."""
    return whichever(query, NOTHING)


def all_of(*queries: Query) -> Query:
    """List the members that an action needs. The result is only checked, and never read."""
    return Query(*(step for query in queries for step in query.steps))


def descendants(
    game_type: type[GameType], count: Query, child: Method, is_valid: Query, leaf: Query
) -> Query:
    """Give the nodes of a type below the current node.

    The search does not go below a node for which `leaf` gives anything but null.
    """
    queries = (count, child, is_valid, leaf)
    return Query(["descendants", game_type.full_name, *(query.steps for query in queries)])


def let(name: str) -> Query:
    """Keep the current value under a name, for `var` to use until the end of the read."""
    return Query(["let", name])


def var(name: str) -> Query:
    return Query(["var", name])


def once(query: Query) -> Query:
    """Follow a query that many others begin with only once in a read. It needs no current value."""
    name = f"once {next(_ONCE)}"
    return either(var(name), query / let(name))


def to_table(steps: list[Any]) -> str:
    """Write a query for the reader. Most steps occur many times, so each is written only once."""
    places: dict[str, int] = {}

    def numbered(part: object) -> object:
        if isinstance(part, dict):
            return {name: numbered(query) for name, query in part.items()}
        if not isinstance(part, list):
            return part
        items = [numbered(item) for item in part]
        is_step = part and isinstance(part[0], str)
        return places.setdefault(json.dumps(items), len(places)) if is_step else items

    query = json.dumps(numbered(steps))
    return f"[{','.join([*places, query])}]"
