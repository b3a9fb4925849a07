"""A program's advice is shown in the game, and is taken only when the person asks."""

import pytest

import game_mod
from game_mod.recording.export import find_run
from tests.support.ascension import Gateway
from tests.support.direct import Direct, problem
from tests.support.kept import borrow
from tests.support.person import (
    at_rest,
    connect,
    inputs_of_programs,
    let_the_person_play,
    press,
    shown,
    wait_until_shown,
)
from tests.support.waiting import eventually

YOURS = "You are playing, with advice. F7 lets the adviser play."


@pytest.fixture
def client(game):
    with connect(game) as client:
        yield client


@pytest.fixture
def fight(client):
    state = client.start_run("ironclad", seed="A")
    return client.act(state, state.actions[0])


def next_turn(client, state):
    turn = state.observation.fight.turn
    return eventually(lambda: (now := at_rest(client)).observation.fight.turn > turn and now)


def test_advice_is_shown_and_one_key_takes_it_once(game, client, fight, tmp_path):
    inputs = inputs_of_programs(game)
    id = client.advise(fight, "end_turn", "Save your strength.")
    assert wait_until_shown(game, "Advice").split(" | ") == [
        YOURS,
        "Advice: End the turn. Save your strength.",
        "F6 takes it. F4 hides advice.",
    ]
    assert inputs_of_programs(game) == inputs
    press(game, "F6", "F6")
    assert next_turn(client, fight).observation == client.wait(id).observation
    press(game, "F6")
    assert (at_rest(client).observation.fight.turn, shown(game)) == (2, YOURS)
    assert inputs_of_programs(game) == [*inputs, "end_turn 1"]
    last = find_run([tmp_path], 1, with_states=False).decisions[-1]
    assert (last.action, last.by, last.note) == ("end_turn", "program", "Save your strength.")


def test_another_key_takes_each_piece_of_advice_until_the_stop_key(game, client, fight):
    client.advise(fight, "end_turn")
    wait_until_shown(game, "Advice")
    press(game, "F7")
    second = next_turn(client, fight)
    client.advise(second, "end_turn")
    third = next_turn(client, second)
    assert shown(game) == "The adviser has the controls. F9 stops it."
    press(game, "F9")
    client.advise(third, "end_turn")
    wait_until_shown(game, "stopped until F7. | Advice")
    assert game.inputs()[-1] == "key F9"
    # The person may ask for one action without giving the controls away.
    press(game, "F6")
    assert next_turn(client, third).controls == "person"


def test_a_new_adviser_is_not_followed_until_the_person_asks_anew(game, client, fight):
    client.advise(fight, text="Wait.")
    assert wait_until_shown(game, "Wait.").endswith(" | F4 hides advice.")
    press(game, "F6", "F7")
    client.stop_advising()
    client.advise(fight, "end_turn")
    wait_until_shown(game, f"{YOURS} | Advice: End the turn")
    assert game.inputs()[-1] == "key F7"


def test_a_program_that_acts_is_shown_in_the_place_of_an_adviser_that_has_gone(game, client, fight):
    client.advise(fight, text="Wait.")
    wait_until_shown(game, YOURS)
    client.act(fight, "end_turn")
    assert shown(game) == "Programs have the controls. F9 stops them."


def test_a_key_hides_the_advice_and_shows_it_again(game, client, fight):
    client.advise(fight, "end_turn")
    wait_until_shown(game, "Advice")
    press(game, "F4")
    eventually(lambda: shown(game) == YOURS)
    press(game, "F4")
    wait_until_shown(game, "Advice")


def test_advice_on_a_state_that_has_passed_is_neither_shown_nor_taken(game, client, fight):
    client.advise(fight, "end_turn", "Old.")
    wait_until_shown(game, "Old.")
    now = let_the_person_play(game, client, 1)
    inputs = inputs_of_programs(game)
    assert (shown(game), now.observation != fight.observation) == (YOURS, True)
    press(game, "F6", "F7")
    with pytest.raises(game_mod.StaleError):
        client.advise(fight, "end_turn", "Late.")
    assert at_rest(client).observation == now.observation
    assert inputs_of_programs(game) == inputs
    assert "Late." not in game.read_log()


def test_the_text_stays_text(game, client, fight):
    client.advise(fight, text="[b]Bold[/b] {0} %s\nYou have no controls.\x1b[2J\u202e " + "x" * 200)
    first, *advice, last = wait_until_shown(game, "Advice").split(" | ")
    assert (first, last) == (YOURS, "F4 hides advice.")
    assert advice[0].startswith("Advice: [b]Bold[/b] {0} %s")
    assert all(line.startswith("    ") for line in advice[1:])
    assert all(line.isprintable() and len(line) <= 64 for line in advice)


def test_advice_that_could_not_be_taken_is_refused(game, direct):
    id = direct.enter_fight()["state_id"]
    for body, refusal in [
        ({"action": "travel/node:9:9:rest"}, (409, "action_not_current")),
        ({"text": " "}, (400, "invalid_request")),
        ({"text": "x" * 501}, (400, "invalid_request")),
        ({"action": "end_turn", "state_id": "boot-other:1"}, (409, "stale_generation")),
    ]:
        assert problem(direct.call("PUT", "advice", {"state_id": id} | body)) == (*refusal, "no")
    reply = direct.call("PUT", "advice", {"state_id": id, "action": "end_turn"})
    wait_until_shown(game, "Advice")
    press(game, "F6")
    path = f"operations/{reply.json()['operation_id']}"
    eventually(lambda: direct.call("GET", path).json().get("status") == "settled")


def test_only_the_holder_of_the_lease_may_advise_and_the_advice_goes_with_it(tmp_path):
    lease = Gateway(0).identity_headers()
    with (
        borrow(tmp_path, GAME_MOD_READ_TOKEN="to-watch") as game,
        Direct(game.url, "to-watch") as spectator,
        Direct(game.url) as other,
        Direct(game.url, headers=lease) as holder,
    ):
        advice = {"state_id": other.decision()["state_id"], "text": "Mine."}
        assert spectator.call("PUT", "advice", advice).status_code == 403
        assert holder.call("PUT", "advice", advice).status_code == 200
        assert other.call("PUT", "advice", advice | {"text": "Other."}).status_code == 409
        assert other.call("DELETE", "advice").status_code == 409
        assert "Advice: Mine." in wait_until_shown(game, "Advice")
        assert holder.call("DELETE", "lease").status_code == 200
        eventually(lambda: shown(game) == "")
