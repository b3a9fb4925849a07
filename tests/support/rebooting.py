"""Runs inside a kept game's process, where it makes a new game and a new mod for each test."""

import functools
import importlib
import os
import queue
import threading
from multiprocessing.connection import Client
from pathlib import Path
from types import SimpleNamespace

from game_mod.ingame.embed import abi, sts2

# A real start takes so long that the game has reached its menu when the mod listens.
_FRAMES_BEFORE_THE_MOD = 300


def take_over(address):
    """Put a `Rebooting` in the place of the mod that the runtime is about to start."""
    # Resolving members and compiling queries are slow, and always give one result.
    sts2.GameAccess = _kept(sts2.GameAccess)
    start = sts2.start
    sts2.start = lambda library: Rebooting(start, library, _connect(address))


def _connect(address):
    connection = Client(address)
    # Without this sign, the tests would wait for ever for a mod that has failed to load.
    Path(f"{address}.connected").touch()
    return connection


def _kept(make_access):
    made = []

    def access(*arguments):
        if not made:
            made.append(make_access(*arguments))
        made[0].thrown.clear()
        return made[0]

    return access


class Attached:
    """The C library, as a start sees it when pythonnet is already attached."""

    host = SimpleNamespace(attach_clr=lambda: abi.OK)

    def __init__(self, library):
        assert library.host.attach_clr() == abi.OK
        importlib.import_module("clr")
        self._library = library

    def __getattr__(self, name):
        return getattr(self._library, name)


class Rebooting:
    """Passes frames to the present test's mod. Between two tests, it holds the game thread."""

    def __init__(self, start, library, tests):
        self._start, self._library, self._tests = start, Attached(library), tests
        self._mod = None
        self._steps = queue.SimpleQueue()
        self._orders = queue.SimpleQueue()
        self._steps.put(self._boot)
        threading.Thread(target=self._listen, daemon=True).start()
        library.wake()

    def pump(self, waited):
        if not self._steps.empty():
            self._steps.get()()
            return True
        return bool(self._mod) and self._mod.pump(waited)

    def stop(self):
        if self._mod:
            self._mod.stop()
        self._mod = None

    def _listen(self):
        try:
            while True:
                self._orders.put(self._tests.recv())
                self._tests.recv()
                # Each step has a frame of its own, so the mod's last lines reach its own log.
                for step in (self._end, self._answer, self._boot):
                    self._steps.put(step)
                self._library.wake()
        except EOFError:
            self._orders.put(None)

    def _boot(self):
        if not (order := self._orders.get()):
            return
        folder, arguments, environment = order
        os.environ.clear()
        os.environ.update(environment)
        try:
            _reboot(folder, arguments)
            self._mod = self._start(self._library)
        except Exception as error:
            self._tests.send(repr(error))
            raise
        self._steps.put(self._answer)

    def _end(self):
        self._library.set_sentry(0)
        self.stop()
        _hang_up()

    def _answer(self):
        self._tests.send(None)


def _reboot(folder, arguments):
    strings = importlib.import_module("System").Array[str]
    _member("sts2", "Simulator.Simulation", "Boot").Invoke(None, [folder, strings(arguments)])
    frame = _member("sts2", "Simulator.Simulation", "Frame")
    for _ in range(_FRAMES_BEFORE_THE_MOD):
        frame.Invoke(None, None)
    # The new game has a new scene tree, and the shim starts only once.
    _member("GameMod.Bridge", "GameMod.Bridge.Shim", "SubscribeToEngine").Invoke(None, None)


def _hang_up():
    """Close co-op's sockets, as the end of the process would."""
    if session := _member("sts2", "Simulator.Session", "Current").GetValue(None):
        _member("sts2", "Simulator.Session", "Close").Invoke(session, None)


@functools.cache
def _member(assembly, type_name, name):
    system = importlib.import_module("System")
    flags = importlib.import_module("System.Reflection").BindingFlags
    loaded = {one.GetName().Name: one for one in system.AppDomain.CurrentDomain.GetAssemblies()}
    of_any_kind = system.Enum.Parse(flags, "Public, NonPublic, Instance, Static")
    return loaded[assembly].GetType(type_name).GetMember(name, of_any_kind)[0]
