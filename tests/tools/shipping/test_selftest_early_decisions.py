"""`selftest` reports a settled state that moves on by itself."""

import re

import game_mod
from game_mod.tools.launching.simulator import Options
from game_mod.tools.shipping import selftest
from tests.support.ascension import TOKEN
from tests.support.simulated import launch


def test_a_long_gap_between_chained_effects_is_a_problem(tmp_path, monkeypatch):
    monkeypatch.setattr(selftest, "MOST_DECISIONS", 20)
    options = Options(fps=1000, counted_fps=60, animation_ms=33, faults="long-gap@1")
    with launch(tmp_path, options) as game, game_mod.connect(game.url, token=TOKEN) as client:
        test = selftest.SelfTest(client)
        test.play()
        test.add_failures()
    (problem,) = test.problems
    assert re.match(r"moved_on: combat changed \S+ s after (play_card|end_turn)", problem)
    assert "moved on by themselves: 1\n" in "\n".join(test.report())
