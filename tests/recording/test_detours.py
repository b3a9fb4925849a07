"""What a person does to a run that a program plays, and what becomes of it in a recording."""

import re
import warnings

import pytest

import game_mod
from game_mod.recording import file
from tests.support.branching import play, playing, shown
from tests.support.waiting import eventually

COVERS = ["pause", "person-deck", "person-map", "person-card", "person-relic", "unknown-screen"]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with playing(tmp_path_factory.mktemp("game")) as pair, pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAME_MOD_HOME", str(pair[0].home))
        yield pair


@pytest.fixture
def process(running):
    return running[0]


@pytest.fixture
def game(running):
    yield running[1]
    running[1].abandon_run()


def changed_by(process, game, command):
    before = game.state()
    process.command(command)
    return eventually(lambda: (now := game.decision()).observation != before.observation and now)


def closed(game, state):
    while state.screen == "unsupported":
        state = game.act(state, next(x for x in state.actions if re.search("Spin|Collect", x.id)))
    return game.act(state, "resume") if state.screen == "paused" else state


def exported(game, path):
    with warnings.catch_warnings(action="error"):
        game.export(path)
    return file.read(path).decisions


@pytest.fixture(scope="module")
def undisturbed(running, tmp_path_factory):
    game, path = running[1], tmp_path_factory.mktemp("plain") / "run"
    play(game, game.start_run("ironclad"), 3)
    decisions = exported(game, path)
    game.abandon_run()
    return path, decisions


@pytest.mark.parametrize("cover", COVERS)
def test_what_a_person_opens_and_a_bot_closes_leaves_no_trace(
    undisturbed, process, game, tmp_path, cover
):
    play(game, game.start_run("ironclad"), 2)
    point = game.checkpoint()
    state = closed(game, changed_by(process, game, cover))
    assert game.checkpoint() == point
    play(game, state, 1)
    assert exported(game, tmp_path / "run") == undisturbed[1]


def test_a_pause_during_an_action_leaves_no_trace(undisturbed, process, game, tmp_path):
    state = game.start_run("ironclad")
    process.command("person")
    paused = play(game, state, 1)
    assert paused.screen == "paused"
    play(game, closed(game, paused), 2)
    assert exported(game, tmp_path / "run") == undisturbed[1]


def test_a_pause_during_a_replay_does_not_end_it(undisturbed, process, game, monkeypatch):
    act = game.act

    def act_and_be_paused(state, action, **options):
        if action.startswith("travel"):
            process.command("person")
        return act(state, action, **options)

    monkeypatch.setattr(game, "act", act_and_be_paused)
    assert game.replay(undisturbed[0]).screen == "combat"


def test_a_recording_that_has_the_pause_in_it_replays(undisturbed, game, tmp_path):
    header, (start, travel, *rest) = file.read(undisturbed[0])[:2]
    paused = travel.model_copy(update={"digest": "0" * 32, "summary": {"screen": "paused"}})
    steps = [start, paused, travel.model_copy(update={"action": "resume"}), *rest]
    steps = [one.model_copy(update={"decision": n}) for n, one in enumerate(steps, 1)]
    file.save(file.Recording(header.model_copy(update={"decisions": 5}), steps), tmp_path / "run")
    assert game.replay(tmp_path / "run").screen == "combat"


def test_a_persons_move_is_told_by_the_export(process, game, tmp_path):
    play(game, game.start_run("ironclad"), 2)
    play(game, changed_by(process, game, "potion"), 2)
    with pytest.warns(match=r"^may_not_replay: before decision 4 .* until 4\.$"):
        game.export(tmp_path / "run")
    game.abandon_run()
    with pytest.raises(game_mod.ToolError, match=r"^replay_differs: at decision 4"):
        game.replay(tmp_path / "run")


def test_a_seed_of_any_text_is_exported_and_replayed(game, tmp_path):
    end = play(game, game.start_run("ironclad", seed="exp.42 é", standard=True), 2)
    game.export(tmp_path / "run")
    game.abandon_run()
    assert shown(game.replay(tmp_path / "run")) == shown(end)
