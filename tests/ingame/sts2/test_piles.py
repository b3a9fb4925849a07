"""The cards outside the hand are shown at rest, are read once, and follow each change of theirs."""

import pytest

from game_mod.ingame.core.limits import Limits
from game_mod.ingame.core.operation import Reason, Stage
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.state.live import LiveCards
from game_mod.protocol.model import Rewards
from game_mod.protocol.projection import WITH_LIVE_CARDS, digest
from tests.support.branching import BranchingRig, forged
from tests.support.rig import Lacking, flags
from tests.support.scenes import enter, take

PILES = ("deck", "draw", "discard")


@pytest.fixture
def rig(assemblies, tmp_path):
    return BranchingRig(assemblies, tmp_path)


@pytest.fixture
def live_text(rig):
    """Each card of a fight tells the player's energy, wherever it lies."""
    switch = rig.type("Models.CardModel").GetProperty("TellsTheEnergy", flags("NonPublic, Static"))
    switch.SetValue(None, True)
    yield
    switch.SetValue(None, False)


def cards_in(rig, pile):
    if pile == "deck":
        return list(rig.player().Deck.Cards)
    return list(getattr(rig.player().PlayerCombatState, f"{pile.title()}Pile").Cards)


def shown(seen, pile):
    return getattr(seen.run if pile == "deck" else seen.fight, pile)


def alter(rig, card, **changes):
    rule = rig.call(rig.get(card, "Rule"), "<Clone>$")
    for name, value in changes.items():
        rig.set(rule, name, rig.number(value) if type(value) is int else value)
    rig.set(card, "Rule", rule)


def look(rig):
    """A change that no glance shows is found by the next periodic look."""
    rig.bench.clock.advance(Limits.reread_time)
    rig.host.glance()
    return rig.host.observe().observation


def live(rig, seen):
    return LiveCards(rig.game).put_into(seen)


def test_a_card_outside_the_hand_is_read_once(rig):
    enter(rig, "Monster")
    before = take(rig, "play_card").observation
    rig.command("throwing CardModel.MutableClone,CardModel.Title")
    rig.frame()
    seen = look(rig)
    assert {card.name for card in seen.fight.hand} == {None}
    assert all(shown(seen, pile) == shown(before, pile) != () for pile in PILES)


@pytest.mark.parametrize("pile", PILES)
@pytest.mark.parametrize(
    ("change", "field", "value"),
    [
        ({"IsUpgraded": True}, "upgraded", True),
        ({"Heal": 77}, "numbers", {"heal": 77}),
        ({"Exhausts": True}, "keywords", ("exhaust",)),
        ({"Honed": 7}, "enchantment", {"amount": 7}),
        ({"IsSmudged": True}, "affliction", {"name": "Smudged"}),
        ({"StarCost": 4}, "star_cost", 4),
        ({"Cost": 9}, "cost", 9),
    ],
)
def test_a_change_to_one_card_shows_on_that_card_alone(rig, pile, change, field, value):
    enter(rig, "Monster", "play_card")
    if pile == "deck" and "cost" in field:
        rig.play_until(Rewards)
    before = look(rig)
    alter(rig, cards_in(rig, pile)[0], **change)
    seen = look(rig)

    def has_it(card):
        now = card.model_dump()[field]
        return value.items() <= (now or {}).items() if isinstance(value, dict) else now == value

    assert [sum(map(has_it, shown(one, pile))) for one in (before, seen)] == [0, 1]
    assert seen == live(rig, seen)


def test_a_card_that_changes_during_an_action_is_right_when_that_settles(rig):
    operation = rig.begin(enter(rig, "Monster").actions[0])
    for pile in ("deck", "draw"):
        alter(rig, cards_in(rig, pile)[0], Title="Hieb+", IsUpgraded=True)
    seen = rig.bench.finish(operation).snapshot.observation
    assert [[x.name for x in shown(seen, pile)].count("Hieb+") for pile in PILES] == [1, 1, 0]


@pytest.mark.parametrize("pile", PILES)
def test_another_language_has_every_card_read_again(rig, pile):
    enter(rig, "Monster", "play_card")
    for card in cards_in(rig, pile):
        alter(rig, card, Title="Hieb")
    assert "Hieb" not in {card.name for card in shown(look(rig), pile)}
    rig.command("language deu")
    rig.frame()
    assert {card.name for card in shown(look(rig), pile)} == {"Hieb"}


def test_without_a_member_of_the_key_the_cards_are_read_each_time(assemblies, tmp_path):
    rig = BranchingRig(assemblies, tmp_path, game=Lacking(sts2.DynamicVar.BaseValue))
    enter(rig, "Monster")
    alter(rig, cards_in(rig, "draw")[0], Heal=77)
    assert [card.numbers.get("heal") for card in look(rig).fight.draw].count(77) == 1


def test_two_cards_that_only_their_text_tells_apart_do_not_give_away_the_order(rig):
    def draw_pile_when_the_odd_card_is(place):
        rig.command(f"language {place}")
        rig.frame()
        for card in cards:
            rig.set(card, "Rule", plain)
        alter(rig, cards[place], Summons=True)
        return look(rig).fight.draw

    enter(rig, "Monster", cards=["BROOM_SWEEP"] * 8)
    cards = [card for card in cards_in(rig, "draw") if card.Id.Entry == "BROOM_SWEEP"]
    plain = rig.get(cards[0], "Rule")
    first, last = draw_pile_when_the_odd_card_is(0), draw_pile_when_the_odd_card_is(-1)
    assert first == last
    assert sum("Summon the cat." in card.text for card in first) == 1


@pytest.mark.usefixtures("live_text")
def test_live_text_is_read_only_on_request(rig):
    earlier = enter(rig, "Monster").observation
    seen = take(rig, "play_card").observation
    now, reminder = live(rig, seen), f" (Energy: {seen.fight.energy}.)"
    for pile in ("draw", "discard"):
        at_rest = shown(seen, pile)
        assert at_rest
        assert not any("Energy:" in card.text for card in at_rest)
        assert shown(now, pile) == tuple(
            card.model_copy(update={"text": card.text + reminder}) for card in at_rest
        )
    assert digest(now, ()) == digest(seen, ())
    assert digest(now, (), WITH_LIVE_CARDS) != digest(seen, (), WITH_LIVE_CARDS)
    take(rig, "end_turn")
    assert live(rig, earlier).fight.draw == earlier.fight.draw


@pytest.mark.usefixtures("live_text")
@pytest.mark.parametrize("is_live", [True, False])
def test_a_checkpoint_of_the_first_projection_is_checked_against_live_text(rig, is_live):
    def first_digest(snapshot):
        seen = live(rig, snapshot.observation) if is_live else snapshot.observation
        return digest(seen, [one.id for one in snapshot.actions], WITH_LIVE_CARDS)

    at_the_save = first_digest(enter(rig, "Monster"))
    after = first_digest(take(rig, "play_card"))
    point = rig.checkpoint()
    actions = [point.actions[0].model_dump() | {"digest": after}]
    receipt = rig.restore(forged(point, projection=1, digest=at_the_save, actions=actions))
    expected = (Stage.SETTLED, None) if is_live else (Stage.UNKNOWN, Reason.ASTRAY)
    assert (receipt.stage, receipt.reason) == expected
