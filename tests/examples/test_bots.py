"""Runs the bots of the guide to writing one."""

import re
from contextlib import closing
from pathlib import Path

import pytest

from game_mod import TryAgain, connect
from game_mod.tools.learning.bots.context import Context
from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.bots.mind import Loop, Mind
from game_mod.tools.learning.bots.turns import take_turn
from game_mod.tools.learning.seat import Seat
from tests.examples.reader import changed, shell
from tests.examples.test_current import EXAMPLES
from tests.support.party import unused_port
from tests.tools.learning.states import crowded_fight


def example(holding):
    (found,) = (x for name, x in EXAMPLES.items() if name.startswith("bots.md") and holding in x)
    return found


def test_the_first_bot_drinks_and_says_why():
    Path("careful.py").write_text(example("# careful.py"))
    # `evaluate` has tests of its own, and each command of the docs is parsed elsewhere.
    printed = shell(changed(example("game-mod play"), only=("game-mod evaluate", ": ")))
    potions = len(re.findall(r"\n +I have only \d+ health.\n", printed))
    assert printed.endswith(f"\npotions: {potions}\n")


def test_the_class_counts_floors_and_the_plan_plays_a_turn(game, monkeypatch):
    monkeypatch.setenv("GAME_MOD_HOME", str(game.home))
    exec(example("# scout.py") + example("context.stopped"), names := {})
    with connect() as client, closing(Loop()) as loop:
        desk = Desk(Seat(client))
        scout, planner = (
            Mind(names[x], {}, Context(desk.answer), loop) for x in ("Scout", "choose")
        )
        state = desk.seat.sit(client.start_run("ironclad"))
        state = take_turn(desk, scout.choose(state).ids, None).state
        scout.finish(state)
        assert desk.metrics == {"floors_seen": 1}
        after = take_turn(desk, planner.choose(state).ids, None).state
    before, after = (one.observation.fight.enemies for one in (state, after))
    assert sum(one.hp for one in after) < sum(one.hp for one in before)


def test_a_server_that_is_away_is_no_loss():
    exec(example("urlopen"), names := {})
    url = f"http://127.0.0.1:{unused_port()}"
    with pytest.raises(TryAgain, match="refused"):
        names["choose"](crowded_fight(0, 1, 0), Context(lambda *_: None), url)
