"""Words that are not shipped have numbers that depend on neither the machine nor their order."""

import json

import gymnasium
import numpy as np
import pytest

from game_mod.tools.learning.environment.vocabulary import CAPACITY, SHIPPED, UNKNOWN, Vocabulary

pytestmark = pytest.mark.filterwarnings("error:unknown_word", "error:shared_number")

# This is more than the real game defines.
CATALOGUE = [f"card:REAL_{number}" for number in range(3000)]
# Words outside the catalogue can collide, which has a test of its own. These do not.
OTHERS = [f"event:REAL_{number}" for number in range(20)]


def numbered(vocabulary, order=1):
    vocabulary.add(CATALOGUE[::order])
    return {word: vocabulary.number(word) for word in (CATALOGUE + OTHERS)[::order]}


def test_each_word_has_its_own_number_in_any_order_with_or_without_a_file(tmp_path):
    numbers = numbered(default := Vocabulary())
    assert len(set(numbers.values())) == len(numbers)
    assert len(Vocabulary().words) <= min(numbers.values()) < max(numbers.values()) < CAPACITY
    words = default.words
    assert all(words[number] == word for word, number in numbers.items())
    assert numbered(Vocabulary(), -1) == numbers
    assert numbered(Vocabulary(tmp_path / "here.json")) == numbers
    assert numbered(Vocabulary(tmp_path / "there.json"), -1) == numbers
    assert Vocabulary(tmp_path / "here.json", grows=False).words == words


def test_the_numbers_that_models_depend_on_stay():
    assert [Vocabulary().number(word) for word in ("card:BASH", "event:é")] == [6112, 400]


def test_two_words_outside_the_catalogue_do_not_share_a_number_in_silence(tmp_path):
    seen = {}
    for second in (f"option:REAL_{number}" for number in range(CAPACITY)):
        if (first := seen.setdefault(Vocabulary().number(second), second)) != second:
            break
    default, stored = Vocabulary(), Vocabulary(tmp_path / "words.json")
    default.number(first)
    with pytest.warns(UserWarning, match=f"shared_number: '{first}' and '{second}'"):
        default.number(second)
    assert stored.number(first) != stored.number(second)


def test_a_file_that_was_grown_in_order_keeps_its_numbers(tmp_path):
    stored = json.loads(SHIPPED.read_text())
    stored["words"] += [CATALOGUE[7], OTHERS[3], CATALOGUE[2]]
    (file := tmp_path / "words.json").write_text(json.dumps(stored))
    numbers = numbered(Vocabulary(file))
    assert [numbers[word] for word in stored["words"][-3:]] == [231, 232, 233]
    assert json.loads(file.read_text())["words"][:234] == stored["words"]


def test_a_model_can_be_held_to_the_shipped_words():
    with pytest.warns(UserWarning, match="unknown_word"):
        assert Vocabulary(grows=False).number("card:BASH") == UNKNOWN


def test_the_fools_cards_have_numbers_by_default():
    options = {"campaign": "rare", "api": "0.114", "character": "fool", "episode": "fight"}
    with gymnasium.make("game_mod.gym:Spire-v0", **options) as env:
        observation, info = env.reset(seed=1)
        words = env.unwrapped.words
    deck = {f"card:{card.definition}" for card in info["state"].observation.run.deck}
    assert {words[number] for number in observation["deck_words"][:, 0] if number} == deck
    assert deck - set(Vocabulary().words)
    assert words[observation["scene_words"][0, 2]] == "character:FOOL"
    assert not any(np.any(observation[key] == UNKNOWN) for key in observation if "_words" in key)


def test_only_the_names_of_screens_get_their_numbers_when_they_are_met():
    with gymnasium.make("game_mod.gym:Spire-v0", campaign="rare") as env:
        _, info = env.reset(seed=1)
        first = env.unwrapped.words
        for _ in range(400):
            action = env.unwrapped.np_random.choice(np.flatnonzero(info["action_mask"]))
            _, _, is_over, is_cut, info = env.step(action)
            if is_over or is_cut:
                _, info = env.reset()
        later = set(env.unwrapped.words) - set(first)
    listed = {"event:WAGER", "option:STAKE_IT_ALL", "option:DRY_CORK", "boss:BATHROOM_GEYSER_BOSS"}
    assert listed <= set(first) - set(Vocabulary().words)
    screens = ("new_cards", "between_acts", "fight_over", "NVerticalPopup")
    assert later == {f"event:{screen}" for screen in screens}


def test_the_words_of_the_default_campaign_are_the_shipped_ones():
    with gymnasium.make("game_mod.gym:Spire-v0") as env:
        env.reset(seed=1)
        assert env.unwrapped.words == Vocabulary().words
