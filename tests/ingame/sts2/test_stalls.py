"""A stall names the condition that did not hold, lists the nodes, and gives nothing away."""

from dataclasses import replace

import pytest

import game_mod
from game_mod.ingame.core.host import Action
from game_mod.ingame.core.operation import Stage
from game_mod.protocol.model import Kind
from tests.support.ascension import TOKEN
from tests.support.branching import BranchingRig
from tests.support.kept import borrow
from tests.support.scenes import SCENES, enter, full_rig, take
from tests.support.simulated import BRISK

NO_OPTION = "not_at_rest on event: no option of the event can be chosen"


@pytest.fixture
def rig(assemblies, tmp_path):
    return full_rig(assemblies, tmp_path, limits={"action_timeout": 1, "longest_action": 3})


def fail(rig, text):
    """Take an action whose outcome is unknown, and return its stall as of that frame."""
    action = next(one for one in rig.decision().actions if text in one.id)
    assert rig.bench.finish(rig.begin(action)).stage is Stage.UNKNOWN
    assert rig.host.stalls.current.action == action.id
    return rig.host.stalls.current


def watch(rig, each_frame=lambda: None):
    def look():
        each_frame()
        rig.bench.snapshots.read()
        return rig.host.stalls.current

    return rig.bench.until(look)


def test_only_the_named_event_hangs_and_its_stall_stays_listed(rig, caplog):
    rig.command("hang-event:DUSTY_LIBRARY")
    enter(rig, "Ambush", "SNEAK")
    take(rig, "abandon_run")
    enter(rig, "Library")
    assert rig.host.stalls.latest == ()
    stall = fail(rig, "BROWSE")
    assert (stall.cause, stall.event, stall.screen) == (NO_OPTION, "DUSTY_LIBRARY", "NEventRoom")
    assert rig.decision().actions == (Action(Kind.ABANDON_RUN),)
    assert "no option of the event can be chosen" in rig.bench.snapshots.obstacle
    assert f"stalled: {NO_OPTION}" in caplog.text
    assert ".: NEventRoom, visible" in caplog.text
    take(rig, "abandon_run")
    assert (rig.host.stalls.current, rig.host.stalls.latest) == (None, (stall,))


@pytest.mark.parametrize(
    ("scene", "action", "fault", "cause"),
    [
        ("map", "travel", "ignore", "unproven on map: the map is still up"),
        ("merchant", "proceed", "ignore", "unproven on merchant: the screen that was acted on is"),
        ("combat", "end_turn", "ignore", "unproven on combat: the game has not taken the action"),
        ("combat", "play_card", "hang", "unproven on combat: the game is still carrying out"),
        ("combat", "play_card", "throw", "action_failed on combat: the game's action threw"),
        ("shop", "proceed", "ignore", "unproven on shop: the goods have not closed"),
        ("saved", "abandon", "ignore", "unproven on menu: the dialog's Yes button is not there"),
    ],
)
def test_a_proof_names_its_condition(rig, caplog, scene, action, fault, cause):
    SCENES[scene](rig)
    rig.command(fault)
    assert fail(rig, action).cause.startswith(cause)
    assert f"stalled: {cause}" in caplog.text


def test_a_restore_that_hangs_names_its_step(assemblies, tmp_path):
    rig = BranchingRig(assemblies, tmp_path)
    SCENES["map"](rig)
    point = rig.checkpoint()
    rig.command("ignore")
    assert rig.restore(point).stage is Stage.UNKNOWN
    stall = rig.host.stalls.current
    assert stall.cause == "unproven on map: the game's task to leave the run has not ended"
    assert stall.detail.startswith("loading the save was not seen to finish")


def test_a_dropped_input_is_no_stall_once_the_game_offers_actions_again(rig):
    SCENES["merchant"](rig)
    rig.command("ignore")
    stall = fail(rig, "proceed")
    (button,) = (one for one in stall.nodes if one.type == "NProceedButton")
    assert (button.visible, button.enabled) == (True, True)
    rig.decision()
    assert (rig.host.stalls.current, rig.host.stalls.latest) == (None, (stall,))


