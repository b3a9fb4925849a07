"""The mod in games whose API is not the default one."""

from dataclasses import replace

import pytest

import game_mod
from game_mod.tools.cli.bot import choose
from game_mod.tools.games.simulator import Options
from tests.support.ascension import TOKEN
from tests.support.random_bot import RandomBot
from tests.support.simulated import BRISK, launch, play, timeless


def report(game):
    reply = game.gateway.send("GET", "/health/report")
    return reply["status"], {
        x["member"].rpartition(".")[2]: x["features"] for x in reply["missing"]
    }


def without(names):
    return replace(BRISK, without=names)


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    with launch(tmp_path_factory.mktemp("default"), GAME_MOD_SEED="") as game:
        assert report(game) == ("complete", {})
        return [timeless(state) for state, _ in play(game.gateway)], game.inputs()


@pytest.mark.parametrize("api", ["0.114", "0.107", "varied"])
@pytest.mark.slow
def test_a_whole_run_is_the_same_as_on_the_default(tmp_path, default, api):
    with launch(tmp_path, api=api, GAME_MOD_SEED="") as game:
        assert report(game) == ("complete", {})
        assert ([timeless(state) for state, _ in play(game.gateway)], game.inputs()) == default


@pytest.mark.parametrize("api", ["0.114", "0.107", "varied"])
@pytest.mark.slow
def test_random_play(tmp_path, api):
    with launch(tmp_path, Options(fps=0, animation_ms=16), api=api, GAME_MOD_SEED="") as game:
        bot = RandomBot(game, seed=2)
        bot.play(2)
    # What the drifts touch.
    assert {"buy", "use_potion", "discard_potion"} <= set(bot.kinds)


def test_missing_members_are_named_with_their_features_and_the_rest_works(tmp_path):
    names = "Creature.Powers,Player.Relics,PotionModel.EnqueueManualUse,NCrystalSphereScreen"
    with launch(tmp_path, without(names)) as game:
        status, lost = report(game)
        assert (status, len(lost)) == ("degraded", 5)
        assert lost["Player:Relics"] == ["coop:allies", "run.relics"]
        assert lost["PotionModel:EnqueueManualUse"] == ["use_potion"]
        assert lost["NCrystalSphereScreen"] == ["crystal_sphere"]
        assert "fight.enemies.powers" in lost["Creature:Powers"]
        assert "Lost: coop:allies, run.relics." in game.wait_for_log("Player:Relics")

        for state, _ in play(game.gateway):
            assert "relics" not in state["observation"]["player"]
            assert not state.legal("use_potion")
            if state.screen == "combat":
                assert game.gateway.expert_state()["player"]["powers"] is None
        assert state.screen == "victory"


@pytest.mark.parametrize(
    ("member", "part"), [("PlayerCombatState.Energy", "fight"), ("NMapPoint.State", "NMapScreen")]
)
def test_a_screen_that_cannot_be_read_says_so_and_offers_nothing(tmp_path, member, part):
    with launch(tmp_path, without(member)) as game:
        *_, (state, _) = play(game.gateway, until=["recovery"])
        assert state["observation"]["state"]["code"] == f"member_missing:{part}"
        assert (state["status"], state["legal_actions"]) == ("settled", [])


def test_the_beta_shows_its_arrows_and_what_its_ascension_does(tmp_path):
    with launch(tmp_path, api="0.114") as later, game_mod.connect(later.url, token=TOKEN) as game:
        state = game.start_run("ironclad", seed="ABC", ascension=1)
        while state.screen != "combat":
            state = game.act(state, choose(state))
    assert state.observation.fight.arrows == (True, False)
    assert [tip.name for tip in state.observation.run.ascension_effects] == ["Stair 1"]
