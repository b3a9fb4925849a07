"""`read_recording` pairs each action with the state that it was taken on, or with none."""

import base64
import json
import lzma
from contextlib import suppress
from dataclasses import replace

import pytest

import game_mod
from game_mod.protocol.for_bots import for_a_bot
from game_mod.recording import file
from game_mod.recording.export import find_run
from game_mod.tools.viewer.recordings import Shelf
from tests.ingame.profiles.test_additive_profiles import REST
from tests.support.ascension import TOKEN
from tests.support.branching import choose, play, playing
from tests.support.kept import borrow
from tests.support.shared import RELEASED
from tests.support.simulated import BRISK
from tests.support.waiting import eventually

pytestmark = pytest.mark.filterwarnings("error", "ignore:may_not_replay")


@pytest.fixture
def running(tmp_path, monkeypatch):
    with playing(tmp_path / "game", "full", GAME_MOD_CHANGE_USER_DATA="true") as (process, game):
        monkeypatch.setenv("GAME_MOD_HOME", str(process.home))
        yield process, game


@pytest.fixture
def process(running):
    return running[0]


@pytest.fixture
def game(running):
    return running[1]


def read(game, path):
    game.export(path, states=True)
    return game_mod.read_recording(path)


def as_an_earlier_release_wrote_it(path):
    *lines, last = path.read_text().splitlines()
    states = map(
        json.loads, lzma.decompress(base64.b64decode(json.loads(last)["states"])).splitlines()
    )
    bare = "".join(json.dumps(x) + "\n" for x in states if x.pop("next_taken_on"))
    packed = base64.b64encode(lzma.compress(bare.encode(), preset=0)).decode()
    (older := path.with_name("older")).write_text(
        "\n".join([*lines, json.dumps({"states": packed})])
    )
    return older


def test_each_decision_has_what_the_bot_was_offered_and_what_followed(game, tmp_path):
    states, actions = [game.start_run("ironclad", note="go")], []
    while states[-1].screen != "selection":
        actions.append(choose(states[-1]))
        states.append(game.act(states[-1], actions[-1], note=f"é {len(actions)}"))
    start, *rest = read(game, tmp_path / "run")
    assert (start.number, start.state, start.note, start.outcome) == (1, None, "go", "settled")
    assert (start.action.kind, start.action.subject) == ("start_run", "IRONCLAD")
    offered = list(map(for_a_bot, states))
    assert [one.state for one in rest] == offered[:-1]
    assert [one.next_state for one in (start, *rest)] == offered
    assert [(x.action, x.note) for x in rest] == [(x, f"é {n}") for n, x in enumerate(actions, 1)]
    assert rest[1].action.card in rest[1].state.observation.fight.hand
    assert "save_quit" in {one.kind for one in states[0].actions}
    assert "save_quit" not in {one.kind for state in offered for one in state.actions}


def test_each_step_of_a_plan_has_its_own_state(game, tmp_path):
    state = game.start_scenario("ironclad", deck=["DUCK"] * 5, encounter="CELLAR_NEWT_NORMAL")
    game.plan(state, [*state.actions[:2], "end_turn"], note="all three")
    start, *steps = read(game, tmp_path / "run")
    assert (start.action.kind, start.state) == ("start_scenario", None)
    assert [(x.state.observation.fight.energy, x.note) for x in steps] == [
        (energy, "all three") for energy in (3, 2, 1)
    ]


def test_what_a_bot_is_not_offered_has_no_state_and_play_goes_on_from_it(game, tmp_path):
    first = game.act(game.act(game.start_run("ironclad"), "save_quit"), "continue_run")
    point = game.checkpoint()
    play(game, first, 2)
    play(game, back := game.restore(point), 1)
    _, leave, _, _, _, restore, following = read(game, tmp_path / "run")
    assert (restore.action.id, restore.state, leave.state) == ("restore", None, None)
    assert restore.next_state == following.state == for_a_bot(back)