def test_a_game_that_keeps_changing_names_the_field_and_stays_stalled(rig):
    SCENES["merchant"](rig)
    player = rig.player()

    def pay():
        rig.set(player, "Gold", rig.number(player.Gold + 1))

    stall = watch(rig, pay)
    assert stall.cause == "never_quiet on merchant: the game changes before the quiet window ends"
    assert stall.detail == "run.gold changed last"
    for _ in range(30):
        rig.bench.frames()
        assert watch(rig, pay) is stall
    rig.decision()
    assert rig.host.stalls.current is None


def test_a_clock_that_stands_still_is_named(rig):
    SCENES["merchant"](rig)
    rig.command("time-scale 0")
    rig.set(rig.player(), "Gold", rig.number(1))
    assert watch(rig).cause == "never_quiet on merchant: the game's clock stands still"


def test_time_in_which_nobody_looked_makes_no_stall(assemblies, tmp_path):
    rig = full_rig(assemblies, tmp_path, time_scale=1)
    SCENES["merchant"](rig)
    rig.command("passing-screen")
    rig.bench.until(lambda: not rig.bench.read().actions)
    rig.bench.frames(120)
    rig.bench.clock.advance(60)
    rig.decision()
    assert rig.host.stalls.latest == ()


def test_a_screen_that_offers_nothing_is_a_stall_but_a_persons_pause_is_none(rig):
    SCENES["pause"](rig)
    assert rig.host.stalls.latest == ()
    take(rig, "resume")
    rig.command("unknown-screen")
    stall = watch(rig)
    assert stall.cause == "nothing_offered on modal: the mod does not know the screen NMinigame"
    assert [one.enabled for one in stall.nodes if one.type == "NButton"] == [True, False, True]


def test_a_getter_that_keeps_a_screen_from_being_read_is_named(rig):
    SCENES["rest_site"](rig)
    rig.command("throwing RestSiteOption.OptionId")
    stall = watch(rig)
    assert stall.cause == "nothing_offered on rest_site: the screen cannot be read"
    assert "RestSiteOption.OptionId" in stall.detail


def test_no_name_of_a_card_or_a_player_is_in_a_path(rig):
    SCENES["bundles"](rig)
    screen = rig.singleton("Nodes.Screens.Overlays.NOverlayStack").Peek().__implementation__
    owner = screen.GetType().GetProperty("Owner").DeclaringType.GetProperty("Owner")
    for name, scene in (("Gordon", None), ("Seat76561198000000001", screen), ("JAB", screen)):
        node = rig.new("Nodes.CommonUi.NConfirmButton", name)
        screen.AddChild(node)
        owner.SetValue(node, scene)
    rig.command("ignore")
    paths = [one.path for one in fail(rig, "pick_bundle").nodes]
    assert "Confirm" in paths
    assert [x.partition("[")[0] for x in paths[-3:]] == ["NConfirmButton"] * 3


def test_the_list_of_nodes_is_bounded_and_keeps_the_buttons(rig):
    SCENES["sphere"](rig)
    rig.command("throwing CrystalSphereCell.IsHidden")
    stall = watch(rig)
    assert (len(stall.nodes), stall.nodes[0].path) == (80, ".")
    assert stall.nodes_left_out > 0
    assert "BigDivinationButton" in (one.path for one in stall.nodes)


@pytest.mark.own_process
def test_health_and_its_report_name_a_stall_at_once_and_only_while_it_lasts(tmp_path):
    options = replace(BRISK, faults="hang-event:DUSTY_LIBRARY", campaign="full")
    with (
        borrow(tmp_path, options, GAME_MOD_ACTION_TIMEOUT_MS="1500") as process,
        game_mod.connect(process.url, token=TOKEN) as game,
    ):
        state = game.start_run("ironclad")
        process.command("room Library")
        state = game.act(state, state.actions[0])
        with pytest.raises(game_mod.UnknownOutcomeError):
            game.act(state, state.actions[0])
        health, report = game.health(), process.gateway.send("GET", "/health/report")
        assert (health.status, health.stall.cause) == ("degraded", NO_OPTION)
        assert NO_OPTION.partition(": ")[2] in health.reasons[0]
        assert report["stall"] == report["stalls"][-1] == health.stall.model_dump(mode="json")
        assert health.failures[0].endswith(NO_OPTION.partition(": ")[2])
        game.abandon_run()
        after = game.health()
        assert (after.status, after.stall, after.stalls) == ("ready", None, health.stalls)
