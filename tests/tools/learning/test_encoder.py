"""The encoder gives what the environment gives, with no game."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import game_mod
from game_mod.gym import TABLES, Encoder, SpireEnv
from game_mod.protocol import model
from game_mod.tools.learning.environment import spire
from game_mod.tools.learning.environment.actions import NEXT_PAGE, OPTION
from tests.stress import size
from tests.tools.learning.states import action, crowded_fight, make, state_of

ID = "game_mod.gym:Spire-v0"
CARDS = tuple(make(model.Card, id=f"card:JAB:{n}") for n in range(70))
LONG_LIST = state_of(
    model.Selection(id="", source="upgrade", offers=CARDS),
    [action("pick_card", one.id) for one in CARDS],
    make(model.Run),
)


def same(one, other):
    return data_equivalence(one, other, exact=True)


def play_at_random(env, most):
    """Return each observation with its info, and the index that was then taken."""
    env.action_space.seed(0)
    steps, (observation, info) = [], env.reset(seed=1)
    while len(steps) < most and "won" not in info:
        index = env.action_space.sample(info["action_mask"])
        steps.append((observation, info, index))
        observation, *_, info = env.step(index)
    return steps


@pytest.mark.sized
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("campaign", ["full", "rare"])
def test_a_recording_becomes_exactly_the_arrays_and_indices_of_the_environment(tmp_path, campaign):
    # The rare campaign's words are not shipped, so only a file carries their numbers.
    words = tmp_path / "words.json" if campaign == "rare" else None
    with gymnasium.make(ID, campaign=campaign, vocabulary=words) as env:
        steps = play_at_random(env, size(150, 5000))
        (tmp_path / "run").write_text(env.unwrapped._game.recording())
    _, *decisions = game_mod.read_recording(tmp_path / "run")
    encoder = Encoder(vocabulary=words, grow_vocabulary=False)
    ours = [step for one in decisions for step in encoder.steps(one.state, one.action)]
    assert same(ours, [(observation, int(index)) for observation, _, index in steps])
    assert len({one.state.screen for one in decisions}) >= 4
    for observation, info, _ in steps:
        state, listed = info["state"], {n: x for n, x in enumerate(info["actions"]) if x}
        page = int(observation["scene"][0, TABLES["scene"].numbers.index("page")])
        assert encoder.mask(state, page=page).tolist() == info["action_mask"].tolist()
        assert [encoder.index(state, x.id, page=page) for x in listed.values()] == list(listed)
        assert {n: encoder.action(state, np.int64(n), page=page) for n in listed} == listed


def test_pages_are_turned_as_in_the_environment(monkeypatch):
    monkeypatch.setattr(spire.OwnGame, "start_run", lambda *_: LONG_LIST)
    env, encoder, last = SpireEnv(), Encoder(), LONG_LIST.actions[-1]
    pages = [env.reset()[0], env.step(NEXT_PAGE)[0], env.step(NEXT_PAGE)[0]]
    indices = [NEXT_PAGE, NEXT_PAGE, OPTION + 5]
    assert same(encoder.steps(LONG_LIST, last), list(zip(pages, indices, strict=True)))
    asked = []
    assert encoder.choose(LONG_LIST, lambda x: asked.append(x) or indices[len(asked) - 1]) == last
    assert same(asked, pages)


def test_a_policy_that_would_turn_pages_for_ever_has_to_choose():
    state = LONG_LIST.model_copy(update={"actions": LONG_LIST.actions[40:]})
    assert Encoder().choose(state, lambda x: x["action_mask"].argmax()) == state.actions[0]


def test_a_clients_state_gives_what_a_bots_does():
    offered = crowded_fight(2, 1, 0)
    whole = (action("save_quit"), *offered.actions, action("abandon_run"))
    of_a_client = offered.model_copy(update={"actions": whole})
    assert same(Encoder().observation(of_a_client), Encoder().observation(offered))


def test_a_word_whose_number_depends_on_the_games_list_is_not_passed_in_silence(tmp_path):
    deck = (make(model.Card, id="card:BASH:1"),)
    state = state_of(model.Combat(), [], make(model.Run, deck=deck))
    with pytest.warns(UserWarning, match="unlisted_word: 'card:BASH'"):
        assert Encoder().observation(state)["deck_words"][0, 0] == 6112
    Encoder(vocabulary=tmp_path / "words").observation(state)
    assert Encoder(vocabulary=tmp_path / "words", grow_vocabulary=False).words[6112] == "card:BASH"


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda x: x.observation(None), "invalid_option: the state is a NoneType"),
        (lambda x: x.mask(LONG_LIST, page=3), "invalid_option: .*no page 3.*0 to 2"),
        (lambda x: x.index(LONG_LIST, LONG_LIST.actions[-1]), "invalid_action: .*`steps`"),
        (lambda x: x.steps(LONG_LIST, "end_turn"), "invalid_action: 'end_turn' is not among"),
        (lambda x: x.action(LONG_LIST, 0), "invalid_action: no legal action has the index 0"),
        (lambda x: x.action(LONG_LIST, 116.5), "invalid_action: there is no action 116.5"),
        (lambda x: x.choose(LONG_LIST, lambda _: NEXT_PAGE), "invalid_action: .*the index 5"),
        (lambda x: x.choose(crowded_fight(1, 1, 0), lambda _: NEXT_PAGE), "has the index 5"),
    ],
)
def test_a_mistake_is_named(call, complaint):
    with pytest.raises(game_mod.ToolError, match=complaint):
        call(Encoder())
