"""Lends each test a new game with a new mod, in a .NET process that is kept between tests.

Nearly all that a start costs is loading .NET and Python. So only the process is kept: the
simulator boots again in the test's own folder, and the mod is built anew from the test's settings.
"""

import os
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from multiprocessing.connection import Listener
from pathlib import Path

import pytest

from game_mod.home.folder import make_private_folder
from game_mod.tools.building.variants import DEFAULT_API
from tests.support.ascension import TOKEN
from tests.support.shared import ROOT
from tests.support.simulated import BRISK, Game, launch, shadow_package
from tests.support.waiting import eventually

_idle = defaultdict(list)  # by the version of the game's API


class KeptProcess:
    def __init__(self, api):
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            listener = stack.enter_context(Listener(str(folder / "orders")))
            code = (
                f"import sys; sys.path.append({str(ROOT)!r})\n"
                "from tests.support.rebooting import take_over\n"
                f"take_over({listener.address!r})"
            )
            self._first = stack.enter_context(
                launch(folder, api=api, tamper=lambda game: shadow_package(game, code))
            )
            while not (folder / "orders.connected").exists():
                assert "The mod is off." not in (log := self._first.read_log()), log
                assert self._first.process.poll() is None, log
                time.sleep(0.02)
            self._orders = stack.enter_context(listener.accept())
            self._stack = stack.pop_all()

    def begin(self, game, arguments, environment):
        first = self._first
        game.process, game.quit, game.mod_folder = first.process, first.quit, first.mod_folder
        self._ask((str(game.mod_folder.parents[1]), arguments, environment))

    def end(self, game):
        game.command("thaw")
        self._ask("end")

    def close(self):
        self._stack.close()

    def discard(self):
        self._first.kill()
        self._first.process.wait()
        with suppress(AssertionError):  # How it ended is for the test that had it to judge.
            self.close()

    def _ask(self, order):
        self._orders.send(order)
        eventually(lambda: self._orders.poll(1))
        failure = self._orders.recv()
        assert failure is None, failure


def borrow(state_dir, options=BRISK, *, api=DEFAULT_API, **settings):
    """As `launch`, for a test that is not about how the process starts or ends.

    A process that the test ends, or in which the block fails, is not lent again.
    """
    # Members can be removed only as a process loads the game.
    return (launch if options.without else _lent)(state_dir, options, api=api, **settings)


@contextmanager
def _lent(state_dir, options, *, api, **settings):
    game = Game(state_dir)
    make_private_folder(state_dir)
    defaults = {
        "STS2_RUNTIME_TOKEN": TOKEN,
        "STS2_RUNTIME_PORT": str(game.gateway.port),
        "GAME_MOD_SEED": "DEMO",
        "GAME_MOD_HOME": str(game.home),
        "GAME_MOD_STATE_DIR": str(state_dir.resolve()),
    }
    kept = _idle[api].pop() if _idle[api] else KeptProcess(api)
    with ExitStack() as unless_kept:
        unless_kept.callback(kept.discard)
        kept.begin(game, options.arguments(state_dir.resolve()), os.environ | defaults | settings)
        yield game
        if game.was_killed or game.process.poll() is not None:
            assert game.was_killed or game.process.returncode == 0
        else:
            kept.end(game)
            unless_kept.pop_all()
            _idle[api].append(kept)
    errors = [line for line in game.read_log().splitlines() if "[ERROR]" in line]
    assert [line for line in errors if "A fault was switched on" not in line] == []


@pytest.fixture(scope="session", autouse=True)
def _close_the_kept_processes():
    yield
    with ExitStack() as stack:
        for kept in chain(*_idle.values()):
            stack.callback(kept.close)
