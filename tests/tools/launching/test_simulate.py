"""The options of `simulate` that make a co-op game go wrong."""

import pytest

import game_mod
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
