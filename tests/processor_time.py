"""Runs a command, and reports the processor time of it and all its descendants against a budget.

    python -m tests.processor_time SECONDS COMMAND...

`time` would miss each game whose parent ended before it, since nobody of ours waits for that game.
"""

import ctypes
import os
import signal
import sys
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36


def main(budget, *command):
    # From now on, Linux gives us the orphans among our descendants.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    child = os.posix_spawnp(command[0], command, os.environ, setsigdef=[signal.SIGPIPE])
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The command gets Ctrl-C too, and cleans up.
    while (ended := os.wait())[0] != child:
        pass
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    times = os.times()
    used = times.children_user + times.children_system
    verdict = "within" if used <= float(budget) else "OVER"
    print(f"Processor time: {used:.0f} s, {verdict} the budget of {budget} s")
    return os.waitstatus_to_exitcode(ended[1])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
