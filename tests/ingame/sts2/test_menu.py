"""Starting, leaving and continuing runs."""

from dataclasses import replace

from tests.support.kept import borrow
from tests.support.simulated import play, timeless


def take(gateway, state, kind):
    return gateway.act(state, state.ours(kind)[0])


def test_each_character_starts_and_ascension_is_a_setting(tmp_path):
    def enemy_hp(game):
        return game.enter_fight()["observation"]["state"]["enemies"][0]["max_hp"]

    with borrow(tmp_path / "harder", GAME_MOD_ASCENSION="4") as game:
        harder = enemy_hp(game)
    with borrow(tmp_path) as game:
        assert harder == enemy_hp(game) + 4
        gateway = replace(game.gateway, offer="all")
        menu = take(gateway, gateway.decision(), "abandon_run")
        assert len(menu.ours("start_run")) == 5
        for start in menu.ours("start_run"):
            state = gateway.act(menu, start)
            assert gateway.expert_state()["run"]["character_id"] == start["action"]["character_id"]
            menu = take(gateway, state, "abandon_run")


def test_a_standard_start_goes_through_the_tutorial_question_to_the_ancient(tmp_path):
    with borrow(tmp_path, GAME_MOD_SEED="") as game:
        question = take(game.gateway, game.gateway.decision(), "start_run")
        assert [one["action_id"] for one in question["legal_actions"]] == [
            "choose/yes",
            "choose/no",
        ]
        ancient = game.gateway.act(question, question["legal_actions"][0])
        assert (ancient.screen, ancient["observation"]["visible_seed"]) == ("event", "P1R0")
        gifts = take(game.gateway, ancient, "proceed")
        assert len(gifts.ours("choose")) == 3
        assert game.inputs().count("click DialogueHitbox") == 3

        list(play(game.gateway, until=["combat"]))
        assert game.inputs().count("click RightArrow") == 3


def test_a_saved_run_is_continued_and_never_overwritten(game):
    gateway = game.gateway
    start = gateway.decision().ours("start_run")[0]
    game.enter_fight()
    *_, (on_the_map, _) = play(gateway, until=["map"])
    asking = replace(gateway, offer="all")
    take(asking, asking.state(), "save_quit")
    menu = gateway.state()

    assert menu["legal_actions"] == [
        {"action_id": "continue_run", "action": {"kind": "continue_run"}}
    ]
    assert gateway.dispatch(menu, start).outcome == (409, "rejected", "action_not_current")
    seeded = gateway.seeded_start(gateway.seeded_request(menu["generation"], "ABC"))
    assert seeded.outcome == (409, "rejected", "run_save_exists")
    assert timeless(take(gateway, menu, "continue_run")) == timeless(on_the_map)


def test_abandoning_and_profiles_are_listed_and_taken_only_on_request(game):
    plain, asking = game.gateway, replace(game.gateway, offer="all")
    fight = game.enter_fight()
    (abandon,) = asking.state().ours("abandon_run")
    assert abandon not in fight["legal_actions"]
    assert "abandon" not in str(plain.expert_state()["legal_actions"])
    assert plain.dispatch(fight, abandon).outcome == (409, "rejected", "action_not_current")

    menu = asking.act(fight, abandon)
    assert (menu.screen, menu.ours("continue_run"), plain.state().ours("switch_profile")) == (
        "setup",
        [],
        [],
    )
    saved = take(asking, take(asking, menu, "start_run"), "save_quit")
    assert [one["action"]["choice_id"] for one in saved.ours("switch_profile")] == [
        "profile:2",
        "profile:3",
    ]

    other = take(asking, saved, "switch_profile")
    assert not other.ours("continue_run")
    assert take(asking, other, "switch_profile").ours("continue_run")
