"""Checkpoints in the binding, a frame at a time: every screen, every fault, and what they cost."""

import pytest

from game_mod.ingame.core.host import Action, DeclinedError
from game_mod.ingame.core.operation import Reason, Stage
from game_mod.ingame.sts2 import members
from game_mod.ingame.sts2.checkpoints import trail
from game_mod.ingame.sts2.report import find_unsupported
from game_mod.protocol import model, projection
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.model import Kind
from tests.stress import size
from tests.support.branching import BranchingRig, forged, of_two_players, with_save
from tests.support.rig import Lacking
from tests.support.scenes import SCENES, as_the_demo_does, commanded, enter, on_the_map, take, until

_OUTSIDE_A_RUN = ("menu", "saved", "question", "victory", "game_over", "unlock", "timeline")
# A person opened the unknown screens, so no action of ours leads to them.
_NO_CHECKPOINT = dict.fromkeys(_OUTSIDE_A_RUN, "no_run") | dict.fromkeys(
    ("tutorial", "pause", "unknown", "one_button", "persons_map"), "checkpoint_unavailable"
)
_NO_RESTORE = ("question", "unlock", "timeline")


@pytest.fixture
def boot(assemblies, tmp_path):
    """Each call starts the game anew, and ends the one before."""
    return lambda **options: BranchingRig(assemblies, tmp_path, **options)


@pytest.fixture(scope="module")
def kept(assemblies, tmp_path_factory):
    """A checkpoint three actions into a fight, and what the game showed there."""
    rig = BranchingRig(assemblies, tmp_path_factory.mktemp("kept"), seed="KEPT")
    snapshot = enter(rig, "Monster", "play_card", "end_turn", "play_card")
    return rig.checkpoint(), seen(snapshot)


def seen(snapshot):
    """All but the log, which a load does not have, and the count of selections since the start."""
    whole = snapshot.observation.model_dump(exclude={"log"})
    if whole["screen"]["type"] == "selection":
        del whole["screen"]["id"]
    return whole, snapshot.actions


def restored(rig, point):
    receipt = rig.restore(point)
    assert receipt.stage is Stage.SETTLED, (receipt.reason, rig.host.failures.latest)
    return seen(receipt.snapshot)


def refusal(rig):
    with pytest.raises(ProblemError) as caught:
        rig.checkpoint()
    return caught.value.problem.code


def play_on(rig, count):
    snapshots = [rig.decision()]
    while len(snapshots) <= count and not isinstance(
        snapshots[-1].observation.screen, model.Ending
    ):
        actions = snapshots[-1].actions
        presses = [one for one in actions if one.kind == Kind.PRESS]
        snapshots.append(rig.act(presses[0] if presses else as_the_demo_does(snapshots[-1])))
    return [seen(one) for one in snapshots]


@pytest.mark.sized
@pytest.mark.sweep
@pytest.mark.parametrize("scene", SCENES)
def test_each_screen_is_restored_in_a_fresh_game_and_plays_on_alike(boot, kept, scene):
    SCENES[scene](rig := boot())
    if scene in _NO_CHECKPOINT:
        assert refusal(rig) == _NO_CHECKPOINT[scene]
    else:
        # That scene changes the act behind the game's back, so its map is not the saved one.
        count = 1 if scene == "open_chest" else size(2, 12)
        point, original = rig.checkpoint(), play_on(rig, count)
        rig = boot()
        assert restored(rig, point) == original[0]
        assert play_on(rig, count) == original
        assert restored(rig, point) == original[0]

    # A restore also leads away from that screen.
    inputs = rig.input_count()
    if scene in _NO_RESTORE:
        assert (rig.restore(kept[0]).reason, rig.input_count()) == (Reason.NOT_LEGAL, inputs)
    else:
        assert restored(rig, kept[0]) == kept[1]
    assert rig.complaints() == []


def test_a_restored_game_gives_checkpoints_of_its_own(boot, kept):
    restored(rig := boot(), kept[0])
    assert rig.checkpoint().actions == kept[0].actions
    later, point = seen(take(rig, "end_turn")), rig.checkpoint()
    assert len(point.actions) == len(kept[0].actions) + 1
    assert restored(boot(), point) == later


def test_cards_keep_their_ids_although_a_load_would_close_the_gap_of_a_removed_one(boot):
    rig = boot()
    enter(rig, "Shop", "open_shop", "REMOVAL", "pick_card")
    until(rig, lambda now: isinstance(now.screen, model.Map))
    snapshot = take(rig, "travel")
    ids = {card.id for card in snapshot.observation.run.deck}
    assert any(id.endswith(":2") and f"{id[:-1]}1" not in ids for id in ids)
    point = rig.checkpoint()
    assert restored(boot(), point) == seen(snapshot)


