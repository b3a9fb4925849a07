"""The text that a model reads: a decision, the paths, a lookup, and why an action is refused."""

import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from game_mod import text
from game_mod.ingame.core.host import Action
from game_mod.protocol import model
from game_mod.protocol.messages import Page
from game_mod.protocol.text.labels import labelled_state
from tests.support.still import CARD, ENEMY, FIGHT, RUN, changed

MITE, MOTH, DEAD = (changed(ENEMY, id=f"enemy:{x}:1", name=x) for x in ("MITE", "MOTH", "DEAD"))
TONIC = model.Potion(id="potion:TONIC:1", name="Tonic", text="Heal.", target="self", slot=0)
BELTED = changed(RUN, potions=(TONIC,), potion_slots=1, gold=20)


def card(name, *unplayable, **more):
    return changed(CARD, id=f"card:{name}:1", name=name, unplayable=unplayable, **more)


def state(screen, *ids, fight=None, run=BELTED, party=None):
    seen = model.Observation(game_version=None, run=run, fight=fight, screen=screen, party=party)
    return labelled_state("boot-a:1", 1, seen, [Action(*id.split("/")) for id in ids])


def node(row, column, kind, *onward):
    children = tuple(f"n:{row + 1}:{one}" for one in onward)
    return model.MapNode(
        id=f"n:{row}:{column}", row=row, column=column, kind=kind, children=children
    )


HAND = (
    card("JAB"),
    card("DUCK"),
    card("PIANO", "energy_cost_too_high", cost=3),
    card("COMET", "star_cost_too_high", star_cost=2),
    card("BOTH", "energy_cost_too_high", "star_cost_too_high", cost=3, star_cost=2),
    card("LINT", "has_unplayable_keyword", cost=None),
    card("BANNED", "blocked_by_hook", cost=9),
    card("HUG", target="any_ally"),
    card("PICKY"),
)
A_FIGHT = changed(FIGHT, hand=HAND, enemies=(MITE, MOTH), fallen=(DEAD,), stars=1)
JABS = "play_card/card:JAB:1/enemy:MITE:1 play_card/card:JAB:1/enemy:MOTH:1"
COMBAT = state(
    model.Combat(),
    *JABS.split(),
    "play_card/card:DUCK:1",
    "play_card/card:PICKY:1/enemy:MOTH:1",
    "end_turn",
    "use_potion/potion:TONIC:1",
    "discard_potion/potion:TONIC:1",
    fight=A_FIGHT,
)
GOODS = [("item:JAB:1", 30, CARD), ("item:TONIC:1", 5, TONIC), ("item:REMOVAL:1", 20, None)]
SHOP = state(
    model.Shop(items=tuple(model.Item(id=id, price=x, goods=goods) for id, x, goods in GOODS)),
    "buy/item:REMOVAL:1",
    "proceed",
)
REWARDS = state(
    model.Rewards(options=(model.Option(id="r:1", name="Tonic", goods=TONIC, locked=True),)),
    "proceed",
)
FIRE = state(
    model.RestSite(
        options=(
            model.Option(id="mend", name="Mend", locked=True),
            model.Option(id="heal", name="H"),
        )
    ),
    "rest/heal",
)
PICKING = state(
    model.Selection(
        id="s",
        source="hand",
        offers=HAND[:2],
        picked=("card:JAB:1",),
        least=2,
        most=2,
        needs_confirmation=True,
    ),
    "pick_card/card:DUCK:1",
    fight=changed(A_FIGHT, hand=HAND[:3]),
)
NODES = (
    node(0, 0, "monster", 0, 1),
    node(0, 1, "monster", 2),
    node(1, 0, "elite", 0, 1),
    node(1, 1, "shop", 1),
    node(1, 2, "treasure", 1),
    node(2, 0, "elite", 0),
    node(2, 1, "rest_site", 0),
    node(3, 0, "boss"),
)
MAP = state(
    model.Map(position="n:0:0", options=("n:1:0", "n:1:1"), nodes=NODES, visited=("n:0:0",)),
    "travel/n:1:0",
    "travel/n:1:1",
    "save_quit",
)


