"""At random decisions, a restore in another process continues exactly as the original did."""

import random
from itertools import pairwise
from typing import NamedTuple

import pytest

import game_mod
from tests.stress import size
from tests.support.branching import choose, ordinary, shown

# This is long enough to reach the next room, and the draws in it, from nearly anywhere.
_FOLLOWED = size(10, 40)
_CHARACTERS = ("ironclad", "silent", "defect", "regent", "necrobinder")
_SCREENS = {"map", "combat", "rewards", "selection", "rest_site", "shop", "event"}


class Moment(NamedTuple):
    state: object
    point: object
    action: str | None


def kind_of(state):
    screen, place = state.observation.screen, "in a fight" if state.observation.fight else ""
    detail = getattr(screen, "source", None) or getattr(screen, "id", "")
    return state.screen, detail, place


def play_a_run(game, number, chance):
    """Play mostly as the demo's bot does, which gets far, with a checkpoint at each decision."""
    setup = {"seed": f"BACK{number}", "standard": number % 2 == 0}
    state, moments = game.start_run(_CHARACTERS[number % 5], **setup), []
    while state.screen != "ending" and len(moments) < size(45, 2000):
        is_random = chance.random() < (0.1 if state.screen == "combat" else 0.5)
        action = chance.choice(ordinary(state)) if is_random else choose(state)
        moments.append(Moment(state, game.checkpoint(), action.id))
        state = game.act(state, action)
    game.abandon_run()
    return [*moments, Moment(state, None, None)]


def sample(runs, count, chance):
    """Draw one decision of each kind of screen, since most are in fights, and the rest evenly."""
    tails, by_kind = [run[place:] for run in runs for place in range(len(run) - 1)], {}
    chance.shuffle(tails)
    for tail in tails:
        by_kind.setdefault(kind_of(tail[0].state), tail)
    drawn = list(by_kind.values())[:count]
    firsts = set(map(id, drawn))
    return [*drawn, *(tail for tail in tails if id(tail) not in firsts)][:count]


@pytest.mark.sized
@pytest.mark.parametrize("campaign", ["short", "full"])
def test_a_restore_in_another_process_continues_as_the_original_did(campaign):
    chance = random.Random(campaign)
    with game_mod.launch(2, sim=True, campaign=campaign) as (first, second):
        with first.connect(all_actions=True) as game:
            runs = [play_a_run(game, number, chance) for number in range(size(1, 6))]
        tails = sample(runs, size(6, 50), chance)
        chance.shuffle(tails)
        with second.connect(all_actions=True) as game:
            followed = sum(follow(game, tail) for tail in tails)
        assert (first.restarts, second.restarts) == (0, 0)

    kinds = {kind_of(tail[0].state) for tail in tails}
    assert {screen for screen, *_ in kinds} >= size({"combat", "event"}, _SCREENS)
    points = [tail[0].point for tail in tails]
    print(
        f"{campaign}: {len(points)} restores at {len(kinds)} kinds of screen, on floors up to "
        f"{max(x.floor for x in points)}, with up to {max(len(x.actions) for x in points)} "
        f"actions; {followed} later decisions were the same"
    )


def follow(game, tail):
    """Restore the first moment, and take the original's actions. Return how many there were."""
    # A load has no log, since nothing has happened yet.
    state, has_log = game.restore(tail[0].point), bool(tail[0].point.actions)
    assert shown(state, with_log=has_log) == shown(tail[0].state, with_log=has_log)
    steps = list(pairwise(tail[: _FOLLOWED + 1]))
    for before, after in steps:
        state = game.act(state, before.action)
        assert shown(state) == shown(after.state)
    return len(steps)
