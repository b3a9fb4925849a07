"""Runs of real length. `make stress` plays them at their full number."""

import random
from collections import Counter

import pytest

from game_mod.protocol import model
from game_mod.protocol.model import Kind
from tests.stress import size
from tests.support.scenes import as_the_demo_does, full_rig, until

pytestmark = pytest.mark.sweep


def play(rig, choose, character=0):
    """From any screen outside a run to the run's ending. Gives each snapshot."""
    snapshot = until(rig, lambda seen: getattr(seen.screen, "has_unlocks", True) is False)
    starts = [action for action in snapshot.actions if action.kind == Kind.START_RUN]
    history = [rig.act(starts[character % len(starts)])]
    while not isinstance(history[-1].observation.screen, model.Ending):
        history.append(rig.act(choose(history[-1])))
    return history


@pytest.mark.sized
@pytest.mark.timeout(1200)
def test_a_fresh_profile_plays_on_with_no_stall_and_no_unknown(assemblies, tmp_path):
    """Standard runs, whose seeds the game chooses. `act` fails on any outcome but settled."""
    rig, runs = full_rig(assemblies, tmp_path, None, profile="fresh"), size(2, 50)
    histories = [play(rig, as_the_demo_does, number) for number in range(runs)]
    assert (rig.complaints(), rig.host.failures.latest, rig.host.lacks.found) == ([], (), {})

    endings = [history[-1].observation for history in histories]
    wins = [len(history) for history in histories if history[-1].observation.screen.won]
    characters = Counter(ending.run.character for ending in endings)
    print(f"\n{len(wins)} of {runs} won, in {wins} decisions; {dict(characters)}")
    print(f"{sum(map(len, histories))} decisions in all")
    assert len(characters) == min(runs, 5)
    assert {ending.run.floor for ending in endings if ending.screen.won} <= {48}
    if runs >= 50:
        assert 0.1 <= len(wins) / runs <= 0.7
        assert 500 <= sum(wins) / len(wins) <= 700


@pytest.mark.sized
def test_a_random_bot_almost_never_wins(assemblies, tmp_path):
    rig, chance, runs = full_rig(assemblies, tmp_path, None), random.Random(1), size(2, 100)

    def choose(snapshot):
        detours = {*model.ON_REQUEST, Kind.SAVE_QUIT}
        return chance.choice([one for one in snapshot.actions if one.kind not in detours])

    endings = [play(rig, choose, number)[-1].observation for number in range(runs)]
    print(f"\nThe highest floor was {max(ending.run.floor for ending in endings)}")
    assert sum(ending.screen.won for ending in endings) <= runs // 50
    assert (rig.complaints(), rig.host.failures.latest, rig.host.lacks.found) == ([], (), {})


def test_a_map_is_of_real_size(assemblies, tmp_path):
    rig = full_rig(assemblies, tmp_path)
    nodes = until(rig, lambda seen: seen.run).observation.screen.nodes
    assert 55 <= len(nodes) <= 65
    assert 65 <= sum(len(node.children) for node in nodes) <= 85
    assert {child for node in nodes for child in node.children} == {node.id for node in nodes[1:]}


@pytest.mark.sized
@pytest.mark.timeout(1200)
def test_one_seed_gives_one_history_at_any_speed_and_a_settled_state_stays(assemblies, tmp_path):
    def history(fps, time_scale, *, lingers):
        options = {"counted_fps": fps, "time_scale": time_scale, "animation_ms": 166}
        rig = full_rig(assemblies, tmp_path, "T4", profile="fresh", **options)
        snapshot, seen = rig.decision(), []
        while len(seen) < size(40, 2000) and snapshot.observation.screen.type != "ending":
            snapshot = rig.act(as_the_demo_does(snapshot))
            seen.append((snapshot.observation, snapshot.actions))
            if lingers:
                rig.bench.frames(fps)
                assert rig.decision().state_id == snapshot.state_id
        assert rig.complaints() == []
        return seen

    speeds = [(30, 1), (60, 1), (240, 1), (60, 20)]
    first, *others = (history(*speed, lingers=x) for speed in speeds for x in (False, True))
    assert [other == first for other in others] == [True] * 7