def test_after_a_persons_move_the_action_has_the_state_that_the_person_left(
    process, game, tmp_path
):
    led_to = play(game, game.start_run("ironclad"), 2)
    process.command("potion")
    theirs = eventually(lambda: (now := game.decision()).observation != led_to.observation and now)
    game.act(theirs, "end_turn")
    *_, earlier, last = read(game, path := tmp_path / "run")
    assert earlier.next_state == for_a_bot(led_to) != for_a_bot(theirs) == last.state
    shown = json.loads(Shelf(path).story("run").view_json(3))["state"]
    assert shown["state_id"] == theirs.state_id
    # Such a file has no trace of the move, and the state before it lists `end_turn` too.
    with pytest.warns(match="^states_in_doubt"):
        assert game_mod.read_recording(as_an_earlier_release_wrote_it(path))[-1].state is None


@pytest.mark.own_process
def test_an_unknown_outcome_leads_to_no_state(tmp_path):
    with (
        borrow(tmp_path, replace(BRISK, faults="throw@3"), GAME_MOD_ACTION_TIMEOUT_MS="700") as one,
        game_mod.connect(one.url, token=TOKEN) as client,
    ):
        seen = []
        for _ in range(5):
            seen.append(client.decision())
            with suppress(game_mod.UnknownOutcomeError):
                client.act(seen[-1], seen[-1].actions[0])
    file.save(find_run([tmp_path], 1, with_states=True), tmp_path / "run")
    _, _, unknown, following, last = game_mod.read_recording(tmp_path / "run")
    assert (unknown.outcome, unknown.state) == ("unknown", for_a_bot(seen[2]))
    assert (unknown.next_state, following.state) == (None, None)
    assert following.next_state == last.state == for_a_bot(seen[4])


def test_a_pick_that_also_confirms_has_no_state_between_the_two(game, process, tmp_path):
    game.start_scenario("ironclad", relics=["TWIN_ANVIL"], room="rest_site")
    gateway = process.gateway
    smith = {"kind": "rest_option", "rest_option_id": "smith"}
    reply = gateway.expert_act(
        REST, gateway.decision(), {"action_id": "rest_option/smith", "action": smith}
    )
    for _ in range(2):
        listed = reply["transition"]["selector"]["legal_actions"]
        pick = next(one for one in listed if one["action"]["kind"] == "select_card")
        reply = gateway.expert_act(REST, reply, pick)
    gateway.send("DELETE", "/play/v1/lease")
    *_, first, second, confirm = read(game, tmp_path / "run")
    assert (second.state, second.action.kind) == (first.next_state, "pick_card")
    assert (second.next_state, confirm.state, confirm.action.id) == (None, None, "confirm")
    assert sum(card.upgraded for card in confirm.next_state.observation.run.deck) == 2


@pytest.mark.parametrize(
    "path", [*sorted(RELEASED.glob("recording-*")), RELEASED.parent / "recording-3.jsonl"]
)
def test_a_recording_without_states_gives_its_actions_and_says_so(path):
    with pytest.warns(match="^no_states: .*--states"):
        decisions = game_mod.read_recording(str(path))
    lines = map(json.loads, path.read_text().splitlines()[1:])
    assert [(x.number, x.action.id, x.state, x.next_state) for x in decisions] == [
        (line["decision"], line["action"], None, None) for line in lines
    ]


def test_an_evaluations_recording_without_the_key_next_taken_on_has_all_its_states():
    start, *rest = game_mod.read_recording(RELEASED.parent / "recording-2-with-states.jsonl")
    assert [one.state for one in rest] == [one.next_state for one in (start, *rest[:-1])]
    assert [one.action for one in rest] == [choose(one.state) for one in rest]
    assert (len(rest), rest[-1].next_state.screen) == (96, "ending")


def test_a_file_that_is_no_recording_is_refused(tmp_path):
    for path in (tmp_path / "missing", tmp_path, RELEASED.parent / "checkpoint-1.json"):
        with pytest.raises(game_mod.ToolError, match=r"^invalid_recording"):
            game_mod.read_recording(path)
