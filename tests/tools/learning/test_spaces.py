"""The action space reaches every action, and indices, shapes and words keep their meaning."""

import hashlib
import json
import re
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from game_mod.ingame.profiles.play.encode import to_state
from game_mod.protocol import model
from game_mod.protocol.errors import ToolError
from game_mod.protocol.for_bots import for_a_bot
from game_mod.tools.learning.environment import actions, tables
from game_mod.tools.learning.environment.rows import rows_of
from game_mod.tools.learning.environment.vocabulary import CAPACITY, UNKNOWN, Vocabulary
from tests.stress import size
from tests.support.scenes import SCENES, full_rig
from tests.support.shared import ROOT
from tests.tools.learning.states import action, crowded_fight, make, state_of

SPACE = tables.observation_space()


def observed(state, choices):
    arrays = tables.fill(rows_of(state, choices), Vocabulary(grows=False))
    return arrays | {"action_mask": np.zeros(actions.COUNT, np.int8)}


def check_every_action_is_within_reach(state):
    choices, reached = actions.Choices(state), set()
    for _ in range(choices.pages):
        assert observed(state, choices) in SPACE
        assert set(choices.legal()) <= set(range(actions.COUNT))
        assert (actions.NEXT_PAGE in choices.legal()) == (choices.pages > 1)
        reached |= {one.id for one in choices.actions().values()}
        choices.turn_page()
    assert choices.page == 0
    assert reached == {one.id for one in state.actions}


@settings(max_examples=20)
@given(st.integers(0, 13), st.integers(0, 9), st.integers(0, 8))
def test_no_action_of_a_crowded_fight_is_out_of_reach(cards, enemies, potions):
    check_every_action_is_within_reach(crowded_fight(cards, enemies, potions))


def test_no_action_of_a_long_list_is_out_of_reach():
    offers = tuple(make(model.Card, id=f"card:JAB:{n}") for n in range(100))
    screen = model.Selection(id="", source="upgrade", offers=offers)
    listed = [action("pick_card", one.id) for one in offers[3:]]
    state = state_of(screen, [*listed, action("choose", "unlisted"), action("confirm")])
    check_every_action_is_within_reach(state)
    assert actions.Choices(state).actions()[actions.OPTION + 3] == listed[0]


@pytest.mark.sized
@pytest.mark.parametrize("scene", size(["hand", "shop", "sphere"], SCENES))
def test_no_action_of_a_screen_is_out_of_reach_and_its_words_are_known(assemblies, tmp_path, scene):
    state = for_a_bot(to_state(SCENES[scene](full_rig(assemblies, tmp_path)), False))
    with warnings.catch_warnings():
        warnings.simplefilter("error" if state.observation.run and state.actions else "ignore")
        check_every_action_is_within_reach(state)


def test_infinite_health_is_the_largest_number_and_not_zero():
    state = crowded_fight(1, 1, 0)
    seen, (enemy,) = state.observation, state.observation.fight.enemies
    enemy = enemy.model_copy(update={"hp": None, "max_hp": None, "hp_is_infinite": True})
    fight = seen.fight.model_copy(update={"enemies": (enemy,)})
    state = state.model_copy(update={"observation": seen.model_copy(update={"fight": fight})})
    (row,) = rows_of(state, actions.Choices(state))["enemies"]
    assert (row["hp"], row["max_hp"]) == (9999, 9999)


def test_indices_keep_their_meaning():
    listed = actions.Choices(crowded_fight(10, 6, 5)).actions()
    assert {index: listed[index].id for index in (0, 6, 14, 75, 76, 110, 111, 115, 116)} == {
        0: "end_turn",
        6: "play_card/card:JAB:0",
        14: "play_card/card:JAB:1/enemy:DUST_MITE:0",
        75: "play_card/card:JAB:9/enemy:DUST_MITE:5",
        76: "use_potion/potion:STARCH:0",
        110: "use_potion/potion:STARCH:4/enemy:DUST_MITE:5",
        111: "discard_potion/potion:STARCH:0",
        115: "discard_potion/potion:STARCH:4",
        116: "play_card/card:JAB:0/pet:CAT:1",
    }
    plain = [action(kind) for kind in ("end_turn", "proceed", "skip", "confirm", "cancel")]
    assert actions.Choices(state_of(model.Combat(), plain[::-1])).actions() == dict(
        enumerate(plain)
    )
    assert actions.COUNT == 148


def test_rows_that_do_not_fit_are_named():
    state = crowded_fight(11, 7, 5)
    assert set(tables.overflowing(rows_of(state, actions.Choices(state)))) == {"hand", "enemies"}


@pytest.mark.sized
def test_the_tables_are_as_documented():
    docs = (ROOT / "docs/reference/environment.md").read_text()
    for name, (rows, words, numbers) in tables.TABLES.items():
        (line,) = re.findall(rf"(?m)^\| [^|]*`{name}`[^|]* \| [0-9]+ \|.*", docs)
        assert f"| {rows} | {', '.join(words)} | {', '.join(numbers)} |" in line


def test_the_shipped_words_keep_their_numbers():
    words = Vocabulary().words[:231]
    assert hashlib.sha256("\n".join(words).encode()).hexdigest()[:16] == "2ed08d7631d729ad"


def test_two_users_of_a_file_agree_and_it_only_grows(tmp_path):
    first, second = Vocabulary(file := tmp_path / "words.json"), Vocabulary(file)
    shipped = Vocabulary().words
    a, b = first.number("card:A"), second.number("card:B")
    assert (second.number("card:A"), first.number("card:B")) == (a, b)
    frozen = Vocabulary(file, grows=False)
    assert frozen.words[: len(shipped)] == shipped
    assert (frozen.words[a], frozen.words[b]) == ("card:A", "card:B")
    with pytest.warns(UserWarning, match="unknown_word"):
        assert frozen.number("card:C") == UNKNOWN
    first.add(map(str, range(CAPACITY)))
    with pytest.warns(UserWarning, match="It is full"):
        assert first.number("card:C") == UNKNOWN
    file.unlink()
    with pytest.raises(ToolError, match="lost or changed words"):
        second.number("card:D")


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"version": 2}, "vocabulary_version"),
        ({"format": "other"}, "invalid_vocabulary"),
        ({"words": ["card:A"]}, "does not begin with"),
        ({"words": ["<nothing>", "<unknown>", "a", "a"]}, "a word twice"),
        ({"words": [None]}, "words.0"),
    ],
)
def test_a_damaged_vocabulary_is_refused_and_left_alone(tmp_path, change, complaint):
    Vocabulary(file := tmp_path / "words.json")
    file.write_text(text := json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(ToolError, match=complaint):
        Vocabulary(file)
    assert file.read_text() == text
