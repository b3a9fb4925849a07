"""The other names to try where the game lacks a declared one."""

from dataclasses import dataclass, field
from typing import Any

from game_mod.ingame.sts2.reader.query import Member


@dataclass(frozen=True)
class Renames:
    """Each has new names, by the short name of a member or a type, or by a path."""

    members: dict[str, str] = field(default_factory=dict)
    types: dict[str, str] = field(default_factory=dict)
    paths: dict[str, str] = field(default_factory=dict)

    def of_member(self, member: Member) -> list[str]:
        """The names to try, in their order."""
        return [member.name, *filter(None, [self.members.get(member.short_name)])]

    def of_type(self, full_name: str) -> list[str]:
        """The full names to try, in their order. A nested type moves with the type around it."""
        namespace, dot, name = full_name.rpartition(".")
        outer, plus, inner = name.partition("+")
        others = [self.types[name]] if name in self.types else []
        others += [self.types[outer] + plus + inner] if plus and outer in self.types else []
        return [full_name, *(one if "." in one else namespace + dot + one for one in others)]

    def with_paths(self, part: Any) -> Any:
        """Make each step that finds nothing at a declared path go on to the new one."""
        match part:
            case ["member", str(key), [[["text", path]]]] if key.endswith(":GetNodeOrNull"):
                if path not in self.paths:
                    return part
                return ["either", "", [part], [["member", key, [[["text", self.paths[path]]]]]]]
            case dict():
                return {name: self.with_paths(query) for name, query in part.items()}
            case list():
                return [self.with_paths(item) for item in part]
            case _:
                return part
