"""Whole runs in the .NET process, over runtime-v3."""

import pytest

from game_mod.tools.launching.simulator import Options
from tests.support.kept import borrow
from tests.support.simulated import play, timeless


def history(state_dir, pace, **settings):
    with borrow(state_dir, pace, **settings) as game:
        states = [timeless(state) for state, _ in play(game.gateway)]
        return states, game.inputs()


def test_the_bot_wins_over_v3_alone_and_returns_to_the_menu(game):
    steps = list(play(game.gateway))
    state = steps[-1][0]
    screens = {"setup", "map", "combat", "reward", "event", "selection", "rest", "victory"}
    assert {one.screen for one, _ in steps} >= screens
    assert state["observation"]["visible_seed"] == "DEM0"

    # The summary takes two steps, and a first run is followed by an unlock and the timeline.
    for screen, kind in (
        [("victory", "confirm_victory")] + [("victory", "proceed")] * 2 + [("event", "proceed")] * 2
    ):
        assert (state.screen, state["legal_actions"][0]["action"]["kind"]) == (screen, kind)
        state = game.gateway.act(state, state["legal_actions"][0])
    assert state.screen == "setup"
    assert "Refused input" not in game.read_log()


def end_turn_or_first(state):
    return (state.legal("end_turn") or state["legal_actions"])[0]


def test_a_player_who_only_ends_turns_is_defeated(game):
    *_, (state, _) = play(game.gateway, end_turn_or_first)
    assert state.screen == "defeat"
    assert state["observation"]["player"]["hp"] == 0


@pytest.mark.sweep
def test_the_history_is_the_same_whether_animations_last_0_1_or_100_frames(tmp_path):
    none, short, long = (history(tmp_path, Options(fps=0, animation_ms=ms)) for ms in (0, 16, 1666))
    assert none[0][-1][0]["state"] == {"state": "victory"}
    assert none == short == long


@pytest.mark.parametrize(("quiet_ms", "damage"), [("200", 8), ("0", 4)])
def test_it_is_the_quiet_window_that_covers_a_chained_effect(tmp_path, quiet_ms, damage):
    """Echo Jab hits again after 150 idle-looking milliseconds, which is more than six frames."""

    def choose(state):
        echo = [one for one in state["legal_actions"] if "ECHO_JAB" in one["action_id"]]
        return echo[0] if echo else end_turn_or_first(state)

    with borrow(tmp_path, GAME_MOD_QUIET_MS=quiet_ms) as game:
        state, action = next(
            step for step in play(game.gateway, choose) if "ECHO_JAB" in step[1]["action_id"]
        )
        after = game.gateway.act(state, action)
    hp = [one["observation"]["state"]["enemies"][0]["hp"] for one in (state, after)]
    assert hp[0] - hp[1] == damage
