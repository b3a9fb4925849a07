"""On a person's own user data, programs destroy only the runs that programs started."""

import json

import pytest

from game_mod.home.user_data import mark_as_ours
from game_mod.ingame.core.host import Action
from game_mod.ingame.core.operation import Reason, Stage
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.checkpoints.host import CheckpointHost
from game_mod.ingame.sts2.host import Sts2Host
from game_mod.ingame.sts2.saves import save_files
from game_mod.ingame.sts2.saves.save_guard import SaveGuard
from game_mod.ingame.sts2.saves.user_data import UserData
from game_mod.ingame.sts2.tuning.profile_reset import ProfileKeeper
from game_mod.protocol.model import Ending, Kind, Map, RunSetup
from game_mod.protocol.scenarios import Scenario
from tests.support.bench import Bench
from tests.support.branching import BranchingRig
from tests.support.rig import GameRig, Lacking

START = Action(Kind.START_RUN, "IRONCLAD")
ABANDON, YES = Action(Kind.ABANDON_RUN), Action(Kind.ACCEPT, "yes")
ABANDON_BUTTON = "MainMenuTextButtons/AbandonRunButton"


class PersonsRig(GameRig):
    """Programs act through a guarded host port, and the person through the unguarded one."""

    def __init__(self, assemblies, folder, seed="DEMO", *, allows=False, **options):
        super().__init__(assemblies, folder, seed, **{"profile": "played"} | options)
        guard = SaveGuard(self.game, UserData(self.game, is_allowed=allows))
        host = Sts2Host(self.game, RunSetup(seed=seed), guard=guard)
        self.port, self._hands = CheckpointHost(host, self.game), self.bench
        self.bench = Bench(self.port, run_frame=self.frame)
        self.bench.dispatcher.on_settled = self.port.note_settled
        self.saves = folder / "simulated-profiles/profile1/saves"
        self.save = self.saves / "current_run.save"

    checkpoint = BranchingRig.checkpoint

    def by_hand(self, *actions):
        programs, self.bench = self.bench, self._hands
        for action in actions:
            self.bench.snapshots.outdate()
            self.act(action)
        self.bench = programs
        self.bench.snapshots.outdate()

    def copies(self, owner):
        return [one.read_bytes() for one in sorted(self.saves.glob(f"game-mod-copies/{owner}/*"))]

    def refusal(self, action):
        """Name an action that must be refused, with no input and no change to the save."""
        self.decision()
        before = (self.inputs(), self.save.read_bytes())
        receipt = self.bench.finish(self.begin(action))
        assert (receipt.stage, self.inputs(), self.save.read_bytes()) == (Stage.REJECTED, *before)
        return receipt.reason

    def assert_protected(self, action=ABANDON):
        assert action not in self.decision().actions
        assert self.refusal(action) is Reason.FORBIDDEN

    def assert_abandoned(self):
        assert ABANDON in self.decision().actions
        self.act(ABANDON)
        assert not self.save.exists()


@pytest.fixture
def rig(assemblies, tmp_path):
    return PersonsRig(assemblies, tmp_path)


def test_a_persons_run_stays_theirs_when_a_program_continues_it(rig, assemblies, tmp_path):
    theirs = rig.save.read_bytes()
    rig.assert_protected()
    rig.act("continue_run")
    rig.assert_protected()
    rig.play_until(Map)
    rig.act("save_quit")
    rig.assert_protected()
    assert rig.copies("person") == [theirs]
    PersonsRig(assemblies, tmp_path).assert_protected()


def test_a_programs_run_can_be_abandoned_in_it_at_the_menu_and_after_a_restart(
    rig, assemblies, tmp_path
):
    rig.by_hand(ABANDON)
    rig.act(START)
    rig.assert_abandoned()
    rig.act(START)
    rig.act("save_quit")
    rig.assert_abandoned()
    rig.act(START)
    ours = rig.save.read_bytes()
    rig = PersonsRig(assemblies, tmp_path)
    assert rig.save.read_bytes() == ours
    rig.by_hand("continue_run")
    rig.assert_abandoned()
    assert (rig.copies("person"), len(rig.copies("program"))) == ([], 3)


def test_a_run_that_a_person_starts_with_a_programs_seed_is_the_persons(rig):
    rig.by_hand(ABANDON)
    seed = rig.act(START).observation.run.seed
    rig.by_hand(ABANDON, START)
    assert rig.decision().observation.run.seed == seed
    rig.assert_protected()
    rig.by_hand("save_quit")
    rig.assert_protected()


