"""What the real game deals seldom, and what has stopped other mods' bots."""

import pytest

from game_mod.ingame.core.host import Action
from game_mod.protocol import model
from game_mod.protocol.model import Kind
from tests.support.scenes import (
    between_acts,
    commanded,
    enter,
    full_rig,
    on_the_map,
    rewards,
    take,
    until,
)


@pytest.fixture
def rig(assemblies, tmp_path):
    rig = full_rig(assemblies, tmp_path, campaign="rare")
    yield rig
    assert (rig.complaints(), rig.host.failures.latest) == ([], ())


def ids(snapshot):
    """The ordinary actions of the screen itself."""
    aside = {*model.ON_REQUEST, Kind.USE_POTION, Kind.DISCARD_POTION}
    return [action.id for action in snapshot.actions if action.kind not in aside]


def test_an_ancient_without_a_description_is_no_failure(rig):
    screen = enter(rig, "Ancient", "proceed").observation.screen
    assert (screen.name, screen.text, len(screen.options)) == ("Neow", None, 3)


def test_cards_that_a_relic_shows_are_a_notice_and_no_pause(rig):
    shown = enter(rig, "Ancient", "proceed", "JACK_IN_THE_BOX")
    screen = shown.observation.screen
    assert (screen.kind, screen.id, ids(shown)) == ("notice", "new_cards", ["proceed"])
    assert [card.definition for card in screen.cards] == ["KNOCK_KNOCK", "WINDMILL"] * 2
    assert {card.id for card in screen.cards} <= {card.id for card in shown.observation.run.deck}
    assert Action(Kind.RESUME) not in shown.actions
    assert take(rig, "proceed").observation.screen.kind == "ancient"


def test_a_deadly_option_is_not_passed_off_as_the_way_out(rig):
    page = enter(rig, "Wager")
    assert ids(page) == ["choose/option:PLEAD:1", "choose/option:STAKE_IT_ALL:1"]
    assert [option.kills for option in page.observation.screen.options] == [False, True]
    assert ids(take(rig, "STAKE_IT_ALL")) == ["choose/no"]
    take(rig, "choose/no")
    assert ids(take(rig, "PLEAD")) == ["proceed"]


@pytest.mark.parametrize("room", ["Engraver", "Pruner"])
def test_a_grid_that_ignores_an_empty_confirmation_can_be_left_with_nothing(rig, room):
    deck = enter(rig, room, "LET_IT").observation.run.deck
    after = take(rig, "confirm").observation
    assert (after.screen.type, after.run.deck) == ("event", deck)


def test_an_enchanting_grid_names_its_enchantment_and_takes_fewer_than_its_most(rig):
    grid = enter(rig, "Engraver", "LET_IT").observation.screen
    assert (grid.least, grid.most) == (0, 3)
    assert (grid.enchantment.name, grid.enchantment.amount) == ("Honed", 2)
    take(rig, "pick_card")
    assert sum(bool(card.enchantment) for card in take(rig, "confirm").observation.run.deck) == 1


def test_a_potion_that_a_relic_refuses_is_shown_and_not_offered(rig):
    offered = rewards(rig, relics=["DRY_CORK"])
    assert [one.id for one in offered.observation.screen.options if one.locked] == [
        "reward:PotionReward:1"
    ]
    assert "claim_reward/reward:PotionReward:1" not in ids(offered)
    take(rig, "proceed")
    shop = enter(rig, "Shop", "open_shop")
    potions = [x.id for x in shop.observation.screen.items if isinstance(x.goods, model.Potion)]
    assert len(potions) == 2
    assert not {f"buy/{id}" for id in potions} & set(ids(shop))


def test_a_shop_is_not_ready_until_a_removal_is_paid(assemblies, tmp_path):
    rig = full_rig(assemblies, tmp_path, campaign="rare", time_scale=1)
    enter(rig, "Shop", "open_shop", "REMOVAL")
    assert take(rig, "pick_card").observation.run.gold == 470


def test_a_shop_is_not_ready_while_a_relic_empties_it(assemblies, tmp_path):
    rig = full_rig(assemblies, tmp_path, campaign="rare", time_scale=1)
    shop = enter(rig, "Shop", relics=["DEEP_POCKETS"]).observation.screen
    assert [item.goods and item.goods.kind for item in shop.items] == ["potion", "potion", None]


