"""What runtime-v3, in each dialect, and the expert state show of hand-made states."""

import json
from dataclasses import replace

import pytest

from game_mod.ingame.core.host import Action, View
from game_mod.ingame.embed.mod import Mod
from game_mod.ingame.service import service
from game_mod.protocol import model
from tests.support import contract_harness
from tests.support.ascension import Gateway
from tests.support.contract_harness import kinds_by_id
from tests.support.schemas import DIGESTS, MCP_DIALECT, V3, V3_DIALECTS
from tests.support.still import CARD, FIGHT, RUN, StillHost, changed, running, serving
from tests.support.waiting import eventually

ABANDON, PROCEED = Action("abandon_run"), Action("proceed")
USE, DISCARD = Action("use_potion", "potion:A:0"), Action("discard_potion", "potion:A:0")
POTION = model.Potion(id="potion:A:0", name="A", text="Text.", target="self", slot=0)
UNKNOWN = model.Unsupported(name="NNew")


def for_the_harness(screen, actions, run=RUN):
    """Check the state in each dialect as the harness does, and return the newest's."""
    with serving(screen, run, actions) as gateway:
        for dialect in V3_DIALECTS:
            state = replace(gateway, dialect=dialect).state()
            contract_harness.check_observation(state)
            contract_harness.check_expert_beside(state, gateway.expert_state())
        return gateway.state()


def on_request(screen, actions, run=RUN):
    with serving(screen, run, actions) as gateway:
        asking = replace(gateway, offer="all")
        return asking.state(), asking.expert_state()


@pytest.mark.parametrize("dialect", V3_DIALECTS, ids=lambda one: one[:8])
def test_a_dialect_has_all_that_its_schema_has_room_for(dialect):
    has = V3_DIALECTS[dialect]
    run = changed(RUN, deck=(CARD,), relics=(), potions=(POTION,))
    screen = model.Selection(id="s", source="choose_a_card", offers=(CARD,))
    with serving(screen, run, (USE, DISCARD, Action("continue_run"))) as gateway:
        state = replace(gateway, dialect=dialect, offer="all").state()
    player, (choice,) = state["observation"]["player"], state["observation"]["state"]["choices"]
    assert (choice != CARD.id) == ("described offers" in has)
    assert ("potions" in player, "description" in player["deck"][0]) == ("holdings" in has,) * 2
    kinds = has & {"use_potion", "discard_potion", "continue_run"}
    assert set(kinds_by_id(state).values()) == (kinds or {"event_choice"})


@pytest.mark.parametrize("digest", ["0" * 64, None, [], 1])
def test_an_unknown_digest_is_refused_with_one_that_works(digest):
    with serving() as gateway:
        message = gateway.message(V3, "state", schema_digest=digest)
        body = json.dumps(message).encode()
        reply = gateway.send("GET", "/api/v3/runtime/state", body, message["correlation_id"])
    assert (reply.http, reply["schema_digest"]) == (400, DIGESTS[V3])
    assert "schema_digest" in reply.headers["x-game-mod-remedy"]


def test_a_refusal_is_in_the_requests_dialect_and_what_that_lacks_is_not_taken():
    use = {"kind": "use_potion", "potion_id": USE.subject, "target_id": None}
    with serving(actions=(USE,)) as gateway:
        old = replace(gateway, dialect=MCP_DIALECT)
        assert old.v3("state", generation=-1)["schema_digest"] == MCP_DIALECT
        refused = old.dispatch(old.state(), {"action_id": USE.id, "action": use})
    assert refused.outcome == (409, "rejected", "action_not_current")


def test_a_potion_is_discarded_only_on_request():
    assert list(kinds_by_id(for_the_harness(FIGHT, (USE, DISCARD)))) == [USE.id]
    state, expert = on_request(FIGHT, (USE, DISCARD))
    assert (list(kinds_by_id(state)), list(kinds_by_id(expert))) == ([USE.id, DISCARD.id], [USE.id])


def test_the_map_lists_only_moves():
    node = model.MapNode(id="node:0:0:monster", row=0, column=0, kind="monster", children=())
    screen = model.Map(position=None, options=(node.id,), nodes=(node,), visited=())
    actions = (Action("travel", node.id), USE, Action("save_quit"))
    with serving(screen, changed(RUN, act=0, potions=(POTION,)), actions) as gateway:
        for catalog in (gateway.state(), gateway.expert_state()):
            contract_harness.check_map_beside(catalog, gateway.map())
        assert gateway.state()["observation"]["player"]["potions"][0]["usable"] is False
    assert len(on_request(screen, actions)[0]["legal_actions"]) == 3


