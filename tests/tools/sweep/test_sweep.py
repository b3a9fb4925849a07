"""The command in simulated games: what it plays, and what it says when something is broken."""

import re
import signal
import tomllib
from typing import get_args

import pytest

import game_mod
from game_mod.tools.building.variants import DEFAULT_API, Api
from game_mod.tools.cli import commands
from game_mod.tools.launching.installation import install_simulated
from game_mod.tools.sweep.content import KINDS
from tests.stress import size
from tests.support.evaluation import games_below, is_gone, kill
from tests.support.machine import add_library
from tests.support.sweeping import Sweeps, only
from tests.support.waiting import eventually

pytestmark = pytest.mark.sweep

NOT_PLAYED = {
    "option DUSTY_LIBRARY/BRIBE": "locked",
    "card LINT": "unplayable",
    "potion SMELLING_SALTS": "unplayable",
    "potion FRIENDS_TONIC": "unplayable",
}


@pytest.mark.sized
@pytest.mark.parametrize("api", size([DEFAULT_API], get_args(Api)))
def test_a_whole_sweep_passes_and_plays_all_that_lookup_lists(sweeps, api):
    report = sweeps.run(f"--api={api}")
    with game_mod.simulate(campaign="rare", api=api) as game:
        listed = {
            f"{kind} {entry.id}"
            for kind in KINDS
            for entry in game.lookup(kind=kind, limit=100).entries
        }
        characters = game.decision().observation.screen.characters
    assert {thing for thing in report.statuses if thing.startswith(KINDS)} == listed
    assert {x: its for x, its in report.statuses.items() if its != "played"} == NOT_PLAYED
    deeper = ("DUSTY_LIBRARY/GO_DEEPER/ENCHANT", "SPARRING_MATCH/STEP_IN/PRIZE", "NEOW/DRY_CORK")
    wanted = {*(f"option {one}" for one in deeper), *(f"run {one}" for one in characters)}
    assert wanted <= report.having("played")
    assert "tour climb: played (won on floor" in report.text
    assert "The sweep passed." in sweeps.printed
    assert re.search(r"(?m)^\[(\d+)/\1\] tour first_start: played$", sweeps.printed)
    assert not list(sweeps.home.glob("sweeps/*.jsonl"))


def test_one_thing_of_each_kind_plays_in_the_beta(sweeps):
    names = ("HAMPER", "Attic King", "GIFT_BOX", "METEORITE", "INKWELL")
    report = sweeps.run("--api=0.114", "--games=1", *only(*names))
    assert {thing.split()[0] for thing in report.having("played")} == {"check", "option", *KINDS}
    assert report.having("played") == set(report.statuses)


def test_a_card_that_is_called_played_has_reached_the_game(sweeps):
    """Meteorite needs stars, which only another card gives."""
    report = sweeps.run("--games=1", "--folder=games", *only("meteorite", "card:lint"))
    assert report.having("played") > {"card METEORITE"}
    assert report.having("unplayable") == {"card LINT"}
    assert "The sweep of only card:lint, meteorite passed." in report.text
    (inputs,) = (sweeps.folder / "games").rglob("inputs.log")
    plays = set(re.findall(r"(?m)^play_card (\w+)", inputs.read_text()))
    assert plays == {"STARGAZE", "METEORITE"}


def test_failures_are_grouped_by_cause_and_the_printed_lines_mend_them(sweeps):
    broken = ("--without=node:%Chest,RelicModel.Rarity", "--games=1", "--hang-seconds=3")
    parts = only("tour:treasure", "card:JAB", "card:DUCK")
    report = sweeps.run(*broken, "--throwing=CardModel.Keywords", *parts, status=1)
    causes = [cause.partition("\n")[0] for cause in report.causes]
    assert causes[0].startswith("member_missing: the game has no RelicModel.Rarity")
    assert any(one.startswith("path_missing: the game has no %Chest") for one in causes)
    # Each state has cards, yet the getter is blamed only on the first thing that read one.
    (thrown,) = (cause for cause in report.causes if cause.startswith("read_failed"))
    assert re.search(r"CardModel.Keywords.*\nFailed: check \w+\n", thrown)
    assert report.having("played") >= {"card JAB", "card DUCK"}
    assert tomllib.loads(report.mends) == {
        "members": {"RelicModel.Rarity": "arity"},
        "paths": {"%Chest": "%hest"},
    }
    sweeps.mend(report.mends)
    assert "mended: [paths] %Chest is %hest" in sweeps.run(*broken, *parts).text


