"""Kills a tethered program on Linux, and all that it has started. `tether` runs this as a script.

The arguments are the name of a variable that those processes have inherited, and their group.
The variable finds those that have left the group, and the group those that dropped the variable.
"""

import os
import sys

_KILL = 9  # This script runs at the end of every game, and `signal` is slow to import.


def _kill(target: int) -> None:
    try:  # noqa: SIM105
        os.kill(target, _KILL)
    except OSError:
        pass


def _has(pid: str, variable: bytes) -> bool:
    try:
        with open(f"/proc/{pid}/environ", "rb") as environment:  # noqa: PTH123
            return variable in environment.read()
    except OSError:
        return False


def _reap(variable: bytes, groups: list[str]) -> None:
    for group in groups:
        _kill(-int(group))
    seen: set[str] = set()
    # One of them can start another while we look.
    while found := {
        pid
        for pid in os.listdir("/proc")  # noqa: PTH208
        if pid.isdigit() and pid not in seen and _has(pid, variable)
    }:
        seen |= found
        for pid in found:
            _kill(int(pid))


if __name__ == "__main__":
    _reap(f"{sys.argv[1]}=".encode(), sys.argv[2:])
