"""Looking at the menu and hosting never cost anyone a co-op save."""

import json
import shutil

import pytest

from tests.support.direct import problem
from tests.support.party import gather, ids, party_of, play, player, players, settled, unused_port

pytestmark = pytest.mark.several_games

SAVE = "current_run_mp.save"


@pytest.fixture(scope="module")
def two_games(tmp_path_factory):
    """Both games, the folder of the host's saves, and the text of a run that it has hosted."""
    with players(folder := tmp_path_factory.mktemp("saves"), 2) as party:
        start_and_leave(party)
        (save,) = folder.rglob(SAVE)
        yield party, save.parent, save.read_text()


@pytest.fixture
def party(two_games):
    yield two_games[0]
    for one in two_games[0]:
        one.go_home()


@pytest.fixture
def saves(two_games):
    """The host's folder of saves, as if the mod had never hosted from it."""
    shutil.rmtree(two_games[1])
    two_games[1].mkdir()
    return two_games[1]


@pytest.fixture
def edited(two_games):
    def edit(**changes):
        save = json.loads(two_games[2])
        save["Run"] |= changes
        return json.dumps(save)

    return edit


def start(party):
    gather(party, unused_port())
    for one in party:
        one.take("ready")
    party[1].in_a_run()
    return party[0].in_a_run()


def leave(party):
    menu = settled(party[0].post("leave"))["observation"]["screen"]
    party[1].go_home()
    return menu


def start_and_leave(party):
    start(party)
    return leave(party)


def new_menu(one):
    """Switch to another profile and back, which builds the main menu anew."""
    one.take("switch_profile")
    state = settled(one.direct.act(one.direct.decision(), "switch_profile/profile:1"))
    return state["observation"]["screen"]


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if file.is_file()}


def theirs(edited):
    players = json.loads(edited())["Run"]["Players"]
    return edited(Players=[one | {"Id": 7_000 + n} for n, one in enumerate(players)])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda edited: edited(Schema=1), "another version"),
        (lambda _: '{"cut": ', "cannot read"),
        (theirs, "through Steam"),
        (lambda edited: edited(Mode=2), "Daily"),
    ],
)
def test_a_save_that_cannot_be_opened_counts_and_is_left_alone(party, saves, edited, make, cause):
    host, text = party[0], make(edited)
    (saves / SAVE).write_text(text)
    assert new_menu(host)["has_coop_save"]
    assert problem(host.post("host", port=unused_port())) == (409, "run_exists", "no")
    reply = host.post("host", port=unused_port(), saved=True)
    assert problem(reply) == (409, "action_rejected", "no")
    assert cause in reply.json()["error"]["message"]
    assert contents(saves) == {SAVE: text}


def test_a_save_of_which_only_the_games_backup_is_left_counts(party, saves, edited):
    (saves / f"{SAVE}.backup").write_text(edited())
    assert problem(party[0].post("host", port=unused_port())) == (409, "run_exists", "no")


def copies(saves, owner):
    return [one.read_text() for one in sorted(saves.glob(f"game-mod-copies/{owner}/*"))]


def started_by_a_person(text):
    return json.dumps(json.loads(text) | {"start_time": 1_770_000_000})


def test_no_request_gives_up_a_persons_save_even_where_we_have_hosted(party, saves):
    start_and_leave(party)
    (saves / SAVE).write_text(text := started_by_a_person((saves / SAVE).read_text()))
    ways = [("host", True), ("join", True), ("join", False), ("rejoin", True), ("rejoin", False)]
    for route, overwrite in ways:
        reply = party[0].post(route, port=unused_port(), overwrite=overwrite)
        assert problem(reply) == (409, "user_data_not_ours", "no")
    assert ((saves / SAVE).read_text(), copies(saves, "person")) == (text, [])

    settled(party[0].post("host", port=unused_port(), saved=True))
    assert copies(saves, "person") == [text]


def test_with_permission_a_persons_save_is_copied_and_then_given_up(party, edited, tmp_path):
    with player(tmp_path, GAME_MOD_CHANGE_USER_DATA="true") as guest:
        (saves,) = tmp_path.rglob("profile1/saves")
        (saves / SAVE).write_text(text := started_by_a_person(edited()))
        settled(party[1].post("host", port=(port := unused_port()), overwrite=True))
        reply = guest.post("join", port=port)
        assert problem(reply) == (409, "action_rejected", "no")
        assert "`overwrite`" in reply.json()["error"]["message"]

        settled(guest.post("join", port=port, overwrite=True))
        play([party[1], guest], "to the end")
        assert ((saves / SAVE).exists(), copies(saves, "person")) == (False, [text])


def test_a_run_that_we_hosted_is_replaced_as_asked_and_has_a_copy(party, saves):
    guest, host = party
    start_and_leave(party)
    first = (saves / SAVE).read_text()
    start_and_leave(party)
    second = (saves / SAVE).read_text()
    settled(host.post("host", port=(port := unused_port()), overwrite=True))
    settled(guest.post("join", port=port))
    assert (copies(saves, "program"), copies(saves, "person")) == ([first, second], [])


def test_a_run_that_a_steam_game_has_set_aside_is_put_back(party, saves, edited):
    """This comes last, since the host stays a game with Steam."""
    host, guest = party
    (older := saves / "current_run_mp.1.VAL.corrupt").write_text(text := edited(Seed="THEIRS"))
    host.game.command("steam-with-baselib")
    assert not new_menu(host)["has_coop_save"]
    run = start(party)
    assert leave(party)["has_coop_save"]
    assert not (saves / SAVE).exists()
    assert problem(host.post("host", port=unused_port())) == (409, "run_exists", "no")

    settled(host.post("host", port=unused_port(), saved=True))
    settled(host.post("leave"))
    assert new_menu(host)["has_coop_save"]
    settled(host.post("host", port=(port := unused_port()), saved=True))
    assert party_of(settled(guest.post("join", port=port)))["role"] == "client"
    for one in party:
        one.take("ready")
    assert host.in_a_run()["seed"] == run["seed"]

    play(party, "to the end")
    menu = host.until(lambda state: ids(state, "start_run"))["observation"]["screen"]
    assert (menu["has_coop_save"], older.read_text()) == (False, text)
