"""The commands that talk to a running game, and the README's examples, run as a user runs them."""

import itertools
import json
import os
import re
import signal
import subprocess
import sys

import pytest

from game_mod.home.records import running_games
from tests.support import picture
from tests.support.servers import GAME_MOD
from tests.support.shared import ROOT
from tests.support.simulated import BRISK, Game
from tests.support.waiting import eventually


@pytest.fixture
def unconfigured(tmp_path, monkeypatch):
    """A game with no token set. Its port is any free one, to leave the developer's own alone."""
    monkeypatch.setenv("GAME_MOD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", f"{GAME_MOD.parent}{os.pathsep}{os.environ['PATH']}")
    game = Game(tmp_path)
    with game.installed(), game.running(BRISK, {"STS2_RUNTIME_PORT": "0"}, quiet=True):
        game.wait_for_mod()
        yield game


def run(*arguments, typed=""):
    result = subprocess.run([GAME_MOD, *arguments], input=typed, capture_output=True, text=True)
    assert "Traceback" not in result.stderr
    return result


def example(language, holding):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    (block,) = [block for block in blocks if holding in block]
    return block


@pytest.mark.own_process
@pytest.mark.parametrize(("typed", "is_lost"), [("1\n2\nq\n", True), ("q\n", False)])
def test_playing_a_private_game_says_when_a_run_goes_with_it(typed, is_lost):
    said = run("play", "--sim", typed=typed).stderr
    assert ("journal_deleted" in said, "sim --state-dir" in said) == (is_lost, is_lost)


@pytest.mark.own_process
def test_the_bot_of_the_readme_has_ten_lines_and_plays_to_the_end(unconfigured):
    source = example("python", "game_mod.connect()")
    assert len(source.splitlines()) <= 10
    printed = subprocess.check_output([sys.executable, "-c", source], text=True)
    assert re.search(r"\n(Won|Lost)\nstate \S+ ending\nRun: ", printed)


@pytest.mark.own_process
def test_the_curl_example_of_the_readme_starts_a_run_and_acts(unconfigured):
    printed = subprocess.check_output(["sh", "-ec", example("sh", "curl")], text=True)
    assert re.findall(r"(?m)^(\w+) (start_run|travel)", printed) == [
        ("settled", "start_run"),
        ("settled", "travel"),
    ]


@pytest.mark.own_process
def test_the_picture_in_the_readme_is_what_play_prints():
    assert picture.draw() == picture.FILE.read_text(), "Run `python -m tests.support.picture`."
    assert str(picture.FILE.relative_to(ROOT)) in (ROOT / "README.md").read_text()


@pytest.mark.sweep
def test_a_script_can_play_and_tell_each_ending_by_its_status(unconfigured, tmp_path):
    menu = json.loads(run("state", "--wait", "--json").stdout)
    command = [GAME_MOD, "watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as watch:
        assert json.loads(watch.stdout.readline()) == {"event": "state", "data": menu}
        assert "- travel/" in run("act", "start_run/DEFECT", "--seed", "ABC").stdout
        outcome = next(one for one in map(json.loads, watch.stdout) if one["event"] == "operation")
        watch.send_signal(signal.SIGINT)
        assert (watch.wait(), watch.stderr.read()) == (130, b"")
    assert run("wait", outcome["data"]["operation_id"]).stdout == run("state").stdout

    stale = run("act", "save_quit", "--state", menu["state_id"], "--json")
    assert (stale.returncode, json.loads(stale.stdout)["error"]["code"]) == (3, "stale_generation")
    wrong = run("act", "fly")
    assert (wrong.returncode, "- travel/" in wrong.stdout) == (3, True)
    assert run("act", "save_quit", "--timeout", "0").returncode == 4
    assert run("act", "fly", "--seed", "A").returncode == 2

    listed = run("list").stdout + run("list", "--json").stdout
    (record,) = running_games(tmp_path / "home")
    assert listed.count(record.url) == 2
    assert json.loads(run("env", "--read-only", "--json").stdout)["token"] == record.read_token
    for token in (record.token, record.read_token):
        assert token not in listed + unconfigured.read_log()

    unconfigured.process.kill()
    eventually(lambda: run("list", "--json").stdout == "[]\n")
    gone = run("state")
    assert (gone.returncode, gone.stderr.split(":")[0]) == (1, "no_game")


@pytest.mark.own_process
def test_watch_shows_decisions_and_not_the_frames_between_them(unconfigured):
    run("state", "--wait")
    with subprocess.Popen([GAME_MOD, "watch"], stdout=subprocess.PIPE, text=True) as watch:
        lines = [watch.stdout.readline()]
        run("act", "start_run/ironclad", "--seed", "DEMO")
        run("act", "travel/node:0:1:monster")
        lines += itertools.takewhile(lambda line: "settled travel" not in line, watch.stdout)
        watch.terminate()
    screens = [line.split()[2] for line in lines if line.startswith("state ")]
    assert screens == ["main_menu", "map", "combat"]


@pytest.mark.own_process
def test_a_person_can_play_make_mistakes_and_think_better_of_abandoning(unconfigured):
    run("state", "--wait")
    typed = "m\n1\n99\nd\n3\nno\n1\nm\n"
    result = run("play", "--seed", "DEMO", typed=typed)
    assert result.returncode == 0
    for text in (
        "no_run",
        "99 is none of the choices",
        "4x Jab",
        "Lose this run?",
        "Cellar Newt",
        "[M]",
    ):
        assert text in result.stdout
