"""coop-native-v1 and coop-receipt-query-v1, on the real listener around a scripted party."""

import json
import threading
from contextlib import contextmanager

import pytest
from pydantic import ValidationError

from game_mod.ingame.core.host import Action, Glance, View
from game_mod.ingame.profiles.ascension.coop import messages, receipt_query
from game_mod.ingame.service import service
from game_mod.protocol import model
from tests.ingame.profiles.test_requests import VALUES, paths, with_value
from tests.support import contract_coop, schemas
from tests.support.ascension import Gateway
from tests.support.contract import ECHOED
from tests.support.coop_gateway import PATH, CoopGateway
from tests.support.schemas import NATIVE, RECEIPT
from tests.support.still import FIGHT, RUN, changed, running
from tests.support.waiting import eventually

ME, HOST = "peer:player:7", "peer:player:1"
ALLY = model.Ally(id="player:1", character="C", connected=True)
PARTY = model.Party(me="player:7", role="client", allies=(ALLY,), poll="end_turn")
LOST = changed(PARTY, connected=False, poll=None, allies=())
END_TURN = {"kind": "end_turn", "action_id": "end_turn", "target_peer": None}
FIGHTING = ("end_turn", "play_card/card:A:1/enemy:B:1", "play_card/card:H:2/player:1", "leave")
MODELS = {
    "legal_catalog_request": messages.CatalogRequest,
    "local_action_request": messages.ActionRequest,
    "shared_vote_request": messages.VoteRequest,
    "rejoin_request": messages.RejoinRequest,
    "recovery_response": messages.RecoverRequest,
    "receipt_query_request": receipt_query.Request,
}


class PartyHost:
    """Shows what it was last given. An action finishes while `done` is set, and shows `then`."""

    def __init__(self, party, actions):
        self.inputs, self.done, self.then, self.throws = [], threading.Event(), None, False
        self.done.set()
        self.show(party, actions)

    def show(self, party, actions=(), gold=0):
        run = changed(RUN, seed="S EED", gold=gold)
        seen = model.Observation(
            game_version=None, run=run, fight=FIGHT, screen=model.Combat(), party=party
        )
        self._view = View(seen, tuple(Action(*id.split("/")) for id in actions))

    def glance(self):
        return Glance(self._view, at_rest=True)

    def observe(self):
        return self._view

    def begin(self, action):
        self.inputs.append(action)
        if self.throws:
            raise RuntimeError("halfway")
        if self.then:
            self.show(*self.then)
        return self.done.is_set


@contextmanager
def playing(party=PARTY, actions=FIGHTING, **settings):
    host = PartyHost(party, actions)
    with running(host, **settings) as mod:
        coop = CoopGateway(Gateway(int(mod.url.rpartition(":")[2])), ME)
        coop.mod = mod
        yield coop, host


@pytest.fixture
def brief_hold(monkeypatch):
    monkeypatch.setattr(service, "HOLD_SECONDS", 0.3)


def requests():
    for profile in (NATIVE, RECEIPT):
        examples = contract_coop.goldens(profile)
        yield from ((profile, json.loads(examples[x])) for x in examples if x.endswith("request"))


def test_the_checks_pass_each_published_exchange_and_fail_a_spoilt_one():
    examples = {name: json.loads(x) for name, x in contract_coop.goldens(NATIVE).items()}
    for name in ("legal-catalog", "local-action-settled", "rejoin-pending"):
        request, reply = examples[f"{name}-request"], examples[f"{name}-response"]
        contract_coop.check_native(request, 200, reply, request["actor_peer"])
        spoilt = with_value(reply, ("observation", "host_generation"), 9)
        with pytest.raises(AssertionError):
            contract_coop.check_native(request, 200, spoilt, request["actor_peer"])
    queries = contract_coop.goldens(RECEIPT)
    request = json.loads(queries["receipt-query-request"])
    for name, status in (("accepted", 200), ("settled", 200), ("unknown", 503)):
        contract_coop.check_receipt_query(
            request, status, queries[f"receipt-query-response-{name}"]
        )


def test_every_published_request_parses_and_gets_a_reply_that_passes():
    outcomes = []
    for profile, request in requests():
        with playing() as (coop, host):
            coop.gateway.identity |= {key: request[key] for key in ECHOED[1:]}
            coop.decision()
            reply = coop.send(request) if profile == NATIVE else coop.send_query(request)
            outcomes.append(reply.get("receipt") or reply)
            assert host.inputs == []
    codes = {one["error_code"] for one in outcomes}
    assert len(outcomes) == 6
    assert codes - {"stale_generation", "action_not_current"} == {
        "coop_native_actor_not_local",
        "coop_native_reconcile_unknown_operation",
        "native_receipt_query_cache_miss",
    }


