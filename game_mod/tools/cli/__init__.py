"""The `game-mod` command. This module loads little, so that Ctrl-C is handled from the start."""

import errno
import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

_FAILED, _INTERRUPTED, _PIPE_CLOSED = 1, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        with _ending_at_once():
            from game_mod.tools.cli import commands
        options = commands.parse(arguments)
        _prepare_process()
        status = commands.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _drop_the_output()
        return _PIPE_CLOSED
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        print(f"cannot_write: {error}. Free some space, and try again.", file=sys.stderr)
        _drop_the_output()
        return _FAILED
    return status


@contextmanager
def _ending_at_once() -> Iterator[None]:
    """A library that is loading can swallow `KeyboardInterrupt`, or make another error of it."""
    with ExitStack() as undo:
        with suppress(ValueError):  # Only the main thread has signals.
            if (usual := signal.getsignal(signal.SIGINT)) is signal.default_int_handler:
                signal.signal(signal.SIGINT, lambda *_: os._exit(_INTERRUPTED))
                undo.callback(signal.signal, signal.SIGINT, usual)
        yield


def _drop_the_output() -> None:
    """Otherwise Python would report the failure again when it flushes stdout at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _prepare_process() -> None:
    # These signals unwind the stack as Ctrl-C does, so that a game that we started quits cleanly
    # and its temporary folder is removed.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda received, _: sys.exit(128 + received))
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
