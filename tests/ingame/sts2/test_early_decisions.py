"""A settled state that moves on by itself is counted, and nothing else is."""

import itertools

import pytest

from game_mod.ingame.core.host import Action
from game_mod.ingame.core.operation import Reason
from game_mod.protocol.model import Kind
from tests.support.direct import Direct
from tests.support.kept import borrow
from tests.support.rig import GameRig
from tests.support.scenes import enter, full_rig, on_the_map
from tests.support.waiting import eventually


@pytest.fixture
def rig(assemblies, tmp_path):
    """A rig whose player holds Echo Jab, which has a chained effect."""
    rig = GameRig(assemblies, tmp_path, with_sentry=True)
    on_the_map(rig)
    rig.bench.clock.advance(rig.bench.limits.aftermath_time)  # or the gifts would be counted
    enter(rig, "Monster", cards=["ECHO_JAB"] * 10)
    return rig


def echo(rig):
    """Play the card as a bot does that reads nothing but outcomes."""
    action = next(one for one in rig.decision().actions if "ECHO_JAB" in one.id)
    operation = rig.begin(action)
    rig.bench.clock.advance(rig.bench.limits.watch_time)
    return action, rig.bench.finish(operation).snapshot


def test_a_long_gap_is_noticed_though_nobody_reads_and_no_idle_frame_is_pumped(rig):
    aftermath = rig.bench.dispatcher.aftermath
    rig.command("long-gap")
    action, settled = echo(rig)
    pumps = rig.bench.pumps
    rig.bench.frames(12)
    assert (rig.bench.pumps, aftermath.count) == (pumps, 0)
    rig.bench.frames(60)
    (early,) = aftermath.latest
    assert (aftermath.count, early.action, early.snapshot) == (1, action, settled)
    assert early.seconds == pytest.approx(0.3, abs=0.1)
    assert rig.bench.finish(rig.bench.submit("end_turn", settled, "late")).reason is Reason.STALE
    assert aftermath.count == 1


@pytest.mark.parametrize("command", ["pause", "person-deck", "person-map"])
def test_what_a_person_opens_is_not_counted(rig, command):
    _, settled = echo(rig)
    rig.command(command)
    rig.bench.frames(30)
    assert rig.decision().observation != settled.observation
    assert rig.bench.dispatcher.aftermath.count == 0


def test_a_turn_that_a_person_ends_is_not_counted(rig):
    _, settled = echo(rig)
    rig.call(rig.get(rig.singleton("Combat.CombatManager"), "Fight"), "EndTurn")
    rig.bench.frames(60)
    assert rig.decision().observation.fight.turn > settled.observation.fight.turn
    assert rig.bench.dispatcher.aftermath.count == 0


def test_a_late_change_is_not_counted(rig):
    echo(rig)
    rig.bench.clock.advance(rig.bench.limits.aftermath_time)
    rig.command("potion")
    rig.bench.frames(30)
    rig.act(Action(Kind.END_TURN))
    assert rig.bench.dispatcher.aftermath.count == 0


def test_ordinary_play_has_no_early_decision(assemblies, tmp_path):
    rig = full_rig(assemblies, tmp_path, with_sentry=True)
    for _ in itertools.islice(rig.wander(3), 80):
        rig.bench.frames(10)
    assert rig.bench.dispatcher.aftermath.latest == ()


def test_health_names_the_screen_and_the_action(tmp_path):
    with borrow(tmp_path) as game, Direct(game.url) as direct:
        game.command("long-gap")
        state, action = direct.decision(), ""
        while "ECHO_JAB" not in action or not action.startswith("play_card"):
            assert direct.get("health")["moved_on"] == {"count": 0, "latest": []}
            listed = [one["id"] for one in state["actions"]]
            action = next((id for id in listed if "ECHO_JAB" in id), listed[0])
            state = direct.act(state, action).json()["state"]
        health = eventually(lambda: (now := direct.get("health"))["moved_on"]["count"] and now)
        (early,) = health["moved_on"]["latest"]
        assert (early["state_id"], early["screen"]) == (state["state_id"], "combat")
        assert (early["action"], health["status"]) == (action, "ready")
