"""Whatever throws, hangs or is dropped, the caller can go on or get out, and is told the truth."""

import functools
import itertools
import re

import pytest

from game_mod.ingame.core.host import Action
from game_mod.ingame.core.operation import Stage
from game_mod.ingame.sts2 import members
from game_mod.ingame.sts2.screens import SCREENS, lobby
from game_mod.protocol import model
from game_mod.protocol.model import Kind
from tests.stress import size
from tests.support import scenes
from tests.support.scenes import RARE_SCENES, as_the_demo_does, full_rig

pytestmark = pytest.mark.sweep

GETTERS = [
    f"{game_type.__name__}.{member.name}"
    for game_type in members.TYPES
    if not game_type.full_name.startswith("System.")
    for member in game_type.members()
    if member.parameters is None
    or re.match(
        "Get|Can[A-Z]|Is|Seen|Peek|Debug|Generate|Update|AddTo|AsString|Clone|Mutable", member.name
    )
]
# The simulator's own names for types that the mod knows only by a member that gives one.
_CALLED = {
    "CoopSaveResult": "ReadSaveResult`1",
    "CreationResult": "CardCreationResult",
    "PeekButton": "NPeekButton",
    "SavedEpoch": "Epoch",
    "SphereCell": "CrystalSphereCell",
    "SphereItem": "CrystalSphereItem",
}
# Without one of these, there is no telling that there is a run.
_ROOTS = ("RunManager.Instance", "RunManager.DebugOnlyGetState")
# A scene has one game. These take two, and test_coop.py has them.
_OF_COOP = {"host", "join", "choose_character", "ready", "unready", "leave", "undo_end_turn"}
_SOON = {"action_timeout": 3, "longest_action": 20}
SCENES = scenes.SCENES | RARE_SCENES


def set_up(assemblies, folder, scene, **options):
    campaign = "rare" if scene in RARE_SCENES else "full"
    rig = full_rig(assemblies, folder, limits=_SOON, campaign=campaign, **options)
    return rig, SCENES[scene](rig)


def ordinary(snapshot):
    return [action for action in snapshot.actions if action.kind not in model.ON_REQUEST]


def attempt(rig, action):
    """Its receipt, which must agree with the game's own log of inputs."""
    inputs = rig.input_count()
    receipt = rig.bench.finish(rig.begin(action))
    if receipt.stage is Stage.UNKNOWN:
        stall = rig.host.stalls.current
        assert stall.action == action.id
        assert not stall.cause.endswith(("no proof came", "the game is busy"))
    else:
        assert (rig.input_count() > inputs) == (receipt.stage is Stage.SETTLED)
    return receipt


def get_out(rig):
    """To a menu where a run can start, by the ways out and by answering what is then asked."""
    for _ in range(8):
        snapshot = rig.decision()
        kinds = {action.kind: action for action in snapshot.actions}
        if Kind.START_RUN in kinds:
            return
        assert ordinary(snapshot) or rig.bench.snapshots.obstacle
        action = kinds.get(Kind.ABANDON_RUN) or kinds.get(Kind.RESUME) or snapshot.actions[0]
        assert attempt(rig, action).stage is Stage.SETTLED, action.id
    raise AssertionError("there is no way out")


def test_the_scenes_cover_every_screen_and_every_kind_of_action(assemblies, tmp_path):
    screens, kinds = set(), set()
    for scene in SCENES:
        rig, snapshot = set_up(assemblies, tmp_path, scene)
        screens.add(rig.host._quick_look.screen)
        kinds |= {action.kind for action in snapshot.actions}
        assert (scene, rig.complaints(), rig.host.failures.latest) == (scene, [], ())
        get_out(rig)
    assert {screen.name for screen in set(SCREENS) - screens} == {"passing", *lobby.NAMES}
    assert kinds == set(Kind) - _OF_COOP - {Kind.RESTORE, Kind.START_SCENARIO}