def test_a_request_parses_exactly_if_its_schema_takes_it():
    for profile, request in requests():
        for message in (with_value(request, at, one) for at in paths(request) for one in VALUES):
            try:
                is_parsed = bool(MODELS[request["kind"]].model_validate(message))
            except ValidationError:
                is_parsed = False
            assert is_parsed == schemas.fits_schema(profile, message), message


def test_an_action_settles_once_and_its_receipt_can_be_queried():
    with playing() as (coop, host):
        offer = coop.decision()
        before, actions = offer["observation"], offer["catalog"]["actions"]
        assert [one["target_peer"] for one in actions] == [None, None, HOST]
        generation = before["host_generation"]
        done = coop.move(generation, actions[2], "op")
        assert done["effect"]["kind"] == "native_play_card_settled"
        host.show(PARTY, FIGHTING, gold=1)
        for again in (coop.move(generation, actions[2], "op"), coop.recover("op")):
            assert (again["receipt"], again["observation"]) == (
                done["receipt"],
                done["observation"],
            )
        conflict = coop.move(generation, END_TURN, "op")
        assert conflict.outcome == (409, None, "idempotency_conflict")
        assert host.inputs == [Action("play_card", "card:H:2", "player:1")]

        with coop.mod.frames:
            kept = coop.query("op", "play_card", before)["receipt"]
        for key in ("status", "after_host_generation", "checkpoint_id", "state_digest"):
            assert kept[key] == done["receipt"][key]
        wrong = {"action_kind": "end_turn", "participant_ids": [ME, HOST]}
        wrong |= dict.fromkeys(("run_id", "actor_id", "authority_id", "authority_epoch"), "other")
        wrong |= dict.fromkeys(("expected_host_generation", "before_host_generation"), 0)
        for key, value in wrong.items():
            mismatch = (409, "recovery_required", "native_receipt_query_mismatch")
            assert coop.query("op", "play_card", before, **{key: value}).outcome == mismatch
        assert coop.query("other", "play_card", before).outcome[:2] == (503, "unknown")
        stranger = CoopGateway(coop.gateway.leased(lease_id="other"), ME)
        fenced = stranger.query("op", "play_card", before)
        assert fenced.outcome == (409, "recovery_required", "lease_held")


@pytest.mark.parametrize(
    ("length", "status"), [(121, "settled"), (122, "recovery_required"), (512, None)]
)
def test_the_longest_operation_ids_give_valid_replies(length, status):
    with playing() as (coop, _):
        before, id = coop.decision()["observation"], "x" * length
        assert coop.move(before["host_generation"], END_TURN, id)["status"] == "settled"
        assert status is None or coop.query(id, "end_turn", before)["status"] == status


def test_what_did_not_act_never_stays_pending_at_the_gateway():
    with playing() as (coop, host):
        before = coop.decision()["observation"]
        generation = before["host_generation"]
        for wrong in (
            {"action_id": "leave"},
            {"action_id": "end_turn/"},
            {"kind": "play_card"},
            {"target_peer": HOST},
            {"kind": "play_card", "action_id": "play_card/card:H:2/player:1"},
            {"kind": "play_card", "action_id": "play_card/card:GONE:9"},
        ):
            refused = coop.move(generation, END_TURN | wrong)
            assert refused["receipt"]["error_code"] == "action_not_current"
        assert coop.move(generation, END_TURN, actor_peer=HOST)["status"] == "rejected"
        assert coop.rejoin(generation)["status"] == "rejected"

        assert coop.move(generation + 5, END_TURN, "late").outcome == (
            409,
            None,
            "stale_generation",
        )
        assert coop.catalog(generation + 5).outcome == (409, None, "stale_generation")
        assert coop.recover("late")["status"] == "rejected"
        late = coop.query("late", "end_turn", before | {"host_generation": generation + 5})
        assert late.outcome == (409, "rejected", "stale_generation")

        coop.mod.core.ledger.queue.close()
        assert coop.move(generation, END_TURN).outcome == (409, None, "runtime_pump_unavailable")
        assert (coop.pending.id, host.inputs) == (None, [])


@pytest.mark.parametrize("allies", [None, 0, 4])
def test_a_game_without_two_to_four_players_gives_only_plain_errors(allies):
    others = tuple(changed(ALLY, id=f"player:{number}") for number in range(allies or 0))
    with playing(None if allies is None else changed(PARTY, allies=others)) as (coop, host):
        generation = coop.gateway.decision()["generation"]
        for reply in (coop.observe(), coop.catalog(generation)):
            assert reply.outcome == (503, None, "coop_native_observation_unavailable")
        assert coop.move(generation, END_TURN).outcome == (409, None, "action_not_current")
        assert host.inputs == []


