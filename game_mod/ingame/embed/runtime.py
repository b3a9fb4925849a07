"""The three functions that the C library calls. No exception leaves them."""

import gc
import logging
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from game_mod.ingame.embed import abi
from game_mod.ingame.embed.log import HostLog
from game_mod.protocol.errors import REINSTALL, ProblemError

if TYPE_CHECKING:
    from game_mod.ingame.embed.editable import CloneImporter
    from game_mod.ingame.embed.mod import Mod

logger = logging.getLogger(__name__)

EDITABLE: "CloneImporter | None" = __spec__.loader_state
"""What has loaded this code from a clone. Python's own importers leave this None."""

# How long a frame can wait for the GIL while the I/O thread computes. The default is 5 ms.
_SWITCH_INTERVAL = 0.0002

# C holds bare pointers to the callbacks, so they must live as long as the process.
_callbacks: list[object] = []


def connect(library_address: int, runtime_address: int) -> str:
    """Check the library's table and fill in ours. Return the failure, or an empty string."""
    library: Any = abi.ffi.cast("game_mod_library *", library_address)
    table: Any = abi.ffi.cast("game_mod_runtime *", runtime_address)
    _leave_signals_to_the_host()
    if (mark := Path(__file__).parents[3] / "game_mod.editable").exists():
        from game_mod.ingame.embed.editable import connect_clone

        return connect_clone(mark, library_address, runtime_address)
    try:
        abi.check(library.descriptor, "game_mod_library")
    except ProblemError as error:
        return str(error)
    runtime = _Runtime(library)
    for name in ("start", "pump", "stop"):
        _callbacks.append(abi.ffi.callback("int32_t(void)", getattr(runtime, name)))
        setattr(table, name, _callbacks[-1])
    abi.describe(table.descriptor, "game_mod_runtime")
    return ""


def _leave_signals_to_the_host() -> None:
    """Give Ctrl-C back. Importing `signal` takes it over if the host had left the default."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


class _Runtime:
    _mod: "Mod"  # the library calls pump and stop only after a start that succeeded

    def __init__(self, library: Any) -> None:
        self._library = library
        self._log = HostLog(library.host.log, library.wake)
        self._logged_failure = ""

    def start(self) -> int:
        sys.setswitchinterval(_SWITCH_INTERVAL)
        package_logger = logging.getLogger("game_mod")
        package_logger.addHandler(self._log)
        package_logger.setLevel(logging.INFO)
        # Nearly all objects made at start-up are kept, so collecting garbage would only cost time.
        gc.disable()
        try:
            # These imports come late, so that nothing heavy loads if the C library does not match.
            if self._library.host.attach_clr:
                from game_mod.ingame.embed.sts2 import start
            else:
                from game_mod.ingame.embed.c_host import start

            self._mod = start(self._library)
        except ProblemError as error:
            failure = error
        except BaseException as error:  # noqa: BLE001 - it must not cross into C
            code = "python_import_failed" if isinstance(error, ImportError) else "start_failed"
            failure = ProblemError(code, f"{type(error).__name__}: {error}", REINSTALL)
            if EDITABLE:
                failure = EDITABLE.clone.blame(error)
        else:
            # Without the freeze, a full collection would hold up a frame to visit these objects.
            gc.freeze()
            return abi.OK
        finally:
            gc.enable()
        self._library.set_error(str(failure).encode(errors="replace"))
        return abi.FAILED

    def pump(self) -> int:
        again = True
        try:
            again = self._mod.pump(self._library.pump_seconds())
        except BaseException as error:
            # The same failure tends to come on every frame, so it is logged only once.
            if repr(error) != self._logged_failure:
                self._logged_failure = repr(error)
                logger.exception("pump_failed: a frame's work failed. Report it with this log.")
        return abi.AGAIN if self._log.deliver() or again else abi.OK

    def stop(self) -> int:
        self._mod.stop()
        return abi.OK
