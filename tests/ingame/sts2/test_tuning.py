"""The settings `speed` and `reset_profile`, a frame at a time, against the simulator's traps."""

import importlib
import itertools

import pytest

from game_mod.home.user_data import mark_as_ours
from game_mod.ingame.core.host import Action
from game_mod.ingame.core.operation import Reason
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.host import Sts2Host
from game_mod.ingame.sts2.reader.sentry import ShimSentry
from game_mod.ingame.sts2.saves.user_data import UserData
from game_mod.ingame.sts2.tuning import speed as speed_keeping
from game_mod.ingame.sts2.tuning.tuner import Tuner
from game_mod.protocol.model import Combat, Kind, MainMenu, RunSetup
from game_mod.protocol.projection import digest
from tests.stress import size
from tests.support.bench import Bench
from tests.support.rig import GameRig, Lacking

UNTOUCHED = ("Normal", False, 1, 60)
# The frame cap is the real game's, and so is the profile: nothing unlocked, and it bends runs.
AS_THE_REAL_GAME = ("fps=60", "profile=")


class Tuned(GameRig):
    """The tuner is tended only in the frames that enter Python, as it is in the mod."""

    def __init__(
        self,
        assemblies,
        folder,
        speed="instant",
        *,
        resets=True,
        owner="us",
        seed="DEMO",
        steam=False,
        **more,
    ):
        arguments = (*AS_THE_REAL_GAME, *(["steam"] if steam else []))
        super().__init__(assemblies, folder, more_arguments=arguments, **more)
        if owner == "us":
            mark_as_ours(folder)
        user_data = UserData(self.game, is_allowed=owner == "a player who allows it")
        self.tuner = Tuner(self.game, user_data, speed, resets_profile=resets)
        self.host = Sts2Host(self.game, RunSetup(seed=seed), tutorials=resets, tuner=self.tuner)
        self.engine, self.time_scales = importlib.import_module("Godot").Engine, []
        sentry = ShimSentry(self.host.make_sentry(), lambda: 0.0)
        self.bench = Bench(self.host, run_frame=self.frame, sentry=sentry)
        pump = self.bench.dispatcher.pump
        self.bench.dispatcher.pump = lambda: self.tuner.tend() or pump()

    def frame(self):
        super().frame()
        self.time_scales.append(self.engine.TimeScale)

    def levers(self):
        mode = self.singleton("Saves.SaveManager").PrefsSave.FastMode
        check = self.type("Helpers.NonInteractiveMode").GetProperty("AutoSlayerCheck")
        return str(mode), check.GetValue(None)(), self.engine.TimeScale, self.engine.MaxFps

    def history(self):
        """Play a run, or its start, and go back to the menu. Return each decision of the run."""
        played = list(itertools.islice(self.wander(7), size(45, 5000)))
        if self.decision().observation.run:
            self.act(Action(Kind.ABANDON_RUN))
            self.play_until(MainMenu)
        return [
            digest(one.observation, [action.id for action in one.actions])
            for one in played
            if one.observation.run
        ]

    def enter(self, room):
        """Play up to a map that follows a fight, and go from there into such a room."""
        snapshot = self.play_until(Combat)
        while not (ways := [one for one in snapshot.actions if one.kind == Kind.TRAVEL]):
            snapshot = self.act(snapshot.actions[0])
        self.command(f"room {room}")
        return ways[0]


@pytest.fixture
def tuned(assemblies, tmp_path):
    return lambda *arguments, **options: Tuned(assemblies, tmp_path, *arguments, **options)


def test_on_a_players_own_user_data_nothing_is_changed(tuned):
    rig = tuned(owner="a player")
    menu = rig.play_until(MainMenu).observation.screen
    assert (menu.characters, menu.runs_played) == (("IRONCLAD",), 0)
    rig.play_until(Combat)
    assert rig.levers() == UNTOUCHED
    report = rig.tuner.report
    assert (report.may_change_user_data, report.speed) == (False, "normal")
    assert report.trouble.startswith("user_data_not_ours")


def test_a_player_who_asks_for_nothing_hears_no_complaint(tuned):
    rig = tuned("normal", resets=False, owner="a player")
    rig.decision()
    assert rig.tuner.report.trouble is None


