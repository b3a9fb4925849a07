"""A bot's process imports its modules anew. A caller's change there is not lost in silence."""

import functools
import importlib
import re
import sys

import pytest

import game_mod
from game_mod.tools.learning.evaluation import changed_modules
from game_mod.tools.learning.evaluation.entrants import bots_of

POLICY = """
import collections, contextvars, enum, functools, importlib, logging, os, pathlib, random
import threading, time
import numpy, pydantic
from .shared import Settings

DEPTH = 1
WEIGHTS = {"block": 1, "rooms": ["shop"], "kinds": {"a", "b", "c", "d"}}
WEIGHTS["heal"] = 2
TABLE = collections.defaultdict(lambda: 0.0)
SETTINGS = Settings()
DICE, MORE_DICE, LOG = random.Random(), numpy.random.default_rng(), logging.getLogger("bot")
BEGAN, LOSSES, HERE = time.time(), [], pathlib.Path(__file__)
Mood = enum.Enum("Mood", "CALM WILD")

class Reply(pydantic.BaseModel):
    pick: int = 0

class Network:
    greed = 1

    def __init__(self):
        self.lock, self.layer = threading.Lock(), numpy.zeros((300, 300)).T

    @property
    def width(self):
        from . import late
        return late.WIDTH

NETWORK = Network()

LOCAL, MODE = threading.local(), contextvars.ContextVar("mode", default=1)

@functools.singledispatch
def score(thing):
    return importlib.import_module("learner.far").BONUS

@score.register
def _(number: int):
    return number * DEPTH

@functools.lru_cache
def model():
    return {"bias": 1}

model()

def train():
    LOSSES.append(time.time() - BEGAN)
    TABLE["map"] += 1

def choose(state, seen=[]):
    LOG.debug("%s", (WEIGHTS, len(TABLE), SETTINGS, NETWORK.width, score(1), HERE, Mood.CALM))
    DICE.random(), MORE_DICE.random(), os.environ.get("HOME"), model(), LOCAL, MODE.get()
    return state.actions[Reply().pick]
"""
SHARED = """
import dataclasses

@dataclasses.dataclass
class Settings:
    bold: bool = False
"""


@pytest.fixture
def policy(tmp_path, monkeypatch):
    (package := tmp_path / "learner").mkdir()
    sources = {"policy": POLICY, "shared": SHARED, "late": "WIDTH = 1", "far": "BONUS = 0"}
    for name, source in sources.items():
        (package / f"{name}.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("learner.policy")
    for name in [name for name in sys.modules if name.partition(".")[0] == "learner"]:
        del sys.modules[name]


def refusal_of(name):
    return pytest.raises(game_mod.ToolError, match=re.escape(f"differs in learner.{name}"))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("policy.DEPTH", "DEPTH = 3"),
        ("policy.WEIGHTS", "WEIGHTS['rooms'].append('elite')"),
        ("policy.TABLE", "train()"),
        ("policy.SETTINGS", "SETTINGS.bold = True"),
        ("policy.NETWORK", "NETWORK.layer[299, 298] += 1e-9"),
        ("policy.NETWORK", "Network.greed = 2"),
        ("policy.score", "score = lambda number: 0"),
        ("policy.choose", "choose.__defaults__[0].append(1)"),
        ("policy.model", "model()['bias'] = 2"),
        ("policy.LOCAL", "LOCAL.depth = 2"),
        ("policy.MODE", "MODE.set(2)"),
        ("far.BONUS", "importlib.import_module('learner.far').BONUS = 2"),
        ("late.WIDTH", "from . import late; late.WIDTH = 2; del late"),
    ],
)
def test_a_change_is_refused(policy, name, change):
    exec(change, vars(policy))
    with refusal_of(name):
        bots_of([policy.choose])


def test_a_copied_bot_is_refused_for_the_modules_that_it_uses(policy):
    cell = {"__name__": "__main__", "policy": policy}
    exec("class Bot:\n  def choose(self, state): return policy.choose(state)", cell)
    policy.DEPTH = 3
    for bot in (cell["Bot"](), functools.partial(policy.choose), lambda state: policy.score(1)):
        with refusal_of("policy.DEPTH"):
            bots_of([bot])


def test_a_value_that_is_given_to_the_bot_is_no_change(policy):
    policy.SETTINGS.bold = True
    (bot,) = bots_of([functools.partial(lambda state, how: how.bold, how=policy.SETTINGS)])
    exec(bot.source, copy := {})
    assert copy["bot"](None) is True


def test_neither_is_having_tried_the_bot_nor_a_value_that_it_does_not_use(policy):
    assert policy.choose(type("State", (), {"actions": ["first"]})) == "first"
    policy.LOSSES.append(1)
    assert [bot.name for bot in bots_of([policy.choose])] == ["learner.policy:choose"]


@pytest.mark.parametrize("mishap", ["import os; os._exit(1)", "import time; time.sleep(600)"])
def test_a_comparison_that_cannot_be_made_lets_no_bot_pass(policy, tmp_path, monkeypatch, mishap):
    if "sleep" in mishap:
        monkeypatch.setattr(changed_modules, "LOAD_SECONDS", 1)
    (tmp_path / "learner/shared.py").write_text(mishap)
    with pytest.raises(game_mod.ToolError, match="bot_disturbed: a fresh import"):
        bots_of([policy.choose])


def test_one_refusal_names_all_that_must_be_ignored_and_so_does_the_summary(policy):
    policy.train()
    policy.DEPTH = 3
    how = {"output": "out", "sim": True, "seeds": 1, "max_decisions": 3, "quiet": True}
    changed = ["learner.policy.DEPTH", "learner.policy.TABLE"]
    with pytest.raises(game_mod.ToolError, match=re.escape(f"pass ignore={changed}")):
        game_mod.evaluate(policy.choose, **how)
    found = game_mod.evaluate(policy.choose, ignore=changed, **how)
    assert [one.decisions for one in found.results] == [3]
    assert f"Changes in these were ignored: {', '.join(changed)}" in found.summary
