"""Runs a program that ends with its starter, as does all that it starts, even after a kill.

`tethered` takes the options of `Popen`, and runs the program until its block ends. The real game
does not notice that its launcher has gone, and a program that hangs could not.
"""

import ctypes
import os
import secrets
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

if sys.platform == "win32":
    _EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE, _SUSPENDED = 9, 0x2000, 4

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only LimitFlags is used."""

        _fields_ = (
            ("time_limits", ctypes.c_int64 * 2),
            ("flags", ctypes.c_uint32),
            ("rest", ctypes.c_uint32 * 31),
        )

    @contextmanager
    def tethered(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
        """The program runs in a job, which ends when the only handle to it is closed."""
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
        # In a group of its own, the program is spared the Ctrl-C that is meant for us.
        # It begins suspended, or it could start a child before it is in the job.
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | _SUSPENDED
        with subprocess.Popen(command, creationflags=flags, **options) as process:
            try:
                size, handle = ctypes.sizeof(limits), ctypes.c_void_p(process._handle)  # type: ignore[attr-defined]
                if not (
                    kernel.SetInformationJobObject(
                        job, _EXTENDED_LIMITS, ctypes.byref(limits), size
                    )
                    and kernel.AssignProcessToJobObject(job, handle)
                ):
                    raise ctypes.WinError(ctypes.get_last_error())
                if status := ctypes.WinDLL("ntdll").NtResumeProcess(handle):
                    raise OSError(f"{command[0]} cannot be resumed: status {status}")
                yield process
            finally:
                process.kill()
                kernel.CloseHandle(job)

else:
    _QUIT_SECONDS = 5
    # The guard waits for the end of a pipe, which comes however its starter ends. It is a shell
    # that names no Python, so whoever kills every Python by name leaves it to do its work.
    _GUARD = 'read -r group; read -r _; exec "$RUNNER" -I -S "$REAPER" "$VARIABLE" $group'
    _lifelines: set[IO[bytes]] = set()

    @contextmanager
    def tethered(
        command: Sequence[str], *, env: Mapping[str, str] | None = None, **options: Any
    ) -> Iterator["subprocess.Popen[bytes]"]:
        variable = f"TETHER_{secrets.token_hex(8)}"
        env = {**(os.environ if env is None else env), variable: "1"}
        with ExitStack() as stack, _guarded(variable) as lifeline:
            # In a session of its own, the program is spared the Ctrl-C that is meant for us.
            process = subprocess.Popen(command, env=env, start_new_session=True, **options)
            stack.enter_context(process)
            try:
                lifeline.write(b"%d\n" % process.pid)
                yield process
            finally:
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_QUIT_SECONDS)
                process.kill()

    @contextmanager
    def _guarded(variable: str) -> Iterator[IO[bytes]]:
        reaper = str(Path(__file__).with_name("reaper.py"))
        with subprocess.Popen(
            ["/bin/sh", "-c", _GUARD],
            env=os.environ | {"RUNNER": sys.executable, "REAPER": reaper, "VARIABLE": variable},
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as guard:
            assert guard.stdin is not None
            _lifelines.add(guard.stdin)
            try:
                yield guard.stdin
            finally:
                guard.stdin.close()
                _lifelines.discard(guard.stdin)

    def _let_go() -> None:
        """A forked child would hold the pipes open after its parent has ended."""
        while _lifelines:
            _lifelines.pop().close()

    os.register_at_fork(after_in_child=_let_go)
