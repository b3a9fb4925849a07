"""Writes a file that a user has named, whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from game_mod.home.folder import draft
from game_mod.protocol.errors import ToolError


def write_text(file: str | os.PathLike[str], text: str, *, replace: bool = False) -> None:
    """Write UTF-8. Raises `ToolError` for any `OSError`.

    An existing file is kept, unless `replace` is true.
    """
    with _or_cannot_write(file):
        if _is_a_stream(Path(file)):
            Path(file).write_bytes(text.encode())
        else:
            # A link stays a link, and the draft is on the drive of the file that it will become.
            _write_whole(Path(os.path.realpath(file)), text, replace)


def require_writable(file: Path, *, replace: bool) -> None:
    """Raise now what `write_text` would raise only after a long piece of work."""
    with _or_cannot_write(file):
        if _is_a_stream(file):
            return
        if file.exists() and not replace:
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
        with draft(Path(os.path.realpath(file)).parent, ""):
            pass


def _is_a_stream(file: Path) -> bool:
    """A device or a pipe, such as /dev/stdout, has no content to lose and must stay what it is."""
    return file.is_char_device() or file.is_fifo()


@contextmanager
def _or_cannot_write(file: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Name a file in a folder that exists, can be written and has room."
        if isinstance(error, FileExistsError):
            remedy = "Name a new file, or remove that one."
        cause = f"cannot write {file}: {error.strerror or error}"
        raise ToolError("cannot_write", cause, remedy) from error


def _write_whole(file: Path, text: str, replace: bool) -> None:
    mode = 0o600 if file.exists() else 0o666
    # Some drives report that they are full only when the draft is made durable.
    with draft(file.parent, text, mode=mode, is_durable=True) as written, ExitStack() as undo:
        with suppress(OSError):  # There is no such file yet, or its drive has no modes.
            shutil.copymode(file, written)
        if not replace:
            # This fails if the name is taken. A hard link would too, but not every drive has them.
            file.touch(exist_ok=False)
            undo.callback(file.unlink)
        written.replace(file)
        undo.pop_all()
