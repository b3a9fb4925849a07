"""What a player learns by looking and hovering is in the model and in the text view."""

from typing import get_args

import pytest

from game_mod.ingame.core.host import Action
from game_mod.ingame.profiles.play.encode import to_state
from game_mod.ingame.sts2.on_demand import Sts2OnDemandReads
from game_mod.ingame.sts2.state import titles
from game_mod.protocol import model
from game_mod.protocol.model import Kind, RunSetup
from game_mod.protocol.text.things import counted
from game_mod.protocol.text.view import show_cards, show_observation
from tests.support.scenes import SCENES, enter, full_rig, on_the_map, rewards, take
from tests.support.still import CARD, changed

END_TURN = Action(Kind.END_TURN)


@pytest.fixture
def rig(assemblies, tmp_path):
    rig = full_rig(assemblies, tmp_path)
    yield rig
    assert rig.complaints() == []


def text(snapshot):
    return show_observation(snapshot.observation)


def labels(snapshot):
    return {action.id: action.label for action in to_state(snapshot, False).actions}


def enter_with_only(rig, *cards):
    on_the_map(rig)
    for card in list(rig.player().Deck.Cards):
        rig.call(rig.player().Deck, "Remove", card)
    return enter(rig, "Elite", cards=cards)


def test_a_cards_numbers_now_and_against_each_enemy(rig):
    enter_with_only(rig, "PUSH_UPS", "ROLLING_PIN", "FRYING_PAN", "BARREL_LID")
    take(rig, "PUSH_UPS")
    snapshot = take(rig, "ROLLING_PIN")
    fight = snapshot.observation.fight
    cards = {card.definition: card for card in fight.hand}
    dented, *others = (enemy.id for enemy in fight.enemies)
    assert cards["FRYING_PAN"].numbers == {"damage": 12, "block": 4}
    assert cards["FRYING_PAN"].against == {dented: {"damage": 14, "block": 4}} | dict.fromkeys(
        others, cards["FRYING_PAN"].numbers
    )
    assert cards["BARREL_LID"].against == {}
    assert fight.exhaust[0].keywords == ("exhaust",)
    assert len({*fight.hand, *fight.hand}) == 2
    assert f"(damage 14 against {dented})" in text(snapshot)
    assert "- Muscle 2: Each hit deals 2 damage on top.\n" in text(snapshot)
    assert text(snapshot).count("- Block: Stops damage") == 1
    # The card on the screen still shows its numbers without a target.
    pan = next(x for x in rig.player().PlayerCombatState.Hand.Cards if x.Title == "Frying Pan")
    assert str(next(iter(pan.DynamicVars.Values)).PreviewValue).startswith("12")


def test_a_powers_text_follows_its_amount_and_comes_without_a_tip_too(rig):
    enter_with_only(rig, "PUSH_UPS", "PUSH_UPS", "METRONOME")
    assert take(rig, "PUSH_UPS").observation.fight.powers[0].text.startswith("Each hit deals 2")
    take(rig, "PUSH_UPS")
    assert [power.text for power in take(rig, "METRONOME").observation.fight.powers] == [
        "Each hit deals 4 damage on top.",
        "Every fourth card hits all enemies for 6 damage.",
    ]


def test_costly_text_is_read_once_and_kept(rig):
    before = enter(rig, "Monster", relics=["DUMBBELL"], potions=["STARCH"]).observation
    costly = "CardModel.HoverTips,PowerModel.HoverTips,AbstractIntent.GetHoverTip,"
    rig.command(f"throwing {costly}RelicModel.HoverTipsExcludingRelic,PotionModel.ExtraHoverTips")
    rig.bench.frames(1)
    for _ in range(200):
        assert rig.decision().observation == before
    assert rig.host.failures.latest == ()
    assert take(rig, "end_turn").observation.fight.powers[0].text is None
    rig.command("throwing nothing")
    rig.bench.until(lambda: rig.decision().observation.fight.powers[0].text)


def test_an_events_option_says_what_it_gives_and_whether_it_kills(rig):
    hone, reach = enter(rig, "Grindstone").observation.screen.options
    assert hone.tips == (model.Tip(name="Lint", text="Unplayable."),)
    assert (hone.goods, hone.kills) == (None, False)
    assert (reach.goods.definition, reach.goods.rarity, reach.kills) == (
        "DUMBBELL",
        "common",
        False,
    )
    rig.set(rig.player().Creature, "CurrentHp", rig.number(10))
    snapshot = rig.decision()
    assert "Reach Under (kills you): Lose 10 HP. Gives Dumbbell. Start each" in text(snapshot)
    assert labels(snapshot)[f"choose/{reach.id}"] == "Reach Under (kills you)"
    assert take(rig, "REACH_UNDER").observation.run.hp == 0


