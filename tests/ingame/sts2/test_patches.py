"""The mod in games whose API is not the default one."""

from dataclasses import replace

import pytest

import game_mod
from game_mod.tools.launching.simulator import Options
from game_mod.tools.learning.bots.greedy import choose
from game_mod.tools.shipping import doctor
from game_mod.tools.shipping.selftest import SelfTest
from tests.support.ascension import TOKEN
from tests.support.direct import Direct
from tests.support.kept import borrow
from tests.support.ports import free_port
from tests.support.random_bot import RandomBot
from tests.support.simulated import BRISK, launch, play, timeless
from tests.support.waiting import eventually

pytestmark = pytest.mark.own_process


def report(game):
    reply = game.gateway.send("GET", "/health/report")
    return reply["status"], {
        x["member"].rpartition(".")[2]: x["features"] for x in reply["missing"]
    }


def without(names):
    return replace(BRISK, without=names)


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    with borrow(tmp_path_factory.mktemp("default"), GAME_MOD_SEED="") as game:
        assert report(game) == ("complete", {})
        return [timeless(state) for state, _ in play(game.gateway)], game.inputs()


@pytest.mark.parametrize("api", ["0.114", "0.107", "varied"])
def test_a_whole_run_is_the_same_as_on_the_default(tmp_path, default, api):
    with borrow(tmp_path, api=api, GAME_MOD_SEED="") as game:
        assert report(game) == ("complete", {})
        assert ([timeless(state) for state, _ in play(game.gateway)], game.inputs()) == default


@pytest.mark.parametrize("api", ["0.114", "0.107", "varied"])
def test_random_play(tmp_path, api):
    with borrow(tmp_path, Options(fps=0, animation_ms=16), api=api, GAME_MOD_SEED="") as game:
        bot = RandomBot(game, seed=2)
        bot.play(2)
    # What the drifts touch.
    assert {"buy", "use_potion", "discard_potion"} <= set(bot.kinds)


def test_missing_members_are_named_with_their_features_and_the_rest_works(tmp_path):
    names = "Creature.Powers,Player.Relics,PotionModel.EnqueueManualUse,NCrystalSphereScreen"
    with launch(tmp_path, without(names)) as game:
        status, lost = report(game)
        assert (status, len(lost)) == ("degraded", 5)
        assert lost["Player:Relics"] == ["coop:allies", "run.relics", "scenario:relics"]
        assert lost["PotionModel:EnqueueManualUse"] == ["use_potion"]
        assert lost["NCrystalSphereScreen"] == ["crystal_sphere"]
        assert "fight.enemies.powers" in lost["Creature:Powers"]
        assert "costs coop:allies, run.relics," in game.wait_for_log("Player:Relics")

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
    with borrow(tmp_path, api="0.114") as later, game_mod.connect(later.url, token=TOKEN) as game:
        state = game.start_run("ironclad", seed="ABC", ascension=1)
        while state.screen != "combat":
            state = game.act(state, choose(state))
    assert state.observation.fight.arrows == (True, False)
    assert [tip.name for tip in state.observation.run.ascension_effects] == ["Stair 1"]


@pytest.fixture(scope="module")
def beta(tmp_path_factory):
    options = replace(BRISK, campaign="rare", time_scale=4)
    with borrow(tmp_path_factory.mktemp("beta"), options, api="0.114") as process:
        yield process


@pytest.fixture
def on_the_beta(beta):
    with game_mod.connect(beta.url, token=TOKEN) as game:
        yield game
        game.abandon_run()


def act(game, state, text):
    return game.act(state, next(one for one in state.actions if text in one.id))


def enter(process, game, room, character="ironclad"):
    state = game.start_run(character, seed="ABC")
    process.command(f"room {room}")
    return act(game, state, "travel")


@pytest.mark.parametrize(("standard", "mode"), [(False, "custom"), (True, "standard")])
def test_a_seeded_run_starts_on_the_beta_in_its_mode_and_at_its_ascension(beta, standard, mode):
    body = {"character": "silent", "seed": "ABC", "ascension": 3, "standard": standard}
    with Direct(beta.url) as direct, game_mod.connect(beta.url, token=TOKEN) as game:
        direct.call("POST", "run", body)
        run = game.state().observation.run
        game.abandon_run()
    assert (run.character, run.seed, run.ascension) == ("SILENT", "ABC", 3)
    assert (run.mode, run.mode_unsupported) == (mode, False)


