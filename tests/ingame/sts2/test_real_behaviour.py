"""What working mods guard against in the real game. The simulator does it, and the mod copes."""

import pytest

from game_mod.ingame.core.host import Action
from game_mod.ingame.core.operation import Reason, Stage
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.query import TYPE_NAME, fields
from game_mod.ingame.sts2.screens.base import CURRENT_SCREEN
from game_mod.protocol import model
from game_mod.protocol.model import Kind, RunSetup
from tests.support import scenes
from tests.support.rig import GameRig, Lacking
from tests.support.scenes import SCENES, commanded, enter, full_rig, on_the_map, take, until


@pytest.fixture
def make(assemblies, tmp_path):
    """Each game that it makes must end with no dropped input, no error and no failed read."""
    rigs = []

    def make(**options):
        rigs.append(full_rig(assemblies, tmp_path, **options))
        return rigs[-1]

    yield make
    assert (rigs[-1].complaints(), rigs[-1].host.failures.latest) == ([], ())


@pytest.fixture
def rig(make):
    return make()


def ids(snapshot):
    return [action.id for action in snapshot.actions if action.kind not in model.ON_REQUEST]


def play(rig, entry):
    while not any(f"card:{entry}" in id for id in ids(rig.decision())):
        take(rig, "end_turn")
    return take(rig, f"play_card/card:{entry}")


# Guards. Each story is played with the member that it needs, and then without.


def picks_a_card_at_once(rig):
    SCENES["choose_a_card"](rig)
    assert len(take(rig, "pick_card").observation.fight.hand) == 6


def picks_a_reward_at_once(rig):
    deck = SCENES["card_reward"](rig).observation.run.deck
    assert len(take(rig, "pick_card").observation.run.deck) == len(deck) + 1


def takes_a_chests_relic_at_once(rig):
    (offer,) = SCENES["chest_relics"](rig).observation.screen.offers
    assert take(rig, "pick_relic").observation.run.relics[-1].name == offer.name


def travels_at_once(rig):
    until(rig, lambda seen: seen.fight)


def rests_at_once(rig):
    enter(rig, "RestSite", "heal")


def answers_two_prompts_in_a_row(rig):
    enter(rig, "Monster", cards=["SPRING_CLEAN"])
    first = play(rig, "SPRING_CLEAN").observation.screen
    second = take(rig, "pick_card").observation.screen
    assert (first.prompt, second.prompt) == ("Discard a card.", "Exhaust a card.")
    assert first.id != second.id
    assert len(take(rig, "pick_card").observation.fight.exhaust) == 1


def reads_an_events_numbers(rig):
    screen = enter(rig, "Tollbooth").observation.screen
    toll = 500 - take(rig, "PAY").observation.run.gold
    assert f'"{toll} gold,"' in screen.text
    assert screen.options[0].text == f"Pay {toll} gold. Heal 12 HP."


def reads_a_cards_numbers(rig):
    hand = enter(rig, "Monster", relics=["KETTLEBELL"]).observation.fight.hand
    assert {card.text for card in hand if card.name == "Jab"} == {"Deal 8 damage."}


def reads_a_power_that_counts(rig):
    enter(rig, "Elite", cards=["METRONOME"])
    assert play(rig, "METRONOME").observation.fight.powers[-1].amount == 0
    assert take(rig, "play_card").observation.fight.powers[-1].amount == 1


def sits_through_the_summary(rig):
    scenes.game_over(rig)
    began = rig.bench.clock()
    take(rig, "proceed")
    assert rig.bench.clock() - began > 30
    assert rig.inputs().count("click ContinueButton") == 1


