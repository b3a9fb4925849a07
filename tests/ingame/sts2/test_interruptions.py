"""Screens that the mod does not know, and whatever a person opens over a run."""

import pytest

from game_mod.ingame.core.host import Action
from game_mod.ingame.core.operation import Stage
from game_mod.protocol import model
from game_mod.protocol.model import Kind
from tests.support.scenes import SCENES, commanded, enter, full_rig, on_the_map, take


@pytest.fixture
def rig(assemblies, tmp_path):
    rig = full_rig(assemblies, tmp_path, time_scale=2)
    yield rig
    assert rig.complaints() == []


def ordinary(snapshot):
    return [action.id for action in snapshot.actions if action.kind not in model.ON_REQUEST]


def test_an_overlay_that_passes_is_waited_out(rig):
    on_the_map(rig)
    rig.command("passing-screen")
    operation = rig.begin(rig.decision().actions[0])
    rig.bench.frames(120)
    assert rig.bench.read().observation.screen == model.Unsupported(name="NInterlude")
    assert not rig.bench.snapshots.obstacle
    receipt = rig.bench.finish(operation)
    assert (receipt.stage, receipt.snapshot.observation.screen.type) == (Stage.SETTLED, "combat")


def test_the_only_button_of_an_unknown_screen_is_the_way_on(rig):
    before = enter(rig, "Monster")
    shown = commanded(rig, "one-button-screen")
    assert (shown.observation.screen.name, ordinary(shown)) == ("NAnnouncement", ["proceed"])
    assert not rig.bench.snapshots.obstacle
    assert take(rig, "proceed").observation == before.observation


def test_an_unknown_screen_with_two_buttons_has_no_ordinary_action(rig):
    enter(rig, "Monster")
    assert ordinary(commanded(rig, "unknown-screen")) == []
    assert "NMinigame" in rig.bench.snapshots.obstacle


@pytest.mark.parametrize(
    ("scene", "commands"),
    [
        *((scene, ["person-map"]) for scene in ("combat", "hand", "grid", "rewards")),
        *((scene, ["person-peeks"]) for scene in ("hand", "grid", "choose_a_card")),
        ("combat", ["person-deck"]),
        ("combat", ["person-relic"]),
        ("map", ["person-deck", "person-card"]),
        ("hand", ["person-peeks", "person-map", "pause"]),
    ],
)
def test_whatever_a_person_opens_is_a_pause_that_one_resume_ends(rig, scene, commands):
    before = SCENES[scene](rig)
    for command in commands:
        covered = commanded(rig, command)
        assert (covered.observation.screen, ordinary(covered)) == (model.Paused(), [])
    after = rig.act(Action(Kind.RESUME))
    assert (after.observation, after.actions) == (before.observation, before.actions)


def test_resume_leaves_a_map_open_on_which_the_next_room_is_chosen(rig):
    enter(rig, "Tollbooth", "STEP_OVER", "proceed")
    commanded(rig, "pause")
    assert rig.act(Action(Kind.RESUME)).observation.screen.type == "map"
