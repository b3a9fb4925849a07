"""Shows how far a long command has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from game_mod.protocol.printable import safe


@contextmanager
def progress(done: int, total: int) -> Iterator[Callable[[str], None]]:
    """Yield a function that counts a step and prints its line.

    A terminal also gets a bar, with the time that is left.
    """
    # Other commands start sooner without it.
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    screen = Console(stderr=True)
    bar = Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=screen,
        transient=True,
        refresh_per_second=2,
        speed_estimate_period=3600,
        disable=not screen.is_terminal,
    )
    task = bar.add_task("", total=total, completed=done)

    def show(line: str) -> None:
        bar.advance(task)
        screen.out(safe(f"[{bar.tasks[0].completed:.0f}/{total}] {line}"), highlight=False)

    with bar:
        yield show
