"""No lobby that a person set up can be touched, whatever its mode and whatever is on top of it."""

from dataclasses import replace

import pytest

from tests.support.direct import problem
from tests.support.party import QUICK, ids, party_of, player, settled, unused_port

pytestmark = pytest.mark.several_games

LOBBIES = ["standard", "custom", "daily", "dread", "blitz"]
SAVED_LOBBIES = ["standard saved", "custom saved", "daily saved"]
COVERS = {"network-error": "event", "unknown-screen": "unsupported", "settings": "unsupported"}


@pytest.fixture(scope="module")
def beta(tmp_path_factory):
    with player(tmp_path_factory.mktemp("person"), api="0.114") as person:
        yield person


@pytest.fixture
def person(beta):
    yield beta
    beta.go_home()


def open_lobby(person, kind="standard"):
    person.game.command(f"person-hosts {unused_port()} {kind}")
    return person.until(lambda state: state["screen"] not in ("main_menu", "loading"))


def assert_untouchable(person):
    inputs, state = person.game.inputs(), person.direct.get("state")
    shown = [one["id"] for one in state["observation"]["screen"].get("buttons", ())]
    for action in ["resume", "leave", "ready", *(f"press/{id}" for id in shown)]:
        assert problem(person.direct.act(person.direct.get("state"), action))[0] == 409
    assert person.direct.get("state")["actions"] == []
    assert person.game.inputs() == inputs


@pytest.mark.parametrize("kind", LOBBIES + SAVED_LOBBIES)
def test_a_lobby_of_any_mode_is_a_party(person, kind):
    party = party_of(open_lobby(person, kind))
    assert party
    assert (party["role"], party["may_act"]) == ("host", False)
    assert_untouchable(person)
    assert problem(person.post("leave")) == (409, "multiplayer_unsupported", "no")


@pytest.mark.parametrize("cover", COVERS)
def test_a_covered_lobby_is_still_a_party(person, cover):
    open_lobby(person)
    person.game.command(cover)
    party = party_of(person.until(lambda state: state["screen"] == COVERS[cover]))
    assert party
    assert not party["may_act"]
    assert_untouchable(person)


@pytest.mark.parametrize("member", ["NDailyRunScreen._lobby", "NSubmenuStack._submenus"])
def test_a_lobby_stays_safe_after_a_patch(tmp_path, member):
    with player(tmp_path, replace(QUICK, without=member)) as person:
        open_lobby(person, "daily")
        assert_untouchable(person)
        person.game.command("settings")
        person.until(lambda state: state["observation"]["screen"].get("name") == "NSettingsScreen")
        assert_untouchable(person)


@pytest.mark.parametrize("cover", COVERS)
def test_our_own_lobby_can_be_left_from_under_anything(person, cover):
    settled(person.post("host", port=unused_port()))
    person.game.command(cover)
    state = person.until(lambda state: state["screen"] == COVERS[cover] and state["actions"])
    assert ids(state, "resume") == []
    left = settled(person.post("leave"))
    assert (left["screen"], party_of(left)) == ("main_menu", None)


def test_an_unreadable_lobby_is_not_taken_for_our_earlier_one(tmp_path):
    with player(tmp_path) as person:
        settled(person.post("host", port=unused_port()))
        settled(person.post("leave"))
        person.game.command("throwing NetHostGameService.NetId")
        open_lobby(person, "daily")
        assert_untouchable(person)
