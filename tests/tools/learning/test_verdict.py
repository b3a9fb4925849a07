"""The verdict on two bots answers the same question as its interval, and is seldom wrong."""

import random
import re
from functools import cache
from itertools import count, repeat

import pytest

from game_mod.tools.learning.evaluation import summary
from game_mod.tools.learning.evaluation.results import Result
from tests.stress import size

TOP, WIN, FAILED = 48, 49, 0
TABLES = size(40, 2000)


@cache
def run(bot, seed, floor):
    outcome = {WIN: "victory", FAILED: "bot_failed"}.get(floor, "defeat")
    floor = max(min(floor, TOP), 1)
    return Result(bot=bot, seed=str(seed), outcome=outcome, won=outcome == "victory", floor=floor)


def table(**floors):
    runs = {bot: list(map(run, repeat(bot), count(), own)) for bot, own in floors.items()}
    return summary.comparisons(runs, TOP).rows


def test_many_small_leads_do_not_outweigh_a_lower_mean():
    _, floors = table(a=[8] * 64 + [1] * 36, b=[7] * 100)
    assert floors[3:] == ["-1.52 (-2.28 to -0.70)", "64", "36", "0", "< 0.001", "b"]


def test_a_victory_ranks_above_a_defeat_at_the_last_boss():
    wins, floors = table(a=[WIN] * 20, b=[TOP] * 20)
    assert floors[3].startswith("+1.00 ")
    assert (floors[4], floors[-1], wins[-1]) == ("20", "a", "a")


def test_a_few_seeds_name_no_better_bot():
    assert {row[-1] for row in table(a=[WIN] * 5, b=[2] * 5)} == {"undecided"}


def test_more_bots_ask_for_more_evidence():
    two = {"a": [WIN] * 8, "b": [2] * 8}
    assert table(**two)[0][-1] == "a"
    assert table(**two, c=[2] * 8, d=[2] * 8, e=[2] * 8)[0][-1] == "undecided"


def test_a_verdict_that_rests_on_failed_runs_says_so():
    assert table(a=[WIN] * 20, b=[FAILED] * 12 + [WIN] * 8)[0][-1] == "a (rests on 12 failed runs)"
    assert table(a=[WIN] * 20, b=[FAILED] + [2] * 19)[0][-1] == "a"


def one_of(*floors):
    return lambda dice, _: floors[int(dice.random() * len(floors))]


# Each gives a run's floor from the bot's dice and the seed's difficulty, which is from 0 to 1.
WORLDS = {
    "any floor": lambda dice, _: dice.randint(1, WIN),
    "win or die at once": lambda dice, _: dice.choice((1, WIN)),
    "rare wins": lambda dice, _: WIN if dice.random() < 0.05 else dice.randint(2, 8),
    "walls at bosses": one_of(5, 5, 16, 16, 16, 16, 32, 32, TOP, WIN),
    "the seed decides much": lambda dice, hard: min(int(60 - 50 * hard - 9 * dice.random()), WIN),
    "wins and floors apart": one_of(2, TOP, TOP, WIN, WIN, WIN),
}


@pytest.mark.sized
@pytest.mark.parametrize("bots", [2, 3, 4, 5])
def test_equal_bots_get_a_winner_in_at_most_one_table_in_twenty(bots):
    dice, named = random.Random(bots), {}
    for world, floor in WORLDS.items():
        for seeds in size((3, 30), (3, 8, 15, 30, 100, 300)):
            named[world, seeds] = 0
            for _ in range(TABLES):
                hard = [dice.random() for _ in range(seeds)]
                rows = table(**{bot: [floor(dice, x) for x in hard] for bot in "abcde"[:bots]})
                named[world, seeds] += any(row[-1] != "undecided" for row in rows)
                for row in rows:
                    check_agreement(row)
    worst = max(named, key=named.get)
    share = sum(named.values()) / TABLES / len(named)
    print(f"{bots} bots: {share:.2%} of all tables, and {named[worst] / TABLES:.2%} in {worst}.")
    assert share <= 0.05
    if TABLES >= 1000:  # Fewer tables of one kind are too few to judge that kind.
        assert named[worst] / TABLES <= 0.05


@pytest.mark.sized
def test_unequal_bots_get_the_verdict_of_their_interval():
    dice, verdicts = random.Random(0), set()
    for _ in range(size(300, 20_000)):
        seeds, worlds = dice.randint(1, 60), dice.choices(list(WORLDS.values()), k=3)
        floors = [[floor(dice, dice.random()) for _ in range(seeds)] for floor in worlds]
        for row in table(**dict(zip("abc", floors, strict=True))):
            check_agreement(row)
            verdicts.add(row[-1])
    assert verdicts == {"a", "b", "c", "undecided"}


def check_agreement(row):
    """Read the row as a person would. A bound that is rounded to 0 keeps its sign."""
    first, second, measure, interval, *_, chance, better = row
    value, low, high = re.findall(r"[+-][\d.]+", interval)
    assert better == (first if low[0] == "+" else second if high[0] == "-" else "undecided")
    assert (float(chance.removeprefix("< ")) < 0.05) == (better != "undecided")
    most = 100 if measure == "Win rate" else TOP
    assert -most <= float(low) <= float(value) <= float(high) <= most
