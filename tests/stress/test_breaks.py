"""Whatever a patch breaks, the sweep names the cause, and the line that it prints mends a rename.

The breaks are drawn at random. BREAKS_SEED draws others, and each test's name has its seed.
"""

import importlib
import json
import os
import random
import re

import pytest

import game_mod
from game_mod.ingame.sts2 import members, report
from tests.ingame.sts2.test_no_dead_end import in_the_simulator
from tests.stress import size
from tests.support import breaks
from tests.support.rig import flags
from tests.support.sweeping import Sweeps, only

SEED = os.environ.get("BREAKS_SEED", "1")
_COUNTS = {"member": 6, "path": 4, "signature": 3, "getter": 6, "event": 1}
# A sample takes the kinds whose cause shows in a small part of a sweep.
_SAMPLE = {"member": 1, "signature": 1}
_CALL = 0x28
# The simulator's getters give their values through these, which are what `throwing` makes throw.
_HOOKS = {"Read", "Costly", "Loaded"}


@pytest.fixture(scope="module")
def drawn(assemblies):
    steps = [
        json.dumps(query.steps)
        for feature, query in report.FEATURES.items()
        if not report._is_of_coop(feature)
    ]
    declared = (member for owner in members.TYPES for member in owner.members())
    alone = [one for one in declared if any(json.dumps(one.key) in step for step in steps)]
    names = {one.short_name for one in alone}
    getters = (in_the_simulator(f"{one.owner.__name__}.{one.name}") for one in alone)
    with game_mod.simulate(campaign="rare") as game:
        events = [one.id for one in game.lookup(kind="event", limit=100).entries]
    everything = {
        "member": [one for one in (*breaks.MEMBERS, *breaks.OPTIONAL) if one in names],
        # Only the beta has this node.
        "path": [one for one in breaks.PATHS if one != "node:%SkipButton"],
        "signature": [one for one in breaks.SIGNATURES if one.removesuffix("()") in names],
        "getter": {*getters} & {*can_throw(assemblies)},
        "event": events,
    }
    dice = random.Random(SEED)
    print(f"seed {SEED}, out of", {kind: len(set(some)) for kind, some in everything.items()})
    return {kind: dice.sample(sorted(set(everything[kind])), n) for kind, n in _COUNTS.items()}


def can_throw(assemblies):
    """Name each getter that has a hook, by its own type and by each base. A field has none."""
    every = flags("Public, NonPublic, Instance, Static")
    for owner in (*assemblies.sts2.GetTypes(), *assemblies.godot.GetTypes()):
        hooked = [x.Name for x in owner.GetMethods(every) if _HOOKS & {*calls_of(x)}]
        base = owner
        while base:
            yield from (f"{base.Name}.{name.removeprefix('get_')}" for name in hooked)
            base = base.BaseType


def calls_of(method):
    body = None if method.DeclaringType.Name == "Object" else method.GetMethodBody()
    code = bytes(body.GetILAsByteArray()) if body else b""
    for at in (at for at, byte in enumerate(code) if byte == _CALL):
        try:
            yield method.Module.ResolveMethod(int.from_bytes(code[at + 1 : at + 5], "little")).Name
        except (importlib.import_module("System").Exception, TypeError, OverflowError):
            continue  # The byte was part of an operand.


@pytest.mark.sized
@pytest.mark.parametrize(
    ("kind", "number"),
    [(kind, n) for kind, count in size(_SAMPLE, _COUNTS).items() for n in range(count)],
    ids=lambda value: f"{value}-of-seed-{SEED}" if isinstance(value, int) else value,
)
def test_the_sweep_names_the_cause_of_a_break_and_its_line_mends_a_rename(
    drawn, tmp_path, kind, number
):
    broken, sweeps = drawn[kind][number], Sweeps(tmp_path)
    flag = {"getter": "--throwing=", "event": "--fault=hang-event:"}.get(kind, "--without=")
    part = size(only("card:JAB"), [])
    print(flag + broken)
    found = sweeps.run(flag + broken, "--hang-seconds=6", *part, status=1)
    name = broken.removeprefix("node:").removesuffix("()")
    print(f"{len(found.having('failed'))} failed")
    print(*(cause.partition("\n")[0] for cause in found.causes), found.mends, sep="\n")
    if kind == "event":
        # A run on the map can meet the event too.
        things = (one for one in found.having("failed") if not one.startswith(("tour", "run")))
        assert {one.split()[1].partition("/")[0] for one in things} == {name}
        assert all(re.search(rf"stalled: .*event {name};", one) for one in found.causes)
    elif kind == "getter":
        # The mod names the type that declares the getter, which can be a base of ours.
        thrown = rf"^read_failed: \w+ in \S+\.{name.partition('.')[2]}: This getter was switched"
        assert any(re.match(thrown, cause) for cause in found.causes)
    else:
        (cause,) = [one for one in found.causes if f"the game has no {name} that" in one]
        assert kind != "signature" or "The game has " in cause
    if kind in ("member", "path"):
        assert f'"{name}" = ' in found.mends
        sweeps.mend(found.mends)
        mended = sweeps.run(flag + broken, *part)
        assert not mended.having("untried")
        print("mended")
