"""States that the simulator never shows, through the real listener, checked as the gateway does."""

import pytest

from game_mod.ingame.core.host import Action
from game_mod.ingame.http import connection
from game_mod.ingame.sts2.state.text import plain
from game_mod.protocol import model
from tests.support.still import CARD, ENEMY, FIGHT, RUN, changed, serving


def shown(screen=FIGHT, run=RUN, actions=()):
    with serving(screen, run, actions) as gateway:
        assert gateway.expert_state().http == 200
        return gateway.state()["observation"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One.\r\nTwo.\x85", "One. Two."),
        ('"<b>" \\', '"<b>" \\'),
        ("語" * 200, "語" * 170),
        ("[b][color=red]Hot[/color][/b] [img]res://a.png[/img][1] \ud800", "Hot [1] ?"),
        (
            "Gain [img]a/red_energy_icon.png[/img][img]a/red_energy_icon.png[/img].",
            "Gain 2 energy.",
        ),
        ("Costs 4[img]a/star_icon.png[/img].", "Costs 4 star."),
        (" \n", None),
        (None, None),
    ],
)
def test_text_is_plain_on_one_line_and_cut_on_a_character_boundary(text, expected):
    (card,) = shown(changed(FIGHT, hand=(changed(CARD, text=plain(text)),)))["player"]["hand"]
    assert card.get("description") == expected


def test_numbers_are_held_to_what_the_schema_can_say():
    attack = model.Intent(kind="death_blow", damage=10**6, hits=300)
    giant = changed(ENEMY, hp=10**9, max_hp=10**9, intents=(attack,))
    hand = (changed(CARD, cost="X"), changed(CARD, cost=None), changed(CARD, cost=999))
    seen = shown(changed(FIGHT, enemies=(giant,), hand=hand), changed(RUN, hp=12))
    (enemy,) = seen["state"]["enemies"]
    assert (enemy["hp"], enemy["intent"]["damage"], enemy["intent"]["hits"]) == (65535, 65535, 255)
    assert [card["cost"] for card in seen["player"]["hand"]] == [2, 0, 255]
    assert seen["player"]["hp"] == 9


@pytest.mark.parametrize(
    ("intents", "kind"),
    [
        ([("buff", None, None), ("attack", 3, 1)], "attack"),
        ([("attack", None, 1)], "unknown"),
        ([("attack", 3, 0)], "unknown"),
        ([("card_debuff", None, None)], "debuff"),
        ([("sleep", None, None)], "unknown"),
        ([], "unknown"),
    ],
)
def test_of_several_intents_the_attack_is_shown_and_none_is_made_up(intents, kind):
    intents = tuple(model.Intent(kind=k, damage=damage, hits=hits) for k, damage, hits in intents)
    seen = shown(changed(FIGHT, enemies=(changed(ENEMY, intents=intents),)))
    assert seen["state"]["enemies"][0]["intent"]["kind"] == kind


def test_a_huge_deck_loses_its_text_and_one_past_the_schema_is_refused():
    wordy = changed(CARD, text="x" * 500)
    deck = shown(run=changed(RUN, deck=(wordy,) * 256))["player"]["deck"]
    assert (len(deck), "description" in deck[0]) == (256, False)
    with serving(run=changed(RUN, deck=(CARD,) * 257)) as gateway:
        assert gateway.state().outcome == (503, None, "runtime_v3_response_unavailable")


@pytest.mark.parametrize("deck", [(changed(CARD, id="card with spaces"),), (CARD,) * 257])
def test_a_state_that_the_schemas_cannot_hold_is_refused_by_both_profiles(deck):
    with serving(run=changed(RUN, deck=deck)) as gateway:
        assert gateway.state().outcome == (503, None, "runtime_v3_response_unavailable")
        code = "runtime_v4_expert_observation_unavailable"
        assert gateway.expert_state().outcome == (503, None, code)


def test_what_is_not_known_is_left_out_or_null_and_never_a_default():
    with serving() as gateway:
        assert not {"relics", "potions", "potion_slots"} & set(
            gateway.state()["observation"]["player"]
        )
        player = gateway.expert_state()["player"]
        assert [player[name] for name in ("block", "powers", "relics", "potions")] == [None] * 4


def test_an_unknown_screen_is_named():
    state = shown(model.Unsupported(name="NShop`1"), actions=(Action("abandon_run"),))["state"]
    assert state == {"state": "recovery", "code": "unsupported_screen:NShop_1"}


def test_an_unreadable_game_on_every_route():
    code = "host_observation_unavailable"
    with serving(screen=None) as gateway:
        state = gateway.v3("state", generation=7)
        assert (state.http, state["generation"]) == (503, 7)
        assert state["observation"]["state"] == {"state": "recovery", "code": code}
        assert gateway.v3("legal_actions", state_id="s").outcome == (503, None, code)
        recovered = gateway.v3("recover", recovery={"kind": "reobserve", "operation_id": None})
        end_turn = {"action_id": "end_turn", "action": {"kind": "end_turn"}}
        for reply in (recovered, gateway.dispatch(state, end_turn)):
            assert reply.outcome == (503, "unknown", code)
        assert gateway.v2_state()["observation"]["host_ready"] is False
        not_ready = gateway.v2_end_turn("op-1", 0)
        assert not_ready.outcome == (409, "rejected", "sts2.runtime/host_not_ready")
        assert gateway.v1_probe(0).outcome == (503, "rejected", "host_not_ready")
        assert gateway.expert_state().outcome == (
            503,
            None,
            "runtime_v4_expert_observation_unavailable",
        )
        assert gateway.map()["reason"] == code


def test_a_host_that_throws_gives_unknown_in_every_profile():
    with serving(actions=(Action("end_turn"),)) as gateway:
        state = gateway.state()
        for reply in (gateway.dispatch(state, state["legal_actions"][0], "a"), gateway.wait("a")):
            assert reply.outcome == (503, "unknown", "host_action_exception")
        reply = gateway.v2_end_turn("b", gateway.decision()["generation"])
        assert reply.outcome == (503, "unknown", "sts2.runtime/host_action_exception")


@pytest.mark.parametrize(
    ("players_turn", "code"), [(False, "not_player_turn"), (True, "player_actions_disabled")]
)
def test_v2_says_why_a_turn_cannot_be_ended(players_turn, code):
    with serving(changed(FIGHT, players_turn=players_turn)) as gateway:
        reply = gateway.v2_end_turn("op-1", gateway.v2_state()["generation"])
        assert reply.outcome == (409, "rejected", f"sts2.game-core/{code}")


@pytest.mark.parametrize(
    ("show", "code"),
    [(lambda _: False, "runtime_probe_outcome_unknown"), (int, "main_thread_outcome_unknown")],
)
def test_a_probe_that_cannot_be_confirmed_is_not_counted(show, code):
    with serving(show=show) as gateway:
        assert gateway.v1_probe(0).outcome == (503, None, code)
        assert gateway.v1_state()["observation"]["overlay_visible"] is False


def test_a_request_that_stops_halfway_is_answered_at_its_deadline(monkeypatch):
    monkeypatch.setattr(connection, "TRANSFER_SECONDS", 0.5)
    with serving() as gateway:
        assert gateway.exchange(b"GET /health").outcome == (400, None, "malformed_request")
