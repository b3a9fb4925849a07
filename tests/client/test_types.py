"""What a bot's author gets from the types."""

import ast
import inspect
import subprocess
import sys
from typing import get_args

import pydantic
import pytest

import game_mod
from game_mod.protocol import messages, model
from tests.support.shared import ROOT
from tests.support.still import CARD, ENEMY, FIGHT, RUN, changed
from tests.tools.cli.test_terminal import example


def calls_of(client):
    return {
        name: (inspect.signature(one), one.__doc__)
        for name, one in vars(client).items()
        if not name.startswith("_") and name not in ("close", "aclose", "events")
    }


def test_both_clients_have_the_same_calls_with_signatures_and_docstrings():
    blocking, awaited = calls_of(game_mod.Game), calls_of(game_mod.AsyncGame)
    assert {x: blocking[x] for x in blocking.keys() - {"export", "replay", "follow"}} == awaited
    for name, (_, docstring) in awaited.items():
        method = getattr(game_mod.AsyncGame, name)
        assert (method.__name__, bool(docstring)) == (name, True)
        assert inspect.iscoroutinefunction(method)
    assert str(blocking["cancel"][0]) == "(self, operation_id: str) -> bool"


_TYPED_BOT = """\
from typing import assert_type

import game_mod


async def play(game: game_mod.Game, other: game_mod.AsyncGame) -> None:
    state = assert_type(game.start_run("silent", seed="A"), game_mod.State)
    assert_type(await other.act(state, state.actions[0], note="why"), game_mod.State)
    assert_type(game.plan(state, ["end_turn"], forced=True), game_mod.Settled)
    assert_type(await other.checkpoint("kept.json"), game_mod.Checkpoint)
    assert_type(await other.cancel("op-1"), bool)
    # Strict mypy reports a comment below if the mistake that it names is not found.
    game.start_run("silent", sed="A")  # type: ignore[call-arg]
    game.act(state, 3)  # type: ignore[arg-type]
    await other.host(players="2")  # type: ignore[arg-type]
    await other.act(state)  # type: ignore[call-arg]
    other.abandon_run()  # type: ignore[unused-coroutine]
"""


@pytest.mark.own_process
def test_sound_bots_pass_strict_mypy_and_a_misspelt_name_does_not(tmp_path):
    bot = example("python", "game_mod.connect()")
    mistakes = [bot.replace('"ending"', '"endign"')]
    mistakes += [
        f"{bot}print({one})\n" for one in ('state.screen == "mpa"', 'action.kind == "paly"')
    ]
    files = [tmp_path / f"bot{number}.py" for number in range(5)]
    for file, source in zip(files, [bot, _TYPED_BOT, *mistakes], strict=True):
        file.write_text(source)
    command = [sys.executable, "-m", "mypy", "--strict", *files]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert [f"{file.name}:" in report for file in files] == [False, False, True, True, True], report


def test_the_literals_name_every_screen_and_every_kind_of_action():
    literals = {
        node.targets[0].id: set(ast.literal_eval(node.value.slice))
        for node in ast.walk(ast.parse(inspect.getsource(messages)))
        if isinstance(node, ast.Assign)
        and isinstance(node.value, ast.Subscript)
        and node.targets[0].id in ("ScreenName", "ActionKind")
    }
    screens = {one.model_fields["type"].default for one in get_args(model.Screen)}
    assert literals == {"ScreenName": screens - {"foreign"}, "ActionKind": set(model.Kind)}


def test_every_type_of_the_model_is_exported():
    types = {
        name
        for name, one in vars(model).items()
        if inspect.isclass(one) and issubclass(one, pydantic.BaseModel)
    }
    private = {"BaseModel", "_Model", "RunSetup", "HostSetup", "JoinSetup"}
    assert types - set(game_mod.__all__) == private


def test_an_action_gives_its_card_and_its_enemy_and_stays_equal_across_states():
    card = changed(
        CARD, numbers={"damage": 8}, against={ENEMY.id: {"damage": 9, "calculated_damage": 27}}
    )

    def state(enemy):
        fight = changed(FIGHT, hand=(card,), enemies=(enemy,))
        seen = model.Observation(game_version=None, run=RUN, fight=fight, screen=model.Combat())
        play = game_mod.Action(id="a", kind="play_card", label="", subject=CARD.id, target=ENEMY.id)
        made = game_mod.State(
            state_id="s", generation=1, screen="combat", observation=seen, actions=(play,)
        )
        return game_mod.State.model_validate_json(made.model_dump_json())

    (first,), (second,) = state(ENEMY).actions, state(changed(ENEMY, hp=1)).actions
    assert (first.card, first.enemy, first.potion, second.enemy.hp) == (card, ENEMY, None, 1)
    assert first.damage == 27
    assert len({first, second}) == 1
    assert str(state(ENEMY)).startswith("state s combat\n")
