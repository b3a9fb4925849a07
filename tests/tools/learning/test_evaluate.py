"""`game-mod evaluate`, run as a user runs it."""

import json
import re
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest

from game_mod import __version__
from game_mod.recording import file as recordings
from game_mod.tools.building.platforms import MOD_ID
from game_mod.tools.cli import main
from tests.support.evaluation import (
    courses,
    descendants,
    evaluate,
    evaluating,
    is_gone,
    results_in,
    wait_for,
)
from tests.support.waiting import eventually

# This bot never plays a card, so its runs are short. Files beside it tell it what else to do.
BOT = """
import os, random, time
from pathlib import Path
from tests.support.evaluation import games_below, kill

def idle(state):
    seed, fight = state.observation.run.seed, state.observation.fight
    if fight and fight.turn == 2:
        if Path(f"wait-{seed}").exists():
            Path("waiting").touch()
            time.sleep(600)
        if Path(f"crash-{seed}").exists() or Path(f"crash-once-{seed}").exists():
            Path(f"crash-once-{seed}").unlink(missing_ok=True)
            kill(games_below(os.getppid()))
    ends = [action for action in state.actions if action.kind == "end_turn"]
    return random.choice(ends or state.actions)

def faulty(state):
    print("thinking")
    match state.observation.run.seed:
        case "1": raise ValueError("\\x1b[2J<b>no idea")
        case "2" if not Path("mended").exists(): time.sleep(600)
    return idle(state)
"""
RELEASED = Path(__file__).parents[2] / "released" / "evaluation-1"
IDLE = ("bot.py:idle", "--seeds", 3)


