"""A long life in one process leaves nothing behind."""

import os
import re
import subprocess
from pathlib import Path

import game_mod
from game_mod.tools.launching.simulator import Options
from game_mod.tools.learning import greedy as bot
from tests.stress import size
from tests.support.ascension import TOKEN
from tests.support.load import Line, hammer, request
from tests.support.servers import GAME_MOD
from tests.support.simulated import launch

ROUNDS = 10
ACTIONS, READS = size(1_000, 100_000), size(5_000, 1_000_000)
FIGHT = Options(fps=0, animation_ms=0, chain_gap_ms=0, arena=10)


def census(game):
    game.command("census")
    handles, managed = re.findall(r"Census: (\d+) handles, (\d+) bytes", game.read_log())[-1]
    process = Path(f"/proc/{game.process.pid}")
    status = (process / "status").read_text()
    return {
        "resident MB": int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1000,
        "managed MB": int(managed) / 1e6,
        "handles": int(handles),
        "threads": int(re.search(r"Threads:\s*(\d+)", status)[1]),
        "descriptors": len(list((process / "fd").iterdir())),
    }


def fewest_handles(counts):
    """Dead objects keep their handles until .NET collects them, at a time of its own choosing.

    So the count rises and falls by thousands, and only its low points show a leak.
    """
    return min(count["handles"] for count in counts)


def test_memory_handles_threads_and_descriptors_stay_level(tmp_path):
    counts = []
    with launch(tmp_path, FIGHT) as game, Line(game.gateway.port) as line:
        read = request(line.port, "GET", "/play/v1/state")
        for _ in range(ROUNDS):
            state = line.decision()
            for _ in range(ACTIONS // ROUNDS):
                state = line.act(state)["state"]
            assert hammer(line.port, [read], 8, 200, most=READS // ROUNDS)[200] >= READS // ROUNDS
            counts.append(census(game))
        assert len(game.inputs()) == ACTIONS
    print(*counts, sep="\n")
    # From the time when the bounded caches are full, which in the sample they never are.
    allowed = {
        "resident MB": size(25, 5),
        "managed MB": 2,
        "handles": size(1500, 8000),  # The handles of dead objects are freed in batches.
        "threads": 3,
        "descriptors": 8,
    }
    for name, growth in allowed.items():
        assert counts[-1][name] - max(count[name] for count in counts[2:5]) <= growth, name
    assert fewest_handles(counts[5:]) - fewest_handles(counts[:5]) <= size(1500, 4000)
    assert fewest_handles(counts[5:]) < 8000
    # At full size a round makes 15,000 handles, so one that freed none would exceed this ceiling.
    assert max(count["handles"] for count in counts) < size(8000, 16_000)


def test_whole_runs_with_a_watcher_stay_within_a_bound(tmp_path):
    counts = []
    with (
        launch(tmp_path, Options(fps=0)) as game,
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
                    counts.append(census(game))
            finally:
                watcher.terminate()
    print(*counts, sep="\n")
    # The first two rounds fill the caches, and see most of the code compiled a second time.
    assert counts[-1]["resident MB"] - counts[1]["resident MB"] < size(20, 6)
    assert max(count["handles"] for count in counts) < 8000