def test_an_event_that_hangs_costs_only_itself_and_can_be_set_up_again(sweeps):
    hangs = ("--fault=hang-event:TOLLBOOTH", "--games=1", "--hang-seconds=3")
    report = sweeps.run(*hangs, *only("TOLLBOOTH", "HAMPER"), status=1)
    assert {thing.split()[1].split("/")[0] for thing in report.having("failed")} == {"TOLLBOOTH"}
    assert report.having("played") >= {"event HAMPER", "option HAMPER/UNTIE"}
    (cause,) = report.causes
    assert re.search(r"\n- +\.: NEventRoom, visible\n", cause)
    assert "with --only event:TOLLBOOTH and no other" in cause
    scenario = tomllib.loads("\n".join(re.findall(r"(?m)^\w+ = .*", cause)))
    with game_mod.simulate(campaign="rare") as game:
        assert game.start_scenario(**scenario).observation.screen.id == "TOLLBOOTH"


@pytest.mark.sized
@pytest.mark.parametrize("fault", size(["crash"], ["crash", "freeze"]))
def test_a_game_that_is_lost_costs_only_the_thing_that_it_was_playing(sweeps, fault):
    cause = {"crash": "it ended with status", "freeze": "it ran no frame for"}[fault]
    lost = (f"--fault={fault}@55", "--games=1", "--hang-seconds=3")
    report = sweeps.run(*lost, *only("JAB", "DUCK", "BIG_SWING"), status=1)
    cards = [its for thing, its in report.statuses.items() if thing.startswith("card")]
    assert cards == ["played", "failed", "played"]
    assert [one.startswith(f"game_lost: {cause}") for one in report.causes] == [True]


def test_what_the_mod_cannot_do_is_not_called_unplayable_and_is_not_tried_for_ever(sweeps):
    lacking = "--without=PotionModel.EnqueueManualUse()"
    report = sweeps.run(lacking, "--games=1", "--only=potion", status=1)
    potions = [its for thing, its in report.statuses.items() if thing.startswith("potion")]
    assert potions == ["failed"] * 5 + ["untried"] * (len(potions) - 5)
    (cause,) = report.causes
    assert "EnqueueManualUse(Creature target, Int32)" in cause
    assert "because its parameters or its kind have changed" in cause


def test_a_report_that_cannot_be_written_is_refused_before_any_game_starts(tmp_path, capsys):
    (notes := tmp_path / "notes.md").write_text("mine")
    for file in (notes, tmp_path / "no folder/report.md"):
        arguments = ["selftest", "--sweep", "--sim", f"--folder={tmp_path}/games"]
        assert commands.run(commands.parse([*arguments, f"--report={file}"])) == 1
        assert capsys.readouterr().err.startswith("cannot_write")
    assert (list(tmp_path.glob("games")), notes.read_text()) == ([], "mine")


def test_an_event_to_hang_that_the_campaign_lacks_is_refused():
    with (
        pytest.raises(game_mod.ToolError, match=r"^invalid_option: .* no event WAGER"),
        game_mod.simulate(faults="hang-event:WAGER"),
    ):
        pytest.fail("the game started")


def test_without_scenarios_it_says_why_and_plays_what_needs_none(sweeps):
    parts = only("encounter", "tour:ways_out")
    report = sweeps.run("--without=NGame.StartNewSingleplayerRun", "--games=1", *parts, status=1)
    assert report.having("failed") == {"check start", "check scenario"}
    assert "StartNewSingleplayerRun" in report.causes[0]
    assert report.statuses["tour ways_out"] == "played"
    assert "encounter ATTIC_KING_BOSS: untried (the check `scenario` did not pass)" in report.text


def test_a_game_that_the_launcher_refuses_gets_its_line_too(sweeps):
    report = sweeps.run("--without=SerializableProgress.UniqueId", "--games=1", status=1)
    assert report.statuses == {"check launch": "failed"}
    assert report.causes[-1].startswith("tuning_failed")
    assert tomllib.loads(report.mends) == {"members": {"SerializableProgress.UniqueId": "niqueId"}}


def stop_halfway(sweeps, how, *arguments):
    with sweeps.running(*arguments) as process:
        next(line for line in process.stdout if "] potion JUMPING_BEANS" in line)
        games = games_below(process.pid)
        process.send_signal(how)
        process.communicate()
    eventually(lambda: all(map(is_gone, games)))
    return process.returncode


