"""Whole episodes in the .NET process, played as AI-Ascension's harness plays them."""

import random
from dataclasses import replace

import pytest

from game_mod.tools.launching.simulator import Options
from tests.support.contract_harness import ENDINGS
from tests.support.harness import Episode
from tests.support.kept import borrow
from tests.support.schemas import DIGESTS, MCP_DIALECT, V3
from tests.support.simulated import play
from tests.support.waiting import eventually

FAST = Options(fps=0, animation_ms=33)


def a_model(seed):
    """Choose at random, but leave a turn or a room last, and skip every card reward."""
    chance = random.Random(seed)

    def choose(catalog):
        eager = [
            one
            for one in catalog["legal_actions"]
            if one["action"]["kind"] not in ("end_turn", "proceed", "cancel_selection")
        ]
        return chance.choice(catalog.legal("skip_reward") or eager or catalog["legal_actions"])

    return choose


def only_ends_turns(catalog):
    return (catalog.legal("end_turn") or catalog["legal_actions"])[0]


@pytest.mark.sweep
@pytest.mark.parametrize("expert", [False, True], ids=["v3", "expert"])
@pytest.mark.parametrize("dialect", [MCP_DIALECT, DIGESTS[V3]], ids=lambda one: one[:8])
def test_two_episodes_in_a_row_each_play_a_run(tmp_path, dialect, expert):
    with borrow(tmp_path, FAST) as game:
        for epoch in (1, 2):
            gateway = replace(game.gateway.leased(lease_epoch=epoch), dialect=dialect)
            episode = Episode(gateway, a_model(epoch), expert=expert)
            assert episode.play().screen in ENDINGS
            assert episode.taken["start_run"] == 1
            assert {"map", "combat", "reward", "rest"} <= set(episode.screens)
            assert episode.taken["skip_reward"]
            assert bool(episode.taken["use_potion"]) == (expert or dialect != MCP_DIALECT)
    assert "Refused input" not in game.read_log()


@pytest.mark.sweep
def test_a_seeded_episode_starts_before_its_first_step(tmp_path):
    with borrow(tmp_path, FAST) as game:
        game.gateway.decision()
        episode = Episode(replace(game.gateway, dialect=MCP_DIALECT), only_ends_turns)
        episode.start_seeded("ABC")
        end = episode.play()
    assert (end.screen, end["observation"]["visible_seed"]) == ("defeat", "ABC")
    assert "setup" not in episode.screens


@pytest.mark.sweep
def test_an_ending_stays_one_for_its_own_lease_and_in_its_receipt(game):
    first, second = game.gateway, game.gateway.leased(lease_epoch=2)
    *_, (won, _) = play(first)
    assert (won.screen, first.state().screen) == ("victory", "victory")

    assert second.reconcile(won["operation_id"]).screen == "victory"
    assert replace(second, offer="all").state().screen == "victory"
    state = second.state()
    assert (state.screen, second.expert_state()["state"]["state"]) == ("event", "event")
    assert state["legal_actions"] == won["legal_actions"]

    episode = Episode(second, only_ends_turns)
    assert (episode.play().screen, episode.taken["start_run"]) == ("defeat", 1)
    assert second.state().screen == "defeat"


def test_an_episode_waits_while_a_person_has_paused(game):
    fight = game.enter_fight()
    game.command("pause")
    asking = replace(game.gateway, offer="all")
    paused = eventually(lambda: (state := asking.state()).ours("resume") and state)
    seen = game.gateway.state()
    assert (seen["observation"]["state"], seen["legal_actions"]) == (
        {"state": "event", "choices": []},
        [],
    )
    asking.act(paused, paused.ours("resume")[0])
    assert game.gateway.state()["legal_actions"] == fight["legal_actions"]


def test_a_saved_run_is_continued_in_a_dialect_that_has_no_word_for_it(game):
    asking = replace(game.gateway, offer="all")
    game.enter_fight()
    *_, (on_the_map, _) = play(game.gateway, until=["map"])
    (save_quit,) = asking.state().ours("save_quit")
    assert game.gateway.dispatch(on_the_map, save_quit)["error_code"] == "action_not_current"
    asking.act(on_the_map, save_quit)

    episode = Episode(replace(game.gateway, dialect=MCP_DIALECT), only_ends_turns, expert=True)
    assert episode.play().screen == "defeat"
    assert (episode.screens[:2], episode.taken["start_run"]) == (["setup", "map"], 0)
