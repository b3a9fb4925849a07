"""Whole runs in the .NET process, over runtime-v3."""

import random
from collections import Counter

import pytest

from game_mod.bundling.simulator import Pace
from tests.support.simulated import launch, play, timeless


def history(state_dir, pace, **settings):
    with launch(state_dir, pace, **settings) as game:
        states = [timeless(state) for state, _ in play(game.gateway)]
        return states, game.inputs()


def test_the_bot_wins_and_returns_to_the_menu(game):
    steps = list(play(game.gateway))
    state = steps[-1][0]
    assert {one.screen for one, _ in steps} == {"setup", "map", "combat", "reward", "victory"}
    assert state["observation"]["visible_seed"] == "DEMO"

    for kind in ("confirm_victory", "proceed", "proceed"):
        assert state.screen == "victory"
        assert [one["action"]["kind"] for one in state["legal_actions"]] == [kind]
        state = game.gateway.act(state, state["legal_actions"][0])
    assert state.screen == "setup"
    assert len(game.inputs()) == len(steps) - 1 + 3
    assert "Refused input" not in game.read_log()


def test_a_player_who_only_ends_turns_is_defeated(game):
    *_, (state, _) = play(game.gateway, lambda state: state["legal_actions"][-1])
    assert state.screen == "defeat"
    assert state["observation"]["player"]["hp"] == 0


def test_the_history_is_the_same_whether_animations_last_0_1_or_100_frames(tmp_path):
    none, short, long = (
        history(tmp_path, Pace(fps=0, animation_frames=frames)) for frames in (0, 1, 100)
    )
    assert none[0][-1][0]["state"] == {"state": "victory"}
    assert none == short == long


@pytest.mark.parametrize(("quiet_frames", "damage"), [("6", 8), ("0", 4)])
def test_it_is_the_quiet_window_that_covers_a_chained_effect(tmp_path, quiet_frames, damage):
    """Echo Jab hits again after three idle-looking frames."""

    def choose(state):
        echo = [one for one in state["legal_actions"] if "ECHO_JAB" in one["action_id"]]
        return (echo or state["legal_actions"][-1:])[0]

    with launch(tmp_path, GAME_MOD_QUIET_FRAMES=quiet_frames) as game:
        state, action = next(
            step for step in play(game.gateway, choose) if "ECHO_JAB" in step[1]["action_id"]
        )
        after = game.gateway.act(state, action)
    hp = [one["observation"]["state"]["enemies"][0]["hp"] for one in (state, after)]
    assert hp[0] - hp[1] == damage


def ids(cards):
    return [card["card_id"] for card in cards]


def check_effect(before, action, after, received):
    """The action hit what it named, by the game's own log and by the next state."""
    player, then = before["observation"]["player"], after["observation"]["player"]
    match action:
        case {"kind": "play_card", "card_id": card, "target_id": target}:
            number = f" {target.split(':')[-1]}" if target else ""
            assert received == f"play_card {card.split(':')[1]}{number}"
            if after.screen == "combat":
                assert card in ids(then["discard"] + then["exhaust"])
                assert set(ids(player["hand"])) - {card} <= set(ids(then["hand"]))
        case {"kind": "select_map_node", "node_id": node}:
            assert received == "travel {} {}".format(*node.split(":")[1:3])
        case {"kind": "select_card", "card_id": card}:
            (added,) = set(ids(then["deck"])) - set(ids(player["deck"]))
            assert added.split(":")[1] == card.split(":")[1]
        case {"kind": "skip_reward"}:
            assert then["deck"] == player["deck"]
            assert any("CardReward" in one["action_id"] for one in after["legal_actions"])
        case {"kind": "choose_reward", "reward_id": "reward:GoldReward:1"}:
            assert then["gold"] > player["gold"]


def test_in_random_play_each_listed_action_settles_and_hits_what_it_names(tmp_path):
    chance, kinds = random.Random(1), Counter()
    with launch(tmp_path, GAME_MOD_SEED="RANDOM") as game:
        state = game.gateway.decision()
        while kinds["start_run"] < 3:
            action = chance.choice(state["legal_actions"])
            after = game.gateway.act(state, action)
            kinds[action["action"]["kind"]] += 1
            assert len(game.inputs()) == kinds.total()
            check_effect(state, action["action"], after, game.inputs()[-1])
            state = after
        assert "Refused input" not in game.read_log()
    assert {"play_card", "select_card", "skip_reward", "choose_reward", "proceed"} <= set(kinds)


def test_runs_without_a_seed_get_different_ones(tmp_path):
    seeds = set()
    for _ in range(2):
        with launch(tmp_path, GAME_MOD_SEED="") as game:
            seeds.add(game.enter_fight()["observation"]["visible_seed"])
    assert len(seeds) == 2


def test_no_run_starts_over_a_saved_one(tmp_path):
    save = tmp_path / "modded/profile1/saves/current_run.save"
    save.parent.mkdir(parents=True)
    save.touch()
    with launch(tmp_path) as game:
        while (state := game.gateway.state()).screen != "setup":
            pass
        start = {"kind": "start_run", "character_id": "IRONCLAD"}
        reply = game.gateway.dispatch(state, {"action_id": "start_run/IRONCLAD", "action": start})
        assert state["legal_actions"] == []
        assert reply.outcome == (409, "rejected", "action_not_current")
        assert game.inputs() == []
