"""Every shape of bot is called as its author means it to be."""

import asyncio
import contextvars  # noqa: F401 - a signature below names it
import functools
from contextlib import closing
from pathlib import Path
from typing import Literal  # noqa: F401 - a signature below names it

import numpy as np
import pytest
from pydantic import PositiveInt  # noqa: F401 - a signature below names it

from game_mod import CannotPlay, Choice, Context, ToolError, TryAgain
from game_mod.tools.learning.bots.choice import signal_in
from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.bots.failures import UnavailableError
from game_mod.tools.learning.bots.loading import UnfitError
from game_mod.tools.learning.bots.mind import Loop, Mind
from game_mod.tools.learning.bots.turns import fault_in, fitting, patiently
from game_mod.tools.learning.seat import Seat
from tests.tools.learning.states import crowded_fight

STATE = crowded_fight(1, 1, 0)


def decide(bot, desk=None, **given):
    with closing(Loop()) as loop:
        return Mind(bot, given, Context((desk or Desk(Seat())).answer), loop).choose(STATE)


def function(signature, result):
    exec(f"def choose({signature}): return repr({result})", names := globals().copy())
    return names["choose"]


@pytest.mark.parametrize(
    ("parameter", "text", "value"),
    [
        ("x: int", "3", 3),
        ("x: 'float' = 1", "3", 3.0),
        ("x=1", "0.5", 0.5),
        ("x=1", "2", 2),
        ("x=True", "false", False),
        ("x=''", "007", "007"),
        ("x: int | None = 1", "None", None),
        ("x: str = ''", "none", "none"),
        ("x: Path", "~/a", Path.home() / "a"),
        ("x: list[int]", "1,2", [1, 2]),
        ("x: tuple[str, ...]", "a,b", ("a", "b")),
        ("x: dict[str, int]", '{"a": 1}', {"a": 1}),
        ("x: Literal['a', 'b']", "b", "b"),
        ("x: 'Unknown' = 1", "2", 2),
        ("x", "1e-3", 0.001),
        ("x=None", "word", "word"),
    ],
)
def test_a_value_gets_the_type_of_its_annotation_or_its_default(parameter, text, value):
    assert decide(function(f"state, {parameter}", "x"), x=text).ids == [repr(value)]


@pytest.mark.parametrize(
    ("signature", "given", "cause"),
    [
        ("state, depth", {}, "needs the parameter depth"),
        ("state, context, depth", {"dept": "1"}, "no parameter dept; it takes depth"),
        ("state", {"depth": "1"}, "it takes none"),
        ("state, depth=1", {"depth": "deep"}, "depth cannot be 'deep'"),
        ("state, x: PositiveInt = 1", {"x": "0"}, "x cannot be '0': .* greater than 0"),
        ("state, api_key=1", {"api_key": "abc"}, "api_key cannot be '<secret>'"),
        ("state, depth, **more", {"other": "1"}, "needs the parameter depth"),
        ("state, x: np.dtype", {"x": "nothing"}, "x cannot be 'nothing'"),
    ],
)
def test_a_parameter_that_does_not_fit_is_named(signature, given, cause):
    with pytest.raises(UnfitError, match=cause):
        decide(function(signature, "1"), **given)


@pytest.mark.parametrize(
    ("parameter", "is_given"),
    [
        ("context", True),
        ("ctx", True),
        ("context=None", True),
        ("*, context", True),
        ("c: Context", True),
        ("c: 'game_mod.Context | None' = None", True),
        ("memory={}", False),
        ("rng=None", False),
        ("c: 'contextvars.Context | None' = None", False),
        ("context=4", False),
        ("context: dict | None = None", False),
    ],
)
def test_only_a_parameter_that_asks_for_the_context_gets_it(parameter, is_given):
    bot = function(f"state, {parameter}", "Context in map(type, locals().values())")
    assert decide(bot).ids == [repr(is_given)]


