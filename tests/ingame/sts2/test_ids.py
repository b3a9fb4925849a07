from game_mod.ingame.sts2.reader.access import Fields
from game_mod.ingame.sts2.state.ids import IdAssigner


def cards(*handles):
    """The tens of a handle choose its entry."""
    return [Fields(handle=handle, entry=["JAB", "DUCK"][handle // 10]) for handle in handles]


def look(names, turn=1, hand=(), discard=()):
    names.start_look()
    ids = names.propose("card", turn, {"hand": cards(*hand), "discard": cards(*discard)})
    return [ids[handle].removeprefix("card:") for handle in (*hand, *discard)]


def after_first_action():
    names = IdAssigner()
    assert look(names, hand=[7, 12, 3]) == ["JAB:1", "DUCK:1", "JAB:2"]
    names.keep()
    return names


def test_an_id_follows_its_card_from_the_hand():
    names = after_first_action()
    assert look(names, hand=[12, 3, 5], discard=[7]) == ["DUCK:1", "JAB:2", "JAB:3", "JAB:1"]


def test_looks_between_actions_leave_no_trace():
    watched, unwatched = after_first_action(), after_first_action()
    look(watched, hand=[12, 3], discard=[7, 6])
    end = {"hand": [12, 3, 5], "discard": [7, 6]}
    assert look(watched, **end) == look(unwatched, **end)


def test_an_id_does_not_tell_which_of_two_equal_cards_came_back_from_a_shuffle():
    def draw(handle, turn):
        names = after_first_action()
        look(names, hand=[12], discard=[7, 3])
        names.keep()
        return look(names, turn, hand=[12, handle])

    assert draw(7, turn=1) == draw(3, turn=1)
    assert look(after_first_action(), 2, hand=[3]) == look(after_first_action(), 2, hand=[7])


def test_entries_that_an_id_cannot_spell_still_get_different_safe_ids():
    things = [Fields(handle=1, entry="mod..Ä b"), Fields(handle=2, entry="mod..Ö b")]
    ids = IdAssigner().propose("card", 1, {"hand": things})
    assert ids == {1: "card:mod____b:1", 2: "card:mod____b:2"}