@pytest.mark.parametrize(
    ("now", "action", "cause"),
    [
        (COMBAT, "end_turn", None),
        (COMBAT, COMBAT.actions[0], None),
        (COMBAT, "play_card/card:JAB:1", f"It needs a target. Its actions: {JABS}."),
        (COMBAT, "play_card/card:JAB:1/enemy:DEAD:1", f"That enemy is dead. Its actions: {JABS}."),
        (COMBAT, "play_card/card:JAB:1/enemy:X:1", "No living enemy has that id. Its actions: "),
        (COMBAT, "play_card/card:JAB:1/<enemy>", "Put a target's id in the place of the word "),
        (COMBAT, "play_card/card:PICKY:1/enemy:MITE:1", "It cannot be aimed at that. Its "),
        (COMBAT, "play_card/card:DUCK:1/enemy:MITE:1", "It takes no target. Its actions: "),
        (COMBAT, "play_card/card:PIANO:1", "PIANO costs 3 energy, and you have 2."),
        (COMBAT, "play_card/card:COMET:1", "COMET costs 2 stars, and you have 1."),
        (COMBAT, "play_card/card:BOTH:1", "BOTH costs 3 energy, and you have 2. BOTH costs 2 s"),
        (COMBAT, "play_card/card:LINT:1", "The game does not let LINT be played: has unplayable"),
        # Its cost is above the energy, but the game does not give that as the reason.
        (COMBAT, "play_card/card:BANNED:1", "The game does not let BANNED be played: blocked by"),
        (COMBAT, "play_card/card:HUG:1", "HUG is aimed at another player, and there is none."),
        (
            COMBAT,
            "play_card/card:JAB:2",
            f"That card is not in your hand. The nearest actions: {JABS}",
        ),
        (COMBAT, "card:JAB:1", f"No action has that id. Its actions: {JABS}."),
        (COMBAT, "End Turn", "No action has that id. The nearest actions: end_turn "),
        (COMBAT, "use_potion/potion:TONIC:2", "You have no potion with that id. The nearest "),
        (COMBAT, "proceed", "The screen combat lists no proceed now. The nearest "),
        (SHOP, "buy/item:JAB:1", "The price of A is 30 gold, and you have 20."),
        (SHOP, "buy/item:TONIC:1", "You have no free potion slot."),
        (SHOP, "buy/item:REMOVAL:2", "Nothing with that id is for sale. The nearest actions: buy/"),
        (SHOP, "use_potion/potion:TONIC:1", "Tonic cannot be used now."),
        (SHOP, "end_turn", "No fight is going on."),
        (REWARDS, "claim_reward/r:1", "You have no free potion slot."),
        (FIRE, "rest/mend", "Mend is locked."),
        (FIRE, "choose/heal", "No action has that id. Its actions: rest/heal."),
        (PICKING, "end_turn", "A choice is open, and must be answered first."),
        (PICKING, "pick_card/card:JAB:1", "You have picked that already."),
        (PICKING, "confirm", "You have picked 1, and must pick 2."),
        (MAP, "travel/n:1:2", "That room is not one of the next. The nearest actions: travel/"),
        (state(model.Loading()), "proceed", "That state has no actions."),
    ],
)
def test_why_an_action_is_not_on_offer(now, action, cause):
    said = text.why_not(now, action)
    assert (said and said[: len(cause)]) == cause


def test_what_the_game_would_not_tell_is_not_given_as_a_cause():
    for fight in (changed(A_FIGHT, hand=None), changed(A_FIGHT, energy=None)):
        said = text.why_not(
            state(model.Combat(), "end_turn", fight=fight), "play_card/card:PIANO:1"
        )
        assert not any(words in said for words in ("not in your hand", "you have"))
    poor = state(SHOP.observation.screen, "proceed", run=changed(RUN, gold=None))
    for item in ("item:JAB:1", "item:TONIC:1"):
        assert text.why_not(poor, f"buy/{item}").startswith("The screen shop lists no buy now.")


def test_a_slip_is_never_pointed_to_leaving_the_run():
    assert "save_quit" not in text.why_not(MAP, "save")


WORDS = st.sampled_from([*model.Kind, *(one.id for one in (*HAND, MITE, TONIC)), "\n\x1b"])


@given(
    st.sampled_from([COMBAT, SHOP, REWARDS, FIRE, PICKING, MAP]),
    st.lists(WORDS | st.text(), max_size=4).map("/".join),
)
def test_any_text_gets_one_short_printable_line_unless_it_is_an_action(now, action):
    said = text.why_not(now, action)
    assert (said is None) == (action in [one.id for one in now.actions])
    assert said is None or (said.isprintable() and len(said) < 300)


def test_a_line_begins_with_its_action_and_a_placeholder_stands_only_for_all():
    lines = text.show_decision(COMBAT).splitlines()
    assert lines[0] == "state boot-a:1 combat"
    assert {
        "- use_potion/potion:TONIC:1 Tonic: Heal.",
        "- play_card/card:JAB:1/<enemy> JAB [1]: Text.",
        "- play_card/card:DUCK:1 DUCK [1]: Text.",
        "- card:PIANO:1 PIANO [3]: Text.",
        "- play_card/card:PICKY:1/enemy:MOTH:1 PICKY [1]: Text.",
    } < set(lines)
    assert lines[-1] == "Other actions: end_turn discard_potion/<potion>"