def test_a_fight_without_rewards_is_left_by_its_own_button(rig):
    enter(rig, "Scuffle", "PUSH_PAST")
    over = until(rig, lambda seen: seen.fight is None)
    assert (over.observation.screen.id, ids(over)) == ("fight_over", ["proceed"])
    assert take(rig, "proceed").observation.screen.type == "map"


def test_a_map_that_stays_closed_between_acts_can_be_opened(rig):
    closed = between_acts(rig)
    assert (closed.observation.run.act, ids(closed)) == (2, ["proceed"])
    assert take(rig, "proceed").observation.screen.type == "map"


def test_an_event_can_be_left_again_after_a_person_has_closed_the_map(rig):
    enter(rig, "Tollbooth", "STEP_OVER", "proceed")
    assert ids(commanded(rig, "person-closes-map")) == ["proceed"]
    assert take(rig, "proceed").observation.screen.type == "map"


def test_a_card_that_is_a_reward_by_itself_is_shown(rig):
    card, potion = enter(rig, "LostProperty", "CLAIM_IT").observation.screen.options
    assert (card.card.name, potion.card) == (card.name, None)
    assert card.card.text


def test_a_card_rewards_buttons_are_told_apart_in_a_row_that_runs_backwards(rig):
    rewards(rig, relics=["SECOND_OPINION", "OFFERING_BOWL"])
    take(rig, "CardReward")
    take(rig, "choose/sacrifice")
    assert rig.inputs()[-1] == "click SACRIFICE"


def test_an_enemy_whose_health_is_shown_as_infinite_has_no_number(rig):
    enter(rig, "Elite")
    rig.set(rig.player().Creature, "CurrentHp", rig.number(70))
    before = rig.decision().observation.fight.enemies[0]
    assert (before.hp > 0, before.hp_is_infinite) == (True, False)
    burst = until(rig, lambda seen: seen.fight.enemies[0].intents[0].kind == "death_blow")
    enemy = burst.observation.fight.enemies[0]
    assert (enemy.hp, enemy.max_hp, enemy.hp_is_infinite) == (None, None, True)
    after = until(rig, lambda seen: seen.fight is None)
    assert all(abs(getattr(x, "amount", 0) or 0) < 1000 for x in after.observation.log)


def test_an_attack_gives_its_hits_where_the_games_numbers_have_them(rig):
    on_the_map(rig)
    for card in list(rig.player().Deck.Cards)[1:]:
        rig.call(rig.player().Deck, "Remove", card)
    fight = enter(rig, "Elite", cards=["WINDMILL", "KNOCK_KNOCK"]).observation.fight
    hand = {card.definition: card for card in fight.hand}
    assert {name: card.hits for name, card in hand.items()} == {
        "JAB": None,
        "WINDMILL": 3,
        "KNOCK_KNOCK": 2,
    }
    lost = fight.enemies[0].hp - take(rig, "WINDMILL").observation.fight.enemies[0].hp
    assert lost == hand["WINDMILL"].hits * hand["WINDMILL"].numbers["damage"]


def test_whether_a_run_is_saved_is_not_asked_at_each_look(rig):
    """With BaseLib, each true answer parses the whole save."""
    enter(rig, "Monster")
    until(rig, lambda seen: seen.screen.type == "map")
    take(rig, "save_quit")
    for _ in range(100):
        assert rig.decision().observation.screen.has_save
    assert rig.get(rig.singleton("Saves.SaveManager"), "SavesParsed") <= 6


def test_a_first_start_with_a_mod_can_bring_a_players_saved_run(assemblies, tmp_path):
    rig = full_rig(assemblies, tmp_path, profile="played")
    assert ids(rig.decision()) == ["continue_run"]
    assert take(rig, "continue_run").observation.run.seed == "MINE"


def test_the_goods_can_be_closed_again_to_sell_a_potion(rig):
    shop = enter(rig, "Shop", "open_shop", potions=["POND_WATER"])
    assert ids(shop)[-2:] == ["proceed", "cancel"]
    assert Kind.USE_POTION not in [action.kind for action in shop.actions]
    take(rig, "cancel")
    assert take(rig, "use_potion").observation.run.gold == 600
    assert "cancel" not in ids(take(rig, "open_shop"))
