"""`doctor` on the logs that the simulated game really writes, and `selftest` against it."""

import socket
from dataclasses import replace

import pytest

import game_mod
from game_mod.home import steam
from game_mod.home.folder import find_homes
from game_mod.home.records import running_games
from game_mod.tools.building.platforms import LINUX, WINDOWS
from game_mod.tools.launching.game_folder import GameFolder
from game_mod.tools.shipping.doctor import examine
from game_mod.tools.shipping.installer import install
from game_mod.tools.shipping.selftest import SelfTest
from tests.support.ascension import TOKEN
from tests.support.machine import add_library, consent, make_bundle, make_game_folder
from tests.support.ports import free_port
from tests.support.simulated import BRISK, Game, launch
from tests.support.waiting import eventually


@pytest.fixture
def machine(user):
    """One where all is well."""
    game = GameFolder(make_game_folder(user / "library", LINUX), LINUX)
    install(game, make_bundle(user, {"b": "1"}))
    consent(game.user_data())
    write(game.user_data() / "logs/godot.log", "[game-mod] Version 0 is listening on here")
    write(game.home() / "settings.toml", f"port = {free_port()}\ntoken = '{TOKEN}'")
    return game


@pytest.fixture
def as_the_simulator(machine, monkeypatch):
    """Count a simulated game that is started in the machine's user data as the machine's game."""
    simulated = str(Game(machine.user_data()).mod_folder)
    monkeypatch.setattr(GameFolder, "has_mod_at", lambda _, folder: folder == simulated)


def write(file, text, folder_mode=0o755):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.parent.chmod(folder_mode)
    file.write_text(text)
    file.chmod(0o644)


def failures(game):
    findings = examine(game)
    for private in (TOKEN, "Zoë", "76561198000000001", "\x1b"):
        assert private not in "".join(one.detail + one.remedy for one in findings)
    assert all(one.remedy for one in findings if one.verdict == "FAIL")
    return {one.check: one.detail for one in findings if one.verdict == "FAIL"}


def log(text):
    return lambda game: write(game.user_data() / "logs/godot.log", text)


THROWN = "Exception thrown while loading mod sts2_game_mod"
FAULTS = [
    (
        lambda game: write(game.path / "release_info.json", '{"version": "v0.98"}'),
        "version",
        "older",
    ),
    (lambda game: write(game.path / "release_info.json", "[1]"), "version", "cannot be read"),
    (lambda game: write(game.mod / "b", "2"), "files", "changed, such as b"),
    (lambda game: game.mod.rename(game.path / "away"), "files", "there is no ~/library"),
    (lambda game: write(game.mod / "twice/sts2_game_mod.dll", ""), "files", "second copy"),
    (lambda game: consent(game.user_data(), to_mods=False), "consent", "not been accepted"),
    (lambda game: consent(game.user_data(), to_ours=False), "consent", "switched off"),
    (log(""), "log", "written none"),
    (
        log(f"{THROWN}\nAn Application Control policy has blocked this file. (0x800711C7)"),
        "log",
        "Smart App Control",
    ),
    (log("[game-mod] Loaded from /another/copy/mods/sts2_game_mod"), "log", "another copy"),
    (log("user has not yet seen the mods warning"), "log", "consent"),
    (
        log(f"{THROWN} \x1b {TOKEN} C:\\Users\\Zoë\\76561198000000001"),
        "log",
        r"<token> C:\Users\<user>\<steam id>",
    ),
    (lambda game: write(game.home() / "settings.toml", "prot = 1"), "settings", "line 1"),
    (lambda game: write(game.home() / "token", TOKEN), "token", "other users"),
    # Wine lets the user's group into a folder that the mod makes private.
    (lambda game: write(game.home() / "token", TOKEN, 0o750), "token", "other users"),
]


@pytest.mark.parametrize(("spoil", "check", "detail"), FAULTS)
def test_each_fault_fails_its_own_check_and_no_other(machine, spoil, check, detail):
    assert failures(machine) == {}
    spoil(machine)
    found = failures(machine)
    assert list(found) == [check]
    assert detail in found[check]