@pytest.mark.parametrize("now", [COMBAT, SHOP, FIRE, PICKING, MAP])
def test_each_subject_is_written_once(now):
    words = Counter(text.show_decision(now).replace("/", " ").split())
    assert {words[action.subject] for action in now.actions if action.subject} == {1}


def test_picks_are_marked_and_the_hand_is_not_listed_twice():
    shown = text.show_decision(PICKING)
    assert "\nHand, besides the offers:\n- card:PIANO:1 PIANO [3]: Text.\nPick 2" in shown
    assert shown.endswith(
        "- card:JAB:1 (picked) JAB [1]: Text.\n- pick_card/card:DUCK:1 DUCK [1]: Text.\n"
    )


def test_an_action_for_oneself_and_for_allies_loses_neither():
    allies = tuple(model.Ally(id=f"player:{n}", character="C", connected=True) for n in (2, 3))
    party, use = model.Party(me="player:1", role="host", allies=allies), "use_potion/potion:TONIC:1"
    now = state(model.Combat(), use, f"{use}/player:2", f"{use}/player:3", party=party)
    shown = text.show_decision(now)
    assert f"- {use}/<ally> Tonic" in shown
    assert shown.endswith(f"Other actions: {use}\n")


def test_an_unusual_id_is_written_whole():
    fight = changed(A_FIGHT, enemies=(changed(MITE, id="a b"),))
    shown = text.show_decision(state(model.Combat(), "play_card/card:JAB:1/a b", fight=fight))
    assert '\n- "play_card/card:JAB:1/a\\u0020b" JAB' in shown


def test_each_room_on_offer_says_what_lies_ahead():
    ahead = [
        "- travel/n:1:0 0-1 elite (in 1), 0-1 rest_site (in 1), 1 boss (in 2)",
        "- travel/n:1:1 1 rest_site (in 1), 1 boss (in 2)",
    ]
    assert text.show_decision(MAP).splitlines()[-3:-1] == ahead

    def paths(position):
        return text.show_paths(model.ActMap(act=0, position=position, visited=(), nodes=NODES))

    assert paths("n:0:0").splitlines()[-2:] == [line.replace("travel/", "") for line in ahead]
    assert "treasure" not in paths("n:0:0")
    assert paths(None).splitlines()[-2:] == [
        "- n:0:0 0-2 elite (in 1), 0-1 shop (in 1), 0-1 rest_site (in 2), 1 boss (in 3)",
        "- n:0:1 1 treasure (in 1), 1 rest_site (in 2), 1 boss (in 3)",
    ]
    assert paths("n:2:0").endswith("- n:3:0 the last room of the act\n")
    assert paths("n:3:0").endswith("No room lies ahead in this act.\n")


def test_a_number_that_the_fight_decides_is_given_only_in_the_hand():
    storm = changed(CARD, numbers={"damage": 8, "calculated_damage": 0}, hits=0)
    offer = state(model.Selection(id="s", source="card_reward", offers=(storm,)))
    assert "- card:A:1 A [1]: Text.\n" in text.show_decision(offer)
    held = state(model.Combat(), fight=changed(FIGHT, hand=(changed(storm, unplayable=()),)))
    assert "Text. (hits 0 times, damage now 0)\n" in text.show_decision(held)


def test_a_lookup_is_a_line_for_each_entry():
    def entry(**known):
        return model.Entry(**dict.fromkeys(model.Entry.model_fields) | known)

    better = model.Upgrade(name="Jab+", text="Deal 9.", cost=0, star_cost=None, numbers=None)
    jab = {"text": "Deal\n6.", "cost": 1, "type": "attack", "keywords": ("exhaust",)}
    entries = (
        entry(kind="card", id="JAB", name="Jab", target="any_enemy", upgrade=better, **jab),
        entry(kind="enemy", id="MITE", name="Mite", min_hp=13, max_hp=16),
    )
    assert text.show_lookup(Page(entries=entries, total=5, next_offset=2)).splitlines() == [
        "- card JAB Jab [1] (attack, needs a target, exhaust): Deal 6. Upgraded [0]: Deal 9.",
        "- enemy MITE Mite (HP 13-16)",
        "2 of 5 found. For more, give the offset 2.",
    ]
    assert text.show_lookup(Page(entries=(), total=0, next_offset=None)).startswith("Nothing was")


@pytest.mark.own_process
def test_the_game_loads_none_of_this_until_it_refuses_an_action():
    code = "import sys, game_mod.ingame.embed.mod; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "game_mod.ingame.profiles.play.encode" in loaded
    outside = (text.show_decision, text.show_lookup, text.show_paths, text.why_not)
    assert not loaded & {one.__module__ for one in outside}
