"""`reset()` gives up a co-op run too."""

import game_mod
from tests.support.party import unused_port
from tests.support.waiting import eventually


def test_a_game_that_hosted_a_run_can_host_another_after_a_reset():
    with game_mod.launch(2, sim=True) as (first, second):
        with first.connect() as host, second.connect() as guest:
            host.host(port=(port := unused_port()))
            guest.act(guest.join("127.0.0.1", port=port), "ready")
            host.act(host.decision(), "ready")
            eventually(lambda: (now := host.state()).observation.run and now.actions)
            assert host.leave().observation.screen.has_coop_save
        with first.reset() as host:
            assert host.state().observation.screen.has_coop_save is False
            assert host.host(port=unused_port()).screen == "lobby"
        assert first.restarts == 0
