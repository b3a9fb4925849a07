"""The direct API of the .NET process. `Direct` checks each reply against the OpenAPI document."""

import json
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from game_mod import State
from game_mod.tools.learning.bots import greedy as bot
from tests.support.direct import Direct, problem
from tests.support.kept import borrow
from tests.support.simulated import BRISK, launch
from tests.support.waiting import eventually


def test_a_whole_run_takes_one_request_a_decision_and_its_text_is_a_quarter_of_its_json(
    direct, game
):
    state, sizes = direct.decision(), []
    while state["screen"] != "ending":
        text = direct.get("state", view="text")
        listed = text.partition("\nActions:\n")[2].splitlines()
        assert listed == [f"- {action['id']}" for action in state["actions"]]
        assert text.startswith(f"state {state['state_id']} {state['screen']}\n")
        assert all(action["label"] and "/" not in action["label"] for action in state["actions"])
        sizes.append((len(text.encode()), len(json.dumps(state, separators=(",", ":")))))
        choice = bot.choose(State.model_validate_json(json.dumps(state)))
        reply = direct.act(state, choice.id).json()
        assert (reply["status"], reply["action"], reply["error"]) == ("settled", choice.id, None)
        state = reply["state"]
    assert state["observation"]["screen"]["won"]
    text_bytes, json_bytes = map(sum, zip(*sizes, strict=True))
    print(f"{len(sizes)} decisions: {text_bytes} bytes of text, {json_bytes} of JSON")
    assert text_bytes < json_bytes / 4

    metrics = text_string_to_metric_families(direct.get("metrics"))
    samples = {(x.name, *x.labels.values()): x.value for one in metrics for x in one.samples}
    assert samples["game_mod_operations_total", "settled"] == len(sizes)
    assert samples["game_mod_queue_depth",] == 0
    assert samples["game_mod_frame_cost_seconds_bucket", "+Inf"] > len(sizes)


def test_what_is_stale_illegal_or_repeated_leaves_the_game_alone(direct, game):
    before = direct.enter_fight()
    done = direct.act(before, "end_turn", operation_id="my turn/1?")
    now, inputs = done.json()["state"], game.inputs()

    assert direct.act(before, "end_turn", operation_id="my turn/1?").json() == done.json()
    assert direct.get("operations/my%20turn%2F1%3F") == done.json()
    for state_id in (before["state_id"], "nonsense", "boot-earlier:1"):
        stale = direct.act({"state_id": state_id}, "end_turn")
        assert problem(stale) == (409, "stale_generation", "no")
        assert stale.json()["state"] == now
    assert problem(direct.act(now, "play_card/0")) == (409, "action_not_current", "no")
    conflict = direct.act(now, "end_turn", operation_id="my turn/1?")
    assert problem(conflict) == (409, "operation_conflict", "no")
    forgotten = direct.act({"state_id": "boot-earlier:1"}, "end_turn", operation_id="mine")
    assert problem(forgotten) == (503, "receipt_forgotten", "maybe")
    assert problem(direct.call("GET", "operations/none")) == (404, "operation_not_found", "maybe")
    late = direct.call("DELETE", "operations/my%20turn%2F1%3F")
    assert problem(late) == (409, "already_started", "yes")
    assert game.inputs() == inputs


def test_a_long_turn_is_one_call_or_an_id_to_wait_on_and_readers_can_wait_too(tmp_path):
    slow = replace(BRISK, fps=200, animation_ms=1500)
    with borrow(tmp_path, slow) as game, Direct(game.url) as direct, ThreadPoolExecutor() as pool:
        state = direct.enter_fight()
        assert direct.get("state", after=state["generation"], timeout=0) == state
        change = pool.submit(direct.get, "state", after=state["generation"])
        early = direct.act(state, "end_turn", timeout=0.05)
        assert (early.status_code, early.json()["state"]) == (202, None)
        assert change.result()["generation"] > state["generation"]
        done = direct.get(f"operations/{early.json()['operation_id']}", timeout=60)
        assert done["state"]["observation"]["fight"]["turn"] == 2
        assert done["state"]["actions"]


def test_without_frames_health_answers_and_an_action_is_cancelled_or_expires(direct, game):
    state, inputs = direct.enter_fight(), game.inputs()
    health = direct.get("health")
    assert (health["status"], health["reasons"]) == ("ready", [])
    assert health["versions"]["game"] == state["observation"]["game_version"]
    with game.frozen():
        assert (
            direct.act(state, "end_turn", operation_id="a", timeout=0).json()["status"] == "queued"
        )
        assert direct.call("DELETE", "operations/a").json()["status"] == "cancelled"
        expired = direct.act(state, "end_turn", timeout=200)
        assert problem(expired) == (503, "main_thread_timeout_before_dispatch", "no")
        health = direct.get("health")
        assert (health["status"], health["seconds_since_frame"] > 3) == ("no_frame", True)
    assert direct.decision() == state
    assert game.inputs() == inputs


