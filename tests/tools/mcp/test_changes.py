from game_mod.protocol import model
from game_mod.protocol.text.screens import map_sections
from game_mod.protocol.text.sections import Item, Section, listed, show_sections
from game_mod.tools.mcp.changes import Changes

RUN, TURN = Section("Run", "Run: HP 9/9"), Section("Turn", "Turn 1")


def hand(*numbers, cost=1, damage=6):
    jabs = (Item(f"card:JAB:{n}", f"Jab [{cost}]", f": Deal {damage} damage.") for n in numbers)
    return listed("Hand", jabs, "hand")


def notes(*amounts):
    return listed("Notes", (Item(None, f"Weak {n}", ": Deals less.") for n in amounts), "notes")


def rows(*rooms):
    return map_sections(
        [
            model.MapNode(id=f"{row}:{column}", row=row, column=column, kind=kind, children=())
            for row, column, kind in rooms
        ]
    )


def test_only_what_is_new_is_told_and_a_thing_is_explained_again_only_when_it_differs():
    changes = Changes()
    first = [RUN, *listed("Potions", [Item("potion:A:1", "Tonic", ": Heal.")]), *hand(1, 2)]
    assert changes.tell("a", first, "forgotten").splitlines() == [
        "Run: HP 9/9",
        "Potions:",
        "- potion:A:1 Tonic: Heal.",
        "Hand:",
        "- card:JAB:1 Jab [1]: Deal 6 damage.",
        "- card:JAB:2 Jab [1]: Deal 6 damage.",
    ]
    assert changes.tell("b", [RUN, *hand(3, 2)], "a").splitlines() == [
        "Hand:",
        "- card:JAB:3 Jab [1]",
        "- card:JAB:2 Jab [1]",
        "Potions: none",
    ]
    assert changes.tell("b2", [RUN, *hand(2, cost=0)], "b").splitlines() == [
        "Hand lost card:JAB:3",
        "Hand, new or changed:",
        "- card:JAB:2 Jab [0]: Deal 6 damage.",
    ]
    third = [Section("Run", "Run: HP 8/9"), *hand(4, damage=8)]
    assert changes.tell("c", third, "b") == show_sections(third)
    assert changes.tell("d", third, "c") == ""
    assert changes.tell("e", first, "d").count("Deal 6") == 1


def test_a_note_is_given_once_however_often_it_comes_and_goes():
    changes = Changes()
    changes.tell("a", [TURN, *notes(2)], None)
    assert changes.tell("b", [TURN], "a") == ""
    assert changes.tell("c", [TURN, *notes(2, 1)], "b") == "Notes:\n- Weak 1: Deals less.\n"


def test_the_deck_and_the_map_are_not_given_again_after_a_fight_unless_they_differ():
    changes, deck = Changes(), Section("Deck", "Deck: Jab", role="lasting")
    changes.tell("a", [deck, *rows((1, 0, "monster"), (1, 1, "shop"), (2, 0, "boss"))], None)
    assert changes.tell("b", [TURN], "a") == "Turn 1\n"
    after = [deck, *rows((1, 1, "shop"), (2, 0, "elite"))]
    assert changes.tell("c", after, "b") == "2: 0 elite\nTurn: none\n"


def test_an_offer_is_explained_even_if_an_earlier_one_was_the_same():
    pan = Item("offer:PAN:1", "Pan [1]", ": Deal 9. Upgraded [1]: Deal 12.")
    changes, offer = Changes(), [*listed("Offers", [pan], "choice")]
    changes.tell("a", [], None)
    changes.tell("b", offer, "a")
    changes.tell("c", [], "b")
    told = changes.tell("d", offer, "c")
    assert told == "Offers:\n- offer:PAN:1 Pan [1]: Deal 9. Upgraded [1]: Deal 12.\n"


def test_each_fight_explains_its_cards_and_keywords_again():
    changes, fight = Changes(), [TURN, *hand(1), *notes(2)]
    changes.tell("a", fight, None, fight=1)
    assert changes.tell("b", [TURN, *hand(2), *notes(2)], "a", fight=1).count(": Deal") == 0
    changes.tell("c", [], "b")
    # Forced moves can lead from one fight into the next within one call.
    for since in "bc":
        assert changes.tell("d", fight, since, fight=2) == show_sections(fight)


def test_what_went_away_with_its_screen_is_not_mentioned():
    run, changes = RUN._replace(part="run"), Changes()
    (options,) = listed("Options", [Item("reward:A:1", "A")], "choice")
    here = Section("Here", "Here: a cellar.", part="event")
    changes.tell("a", [run, here, options._replace(part="event")], None)
    assert changes.tell("b", [run], "a") == ""
    assert changes.tell("c", [run, here], "a") == "Options: none\n"


def test_choices_that_are_left_are_listed_again_without_their_texts():
    a, b = (Item(id, id.upper(), ": Text.", f"buy/{id}") for id in "ab")
    changes = Changes()
    changes.tell("1", [*listed("Goods", [a, b], "choice")], None)
    assert changes.tell("2", [*listed("Goods", [b], "choice")], "1") == "Goods:\n- buy/b B\n"


def test_a_card_is_explained_again_after_an_offer_of_its_name_read_otherwise():
    changes, offer = Changes(), Item("offer:JAB:1", "Jab [1]", ": Deal 6 damage.")
    changes.tell("a", [*hand(1, damage=8)], None)
    changes.tell("b", [*hand(1, damage=8), *listed("Offers", [offer], "choice")], "a")
    assert "Jab [1]: Deal 8 damage." in changes.tell("c", [*hand(2, damage=8)], "b")


def test_a_colon_in_a_name_is_not_taken_for_the_start_of_an_explanation():
    changes = Changes()
    changes.tell("a", [*listed("Enemies", [Item("enemy:A:1", "Mite: Elder, HP 9/9")])], None)
    second = [*listed("Enemies", [Item("enemy:A:2", "Mite: Elder, HP 9/9")])]
    assert changes.tell("b", second, "a") == "Enemies:\n- enemy:A:2 Mite: Elder, HP 9/9\n"


def test_the_games_text_cannot_start_a_line_of_the_changes():
    changes = Changes()
    changes.tell("a", [], None)
    told = changes.tell("b", [*listed("Relics", [Item("r 1", "A\nB", ": \x1b[2J")])], "a")
    assert told == 'Relics:\n- "r\\u00201" A B: \\x1b[2J\n'