def test_tutorials_are_no_part_of_a_checkpoint(boot, kept):
    on_the_map(rig := boot())
    rig.command("tutorial")
    assert projection.is_tutorial(take(rig, "travel").observation)
    snapshot, point = take(rig, "proceed"), rig.checkpoint()
    assert point.actions == ()
    assert restored(boot(), point) == seen(snapshot)


@pytest.mark.parametrize("cover", ["pause", "person-deck", "person-card"])
def test_a_restore_closes_what_a_person_opens_meanwhile(boot, kept, cover):
    point, expected = kept
    enter(rig := boot(), "Monster")
    first, operation = rig.input_count(), rig.begin_restore(point)
    # Leaving the run and loading take three inputs. The fourth is the first card.
    rig.bench.until(lambda: rig.input_count() == first + 4)
    rig.command(cover)
    receipt = rig.bench.finish(operation)
    assert (receipt.stage, seen(receipt.snapshot)) == (Stage.SETTLED, expected)


def test_after_a_persons_move_there_is_no_checkpoint_until_the_next_save(boot):
    enter(rig := boot(), "Monster")
    commanded(rig, "pause")
    take(rig, "resume")
    assert rig.checkpoint().actions == ()
    commanded(rig, "potion")
    assert refusal(rig) == "checkpoint_unavailable"
    take(rig, "play_card")
    assert refusal(rig) == "checkpoint_unavailable"
    snapshot, point = until(rig, lambda now: now.screen.type == "rewards"), rig.checkpoint()
    assert restored(boot(), point) == seen(snapshot)


def test_an_unknown_outcome_and_too_many_actions_leave_no_checkpoint(boot, monkeypatch):
    enter(rig := boot(), "Monster")
    rig.command("ignore")
    assert rig.bench.finish(rig.begin(Action(Kind.END_TURN))).stage is Stage.UNKNOWN
    assert refusal(rig) == "checkpoint_unavailable"

    monkeypatch.setattr(trail, "MOST_ACTIONS", 2)
    enter(rig := boot(), "Monster", "play_card", "end_turn")
    assert len(rig.checkpoint().actions) == 2
    take(rig, "play_card")
    assert refusal(rig) == "checkpoint_unavailable"


def test_a_save_that_this_game_cannot_play_alone_leaves_the_run_untouched(boot, kept):
    point, rig = kept[0], boot()
    before, inputs = seen(enter(rig, "Monster", "play_card")), rig.inputs()
    for foreign in (
        of_two_players(point),
        with_save(point, dict.clear),
        with_save(point, lambda save: save.update(IsFull=False)),
        forged(point, game_version="v0.1"),
    ):
        receipt = rig.restore(foreign)
        assert (receipt.stage, receipt.reason) == (Stage.REJECTED, Reason.DECLINED)
    assert (seen(rig.decision()), rig.inputs()) == (before, inputs)
    assert len(rig.checkpoint().actions) == 1


def test_a_run_with_another_player_gives_and_takes_no_checkpoint(boot, kept):
    enter(rig := boot(), "Monster")
    rig.command("multiplayer")
    now = rig.bench.until(lambda: (now := rig.bench.read()).observation.run.multiplayer and now)
    with pytest.raises(ProblemError, match="multiplayer_unsupported"):
        rig.port.way_to(now)
    inputs, restore = rig.inputs(), Action(Kind.RESTORE, options={"checkpoint": kept[0]})
    rig.bench.frames(60)
    receipt = rig.bench.finish(rig.bench.submit(restore, rig.bench.read()))
    assert (receipt.reason, rig.inputs()) == (Reason.NOT_LEGAL, inputs)


def test_a_restore_that_goes_astray_stops_there_and_names_the_step(boot, kept):
    point, rig = kept[0], boot()
    first, second, third = (one.model_dump() for one in point.actions)
    cases = {
        "loading the save led to another state": ({"digest": "0" * 32}, 0),
        "loading the save gave other cards": ({"ids": point.ids[1:]}, 0),
        "action 2 of 3, 'end_turn', led to another state": (
            {"actions": [first, second | {"digest": "0" * 32}, third]},
            2,
        ),
        "action 2 of 3, 'rest', is not on offer": (
            {"actions": [first, second | {"action": "rest"}, third]},
            1,
        ),
    }
    for cause, (changes, taken) in cases.items():
        receipt = rig.restore(forged(point, **changes))
        assert (receipt.stage, receipt.reason) == (Stage.UNKNOWN, Reason.ASTRAY)
        assert cause in rig.host.failures.latest[-1]
        assert rig.inputs()[::-1].index("load_run") == taken
        assert refusal(rig) == "checkpoint_unavailable"
    assert restored(rig, point) == kept[1]