def test_a_run_is_started_as_asked_never_over_another_and_can_be_abandoned(direct, game):
    assert problem(direct.call("POST", "run/abandon")) == (409, "no_run", "no")
    assert problem(direct.call("GET", "map")) == (409, "no_run", "no")
    unknown = direct.call("POST", "run", {"character": "wizard"})
    assert problem(unknown) == (409, "unknown_character", "no")
    nowhere = direct.call("POST", "run", {"character": "silent", "acts": ["MOON"]})
    assert (problem(nowhere), game.inputs()) == ((409, "action_rejected", "no"), [])
    assert nowhere.json()["status"] == "rejected"
    asked = {"character": "silent", "seed": "XYZ", "ascension": 3, "operation_id": "start"}
    started = direct.call("POST", "run", asked).json()
    run = started["state"]["observation"]["run"]
    assert (run["character"], run["seed"], run["ascension"]) == ("SILENT", "XYZ", 3)
    assert direct.call("POST", "run", asked).json() == started
    other = direct.call("POST", "run", asked | {"seed": "ABC"})
    assert problem(other) == (409, "operation_conflict", "no")
    assert problem(direct.call("POST", "run", {"character": "silent"})) == (409, "run_exists", "no")

    assert "abandon_run" not in direct.get("state", view="text")
    assert "- abandon_run" in direct.get("state", view="text", headers={"X-Game-Mod-Offer": "all"})
    menu = direct.call("POST", "run/abandon").json()["state"]["observation"]["screen"]
    assert (menu["type"], menu["has_save"]) == ("main_menu", False)


def test_there_is_one_writer_and_a_spectator_is_none(direct, game):
    state, inputs = direct.enter_fight(), game.inputs()
    with Direct(game.url, (game.home / "read-token").read_text()) as spectator:
        assert spectator.get("state") == state
        for method, path in (("POST", "act"), ("DELETE", "lease"), ("DELETE", "operations/a")):
            assert problem(spectator.call(method, path)) == (403, "read_only_token", "no")
    assert replace(game.gateway, token=(game.home / "read-token").read_text()).state().http == 403

    game.gateway.state()
    for refused in (direct.act(state, "end_turn"), direct.call("POST", "run/abandon")):
        assert problem(refused) == (409, "lease_held", "no")
        assert "DELETE /play/v1/lease" in refused.json()["error"]["remedy"]
    assert direct.get("health")["lease_bound"]
    assert game.inputs() == inputs

    with Direct(game.url, headers=game.gateway.identity_headers()) as holder:
        state = holder.step(state, "end_turn")
    assert [direct.call("DELETE", "lease").json()["released"] for _ in "12"] == [True, False]
    direct.step(state, "end_turn")


def test_the_map_the_definitions_and_the_picture_are_read_without_input(direct, game):
    direct.enter_fight()
    inputs, act_map = game.inputs(), direct.get("map")
    assert act_map["visited"] == [act_map["position"]]
    assert "boss" in direct.get("map", view="text")

    everything, page = [], {"next_offset": 0}
    while page["next_offset"] is not None:
        page = direct.get("lookup", offset=page["next_offset"], limit=7)
        everything += [(entry["kind"], entry["id"]) for entry in page["entries"]]
    assert len(set(everything)) == len(everything) == page["total"]
    for kind in ("card", "relic", "potion", "power", "enemy", "keyword"):
        count = sum(one == kind for one, _ in everything)
        assert direct.get("lookup", kind=kind)["total"] == count > 0
    assert "Draw, in no order (5):" in direct.get("state", view="cards")
    names = [entry["name"] for entry in direct.get("lookup", q="JAB", kind="card")["entries"]]
    assert (names[0], "Echo Jab" in names) == ("Jab", True)
    assert direct.get("lookup", q="jab", kind="relic")["total"] == 0

    picture = direct.call("GET", "screenshot").content
    assert picture.startswith(b"\x89PNG\r\n\x1a\n")
    width, height = struct.unpack(">II", picture[16:24])
    pixels = zlib.decompressobj().decompress(picture[picture.index(b"IDAT") + 4 :])
    assert len(pixels) >= width * height > 0
    assert game.inputs() == inputs


@pytest.mark.own_process
def test_a_headless_game_that_lacks_a_member_says_both(tmp_path):
    lacking = replace(BRISK, headless=True, without="ModelDb.AllPotions")
    with launch(tmp_path, lacking) as game, Direct(game.url) as direct:
        health = eventually(lambda: (one := direct.get("health"))["status"] != "starting" and one)
        assert health["status"] == "degraded"
        assert "AllPotions costs lookup" in health["reasons"][0]
        assert problem(direct.call("GET", "screenshot")) == (409, "headless", "no")
        assert problem(direct.call("GET", "lookup")) == (501, "member_missing", "no")


def test_events_resume_where_they_were_left_and_end_with_the_game(direct, game):
    state = direct.enter_fight()
    with direct.events() as events:
        first = next(events)
    assert first["data"] == state
    after = direct.step(state, "end_turn")
    with direct.events(first["id"]) as events:
        seen = []
        while not seen or seen[-1]["event"] != "operation":
            seen.append(next(events))
        generations = [event["data"]["generation"] for event in seen[:-1]]
        assert generations == list(range(state["generation"] + 1, after["generation"] + 1))
        assert (seen[-1]["data"]["action"], seen[-1]["data"]["status"]) == ("end_turn", "settled")
    with direct.events("another:3") as events:
        assert [next(events)["data"] for _ in "12"] == [{"missed": None}, after]
        game.quit()
        assert list(events) == []
