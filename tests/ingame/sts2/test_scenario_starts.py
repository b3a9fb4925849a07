"""Scenarios in the binding, a frame at a time: what they set up, refuse and survive."""

import pytest

from game_mod.ingame.core.host import Action
from game_mod.ingame.core.operation import Reason, Stage
from game_mod.ingame.sts2 import members
from game_mod.ingame.sts2.on_demand import Sts2OnDemandReads
from game_mod.ingame.sts2.reader.access import Fields
from game_mod.ingame.sts2.scenarios import names
from game_mod.protocol import model
from game_mod.protocol.model import Kind
from game_mod.protocol.scenarios import MOST_CARDS, Scenario
from tests.ingame.sts2.test_checkpoints import restored, seen
from tests.support.branching import BranchingRig, forged
from tests.support.rig import Lacking
from tests.support.scenes import SCENES, as_the_demo_does, take

FIGHT = {"deck": ["JAB", "JAB+", "FALLING_PIANO"], "hp": 30, "encounter": "CELLAR_NEWT_NORMAL"}


@pytest.fixture
def boot(assemblies, tmp_path):
    return lambda **options: BranchingRig(assemblies, tmp_path, **options)


def begin(rig, character="IRONCLAD", **given):
    scenario = Scenario(character=character, **{"seed": "SET"} | given)
    return rig.begin(Action(Kind.START_SCENARIO, options={"scenario": scenario}))


def attempt(rig, **given):
    return rig.bench.finish(begin(rig, **given))


def start(rig, **given):
    receipt = attempt(rig, **given)
    assert receipt.stage is Stage.SETTLED, (receipt.cause, rig.host.failures.latest)
    assert rig.complaints() == []
    return receipt.snapshot


def entries(things):
    return [one.id.split(":")[1] + "+" * getattr(one, "upgraded", False) for one in things]


def ids_of(rig, kind):
    rig.decision()
    return [one.id for one in Sts2OnDemandReads(rig.game).titles() if one.kind == kind]


def test_the_run_has_exactly_what_was_asked_for_and_no_relic_does_its_pickup(boot):
    potions = ["HOT_SAUCE", "STARCH", "HOT_SAUCE", "INKWELL"]
    now = start(
        boot(campaign="rare"),
        character="silent",
        ascension=3,
        deck=["JAB", "jab+", "Crème Brûlée", "隕石", "big swing"],
        relics=["DRY_CORK", "Jack In The Box", "GIFT_BOX"],
        potions=potions,
        hp=12,
        gold=0,
        encounter="ATTIC_KING_BOSS",
    ).observation
    run = now.run
    assert (run.character, run.ascension, run.seed, run.room) == ("SILENT", 3, "SET", "boss")
    assert entries(run.deck) == ["JAB", "JAB+", "CREME_BRULEE", "METEORITE", "BIG_SWING"]
    assert entries(run.relics) == ["DRY_CORK", "JACK_IN_THE_BOX", "GIFT_BOX"]
    assert (entries(run.potions), run.hp, run.max_hp, run.gold) == (potions, 12, 60, 0)
    assert (entries(now.fight.enemies), now.fight.turn) == (["ATTIC_KING"], 1)
    assert sorted(entries(now.fight.hand)) == sorted(entries(run.deck))
    assert not [x for x in now.log if isinstance(x, model.ThingChange | model.NumberChange)]


@pytest.mark.parametrize(
    ("given", "health"),
    [({"hp": 500}, (500, 500)), ({"max_hp": 90}, (90, 90)), ({"hp": 5, "max_hp": 9}, (5, 9))],
)
def test_health(boot, given, health):
    run = start(boot(), **given).observation.run
    assert (run.hp, run.max_hp) == health


def test_with_only_a_character_it_is_the_ordinary_run_of_its_seed(boot):
    ordinary = seen(take(boot(seed="SET"), "start_run"))
    assert seen(start(boot())) == ordinary


def test_each_encounter_and_event_of_lookup_can_be_started_from_the_one_before(boot):
    rig = boot(campaign="rare")
    encounters, events = ids_of(rig, "encounter"), ids_of(rig, "event")
    assert (len(encounters), len(events)) == (14, 20)
    for id in encounters:
        now = start(rig, encounter=id).observation
        assert isinstance(now.screen, model.Combat)
        assert all(enemy.split("_")[-1] in id for enemy in entries(now.fight.enemies))
    for id in events:
        screen = start(rig, event=id).observation.screen
        assert screen.id == ("fake_merchant" if id == "FAKE_MERCHANT" else id)


