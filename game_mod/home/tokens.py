"""The tokens that the mod makes where none is set. They are kept, so that scripts go on working."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from game_mod.home.folder import broken_link, draft, make_private_folder
from game_mod.home.text_files import NotTextError, read_text
from game_mod.protocol.errors import ProblemError

TOKEN_RULE = "1-256 bytes of UTF-8 without white space or control characters"
_MOST_BYTES = 256


def is_word(text: str, most_bytes: int = _MOST_BYTES) -> bool:
    return text.isprintable() and " " not in text and 0 < len(text.encode()) <= most_bytes


def kept_token(file: Path) -> str:
    """Return the file's token, making it if needed. Raises `OSError` if that is not possible."""
    if not file.exists():
        make_private_folder(file.parent)
        if link := broken_link(file):
            raise OSError(link)
        with draft(file.parent, secrets.token_urlsafe(32)) as made:
            # The link fails if another game made the file first. That game's token is then used.
            with suppress(OSError):
                os.link(made, file)
            if not file.exists():  # Not every drive has hard links.
                made.rename(file)
    if os.name == "posix" and file.stat().st_mode & 0o077:
        file.chmod(0o600)
    return read_token(file)


def read_token(file: Path) -> str:
    with suppress(NotTextError):
        if is_word(token := read_text(file, 4 * _MOST_BYTES).strip()):
            return token
    raise ProblemError("invalid_token_file", f"{file} holds no token", "Delete it for a new one.")
