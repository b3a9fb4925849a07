"""The options that `simulate` and `launch` share, in games that run."""

import pytest

import game_mod
from game_mod.tools.learning.bots import greedy
from tests.support.party import unused_port


def test_latency_holds_back_the_hosts_answer_and_a_fault_strikes_at_its_input():
    with (
        game_mod.simulate(faults="drop@2") as host,
        game_mod.simulate(latency_ms=600_000) as guest,
    ):
        state = host.host(port=(port := unused_port()))
        with pytest.raises(game_mod.StillRunningError):
            guest.join(port=port, timeout=1)
        while not state.observation.party.allies:
            state = host.state(after=state)
        assert state.observation.party.connected
        assert guest.state().observation.party is None

        with pytest.raises(game_mod.UnknownOutcomeError):
            host.act(host.decision(), "choose_character/SILENT")
        assert not host.decision().observation.party.connected


def test_a_launched_game_with_a_fresh_profile_has_it_again_after_each_reset(caplog):
    with game_mod.launch(sim=True, profile="fresh") as (launched,):
        with launched.reset() as game:
            state = game.start_run("ironclad", seed="A")
            while state.screen != "ending":
                state = game.act(state, greedy.choose(state))
        with launched.reset() as game:
            menu = game.decision().observation.screen
    assert (menu.characters, menu.has_unlocks, caplog.text) == (("IRONCLAD",), False, "")


def test_no_reset_gives_up_the_run_of_a_played_profile():
    with game_mod.launch(sim=True, profile="played") as (launched,):
        with pytest.raises(game_mod.ToolError, match=r"reset_failed.*played profile"):
            launched.reset()
        with launched.connect() as game:
            assert game.decision().observation.screen.has_save


@pytest.mark.parametrize("option", ["without", "throwing"])
def test_a_member_that_the_simulator_lacks_is_a_wrong_option(option, caplog):
    wrong = r"^invalid_option: the simulator has no No\.Such\. Name one as"
    with pytest.raises(game_mod.ToolError, match=wrong), game_mod.simulate(**{option: "No.Such"}):
        pass
    assert "is started again" not in caplog.text
