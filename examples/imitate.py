"""Learns from recordings to play as they do. `Imitator` is the bot that plays with the result.

It needs the extra named gym. See docs/guides/training.md.
"""

import argparse
from pathlib import Path

import numpy as np

import game_mod
from game_mod.gym import TABLES, Encoder

# Where each section of the action space begins. Cards and potions have an index for each aim.
CARDS, POTIONS, DISCARDS, OPTIONS, AIMS = 6, 76, 111, 116, 7
# Each word has a row of weights. After the vocabulary's words come those for the sections.
WORDS, FEATURES = 8192, 8
ROUNDS, RATE = 8, 0.5


def row_of(observation, table, row):
    return dict(zip(TABLES[table].numbers, observation[table][row].tolist(), strict=True))


def describe(observation, index):
    """Return two words that say what an action is, and numbers that say how it would turn out."""
    scene, row, aim, thing = row_of(observation, "scene", 0), 0, 0, {}
    if index >= OPTIONS:
        row = index - OPTIONS
        words, thing = observation["options_words"][row, :2], row_of(observation, "options", row)
    elif index >= DISCARDS:
        words = WORDS + DISCARDS, 0
    elif index >= POTIONS:
        words = WORDS + POTIONS, 0
    elif index >= CARDS:
        row, aim = divmod(index - CARDS, AIMS)
        words = WORDS + CARDS, observation["hand_words"][row, 0]
        thing = row_of(observation, "hand", row)
    else:
        words = WORDS + index, observation["scene_words"][0, 0]
    cost, damage = max(thing.get("cost", 0), 1), thing.get("damage", 0)
    unblocked = max(scene["incoming"] - scene["block"], 0)
    target_hp = row_of(observation, "enemies", aim - 1)["hp"] if aim else 0
    return words, [
        1,
        row / 2,
        damage / cost / 5,
        min(thing.get("block", 0), unblocked) / cost / 5,
        0 < target_hp <= damage,
        target_hp / 20,
        2 * scene["hp"] / max(scene["max_hp"], 1) - 1,
        row_of(observation, "enemies", 0)["max_hp"] / 50,
    ]


def choices_in(observation):
    """Return the legal indices, with the words and the numbers of each."""
    legal = np.flatnonzero(observation["action_mask"])
    words, numbers = zip(*(describe(observation, index) for index in legal), strict=True)
    return legal, np.array(words), np.array(numbers)


def scores(weights, words, numbers):
    return (weights[words].sum(axis=1) * numbers).sum(axis=1)


def examples_in(files, encoder):
    """Yield each choice among several actions, with the place of the one that was taken."""
    for file in files:
        for decision in game_mod.read_recording(file):
            if decision.state is None or len(decision.state.actions) == 1:
                continue
            for observation, index in encoder.steps(decision.state, decision.action):
                legal, words, numbers = choices_in(observation)
                yield words, numbers, legal.tolist().index(index)


def train(examples):
    """Fit a softmax over the scores by AdaGrad, which lets rare words learn as fast as others."""
    weights = np.zeros((WORDS + OPTIONS, FEATURES))
    squares, random = np.full_like(weights, 1e-3), np.random.default_rng(0)
    for _ in range(ROUNDS):
        for number in random.permutation(len(examples)):
            words, numbers, taken = examples[number]
            logits = scores(weights, words, numbers)
            error = np.exp(logits - np.logaddexp.reduce(logits))
            error[taken] -= 1
            used, places = np.unique(words, return_inverse=True)
            gradient = np.zeros((len(used), FEATURES))
            np.add.at(gradient, places.reshape(words.shape), (error[:, None] * numbers)[:, None])
            squares[used] += gradient**2
            weights[used] -= RATE * gradient / np.sqrt(squares[used])
    return weights


def agreement(weights, examples):
    return np.mean([scores(weights, *choice).argmax() == taken for *choice, taken in examples])


class Imitator:
    def __init__(self, model="imitator"):
        self.weights = np.load(Path(model, "weights.npy"))
        self.encoder = Encoder(vocabulary=Path(model, "words.json"), grow_vocabulary=False)

    def choose(self, state):
        return self.encoder.choose(state, self.policy)

    def policy(self, observation):
        legal, words, numbers = choices_in(observation)
        return legal[scores(self.weights, words, numbers).argmax()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, help="a folder of recordings with states")
    parser.add_argument("--model", type=Path, default="imitator", help="the new folder to write")
    options = parser.parse_args()
    files = sorted(options.recordings.glob("*.jsonl"))
    if len(files) < 2:
        parser.error(f"{options.recordings} needs two recordings or more")
    if options.model.exists():
        parser.error(f"{options.model} exists, so give --model another name")
    options.model.mkdir(parents=True)
    encoder = Encoder(vocabulary=options.model / "words.json")
    # Decisions of one run are alike, so whole runs are kept back for the check.
    kept_back = files[::5]
    learned = list(examples_in([file for file in files if file not in kept_back], encoder))
    unseen = list(examples_in(kept_back, encoder))
    if not (learned and unseen):
        parser.error("the recordings have no states")
    np.save(options.model / "weights.npy", weights := train(learned))
    for name, examples in (("learned from", learned), ("kept back", unseen)):
        share = agreement(weights, examples)
        print(f"In the runs {name}, it agrees with {share:.1%} of {len(examples)} choices.")


if __name__ == "__main__":
    main()