@pytest.mark.parametrize(
    ("given", "screen"),
    [
        ({"room": "shop"}, "merchant"),
        ({"room": "treasure"}, "treasure"),
        ({"room": "rest_site"}, "rest_site"),
        ({"gain": "DUMBBELL"}, "rest_site"),
        ({"gain": "GIFT_BOX"}, "rewards"),
        ({"gain": "JACK_IN_THE_BOX"}, "new_cards"),
    ],
)
def test_other_rooms_and_a_pickup_are_played_on_to_the_map(boot, given, screen):
    rig = boot(campaign="rare")
    now = start(rig, **given).observation
    assert screen in (now.screen.type, getattr(now.screen, "id", None))
    assert entries(now.run.relics) == [given[key] for key in given if key == "gain"]
    assert restored(rig, rig.checkpoint()) == seen(rig.decision())
    while not isinstance(rig.decision().observation.screen, model.Map):
        rig.act(as_the_demo_does(rig.decision()))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"deck": ["JAB", "BIG SWNG"]}, 'no card "BIG SWNG". The nearest are BIG_SWING'),
        ({"deck": ["LINT+"]}, "The card LINT has no upgrade"),
        ({"deck": ["+"]}, 'no card ""'),
        ({"relics": ["blanket"]}, 'no relic "blanket". The nearest are OLD_BLANKET'),
        ({"potions": ["JAB"]}, 'no potion "JAB". That is the id of one of its cards'),
        ({"encounter": "ATTIC"}, "The nearest are ATTIC_KING_BOSS"),
        ({"event": "DUSTY_LIBRAY"}, "The nearest are DUSTY_LIBRARY"),
        ({"gain": "\x1b[2J\nzzzz"}, r'no relic "\x1b[2J zzzz". No name is near it'),
        ({"character": "WATCHER"}, "It has IRONCLAD, SILENT"),
    ],
)
def test_a_wrong_name_leaves_the_run_and_its_checkpoints_alone(boot, given, cause):
    rig = boot()
    before, point, inputs = start(rig, **FIGHT), rig.checkpoint(), rig.inputs()
    receipt = attempt(rig, **given)
    assert (receipt.stage, receipt.reason) == (Stage.REJECTED, Reason.DECLINED)
    assert cause in receipt.cause
    assert (rig.inputs(), seen(rig.decision()), rig.checkpoint()) == (inputs, seen(before), point)


def test_a_name_that_several_cards_have_means_the_characters_own(boot, monkeypatch):
    rig = boot()
    rig.decision()
    rows = names._Finder(rig.game, "")._rows("card")[:2]
    twins = [Fields(row, entry=f"STRIKE_{x}") for row, x in zip(rows, "AB", strict=True)]
    monkeypatch.setattr(names._Finder, "_rows", lambda *_: twins)
    monkeypatch.setattr(names._Finder, "_titles", lambda *_: ["strike"] * 2)
    assert names._Finder(rig.game, "B").find("card", "Strike").entry == "STRIKE_B"
    with pytest.raises(names.DeclinedError, match=r'called "Strike": STRIKE_A, STRIKE_B'):
        names._Finder(rig.game, "C").find("card", "Strike")


@pytest.mark.sweep
@pytest.mark.parametrize("scene", SCENES)
def test_it_starts_from_every_screen_of_a_run_and_from_the_menu(boot, scene):
    rig = boot()
    SCENES[scene](rig)
    inputs, receipt = rig.inputs(), attempt(rig, **FIGHT)
    if scene in ("question", "unlock", "timeline"):
        assert (receipt.reason, rig.inputs()) == (Reason.NOT_LEGAL, inputs)
    else:
        assert seen(receipt.snapshot) == seen(start(boot(), **FIGHT))


def test_a_fresh_profile_keeps_its_locks_and_its_tutorials_are_clicked_through(boot):
    rig = boot(profile="fresh")
    rig.play_until(model.MainMenu)
    assert attempt(rig, ascension=1).cause.endswith("ascension 0 at most for IRONCLAD")
    assert isinstance(start(rig, **FIGHT).observation.screen, model.Combat)
    assert isinstance(start(rig, gain="GIFT_BOX").observation.screen, model.Rewards)