def test_an_enchantment_and_an_affliction(rig):
    snapshot = enter(rig, "Grindstone", "HONE")
    assert snapshot.observation.run.deck[0].enchantment == model.Modifier(
        definition="HONED", name="Honed", text="This card deals 2 more damage.", amount=2
    )
    assert "Deck: Jab <Honed 2>, 3x Jab, " in text(snapshot)
    assert [(x.kind, x.name) for x in snapshot.observation.log] == [
        ("changed", "Jab"),
        ("gained", "Lint"),
    ]
    cards = show_cards(snapshot.observation)
    assert (
        "Deck (11):\n- Jab <Honed 2> [1]: Deal 8 damage.\n- 3x Jab [1]: Deal 6 damage.\n" in cards
    )
    assert "- Honed: This card deals 2 more damage.\n" in cards

    take(rig, "proceed")
    enter(rig, "Monster")
    card = next(iter(rig.player().PlayerCombatState.Hand.Cards))
    rule = rig.call(rig.get(card, "Rule"), "<Clone>$")
    rig.set(rule, "IsSmudged", True)
    rig.set(card, "Rule", rule)
    seen = rig.bench.until(lambda: (x := rig.decision().observation).fight.hand[0].affliction and x)
    assert seen.fight.hand[0].affliction.amount is None
    assert " <Smudged> [" in show_observation(seen)
    assert "Draw, in no order (6):" in show_cards(seen)


def test_cards_of_one_name_that_differ_look_different():
    cards = [
        CARD,
        CARD,
        changed(CARD, cost=0),
        changed(CARD, name="B"),
        changed(CARD, name="B", keywords=("retain",)),
    ]
    assert counted(cards) == "2x A [1], A [0], B (Text.), B (Text. (retain))"


def test_an_upgrade_is_shown_before_it_is_chosen_and_is_what_then_comes(rig):
    site = enter(rig, "RestSite")
    assert "- heal Heal: Heal 25 HP.\n" in text(site)
    grid = take(rig, "smith")
    offer = grid.observation.screen.offers[0]
    assert grid.observation.run.deck == site.observation.run.deck
    assert "Jab [1]: Deal 6 damage. Upgraded [1]: Deal 9 damage.\n" in text(grid)
    card = take(rig, offer.id).observation.run.deck[0]
    assert offer.upgrade == model.Upgrade(
        **{x: getattr(card, x) for x in model.Upgrade.model_fields}
    )


def test_an_upgrade_in_the_hand(rig):
    enter_with_only(rig, "POLISH", "BARREL_LID", "JAB")
    offers = take(rig, "POLISH").observation.screen.offers
    assert {x.name: x.upgrade and x.upgrade.numbers for x in offers} == {
        "Barrel Lid": {"block": 13},
        "Jab+": None,
    }


def test_rewards_show_their_goods_what_was_skipped_and_what_proceed_leaves(rig):
    before = rewards(rig).observation
    gold, cards, potion = before.screen.options
    assert (cards.goods, cards.skipped) == (None, False)
    assert take(rig, "GoldReward").observation.run.gold == before.run.gold + gold.goods.amount
    assert f"{potion.name}: {potion.goods.text}" in text(rig.decision())
    assert take(rig, "PotionReward").observation.run.potions[0].text == potion.goods.text
    assert any(card.upgrade for card in take(rig, "CardReward").observation.screen.offers)
    skipped = take(rig, "skip")
    left = "Add a card to your deck (skipped)"
    assert labels(skipped) == {
        "claim_reward/reward:CardReward:1": f"Claim: {left}",
        "proceed": f"Proceed, leaving behind: {left}",
    } | {id: label for id, label in labels(skipped).items() if "_potion" in id}
    assert f"proceed leaves behind: {left}\n" in text(skipped)
    take(rig, "CardReward")
    assert labels(take(rig, "pick_card"))["proceed"] == "Proceed"


def test_the_boss_that_is_named_is_the_one_that_comes(rig):
    snapshot = on_the_map(rig)
    boss = snapshot.observation.run.boss
    assert f", boss {boss.name}\n" in text(snapshot)
    assert [enemy.name for enemy in enter(rig, "Boss").observation.fight.enemies] == [boss.name]


