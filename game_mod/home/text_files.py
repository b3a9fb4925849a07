"""Reads a file that a person has saved, with whatever editor."""

import json
import re
from pathlib import Path


class NotTextError(Exception):
    """A file cannot be read as text. The message says what is wrong, and where."""


def read_text(file: Path, most_bytes: int, errors: str = "strict") -> str:
    """Return the text with each line ending as a line feed. Raises `OSError` or `NotTextError`."""
    with file.open("rb") as opened:
        data = opened.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise NotTextError(f"it is larger than {most_bytes} bytes")
    return _decoded(data, errors)


def read_start(file: Path, size: int) -> str:
    """Return the text of the first `size` bytes, as far as they are text. Raises `OSError`."""
    with file.open("rb") as opened:
        return _decoded(opened.read(size), "ignore")


def _decoded(data: bytes, errors: str) -> str:
    try:
        return re.sub(r"\r\n?", "\n", data.decode(json.detect_encoding(data), errors))
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise NotTextError(f"line {line} is neither UTF-8 nor UTF-16") from None
