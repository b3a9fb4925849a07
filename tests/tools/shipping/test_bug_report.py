"""`doctor --report` writes all that a bug report needs, whatever is broken, and nothing private."""

import json
import signal
from dataclasses import replace

import pytest

import game_mod
from game_mod.protocol.errors import ToolError
from game_mod.tools.building.platforms import LINUX
from game_mod.tools.cli import commands
from game_mod.tools.launching.game_folder import GameFolder
from game_mod.tools.shipping import bug_report
from game_mod.tools.shipping.bug_report import HEADING, make_report
from game_mod.tools.shipping.doctor import examine
from game_mod.tools.shipping.installer import install
from game_mod.tools.shipping.report_file import write_report
from game_mod.tools.shipping.selftest import SelfTest
from tests.support.ascension import TOKEN
from tests.support.machine import add_library, consent, make_bundle, make_game_folder
from tests.support.simulated import BRISK, launch

LOGINS = (
    '"users" { "76561198000000001" { "AccountName"\t\t"gfreeman" "PersonaName"\t\t"Dr \\"G\\"" } }'
)
FRAME = "   at MegaCrit.Sts2.Core.Nodes.NGame.Start()"


@pytest.fixture
def machine(user):
    game = GameFolder(make_game_folder(user / "games", LINUX), LINUX)
    add_library(steam := user / ".local/share/Steam", user / "games")
    write(steam / "config/loginusers.vdf", LOGINS)
    install(game, make_bundle(user, {"b": "1"}))
    consent(game.user_data())
    return game


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def doctor(file):
    return commands.run(commands.parse(["doctor", "--report", str(file)]))


def with_log(game, *lines):
    write(game.user_data() / "logs/godot.log", "\n".join(lines))
    return make_report(game, [])


def section(report, title):
    return report.partition(f"## {title}\n")[2].partition("\n## ")[0]


def test_it_is_written_when_no_game_is_found_and_the_checks_fail(user, capsys):
    file = user / "report.md"
    assert doctor(file) == 1
    assert "game_not_found" in capsys.readouterr().out
    assert "game_not_found" in section(file.read_text(), "Checks")
    assert game_mod.__version__ in section(file.read_text(), "Versions")


def test_it_has_the_mods_the_settings_and_the_mends_of_a_game_that_is_not_running(machine, user):
    write(machine.path / "mods/BaseLib/BaseLib.json", '{"id": "BaseLib"}')
    write(machine.workshop_folders()[0] / "17/Skins.json", '{"id": "Skins"}')
    write(machine.home() / "settings.toml", f"quiet_ms = 300\ncoop = false\ntoken = '{TOKEN}'")
    write(machine.home() / "members.toml", '[members]\n"Player.Relics" = "Trinkets"')
    file = user / "report.md"
    assert doctor(file) == 1
    report = file.read_text()
    assert "game v0.107.1 for linux-64" in report
    assert "BaseLib\nSkins, from the Workshop" in section(report, "Other mods")
    settings = section(report, "Settings that differ from the defaults")
    assert settings.split("\n")[2:4] == ["token = <token>", "quiet_ms = 300"]
    assert "coop" not in settings
    assert '"Player.Relics" = "Trinkets"' in section(report, "members.toml")
    assert "This could not be read: FileNotFoundError" in section(report, "Log 1")


@pytest.mark.parametrize(
    "content", ["mine", "# Self-test of sts2-game-mod\n", f"{HEADING}, my notes\n", "\n"]
)
def test_it_replaces_its_own_kind_of_file_and_no_other(tmp_path, content):
    file = tmp_path / "report.md"
    for run in ("first", "second"):
        write_report(file, f"{HEADING}\n{run}\n")
    assert file.read_text().endswith("second\n")
    file.write_text(content)
    with pytest.raises(ToolError, match=r"^cannot_write"):
        write_report(file, f"{HEADING}\n")
    assert file.read_text() == content