@pytest.mark.parametrize("owner", ["us", "a player who allows it"])
def test_otherwise_all_is_unlocked_and_no_tutorial_shows(tuned, owner):
    rig = tuned(owner=owner)
    menu = rig.play_until(MainMenu).observation.screen
    assert (len(menu.characters), set(menu.ascensions.values())) == (5, {10})
    assert isinstance(
        rig.act(rig.act(rig.decision().actions[0]).actions[0]).observation.screen, Combat
    )
    assert rig.tuner.report.trouble is None


@pytest.mark.parametrize(
    ("owner", "trouble"), [("us", "user_data_not_ours"), ("a player who allows it", "steam_is_on")]
)
def test_no_profile_is_replaced_while_steam_would_upload_it(tuned, owner, trouble):
    rig = tuned(owner=owner, steam=True)
    assert rig.play_until(MainMenu).observation.screen.characters == ("IRONCLAD",)
    assert rig.tuner.report.trouble.startswith(trouble)
    assert (rig.tuner.report.resets_profile, rig.complaints()) == (False, [])


def test_without_steams_word_a_players_profile_is_not_replaced(tuned):
    rig = tuned(owner="a player who allows it", game=Lacking(sts2.SteamInitializer.Initialized))
    assert rig.play_until(MainMenu).observation.screen.characters == ("IRONCLAD",)


@pytest.mark.sized
@pytest.mark.sweep
def test_each_speed_pulls_its_levers_and_plays_the_same_run_in_fewer_frames(tuned):
    levers, histories, frames = [], [], []
    for speed in ("normal", "fast", "instant"):
        rig = tuned(speed, animation_ms=166)
        rig.play_until(Combat)
        levers.append(rig.levers())
        rig = tuned(speed, animation_ms=166)
        rig.play_until(MainMenu)
        histories.append(rig.history())
        frames.append(len(rig.time_scales))
        assert rig.complaints() == []
    assert levers == [UNTOUCHED, ("Fast", False, 1, 60), ("Instant", True, 6, 0)]
    assert histories[0] == histories[1] == histories[2]
    assert frames[0] > frames[1] > frames[2]


def test_the_time_scale_is_set_again_after_a_hit_stop(tuned):
    rig = tuned()
    rig.play_until(Combat)
    rig.time_scales.clear()
    assert any(1 in rig.time_scales for _ in rig.wander(1)), "no hit was big enough"
    assert rig.engine.TimeScale == 6


def test_no_trail_runs_and_no_card_flies_off_at_the_instant_speed(tuned):
    (rig := tuned()).play_until(Combat)
    assert len(list(itertools.islice(rig.wander(1), 60))) == 60
    assert rig.complaints() == []


def test_without_that_care_a_trail_ends_the_game(tuned, monkeypatch):
    monkeypatch.setattr(speed_keeping.SpeedKeeper, "_stop_trails", lambda _: True)
    (rig := tuned()).play_until(Combat)
    with pytest.raises(Exception, match="trail never stopped growing"):
        list(rig.wander(1))


def test_at_a_time_scale_of_20_cards_fly_off(tuned, monkeypatch):
    monkeypatch.setattr(speed_keeping, "TIME_SCALE", 20)
    (rig := tuned()).play_until(Combat)
    rig.bench.frames(20)
    assert "frames are too long" in "".join(rig.complaints())


def test_a_game_whose_trails_cannot_be_stopped_keeps_its_time_scale(tuned):
    (rig := tuned(game=Lacking(sts2.SceneTree.NodeAdded))).play_until(Combat)
    assert rig.levers() == ("Instant", True, 1, 0)


def test_punch_off_is_entered_with_its_waits(tuned):
    rig = tuned()
    event = rig.act(rig.enter("PunchOff"))
    assert (event.observation.screen.id, rig.levers()) == ("PUNCH_OFF", ("Fast", False, 6, 0))
    rig.act(event.actions[0])
    assert rig.complaints() == []


