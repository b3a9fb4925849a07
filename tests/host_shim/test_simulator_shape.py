"""The simulator shows nothing that the real game is not known to have."""

import importlib
import re

import pytest

from game_mod.tools.building.build import build_game
from tests.support.known import is_repository, known
from tests.support.rig import flags

_CSHARP_NAMES = {
    "Boolean": "bool",
    "Int32": "int",
    "UInt32": "uint",
    "UInt64": "ulong",
    "String": "string",
    "Double": "double",
    "Decimal": "decimal",
}


def is_vouched_for(thing):
    return any(
        one.AttributeType.Name == "UsedByAttribute"
        and is_repository(one.ConstructorArguments[0].Value)
        for one in thing.GetCustomAttributesData()
    )


def public_members(game_type):
    for member in game_type.GetMembers(flags("Public, Instance, Static, DeclaredOnly")):
        is_accessor = re.match(r"(get|set|add|remove)_|value__", member.Name)
        if not is_accessor and str(member.MemberType) != "NestedType":
            yield member


def kind_of(member):
    sort = str(member.MemberType).lower()
    if sort == "constructor":
        return "ctor"
    if member.DeclaringType.IsEnum:
        return "enum value"
    accessor = getattr(member, "GetMethod", None) or getattr(member, "AddMethod", None) or member
    return f"{'static' if accessor.IsStatic else 'instance'} {sort}"


def names_in(value_type):
    """The words of a type as C# writes it, such as IReadOnlyList and Creature."""
    name = value_type.Name.partition("`")[0]
    if name != "Nullable":
        yield _CSHARP_NAMES.get(name, name)
    for argument in value_type.GenericTypeArguments:
        yield from names_in(argument)


def has_listed_type(member, row):
    value_type = getattr(member, "PropertyType", None)
    is_vague = re.search(
        r"\(inferred\)|(sequence|list) of|(object|button) with|an? (enum|number|delegate)"
        r"|(not |un)known",
        row["signature"],
    )
    if value_type is None or is_vague:
        return True
    return all(name in row["signature"] for name in names_in(value_type))


def unknown(assembly):
    for game_type in assembly.GetExportedTypes():
        if not known().has_type(game_type.FullName) and not is_vouched_for(game_type):
            yield game_type.FullName
        for member in public_members(game_type):
            if row := known().row(game_type.FullName, member.Name):
                is_known = kind_of(member) == row["kind"] and has_listed_type(member, row)
            else:
                is_known = known().has_member(game_type.FullName, member.Name)
            if not is_known and not is_vouched_for(member):
                yield f"{game_type.FullName}:{member.Name}"


@pytest.mark.parametrize("name", ["sts2", "godot"])
def test_every_public_type_and_member_is_in_the_table_or_names_a_mod(assemblies, name):
    assembly = getattr(assemblies, name)
    assert len(assembly.GetExportedTypes()) > 15
    assert list(unknown(assembly)) == []


@pytest.mark.sweep
@pytest.mark.parametrize("api", ["0.107", "0.114"])
def test_so_is_each_side_of_the_drifts(assemblies, api):
    context = importlib.import_module("System.Runtime.Loader").AssemblyLoadContext(api, False)
    assert list(unknown(context.LoadFromAssemblyPath(str(build_game(api))))) == []


@pytest.mark.sweep
def test_the_varied_build_varies(assemblies):
    context = importlib.import_module("System.Runtime.Loader").AssemblyLoadContext("varied", False)
    varied = context.LoadFromAssemblyPath(str(build_game("varied")))

    def find(name):
        assert varied.GetType(f"MegaCrit.Sts2.Core.{name}") is None
        return varied.GetType(f"MegaCrit.Sts2.Moved.{name}")

    assert find("Entities.Players.Player").GetField("Gold") is not None
    assert find("Map.MapPoint").GetField("coord").DeclaringType.Name == "MapPointBase"
    assert (
        len(find("Nodes.GodotExtensions.NClickableControl").GetMethod("ForceClick").GetParameters())
        == 1
    )
    assert find("Entities.Cards.TargetType").GetField("AnyEnemy").GetRawConstantValue() == 42


def test_the_check_finds_what_the_game_does_not_have(assemblies):
    assert {"GameMod.Entry", "GameMod.Entry:Initialize"} == set(unknown(assemblies.entry))