@pytest.mark.usefixtures("brief_hold")
def test_a_pending_action_shows_the_state_before_it_although_the_game_has_moved_on():
    with playing() as (coop, host):
        before = coop.decision()["observation"]
        host.done.clear()
        host.then = (PARTY, (), 50)
        assert coop.move(before["host_generation"], END_TURN, "op")["status"] == "accepted"
        eventually(lambda: coop.generation() > before["host_generation"])
        for reply in (coop.recover("op"), coop.move(before["host_generation"], END_TURN, "op")):
            assert (reply["observation"], reply["receipt"]["status"]) == (before, "accepted")
        assert coop.query("op", "end_turn", before)["status"] == "accepted"
        host.done.set()
        assert (coop.finish(None)["status"], len(host.inputs)) == ("settled", 1)


def test_an_unknown_outcome_is_a_200_and_is_not_tried_again():
    with playing() as (coop, host):
        before, host.throws = coop.decision()["observation"], True
        tries = [coop.move(before["host_generation"], END_TURN, "op") for _ in range(2)]
        for reply in (*tries, coop.recover("op")):
            assert (reply.http, reply["receipt"]["status"]) == (200, "unknown")
        assert coop.query("op", "end_turn", before).outcome[1:] == (
            "unknown",
            "host_action_exception",
        )
        assert len(host.inputs) == 1


def test_an_action_that_ends_the_party_still_settles():
    with playing() as (coop, host):
        generation, host.then = coop.decision()["catalog"]["host_generation"], (None, ())
        assert coop.move(generation, END_TURN)["status"] == "settled"


@pytest.mark.parametrize(
    ("poll", "action", "effect"),
    [
        ("event", "choose/option:1", "native_shared_event_vote_settled"),
        ("chest", "pick_relic/relic:R:1", "native_treasure_relic_vote_settled"),
        ("map", "travel/node:1:2:monster", None),
        ("next_act", "proceed", None),
        ("ready", "ready", None),
        (None, "claim_reward/reward:1", None),
        (None, "pick_card/card:A:1", None),
        (None, "confirm", None),
    ],
)
def test_a_move_for_which_the_profile_has_no_effect_settles_through_recovery(poll, action, effect):
    with playing(changed(PARTY, poll=poll), (action, "discard_potion/potion:P:1")) as (coop, host):
        catalog = coop.decision()["catalog"]
        (move,) = catalog["votes" if poll else "actions"]
        assert catalog["actions" if poll else "votes"] == []
        for wrong in ({"voter_peer": HOST}, {"proposal_id": "other"}) if poll else ():
            assert coop.move(catalog["host_generation"], move | wrong)["status"] == "rejected"
        reply = coop.move(catalog["host_generation"], move)
        assert (reply["effect"] or {}).get("kind") == effect
        assert coop.finish(reply)["status"] == "settled"
        assert [one.id for one in host.inputs] == [action]


def test_a_catalog_is_cut_to_what_the_schema_holds():
    with playing(actions=[f"pick_card/card:A:{number}" for number in range(300)]) as (coop, _):
        assert len(coop.decision()["catalog"]["actions"]) == 256


def test_a_divergence_and_a_lost_connection_show():
    with playing(changed(LOST, diverged=True)) as (coop, _):
        seen = coop.decision()["observation"]
        assert (seen["host_divergent"], seen["checksum_status"]) == (True, "divergent")
        assert [peer["connected"] for peer in seen["peers"]] == [True, False]


@pytest.mark.usefixtures("brief_hold")
@pytest.mark.parametrize("party", [LOST, None], ids=["dropped", "started again"])
def test_a_rejoin_is_pending_until_the_game_is_back_and_joins_once(party):
    with playing(party, ("join", "proceed")) as (coop, host):
        generation, host.then = coop.gateway.decision()["generation"], (PARTY, ())
        host.done.clear()
        assert coop.rejoin(generation, actor_peer=HOST).http == 409
        for _ in range(2):
            pending = coop.rejoin(generation, "op")
            assert pending.outcome[:2] == (200, "unknown")
        host.done.set()
        assert (
            coop.finish(pending)["status"] == coop.rejoin(generation, "op")["status"] == "settled"
        )
        assert [one.options["setup"].player_id for one in host.inputs] == [7]


def test_a_retry_after_a_restart_gets_the_stored_outcome(tmp_path):
    with playing(home=tmp_path) as (coop, _):
        before, port = coop.decision()["observation"], coop.gateway.port
        done = coop.move(before["host_generation"], END_TURN, "op")
    with playing(home=tmp_path, port=port) as (coop, host):
        assert (
            coop.decision()["observation"]["host_authority_epoch"] != before["host_authority_epoch"]
        )
        assert coop.move(before["host_generation"], END_TURN, "op")["receipt"] == done["receipt"]
        assert coop.query("op", "end_turn", before)["status"] == "settled"
        assert host.inputs == []


def test_a_body_that_does_not_fit_is_a_plain_400():
    with playing() as (coop, _):
        for route in ("legal-catalog", "action", "vote", "rejoin", "recover", "receipt-query"):
            reply = coop.gateway.send("POST", PATH + route, b"{}")
            assert (reply.http, list(reply)) == (400, ["error_code"])
