"""Trains MaskablePPO on the simulated game's fights, and compares it with random play.

It needs the extra named gym, and sb3-contrib. See docs/guides/training.md.
"""

import argparse
import statistics

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.monitor import Monitor

from game_mod.gym import TABLES

ROUND = 512
# The action space has these sections: end turn, other plain actions, cards, potions, and so on.
SECTIONS = np.repeat(np.eye(6), [1, 5, 70, 35, 5, 32], axis=0)
CARDS = slice(6, 76)


def columns(observation, table, names):
    return observation[table][:, [TABLES[table].numbers.index(name) for name in names.split()]]


def describe_actions(observation):
    """Return a row for each action: its section, its card, its target, and how the fight stands."""
    hand = columns(observation, "hand", "cost damage block") / [2, 5, 5]
    enemies = columns(observation, "enemies", "hp damage") / [20, 10]
    scene = columns(observation, "scene", "hp energy incoming block")[0] / [50, 3, 10, 10]
    plays = np.zeros((len(SECTIONS), 5))
    aims = np.vstack([[0, 0], enemies])
    plays[CARDS] = np.hstack([np.repeat(hand, len(aims), axis=0), np.tile(aims, (len(hand), 1))])
    fight = np.tile([*scene, enemies[:, 0].sum() / 2], (len(SECTIONS), 1))
    return np.hstack([SECTIONS, plays, fight]).astype(np.float32)


class Scorer(torch.nn.Module):
    """One small network scores every action, so what it learns holds for any place in the hand."""

    latent_dim_pi, latent_dim_vf = len(SECTIONS), 32

    def __init__(self, width):
        super().__init__()
        nn = torch.nn
        self.actor = nn.Sequential(nn.Linear(width, 32), nn.Tanh(), nn.Linear(32, 1))
        self.critic = nn.Sequential(nn.Linear(width, 32), nn.Tanh())

    def forward_actor(self, flat):
        return self.actor(flat.unflatten(1, (len(SECTIONS), -1))).squeeze(2)

    def forward_critic(self, flat):
        return self.critic(flat.unflatten(1, (len(SECTIONS), -1))[:, 0])

    def forward(self, flat):
        return self.forward_actor(flat), self.forward_critic(flat)


class Policy(MaskableActorCriticPolicy):
    def _build_mlp_extractor(self):
        self.mlp_extractor = Scorer(self.observation_space.shape[1])

    def _build(self, lr_schedule):
        super()._build(lr_schedule)
        self.action_net = torch.nn.Identity()  # The scores are already the logits.


def play_run(env, choose, seed, tries=3):
    """Play the fights of one run. Return their total reward, and whether none was lost."""
    total, is_won, (observation, info) = 0, False, env.reset(options={"seed": seed})
    while info["state"].observation.run.seed == seed:
        observation, reward, terminated, truncated, info = env.step(choose(observation, info))
        total += reward
        if terminated or truncated:
            is_won, error = info.get("won", False), info.get("error")
            observation, info = env.reset()
            # A crash of the game is not the player's defeat, so the run is played again.
            if error := error or info.get("error"):
                if tries == 1:
                    raise SystemExit(f"Seed {seed}: {error}")
                return play_run(env, choose, seed, tries - 1)
    return total, is_won


def summary(values):
    error = statistics.stdev(values) / len(values) ** 0.5
    return f"{statistics.fmean(values):.2f}, standard error {error:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=16, help=f"of {ROUND} steps each")
    parser.add_argument("--runs", type=int, default=30, help="for the comparison")
    options = parser.parse_args()
    torch.set_num_threads(1)
    space = gymnasium.spaces.Box(-np.inf, np.inf, (len(SECTIONS), 16))
    with gymnasium.make("game_mod.gym:Spire-v0", episode="fight", max_steps=300) as spire:
        env = gymnasium.wrappers.TransformObservation(spire, describe_actions, space)
        monitor = Monitor(env)
        model = MaskablePPO(
            Policy,
            monitor,
            n_steps=ROUND,
            learning_rate=3e-3,
            gae_lambda=0.9,
            policy_kwargs={"ortho_init": False},
            seed=0,
        )
        print("steps  fights  mean reward")
        for _ in range(options.rounds):
            earlier = len(monitor.get_episode_rewards())
            model.learn(ROUND, reset_num_timesteps=False)
            rewards = monitor.get_episode_rewards()[earlier:]
            print(f"{model.num_timesteps:5}  {len(rewards):6}  {np.mean(rewards):.3f}", flush=True)

        def trained(observation, info):
            mask = info["action_mask"]
            return int(model.predict(observation, action_masks=mask, deterministic=True)[0])

        def at_random(_, info):
            return env.action_space.sample(info["action_mask"])

        # Training never draws a seed that is a plain number.
        seeds = [str(number) for number in range(1, options.runs + 1)]
        ours, theirs = ([play_run(env, x, seed) for seed in seeds] for x in (trained, at_random))
    for name, runs in (("Trained", ours), ("Random", theirs)):
        rewards, wins = zip(*runs, strict=True)
        print(f"{name}: unbeaten in {sum(wins)} of {len(runs)} runs, reward {summary(rewards)}")
    leads = [one[0] - other[0] for one, other in zip(ours, theirs, strict=True)]
    print(f"Difference in reward on the same seeds: {summary(leads)}")
    print(f"Seeds ahead: {sum(x > 0 for x in leads)}, behind: {sum(x < 0 for x in leads)}")


if __name__ == "__main__":
    main()