def test_what_the_ascension_does(rig):
    start = rig.decision().actions[0]
    rig.act(Action(start.kind, start.subject, options={"setup": RunSetup(seed="A", ascension=2)}))
    snapshot = on_the_map(rig)
    assert [tip.name for tip in snapshot.observation.run.ascension_effects] == [
        "Stair 1",
        "Stair 2",
    ]
    assert "- Stair 2: Enemies have 2 more HP in all.\n" in text(snapshot)


def test_an_orbs_numbers(rig):
    enter_with_only(rig, "STATIC_SOCKS")
    assert "orbs (Spark passive 1 evoke 0) in 3 slots" in text(take(rig, "STATIC_SOCKS"))


def test_an_intent_in_words(rig):
    enter(rig, "Monster")
    enemy = next(iter(rig.singleton("Combat.CombatManager").DebugOnlyGetState().Enemies))
    king = next(
        x
        for x in rig.type("Models.ModelDb").GetProperty("Monsters").GetValue(None)
        if x.Id.Entry == "ATTIC_KING"
    )
    move = rig.get(rig.get(king, "Rule"), "Moves")[1]
    rig.set(
        enemy.Monster, "NextMove", rig.new("MonsterMoves.MonsterMoveStateMachine.MoveState", move)
    )
    snapshot = rig.decision()
    (intent,) = snapshot.observation.fight.enemies[0].intents
    assert (intent.cards, intent.label) == (2, "2")
    assert "intends card_debuff (2 cards)" in text(snapshot)
    assert "- card_debuff: It will give you 2 useless cards.\n" in text(snapshot)
    assert [x.kind for x in rig.act(END_TURN).observation.log].count("created") >= 2


def test_the_sphere_shows_only_what_is_uncovered(rig):
    assert SCENES["sphere"](rig).observation.screen.finds == ()
    snapshot = take(rig, "cell:0:0:big")
    assert snapshot.observation.screen.size[1] == 11
    assert "Uncovered: 0:0 coin, 0:1 cobweb (bad)\n" in text(snapshot)


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        ("question", "Here: Give up?. The saved run will be lost."),
        ("choose_a_card", "Pick 1 (choose_a_card) Choose a card\n"),
        ("picked", "Pick 0-2 and confirm (grid)"),
        ("shop", " gold (on sale), "),
        ("chest_relics", " (common)\n"),
        ("game_over", "Defeat\nScore: 10\n"),
    ],
)
def test_what_other_screens_say(rig, scene, words):
    assert words in text(SCENES[scene](rig))


def test_the_titles_name_each_event_and_option_once_and_no_page(rig):
    rig.decision()
    found = [(one.kind, one.id, one.name) for one in Sts2OnDemandReads(rig.game).titles()]
    assert {kind for kind, _, _ in found} == set(get_args(model.TitledKind))
    assert found.count(("option", "LET_IT", "Let It")) == 1
    assert ("event", "NEOW", "Neow") in found
    assert "INITIAL" not in str(found).upper()


def test_a_text_table_that_the_game_lacks_costs_only_its_own_titles(rig, monkeypatch):
    rig.decision()
    monkeypatch.setitem(titles._TABLES, "orbs", titles._texts_of("renamed"))
    kinds = {one.kind for one in Sts2OnDemandReads(rig.game).titles()}
    assert kinds == set(get_args(model.TitledKind)) - {"orb"}
    assert "There is no table renamed" in rig.game.thrown.pop()


def test_the_definitions_include_upgrades_powers_enemies_and_keywords(rig):
    rig.decision()
    entries = {(x.kind, x.id): x for x in Sts2OnDemandReads(rig.game).entries()}
    jab = entries["card", "JAB"]
    assert (jab.numbers, jab.upgrade.name, jab.upgrade.numbers) == (
        {"damage": 6},
        "Jab+",
        {"damage": 9},
    )
    assert entries["card", "LINT"].upgrade is None
    assert entries["power", "DENTED"].type == "debuff"
    assert (entries["enemy", "DUST_MITE"].min_hp, entries["enemy", "DUST_MITE"].max_hp) == (13, 16)
    assert entries["keyword", "EXHAUST"].text == "The card is gone until the fight ends."
    assert {id for kind, id in entries if kind == "keyword"} == {
        "BLOCK",
        "EXHAUST",
        "SPARK",
        "UNPLAYABLE",
    }
    assert {id for kind, id in entries if kind == "power"} == {"MUSCLE", "DENTED", "TICKING"}
    assert rig.game.thrown == set()
