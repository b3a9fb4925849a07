"""What real clients send and can take, and which game an agent gets."""

import json

import pytest
from mcp import Client

from game_mod.client.address import Address
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.parsing import parse_fields
from game_mod.protocol.text.labels import labelled_state
from game_mod.tools.mcp import messages, results, schemas
from game_mod.tools.mcp.lease_session import LeaseSession
from game_mod.tools.mcp.start import open_server
from tests.support.rig import GameRig
from tests.support.servers import Caller, serve
from tests.support.still import ManualHost, running

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


def taken(model, **given):
    return parse_fields(model, schemas.as_meant(model, given), "call")


@pytest.mark.parametrize(
    ("sent", "meant"),
    [
        ({"actions": '["a/1", "end_turn"]'}, {"actions": ("a/1", "end_turn")}),
        ({"actions": "end_turn"}, {"actions": ("end_turn",)}),
        ({"actions": '"end_turn"'}, {"actions": ("end_turn",)}),
        ({"action": "a", "actions": "[]", "forced": "true"}, {"action": "a", "forced": True}),
        ({"action": "a", "actions": "null", "forced": "null", "view": ""}, {"action": "a"}),
        ({"action": "a", "note": '["not a list"]'}, {"action": "a", "note": '["not a list"]'}),
    ],
)
def test_arguments_that_come_as_text_are_taken_as_they_were_meant(sent, meant):
    assert taken(messages.Act, state_id="s", **sent) == messages.Act(state_id="s", **meant)


def test_a_seed_can_come_as_a_number_and_a_number_as_text():
    start = taken(messages.StartRun, character="ironclad", seed=42, ascension="3")
    assert (start.seed, start.ascension) == ("42", 3)
    assert taken(messages.StartRun, character="ironclad", seed="007").seed == "007"


@pytest.mark.parametrize("actions", ['{"a": 1}', "[[1]]", "[" * 100_000, "7"])
def test_text_that_is_no_list_of_actions_is_refused(actions):
    with pytest.raises(ProblemError, match=r"^invalid_request.*'actions'"):
        taken(messages.Act, state_id="s", actions=actions)


def fight_with_a_deck_of(cards, assemblies, folder):
    seen = GameRig(assemblies, folder, campaign="full", arena=cards).decision()
    return labelled_state(seen.state_id, seen.generation, seen.observation, seen.actions)


def in_the_json_view(state):
    result = results.turn(LeaseSession(None, None), state, "json", messages.Turn())
    data = result.structured_content
    assert max(len(result.content[0].text.encode()), len(json.dumps(data))) < 40_000
    assert data["actions"] == [one.id for one in state.actions]
    return data


@pytest.mark.parametrize(
    ("cards", "parts"), [(10, []), (50, ["run.deck"]), (100, ["run.deck", "fight.draw"])]
)
def test_the_json_view_stays_under_40_kb_and_says_what_it_left_out(
    assemblies, tmp_path, cards, parts
):
    state = fight_with_a_deck_of(cards, assemblies, tmp_path)
    data, expected = in_the_json_view(state), state.model_dump(mode="json")
    for owner, name in (part.split(".") for part in parts):
        expected["observation"][owner][name] = None
    assert data["state"] == expected
    assert data.get("left_out", []) == [f"{part} (call cards)" for part in parts]


def test_cards_that_can_be_chosen_lose_their_tips_and_at_last_are_told_in_words(
    assemblies, tmp_path
):
    state = fight_with_a_deck_of(200, assemblies, tmp_path)

    def with_a_hand_of(cards):
        seen = state.observation
        fight = seen.fight.model_copy(update={"hand": seen.run.deck[:cards]})
        return state.model_copy(update={"observation": seen.model_copy(update={"fight": fight})})

    views = [in_the_json_view(with_a_hand_of(cards)) for cards in range(50, 100, 4)]
    shortened = next(one for one in views if "all tips (call lookup)" in one["left_out"])
    hand = shortened["state"]["observation"]["fight"]["hand"]
    assert all(card["text"] and not card["tips"] for card in hand)
    in_words = in_the_json_view(with_a_hand_of(200))
    assert ("state" in in_words, len(in_words["left_out"])) == (False, 1)
    assert state.observation.run.deck[-1].id in in_words["situation"]


async def error_of(server, tool, **arguments):
    async with Client(server) as client:
        return (await client.call_tool(tool, arguments)).structured_content.get("error")


@pytest.mark.several_games
async def test_among_running_games_only_the_user_chooses(tmp_path, monkeypatch):
    monkeypatch.setenv("GAME_MOD_HOME", str(tmp_path))
    with (
        running(ManualHost(), home=tmp_path) as first,
        running(ManualHost(), home=tmp_path) as second,
        serve(tmp_path, "gateway") as gateway,
    ):
        ids = [f"game-{one.url.rpartition(':')[2]}" for one in (first, second)]
        (caller := Caller(gateway, "player")).wait_for(2)
        tokens = [gateway.token_file(name).read_text() for name in ("player", "spectator")]
        for address in (None, *(Address(gateway.url, token) for token in tokens)):
            async with open_server(address, None, simulated=False) as server:
                error = await error_of(server, "state")
                assert error["code"] == "several_games"
                assert all(word in error["remedy"] for word in ("--instance", *ids))
                assert [one["holder"] for one in caller.instances().values()] == [None, None]
        async with open_server(None, ids[1], simulated=False) as server:
            assert await error_of(server, "state") is None
        async with open_server(None, "a-slip", simulated=False) as server:
            assert ids[1] in (await error_of(server, "state"))["remedy"]


@pytest.mark.several_games
async def test_the_games_of_a_gateway_are_a_pool_and_use_the_network_only_if_allowed(tmp_path):
    with serve(tmp_path, "gateway", "--sim", "2") as gateway:
        (caller := Caller(gateway, "player")).wait_for(2)
        caller.allocate()
        for route in ("host", "join", "rejoin"):
            reply = caller.call("POST", f"coop/{route}", {"operation_id": route})
            assert (reply.status_code, reply.json()["error"]["code"]) == (403, "coop_not_allowed")
        for action in ("host", "join"):
            state = caller.call("GET", "state").json()
            assert caller.act(state, action, action).json()["status"] == "rejected"

        address = Address(gateway.url, gateway.token_file("player").read_text())
        async with open_server(address, None, simulated=False, coop=True) as server:
            assert await error_of(server, "state") is None
            assert [one["holder"] for one in caller.instances().values()] == ["player"] * 2
            assert "--coop" in (await error_of(server, "host_coop"))["message"]