@pytest.mark.sized
@pytest.mark.parametrize("scene", SCENES)
def test_each_getter_throws_in_turn(assemblies, tmp_path, scene):
    step = size(90, 1)
    # With a getter that this run never reads, the run would be the same again.
    rig, before = set_up(assemblies, tmp_path, scene)
    check_a_getter(rig, before, "Nobody.Nothing")
    tried = {*rig.count("Tried")}
    assert {"NGame.Instance"} < tried
    failed = {}
    for getter in GETTERS[list(SCENES).index(scene) * 3 % step :: step]:
        if in_the_simulator(getter) not in tried:
            continue
        try:
            check_a_getter(*set_up(assemblies, tmp_path, scene), getter)
        except AssertionError as error:
            failed[getter] = str(error)[:80]
    assert not failed, failed


def in_the_simulator(getter):
    owner, _, name = getter.partition(".")
    return f"{_CALLED.get(owner, owner)}.{name}"


def check_a_getter(rig, before, getter):
    rig.command(f"throwing {in_the_simulator(getter)}")
    rig.bench.frames(40)  # until the next full look
    if before.observation.run is None:
        # Here the getter goes on throwing, so all that is promised is to say what blocks play.
        rig.bench.until(lambda: ordinary(rig.bench.read()) or rig.bench.snapshots.obstacle)
        return
    snapshot = rig.decision()
    assert snapshot.observation.run or getter in _ROOTS
    assert Action(Kind.ABANDON_RUN) in snapshot.actions
    if ordinary(snapshot):
        attempt(rig, as_the_demo_does(snapshot))
    get_out(rig)


def cases(snapshot):
    """One action of each kind, with each fault, at its first input and at its second."""
    actions = {action.kind: action for action in reversed(snapshot.actions)}.values()
    return list(itertools.product(actions, ("ignore", "hang", "throw", "tutorial"), (1, 2)))


@pytest.mark.sized
@pytest.mark.parametrize("scene", SCENES)
def test_each_kind_of_action_meets_each_fault(assemblies, tmp_path, scene):
    rig, snapshot = set_up(assemblies, tmp_path, scene)
    inputs, step = rig.input_count(), size(13, 1)

    @functools.cache
    def unharmed(action):
        """Return what the action leads to, and how many inputs it gives."""
        rig, _ = set_up(assemblies, tmp_path, scene)
        return rig.act(action).observation, rig.input_count() - inputs

    drawn = cases(snapshot)[list(SCENES).index(scene) % min(step, 8) :: step]
    possible = [
        (action, fault, place) for action, fault, place in drawn if place <= unharmed(action)[1]
    ]
    # A sample may have drawn only second inputs, which most actions do not give.
    for action, fault, place in possible or [(*drawn[0][:2], 1)]:
        expected, _ = unharmed(action)
        rig, _ = set_up(assemblies, tmp_path, scene, faults=f"{fault}@{inputs + place}")
        try:
            check_a_fault(rig, action, fault, expected)
            assert f"Fault: {fault}" in (tmp_path / "logs/godot.log").read_text()
        except AssertionError as error:
            raise AssertionError(f"{action.id}, with {fault} at its input {place}") from error


def check_a_fault(rig, action, fault, expected):
    is_unknown = isinstance(rig.decision().observation.screen, model.Unsupported)
    receipt = attempt(rig, action)
    if fault == "tutorial":
        assert receipt.stage is Stage.SETTLED
    elif receipt.stage is Stage.SETTLED and action.kind == Kind.ABANDON_RUN:
        assert receipt.snapshot.observation.run is None
    # What an unknown button does is unknown. Settled says only that the game took the press.
    elif receipt.stage is Stage.SETTLED and not is_unknown:
        assert receipt.snapshot.observation == expected
    rig.command("thaw")  # an action without an animation leaves the fault to the next
    get_out(rig)
