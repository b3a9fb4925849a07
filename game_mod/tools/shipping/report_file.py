"""Writes a report in Markdown that is safe to publish."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from game_mod.home.user_files import require_writable, write_text
from game_mod.tools.shipping.redaction import redactor

# This holds a stall's line in the log, with the nodes that tell the most.
_LONGEST_LINE = 3000


def block(lines: Iterable[str], secrets: Iterable[str]) -> str:
    """Return the lines, redacted, as a code block that nothing in them can end."""
    redacted = redactor(secrets)

    def shown(line: str) -> str:
        indent = len(line) - len(line.lstrip(" "))
        text = " " * indent + redacted(line)
        return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]} ..."

    return "\n".join(["```text", *map(shown, lines), "```"])


def write_report(file: Path, report: str) -> None:
    """Replace a file only if it begins with the same heading. Raises `ToolError`."""
    write_text(file, report, replace=_is_a_report(file, report.partition("\n")[0].encode()))


def require_a_place(file: Path, heading: str) -> None:
    """Raises `ToolError` if a report with this heading could not be written."""
    require_writable(file, replace=_is_a_report(file, heading.encode()))


def _is_a_report(file: Path, heading: bytes) -> bool:
    """An empty file counts too, as a script makes one with `mktemp`."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as opened:
                return opened.read(len(heading) + 1) in (b"", heading + b"\n", heading + b"\r")
    return False
