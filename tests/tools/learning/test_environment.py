"""The Gymnasium environment, in games of its own."""

import os
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from game_mod import State
from game_mod.gym import TABLES
from game_mod.protocol.errors import ToolError
from game_mod.tools.learning.bots import greedy
from tests.stress import size
from tests.support.evaluation import games_below, is_gone, kill

ID = "game_mod.gym:Spire-v0"

pytestmark = pytest.mark.filterwarnings("error:unknown_word")


@pytest.fixture(scope="module")
def fights():
    """Yield an environment, and a function that finds its game's process."""
    others = set(games_below(os.getpid()))
    with gymnasium.make(ID, episode="fight", render_mode="ansi") as env:
        env.reset()
        yield env, lambda: set(games_below(os.getpid())) - others


def best(info):
    return info["actions"].index(greedy.choose(info["state"]))


def play_out(env, info, choose=best):
    rewards, is_over = [], False
    while not is_over:
        _, reward, terminated, truncated, info = env.step(choose(info))
        rewards.append(reward)
        is_over = terminated or truncated
    return rewards, terminated, info


def column(observation, table, name):
    return observation[table][:, TABLES[table].numbers.index(name)].tolist()


@pytest.mark.sized
def test_it_passes_gymnasiums_checker(fights):
    check_env(fights[0].unwrapped, skip_render_check=size(True, False))


def test_the_observation_and_the_mask_say_what_the_state_says(fights):
    env, _ = fights
    observation, info = env.reset(options={"seed": "DEM0"})
    state, words = info["state"], env.unwrapped.words
    run, fight = state.observation.run, state.observation.fight
    assert isinstance(state, State)
    assert (run.seed, column(observation, "scene", "hp")) == ("DEM0", [run.hp])
    names = [words[number] for number in observation["hand_words"][:, 0] if number]
    assert names == [f"card:{card.definition}" for card in fight.hand]
    assert column(observation, "enemies", "hp")[0] == fight.enemies[0].hp
    assert sum(column(observation, "draw", "count")) == len(fight.draw)
    mask = env.get_wrapper_attr("action_masks")()
    assert mask.tolist() == observation["action_mask"].tolist() == info["action_mask"].tolist()
    assert {info["actions"][index] for index in np.flatnonzero(mask)} == set(state.actions)
    assert "end_turn" in env.render()


def test_a_masked_action_does_no_harm(fights):
    env, _ = fights
    observation, info = env.reset(seed=1)
    for index in np.flatnonzero(info["action_mask"] == 0):
        after, *outcome, news = env.step(index)
        assert (outcome, news["masked"]) == ([0, False, False], True)
        assert data_equivalence(after, observation, exact=True)
    for index in (-1, 148, 0.5, "end_turn", None):
        with pytest.raises(ToolError, match="invalid_action"):
            env.step(index)
    disturbed = env.step(best(info))[0]
    assert data_equivalence(env.step(best(env.reset(seed=1)[1]))[0], disturbed, exact=True)


def test_an_action_that_comes_too_late_does_not_run(fights):
    env, _ = fights
    env.reset(seed=1)
    behind_its_back = env.unwrapped._game._game
    behind_its_back.act(behind_its_back.decision(), "end_turn")
    *outcome, info = env.step(0)[1:]
    assert (outcome, info["stale"]) == ([0, False, False], True)
    assert info["state"].observation.fight.turn == 2


def test_each_fight_of_a_run_is_one_episode(fights):
    env, _ = fights
    floors, (_, info) = [], env.reset(options={"seed": "DEM0"})
    for _ in range(3):
        run, fight = info["state"].observation.run, info["state"].observation.fight
        assert (run.seed, fight.turn, bool(fight.enemies)) == ("DEM0", 1, True)
        floors.append(run.floor)
        rewards, terminated, info = play_out(env, info)
        assert (terminated, info["won"]) == (True, True)
        lost = run.hp - info["state"].observation.run.hp
        assert sum(rewards) == pytest.approx(1 - lost / run.max_hp)
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(0)
        _, info = env.reset()
    assert floors == sorted(set(floors))
    rewards, terminated, info = play_out(env, info, lambda _: 0)
    assert (terminated, info["won"], rewards[-1] < -1) == (True, False, True)
    assert env.reset()[1]["state"].observation.run.seed != "DEM0"