def test_a_programs_run_in_another_profile_gives_up_nothing_of_the_persons(rig):
    rig.act(Action(Kind.SWITCH_PROFILE, "profile:2"))
    rig.act(START)
    rig.act(ABANDON)
    rig.act(Action(Kind.SWITCH_PROFILE, "profile:1"))
    rig.assert_protected()


def test_a_start_that_the_game_holds_up_with_a_question_is_the_programs(assemblies, tmp_path):
    rig = PersonsRig(assemblies, tmp_path, seed=None)
    rig.by_hand(ABANDON)
    assert rig.act(START).observation.run is None
    rig.act(Action(Kind.CHOOSE, "no"))
    rig.assert_abandoned()


def test_the_question_that_a_person_opened_can_only_be_declined(rig):
    rig.decision()
    rig.click(ABANDON_BUTTON)
    rig.assert_protected(YES)
    rig.act(Action(Kind.CHOOSE, "no"))
    assert rig.save.exists()

    rig.by_hand(ABANDON)
    rig.act(START)
    rig.act("save_quit")
    ours = rig.save.read_bytes()
    rig.click(ABANDON_BUTTON)
    rig.act(YES)
    assert (rig.save.exists(), rig.copies("program")) == (False, [ours])


def test_the_question_that_the_game_opened_can_only_be_declined(assemblies, tmp_path):
    rig = PersonsRig(assemblies, tmp_path, campaign="rare", time_scale=20)
    rig.act("continue_run")
    on_the_map = rig.play_until(Map)
    rig.command("room Wager")
    rig.act(on_the_map.actions[0])
    rig.act(next(one for one in rig.decision().actions if "STAKE" in one.id))
    rig.assert_protected(YES)
    rig.act(Action(Kind.CHOOSE, "no"))


def test_no_button_of_a_question_that_cannot_be_read_is_pressed(assemblies, tmp_path):
    rig = PersonsRig(assemblies, tmp_path, game=Lacking(sts2.NModalContainer.OpenModal))
    rig.decision()
    rig.click(ABANDON_BUTTON)
    asked = rig.decision()
    assert (asked.actions, len(asked.forbidden)) == ((Action(Kind.RESUME),), 2)
    for press in asked.forbidden:
        rig.assert_protected(press)


def test_a_stalled_run_of_a_persons_has_no_way_out_that_destroys_it(rig):
    on_the_map = rig.act("continue_run")
    rig.command("hang")
    stalled = rig.bench.finish(rig.begin(on_the_map.actions[0]))
    assert stalled.stage is Stage.UNKNOWN
    rig.bench.until(lambda: rig.bench.read() and "person" in rig.bench.snapshots.obstacle)
    receipt = rig.bench.finish(rig.bench.submit(ABANDON, rig.bench.read(), "way-out"))
    assert (receipt.reason, rig.save.exists()) == (Reason.FORBIDDEN, True)


def test_a_persons_save_that_arrives_unseen_by_the_game_is_kept(rig):
    theirs = rig.save.read_bytes()
    rig.by_hand(ABANDON)
    rig.save.write_bytes(theirs)  # as Steam Cloud might
    assert rig.refusal(START) is Reason.FORBIDDEN
    rig.save.unlink()
    rig.act(START)
    rig.save.write_bytes(theirs)
    assert rig.refusal(ABANDON) is Reason.FORBIDDEN


@pytest.mark.parametrize("note", ["", "{", '{"version": 2, "runs": {"solo": 1770000000}}'])
def test_a_note_that_cannot_be_read_gives_up_nothing(assemblies, tmp_path, note):
    (PersonsRig(assemblies, tmp_path).saves / "game-mod-started.json").write_text(note)
    PersonsRig(assemblies, tmp_path).assert_protected()


def test_a_run_that_a_program_plays_to_its_end_has_a_copy_and_its_ending_can_be_left(rig):
    rig.by_hand("continue_run")
    theirs = rig.save.read_bytes()
    for snapshot in rig.wander(1):
        if isinstance(snapshot.observation.screen, Ending) and not rig.save.exists():
            break
    rig.assert_abandoned()
    assert rig.copies("person") == [theirs]


