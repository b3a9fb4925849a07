"""A member or a type that a patch has changed explains itself, and its line mends it."""

import re
from contextlib import contextmanager
from dataclasses import replace
from typing import get_args

import pytest

import game_mod
from game_mod.home.mends_file import Line
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.mending.likeness import closest
from game_mod.ingame.sts2.mending.mends import Mends
from game_mod.ingame.sts2.reader.access import GameAccess
from game_mod.ingame.sts2.reader.query import GameType, Member
from game_mod.ingame.sts2.reader.renames import Renames
from game_mod.ingame.sts2.state.run import PLAYER
from game_mod.protocol.mends import Mend
from game_mod.tools.building.variants import Api
from game_mod.tools.learning.bots.greedy import choose
from game_mod.tools.shipping import doctor
from tests.stress import size
from tests.support import breaks
from tests.support.ascension import TOKEN
from tests.support.kept import borrow
from tests.support.scenes import on_the_map
from tests.support.simulated import BRISK, launch, play, timeless


@contextmanager
def patched(folder, names, **options):
    with (
        launch(folder, replace(BRISK, without=",".join(names), **options)) as process,
        game_mod.connect(process.url, token=TOKEN, all_actions=True) as game,
    ):
        yield process, game


def paste(home, lacks):
    with (home / "members.toml").open("a") as file:
        file.writelines(f"[{lack.table}]\n{lack.line}\n" for lack in lacks if lack.line)


@pytest.mark.parametrize(
    ("old", "others", "clear"),
    [
        ("CanRemovePotions", ["CanUseOrRemovePotions", "CanUsePotions"], ["CanUseOrRemovePotions"]),
        ("_score", ["Score", "score"], ["score"]),
        ("Energy", ["MaxEnergy", "nergy"], ["nergy"]),
        ("coord", ["Coord", "coords"], ["Coord"]),
        ("Gold", ["Goldd", "old"], ["Goldd", "old"]),
        ("IsLocked", ["IsUnlocked"], []),
        ("IsEnabled", ["IsNotEnabled", "IsDisabled"], []),
        ("MaxInitialHp", ["MinInitialHp"], []),
        ("Amount", ["MaxAmount"], []),
        ("Monster", ["Monsters"], []),
        ("Gold", ["GoldLost"], []),
        ("BigDivinationButton", ["SmallDivinationButton"], []),
    ],
)
def test_only_a_slight_change_of_a_name_counts_as_a_rename(old, others, clear):
    assert closest(old, others) == clear


def test_a_mend_is_used_only_where_the_game_lacks_the_declared_name(rig):
    lines = [
        Line(1, "members", "Player.Gold", "NetId"),
        Line(2, "types", "NMainMenu", "NMapScreen"),
        Line(3, "members", "PlayerCombatState.Arrows", "Bolts"),
        Line(4, "members", "RunManager.IsChangingRooms", "DebugOnlyGetState"),
        Line(5, "types", "NBlitzScreen", "NNowhere"),
        Line(6, "members", "Player.CanRemovePotions", "CanUseOrRemovePotions"),
    ]
    mends = Mends(lines)
    game = GameAccess(sts2.TYPES, mends.renames)
    mends.judge(game)
    assert [one.split(": ")[:2] for one in mends.mistakes] == [
        ["mend_not_needed", "members.toml line 1"],
        ["mend_not_needed", "members.toml line 2"],
        *(["mend_not_found", f"members.toml line {number}"] for number in (3, 4, 5)),
    ]
    assert [mend.name for mend in mends.in_force] == ["Player.CanRemovePotions"]
    assert rig.game.missing.keys() - game.missing.keys() == {sts2.Player.CanRemovePotions.key}
    assert game.catalog.FullNameOf(sts2.NMainMenu.full_name) == sts2.NMainMenu.full_name
    gold = on_the_map(rig).observation.run.gold
    assert game.reader(PLAYER / sts2.Player.Gold).read() == gold


def test_a_mended_value_of_an_enum_is_read_under_its_declared_name(rig):
    class GameMode(GameType, namespace="MegaCrit.Sts2.Core.Runs"):
        Usual = Member()
        Custom = Member()

    game = GameAccess([GameMode], Renames(members={"GameMode.Usual": "Standard"}))
    assert [game.reader(one).read() for one in GameMode.members()] == ["Usual", "Custom"]


def course_of(process):
    """Play a whole run, or at the usual size its first fight."""
    ends = size(("reward",), ("victory", "defeat"))
    return [timeless(state) for state, _ in play(process.gateway, until=ends)]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with borrow(tmp_path_factory.mktemp("course")) as process:
        return course_of(process)


# NMapPoint without its first letter would be taken for MapPoint, if that were renamed too.
OF_NODES = [name for name in breaks.TYPES if name[0] == "N" and name[1].isupper()]
AT_ONCE = {
    "members": breaks.MEMBERS,
    "types of nodes": OF_NODES,
    "other types": [*(x for x in breaks.TYPES if x not in OF_NODES), "IPlayerCollection"],
}


@pytest.mark.sized
@pytest.mark.own_process
@pytest.mark.parametrize("names", AT_ONCE.values(), ids=AT_ONCE)
def test_the_printed_lines_mend_every_rename_and_the_run_is_as_before(tmp_path, course, names):
    # A type that is declared as a member's result shows what it lacks once that member is mended.
    for _ in range(3):
        with patched(tmp_path, names) as (process, game):
            if not (health := game.health()).missing:
                assert {mend.name for mend in health.mends} == set(names)
                assert course_of(process) == course
                health = game.health()
                assert (health.reasons, health.notes, health.failures) == ((), (), ())
                return
            paste(process.home, health.missing)
    pytest.fail(f"these are still missing: {health.missing}")