@pytest.mark.usefixtures("as_the_simulator")
def test_a_mod_that_could_not_listen_is_explained_from_its_log(machine):
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        port = squatter.getsockname()[1]
        write(machine.home() / "settings.toml", f"port = {port}")
        with launch(
            machine.user_data(), tamper=lambda _: None, STS2_RUNTIME_PORT=str(port)
        ) as game:
            game.wait_for_log("The mod is off")
        found = failures(machine)
    assert (list(found), "listen_failed" in found["log"]) == (["log", "port"], True)
    assert not (machine.home() / "token").exists()


@pytest.mark.usefixtures("as_the_simulator")
def test_missing_members_and_a_wrong_token_are_found_in_a_running_game(machine, monkeypatch):
    lacking = replace(BRISK, without="Player.Relics")
    with launch(machine.user_data(), lacking, GAME_MOD_HOME=str(machine.home())):
        assert "Player:Relics" in failures(machine)["members"]
        with game_mod.connect() as game:
            test = SelfTest(game)
            test.play()
        report = "\n".join(test.report())
        assert "Problems: 1\n- member_missing" in report
        assert "run.relics" in report.partition("always null: ")[2]
        monkeypatch.setenv("GAME_MOD_TOKEN", "wrong")
        assert list(failures(machine)) == ["token"]
    assert "Player:Relics" in failures(machine)["members"]


def test_another_game_that_is_running_is_not_judged(machine):
    with launch(machine.user_data(), GAME_MOD_HOME=str(machine.home())):
        verdicts = {one.check: one.verdict for one in examine(machine)}
    assert (verdicts["log"], verdicts["token"], verdicts.get("members")) == ("FAIL", "note", None)


def test_a_mod_is_known_by_its_folder_as_wine_or_a_sandbox_shows_it(machine, tmp_path):
    as_windows = "Z:" + str(machine.mod).replace("/", "\\")
    for folder in (str(machine.mod), as_windows, r"S:\common\Slay the Spire 2\mods\sts2_game_mod"):
        assert machine.has_mod_at(folder)
    (other := make_game_folder(tmp_path, LINUX) / "mods/sts2_game_mod").mkdir(parents=True)
    assert not machine.has_mod_at(str(other))


@pytest.mark.usefixtures("as_the_simulator")
def test_a_mod_that_answers_is_not_said_to_be_missing_while_frames_have_stopped(machine):
    game = Game(machine.user_data())
    with game.installed(), game.running(BRISK, {"GAME_MOD_HOME": str(machine.home())}, quiet=True):
        game.command("freeze")
        eventually(lambda: running_games(machine.home()), 0.05)
        assert " is listening on " not in game.read_log()
        found = eventually(lambda: failures(machine), 0.2)
    assert found == {"health": "the game gives no frames"}


def test_a_snap_and_a_prefix_on_another_drive_are_found(user):
    snap = user / "snap/steam/common/.local/share"
    native = GameFolder(make_game_folder(snap / "Steam", LINUX), LINUX)
    write(snap / "SlayTheSpire2/logs/godot.log", "")
    assert native.home() == snap / "sts2-game-mod"

    add_library(internal := user / ".local/share/Steam", user / "card")
    on_the_card = GameFolder(make_game_folder(user / "card", WINDOWS), WINDOWS)
    steam.proton_user(internal / "steamapps").mkdir(parents=True)
    assert on_the_card.user_data().is_relative_to(internal)
    assert {native.home(), on_the_card.home()} <= set(find_homes())


def test_selftest_only_reads_unless_asked_and_never_touches_a_saved_run(game):
    with game_mod.connect(game.url, token=TOKEN) as client:
        client.act(client.start_run("silent"), "save_quit")
        inputs, test = game.inputs(), SelfTest(client)
        test.watch(0.2)
        with pytest.raises(game_mod.RefusedError, match=r"^run_exists"):
            test.play()
        assert game.inputs() == inputs
    report = "\n".join(test.report())
    assert "main_menu: seen" in report
    assert "combat: NOT SEEN" in report


def test_selftest_names_the_action_that_failed_and_takes_its_run_away(tmp_path):
    with (
        launch(tmp_path, replace(BRISK, faults="throw@3")) as game,
        game_mod.connect(game.url, token=TOKEN) as client,
    ):
        test = SelfTest(client)
        test.play()
        (problem,) = test.problems
        assert " on combat: host_action_exception" in problem
        assert not client.decision().observation.screen.has_save