def test_a_pet_shows_its_health_on_the_beta(beta, on_the_beta):
    state = enter(beta, on_the_beta, "Elite", "necrobinder")
    while not any("CALL_THE_CAT" in one.id for one in state.actions):
        state = act(on_the_beta, state, "end_turn")
    (cat,) = act(on_the_beta, state, "CALL_THE_CAT").observation.fight.pets
    assert (cat.hp, cat.max_hp) == (4, 4)


def test_the_fools_melodies_last_for_the_turn(beta, on_the_beta):
    state = enter(beta, on_the_beta, "Elite", "fool")
    while not (hum := [x for x in state.observation.fight.hand if x.definition == "HUM"]):
        state = act(on_the_beta, state, "end_turn")
    assert hum[0].text == "Sing wah.\nGain 3 Block."
    state = act(on_the_beta, state, "HUM")
    assert state.observation.fight.melodies == ("wah",)
    assert act(on_the_beta, state, "end_turn").observation.fight.melodies == ()


def test_bundles_can_be_skipped_on_the_beta(beta, on_the_beta):
    state = act(on_the_beta, enter(beta, on_the_beta, "Hamper"), "UNTIE")
    assert act(on_the_beta, state, "skip").observation.run.deck == state.observation.run.deck


def test_the_betas_overlay_at_a_rest_site_is_waited_out(beta, on_the_beta):
    state = act(on_the_beta, enter(beta, on_the_beta, "RestSite"), "rest/evolve")
    assert [action.id for action in state.actions] == ["proceed"]


def test_no_potion_is_offered_while_the_beta_locks_them(beta, on_the_beta):
    enter(beta, on_the_beta, "Elite")
    beta.command("potion")
    eventually(lambda: "use_potion" in [one.kind for one in on_the_beta.decision().actions])
    beta.command("lock-potions")
    eventually(lambda: not any("potion" in one.kind for one in on_the_beta.decision().actions))


def test_a_mode_that_we_cannot_play_says_so(beta, on_the_beta):
    enter(beta, on_the_beta, "Elite")
    beta.command("mode Blitz")
    state = eventually(
        lambda: (now := on_the_beta.state()).observation.run.mode_unsupported and now
    )
    assert (state.observation.run.mode, state.observation.run.mode_unsupported) == ("blitz", True)
    assert "does not know the mode blitz" in str(state)
    assert [x.partition(":")[0] for x in on_the_beta.health().reasons] == ["mode_unsupported"]


def test_a_refusal_names_the_member_that_is_missing(tmp_path):
    names = "NGame.StartNewSingleplayerRun,MapPoint.coord"
    with (
        launch(tmp_path, without(names), GAME_MOD_SEED="") as process,
        game_mod.connect(process.url, token=TOKEN, all_actions=True) as game,
    ):
        with pytest.raises(game_mod.RefusedError, match=r"^member_missing.*:StartNewSinglep"):
            game.start_run("ironclad", seed="ABC")
        state = game.start_run("ironclad")
        while state.screen != "unsupported":
            state = game.act(state, state.actions[0])
        with pytest.raises(game_mod.RefusedError, match=r"^member_missing.*MapPoint:coord"):
            game.act(state, "travel/node:1:1:monster")
        assert [x for x in process.inputs() if x.startswith(("start", "travel"))] == [
            "start_run IRONCLAD"
        ]


def test_selftest_plays_a_standard_run_in_a_game_that_cannot_seed_one(tmp_path):
    with (
        launch(tmp_path, without("NGame.StartNewSingleplayerRun"), GAME_MOD_SEED="") as process,
        game_mod.connect(process.url, token=TOKEN, all_actions=True) as game,
    ):
        (test := SelfTest(game)).play()
    assert "combat: seen" in "\n".join(test.report())
    assert all("StartNewSingleplayerRun" in problem for problem in test.problems)


def test_a_loss_that_only_co_op_meets_is_a_note(tmp_path):
    with (
        launch(tmp_path, without("NetHostGameService.StartENetHost")) as process,
        game_mod.connect(process.url, token=TOKEN) as game,
    ):
        game.decision()
        health, test = game.health(), SelfTest(game)
        assert report(process) == ("complete", {"NetHostGameService:StartENetHost": ["host"]})
        with pytest.raises(game_mod.RefusedError, match=r"^member_missing.*StartENetHost"):
            game.host(port=free_port())
    assert (health.status, health.reasons, list(health.unsupported)) == ("ready", (), ["coop/host"])
    (note,) = health.notes
    assert (test.problems, f"\n- {note}\n" in "".join(test.report())) == ({}, True)
    for lines in (health.notes, process.read_log().splitlines()):
        assert [finding.verdict for finding in doctor._check_members(lines)] == ["note"]
