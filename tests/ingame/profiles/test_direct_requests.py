"""The direct API on bad requests, hostile text and listeners that do not keep up."""

import itertools
import json
import re
from contextlib import ExitStack

import pytest
from openapi_spec_validator import validate
from rich.console import Console

import game_mod
from game_mod.ingame.core.feed import FEED_CAPACITY
from game_mod.ingame.core.host import Action, Glance, View
from game_mod.ingame.service.events import MOST_LISTENERS
from game_mod.protocol import model
from game_mod.tools import cli
from game_mod.tools.terminal import board
from tests.support.ascension import TOKEN
from tests.support.direct import Direct, problem
from tests.support.still import CARD, ENEMY, FIGHT, READ_TOKEN, RUN, StillHost, changed, running
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def direct():
    with running(StillHost(FIGHT, RUN, (Action("end_turn"),))) as mod, Direct(mod.url) as direct:
        yield direct


def test_the_document_is_valid_openapi(direct):
    document = direct.get("openapi.json")
    validate(document)
    assert {"/play/v1/act", "/play/v1/plan", "/play/v1/operations/{id}"} <= {*document["paths"]}


ACT = {"action": "end_turn", "state_id": "any"}


@pytest.mark.parametrize(
    ("method", "path", "body", "expected"),
    [
        ("GET", "state/", None, (404, "route_not_found")),
        ("GET", "act", None, (405, "method_not_allowed")),
        ("GET", "state?after=soon", None, (400, "invalid_request")),
        ("GET", "state?veiw=text", None, (400, "invalid_request")),
        ("GET", "state?view=text&view=json", None, (400, "invalid_request")),
        ("GET", "state?after=1&timeout=nan", None, (400, "invalid_request")),
        ("GET", "lookup?limit=101", None, (400, "invalid_request")),
        ("GET", "operations/%ff", None, (404, "operation_not_found")),
        ("GET", "map", None, (501, "member_missing")),
        ("GET", "screenshot", None, (503, "host_observation_unavailable")),
        ("POST", "act", None, (400, "invalid_request")),
        ("POST", "act", b"action=end_turn", (400, "invalid_request")),
        ("POST", "act", b"[" * 16000, (400, "invalid_request")),
        ("POST", "act", b" " * 17000, (413, "malformed_request")),
        ("POST", "act", ACT | {"action": 0}, (400, "invalid_request")),
        ("POST", "act", ACT | {"action": True}, (400, "invalid_request")),
        ("POST", "act", ACT | {"timeout": 301}, (400, "invalid_request")),
        ("POST", "act", ACT | {"operation_id": "\ud800"}, (400, "invalid_request")),
        ("POST", "act", ACT | {"\ud800\x1b": 1}, (400, "invalid_request")),
        ("POST", "run", {"character": "C", "seed": "A\n"}, (400, "invalid_request")),
        ("POST", "run", {"character": "C", "ascension": 21}, (400, "invalid_request")),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_every_error_has_the_one_shape(direct, method, path, body, expected):
    touched = "maybe" if expected[1] == "operation_not_found" else "no"
    assert problem(direct.call(method, path, body)) == (*expected, touched)


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"Authorization": f"Bearer {TOKEN}x"}, (401, "unauthorized")),
        ({"Origin": "null"}, (400, "unsupported_header")),
        ({"X-Game-Mod-Offer": "more"}, (400, "invalid_request")),
        ({"x-sts2-lease-id": "a"}, (400, "missing_instance_id")),
    ],
)
def test_so_has_a_refusal_by_the_guard_and_none_shows_a_token(direct, headers, expected):
    reply = direct.call("POST", "act", ACT, headers)
    assert problem(reply) == (*expected, "no")
    assert TOKEN not in reply.text


def test_a_game_that_throws_may_have_been_touched(direct):
    reply = direct.act(direct.decision(), "end_turn")
    assert problem(reply) == (503, "host_action_exception", "maybe")
    assert reply.json()["status"] == "unknown"


HOSTILE = 'a "b"\n- end_turn\r\x1b]0;x\x07\x1b[2J\x9b[/bold][red]:smile:<b>{0}%s\u2028\u202e'
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u202e]")
BAD_CARD = changed(CARD, id=HOSTILE, name=HOSTILE, text=HOSTILE)
BAD_OPTION = model.Option(id=HOSTILE, name=HOSTILE, text=HOSTILE)


