"""Trouble with the game changes no result."""

from contextlib import closing

import pytest

from game_mod.client.blocking import Game
from game_mod.client.errors import StaleError, problem
from game_mod.tools.learning.bots.naming import find_bot
from game_mod.tools.learning.evaluation.player import Player
from game_mod.tools.learning.evaluation.results import Rules, Trial
from game_mod.tools.learning.own_game import TRIES, OwnGame, Setup
from game_mod.tools.learning.seat import GameLostError

BOT = """
from pathlib import Path
from game_mod.tools.learning.bots.greedy import choose as greedy

def choose(state):
    with Path(__file__).with_name("decisions").open("a") as file:
        file.write("x")
    return greedy(state)
"""


@pytest.mark.parametrize(("losses", "score"), [(1, 120), (TRIES, None)])
def test_a_victory_stands_when_the_game_is_lost_on_its_way_to_the_score(
    tmp_path, monkeypatch, losses, score
):
    (tmp_path / "bot.py").write_text(BOT)
    bot, troubles, read = find_bot(f"{tmp_path}/bot.py:choose"), [None] * losses, OwnGame.score

    def troubled(game):
        if not troubles:
            return read(game)
        troubles.pop()
        raise GameLostError("game_lost", "it crashed", "Start another run.")

    monkeypatch.setattr(OwnGame, "score", troubled)
    with closing(Player(Rules(Setup(sim=True), [bot], 60, 5000))) as player:
        result, recording, log, *_ = player.play(Trial(bot.name, "1"))
    assert (result.outcome, result.score, result.tries) == (
        "victory",
        score,
        min(losses + 1, TRIES),
    )
    assert len((tmp_path / "decisions").read_text()) == result.decisions
    assert recording
    assert ("it crashed" in log) == (score is None)


def test_an_action_that_came_too_late_is_no_decision_and_endless_ones_are_no_loss(monkeypatch):
    act, late = Game.act, []

    def acting(game, state, action, **more):
        if late and state.observation.fight and getattr(action, "kind", None) != "abandon_run":
            raise StaleError(problem("stale", f"{late.pop()}", "Read the state."))
        return act(game, state, action, **more)

    monkeypatch.setattr(Game, "act", acting)
    with closing(Player(Rules(Setup(sim=True), [find_bot("greedy")], 60, 6))) as player:
        results = []
        for count in (0, 20, 21 * TRIES):
            late[:] = range(count)
            results.append(player.play(Trial("greedy", "1")).result)
    smooth, bumpy, endless = results
    assert (bumpy.digest, bumpy.decisions, bumpy.tries) == (smooth.digest, 6, 1)
    assert endless.outcome == "game_failed"
    assert "keeps moving on" in endless.error


def test_a_bot_that_asks_for_too_much_memory_in_every_try_has_failed(tmp_path):
    (tmp_path / "bot.py").write_text("def choose(state): return bytes(2**60)")
    bot = find_bot(f"{tmp_path}/bot.py:choose")
    with closing(Player(Rules(Setup(sim=True), [bot], 60, 5000))) as player:
        result = player.play(Trial(bot.name, "1")).result
    assert (result.outcome, result.tries) == ("bot_failed", TRIES)
    assert result.error.startswith("bot_threw: MemoryError")
