"""The co-op profiles play one of two simulated games, and the direct API plays its host."""

import pytest

from tests.support import party
from tests.support.coop_gateway import CoopGateway
from tests.support.party import settled
from tests.support.waiting import eventually

pytestmark = pytest.mark.several_games

GOLD = "choose/option:GOLD:1"


def vote(coop, proposal):
    def offered():
        offer = coop.offer()
        votes = offer["catalog"]["votes"] if offer else ()
        return votes and votes[0]["proposal_id"] == proposal and offer["catalog"]

    catalog = eventually(offered)
    reply = coop.finish(coop.move(catalog["host_generation"], catalog["votes"][0]))
    assert reply["status"] == "settled"


def test_a_guest_votes_fights_beside_a_busy_ally_and_rejoins(tmp_path):
    with party.players(tmp_path, 2) as (host, guest):
        port = party.unused_port()
        settled(host.post("host", port=port, seed="DEMO"))
        settled(guest.post("join", port=port, player_id=7))
        coop = CoopGateway(guest.game.gateway, "peer:player:7")
        vote(coop, "ready")
        host.take("ready")
        # The profile has no word for a player's own event, so that goes over runtime-v3.
        for kind, action in (("proceed", "proceed"), ("choose", GOLD), ("proceed", "proceed")):
            settled(host.direct.act(host.offered(kind), action))
            guest.offered(kind)
            event = coop.gateway.decision()
            coop.gateway.act(event, event.ours(kind)[-1])
        vote(coop, "map")
        host.take("travel")

        host.offered("play_card")
        offer = eventually(lambda: (x := coop.decision())["catalog"]["actions"] and x)
        before, earlier = offer["observation"], len(guest.game.inputs())
        generation = before["host_generation"]
        assert [peer["peer_token"] for peer in before["peers"]] == [coop.peer, "peer:player:1"]
        host.take("play_card")
        eventually(lambda: coop.generation() > generation)
        # What only the ally has changed makes neither the catalog nor the action stale.
        actions = eventually(lambda: coop.catalog(generation)["catalog"]["actions"])
        card = next(one for one in actions if one["kind"] == "play_card")
        for _ in range(2):
            assert coop.finish(coop.move(generation, card, "card"))["status"] == "settled"
        assert coop.query("card", "play_card", before)["status"] == "settled"
        assert coop.move(generation, card).outcome == (409, None, "stale_generation")
        catalog = coop.decision()["catalog"]
        ending = next(one for one in catalog["actions"] if one["kind"] == "end_turn")
        assert coop.finish(coop.move(catalog["host_generation"], ending))["status"] == "settled"
        given = [line.split()[0] for line in guest.game.inputs()[earlier:]]
        assert given == ["play_card", "end_turn"]

        def rejoin(id):
            guest.until(lambda state: state["actions"] and not state["observation"]["run"])
            return coop.finish(coop.rejoin(coop.generation(), id))

        settled(host.post("leave"))
        assert rejoin("too-early").http == 409
        assert coop.pending.id is None
        settled(host.post("host", port=port, saved=True))
        back = rejoin("in-time")
        assert back["status"] == "settled"
        assert [peer["connected"] for peer in back["observation"]["peers"]] == [True, True]
        vote(coop, "ready")
        host.take("ready")
        eventually(lambda: coop.decision()["observation"]["run_id"] == before["run_id"])
