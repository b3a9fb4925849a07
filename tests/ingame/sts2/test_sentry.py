"""With the shim's sentry, fewer frames enter Python, and nothing else is different."""

import itertools
import time

import pytest

from game_mod.protocol import model
from tests.support.rig import GameRig


@pytest.mark.parametrize("options", [{}, {"counted_fps": 240}, {"time_scale": 20}])
def test_each_decision_comes_in_the_same_frame_as_without_it(assemblies, tmp_path, options):
    def play(**more):
        rig = GameRig(assemblies, tmp_path, campaign="full", **options, **more)
        steps = [
            (round(rig.bench.clock(), 6), one.observation.model_dump_json(), one.actions)
            for one in itertools.islice(rig.wander(1), 40)
        ]
        return steps, rig.bench.pumps

    (steps, pumps), (watched_steps, fewer_pumps) = play(), play(with_sentry=True)
    assert watched_steps == steps
    assert fewer_pumps < pumps * 0.9


@pytest.fixture
def rig(assemblies, tmp_path):
    rig = GameRig(assemblies, tmp_path, with_sentry=True)
    rig.play_until(model.Combat)
    rig.bench.frames(2)
    return rig


def test_readers_of_a_still_game_cost_few_pumps_and_see_a_change_in_its_frame(rig):
    first, pumps = rig.bench.read(), rig.bench.pumps
    for _ in range(120):
        rig.bench.frames()
        assert rig.bench.snapshots.read() is first
    assert rig.bench.pumps - pumps <= 8
    rig.set(rig.player(), "Gold", rig.number(1))
    rig.bench.frames()
    assert rig.bench.snapshots.read() is None
    assert rig.decision().observation.run.gold == 1


def test_the_state_is_built_some_frames_before_the_frame_that_settles(rig):
    seen, view, built_at = rig.decision(), rig.host._view, []
    operation = rig.bench.submit(seen.actions[0], seen)
    rig.host._view = lambda answer: built_at.append(rig.bench.clock()) or view(answer)
    while not operation.receipt.is_final:
        rig.bench.frames()
        time.sleep(0.03)  # The sentry's clock is the real one.
    assert built_at[-1] < rig.bench.clock()


def test_a_change_in_a_frame_that_was_put_off_restarts_the_window_even_if_it_is_undone(rig):
    gold = rig.bench.read().observation.run.gold
    for amount in (gold + 1, gold):
        rig.set(rig.player(), "Gold", rig.number(amount))
        rig.bench.look(True)
    rig.bench.snapshots.read()
    rig.bench.frames(rig.bench.limits.quiet_frames)
    assert rig.bench.snapshots.read() is None
