"""What a step is rewarded and counted for, when the game does not simply follow it."""

import asyncio
import sys
from unittest.mock import Mock

import pytest

from game_mod.gym import SpireEnv
from game_mod.protocol import model
from game_mod.protocol.errors import ToolError
from game_mod.tools.learning.environment import spire
from game_mod.tools.learning.seat import GameLostError, MovedOnError
from tests.tools.learning.states import action, crowded_fight, make, state_of

END_TURN = 0
LOST = GameLostError("game_lost", "it crashed", "Start another run.")


def fighting(hp):
    run = make(model.Run, hp=hp, max_hp=100)
    return state_of(model.Combat(), [action("end_turn")], run, make(model.Fight))


def walking(hp=100):
    run = make(model.Run, hp=hp, max_hp=100)
    return state_of(make(model.Rewards, options=()), [action("proceed")], run)


DEAD = state_of(model.Ending(won=False), [], make(model.Run, hp=0, max_hp=100))


@pytest.fixture
def scripted(monkeypatch):
    """Make an environment whose game answers each start and each action with the next reply."""

    def environment(*replies, **options):
        left = iter(replies)

        def answer(*_):
            if isinstance(reply := next(left), Exception):
                raise reply
            return reply

        monkeypatch.setattr(spire.OwnGame, "start_run", answer)
        monkeypatch.setattr(spire.OwnGame, "act", answer)
        monkeypatch.setattr(spire.OwnGame, "catalogue", lambda _: ())
        return SpireEnv(episode="fight", **{"between_fights": lambda _: "proceed"} | options)

    return environment


def test_a_stale_step_is_neither_rewarded_nor_counted_and_no_reward_is_lost(scripted):
    late = fighting(80)
    env = scripted(fighting(100), fighting(90), MovedOnError(late), fighting(75), max_steps=2)
    env.reset()
    assert env.step(END_TURN)[1:4] == (-0.1, False, False)
    *result, info = env.step(END_TURN)[1:]
    assert (result, info["stale"], info["state"]) == ([0, False, False], True, late)
    *result, info = env.step(END_TURN)[1:]
    assert (result, info["stale"]) == ([-0.15, False, True], False)


def test_a_users_reward_hears_only_of_actions_that_ran(scripted):
    heard = []
    first, late, last = fighting(100), fighting(90), fighting(80)
    env = scripted(first, MovedOnError(late), last, reward=lambda *step: heard.append(step) or 1)
    env.reset()
    assert [env.step(END_TURN)[1] for _ in range(2)] == [0, 1]
    assert heard == [(first, action("end_turn"), last)]


@pytest.mark.parametrize(("end", "won", "reward"), [(DEAD, False, -1.9), (walking(90), True, 1)])
def test_an_end_that_comes_late_still_has_its_reward(scripted, end, won, reward):
    env = scripted(fighting(100), fighting(90), MovedOnError(end))
    env.reset()
    env.step(END_TURN)
    *result, info = env.step(END_TURN)[1:]
    assert (result, info["won"], info["stale"]) == ([reward, True, False], won, True)


def test_the_way_to_a_fight_goes_on_from_where_the_game_has_moved(scripted):
    env = scripted(walking(), MovedOnError(walking()), fighting(70))
    assert env.reset()[1]["state"] == fighting(70)


def test_a_reset_says_that_it_lost_the_run_that_was_to_go_on(scripted):
    env = scripted(fighting(100), walking(), LOST, fighting(70))
    assert "error" not in env.reset()[1]
    assert env.step(END_TURN)[4]["won"]
    assert env.reset()[1]["error"] == str(LOST)


def test_a_named_seed_is_never_replaced_by_another(scripted):
    with pytest.raises(ToolError, match=r"no_fight: .*ABC"):
        scripted(walking(), DEAD, fighting(70)).reset(options={"seed": "ABC"})
    assert scripted(walking(), DEAD, fighting(70)).reset()[1]["state"] == fighting(70)


def test_a_table_does_not_overflow_in_silence(scripted):
    with pytest.warns(UserWarning, match="table_overflow: `enemies` has room for 6 rows"):
        assert scripted(crowded_fight(1, 7, 0)).reset()[1]["overflow"] == ("enemies",)


GUIDE = """
import game_mod

class Guide:
    def __init__(self, worth: float):
        self.worth, self.asked = worth, 0

    async def choose(self, state, context):
        self.asked += 1
        if self.asked == 1:
            raise game_mod.TryAgain(after=0)
        return game_mod.Choice("proceed", metrics={"worth": self.worth})

    def finish(self, state):
        print(state.screen, self.asked)
"""


def test_the_bot_between_fights_can_be_a_named_class_that_lives_for_one_run(
    scripted, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "guide.py").write_text(GUIDE)
    replies = [walking(), fighting(70), walking(), fighting(60), DEAD, walking(), fighting(70)]
    env = scripted(*replies, between_fights=f"{tmp_path}/guide.py:Guide,worth=1.5")
    assert env.reset()[1]["metrics"] == {"worth": 1.5}
    env.step(END_TURN)
    assert env.reset()[1]["metrics"] == {"worth": 3}
    env.step(END_TURN)
    assert capsys.readouterr().out == "ending 3\n"
    assert env.reset()[1]["metrics"] == {"worth": 1.5}
    env.close()
    with pytest.raises(ToolError, match=r"invalid_bot.*needs the parameter worth"):
        scripted(between_fights=f"{tmp_path}/guide.py:Guide")


def test_an_async_bot_between_fights_plays_in_a_thread_that_runs_a_loop(scripted):
    async def choose(_):
        return "proceed"

    async def notebook():
        with scripted(walking(), fighting(70), between_fights=choose) as env:
            return env.reset()[1]["state"]

    assert asyncio.run(notebook()) == fighting(70)


def test_a_game_that_fails_in_a_request_is_lost_whatever_the_bot_makes_of_it(scripted, monkeypatch):
    def choose(_, context):
        try:
            context.map()
        except ToolError:
            raise ValueError from None

    monkeypatch.setattr(spire.OwnGame, "map", Mock(side_effect=LOST))
    env = scripted(walking(), fighting(70), between_fights=choose)
    assert env.reset()[1]["state"] == fighting(70)