@pytest.mark.parametrize("how", ["cancel", "release"])
def test_a_restore_takes_no_further_step_once_it_is_cancelled_or_loses_its_lease(boot, kept, how):
    rig = boot()
    operation, ledger = rig.begin_restore(kept[0]), rig.bench.ledger
    rig.bench.until(lambda: rig.inputs() and rig.inputs()[-1].startswith("play_card"))
    inputs = rig.inputs()
    assert ledger.release() if how == "release" else not ledger.cancel(operation)
    receipt = rig.bench.finish(operation)
    assert (receipt.stage, receipt.reason, rig.inputs()) == (Stage.UNKNOWN, Reason.STOPPED, inputs)


@pytest.mark.sized
@pytest.mark.sweep
@pytest.mark.parametrize("fault", ["ignore", "hang", "throw", "tutorial", "person"])
def test_a_fault_at_any_input_of_a_restore_is_told_truly_and_can_be_mended(boot, kept, fault):
    point, expected = kept
    enter(rig := boot(), "Monster")
    first = rig.input_count() + 1
    restored(rig, point)
    places, stages = range(first, rig.input_count() + 1), set()
    assert len(places) == 3 + len(point.actions)
    for place in places[:: size(2, 1)]:
        enter(rig := boot(faults=f"{fault}@{place}"), "Monster")
        receipt = rig.restore(point)
        stages.add(receipt.stage)
        if receipt.stage is Stage.SETTLED:
            assert seen(receipt.snapshot) == expected, place
            continue
        rig.command("thaw")
        while rig.restore(point).reason is Reason.NOT_LEGAL:
            # The game has stalled, so only a way out is on offer.
            rig.act(rig.decision().actions[0])
        assert seen(rig.decision()) == expected, place
    assert stages - {Stage.SETTLED} == (set() if fault == "tutorial" else {Stage.UNKNOWN})


@pytest.mark.sized
@pytest.mark.sweep
def test_the_cost_of_a_restore_does_not_grow_with_the_run(boot):
    """The first decision of a fight is restored with the same inputs, early or late in a run."""
    rig, points, costs = boot(), [], []
    for floor in (1, size(8, 30)):
        until(rig, lambda now, floor=floor: now.screen.type == "map" and now.run.floor >= floor)
        rig.command("room Monster")
        take(rig, "travel")
        points.append(rig.checkpoint())
    for point in points:
        (rig := boot()).decision()
        pumps, calls = rig.bench.pumps, rig.game.calls
        restored(rig, point)
        costs.append((rig.inputs(), rig.game.calls - calls, rig.bench.pumps - pumps))
    (*early, early_frames), (*late, late_frames) = costs
    assert early == late
    assert early[0] == ["set_up_saved_run", "load_run"]
    assert late_frames < 1.5 * early_frames
    assert len(points[1].model_dump_json()) < 1.2 * len(points[0].model_dump_json())


def test_ordinary_play_computes_no_digest(boot, monkeypatch):
    digests = []
    monkeypatch.setattr(projection, "digest", lambda *given: digests.append(given))
    until(boot(), lambda now: now.run and now.run.floor == 3)
    assert digests == []


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("member", "route"),
    [
        (members.SaveManager.Saved, "checkpoint"),
        (members.NGame.LoadRun, "restore"),
        (members.SaveManager.GetProfileScopedPath, "checkpoint"),
        (members.SaveManager.FromJson, "restore"),
        (members.RunState.FromSerializable, "restore"),
        (members.NGame.ReturnToMainMenu, "restore"),
        (members.RunManager.SetUpSavedSingleplayer, "restore"),
        (members.NGame.ReactionContainer, "restore"),
        (members.NetSingleplayerGameService.new, "restore"),
        (members.SerializableRun.PreFinishedRoom, "restore"),
    ],
)
def test_a_missing_member_costs_only_its_route(boot, kept, member, route):
    enter(rig := boot(game=Lacking(member)), "Monster", "play_card")
    # Co-op finds its saves by the same path, and will not start without knowing of them.
    finds_saves = member is members.SaveManager.GetProfileScopedPath
    coop = {"coop/host", "coop/join", "coop/rejoin"} if finds_saves else set()
    # A scenario leaves the run as a restore does.
    scenario = {"scenario"} if member is members.NGame.ReturnToMainMenu else set()
    assert set(find_unsupported(rig.game)) == {route, *coop, *scenario}
    if route == "checkpoint":
        with pytest.raises(DeclinedError):
            rig.checkpoint()
    else:
        assert len(rig.checkpoint().actions) == 1
    inputs = rig.inputs()
    if route == "restore":
        refused = rig.restore(kept[0])
        assert (refused.reason, rig.inputs()) == (Reason.LACKING, inputs)
        assert member.key in refused.cause
    else:
        assert restored(rig, kept[0]) == kept[1]