def test_every_decision_up_to_the_second_room_is_restored_in_another_game(boot):
    rig, kept = boot(), []
    snapshot = start(rig, **FIGHT | {"hp": 70, "potions": ["STARCH"] * 4})
    while snapshot.observation.run.floor < 3:
        kept.append((rig.checkpoint(), seen(snapshot)))
        snapshot = rig.act(as_the_demo_does(snapshot))
    kinds = {(point.screen, point.version, bool(point.scenario)) for point, _ in kept}
    assert {("combat", 2, True), ("rewards", 2, True), ("map", 2, True)} < kinds
    later = next(point for point, _ in kept if point.floor == 2)
    assert (later.version, later.scenario) == (1, None)
    other = boot(seed="OTHER")
    for point, state in reversed(kept):
        assert restored(other, point) == state
        assert other.checkpoint().actions == point.actions
    assert other.checkpoint() == kept[0][0]


def test_a_checkpoint_whose_scenario_this_game_lacks_is_refused_before_the_load(boot):
    rig = boot()
    start(rig, **FIGHT)
    point, inputs = rig.checkpoint(), rig.inputs()
    scenario = point.scenario.model_dump() | {"deck": ["NO_SUCH_CARD"]}
    receipt = rig.restore(forged(point, scenario=scenario))
    assert (receipt.reason, rig.inputs()) == (Reason.DECLINED, inputs)


def test_save_and_quit_keeps_what_was_set_up(boot):
    rig = boot()
    before = start(rig, deck=["JAB+"], gold=7).observation.run
    rig.act(Action(Kind.SAVE_QUIT))
    assert rig.act(Action(Kind.CONTINUE_RUN)).observation.run == before


def test_the_largest_deck_is_dealt_over_many_frames_and_an_empty_one_is_allowed(boot):
    rig = boot()
    operation, most = begin(rig, deck=["DUCK"] * MOST_CARDS), 0
    while not operation.receipt.is_final:
        before = rig.input_count()
        rig.bench.frames()
        most = max(most, rig.input_count() - before)
    assert (len(operation.receipt.snapshot.observation.run.deck), most) == (MOST_CARDS, 8)
    assert start(rig, **FIGHT | {"deck": []}).observation.fight.hand == ()


@pytest.mark.parametrize("fault", ["ignore", "throw", "hang"])
def test_no_failed_command_is_taken_for_done_or_given_twice(boot, fault):
    given = {"gold": 5, "potions": ["STARCH"], "relics": ["DUMBBELL"], **FIGHT, "deck": ["JAB+"]}
    rig = boot()
    wanted, inputs = seen(start(rig, **given)), rig.inputs()
    unknown = 0
    for number in (n for n, one in enumerate(inputs, 1) if "remove_card" not in one):
        rig = boot(faults=f"{fault}@{number}")
        receipt = attempt(rig, **given)
        assert rig.inputs() == inputs[: len(rig.inputs())]
        unknown += receipt.stage is Stage.UNKNOWN
        assert receipt.stage is Stage.UNKNOWN or seen(receipt.snapshot) == wanted
    assert unknown >= 8


def test_a_command_that_throws_is_named_with_what_it_threw(boot):
    rig = boot(faults="throw@2")
    assert attempt(rig, gold=5).reason is Reason.HOST_FAULT
    thrown = "SetGold threw InvalidOperationException: A fault was switched on"
    assert thrown in rig.host.failures.latest[-1]


def test_a_cancel_stops_it_between_its_steps(boot):
    rig = boot()
    operation = begin(rig, **FIGHT)
    operation.must_stop = True
    assert rig.bench.finish(operation).reason is Reason.STOPPED
    assert rig.inputs() == ["start_run IRONCLAD SET"]


def test_a_missing_member_costs_only_the_scenarios_that_need_it(boot):
    rig = boot(game=Lacking(members.PlayerCmd.SetGold))
    receipt = attempt(rig, gold=5)
    assert (receipt.reason, rig.inputs()) == (Reason.LACKING, [])
    assert receipt.cause == members.PlayerCmd.SetGold.key
    assert isinstance(start(rig, **FIGHT).observation.screen, model.Combat)