@pytest.fixture
def output(tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    return tmp_path / "out"


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    output = tmp_path_factory.mktemp("undisturbed") / "out"
    output.with_name("bot.py").write_text(BOT)
    return output, evaluate(output, *IDLE, "--games", 2)


def test_it_shows_progress_and_writes_results_recordings_and_a_report(undisturbed):
    output, printed = undisturbed
    assert re.findall(r"(?m)^\[(\d)/3\] bot.py:idle, seed \d: defeat", printed) == list("123")
    assert "0 of 3" in printed
    results, report = results_in(output), (output / "report.html").read_text()
    assert [(one["seed"], one["won"], one["hp"]) for one in results] == [
        (seed, False, 0) for seed in "123"
    ]
    assert len({one["digest"] for one in results}) == 3
    assert str(output.parent) not in report + (output / "evaluation.json").read_text()
    assert len({one["bot_digest"] for one in results}) == 1
    for result in results:
        assert (result["game_version"], result["mods"]) == (
            "simulator",
            [f"{MOD_ID} {__version__}"],
        )
        recording = recordings.read(output / result["recording"])
        assert (recording.header.seed, recording.header.has_states) == (result["seed"], True)
        assert recording.header.decisions == result["decisions"] + 1
        assert recording.decisions[-1].summary["floor"] == result["floor"]
        assert re.search("Mite|Newt|Boiler", result["killed_by"])
        assert f"?run={result['recording'].removeprefix('recordings/')}" in report


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_it_resumes_and_one_game_gives_what_two_gave(undisturbed, output, ending):
    (wait := output.with_name("wait-2")).touch()
    with evaluating(output, *IDLE) as process:
        wait_for(process, output.with_name("waiting").exists)
        started = descendants(process.pid)
        process.send_signal(ending)
        assert "Traceback" not in (printed := process.communicate()[0])
    assert ("Stopped. 1 of 3 runs are done" in printed) == (ending == signal.SIGINT)
    # These are the game and the bot, each with the guard that ends it.
    assert len(started) == 4
    eventually(lambda: all(map(is_gone, started)))
    (first,) = results_in(output)
    if ending == signal.SIGINT:
        assert set(pd.read_csv(output / "fights.csv").seed) == {1}
    wait.unlink()
    with (output / "results.jsonl").open("a") as file:
        file.write('{"bot": "bot.py:idle", "seed": "2", "outc')

    assert "1 of 3 runs are done" in evaluate(output, *IDLE)
    assert results_in(output)[0] == first
    assert courses(output) == courses(undisturbed[0])
    assert (output / "fights.csv").read_bytes() == (undisturbed[0] / "fights.csv").read_bytes()


def test_a_run_whose_game_crashes_is_played_again(undisturbed, output):
    output.with_name("crash-once-1").touch()
    evaluate(output, "bot.py:idle", "--seeds", 1)
    assert results_in(output)[0]["tries"] == 2
    assert courses(output) == courses(undisturbed[0])[:1]


def test_a_game_that_always_crashes_is_no_defeat_and_is_tried_anew_later(undisturbed, output):
    (crash := output.with_name("crash-2")).touch()
    printed = evaluate(output, *IDLE, status=1)
    assert "runs_not_played: 1 of 3" in printed
    assert "0 of 2" in printed
    lost = results_in(output)[1]
    assert (lost["outcome"], lost["won"], lost["tries"]) == ("game_failed", None, 3)
    crash.unlink()
    evaluate(output, *IDLE)
    assert courses(output) == courses(undisturbed[0])


def test_a_bot_that_throws_or_hangs_fails_only_that_run(undisturbed, output):
    printed = evaluate(output, *(faulty := ("bot.py:faulty", "--seeds", 3, "--bot-timeout", 2)))
    threw, hung, played = results_in(output)
    assert (threw["outcome"], threw["won"]) == (hung["outcome"], False) == ("bot_failed", False)
    assert threw["error"] == r"bot_threw: ValueError: \x1b[2J<b>no idea"
    assert hung["error"].startswith("bot_hung")
    assert "in faulty" in (output / hung["log"]).read_text()
    assert (output / threw["log"]).read_text().startswith("thinking\nTraceback")
    assert played["digest"] == results_in(undisturbed[0])[2]["digest"]
    assert "\x1b" not in printed + (output / threw["log"]).read_text()

    output.with_name("mended").touch()
    printed = evaluate(output, *faulty, "--retry-failed")
    again = results_in(output)
    assert [(one["outcome"], one["retries"]) for one in again] == [
        *(("bot_failed", 1), ("defeat", 1), ("defeat", 0))
    ]
    assert again[1]["digest"] == results_in(undisturbed[0])[1]["digest"]
    for text in (printed, (output / "report.html").read_text()):
        assert "played again after the bot had failed them: 2." in text


def test_a_module_that_is_changed_during_an_evaluation_ends_it(output):
    source = "import os, policy\ndef choose(state): os.system('echo 1 >> policy.py'); os._exit(0)"
    output.with_name("bot.py").write_text(source)
    output.with_name("policy.py").write_text("")
    printed = evaluate(output, "bot.py:choose", "--seeds", 2, status=1)
    assert "evaluation_differs" in printed
    assert "the file policy.py of bot.py:choose has changed" in printed
    assert [one["seed"] for one in results_in(output)] == ["1"]


def test_a_folder_of_the_release_resumes_and_asks_about_what_it_did_not_record(output):
    shutil.copytree(RELEASED, output)
    stored = results_in(output)
    output.with_name("bot.py").write_text("from policy import choose\n")
    output.with_name("policy.py").write_text("def choose(state): return state.actions[0]\n")
    assert "does not record what bot.py:choose" in evaluate(output, "bot.py:choose", "--seeds", 2)
    printed = evaluate(output, "bot.py:choose", "--seeds", 3, status=1)
    assert re.search("evaluation_unchecked: .* file policy.py.* --assume-same", printed)

    # The first seed is played anew, which shows that each bot still plays as it did.
    rest = (json.dumps(one) + "\n" for one in stored if one["seed"] != "1")
    (output / "results.jsonl").write_text("".join(rest))
    evaluate(output, "greedy", "random", "--seeds", 2)
    printed = evaluate(output, "bot.py:choose", "--seeds", 2, "--assume-same")
    assert "assumed to be the same" in printed
    for old, new in zip(stored, results_in(output), strict=True):
        is_new_victory = old["won"] and old["seed"] == "1"
        expected = old | {"seconds": new["seconds"]} | ({"score": 120} if is_new_victory else {})
        assert {key: new[key] for key in old} == expected


def test_the_built_in_bots_are_compared_and_a_long_run_is_cut_off(output):
    printed = evaluate(output, "greedy", "random", "--seeds", 8, "--games", 2)
    assert re.search(r"(?m)^greedy +random +Win rate +\+75.0% .* 6 +0 +2 +0.047 +greedy$", printed)
    # On two of those seeds, the random bot dies at the last boss.
    assert re.search(r"(?m)^greedy +random +Floor .* 6 +0 +2 +0.284 +undecided$", printed)
    evaluate(short := output.with_name("short"), "random", "--seeds", 1, "--max-decisions", 3)
    assert results_in(short)[0]["error"].startswith("too_many_decisions")
    printed = evaluate(output.with_name("none"), "random", "--character", "jester", status=1)
    assert "invalid_option: the game has no character jester. Use ironclad" in printed


def run_here(capsys, *arguments):
    """Run a command that fails before it needs a game, and return its status and its complaint."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    try:
        status = main(["evaluate", "--output", "out", *arguments])
    except SystemExit as end:
        status = end.code
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return status, capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        ("clever --sim", 1, "invalid_bot: clever names no bot"),
        ("bot.py --sim", 1, "invalid_bot: bot.py names no bot"),
        ("bot.py:a.b --sim", 1, "invalid_bot"),
        ("\x1b[2J.py:choose --sim", 1, r"invalid_bot: cannot read \x1b[2J.py"),
        (".:choose --sim", 1, "invalid_bot: cannot read"),
        ("bot.py:absent --sim", 1, "has no function absent"),
        ("broken.py:choose --sim", 1, "SyntaxError"),
        ("random random --sim", 2, "named twice"),
        ("bot.py:idle ./bot.py:idle --sim", 2, "named twice"),
        ("random --campaign full", 2, "give --sim too"),
        ("random --sim --ignore policy.py", 2, "another bot"),
        ("random --sim --seeds 0", 2, "from 1 to"),
        ("random --sim --games 300", 2, "give --ray too"),
        ("random --sim --ray local", 2, "HOST:PORT"),
        ("random --sim --output bot.py", 1, "cannot_write"),
        ("random --game-dir absent", 1, "absent"),
    ],
)
def test_a_mistake_gets_a_message(output, monkeypatch, capsys, arguments, status, complaint):
    monkeypatch.chdir(output.parent)
    output.with_name("broken.py").write_text("def choose(state:")
    got, printed = run_here(capsys, *arguments.split())
    assert (got, complaint in printed) == (status, True), printed
    assert "\x1b" not in printed
    if (output / "evaluation.json").exists():
        assert json.loads((output / "evaluation.json").read_text())["version"] == 1
        assert results_in(output) == []
