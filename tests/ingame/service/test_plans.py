"""A plan takes its steps in order, each at most once, and stops where the caller must look."""

from dataclasses import replace

import pytest

import game_mod
from game_mod.tools.learning.bots import greedy as bot
from tests.support import still
from tests.support.ascension import TOKEN, Gateway
from tests.support.direct import Direct, problem
from tests.support.kept import borrow
from tests.support.simulated import BRISK, launch
from tests.support.waiting import eventually


def plan(direct, state, *actions, headers=None, **more):
    body = {"state_id": state["state_id"], "actions": actions} | more
    return direct.call("POST", "plan", body, headers)


def statuses(reply):
    return [step["status"] for step in reply.json()["steps"]]


def quiet_plays(state):
    """Return plays of cards that cost one energy, and neither draw nor kill."""
    hand = state["observation"]["fight"]["hand"]
    cards = [card["id"] for card in hand if card["name"] in ("Jab", "Duck")]
    return [next(x["id"] for x in state["actions"] if x["subject"] == id) for id in cards]


def test_a_turn_is_one_call_and_a_retry_or_a_lookup_tells_the_same(game, direct):
    state = direct.enter_fight()
    inputs, actions = len(game.inputs()), [*quiet_plays(state)[:2], "end_turn"]
    reply = plan(direct, state, *actions, operation_id="turn")
    outcome = reply.json()
    assert [step["action"] for step in outcome["steps"]] == actions
    assert (outcome["status"], statuses(reply), outcome["stopped"]) == (
        "settled",
        ["settled"] * 3,
        None,
    )
    assert outcome["state"] == direct.decision()
    kinds = [entry["kind"] for entry in outcome["log"]]
    assert (kinds.count("played"), kinds.count("drawn"), "move" in kinds) == (2, 5, True)
    assert "\nHappened:\n- played " in direct.get("operations/turn", view="text")
    assert outcome["state"]["observation"]["fight"]["turn"] == 2
    assert plan(direct, state, *actions, operation_id="turn").json() == outcome
    assert direct.get("operations/turn") == outcome
    assert (
        problem(plan(direct, state, *actions[:2], operation_id="turn"))[1] == "operation_conflict"
    )
    assert problem(plan(direct, state, *actions)) == (409, "stale_generation", "no")
    assert len(game.inputs()) == inputs + 3


@pytest.mark.parametrize(
    ("first", "code", "words"),
    [("end_turn", "unforeseen", "a new turn began"), (None, "action_not_current", "not on offer")],
)
def test_it_stops_and_says_why(game, direct, first, code, words):
    state = direct.enter_fight()
    first, inputs = first or quiet_plays(state)[0], len(game.inputs())
    reply = plan(direct, state, first, first, "end_turn")
    outcome = reply.json()
    assert (outcome["status"], statuses(reply)) == ("settled", ["settled", "skipped", "skipped"])
    assert (outcome["stopped"]["code"], words in outcome["stopped"]["message"]) == (code, True)
    assert len(game.inputs()) == inputs + 1


def test_a_step_that_fails_makes_the_plan_unknown_and_nothing_follows(tmp_path):
    with borrow(tmp_path, replace(BRISK, faults="throw@4")) as game, Direct(game.url) as direct:
        state = direct.enter_fight()
        reply = plan(direct, state, *quiet_plays(state)[:2], "end_turn")
        assert problem(reply) == (503, "host_action_exception", "maybe")
        assert (statuses(reply), len(game.inputs())) == (["settled", "unknown", "skipped"], 4)


def test_a_plan_outlasts_its_request(game, direct):
    state = direct.enter_fight()
    with game.frozen():
        reply = plan(direct, state, quiet_plays(state)[0], "end_turn", operation_id="p", timeout=0)
        assert (reply.status_code, statuses(reply)) == (202, ["queued", "queued"])
    assert statuses(direct.call("GET", "operations/p", timeout=30)) == ["settled"] * 2


@pytest.mark.own_process
@pytest.mark.parametrize("ending", ["cancel", "release", "take over", "quit"])
def test_no_step_starts_once_a_plan_is_cut_off_not_even_by_a_retry(tmp_path, ending):
    lease = Gateway(0).identity_headers()
    with launch(tmp_path) as game, Direct(game.url, headers=lease) as direct:
        state = direct.enter_fight()
        request = (state, quiet_plays(state)[0], "end_turn")
        game.command("slow-frames")
        plan(direct, *request, operation_id="p", timeout=0)
        eventually(lambda: len(game.inputs()) == 3)
        if ending == "cancel":
            assert problem(direct.call("DELETE", "operations/p"))[1] == "already_started"
        elif ending == "release":
            with Direct(game.url) as anybody:
                anybody.call("DELETE", "lease")
        elif ending == "take over":
            other = Gateway(0).leased(session_id="other", lease_epoch=2).identity_headers()
            direct.call("PUT", "lease", headers=other)
        if ending != "quit":
            game.command("thaw")
            outcome = direct.get("operations/p", timeout=30)
            assert outcome["stopped"]["code"] == "plan_interrupted"
            assert (outcome["status"], len(game.inputs())) == ("settled", 3)
    with launch(tmp_path) as game, Direct(game.url, headers=lease) as direct:
        again = plan(direct, *request, operation_id="p")
        assert statuses(again) == ["unknown" if ending == "quit" else "settled", "skipped"]
        assert game.inputs() == []


def test_a_plan_whose_later_step_was_withdrawn_tells_the_same_after_the_game_has_moved_on():
    (host := still.ManualHost()).done.set()
    with still.running(host) as mod, Direct(mod.url) as direct:
        state = direct.decision()
        request = (state, "end_turn", "end_turn")
        with mod.frames:
            plan(direct, *request, operation_id="p", timeout=0)
            while not mod.core.ledger.outcomes:
                mod.pump(0)
            eventually(mod.core.ledger.queue.waiting)
            direct.call("DELETE", "operations/p")
        first = plan(direct, *request, operation_id="p")
        assert (first.json()["status"], statuses(first)) == ("settled", ["settled", "cancelled"])
        direct.step(direct.decision(), "end_turn")
        assert plan(direct, *request, operation_id="p").json() == first.json()


def test_forced_moves_are_taken_on_request_up_to_a_real_choice(game):
    with game_mod.connect(game.url, token=TOKEN) as client:
        state, forced, passed = client.start_run("ironclad"), [], []
        while state.screen != "ending":
            done = client.plan(state, [bot.choose(state)], forced=True)
            forced += [step.action.partition("/")[0] for step in done.steps if step.forced]
            passed += [step.passed for step in done.steps if step.passed]
            state = done.state
            real = [x for x in state.actions if x.kind not in ("save_quit", "discard_potion")]
            assert len(real) > 1 or state.screen in ("ending", "rewards", "shop")
    assert any(". Chosen: " in words for words in passed)
    assert {"end_turn", "proceed", "travel"} <= set(forced)
    assert not {"use_potion", "discard_potion", "save_quit", "confirm_victory"} & set(forced)
