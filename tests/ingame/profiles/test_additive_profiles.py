"""seeded-run, map, expert, potion and rest: what random play does not reach."""

import json
from dataclasses import replace

from tests.support import contract_additive
from tests.support.kept import borrow
from tests.support.schemas import POTION, REST, SEEDED
from tests.support.shared import shared
from tests.support.simulated import BRISK, play
from tests.support.waiting import eventually


def first(game, wanted):
    return next(state for state, _ in play(game.gateway) if wanted(state))


def expert_action(gateway, kind):
    return next(
        one for one in gateway.expert_state()["legal_actions"] if one["action"]["kind"] == kind
    )


def test_a_seeded_start_runs_once_and_is_reconciled(game):
    gateway = game.gateway
    generation = gateway.decision()["generation"]
    request = gateway.seeded_request(
        generation, "graine-é", baseline="fresh", acts=["GARDEN", "ATTIC"]
    )
    started = gateway.seeded_start(request)
    assert (started.outcome, started["canonical_seed"]) == ((200, "settled", None), "GRA1NE-É")

    for again in (gateway.seeded_start(request), gateway.seeded_reconcile(request)):
        assert again["observation"] == started["observation"]
    other = gateway.seeded_start(request | {"requested_seed": "other"})
    assert other.outcome == (409, "rejected", "idempotency_conflict")
    late = gateway.seeded_start(gateway.seeded_request(gateway.state()["generation"], "ABC"))
    assert late.outcome == (409, "rejected", "run_in_progress")
    assert game.inputs() == ["start_run IRONCLAD GRA1NE-É"]


def test_a_seeded_start_is_refused_with_the_reason(game):
    gateway = game.gateway
    generation = gateway.decision()["generation"]
    for code, request in (
        ("stale_generation", gateway.seeded_request(generation + 1, "A")),
        ("unsupported_standard_context", gateway.seeded_request(generation, "A", modifiers=["x"])),
        ("native_acts_mismatch", gateway.seeded_request(generation, "A", acts=["ATTIC", "CELLAR"])),
    ):
        for reply in (gateway.seeded_start(request), gateway.seeded_reconcile(request)):
            assert reply.outcome == (409, "rejected", code)

    sound = gateway.seeded_request(generation, "A")
    for spoilt in (
        {"requested_seed": "é" * 33},
        {"requested_seed": "a\x85"},
        {"context_digest": "0" * 64},
        {"selected_context": sound["selected_context"] | {"ascension": 1}},
    ):
        assert gateway.seeded_start(sound | spoilt).outcome == (
            400,
            None,
            "invalid_seeded_run_envelope",
        )
    assert gateway.seeded_reconcile(sound).outcome == (404, None, "operation_not_found")
    fenced = gateway.leased(lease_id="other")
    assert fenced.seeded_reconcile(sound).outcome == (409, None, "seeded_run_identity_fence")
    assert game.inputs() == []


def test_a_used_profile_takes_a_seeded_start_unless_a_fresh_one_is_demanded(game):
    gateway = replace(game.gateway, offer="all")
    game.enter_fight()
    fight = gateway.state()
    generation = gateway.act(fight, fight.ours("abandon_run")[0])["generation"]
    fresh = gateway.seeded_start(gateway.seeded_request(generation, "A", baseline="fresh"))
    assert fresh.outcome == (409, "rejected", "profile_not_fresh")

    unsaved = gateway.seeded_request(generation, "A", save_policy="disabled")
    assert gateway.seeded_start(unsaved)["status"] == "settled"
    first(game, lambda state: state.screen == "map")
    on_the_map = gateway.state()
    assert not on_the_map.ours("save_quit")
    assert gateway.act(on_the_map, on_the_map.ours("abandon_run")[0]).ours("start_run")


def test_a_seeded_start_that_outlasts_its_reply_is_accepted(tmp_path):
    with borrow(tmp_path, replace(BRISK, faults="stopped-frames@1")) as game:
        request = game.gateway.seeded_request(game.gateway.decision()["generation"], "A")
        assert game.gateway.seeded_start(request).outcome == (200, "accepted", None)
        game.command("thaw")
        eventually(lambda: game.gateway.seeded_reconcile(request)["status"] == "settled")


def test_the_map_in_each_situation(game):
    gateway, menu = game.gateway, game.gateway.decision()
    assert (gateway.map()["availability"], gateway.map()["reason"]) == (
        "unavailable",
        "campaign_not_active",
    )
    state = gateway.act(menu, menu["legal_actions"][0])
    opening = gateway.map()
    assert (opening["position"], opening["state_id"]) == ({"kind": "pre_start"}, state["state_id"])
    assert (len(opening["nodes"]), opening["terminal_node_ids"]) == (14, ["map:0:5:1"])

    (binding,) = opening["bindings"]
    gateway.act(state, {"action_id": binding["host_action_id"], "action": binding["action"]})
    assert (gateway.map()["availability"], gateway.map()["reason"]) == (
        "not_observable",
        "map_not_open",
    )
    first(game, lambda state: state.screen == "map")
    later = gateway.map()
    assert later["history"] == [later["position"]["node_id"]] == [binding["graph_node_id"]]
    assert (later["edges"], later["map_instance_id"]) == (
        opening["edges"],
        opening["map_instance_id"],
    )


