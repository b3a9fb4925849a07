"""A player's machine: it has no network, no compiler, no .NET SDK and no cache.

The kernel enforces this, with network and mount namespaces that last for one command.
"""

import os
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

from game_mod.tools.building.toolchain import find_dotnet

_TOOLS = ("cc", "gcc", "clang", "as", "ld", "zig", "dotnet")
# It prints what it can do of these: reach a port, write into a folder, and run each program.
_PROBE = """
import contextlib, os, socket, subprocess, sys
port, cache, *tools = sys.argv[1:]
with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", int(port)), 10):
    print("network")
with contextlib.suppress(OSError), open(f"{cache}/probe", "w"):
    print("cache")
with contextlib.suppress(OSError):
    os.remove(f"{cache}/probe")
for tool in tools:
    with contextlib.suppress(OSError):
        subprocess.run([tool, "--version"], capture_output=True)
        print("tool")
"""


class BareMachine:
    """Runs commands in `folder`, with each of the `caches` empty and read-only.

    `stop` is a shell command that runs before and after each of them.
    """

    def __init__(self, folder, caches, environment=None, stop="true"):
        self._folder, self._environment, self._stop = folder, environment or os.environ, stop
        found = (find_dotnet(), *filter(None, map(shutil.which, _TOOLS)))
        mounts = [["--bind", os.devnull, tool] for tool in {Path(one).resolve() for one in found}]
        for cache in caches:
            cache.mkdir(parents=True, exist_ok=True)
            mounts.append(["--types", "tmpfs", "--read-only", "tmpfs", cache])
        self._hide = " && ".join(shlex.join(["mount", *map(str, mount)]) for mount in mounts)

    def run(self, command):
        inside = ["sh", "-c", f'{self._hide} && exec "$@"', "sh", *command]
        return self._run(["unshare", "--map-root-user", "--net", "--mount", *inside])

    def check_what_it_lacks(self, python, cache, *tools):
        """Show that this Python has these things outside the machine, and none of them in it."""
        with socket.create_server(("127.0.0.1", 0)) as server:
            probe = [*python, "-c", _PROBE, str(server.getsockname()[1]), cache, *tools]
            assert self._run(probe).stdout.split() == ["network", "cache", *["tool"] * len(tools)]
            inside = self.run(probe)
        assert (inside.returncode, inside.stdout) == (0, ""), inside.stderr

    def _run(self, command):
        script = f'{self._stop}; "$@"; status=$?; {self._stop}; exit $status'
        result = subprocess.run(
            ["sh", "-c", script, "sh", *command],
            cwd=self._folder,
            env=self._environment,
            input="",
            capture_output=True,
            errors="replace",
            timeout=120,
        )
        assert "Traceback" not in result.stderr, result.stderr
        return result
