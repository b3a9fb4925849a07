"""The game is killed at random moments. The witness is its own log of inputs."""

import itertools
import random
import threading
import time
from collections import Counter
from contextlib import suppress

import pytest

from game_mod.tools.launching.simulator import Options
from tests.stress import size
from tests.support.ascension import TOKEN
from tests.support.load import Line
from tests.support.simulated import Game

KILLS = size(5, 200)
# Every start shows the same fight, so an action that ran again would be legal, and be logged.
FIGHT = Options(fps=0, animation_ms=0, chain_gap_ms=0, arena=10)


def play_until_killed(game, line, ids, seconds):
    """Return the acknowledged requests with their outcomes, and the one that was cut off."""
    state, acknowledged = line.decision(), []
    killer = threading.Timer(seconds, game.process.kill)
    killer.start()
    with suppress(OSError):
        while True:
            sent = (state, f"op-{next(ids)}")
            outcome = line.act(state, operation_id=sent[1])
            assert outcome["status"] == "settled"
            acknowledged.append((sent, outcome))
            state = outcome["state"]
    killer.join()
    game.process.wait()
    return acknowledged, sent


@pytest.mark.sized
def test_no_action_runs_twice_and_no_acknowledged_receipt_is_lost(tmp_path):
    dice, ids, game = random.Random(5), itertools.count(), Game(tmp_path)
    settings = {"STS2_RUNTIME_TOKEN": TOKEN, "STS2_RUNTIME_PORT": str(game.gateway.port)}
    everything, latest, cut, fates = [], [], None, Counter()
    with game.installed():
        for kill in range(KILLS + 1):
            if kill % 5 == 4:  # and one more, while it starts and opens its journal
                with game.running(FIGHT, settings, quiet=True):
                    time.sleep(dice.uniform(0.5, 2))
                    game.process.kill()
            with game.running(FIGHT, settings, quiet=True):
                game.wait_for_mod()
                with Line(game.gateway.port) as line:
                    line.decision()
                    is_last = kill == KILLS
                    for (state, id), outcome in everything if is_last else latest:
                        assert line.act(state, operation_id=id) == outcome
                    if cut:
                        (state, id), ran = cut
                        status = line.act(state, operation_id=id)["status"]
                        assert status in (
                            ("settled", "unknown") if ran else ("rejected", "unknown")
                        )
                        fates["ran" if ran else "did not run", status] += 1
                    assert game.inputs() == []
                    if not is_last:
                        latest, sent = play_until_killed(game, line, ids, dice.uniform(0.1, 0.4))
                        assert len(game.inputs()) - len(latest) in (0, 1)
                        cut = (sent, len(game.inputs()) > len(latest))
                        everything += latest
    print(f"\n{KILLS} kills, {len(everything)} acknowledged. Those cut off: {dict(fates)}")
    assert len(everything) > KILLS
    assert not list(tmp_path.glob("*damaged*"))
