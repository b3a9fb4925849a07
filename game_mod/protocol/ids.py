"""What ids and counters may look like on the wire."""

import re

# The largest integer that every JSON parser reads exactly.
MAX_INTEGER = 2**53 - 1

_IDENTITY = re.compile(r"[A-Za-z0-9_.:/-]{1,128}")
_NOT_ID = re.compile(r"[^A-Za-z0-9_-]")
# This leaves room for a kind, a subject and a target in the 128 bytes of an action id.
_LONGEST_ID_PART = 44


def is_safe_identity(text: str) -> bool:
    """Whether the text can stand in a header and in a path."""
    return bool(_IDENTITY.fullmatch(text)) and ".." not in text


def id_part(name: str) -> str:
    """Make a name safe for an id. Other mods can give their content any name."""
    return _NOT_ID.sub("_", name)[:_LONGEST_ID_PART]