@pytest.mark.parametrize(
    "screen",
    [
        changed(FIGHT, hand=(BAD_CARD,), enemies=(changed(ENEMY, id=HOSTILE + "2", name=HOSTILE),)),
        model.Event(kind="event", id=HOSTILE, name=HOSTILE, text=HOSTILE, options=(BAD_OPTION,)),
        model.Selection(
            id="s", source=HOSTILE, prompt=HOSTILE, offers=(BAD_CARD,), picked=(HOSTILE,)
        ),
        model.Shop(items=(model.Item(id=HOSTILE, price=1, goods=BAD_CARD),)),
        model.Unsupported(name=HOSTILE),
    ],
    ids=lambda screen: type(screen).__name__,
)
def test_ids_and_labels_stay_text_everywhere(screen, capsys, monkeypatch):
    action, run = Action("choose", HOSTILE), changed(RUN, character=HOSTILE, deck=(BAD_CARD,))
    with running(StillHost(screen, run, (action,))) as mod, Direct(mod.url) as direct:
        with game_mod.connect(mod.url, token=TOKEN) as game:
            state = game.decision()
            assert HOSTILE in state.actions[0].label
            assert next(game.events()) == state
            # This host throws at whatever it is given, which shows that the id was recognised.
            with pytest.raises(game_mod.UnknownOutcomeError, match="host_action_exception"):
                game.act(state, state.actions[0], operation_id=HOSTILE)
            with pytest.raises(game_mod.UnknownOutcomeError, match="host_action_exception"):
                game.wait(HOSTILE)

        text = direct.get("state", view="text")
        assert json.loads(text.partition("\nActions:\n- ")[2]) == action.id
        monkeypatch.setenv("GAME_MOD_TOKEN", TOKEN)
        monkeypatch.setattr(cli, "_prepare_process", lambda: None)
        for arguments in (["state"], ["state", "--json"], ["wait", HOSTILE], ["act", HOSTILE]):
            cli.main([*arguments, "--game", mod.url])
    Console(width=300).print(board.show_state(state), board.show_deck(run))
    printed = "".join(capsys.readouterr())
    assert "[/bold][red]:smile:<b>" in printed.rpartition("Deck")[2]
    for output in (text, printed):
        assert not CONTROLS.search(output)
        assert "\n- end_turn" not in output


class CountingHost:
    """Each value of `gold` is a state, of about 20 kB."""

    gold = 0

    def glance(self):
        return Glance(self.gold, at_rest=False)

    def observe(self):
        run = changed(RUN, gold=self.gold, seed="x" * 20_000)
        return View(
            model.Observation(game_version=None, run=run, fight=None, screen=model.Paused()), ()
        )


def test_a_listener_that_stops_reading_gets_a_gap_and_another_misses_nothing():
    host, last = CountingHost(), 2 * FEED_CAPACITY

    def gold(event):
        return event["data"]["observation"]["run"]["gold"]

    with running(host) as mod, Direct(mod.url) as one, one.events() as slow, one.events() as quick:
        assert gold(next(slow)) == gold(next(quick)) == 0
        for host.gold in range(1, last + 1):
            assert gold(next(quick)) == host.gold
        before = list(itertools.takewhile(lambda event: event["event"] != "gap", slow))
        assert list(map(gold, before)) == list(range(1, len(before) + 1))
        assert gold(next(slow)) == last


def test_listeners_are_limited_and_one_that_hangs_up_makes_room():
    with running(CountingHost()) as mod, Direct(mod.url) as direct:
        with ExitStack() as stack:
            for _ in range(MOST_LISTENERS):
                stack.enter_context(direct.events())
            assert problem(direct.call("GET", "events")) == (503, "too_many_listeners", "no")
        eventually(lambda: mod.core.feed.followers == 0)
        with direct.events() as events:
            assert next(events)["event"] == "state"


def test_a_spectator_gives_way_to_a_player_who_wants_to_listen():
    with running(CountingHost()) as mod, Direct(mod.url) as player, ExitStack() as stack:
        spectator = stack.enter_context(Direct(mod.url, READ_TOKEN))
        oldest, *_ = [stack.enter_context(spectator.events()) for _ in range(MOST_LISTENERS)]
        assert problem(spectator.call("GET", "events"))[1] == "too_many_listeners"
        with player.events() as events:
            assert next(events)["event"] == "state"
            assert {event["event"] for event in oldest} <= {"state"}  # and then it has ended


def test_health_is_starting_until_the_game_shows_a_screen():
    with running(StillHost(model.Loading(), None, ())) as mod, Direct(mod.url) as direct:
        assert direct.get("state")["screen"] == "loading"
        assert direct.get("health")["status"] == "starting"
