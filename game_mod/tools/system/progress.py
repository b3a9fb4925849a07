"""Shows how far a long piece of work has come."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from game_mod.protocol.printable import safe

# Someone who waits longer than this for a line takes the work for stuck.
QUIET_SECONDS = 15.0
_MOST_NAMED = 3


class Progress:
    """Prints to stderr. While it is entered, a terminal also gets a bar with the time left."""

    def __init__(self, done: int, total: int, *, is_quiet: bool = False) -> None:
        # Other commands start sooner without it.
        from rich import console, progress

        self._screen = console.Console(stderr=True, quiet=is_quiet)
        if self._screen.is_jupyter:
            # Each line would be an output of its own there.
            self._screen = console.Console(
                stderr=True, quiet=is_quiet, force_jupyter=False, force_terminal=False
            )
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            console=self._screen,
            transient=True,
            refresh_per_second=2,
            speed_estimate_period=3600,
            disable=is_quiet or not self._screen.is_terminal,
        )
        self._task = self._bar.add_task("", total=total, completed=done)
        self._said_at = time.monotonic()

    def __enter__(self) -> "Progress":
        self._bar.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.__exit__(None, None, None)

    def step(self, line: str) -> None:
        """Count a step, and print its line."""
        self._bar.advance(self._task)
        self._say(line)

    @contextmanager
    def watching(self, under_way: Callable[[], Sequence[str]]) -> Iterator[None]:
        """Say what is under way whenever no step has ended for a while. A thread asks for that."""

        def watch() -> None:
            while not has_ended.wait(self._said_at + QUIET_SECONDS - time.monotonic()):
                if time.monotonic() >= self._said_at + QUIET_SECONDS:
                    self._say(_listed(under_way()))

        has_ended, watcher = threading.Event(), threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            has_ended.set()
            watcher.join()

    def _say(self, line: str) -> None:
        self._said_at, (task,) = time.monotonic(), self._bar.tasks
        self._screen.out(safe(f"[{task.completed:.0f}/{task.total}] {line}"), highlight=False)


def _listed(things: Sequence[str]) -> str:
    more = [f"and {len(things) - _MOST_NAMED} more"] * (len(things) > _MOST_NAMED)
    return f"Under way: {'; '.join([*things[:_MOST_NAMED], *more]) or 'starting'}"