def test_a_potion_is_used_once(game):
    gateway, state = game.gateway, first(game, lambda state: state.legal("use_potion"))
    use, inputs = expert_action(gateway, "use_potion"), len(game.inputs())
    wrong = gateway.expert_act(POTION, state, use | {"action_id": "other"})
    assert wrong.outcome == (409, "rejected", "sts2.game-mod/action_not_current")
    unseen = gateway.expert_reconcile(POTION, state, use, "op-1")
    assert (unseen.outcome, unseen["state_id"]) == (
        (503, "unknown", "sts2.game-mod/operation_not_found"),
        "unknown",
    )

    used = gateway.expert_act(POTION, state, use, "op-1")
    assert used.outcome == (200, "settled", None)
    for again in (gateway.expert_act, gateway.expert_reconcile):
        assert again(POTION, state, use, "op-1")["observation"] == used["observation"]
    conflict = gateway.expert_act(POTION, used, use, "op-1")
    assert conflict.outcome == (409, "rejected", "sts2.runtime/idempotency_conflict")
    assert gateway.expert_act(POTION, state, use).outcome == wrong.outcome
    assert gateway.reconcile("op-1")["status"] == "settled"
    assert len(game.inputs()) == inputs + 1


def test_an_ordinary_smith_completes_straight_from_the_pick(game):
    gateway, site = game.gateway, first(game, lambda state: state.screen == "rest")
    smith = {
        "action_id": "rest_option/smith",
        "action": {"kind": "rest_option", "rest_option_id": "smith"},
    }
    opened = gateway.expert_act(REST, site, smith, "op-1")
    selector = opened["transition"]["selector"]
    assert gateway.expert_reconcile(REST, site, smith, "op-1")["transition"]["selector"] == selector

    cancelled = gateway.expert_act(REST, opened, selector["legal_actions"][-1])
    assert cancelled.outcome == (200, "cancelled", "sts2.game-mod/selection_cancelled")
    reopened = gateway.expert_act(REST, gateway.state(), smith)
    old_pick = gateway.expert_act(REST, reopened, selector["legal_actions"][0])
    assert old_pick.outcome == (409, "rejected", "sts2.game-mod/rest_option_not_legal")

    pick = reopened["transition"]["selector"]["legal_actions"][-2]
    done = gateway.expert_act(REST, reopened, pick)
    assert done["transition"]["kind"] == "rest_option_selection_completed"
    upgraded = [
        card["card_id"] for card in done["observation"]["player"]["deck"] if card["upgraded"]
    ]
    assert pick["action"]["card_id"] in upgraded
    assert gateway.expert_reconcile(REST, site, smith, "op-9").outcome == (
        404,
        None,
        "operation_not_found",
    )


def test_healing_at_full_health_is_refused_by_the_rest_profile_and_open_to_v3(game):
    def is_unhurt_at_a_fire(state):
        player = state["observation"]["player"]
        return state.legal("rest") and player["hp"] == player["max_hp"]

    site = first(game, is_unhurt_at_a_fire)
    heal = {
        "action_id": "rest_option/heal",
        "action": {"kind": "rest_option", "rest_option_id": "heal"},
    }
    refused = game.gateway.expert_act(REST, site, heal)
    assert refused.outcome == (409, "rejected", "sts2.game-mod/rest_option_not_legal")
    assert game.gateway.act(site, expert_action(game.gateway, "rest")).ours("proceed")


def test_the_published_requests_parse_and_the_published_replies_pass_our_checks(game):
    game.gateway.decision()
    for epoch, (profile, name, path, check) in enumerate(
        [
            (SEEDED, "start", "/v2/seeded-run", contract_additive.check_seeded),
            (POTION, "action", "/api/v4/runtime/expert-action", contract_additive.check_potion),
            (REST, "action", "/api/v4/runtime/expert-rest-action", contract_additive.check_rest),
        ],
        start=2,
    ):
        request = json.loads(shared(f"contract/{profile}/golden/{name}-request.json").read_bytes())
        request |= {"instance_id": "instance-1", "lease_epoch": epoch}
        gateway = game.gateway.leased(
            **{key: request[key] for key in ("session_id", "lease_id", "lease_epoch")}
        )
        reply = gateway.send("POST", path, json.dumps(request).encode(), request["correlation_id"])
        check(request, reply.http, reply)
        assert reply["status"] == "rejected"

    for file in shared(f"contract/{REST}/golden").glob("*.json"):
        if (reply := json.loads(file.read_bytes()))["status"]:
            asked = reply | {"generation": reply["transition"]["before_generation"]}
            contract_additive.check_rest(asked, 200, reply)


def test_the_profiles_that_are_not_served_answer_404(game):
    for method, path in (
        ("GET", "/api/checkpoint/v1/reference"),
        ("POST", "/v1/exact-restore/begin"),
        ("POST", "/api/v1/runtime/recovery"),
        ("GET", "/api/v1/game-information/facts/capabilities"),
        ("POST", "/api/v1/game-information/facts/query"),
    ):
        assert game.gateway.send(method, path).outcome == (404, None, "route_not_found")
