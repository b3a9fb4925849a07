"""The environment's checkpoints and scenarios."""

import copy
import os
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from game_mod import ToolError
from tests.support.evaluation import games_below, kill
from tests.tools.learning.test_environment import ID, best, play_out

END_TURN = 0
NEWT = {"deck": ["JAB", "DUCK"] * 10, "encounter": "CELLAR_NEWT_NORMAL"}


@pytest.fixture(scope="module")
def env():
    with gymnasium.make(ID, episode="fight", max_steps=20) as env:
        yield env


def same(one, other):
    return data_equivalence(one, other, exact=True)


def midway(env):
    """Return a checkpoint of a fight's second turn, with its observation and its info."""
    env.reset(options={"scenario": NEWT | {"seed": "BACK", "hp": 40}})
    observation, *_, info = env.step(END_TURN)
    return env.checkpoint(), observation, info


def test_the_same_steps_give_the_same_after_a_win_a_defeat_and_another_run(env):
    point, observation, info = midway(env)
    won = play_out(env, info)
    for leave in (lambda: None, lambda: env.reset(seed=5)):
        leave()
        again, info = env.restore(point)
        assert same(again, observation)
        assert same(play_out(env, info)[:2], won[:2])
    lost = play_out(env, env.restore(point)[1], lambda _: END_TURN)
    assert (won[2]["won"], lost[2]["won"]) == (True, False)
    assert play_out(env, env.restore(point)[1])[0] == won[0]
    assert env.reset()[1]["state"].observation.run.seed == "BACK"


def test_the_count_of_steps_goes_back(env):
    point, observation, _ = midway(env)
    masked = np.flatnonzero(observation["action_mask"] == 0)[0]
    for _ in range(2):
        assert [env.step(masked)[3] for _ in range(19)] == [False] * 18 + [True]
        env.restore(point)


def hands(env):
    steps = [env.step(END_TURN)[4] for _ in range(2)]
    return [[card.definition for card in x["state"].observation.fight.hand] for x in steps]


def test_a_reshuffle_shows_the_same_and_deals_otherwise(env):
    point, observation, _ = midway(env)
    true, futures = hands(env), []
    for number in (0, 1, np.int64(0), None):
        assert same(env.restore(point, reshuffle=number)[0], observation)
        futures.append(hands(env))
    assert true == futures[3] != futures[0] == futures[2] != futures[1]


def test_going_back_does_not_change_which_runs_follow(env):
    point, seeds = midway(env)[0], []
    for restores in (0, 1):
        env.reset(seed=3)
        for _ in range(restores):
            env.restore(point)
        seeds.append(env.reset()[1]["state"].observation.run.seed)
    assert seeds[0] == seeds[1] != "BACK"


def test_another_environment_takes_it_through_its_wrappers_and_after_a_crash(env):
    point, observation, info = midway(env)
    rewards, others = play_out(env, info)[0], set(games_below(os.getpid()))
    point = pickle.loads(pickle.dumps(point))
    with gymnasium.make(ID, episode="fight", max_episode_steps=50) as limited:
        counting = gymnasium.wrappers.RecordEpisodeStatistics(limited)
        wrapped = gymnasium.wrappers.FilterObservation(counting, ["hand"])
        seen, info = wrapped.reset(options={"checkpoint": point})
        assert same(seen, {"hand": observation["hand"]})
        assert wrapped.get_wrapper_attr("checkpoint")().game == point.game
        *_, info = play_out(wrapped, info)
        assert info["episode"]["r"] == pytest.approx(sum(rewards))
        wrapped.reset(options={"checkpoint": point})
        kill(set(games_below(os.getpid())) - others)
        assert same(wrapped.unwrapped.restore(point)[0], observation)


def test_a_scenario_or_a_games_checkpoint_begins_an_episode(env, tmp_path):
    (file := tmp_path / "shop.toml").write_text('character = "silent"\nroom = "shop"\nhp = 33')
    runs = [
        env.reset(seed=seed, options={"scenario": file})[1]["state"].observation
        for seed in (1, 1, 2)
    ]
    assert (runs[0].run.character, runs[0].fight.turn) == ("SILENT", 1)
    assert runs[0].run.seed == runs[1].run.seed != runs[2].run.seed
    point, observation, _ = midway(env)
    assert same(env.reset(options={"checkpoint": point.game})[0], observation)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"reshuffle": 1}, "invalid_option: reset cannot use"),
        ({"seed": "A", "scenario": NEWT}, "invalid_option: reset cannot use"),
        ({"scenario": {"health": 3}}, "invalid_scenario: health"),
        ({"checkpoint": 7}, "invalid_option: 7 is no checkpoint"),
        ({"checkpoint": "missing.json"}, "invalid_checkpoint"),
        *(({"checkpoint": 7, "reshuffle": x}, "`reshuffle` cannot") for x in (-1, 0.5, True, "1")),
    ],
)
def test_a_mistake_is_named_and_the_episode_goes_on(env, options, complaint):
    _, _, info = midway(env)
    with pytest.raises(ToolError, match=complaint):
        env.reset(options=options)
    assert not env.step(best(info))[4]["stale"]


def test_what_cannot_be_done_says_what_can(env):
    point, _, info = midway(env)
    with pytest.raises(ToolError, match=r"cannot_copy: .*checkpoint\(\)"):
        copy.deepcopy(env)
    with pytest.raises(ToolError, match=r"invalid_checkpoint: .*episode fight, and not run"):
        gymnasium.make(ID).restore(point)
    play_out(env, info)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.checkpoint()
    with pytest.raises(ToolError, match="invalid_scenario"):
        env.reset(options={"scenario": {"deck": ["NO_SUCH_CARD"]}})
