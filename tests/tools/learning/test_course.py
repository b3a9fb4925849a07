"""What plans, notes, metrics, `finish` and a bot's signals make of a run."""

import json
import signal
from contextlib import closing

import pytest

from game_mod import read_recording
from game_mod.tools.learning.bots.naming import find_bot
from game_mod.tools.learning.evaluation.player import Player
from game_mod.tools.learning.evaluation.results import Rules, Trial
from game_mod.tools.learning.own_game import OwnGame, Setup
from game_mod.tools.learning.seat import lost
from tests.support.evaluation import evaluating, results_in, wait_for

# It ends every turn at once, and so loses quickly. The seed says what else it does.
BOT = """
from game_mod import CannotPlay, Choice, TryAgain

class Bot:
    def __init__(self):
        self.asked = 0

    def choose(self, state, context):
        self.asked += 1
        self.seed = state.observation.run.seed
        context.count(calls=1)
        context.keep(context.stopped and context.stopped.code)
        if self.asked == 2:
            context.map()
        if self.seed == "AWAY" or self.asked == 3:
            raise TryAgain("it is down", after=0)
        if self.seed == "HALT":
            raise CannotPlay("wrong_key", "the key is wrong", "Give another.")
        if not state.observation.fight:
            return state.actions[0]
        if self.asked > 4:
            return ["end_turn"] * 99
        play = next(one for one in state.actions if one.kind == "play_card")
        return Choice([play, "end_turn" if self.asked == 2 else "save_quit"], note="why " * 200)

    def finish(self, state, context):
        context.count(lost=not state.observation.screen.won)
        if self.seed == "THREW":
            raise ValueError("too late")
"""


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    (file := tmp_path_factory.mktemp("bot") / "bot.py").write_text(BOT)
    with closing(Player(Rules(Setup(sim=True), [find_bot(f"b={file}:Bot")], 60, 5000))) as player:
        yield lambda seed: player.play(Trial("b", seed))


def fail_once(monkeypatch, name):
    usual = getattr(OwnGame, name)

    def failing(_):
        monkeypatch.setattr(OwnGame, name, usual)
        raise lost("it crashed")

    monkeypatch.setattr(OwnGame, name, failing)


def test_a_run_is_the_same_when_the_game_fails_in_a_request_and_at_the_end(
    play, monkeypatch, tmp_path
):
    smooth = play("1")
    fail_once(monkeypatch, "map")
    fail_once(monkeypatch, "recording")
    bumpy = play("1")
    kept = [json.loads(line) for line in smooth.kept.splitlines()]
    stops = [None, None, None, None, "action_not_current", "unforeseen"]
    assert [one["value"] for one in kept[:6]] == stops
    assert [one["decision"] for one in kept[:6]] == [1, 2, 4, 4, 5, 6]
    assert smooth.result.metrics == bumpy.result.metrics == {"calls": len(kept), "lost": 1}
    assert (smooth.result.discarded_metrics, bumpy.result.discarded_metrics) == ({}, {"calls": 2})
    assert (bumpy.result.digest, bumpy.result.tries) == (smooth.result.digest, 3)
    assert len(bumpy.kept.splitlines()) == len(kept) + 2
    for number, played in enumerate((smooth, bumpy)):
        (file := tmp_path / f"{number}.jsonl").write_text(played.recording)
        notes = [one.note for one in read_recording(file)][1:]  # The first starts the run.
        assert len(notes) == played.result.decisions
        assert notes[:5] == [None, *[("why " * 200)[:499] + "…"] * 3, None]


def test_an_outcome_stands_when_finish_throws(play):
    result, _, log, *_ = play("THREW")
    assert (result.outcome, result.metrics["lost"]) == ("defeat", 1)
    assert result.error == "finish_failed: bot_threw: ValueError: too late"
    assert "in finish" in log


@pytest.mark.parametrize(
    ("seed", "error", "calls", "stop"),
    [("AWAY", "bot_unavailable: ", 7, None), ("HALT", "wrong_key: ", 1, "Give another.")],
)
def test_a_bot_that_cannot_play_has_not_lost_and_its_costs_are_kept(play, seed, error, calls, stop):
    played = play(seed)
    result = played.result
    assert (result.won, result.tries, result.metrics) == (None, 1, {})
    assert result.error.startswith(error)
    assert result.discarded_metrics == {"calls": calls}
    assert len(played.kept.splitlines()) == calls
    assert (played.stop and played.stop.remedy) == stop


def test_ctrl_c_loses_nothing_that_a_run_has_counted_or_kept(tmp_path):
    (tmp_path / "bot.py").write_text(
        "import time\ndef choose(_, context):\n"
        " context.count(usd=2), context.keep('paid'), open('waiting', 'w'), time.sleep(600)"
    )
    with evaluating(output := tmp_path / "out", "bot.py:choose", "--bot-timeout", 600) as process:
        wait_for(process, (tmp_path / "waiting").exists)
        process.send_signal(signal.SIGINT)
        assert "Stopped. 0 of 100 runs are done" in process.communicate()[0]
    (result,) = results_in(output)
    assert (process.returncode, result["won"], result["discarded_metrics"]) == (
        130,
        None,
        {"usd": 2},
    )
    assert json.loads((output / result["kept"]).read_text())["value"] == "paid"
