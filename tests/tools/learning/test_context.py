"""A bot's requests, from its own process: whose time they take, and whose failure they are."""

import json
import time
from contextlib import closing

import pytest

from game_mod.protocol.messages import Page
from game_mod.tools.learning.bots import desk as desks
from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.bots.failures import BotError
from game_mod.tools.learning.bots.naming import find_bot
from game_mod.tools.learning.evaluation.bot_process import BotProcess
from game_mod.tools.learning.seat import GameLostError, Seat, lost
from tests.tools.learning.states import crowded_fight

KEY = 'a "quoted" key'
BOT = """
import sys, time
from concurrent.futures import ThreadPoolExecutor
from game_mod.protocol.errors import ToolError
from game_mod.tools.learning.bots.choice import Choice

def choose(state, context, api_key):
    match len(state.observation.fight.hand):
        case 0: context.lookup("slow")
        case 1: context.lookup("slow"), 1 / 0
        case 2:
            try: context.map()
            except BaseException: pass
        case 3:
            while True: context.lookup()
        case 4:
            while True: context.count(n=1)
        case 5: context.allow(600), time.sleep(0.7)
        case 6:
            try: context.lookup(kind="spell")
            except ToolError as error: print(error.code)
        case 7:
            with ThreadPoolExecutor(4) as pool:
                print(*pool.map(lambda n: context.lookup(offset=n).total, range(50)))
        case 8:
            context.keep({api_key: [f"\\n{api_key}"]})
            return Choice("end_turn", note=api_key, metrics={api_key: 1})
        case 9:
            for _ in range(3): context.keep("x" * 100)
        case 10: sys.earlier = context
        case 11: sys.earlier.count(n=1)
    return "end_turn"
"""


class StubSeat(Seat):
    def lookup(self, query):
        # This is longer than the bot's limit, and than a gap that counts as a suspension.
        time.sleep(1.1 if query.q == "slow" else 0)
        return Page(entries=(), total=query.offset, next_offset=None)

    def map(self):
        raise lost("it crashed")


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    (file := tmp_path_factory.mktemp("bot") / "bot.py").write_text(BOT)
    with closing(BotProcess(find_bot(f"{file}:choose,api_key={KEY}"), 0.5)) as bot:
        yield bot


def play(bot, case, desk=None):
    bot.load()
    bot.begin("1")
    try:
        decided = bot.choose(crowded_fight(case, 1, 0), desk or Desk(StubSeat()))
    finally:
        log = bot.end()
    return decided, log


@pytest.mark.parametrize("case", [0, 5])
def test_the_games_time_and_an_allowed_wait_are_not_the_bots(bot, case):
    assert play(bot, case)[0].ids == ["end_turn"]


def test_a_slow_answer_excuses_no_later_failure(bot):
    with pytest.raises(BotError, match="bot_threw: ZeroDivisionError"):
        play(bot, 1)


def test_a_bot_cannot_catch_the_games_failure(bot):
    with pytest.raises(GameLostError, match="it crashed"):
        play(bot, 2)


@pytest.mark.parametrize(("case", "code"), [(3, "too_many_requests"), (4, "bot_hung")])
def test_a_bot_that_asks_for_ever_fails(bot, monkeypatch, case, code):
    monkeypatch.setattr(desks, "MOST_REQUESTS", 20)
    with pytest.raises(BotError, match=code):
        play(bot, case)


def test_a_bot_can_catch_its_own_mistake(bot):
    assert play(bot, 6)[1] == "invalid_request\n"


def test_each_thread_gets_its_own_answer(bot):
    assert play(bot, 7)[1].split() == [str(number) for number in range(50)]


def test_a_secret_is_in_no_note_no_name_of_a_metric_and_no_kept_line(bot):
    decided, _ = play(bot, 8, desk := Desk(StubSeat()))
    assert (decided.note, desk.shown_metrics(bot.hide)) == ("<secret>", {"<secret>": 1})
    assert json.loads(desk.shown_lines(bot.hide))["value"] == {"<secret>": ["\n<secret>"]}


def test_what_a_bot_keeps_is_bounded_and_says_where_it_was_cut(bot, monkeypatch):
    monkeypatch.setattr(desks, "_MOST_KEPT_BYTES", 200)
    play(bot, 9, desk := Desk(StubSeat()))
    lines = map(json.loads, desk.shown_lines(bot.hide).splitlines())
    assert [list(line)[-1] for line in lines] == ["value", "cut"]


def test_the_context_of_an_earlier_run_counts_for_no_later_one(bot):
    play(bot, 10)
    with pytest.raises(BotError, match="belongs to an earlier run"):
        play(bot, 11)