def test_a_crash_truncates_and_the_next_reset_has_a_game_again(fights):
    env, find_games = fights
    first, _ = env.reset(seed=2)
    kill(find_games())
    observation, reward, terminated, truncated, info = env.step(0)
    assert (reward, terminated, truncated, "won" in info) == (0, False, True, False)
    assert info["error"].startswith("game_lost")
    assert data_equivalence(observation, first, exact=True)
    assert data_equivalence(env.reset(seed=2)[0], first, exact=True)


def test_nothing_of_gymnasium_or_ray_is_in_the_game_or_in_a_command(fights):
    (pid,) = fights[1]()
    loaded = Path(f"/proc/{pid}/maps").read_text()
    # Gymnasium cannot be imported without NumPy's libraries, nor Ray without its own.
    assert ("pydantic_core" in loaded, "numpy" in loaded, "_raylet" in loaded) == (
        True,
        False,
        False,
    )
    script = "import sys, game_mod.tools.cli.commands; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"gymnasium", "numpy", "ray"} & set(modules)


@pytest.mark.sized
@pytest.mark.parametrize("mode", size(["async"], ["async", "sync"]))
def test_it_works_in_a_vector_environment(fights, mode):
    others = set(games_below(os.getpid()))
    options = {"vector_kwargs": {"context": "spawn"}} if mode == "async" else {}
    envs = gymnasium.make_vec(ID, 2, mode, episode="fight", max_steps=4, **options)
    try:
        observation, info = envs.reset(seed=[2, 3])
        alone, _ = fights[0].reset(seed=3)
        assert data_equivalence({key: x[1] for key, x in observation.items()}, alone, exact=True)
        ends = []
        for _ in range(6):
            legal = envs.action_space.sample(mask=tuple(info["action_mask"]))
            observation, _, terminated, truncated, info = envs.step(legal)
            assert observation in envs.observation_space
            ends.append((terminated | truncated).tolist())
        assert isinstance(info["state"][1], State)
        assert np.any(ends, axis=0).all()
        games = set(games_below(os.getpid())) - others
    finally:
        envs.close()
    assert [is_gone(pid) for pid in games] == [True, True]


def test_an_act_ends_with_its_boss_and_a_reward_can_be_replaced(tmp_path):
    def floors(before, _action, after):
        return after.observation.run.floor - before.observation.run.floor

    with gymnasium.make(ID, episode="act", reward=floors, vocabulary=tmp_path / "words") as env:
        rewards, terminated, info = play_out(env, env.reset(options={"seed": "DEM0"})[1])
        assert (sum(rewards), terminated, info["won"]) == (6, True, True)
        run = env.reset()[1]["state"].observation.run
        assert (run.seed, run.act) == ("DEM0", 1)
    assert "card:JAB" in (tmp_path / "words").read_text()


@pytest.mark.sized
@pytest.mark.parametrize("campaign", ["short", "full"])
def test_every_action_is_within_reach_in_whole_runs(campaign):
    with gymnasium.make(ID, campaign=campaign, grow_vocabulary=False) as env:
        env.action_space.seed(0)

        def any_legal(info):
            if not info["action_mask"][5]:
                assert set(filter(None, info["actions"])) == set(info["state"].actions)
            return env.action_space.sample(info["action_mask"])

        for seed in range(size(1, 5)):
            rewards, terminated, info = play_out(env, env.reset(seed=seed)[1], any_legal)
            floor = info["state"].observation.run.floor
            assert (terminated, info["state"].screen) == (True, "ending")
            assert sum(rewards) == pytest.approx(floor / 10 + (1 if info["won"] else -1))


@pytest.mark.parametrize(
    "options",
    [{"episode": "turn"}, {"max_steps": 0}, {"reward": 1}, {"ascension": -1}, {"colour": "red"}],
)
def test_a_bad_option_is_refused(options):
    with pytest.raises(ToolError, match="invalid_option"):
        gymnasium.make(ID, **options)


@pytest.mark.parametrize("options", [{"seed": 1}, {"seed": "a b"}, {"sead": "A"}])
def test_a_bad_option_of_reset_is_refused(options):
    with pytest.raises(ToolError, match="invalid_option"):
        gymnasium.make(ID).reset(options=options)


def test_a_function_of_the_users_that_returns_nothing_is_named():
    choices = [lambda state: greedy.choose(state).id, lambda _: None]
    options = {"between_fights": lambda state: choices[-1](state), "reward": lambda *_: None}
    with gymnasium.make(ID, episode="fight", disable_env_checker=True, **options) as env:
        with pytest.raises(ToolError, match="illegal_action: `between_fights` returned None"):
            env.reset()
        choices.pop()
        with pytest.raises(ToolError, match="invalid_option: `reward` returned None"):
            env.step(best(env.reset()[1]))
