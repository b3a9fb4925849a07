"""The shim's assemblies, as the loader and the C library see them."""

import importlib
import re

from game_mod.ingame.sts2.state.text import snake_case
from tests.support.header import CONSTANTS, layouts
from tests.support.rig import flags


def references(assembly):
    names = (reference.Name for reference in assembly.GetReferencedAssemblies())
    return {name for name in names if not re.match(r"System\b", name)}


def test_of_the_game_the_entry_needs_the_attribute_and_the_bridge_nothing(assemblies):
    (entry,) = assemblies.entry.GetExportedTypes()
    attributes = [one.AttributeType for one in entry.GetCustomAttributesData()]
    assert [one.Name for one in attributes if one.Namespace.startswith("MegaCrit")] == [
        "ModInitializerAttribute"
    ]
    assert references(assemblies.entry) == {"sts2"}
    assert references(assemblies.bridge) == set()


def test_the_structs_and_constants_are_those_of_the_header(assemblies, tmp_path):
    marshal = importlib.import_module("System.Runtime.InteropServices").Marshal
    header = layouts(tmp_path)
    for name in ("Descriptor", "Host"):
        struct = assemblies.bridge.GetType(f"GameMod.Bridge.{name}")
        offsets = {
            snake_case(field.Name): marshal.OffsetOf(struct, field.Name).ToInt64()
            for field in struct.GetFields(flags("Public, Instance"))
        }
        assert offsets | {"size": marshal.SizeOf(struct)} == header[f"game_mod_{name.lower()}"]

    constants = {
        snake_case(field.Name).upper(): field.GetRawConstantValue()
        for name in ("Result", "Descriptor")
        for field in assemblies.bridge.GetType(f"GameMod.Bridge.{name}").GetFields()
        if field.IsLiteral
    }
    assert len(constants) == 3
    assert constants.items() <= CONSTANTS.items()
