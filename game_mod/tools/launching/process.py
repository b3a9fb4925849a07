"""One start of a game: its process, its logs, and its limits on memory and on those logs."""

import subprocess
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from game_mod.tools.launching.installation import Installation
from game_mod.tools.launching.logs import Log
from game_mod.tools.launching.mods import unwanted_mods
from game_mod.tools.launching.spec import GameSpec
from game_mod.tools.launching.user_data import make_user_data
from game_mod.tools.system.memory import MIB, bytes_used
from game_mod.tools.system.tether import tethered

_LOGS = ("godot.log", "stderr.log")
_QUIT_SECONDS = 5
# A game that runs away takes a few hundred megabytes in this time.
_LOOK_SECONDS = 0.1
# Only on a file system that cannot free a part of a file. There it is the one way to bound a log.
_MOST_SPOOL_MIB = 256
# Otherwise a game that is killed leaves the pipes for a debugger in the temporary folder.
_QUIET_RUNTIME = {"DOTNET_EnableDiagnostics": "0"}


class FailedStartError(OSError):
    """Another try may work."""


class GameProcess:
    """`folder` is for the game's own files, and the caller holds its lock."""

    popen: "subprocess.Popen[bytes]"

    def __init__(self, spec: GameSpec, game: Installation, folder: Path) -> None:
        self.logs: list[Log] = []
        self._spec = spec
        self._game = game
        self._folder = folder
        self._breach: str | None = None

    @contextmanager
    def running(self, *, quiet: bool = False) -> Iterator[None]:
        """Run the game until the block ends. A player's game prints its log, unless `quiet`."""
        spec, game = self._spec, self._game
        environment = _QUIET_RUNTIME | spec.environment(self._folder) | dict(game.environment)
        with ExitStack() as stack:
            flags: list[str] = []
            options: dict[str, Any] = {"stdin": subprocess.PIPE}
            if not spec.is_a_players:
                environment |= make_user_data(
                    self._folder / "user-data",
                    unwanted_mods(game.folder, spec.mods),
                    is_ours=not spec.stands_for_a_persons,
                )
                self.logs = [Log(self._folder / "logs" / name) for name in _LOGS]
                log, errors = (stack.enter_context(closing(one)).spool.path for one in self.logs)
                flags = ["--force-steam=off", "--audio-driver", "Dummy", "--log-file", str(log)]
                stderr = stack.enter_context(errors.open("wb"))
                options = {"cwd": game.folder, "stdin": subprocess.DEVNULL, "stderr": stderr}
            starting = tethered(
                [str(game.executable), *flags, *spec.arguments(self._folder)],
                env=environment,
                stdout=None if spec.is_a_players and not quiet else subprocess.DEVNULL,
                umask=0o077,  # The folder may be one that other users can read.
                **options,
            )
            try:
                self.popen = stack.enter_context(starting)
            except OSError as error:
                raise FailedStartError(f"it cannot be run: {error}") from error
            if spec.is_a_players:
                stack.callback(close_window, self.popen)
            else:
                stack.enter_context(self._within_limits())
            yield

    def command(self, line: str) -> None:
        """Send a command to a player's simulated game."""
        assert self.popen.stdin is not None
        self.popen.stdin.write(f"{line}\n".encode())
        self.popen.stdin.flush()

    def why_ended(self) -> str | None:
        """Return None while the process runs."""
        if (status := self.popen.poll()) is None:
            return None
        return self._breach or f"it ended with status {status}"

    @contextmanager
    def _within_limits(self) -> Iterator[None]:
        """A thread watches, because the supervisor can wait long for a game that is in trouble.

        The system's own limits would not do: they fail an allocation, which .NET turns into an
        exception that the game may catch, and so leave a broken game that names no cause.
        """
        is_done = threading.Event()
        thread = threading.Thread(target=self._watch, args=[is_done], name="limits", daemon=True)
        thread.start()
        try:
            yield
        finally:
            is_done.set()
            thread.join()

    def _watch(self, is_done: threading.Event) -> None:
        while not is_done.wait(_LOOK_SECONDS):
            if breach := self._check_memory() or self._tend_logs():
                self._breach = breach
                self.popen.kill()
                return

    def _check_memory(self) -> str | None:
        if (used := bytes_used(self.popen) / MIB) <= (most := self._spec.memory_limit_mib):
            return None
        limit = f"{most:g} MiB, which --memory-mib or `memory_mib` can raise"
        return f"it used {used:.0f} MiB of memory, more than its limit of {limit}"

    def _tend_logs(self) -> str | None:
        for log in self.logs:
            log.collect()
            if log.spool.free() > _MOST_SPOOL_MIB * MIB:
                return f"its log passed {_MOST_SPOOL_MIB} MiB on a disk without sparse files"
        return None


def close_window(game: "subprocess.Popen[bytes]") -> None:
    """Have a player's game quit in good order, which no signal can do on Windows."""
    assert game.stdin is not None
    with suppress(BrokenPipeError):
        game.stdin.close()
    with suppress(subprocess.TimeoutExpired):
        game.wait(_QUIT_SECONDS)
    game.kill()
    game.wait()
