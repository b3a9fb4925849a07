"""A small recording cannot make the viewer take memory without bound."""

import tracemalloc

import pytest

from game_mod.protocol import model
from game_mod.protocol.errors import ToolError
from game_mod.tools.viewer import recordings, story
from tests.support.viewer import save_recording
from tests.tools.learning.states import action, make, state_of

START = "start_run/IRONCLAD"


def fight_with(name, hits):
    enemy = make(model.Creature, id="enemy:MITE:0", name=name)
    state = state_of(model.Combat(), (), fight=make(model.Fight, enemies=(enemy,)))
    log = tuple(make(model.Damage, target=enemy.id, card=str(n % 2)) for n in range(hits))
    return state.model_copy(
        update={"observation": state.observation.model_copy(update={"log": log})}
    )


def test_a_long_name_that_a_log_repeats_is_refused_before_it_is_worded(tmp_path):
    file = save_recording(tmp_path / "run.jsonl", [(START, None, fight_with("A" * 10**6, 200))])
    tracemalloc.start()
    try:
        with pytest.raises(ToolError, match=r"invalid_recording: .*1,000,000 characters"):
            recordings.Shelf(file)
        assert tracemalloc.get_traced_memory()[1] < 50 * 10**6
    finally:
        tracemalloc.stop()


def many_words():
    return [(START, None, fight_with("A" * 10**4, 50))] * 10


def many_lines():
    return [(START, None, fight_with("A", 500))] * 10


def many_choices():
    state = state_of(model.Combat(), [action("choose", f"{n}{'A' * 10**4}") for n in range(10)])
    return [(START, None, state)] * 80


def a_map_that_every_decision_repeats():
    here = model.MapNode(id="node:0:0:monster", row=0, column=0, kind="monster", children=())
    nodes = (here, here.model_copy(update={"id": "A" * 10**6}))
    on_the_map = state_of(make(model.Map, nodes=nodes, options=()), (), make(model.Run, act=0))
    later = [(f"travel/{here.id}", None, None), *[("end_turn", None, None)] * 20]
    return [(START, None, on_the_map), *later]


@pytest.mark.parametrize(
    "moves", [many_words, many_lines, many_choices, a_map_that_every_decision_repeats]
)
def test_what_adds_up_over_the_decisions_is_bounded_too(moves, tmp_path, monkeypatch):
    monkeypatch.setattr(story, "_MOST_MB", 1)
    recordings.Shelf(save_recording(tmp_path / "short.jsonl", moves()[:1]))
    with pytest.raises(ToolError, match=r"invalid_recording: .*more than 1 MB"):
        recordings.Shelf(save_recording(tmp_path / "long.jsonl", moves()))