def test_a_decorator_may_pass_arguments_on_or_supply_them():
    def inner(_, depth=1):
        return f"{depth}"

    passing = functools.wraps(inner)(lambda *given, **named: inner(*given, **named))
    supplying = functools.wraps(lambda _, model: model)(lambda state: inner(state, 5))
    bots = [(passing, {"depth": "2"}), (supplying, {}), (functools.partial(inner, depth=3), {})]
    assert [decide(bot, **given).ids for bot, given in bots] == [["2"], ["5"], ["3"]]


def test_an_async_class_is_made_and_called_in_one_loop_for_all_runs():
    loops = set()

    class Bot:
        def __init__(self, word: str):
            loops.add(asyncio.get_running_loop())
            self.word = word

        async def choose(self, state):
            loops.add(asyncio.get_running_loop())
            return [state.actions[0], self.word]

    with closing(Loop()) as loop:
        minds = [Mind(Bot, {"word": word}, None, loop) for word in "ab"]
        assert [one.choose(STATE).ids for one in minds] == [["end_turn", "a"], ["end_turn", "b"]]
    assert len(loops) == 1


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        (type("Bot", (), {}), "no method choose"),
        (type("Bot", (), {"choose": max, "finish": lambda _: None}), "no parameter for the state"),
        (lambda: None, "no parameter for the state"),
    ],
)
def test_a_bot_that_cannot_be_called_is_told_so_as_it_loads(bot, cause):
    with pytest.raises(UnfitError, match=cause):
        Mind(bot, {}, None, None)


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (("end_turn", "end_turn"), None),
        (("end_turn", "I am out of energy."), "To give a note, return game_mod.Choice"),
        (("end_turn", {"calls": 1}), "a value of type dict, which is not among"),
        ([], "an empty plan"),
    ],
)
def test_a_tuple_is_a_plan_only_if_it_holds_actions(answer, fault):
    found = fault_in(decide(lambda _: answer), STATE)
    assert fault in found if fault else found is None


@pytest.mark.parametrize(
    ("metrics", "cause"),
    [
        ({"x": float("nan")}, "x is nan"),
        ({"x": 10**400}, "x is 1000"),
        ({"x": "3"}, "x is of the type str"),
        ({"x": np.ones(2)}, "x is array"),
        ({1: 1}, "a name is no text"),
        ({"a\nb": 1}, "a name is no text"),
        ([1], "of the type list"),
        ({f"m{n}": 1 for n in range(5000)}, "100 names, and this makes 5000"),
        ({f"m{n}": 1 for n in range(100)}, "100 names, and this makes 102"),
    ],
)
def test_bad_metrics_are_refused_and_add_nothing(metrics, cause):
    desk = Desk(Seat())
    for _ in range(2):
        decide(lambda _: Choice("x", metrics={"n": np.float32(1.5), "self": True}), desk)
    with pytest.raises(ToolError, match=f"invalid_metrics: .*{cause}"):
        decide(lambda _: Choice("x", metrics=metrics), desk)
    assert desk.metrics == {"n": 3, "self": 2}


def test_a_note_is_cut_after_its_secrets_are_hidden():
    note = fitting("\ud800" + "x" * 495 + "password" * 9, lambda x: x.replace("password", "#"))
    assert note == "?" + "x" * 495 + "###…"


@pytest.mark.parametrize(
    ("after", "pauses"),
    [
        (None, [1, 2, 4, 8, 16, 32]),
        ("7", [7] * 6),
        (10**6, [300] * 6),
        ("May", [1, 2, 4, 8, 16, 32]),
    ],
)
def test_a_bot_that_keeps_asking_for_patience_is_given_up(after, pauses):
    def ask():
        raise TryAgain("it is down", after)

    taken = []
    with pytest.raises(UnavailableError, match="7 times in a row: it is down"):
        patiently(ask, lambda seconds, _: taken.append(seconds))
    assert taken == pauses


def test_a_wrapped_signal_counts_but_a_bug_in_its_handler_does_not():
    stop, wrapper, bug = CannotPlay("a", "b", "c"), ValueError(), ValueError()
    wrapper.__cause__, bug.__context__ = ExceptionGroup("", [stop]), stop
    assert (signal_in(wrapper), signal_in(bug)) == (stop, None)
