"""A bot's sandbox: what it shows, what it leaves behind, and the bot that searches with it."""

from contextlib import closing

import pytest

import game_mod
from game_mod import Scenario
from game_mod.tools.learning.bots import greedy
from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.bots.look_ahead import SecondGame
from game_mod.tools.learning.own_game import OwnGame, Setup
from tests.support.evaluation import evaluate, results_in

_BOTS = """
import os, pathlib, signal
from game_mod.tools.learning.bots import greedy

def hand(state):
    return [card.name for card in state.observation.fight.hand]

class Peeker:
    def __init__(self, cheats=False):
        self.cheats, self.guess = cheats, None

    def choose(self, state, context):
        if self.guess:
            context.count(guesses=1, right=int(self.guess == hand(state)))
        self.guess, action = None, greedy.choose(state)
        if action.kind == "end_turn":
            self.guess = hand(context.sandbox(clairvoyant=self.cheats).act(action))
        return action
"""
_LONG_FIGHT = """
character = "ironclad"
deck = ["DUCK", "JAB", "STARGAZE", "BARREL_LID", "BROOM_SWEEP", "ECHO_JAB", "BIG_SWING",
        "CALL_THE_CAT", "STATIC_SOCKS", "METEORITE", "LINT", "DUCK", "DUCK"]
max_hp = 500
encounter = "ATTIC_KING_BOSS"
"""


@pytest.fixture(scope="module")
def games():
    setup = Setup(sim=True)
    with closing(OwnGame(setup)) as played, closing(SecondGame(setup)) as second:
        yield played, second


def seated(games, **scenario):
    """Return the first decision of a scenario, and a bot's context there."""
    played, second = games
    state = played.start_at(Scenario(character="ironclad", seed="BOX", **scenario))
    return state, game_mod.Context(Desk(played, second=second).answer)


def next_hand(sandbox):
    return tuple(card.name for card in sandbox.act("end_turn").observation.fight.hand)


def test_only_a_bot_that_is_marked_knows_its_next_hand_and_no_trial_is_recorded(tmp_path):
    (tmp_path / "bots.py").write_text(_BOTS)
    (tmp_path / "fight.toml").write_text(_LONG_FIGHT)
    bots = "fair=bots.py:Peeker", "seer=bots.py:Peeker,cheats=true", "greedy"
    printed = evaluate(output := tmp_path / "out", *bots, "--scenarios", "fight.toml", "--seeds", 2)
    results = results_in(output)

    def total(bot, name):
        return sum(one["metrics"][name] for one in results if one["bot"] == bot)

    assert total("seer", "right") == total("seer", "guesses") == total("fair", "guesses") >= 6
    assert total("fair", "right") == 0
    assert {one["bot"] for one in results if one["clairvoyant"]} == {"seer"}
    for shown in (printed, (output / "report.html").read_text()):
        assert "seer (clairvoyant)" in shown
        assert "fair (clairvoyant)" not in shown
    assert len({one["digest"] for one in results}) == 2
    for one in results:
        actions = [x.action.id for x in game_mod.read_recording(output / one["recording"])]
        assert (actions[0], len(actions)) == ("start_scenario", 1 + one["decisions"])


def test_each_sandbox_begins_at_the_decision_with_a_future_of_its_own(games):
    state, context = seated(games, encounter="ATTIC_KING_BOSS")
    assert context.sandbox().state == state
    hands = [next_hand(context.sandbox()) for _ in range(6)]
    assert len(set(hands)) > 3
    assert hands != [next_hand(context.sandbox(reshuffle=n)) for n in range(1, 7)]
    assert len({next_hand(context.sandbox(reshuffle=4)) for _ in range(3)}) == 1


def test_a_plan_in_a_sandbox_stops_as_it_would_in_the_game(games):
    sandbox = seated(games, encounter="ATTIC_KING_BOSS")[1].sandbox()
    assert sandbox.act(["end_turn", "end_turn"]).observation.fight.turn == 2
    assert sandbox.stopped.code == "unforeseen"
    sandbox.act("end_turn")
    assert sandbox.stopped is None


def test_a_bots_mistakes_are_named_and_leave_the_sandbox_usable(games):
    _, context = seated(games, encounter="ATTIC_KING_BOSS")
    earlier, sandbox = context.sandbox(), context.sandbox()
    mistakes = {
        "sandbox_closed": [lambda: earlier.act("end_turn")],
        "action_not_current": [lambda x=x: sandbox.act(x) for x in ("save_quit", [], None)],
        "invalid_request": [
            lambda: context.sandbox(-1),
            lambda: context.sandbox(1, clairvoyant=True),
        ],
    }
    for code, calls in mistakes.items():
        for call in calls:
            with pytest.raises(game_mod.ToolError, match=f"^{code}"):
                call()
    assert sandbox.act("end_turn").observation.fight.turn == 2


def test_a_sandbox_has_no_action_after_a_defeat_and_can_be_opened_again(games):
    state, context = seated(games, encounter="ATTIC_KING_BOSS", hp=1)
    sandbox = context.sandbox()
    while sandbox.state.actions:
        sandbox.act("end_turn")
    assert sandbox.state.observation.screen.won is False
    assert context.sandbox().state == state


def test_only_a_clairvoyant_sees_the_next_act(games):
    _, context = seated(games, deck=["BIG_SWING"] * 10, max_hp=500)

    def last_state(sandbox):
        while sandbox.state.actions and sandbox.state.observation.run.act == 0:
            sandbox.act(greedy.choose(sandbox.state))
        return sandbox.state

    fair = last_state(context.sandbox())
    assert (fair.screen, fair.observation.run.room, fair.actions) == ("rewards", "boss", ())
    assert last_state(context.sandbox(clairvoyant=True)).observation.run.act == 1


def test_only_a_clairvoyant_looks_under_the_fog_of_the_sphere(games):
    state, context = seated(games, event="CRYSTAL_SPHERE")
    assert context.sandbox().act(state.actions[0]).actions
    played, second = games
    assert played.act(state.actions[0]).observation.screen.kind == "crystal_sphere"
    context = game_mod.Context(Desk(played, second=second).answer)
    assert context.sandbox().state.actions == ()
    assert context.sandbox(clairvoyant=True).state.actions


def test_a_game_that_cannot_reshuffle_ends_the_command_and_scores_no_loss(tmp_path):
    flags = "--seeds", 1, "--without", "RoomSet.events"
    printed = evaluate(output := tmp_path / "out", "search", *flags, status=1)
    assert "member_missing: the sandbox cannot be opened" in printed
    assert [one["won"] for one in results_in(output)] == [None]


def test_search_blocks_a_deadly_blow_that_greedy_takes(tmp_path):
    (tmp_path / "fight.toml").write_text(
        'character = "ironclad"\ndeck = ["BIG_SWING", "DUCK", "DUCK", "DUCK", "JAB"]\nhp = 2\n'
        'encounter = "CELLAR_NEWT_NORMAL"\n'
    )
    output = tmp_path / "out"
    evaluate(output, "search", "greedy", "--scenarios", "fight.toml", "--seeds", 1)
    results = {one["bot"]: one for one in results_in(output)}
    assert (results["search"]["won"], results["greedy"]["won"]) == (True, False)
    assert results["search"]["metrics"]["trials"] > 0
    assert not results["search"]["clairvoyant"]
