"""A reshuffle keeps all that is seen, and gives a future that says nothing of the true one."""

import json
from collections import Counter
from pathlib import Path

import pytest

import game_mod
from tests.support.branching import choose, play, shown

pytestmark = pytest.mark.sweep

_STORED = Path(__file__).parent
_FIGHT = {"encounter": "CELLAR_NEWT_NORMAL"}
_FUTURES = range(12)


@pytest.fixture(scope="module")
def launched():
    with game_mod.launch(sim=True, campaign="full") as (one,):
        yield one


@pytest.fixture
def game(launched):
    with launched.reset(all_actions=True) as client:
        yield client


def until(game, state, is_there):
    for _ in range(200):
        if is_there(state):
            return state
        state = game.act(state, choose(state))
    raise AssertionError("the run never got there")


def in_a_fight(game):
    return until(game, game.start_run("ironclad", seed="FAIR"), lambda now: now.screen == "combat")


def course(game, state, count=25):
    states = [state]
    while len(states) <= count and states[-1].screen != "ending":
        states.append(play(game, states[-1], 1))
    return [shown(one, with_log=False) for one in states]


def test_the_state_stays_and_only_the_same_number_gives_the_same_future(game):
    state = play(game, in_a_fight(game), 2)
    point, seen = game.checkpoint(), shown(state)
    true = course(game, state)
    futures = []
    for number in (0, 1, 2, 0):
        state = game.restore(point, reshuffle=number)
        assert shown(state) == seen
        futures.append(course(game, state))
    assert futures[0] == futures[3]
    assert len({json.dumps(one) for one in (true, *futures)}) == 4
    assert course(game, game.restore(point)) == true


def test_a_future_does_not_depend_on_the_order_that_it_replaces(game):
    in_a_fight(game)
    point = game.checkpoint()
    futures = []
    for first in (1, 2, 7):
        game.restore(point, reshuffle=first)
        futures.append(course(game, game.restore(game.checkpoint(), reshuffle=7), 40))
    assert futures[0] == futures[1] == futures[2]
    # Otherwise a sandbox could be the true future of a run that began with a reshuffle.
    assert futures[2] != course(game, game.restore(point, reshuffle=7), 40)


def test_over_200_reshuffles_each_card_comes_first_about_equally_often(game):
    cards = [one.id for one in game.lookup(kind="card", limit=13).entries]
    state = game.start_scenario(
        character="ironclad", seed="FAIR", deck=cards, encounter="CELLAR_NEWT_NORMAL"
    )
    pile, point = Counter(x.name for x in state.observation.fight.draw), game.checkpoint()
    assert (len(pile), pile.total()) == (8, 8)
    firsts = Counter(
        game.act(game.restore(point, reshuffle=number), "end_turn").observation.fight.hand[0].name
        for number in range(200)
    )
    print(sorted(firsts.values()))
    assert set(firsts) == set(pile)
    # A fair shuffle exceeds this one time in a hundred, with seven degrees of freedom.
    assert sum((count - 25) ** 2 / 25 for count in firsts.values()) < 18.48


def _offers(game, state):
    state = until(game, state, lambda now: now.screen == "selection" and not now.observation.fight)
    return [one.name for one in state.observation.screen.offers]


def _gift(game, state):
    (bundle,) = (one for one in state.actions if "BUNDLE" in one.id)
    return game.act(state, bundle).observation.screen.model_dump(include={"offers"})


def _enemies(game, state):
    fight = until(game, state, lambda now: now.screen == "combat").observation.fight
    return [one.name for one in fight.enemies]


@pytest.mark.parametrize(
    ("scenario", "hidden"),
    [(_FIGHT, _offers), ({"event": "NEOW"}, _gift), ({}, _enemies)],
)
def test_rewards_events_and_the_next_room_are_others_too(game, scenario, hidden):
    state = game.start_scenario(character="ironclad", seed="FAIR", **scenario)
    if "event" in scenario:
        until(game, state, lambda now: any("BUNDLE" in one.id for one in now.actions))
    point = game.checkpoint()
    found = {json.dumps(hidden(game, game.restore(point, reshuffle=n))) for n in _FUTURES}
    assert len(found) > 2


def test_weak_fights_stay_first_and_no_encounter_comes_again_before_the_others(game):
    game.start_run("ironclad", seed="FAIR")
    point, saved = game.checkpoint(), []
    for number in range(4):
        until(game, game.restore(point, reshuffle=number), lambda now: now.screen == "combat")
        future = json.loads(game.checkpoint().save_text())["Future"]
        assert None not in future["Salts"]
        saved.append([one["Entries"] for one in future["Lineups"]])
    for fights, *_ in saved:
        assert [one.endswith("_WEAK") for one in fights] == [True] * 2 + [False] * 12
        assert len({*fights[:2]}) == 2
        assert len({*fights[2:5]}) == 3
    for lineups in zip(*saved, strict=True):
        assert len({tuple(one) for one in lineups}) > 1


def test_each_later_decision_has_a_checkpoint_that_keeps_that_future(game):
    """An event takes its dice from a number that the game's save does not keep."""
    game.start_run("ironclad", seed="FAIR")
    state, points = game.restore(game.checkpoint(), reshuffle=3), []
    while state.screen != "ending" and state.observation.run.floor < 15:
        if not points or state.observation.run.floor > points[-1][0].floor:
            points.append((game.checkpoint(), course(game, state, 6)))
            state = game.restore(points[-1][0])
        events = [one for one in state.actions if one.id.endswith(":unknown")]
        state = game.act(state, events[0] if events else choose(state))
    assert "event" in {point.screen for point, _ in points}
    assert {point.version for point, _ in points} == {3}
    for point, later in points:
        assert course(game, game.restore(point), 6) == later
    game.abandon_run()
    game.start_run("ironclad", seed="FAIR")
    assert game.checkpoint().version == 1


def test_a_recording_replays_its_reshuffles(game, tmp_path):
    in_a_fight(game)
    state = play(game, game.restore(game.checkpoint(), reshuffle=5), 12)
    game.export(file := tmp_path / "run.jsonl")
    game.abandon_run()
    assert json.loads(file.read_text().partition("\n")[0])["version"] == 4
    assert shown(game.replay(file)) == shown(state)


def test_what_an_earlier_release_stored_still_has_its_future(game):
    assert game.replay(_STORED / "recording-4.jsonl").observation.run.floor == 4
    assert game.restore(_STORED / "checkpoint-3.json").observation.run.floor == 4


@pytest.mark.parametrize("number", [-1, 2**53, 1.5, "3", True])
def test_what_is_no_whole_number_from_0_is_refused_untouched(game, number):
    state = in_a_fight(game)
    with pytest.raises(game_mod.RefusedError, match="reshuffle"):
        game.restore(game.checkpoint(), reshuffle=number)
    assert game.state().state_id == state.state_id


def test_one_operation_id_does_not_serve_two_futures(game):
    in_a_fight(game)
    point = game.checkpoint()
    first = game.restore(point, reshuffle=1, operation_id="once")
    assert game.restore(point, reshuffle=1, operation_id="once").state_id == first.state_id
    with pytest.raises(game_mod.RefusedError):
        game.restore(point, reshuffle=2, operation_id="once")