def test_the_maps_build_is_ascii():
    seen = model.Observation(game_version="v1 β", run=None, fight=None, screen=model.Loading())
    host = StillHost(None, None, ())
    host.observe = lambda: View(seen, ())
    with running(host) as mod:
        assert Gateway(int(mod.url.rpartition(":")[2])).map()["game_build"] == "v1 ?"


def test_rest_options_have_ids_of_their_own_and_come_on_request():
    screen = model.RestSite(options=tuple(model.Option(id=x, name=x) for x in ("heal", "smith")))
    actions = (Action("rest", "heal"), Action("rest", "smith"))
    ordinary = {"rest/heal": "rest", "rest/smith": "event_choice"}
    assert kinds_by_id(for_the_harness(screen, actions)) == ordinary
    added = {"rest_option/heal": "rest_option", "rest_option/smith": "rest_option"}
    assert kinds_by_id(on_request(screen, actions)[1]) == ordinary | added


def test_a_skipped_reward_is_listed_on_request_or_where_there_is_no_other_way_on():
    screen = model.Rewards(options=(model.Option(id="reward:Card:0", name="A", skipped=True),))
    claim = Action("claim_reward", "reward:Card:0")
    assert list(kinds_by_id(for_the_harness(screen, (claim, PROCEED)))) == ["proceed"]
    assert claim.id in kinds_by_id(for_the_harness(screen, (claim, USE)))
    assert claim.id in kinds_by_id(on_request(screen, (claim, PROCEED))[0])


@pytest.mark.parametrize(
    ("screen", "run", "actions", "shown", "code"),
    [
        (model.Loading(), None, (), {"state": "setup", "characters": []}, "game_loading"),
        (model.Loading(), RUN, (), {"state": "event", "choices": []}, "game_loading"),
        (UNKNOWN, RUN, (), {"state": "event", "choices": []}, "unsupported_screen:NNew"),
        (
            model.Paused(),
            RUN,
            (Action("resume"),),
            {"state": "event", "choices": []},
            "game_paused",
        ),
        (
            changed(FIGHT, turn=None),
            RUN,
            (),
            {"state": "event", "choices": []},
            "member_missing:fight",
        ),
    ],
)
def test_what_passes_is_a_state_to_wait_on(screen, run, actions, shown, code):
    state = for_the_harness(screen, actions, run)
    assert (state["observation"]["state"], state["legal_actions"]) == (shown, [])
    assert on_request(screen, actions, run)[0]["observation"]["state"]["code"] == code


def test_a_game_that_has_given_no_frame_yet_is_loading_and_one_that_stopped_later_is_not(
    monkeypatch,
):
    monkeypatch.setattr(service, "HOLD_SECONDS", 0.2)
    host = StillHost(FIGHT, RUN, (Action("end_turn"),))
    with monkeypatch.context() as stopped:
        stopped.setattr(Mod, "pump", lambda *_: None)
        with running(host) as mod:
            gateway = Gateway(int(mod.url.rpartition(":")[2]))
            starting = gateway.state()
            assert (starting.http, starting.screen, starting["legal_actions"]) == (200, "setup", [])
            contract_harness.check_expert_beside(starting, gateway.expert_state())
            assert replace(gateway, offer="all").state().http == 503

            stopped.undo()
            assert gateway.decision()["generation"] > starting["generation"]
            with mod.frames:
                eventually(lambda: gateway.state().http == 503)


def test_loading_that_has_stalled_is_a_recovery():
    with serving(model.Loading(), RUN, (ABANDON,)) as gateway:
        state = gateway.state()["observation"]["state"]
    assert state == {"state": "recovery", "code": "game_loading"}


def test_an_unknown_screen_with_one_button_is_an_event_with_proceed():
    screen = changed(UNKNOWN, buttons=(model.Option(id="button:Ok:0", name="OK"),))
    state = for_the_harness(screen, (PROCEED, ABANDON))
    choices = [{"choice_id": "button:Ok:0", "name": "OK"}]
    assert state["observation"]["state"] == {"state": "event", "choices": choices}
    assert kinds_by_id(state) == {"proceed": "proceed"}
    assert on_request(screen, (PROCEED, ABANDON))[0].screen == "event"