def test_it_resumes_after_a_kill_and_after_a_report_that_could_not_be_written(sweeps):
    arguments = ("--games=1", "--only=potion")
    assert stop_halfway(sweeps, signal.SIGKILL, *arguments) == -signal.SIGKILL
    notes = sweeps.folder / "notes.md"
    with sweeps.running(*arguments, f"--report={notes}") as process:
        printed = next(line for line in process.stdout if line.startswith("["))
        notes.write_text("My notes")  # The name was free when the sweep began.
        printed += process.stdout.read()
        assert process.wait() == 1
    assert (notes.read_text(), "cannot_write" in printed) == ("My notes", True)
    assert "] potion HOT_SAUCE" not in printed
    assert "] potion POND_WATER: played" in printed
    report = sweeps.run(*arguments)
    assert "] potion" not in sweeps.printed
    assert "results are from an earlier command" in report.text
    assert report.having("played") >= {"potion HOT_SAUCE", "potion POND_WATER"}


def test_ctrl_c_leaves_a_report_and_after_its_mend_the_sweep_begins_anew(sweeps):
    arguments = ("--games=1", "--only=potion", "--without=RelicModel.Rarity")
    assert stop_halfway(sweeps, signal.SIGINT, *arguments) == 130
    assert sweeps.report().statuses["potion POND_WATER"] == "untried"
    sweeps.mend(sweeps.report().mends)
    report = sweeps.run(*arguments)
    assert "] potion HOT_SAUCE: played" in sweeps.printed
    assert "was not resumed, because this has changed since: members.toml" in report.text


def test_a_mend_in_the_middle_ends_it_at_the_next_start_of_a_game(sweeps):
    with sweeps.running("--games=1", "--only=card", "--without=RelicModel.Rarity") as process:
        next(line for line in process.stdout if "] card JAB" in line)
        sweeps.mend('"RelicModel.Rarity" = "arity"\n')
        kill(games_below(process.pid))
        printed, _ = process.communicate()
    assert process.returncode == 1
    assert "sweep_differs: this has changed during the sweep: members.toml" in printed


@pytest.fixture
def private(user, tmp_path, monkeypatch):
    """An installed game, on a machine where each secret is in a place that a report draws on."""
    steam, steam_id = user / ".local/share/Steam", "76561198000000001"
    add_library(steam, library := user / steam_id)
    (steam / "config").mkdir()
    (steam / "config/loginusers.vdf").write_text('"AccountName" "gfreeman" "PersonaName" "Alyx"')
    game = install_simulated(library / "steamapps/common/Slay the Spire 2")
    monkeypatch.setenv("DOTNET_ROOT", game.environment["DOTNET_ROOT"])
    sweeps = Sweeps(tmp_path, game=("--games=1", f"--folder={user / 'games'}"))
    (home := user / "games/game-1/home").mkdir(parents=True)
    (home / "token").write_text(token := "planted_token_0123456789")
    (home / "token").chmod(0o600)
    return sweeps, game, [token, steam_id, "gfreeman", "Alyx", user.name]


def test_an_installed_game_is_swept_and_the_report_holds_no_secret(private):
    sweeps, _, secrets = private
    sweeps.mend("".join(f'"key {n} /{secret}" = "X"\n' for n, secret in enumerate(secrets)))
    report = sweeps.run(*only("card:JAB", "first_start"))
    assert report.having("played") >= {"card JAB", "tour first_start"}
    assert report.text.count("the mod does not look for key") == len(secrets)
    assert [one for one in secrets if one in report.text + sweeps.printed] == []


def test_a_game_that_does_not_start_gets_a_report_without_secrets(private):
    sweeps, game, (_, *secrets) = private
    said = f"ERROR: no room in {game.folder} for {' '.join(secrets)}\nERROR: player Barney left"
    game.executable.write_text(f"#!/bin/sh\necho '{said}' >&2\nexit 7\n")
    report = sweeps.run(status=1)
    assert report.statuses == {"check launch": "failed"}
    assert "did not start: it ended with status 7" in report.causes[0]
    assert "stderr.log: ERROR: no room in ~/<steam id>/steamapps" in report.causes[0]
    assert [one for one in (*secrets, "Barney") if one in report.text + sweeps.printed] == []


def test_a_wrong_name_gets_the_nearest_and_leaves_an_earlier_report(sweeps):
    sweeps.file.write_text(earlier := "# Self-test of sts2-game-mod\n")
    assert sweeps.run("--games=1", "--only=card:BIG_SWNG", status=1).text == earlier
    assert re.search("invalid_option: .* The nearest: card:BIG_SWING", sweeps.printed)
