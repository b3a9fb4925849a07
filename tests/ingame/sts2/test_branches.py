"""Whole runs on the API of each of Steam's branches, in games launched at the default speed."""

import random
from collections import Counter

import pytest

import game_mod
from game_mod.protocol.model import Kind
from game_mod.tools.launching.simulator import Options
from game_mod.tools.learning.bots.greedy import choose
from tests.stress import size
from tests.support.branching import shown
from tests.support.evaluation import evaluate, results_in
from tests.support.random_bot import RandomBot
from tests.support.simulated import launch

pytestmark = pytest.mark.sweep

BRANCHES = ["0.111", "0.114"]
# What every sweep of the rare campaign must meet at its full size.
RARE = {
    *("new_cards", "WAGER", "ENGRAVER", "PRUNER", "LOST_PROPERTY", "HAMPER", "fight_over"),
    *("between_acts", "infinite health", "hits"),
}
RARE_ON_THE_BETA = {"rest/evolve", "melodies"}


def what_is_shown(state):
    seen = state.observation
    yield getattr(seen.screen, "id", None)
    if fight := seen.fight:
        yield "infinite health" if any(x.hp_is_infinite for x in fight.enemies) else None
        yield "hits" if any(card.hits for card in fight.hand) else None
        yield "melodies" if fight.melodies else None


def play_runs(api, campaign, runs):
    """Play with each character in turn, mostly as the demo does. Any stall or `unknown` raises."""
    met, floors, chance = Counter(), [], random.Random(api)
    with game_mod.launch(sim=True, api=api, campaign=campaign) as (launched,):
        for number in range(runs):
            with launched.reset() as game:
                characters = game.state().observation.screen.characters
                character = characters[-1 - number % len(characters)]
                state = game.start_run(character, seed=f"B{number}")
                while state.screen != "ending":
                    others = [x for x in state.actions if x.kind != Kind.SAVE_QUIT]
                    strays = state.screen != "combat" and chance.random() < 0.3
                    action = chance.choice(others) if strays else choose(state)
                    met.update([*what_is_shown(state), action.id, character])
                    met["decisions"] += 1
                    state = game.act(state, action)
                floors.append(state.observation.run.floor)
                health = game.health()
                assert (health.status, health.failures, health.notes) == ("ready", (), ())
                assert health.tuning.speed == "instant"
        assert launched.restarts == 0
        log = next(launched.folder.rglob("godot.log")).read_text()
    assert [line for line in log.splitlines() if line.startswith(("[WARN]", "[ERROR]"))] == []
    print(f"{campaign} on {api}: {met['decisions']} decisions, ended on the floors {floors}")
    return met, characters


@pytest.mark.sized
@pytest.mark.parametrize("api", BRANCHES)
def test_runs_of_the_rare_campaign(api):
    met, characters = play_runs(api, "rare", runs := size(2, 20))
    assert ("FOOL" in characters) == (api == "0.114")
    assert met["new_cards"]
    if runs == 20:
        assert {*characters, *RARE, *(RARE_ON_THE_BETA if api == "0.114" else ())} <= set(met)


@pytest.mark.sized
@pytest.mark.parametrize("api", BRANCHES)
def test_runs_of_real_length(api):
    met, characters = play_runs(api, "full", size(1, 5))
    assert set(size(characters[-1:], characters)) <= set(met)


@pytest.mark.parametrize("api", BRANCHES)
def test_another_game_restores_each_rare_screen(api):
    restored = set()
    with (
        game_mod.launch(2, sim=True, api=api, campaign="rare") as (first, second),
        first.connect() as game,
        second.connect() as other,
    ):
        state = game.start_run("ironclad", seed="B0")
        while state.screen != "ending":
            if news := {state.screen, *what_is_shown(state)} - restored:
                again = other.restore(game.checkpoint())
                assert shown(again, with_log=False) == shown(state, with_log=False)
                restored |= news
            state = game.act(state, choose(state))
    assert restored >= {"combat", "infinite health", "between_acts"}, restored


@pytest.mark.sized
@pytest.mark.parametrize("api", BRANCHES)
def test_an_evaluation_keeps_to_its_version(tmp_path, api):
    words = (output := tmp_path / "out", "greedy", "random", "--seeds", size(1, 5), "--games", 2)
    evaluate(*words, "--campaign", "rare", "--api", api)
    assert {result["error"] for result in results_in(output)} == {None}
    assert "api" in evaluate(*words, "--campaign", "rare", "--api", "0.107", status=1)


@pytest.mark.sized
@pytest.mark.parametrize("api", BRANCHES)
def test_the_harness_can_follow_random_play_in_the_rare_campaign(tmp_path, api):
    options = Options(fps=0, animation_ms=16, time_scale=4, campaign="rare")
    with launch(tmp_path, options, api=api, GAME_MOD_SEED="") as game:
        (bot := RandomBot(game, seed=3)).play(size(1, 10))
    assert bot.kinds["travel"] > 0