def gazes_into_the_sphere(rig):
    screen = SCENES["sphere"](rig).observation.screen
    assert (screen.tries, screen.tool, len(screen.options) // 2 in (99, 121)) == (3, "big", True)
    screen = take(rig, "small").observation.screen
    assert (screen.tries, screen.tool) == (2, "small")
    take(rig, "choose")
    assert isinstance(take(rig, "choose").observation.screen, model.Rewards)
    assert ids(take(rig, "proceed")) == ["proceed"]
    assert isinstance(take(rig, "proceed").observation.screen, model.Map)


def fights_in_an_event_that_goes_on(rig):
    scenes.on_the_map(rig)
    rig.set(rig.singleton("Runs.RunManager").DebugOnlyGetState(), "CurrentActIndex", rig.number(1))
    assert enter(rig, "Sparring", "STEP_IN").observation.screen == model.Combat()
    assert until(rig, lambda seen: not seen.fight).observation.screen.id == "SPARRING_MATCH"


def leaves_empty_rewards(rig):
    assert ids(SCENES["empty_rewards"](rig)) == ["proceed"]
    assert isinstance(take(rig, "proceed").observation.screen, model.Map)


def closes_a_tutorial_without_buttons(rig):
    assert enter(rig, "RestSite").observation.screen.id == "NRestSiteFtue"
    assert isinstance(take(rig, "proceed").observation.screen, model.RestSite)


def waits_out_a_chained_effect(rig):
    enter(rig, "Elite")
    settled = play(rig, "ECHO_JAB").observation
    rig.bench.frames(100)
    assert rig.decision().observation == settled


def starts_what_the_seed_box_would(rig):
    assert take(rig, "start_run").observation.run.seed == "DEM0-1"


SLOW, FRESH = {"time_scale": 1, "animation_ms": 166}, {"profile": "fresh"}
GUARDS = [
    (picks_a_card_at_once, sts2.NChooseACardSelectionScreen._openedTicks, {}),
    (picks_a_reward_at_once, sts2.NCardHolder._isClickable, SLOW),
    (takes_a_chests_relic_at_once, sts2.NTreasureRoomRelicCollection._openedTicks, {}),
    (takes_a_chests_relic_at_once, sts2.Control.MouseFilter, SLOW),
    (travels_at_once, sts2.SaveManager.SeenFtue, FRESH | SLOW),
    (travels_at_once, sts2.NMapScreen._isInputDisabled, SLOW),
    (rests_at_once, sts2.NTransition.InTransition, SLOW),
    (answers_two_prompts_in_a_row, sts2.NPlayerHand._selectionCompletionSource, {}),
    (reads_an_events_numbers, sts2.DynamicVarSet.AddTo, {}),
    (reads_a_cards_numbers, sts2.CardModel.UpdateDynamicVarPreview, {}),
    (reads_a_power_that_counts, sts2.PowerModel.DisplayAmount, {}),
    (sits_through_the_summary, sts2.NGameOverScreen._isAnimatingSummary, SLOW),
    (gazes_into_the_sphere, sts2.CrystalSphereMinigame.IsFinished, SLOW),
    (fights_in_an_event_that_goes_on, sts2.NEventRoom.EmbeddedCombatRoom, {}),
    (leaves_empty_rewards, sts2.NRewardsScreen.TryEnableProceedButton, {}),
    (closes_a_tutorial_without_buttons, sts2.Tutorial.CloseFtue, FRESH),
    (starts_what_the_seed_box_would, sts2.SeedHelper.CanonicalizeSeed, {"seed": "demo-i"}),
]


@pytest.mark.sweep
@pytest.mark.parametrize(("story", "member", "options"), GUARDS)
def test_a_guard_is_needed_and_is_enough(make, story, member, options):
    with pytest.raises((AssertionError, StopIteration)):
        story(make(game=Lacking(member), **options))
    story(make(**options))


def test_six_frames_are_too_few_at_240_a_second(make):
    with pytest.raises(AssertionError):
        waits_out_a_chained_effect(make(counted_fps=240, limits={"quiet_time": 0}, **SLOW))
    waits_out_a_chained_effect(make(counted_fps=240, **SLOW))


def test_a_faster_game_settles_in_fewer_frames(make):
    def frames_for_a_card(time_scale):
        enter(rig := make(time_scale=time_scale, animation_ms=0), "Elite")
        action, pumps = Action(Kind.PLAY_CARD, "card:DUCK:1"), rig.bench.pumps
        rig.act(action)
        return rig.bench.pumps - pumps

    assert frames_for_a_card(1) - frames_for_a_card(20) == 12 - 6


# Screens


@pytest.mark.parametrize("scene", ["chest_relics", "open_chest"])
def test_giving_up_a_chests_relic_is_called_skip(rig, scene):
    assert [id.partition("/")[0] for id in ids(SCENES[scene](rig))] == ["pick_relic", "skip"]
    after = take(rig, "skip").observation
    assert (type(after.screen), after.run.relics) == (model.Map, ())


def test_an_empty_chest_is_left(rig):
    assert ids(enter(rig, "EmptyChest", "open_chest")) == ["proceed"]
    assert isinstance(take(rig, "proceed").observation.screen, model.Map)


def test_a_card_rewards_alternatives_are_told_apart_and_skip_is_not_the_first(rig):
    before = scenes.card_reward(rig)
    assert ids(before)[3:] == ["skip", "choose/reroll", "choose/sacrifice"]
    assert [one.name for one in before.observation.screen.alternatives] == ["Reroll", "Sacrifice"]
    take(rig, "skip")
    assert rig.inputs()[-1] == "click Skip"
    take(rig, "CardReward")
    rerolled = take(rig, "reroll")
    assert rerolled.observation.screen.offers != before.observation.screen.offers
    assert ids(rerolled)[3:] == ["skip", "choose/sacrifice"]
    assert take(rig, "sacrifice").observation.run.max_hp == before.observation.run.max_hp + 2


def test_a_reward_that_cannot_be_skipped_and_a_relic_that_opens_rewards_when_claimed(rig):
    assert "skip" not in ids(enter(rig, "Aunt", "THANK_HER", "CardReward"))
    take(rig, "pick_card")
    assert len(take(rig, "RelicReward").observation.screen.options) == 2
    assert take(rig, "proceed").observation.screen.options == ()


def test_a_relic_that_opens_rewards_when_bought_and_an_entry_that_we_do_not_know(make):
    for number in range(60):
        shop = enter(rig := make(seed=f"{number}S{number}"), "Shop", "open_shop")
        if "buy/item:GIFT_BOX:1" in ids(shop):
            break
    assert [one.id for one in shop.observation.screen.unknown] == ["item:MerchantRaffleEntry:1"]
    assert [id for id in ids(shop) if "REMOVAL" in id or "Raffle" in id] == ["buy/item:REMOVAL:1"]
    assert isinstance(take(rig, "GIFT_BOX").observation.screen, model.Rewards)
    assert isinstance(take(rig, "proceed").observation.screen, model.Shop)


def test_a_grid_that_an_event_holds_itself(rig):
    assert enter(rig, "Tailor", "MEND_ONE").observation.screen.source == "enchant"
    assert take(rig, "pick_card").observation.run.deck[0].upgraded


def test_the_logo_and_the_maps_room_offer_nothing_while_they_pass(make):
    rig = make(**SLOW)
    rig.bench.frames(20)
    assert rig.bench.read().observation.screen == model.Loading()
    assert rig.host._answer["current"] == "NLogoAnimation"
    enter(rig, "Monster")
    rig.call(rig.singleton("Nodes.NGame"), "Enter", rig.new("Nodes.Rooms.NMapRoom"))
    rig.bench.frames(60)
    assert (rig.bench.read().observation.screen.id, rig.bench.read().actions) == (
        "between_acts",
        (),
    )


def test_an_ending_is_told_with_or_without_a_history(make):
    told = set()
    for number in range(6):
        scenes.victory(rig := make(seed=f"S{number}"))
        won = take(rig, "confirm_victory").observation.screen.won
        told.add((won, rig.singleton("Runs.RunManager").History is None))
    assert told == {(True, True), (True, False)}


def test_a_screen_that_we_do_not_know_is_played_by_its_buttons_on_request(rig):
    wheel = SCENES["unknown_room"](rig)
    assert (ids(wheel), wheel.observation.screen.name) == ([], "NMinigame")
    assert [(one.id, one.name) for one in wheel.observation.screen.buttons] == [
        ("button:Spin:1", "Spin the wheel"),
        ("button:Rules:1", "Rules"),
    ]
    assert "On request there is: abandon_run, press" in rig.bench.snapshots.obstacle
    take(rig, "press/button:Spin:1")
    assert isinstance(take(rig, "press/button:Collect:1").observation.screen, model.Map)
    assert rig.bench.snapshots.obstacle == ""


# Fights


def test_a_pet_without_a_health_bar_shows_no_health(rig):
    enter(rig, "Elite", cards=["BEFRIEND_A_MOTH"])
    (pet,) = play(rig, "BEFRIEND_A_MOTH").observation.fight.pets
    assert (pet.name, pet.hp, pet.max_hp) == ("Tame Moth", None, None)


def test_an_icon_after_a_number_is_its_unit(rig):
    deck = enter(rig, "Shop", cards=["SECOND_BREAKFAST"]).observation.run.deck
    assert deck[-1].text.startswith("Recover 2 energy.")


@pytest.mark.parametrize(
    ("entry", "is_usable"),
    [
        ("SHARED_FLASK", True),
        ("FRIENDS_TONIC", False),
        ("ROUND_OF_TEA", True),
        ("BONE_BROTH", True),
        ("PLAIN_WATER", True),
    ],
)
def test_a_potion_is_offered_if_the_game_would_take_it(rig, entry, is_usable):
    assert (
        any("use_potion" in id for id in ids(enter(rig, "Monster", potions=[entry]))) == is_usable
    )
    assert take(rig, "_potion").observation.run.potions == ()


def test_an_enemy_that_will_come_back_stays_in_sight(make):
    for number in range(40):
        fight = enter(rig := make(seed=f"S{number}"), "Elite").observation.fight
        if weeds := [enemy for enemy in fight.enemies if enemy.name == "Stubborn Weed"]:
            break
    rig.give(rig.potion("HOT_SAUCE"))
    rig.give(rig.potion("HOT_SAUCE"))
    while not rig.decision().observation.fight.fallen:
        fight = take(rig, f"/{weeds[0].id}").observation.fight
    assert [enemy.id for enemy in fight.fallen] == [weeds[0].id]
    assert weeds[0].id in [enemy.id for enemy in take(rig, "end_turn").observation.fight.enemies]


# Starting


def start(rig, character="IRONCLAD", **setup):
    return rig.bench.finish(
        rig.begin(Action(Kind.START_RUN, character, options={"setup": RunSetup(**setup)}))
    )


def test_a_seed_opens_in_the_act_that_the_games_own_lobby_gives_it(make):
    rig, acts = make(seed=None), set()
    for _ in range(6):
        lobbys = until(rig, lambda seen: seen.run).observation.run
        take(rig, "abandon_run")
        ours = start(rig, seed=lobbys.seed.lower().replace("1", "i")).snapshot.observation.run
        assert (ours.seed, ours.act_id) == (lobbys.seed, lobbys.act_id)
        acts.add((ours.act_id, ours.act_name))
        take(rig, "abandon_run")
    assert acts == {("CELLAR", "Cellar"), ("GARDEN", "Garden")}


def test_acts_can_be_named_and_a_seed_taken_verbatim(rig):
    for act in ("CELLAR", "GARDEN"):
        assert start(rig, seed="A", acts=(act,)).snapshot.observation.run.act_id == act
        take(rig, "abandon_run")
    assert start(rig, seed="A", acts=("MOON",)).reason is Reason.DECLINED
    run = start(rig, seed="demo", verbatim=True).snapshot.observation.run
    assert (run.seed, run.act_id) == ("demo", "CELLAR")


def test_a_start_that_does_not_get_its_ascension_is_not_called_done(assemblies, tmp_path):
    rig = GameRig(assemblies, tmp_path, None, profile="fresh", tutorials=False)
    take(rig, "choose/yes")
    assert start(rig, ascension=3).reason is Reason.DECLINED
    # If the unlocks cannot be read, only the run that the game starts can tell.
    rig.command("throwing CharacterStats.MaxAscension")
    rig.bench.frames(60)
    assert start(rig, ascension=3).reason is Reason.HOST_FAULT


def test_a_fresh_profile_unlocks_through_the_timeline(make):
    rig = make(**FRESH, **SLOW)
    assert rig.decision().observation.screen.id == "NVerticalPopup"
    menu = take(rig, "choose/yes")
    assert (ids(menu), menu.observation.screen.ascensions) == (
        ["start_run/IRONCLAD"],
        {"IRONCLAD": 0},
    )
    rig.command("time-scale 20")
    snapshot, notices = scenes.after_the_summary(rig), []
    while isinstance(screen := snapshot.observation.screen, model.Event):
        notices.append((screen.id, *ids(snapshot)))
        snapshot = rig.act(snapshot.actions[0])
    assert notices == [
        ("timeline_tutorial", "proceed"),
        ("timeline", "choose/epoch:SILENT1_EPOCH"),
        ("epoch", "proceed"),
        ("unlock", "proceed"),
        ("timeline", "proceed"),
    ]
    assert screen.characters == ("IRONCLAD", "SILENT")

    menu = scenes.after_the_summary(rig)
    assert (menu.observation.screen.has_unlocks, ids(menu)[0]) == (True, "choose/timeline")
    take(rig, "choose/timeline")
    menu = until(rig, lambda seen: isinstance(seen.screen, model.MainMenu)).observation.screen
    assert (menu.has_unlocks, len(menu.characters)) == (False, 3)


def test_an_epoch_without_a_slot_does_not_lead_a_bot_in_circles(make):
    on_the_map(rig := make(**FRESH))
    epoch = rig.singleton("Saves.SaveManager").Progress.Epochs[0]
    rig.set(epoch, "State", type(epoch.State).ObtainedNoSlot)
    menu = rig.act(Action(Kind.ABANDON_RUN))
    assert menu.observation.screen.has_unlocks is False
    assert ids(menu) == ["start_run/IRONCLAD", "choose/timeline"]


def test_the_merchants_tutorial_opens_the_shop(make):
    assert enter(rig := make(**FRESH), "Shop").observation.screen.id == "NMerchantFtue"
    assert isinstance(take(rig, "proceed").observation.screen, model.Shop)


def test_the_setting_turns_tutorials_off(make):
    scenes.rewards(rig := make(**FRESH, tutorials=False))
    assert rig.inputs()[1:3] == ["set_tutorials False", "start_run IRONCLAD SCENE"]
    assert "Ftue" not in rig.screens()


def test_whoever_acts_beneath_a_tutorial_breaks_the_fight(assemblies, tmp_path):
    """That is why nothing but the tutorial is offered while one is up."""
    rig = full_rig(assemblies, tmp_path, **FRESH)
    assert ids(enter(rig, "Monster")) == ["proceed"]
    ending = rig.call(rig.get(rig.singleton("Combat.CombatManager"), "Fight"), "EndTurn")
    assert "Another modal is open" in ending.Exception.Message


# Failures


def test_a_getter_that_throws_costs_its_field_and_is_reported(assemblies, tmp_path):
    rig = full_rig(assemblies, tmp_path)
    before = enter(rig, "Monster")
    rig.command("throwing Player.Gold,CardModel.IsUpgraded,Creature.Name")
    rig.bench.frames(40)
    after = rig.decision()
    run, fight = after.observation.run, after.observation.fight
    assert (run.gold, fight.hand[0].upgraded, fight.enemies[0].name) == (None, None, None)
    assert (run.hp, after.actions) == (before.observation.run.hp, before.actions)
    assert rig.host.failures.latest[0].startswith(
        "read_failed: InvalidOperationException in Player.Gold: "
        "This getter was switched to throw (on NCombatRoom, with 1 NCombatUi, 1 NPlayerHand, "
    )


def test_a_pause_in_the_middle_of_an_action_is_not_taken_for_its_end(assemblies, tmp_path):
    rig = full_rig(assemblies, tmp_path)
    enter(rig, "RestSite")
    rig.command("ignore")
    operation = rig.begin(Action(Kind.REST, "heal"))
    rig.command("pause")
    rig.command("unknown-screen")
    assert rig.bench.finish(operation).stage is Stage.UNKNOWN
    commanded(rig, "close-screen")
    assert isinstance(take(rig, "resume").observation.screen, model.RestSite)


# What a frame costs the engine


@pytest.mark.parametrize("scene", SCENES)
def test_a_watched_frame_asks_for_few_children_and_leaves_nothing_to_finalizers(rig, scene):
    SCENES[scene](rig)
    lookups, undisposed = rig.count("ChildLookups"), rig.count("Undisposed")
    rig.host.glance()
    assert rig.count("ChildLookups") - lookups <= 300
    assert rig.count("Undisposed") == undisposed


def test_a_unique_name_is_found_only_from_its_own_scene(rig):
    SCENES["chest"](rig)
    found = rig.game.reader(
        fields(
            from_the_room=CURRENT_SCREEN / sts2.Node.GetNodeOrNull("%Chest") / TYPE_NAME,
            from_above=sts2.NGame.Instance / sts2.Node.GetNodeOrNull("%Chest") / TYPE_NAME,
        )
    ).read()
    assert found == {"from_the_room": "NButton", "from_above": None}


@pytest.mark.parametrize(("scene", "action"), [("rest_site", "rest"), ("rewards", "proceed")])
@pytest.mark.parametrize("frames", [30, 600])
def test_a_screen_that_comes_up_after_a_dropped_click_proves_nothing(
    assemblies, tmp_path, scene, action, frames
):
    rig = full_rig(assemblies, tmp_path)
    snapshot = SCENES[scene](rig)
    rig.command("time-scale 1")
    rig.command("ignore")
    operation = rig.begin(next(one for one in snapshot.actions if one.kind == action))
    rig.bench.frames(frames)
    rig.command("unknown-screen")
    assert rig.bench.finish(operation).reason is Reason.DEADLINE
