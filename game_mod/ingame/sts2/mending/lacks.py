"""Finds what the game has in the place of a missing member or type. It only reflects."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.mending.likeness import (
    MOST_NEAREST,
    by_likeness,
    closest,
    likeness,
    the_only,
)
from game_mod.ingame.sts2.reader.access import GameAccess
from game_mod.ingame.sts2.reader.query import GameType, Member
from game_mod.protocol.mends import Lack, Mend, Table

# The real game has thousands of types, so only the likeliest names are tried against declarations.
_MOST_TRIED = 30
_MOST_SIGNATURES = 8
# This is what a fitting kind and parameters, or a type's having our members, add to a likeness.
_WORTH_OF_A_FIT = 0.25


def make_lack(
    table: Table,
    name: str,
    nearest: Sequence[str],
    clear: str | None,
    signatures: Sequence[str] = (),
) -> Lack:
    ranked = sorted(nearest, key=lambda one: one != clear)
    return Lack(
        table=table,
        name=name,
        signatures=tuple(signatures[:_MOST_SIGNATURES]),
        nearest=tuple(ranked[:MOST_NEAREST]),
        line=Mend(table=table, name=name, to=clear).line if clear else None,
    )


class Lacks:
    def __init__(self, game: GameAccess) -> None:
        self._game = game
        self._catalog = game.catalog
        self._types = {one.full_name: one for one in sts2.TYPES}
        self._members = {one.key: one for owner in sts2.TYPES for one in owner.members()}
        self._of_types: dict[str, Lack] = {}

    def explain(self, key: str) -> Lack:
        """Explain a key of `game.missing` by its root, which can be a type that a member needs."""
        if game_type := self._types.get(key):
            if game_type.result_of:
                return self.explain(game_type.result_of.key)
            return self._of_type(key)
        member = self._members[key]
        for needed in filter(None, (member.owner, member.generic)):
            if needed.full_name in self._game.missing:
                return self.explain(needed.full_name)
        return self.of_member(key, member.owner.full_name)

    def of_member(self, key: str, owner: str) -> Lack:
        """`owner` is the member's declared type, or the subclass that lacks the member."""
        member, signatures = self._members[key], defaultdict[str, list[str]](list)
        for line in self._catalog.ListMembers(owner, member.is_of_subclasses).splitlines():
            name, _, signature = line.partition("\t")
            signatures[name].append(signature)
        own = [one for name in self._game.renames.of_member(member) for one in signatures[name]]
        for parameter in sorted(member.named_types()) if own else ():
            if lacked := self._if_lacked(parameter):
                # The method may be as it was, but for the name of a parameter's type.
                lack = self._of_type(lacked, within=" ".join(own))
                return lack.model_copy(update={"signatures": tuple(own[:_MOST_SIGNATURES])})
        # A name with a dot is that of a constructor, or of an interface's member.
        spare = {x for x in signatures if signatures[x] and "." not in x} - self._in_use(member)
        tried = by_likeness(member.name, spare)[: _MOST_TRIED if member.name != ".ctor" else 0]
        fitting = [name for name in tried if self._fits(member, owner, name)]
        nearest = sorted(
            tried, key=lambda x: -likeness(member.name, x) - _WORTH_OF_A_FIT * (x in fitting)
        )
        # A property can have a private field behind it, which is no rival of its new name.
        is_public = not member.name.startswith("_")
        peers = [x for x in fitting if signatures[x][0].startswith("public ") == is_public]
        clear = the_only(closest(member.name, peers) or closest(member.name, fitting))
        # While the name is still there, another member is hardly the same one.
        clear = None if signatures[member.name] else clear
        return make_lack("members", member.short_name, nearest, clear, own)

    def _of_type(self, full_name: str, within: str = "") -> Lack:
        """`within` has the signatures in which a type that is not declared must occur."""
        within = "" if full_name in self._types else within
        if full_name not in self._of_types:
            self._of_types[full_name] = self._explain_type(full_name, within)
        return self._of_types[full_name]

    def _explain_type(self, full_name: str, within: str) -> Lack:
        outer, plus, _ = full_name.partition("+")
        if plus and outer in self._game.missing:
            return self._of_type(outer)
        name = _simple(full_name)
        words = set(within.replace("(", " ").split())
        spare = [one for one in self._spare_types if not within or _simple(one) in words]
        likeliest = by_likeness(name, map(_simple, spare))[:_MOST_TRIED]
        shares = {x: self._share_of_members(name, x) for x in spare if _simple(x) in likeliest}
        nearest = sorted(
            shares, key=lambda x: -likeness(name, _simple(x)) - _WORTH_OF_A_FIT * shares[x]
        )
        # A node and the model that it shows have like names, so a name alone is no evidence.
        beside = [one for one in nearest if _folder(one) == _folder(full_name)]
        proven = [one for one in nearest if within or shares[one] >= 0.5]
        groups = ([one for one in proven if one in beside], proven, beside)
        clear = the_only(next(filter(None, (closest(name, x, _simple) for x in groups)), []))
        shown = [self._as_mend(full_name, one) for one in nearest[:MOST_NEAREST]]
        return make_lack("types", name, shown, clear and self._as_mend(full_name, clear))

    @cached_property
    def _spare_types(self) -> list[str]:
        named = (name for name, one in self._types.items() if not one.result_of)
        in_use = {self._catalog.FullNameOf(x) for x in named if x not in self._game.missing}
        return [one for one in self._catalog.ListTypes().splitlines() if one not in in_use]

    def _if_lacked(self, parameter: str) -> str | None:
        """Give the name under which a parameter's type is missing. Not all of them are declared."""
        if declared := next((name for name in self._types if _simple(name) == parameter), None):
            return declared if declared in self._game.missing else None
        is_there = any(map(self._catalog.FullNameOf, (parameter, f"System.{parameter}")))
        return None if is_there else parameter

    def _as_mend(self, declared: str, found: str) -> str:
        """Leave out the namespace, unless the name would then find another type, or none."""
        name = _simple(found)
        tried = f"{declared.rpartition('.')[0]}.{name}".lstrip(".")
        return name if self._catalog.FullNameOf(tried) == found else found

    def _in_use(self, member: Member) -> set[str]:
        """The names that we declare on the member's type, under any of our names for the type."""
        owners = [one for one in sts2.TYPES if one.short_name == member.owner.short_name]
        members = [one for owner in owners for one in owner.members()]
        return {name for one in members for name in self._game.renames.of_member(one)}

    def _fits(self, member: Member, owner: str, name: str) -> bool:
        """Each version of the game has only some of a method's forms, so any one of them counts."""
        forms = (one for one in self._members.values() if one.short_name == member.short_name)
        return any(self._has(one, owner, [name]) for one in forms)

    def _share_of_members(self, name: str, candidate: str) -> float:
        owners: list[type[GameType]] = [one for one in sts2.TYPES if one.short_name == name]
        members = [one for owner in owners if not owner.result_of for one in owner.members()]
        found = [self._has(one, candidate, self._game.renames.of_member(one)) for one in members]
        return sum(found) / max(len(found), 1)

    def _has(self, member: Member, owner: str, names: list[str]) -> bool:
        return bool(self._catalog.HasMember(owner, names, *member.shape))


def _simple(full_name: str) -> str:
    return full_name.rpartition(".")[2]


def _folder(full_name: str) -> list[str]:
    """The namespace below MegaCrit.Sts2.Core, or below whatever root has taken its place."""
    return full_name.split(".")[3:-1]
