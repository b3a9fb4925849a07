"""Variants of the simulated game, which test that the mod survives a patch of the game."""

import re
from pathlib import Path
from typing import Literal

Api = Literal["0.111", "0.114", "0.107", "varied"]
"""A version of the real game's API; see docs/reference/simulator.md. `varied` has
`_VARIATIONS` applied."""

DEFAULT_API: Api = "0.111"
"""The version on Steam's public branch."""

# The table of known game members does not settle these details. The varied build changes each of
# them, to show that the mod does not depend on it.
_VARIATIONS = {
    "other namespaces": (r"MegaCrit\.Sts2\.Core\.(?!Modding)", "MegaCrit.Sts2.Moved."),
    "fields for properties": (
        r"(public (?:static )?[\w<>?\[\]]+ \w+) "
        r"\{ get => (?:\S+\.Read|Live)\(field\);[^}]*\}( = .*;)?",
        lambda found: found[1] + (found[2] or ";"),
    ),
    "further optional parameters": (
        r"(public (?:static |async )*[\w<>?]+ (?!Run\b|Ask\b)\w+(?:<T>)?\()([^()]*)\)",
        lambda found: f"{found[1]}{found[2]}{', ' if found[2] else ''}int since = 7)",
    ),
    "other enum numbers": (r"(public enum \w+ \{ \w+, \w+)(?=[, ][^=])", r"\1 = 41"),
    "inherited members": (
        r"(?s)public sealed class (MapPoint|NMapPoint|CombatState|EventOption)\b"
        r"( : \w+)?(\s*\{)(.*?)(\n *public [^\n(]+;\n)",
        r"\n#pragma warning disable CS8618\n"
        r"public abstract class \1Base\2 {\5}\npublic sealed class \1 : \1Base\3\4\n",
    ),
}


def vary(source: Path) -> None:
    """Apply every variation in place. `source` must be a copy of the game's source."""
    files = [file for folder in ("Api", "Screens") for file in (source / folder).glob("*.cs")]
    for name, (pattern, replacement) in _VARIATIONS.items():
        changes = 0
        for file in [*files, source / "Usings.cs", *source.glob("Rules/*Content.cs")]:
            text, count = re.subn(pattern, replacement, file.read_text(encoding="utf-8"))  # type: ignore[call-overload]
            file.write_text(text, encoding="utf-8")
            changes += count
        if not changes:
            raise AssertionError(f"the simulator's source no longer lends itself to {name}")
