"""A long life in one process leaves nothing behind."""

import importlib
import os
import re
import socket
import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

import game_mod
from game_mod.tools.launching.simulator import Options
from game_mod.tools.learning.bots import greedy as bot
from tests.stress import size
from tests.support.ascension import TOKEN
from tests.support.load import Line, hammer, request
from tests.support.party import unused_port
from tests.support.rig import flags
from tests.support.servers import GAME_MOD
from tests.support.simulated import launch, shadow_package

ROUNDS = 10
ACTIONS, READS = size(1_000, 100_000), size(5_000, 1_000_000)
FIGHT = Options(fps=0, animation_ms=0, chain_gap_ms=0, arena=10)
# .NET and pythonnet hold about 4,100 of these from the start.
MOST_HANDLES = 5000
MOST_GROWTH = {
    "resident MB": 5,
    "managed MB": 2,
    "handles": 50,
    "Python's blocks": 2000,
    "threads": 3,
    "descriptors": 8,
}

# This runs in the game, and tells whoever connects how many blocks of memory Python holds.
COUNTER = """
import gc, socket, sys, threading
def answer(server):
    while True:
        with server.accept()[0] as connection:
            gc.collect()
            sys._clear_type_cache()
            connection.sendall(b"%d" % sys.getallocatedblocks())
server = socket.create_server(("127.0.0.1", {port}))
threading.Thread(target=answer, args=[server], daemon=True).start()
"""
# Each action leaves one object of .NET behind, and about a kilobyte in small objects of Python.
LEAK = """
from game_mod.ingame.sts2.host import Sts2Host
begin, leaked = Sts2Host.begin, []
def leak(*arguments):
    import System
    leaked.append([System.Object(), *(float(n) for n in range(30))])
    return begin(*arguments)
Sts2Host.begin = leak
"""


@contextmanager
def counted(folder, options, fault=""):
    """Yield a game, and a function that takes its census."""
    port = unused_port()
    tamper = partial(shadow_package, code=COUNTER.format(port=port) + fault)
    with launch(folder, options, tamper=tamper) as game:
        game.wait_for_mod()
        yield game, partial(census, game, port)


def census(game, port):
    with socket.create_connection(("127.0.0.1", port)) as connection:
        blocks = int(connection.recv(64))
    game.command("census")
    handles, managed = re.findall(r"Census: (\d+) handles, (\d+) bytes", game.read_log())[-1]
    process = Path(f"/proc/{game.process.pid}")
    status = (process / "status").read_text()
    return {
        "resident MB": int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1000,
        "managed MB": int(managed) / 1e6,
        "handles": int(handles),
        "Python's blocks": blocks,
        "threads": int(re.search(r"Threads:\s*(\d+)", status)[1]),
        "descriptors": len(list((process / "fd").iterdir())),
    }


def fight(folder, actions, reads, fault=""):
    """Return the census after each round."""
    counts = []
    with counted(folder, FIGHT, fault) as (game, take_census), Line(game.gateway.port) as line:
        read = request(line.port, "GET", "/play/v1/state")
        for _ in range(ROUNDS):
            state = line.decision()
            for _ in range(actions // ROUNDS):
                state = line.act(state)["state"]
            assert hammer(line.port, [read], 8, 600, most=reads // ROUNDS)[200] >= reads // ROUNDS
            counts.append(take_census())
        assert len(game.inputs()) == actions
    print(*counts, sep="\n")
    return counts


def overgrown(counts):
    """Name what has grown too much since the first half, in which the bounded caches fill."""
    return {
        name
        for name, most in MOST_GROWTH.items()
        if counts[-1][name] - max(count[name] for count in counts[2:5]) > most
    }


@pytest.mark.sized
def test_memory_handles_threads_and_descriptors_stay_level(tmp_path):
    counts = fight(tmp_path, ACTIONS, READS)
    assert overgrown(counts) == set()
    assert max(count["handles"] for count in counts) < MOST_HANDLES


def test_the_sample_sees_a_leak_of_a_kilobyte_and_a_handle_for_each_action(tmp_path):
    assert overgrown(fight(tmp_path, 1_000, 0, LEAK)) >= {"handles", "Python's blocks"}


@pytest.mark.sized
def test_whole_runs_with_a_watcher_stay_within_a_bound(tmp_path):
    counts = []
    with (
        counted(tmp_path, Options(fps=0)) as (game, take_census),
        game_mod.connect(game.url, token=TOKEN) as client,
    ):
        command = [GAME_MOD, "watch", "--game", game.url]
        settings = os.environ | {"GAME_MOD_TOKEN": TOKEN}
        with subprocess.Popen(command, env=settings, stdout=subprocess.DEVNULL) as watcher:
            try:
                state = client.decision()
                for _ in range(4):
                    for _ in range(size(50, 2500)):
                        state = client.act(state, bot.choose(state))
                    counts.append(take_census())
            finally:
                watcher.terminate()
    print(*counts, sep="\n")
    # The first two rounds fill the caches, and see most of the code compiled a second time.
    assert counts[-1]["resident MB"] - counts[1]["resident MB"] < size(10, 6)
    assert max(count["handles"] for count in counts) < MOST_HANDLES


def test_the_mod_frees_the_handles_of_dead_objects_without_a_census(assemblies):
    system, static = importlib.import_module("System"), flags("Public, NonPublic, Static")
    handles = assemblies.bridge.GetType("GameMod.Bridge.Handles")
    number, known = handles.GetMethod("Of", static), handles.GetField("Known", static)
    system.GC.Collect()
    handles.GetMethod("Sweep", static).Invoke(None, None)
    alive = known.GetValue(None).Count
    # A sweep is due when the table has doubled, or at 1,024.
    batch = alive + 512
    for _ in range(8):
        for _ in range(batch):
            number.Invoke(None, [system.Object()])
        system.GC.Collect()
        assert known.GetValue(None).Count <= 2 * (alive + batch)