def test_nothing_private_is_in_it_even_if_the_settings_are_bad(machine, user, monkeypatch):
    monkeypatch.setenv("GAME_MOD_TOKEN", "from-the-environment")
    monkeypatch.setenv("LOGNAME", "zmeyer")
    write(machine.home() / "settings.toml", "token = 'from-the-settings'\nprot = 1")
    write(machine.home() / "read-token", "from-a-file\n")
    write(machine.home() / "gateway/callers/bot.token", "from-a-gateway\n")
    planted = {
        **{one: one for one in ("from-the-environment", "from-the-settings", "from-a-file")},
        **{one: one for one in ("from-a-gateway", "zmeyer", "gfreeman", 'Dr "G"')},
        "of-a-caller": "Authorization: Bearer of-a-caller",
        "Zoë": f"{user}/saves",
        "Alyx": json.dumps(r"C:\Users\Alyx\AppData"),
        "76561200000000002": "steam/76561200000000002/settings.save",
        "39734273": "[U:1:39734273] in Steam/userdata/39734273/2868840",
    }
    write(machine.home() / "members.toml", "\n".join(f"# {x}" for x in planted.values()))
    lines = (f"{start} {x}" for x in planted.values() for start in ("[game-mod]", "[ERROR]"))
    report = with_log(machine, *lines)
    assert [private for private in planted if private in report] == []
    assert "[game-mod] ~/saves" in report
    assert "invalid_setting" in section(report, "Settings that differ from the defaults")


def test_a_line_that_could_name_another_player_loses_its_words(machine):
    failure = "[ERROR] System.KeyNotFoundException: nothing for Barney"
    alone = with_log(machine, "[INFO] Judith waves", "[WARN] Player Eli is slow", failure, FRAME)
    assert ("Judith" in alone, "Eli" in alone) == (False, False)
    assert f"{failure}\n{FRAME}" in alone
    together = with_log(machine, "[INFO] Entered a lobby", failure, FRAME)
    assert "Barney" not in together
    assert (
        f"[ERROR] System.KeyNotFoundException <left out, as it could name a player>\n{FRAME}"
        in together
    )


def test_the_games_text_cannot_end_a_block_or_command_a_terminal(machine):
    write(machine.home() / "members.toml", "```\n# Title\n   `````")
    report = with_log(machine, "[ERROR] a\r```\r# Title \x1b[2J", "[game-mod] \u2028```<script>")
    fences = [line for line in report.splitlines() if "```" in line]
    assert fences == ["```text", "```"] * report.count("\n## ")
    assert "\x1b" not in report


def test_a_huge_log_gives_its_start_and_its_end(machine):
    noise = [f"[game-mod] line {number} {'x' * 100}" for number in range(40_000)]
    long = f"[game-mod] {'y' * 100_000}"
    report = with_log(machine, "[game-mod] Loaded from here", *noise, long, "[game-mod] the end")
    assert "[game-mod] Loaded from here" in report
    assert "[game-mod] the end" in report
    assert len(report) < 30_000


def test_it_tells_of_a_stall_while_the_game_runs_hangs_and_has_ended(machine, monkeypatch):
    options = replace(BRISK, faults="hang@2")
    settings = {"GAME_MOD_HOME": str(machine.home()), "GAME_MOD_ACTION_TIMEOUT_MS": "1500"}
    write(machine.home() / "settings.toml", f"state_dir = '{machine.user_data()}'")
    with (
        launch(machine.user_data(), options, **settings) as process,
        game_mod.connect() as game,
    ):
        test = SelfTest(game)
        test.play()
        test.add_failures()
        assert game.state().screen == "main_menu"
        stall = game.health().stalls[0]
        told = f"stalled: {stall.cause}"
        assert f"{told} (action travel/" in "\n".join(test.report())
        assert "  .: NMapScreen, visible" in "\n".join(test.report())
        monkeypatch.setattr(GameFolder, "has_mod_at", lambda *_: True)
        assert any(one.check == "stall" and stall.cause in one.detail for one in examine(machine))
        running = make_report(machine, [])
        monkeypatch.setattr(bug_report, "_ANSWER_SECONDS", 0.2)
        process.process.send_signal(signal.SIGSTOP)
        try:
            hung = make_report(machine, [])
        finally:
            process.process.send_signal(signal.SIGCONT)
    ended = make_report(machine, [])
    assert "- proof_failed: travel/" in section(running, "Running game 1: health")
    assert told in section(running, "Running game 1: report")
    assert "  .: NMapScreen, visible" in section(running, "Running game 1: report")
    assert "ReadTimeout" in section(hung, "Running game 1: health")
    for report in (running, hung, ended):
        assert f"{stall.action}: unknown" in section(report, "Latest operations")
        assert told in section(report, "Log 1")
        assert TOKEN not in report