def test_with_permission_a_persons_run_is_copied_and_the_copy_can_be_put_back(assemblies, tmp_path):
    rig = PersonsRig(assemblies, tmp_path, allows=True)
    rig.by_hand(ABANDON, START)
    rig.by_hand("save_quit")
    theirs = rig.save.read_bytes()
    rig.assert_abandoned()
    assert rig.copies("person") == [theirs]

    rig.save.write_bytes(rig.copies("person")[0])
    rig = PersonsRig(assemblies, tmp_path)
    assert rig.act("continue_run").observation.run.seed == "DEM0"
    rig.assert_protected()


def test_restores_never_push_out_the_copy_of_the_persons_run(assemblies, tmp_path, monkeypatch):
    monkeypatch.setattr(save_files, "MOST_COPIES", 2)
    rig = PersonsRig(assemblies, tmp_path, allows=True)
    rig.act("continue_run")
    rig.play_until(Map)
    restore = Action(Kind.RESTORE, options={"checkpoint": rig.checkpoint()})
    replaced = []
    for _ in range(5):
        rig.bench.frames(100)  # The game may still be writing its save.
        replaced.append(rig.save.read_bytes())
        rig.act(restore)
        rig.act(rig.decision().actions[0])
    assert (rig.copies("person")[-1], rig.copies("program")) == (replaced[0], replaced[-2:])
    # The checkpoint was of the person's run, which no restore makes a program's.
    rig = PersonsRig(assemblies, tmp_path)
    rig.assert_protected()
    rig.assert_protected(restore)


def test_a_scenario_needs_leave_and_then_copies_the_persons_run(assemblies, tmp_path):
    scenario = Scenario(character="SILENT", seed="SET", encounter="CELLAR_NEWT_NORMAL")
    start = Action(Kind.START_SCENARIO, options={"scenario": scenario})
    PersonsRig(assemblies, tmp_path).assert_protected(start)
    rig = PersonsRig(assemblies, tmp_path, allows=True)
    rig.act("continue_run")
    rig.bench.frames(100)  # The game may still be writing its save.
    theirs = rig.save.read_bytes()
    rig.act(start)
    rig.act(start)
    assert rig.copies("person")[-1] == theirs
    # The run is a program's from then on, in later starts of the game too.
    assert not PersonsRig(assemblies, tmp_path).act("abandon_run").observation.screen.has_save


def test_a_persons_progress_is_copied_before_it_is_reset_and_ours_is_not(rig):
    rig.by_hand(ABANDON)
    theirs = (progress := rig.saves / "progress.save").read_bytes()
    ProfileKeeper(rig.game).keep()
    progress.write_text('{"unique_id": "game-mod"}')  # The real game saves the new profile.
    ProfileKeeper(rig.game).keep()
    assert rig.get(rig.singleton("Saves.SaveManager"), "Replacements") == 2
    assert rig.copies("person") == [theirs]


def test_without_a_copy_nothing_is_given_up(assemblies, tmp_path):
    rig = PersonsRig(assemblies, tmp_path, allows=True)
    rig.act("continue_run")
    restore = Action(Kind.RESTORE, options={"checkpoint": rig.checkpoint()})
    (rig.saves / "game-mod-copies").rename(rig.saves / "moved")
    (rig.saves / "game-mod-copies").write_text("A file is in the way.")
    assert [rig.refusal(one) for one in (ABANDON, restore)] == [Reason.UNCOPIED] * 2
    rig = PersonsRig(assemblies, tmp_path, allows=True)
    assert [rig.refusal(one) for one in (ABANDON, "continue_run")] == [Reason.UNCOPIED] * 2


@pytest.mark.parametrize(
    "lost", [sts2.RunManager._startTime, sts2.SaveManager.GetProfileScopedPath]
)
def test_a_game_that_cannot_tell_whose_a_run_is_plays_it_and_keeps_it(assemblies, tmp_path, lost):
    rig = PersonsRig(assemblies, tmp_path, game=Lacking(lost))
    rig.assert_protected()
    rig.act("continue_run")
    rig.assert_protected()


def test_user_data_that_a_launcher_made_needs_no_permission_and_no_copies(assemblies, tmp_path):
    mark_as_ours(tmp_path)
    rig = PersonsRig(assemblies, tmp_path)
    assert json.loads(rig.save.read_text())["Run"]["Seed"] == "MINE"
    rig.assert_abandoned()
    assert not list(rig.saves.glob("game-mod-*"))