def test_without_that_care_punch_off_ends_the_game(tuned, monkeypatch):
    skip = speed_keeping.SpeedKeeper._skip_waits
    monkeypatch.setattr(
        speed_keeping.SpeedKeeper, "_skip_waits", lambda self, _, now: skip(self, True, now)
    )
    rig = tuned()
    rig.begin(rig.enter("PunchOff"))
    rig.bench.frames(60)
    assert "never stopped punching" in "".join(rig.complaints())


def test_a_rest_sites_used_buttons_are_not_offered_again(tuned):
    rig = tuned()
    site = rig.act(rig.enter("RestSite"))
    assert rig.levers()[0] == "Instant"
    after = rig.act(site.actions[0])
    assert site.actions[0] not in after.actions
    assert Action(Kind.PROCEED) in after.actions


def test_frames_of_loading_are_not_taken_for_a_dropped_input(tuned):
    rig = tuned()
    way = rig.enter("Monster")
    rig.command("slow-load")
    assert isinstance(rig.act(way).observation.screen, Combat)


def test_at_full_speed_a_screen_that_follows_a_dropped_click_proves_nothing(tuned):
    rig = tuned()
    site = rig.act(rig.enter("RestSite"))
    rig.command("ignore")
    operation = rig.begin(site.actions[0])
    rig.bench.frames(20)
    rig.command("unknown-screen")
    assert rig.bench.finish(operation).reason is Reason.DEADLINE


@pytest.mark.sized
@pytest.mark.sweep
@pytest.mark.parametrize("resets", [True, False])
def test_a_seed_gives_the_same_run_again_only_with_the_reset(tuned, resets):
    rig = tuned()
    rig.play_until(MainMenu)
    if not resets:
        rig.tuner._profile = None
    assert (rig.history() == rig.history()) is resets


def test_the_profile_of_a_saved_run_is_kept_until_that_run_is_abandoned(tuned):
    rig = tuned(seed=None)
    rig.enter("Shop")
    progress = lambda: rig.get(rig.singleton("Saves.SaveManager").Progress, "FightsWon")  # noqa: E731
    assert rig.act(Action(Kind.SAVE_QUIT)).observation.screen.has_save
    assert progress() == 1
    rig.act(Action(Kind.ABANDON_RUN))
    assert progress() == 0


def test_if_the_game_cannot_name_its_user_data_it_counts_as_a_players(tuned):
    rig = tuned(game=Lacking(sts2.OS.GetUserDataDir))
    rig.decision()
    assert (rig.levers(), rig.tuner.report.may_change_user_data) == (UNTOUCHED, False)


FOR_THE_RESET = [
    sts2.ModelDb.Acts,
    sts2.ModelDb.AllEncounters,
    sts2.EpochCatalogue.AllEpochIds,
    sts2.CharacterStats.TotalLosses,
    sts2.ProgressState.FromSerializable,
    sts2.ProgressState.MarkActAsSeen,
    *sts2.SerializableProgress.members(),
]
FOR_SPEED = [
    sts2.AbstractRoom.RoomType,
    sts2.Engine.MaxFps,
    sts2.Engine.TimeScale,
    sts2.PrefsSave.FastMode,
    sts2.SaveManager.PrefsSave,
    sts2.NonInteractiveMode.AutoSlayerCheck,
    sts2.NGame.GameStartupComplete,
]


@pytest.mark.sized
@pytest.mark.sweep
@pytest.mark.parametrize("member", FOR_THE_RESET[: size(1, 99)], ids=lambda member: member.key)
def test_a_reset_that_lacks_a_member_says_so_and_changes_nothing(tuned, member):
    rig = tuned(game=Lacking(member))
    assert rig.play_until(MainMenu).observation.screen.characters == ("IRONCLAD",)
    assert rig.tuner.report.trouble.startswith("tuning_failed")


@pytest.mark.sized
@pytest.mark.sweep
@pytest.mark.parametrize("member", FOR_SPEED[: size(1, 99)], ids=lambda member: member.key)
def test_a_missing_lever_costs_only_speed(tuned, member):
    rig = tuned(game=Lacking(member))
    assert rig.act(rig.enter("PunchOff")).observation.screen.id == "PUNCH_OFF"
    assert (rig.complaints(), rig.tuner.report.trouble) == ([], None)
    assert rig.levers() != UNTOUCHED