@pytest.mark.own_process
def test_the_log_the_report_and_doctor_say_what_the_game_has_instead(tmp_path):
    others = ["Player.Relics", "Player.CanUseOrRemovePotions", "NFakeMerchant"]
    with patched(tmp_path, [*breaks.SIGNATURES, *others]) as (process, game):
        health, report = game.health(), process.gateway.send("GET", "/health/report")
        log = process.read_log().splitlines()
    lacks = {lack.name: lack for lack in health.missing}
    assert lacks.keys() == {name.removesuffix("()") for name in (*breaks.SIGNATURES, *others)}
    for lack in (lacks[name.removesuffix("()")] for name in breaks.SIGNATURES):
        assert (lack.line, lack.signatures[0].endswith("Int32)")) == (None, True)
    signature = "public Void EnqueueManualUse(Creature target, Int32)"
    assert lacks["PotionModel.EnqueueManualUse"].signatures == (signature,)
    assert lacks["NFakeMerchant"].line == '"NFakeMerchant" = "FakeMerchant"'
    assert not {"Gold", "Deck"} & set(lacks["Player.Relics"].nearest)

    (relics,) = (one for one in report["missing"] if one["member"] == sts2.Player.Relics.key)
    assert (relics["cause"], relics["lack"]["nearest"][0]) == ("it is not there", "elics")
    add = 'Add under [members] in members.toml: "Player.Relics" = "elics"'
    for lines in (log, health.reasons):
        assert any(line.endswith(add) for line in lines)
        findings = doctor._check_members(lines)
        assert add in [one.remedy for one in findings]
        assert any(signature in one.detail and "Add" not in one.remedy for one in findings)


@pytest.mark.own_process
def test_on_request_the_rename_of_a_member_that_has_a_fallback_is_reported_too(tmp_path):
    options = replace(BRISK, without=",".join(breaks.OPTIONAL))
    with (
        launch(tmp_path, options, GAME_MOD_CHECK_OPTIONAL="true") as process,
        game_mod.connect(process.url, token=TOKEN) as game,
    ):
        assert {lack.line for lack in game.health().missing} == {
            f'"{name}" = "{name.partition(".")[2][1:]}"' for name in breaks.OPTIONAL
        }


@pytest.mark.own_process
@pytest.mark.parametrize("api", get_args(Api))
def test_what_only_other_versions_have_is_not_taken_for_a_rename(tmp_path, api):
    with borrow(tmp_path, api=api, GAME_MOD_CHECK_OPTIONAL="true") as process:
        report = process.gateway.send("GET", "/health/report")
    assert (report["status"], report["missing"]) == ("complete", [])


@pytest.mark.own_process
def test_one_subclass_that_lacks_a_member_is_named_and_mended_alone(tmp_path):
    def smith(process, game):
        state = game.start_run("ironclad")
        process.command("room RestSite")
        state = game.act(state, next(one for one in state.actions if one.kind == "travel"))
        return game.act(state, next(one for one in state.actions if "smith" in one.id))

    names, throwing = ["NDeckUpgradeSelectScreen._prefs", "Player.Gold"], "Player.Gold"
    with patched(tmp_path, names) as (process, game):
        assert smith(process, game).observation.screen.member_missing
        health = game.health()
        paste(process.home, health.missing)
    assert "NDeckUpgradeSelectScreen" in health.failures[0]
    assert [lack.line for lack in health.missing] == [
        '"Player.Gold" = "old"',
        '"NCardGridSelectionScreen._prefs" = "prefs"',
    ]
    with patched(tmp_path, names, throwing=throwing) as (process, game):
        state = smith(process, game)
        assert (state.observation.screen.source, state.observation.run.gold) == ("upgrade", None)
        assert game.act(state, choose(state)).screen == "rest_site"
        health = game.health()
    assert [failure.split(":")[1] for failure in health.failures] == [
        " InvalidOperationException in Player.old"
    ]
    assert (len(health.mends), health.notes) == (2, ())


@pytest.mark.own_process
def test_a_name_of_one_letter_is_mended_and_a_getter_of_a_renamed_type_can_throw(tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "members.toml").write_text('Player = "layer"')
    with patched(tmp_path, ["CrystalSphereCell.X", "Player"], throwing="Player.Gold") as (_, game):
        assert game.start_run("ironclad").observation.run.gold is None
        health = game.health()
    assert re.fullmatch(r'"SphereCell.X" = "[a-z]X"', *(lack.line for lack in health.missing))
    assert "in layer.Gold" in health.failures[0]


@pytest.mark.own_process
def test_a_launched_game_has_the_users_mends_and_reports_their_mistakes(tmp_path, monkeypatch):
    monkeypatch.setenv("GAME_MOD_HOME", str(tmp_path))
    text = '[members]\nPlayer.Relics = "elics"\n"Player.Gold" = old\n'
    (tmp_path / "members.toml").write_text(text)
    with game_mod.launch(sim=True, without="Player.Relics") as (one,), one.connect() as game:
        assert game.start_run("ironclad").observation.run.relics is not None
        health = game.health()
    assert health.mends == (Mend(table="members", name="Player.Relics", to="elics"),)
    (note,) = health.notes
    assert (health.status, note.split(": ")[:2]) == (
        "ready",
        ["mend_syntax", "members.toml line 3"],
    )
