"""Writes a file that a user has named, whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from game_mod.protocol.errors import ToolError
from game_mod.protocol.printable import safe


def write_text(file: str | os.PathLike[str], text: str, *, replace: bool = False) -> None:
    """Write UTF-8 as `writing` does."""
    with writing(file, replace=replace) as opened:
        opened.write(text.encode())


@contextmanager
def writing(file: str | os.PathLike[str], *, replace: bool = False) -> Iterator[BinaryIO]:
    """Give a draft that becomes `file` if the block ends well, and is removed otherwise.

    An existing file is kept, unless `replace` is true. Raises `ToolError` for any `OSError`.
    """
    try:
        # A device or a pipe, such as /dev/stdout, has no content to lose and must stay what it is.
        is_stream = Path(file).is_char_device() or Path(file).is_fifo()
        with Path(file).open("wb") if is_stream else _drafting(file, replace) as opened:
            yield opened
    except OSError as error:
        remedy = "Name a file in a folder that exists, can be written and has room."
        if isinstance(error, FileExistsError):
            remedy = "Name a new file, or remove that one."
        cause = f"cannot write {file}: {error.strerror or error}"
        raise ToolError("cannot_write", safe(cause), remedy) from error


@contextmanager
def _drafting(named: str | os.PathLike[str], replace: bool) -> Iterator[BinaryIO]:
    # A link stays a link, and the draft is on the drive of the file that it will become.
    file = Path(os.path.realpath(named))
    leftovers = [draft := file.parent / f".draft-{secrets.token_hex(8)}"]
    try:
        with draft.open("xb") as opened:
            with suppress(OSError):  # There is no such file yet, or its drive has no modes.
                shutil.copymode(file, draft)
            yield opened
            # Some drives report that they are full only here.
            opened.flush()
            os.fsync(opened.fileno())
        if not replace:
            # This fails if the name is taken. A hard link would too, but not every drive has them.
            file.touch(exist_ok=False)
            leftovers.append(file)
        draft.replace(file)
    except BaseException:
        for leftover in leftovers:
            with suppress(OSError):
                leftover.unlink()
        raise
