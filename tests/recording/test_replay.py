"""A run goes from one process's journal into a file, and is played again in another."""

import json
import lzma
import os
import pty
import sqlite3
import subprocess
from contextlib import closing, suppress
from dataclasses import replace

import pytest

import game_mod
from game_mod.client.replay import replay
from game_mod.protocol.errors import ToolError
from game_mod.protocol.projection import digest
from game_mod.recording import file
from game_mod.tools import cli
from game_mod.tools.learning.bots import greedy as bot
from tests.support.ascension import TOKEN
from tests.support.kept import borrow
from tests.support.servers import GAME_MOD
from tests.support.shared import RELEASED
from tests.support.simulated import BRISK, play

FORMAT_1 = RELEASED / "recording-1.jsonl"
JOURNAL_1 = RELEASED / "journal-1-of-a-run.sql.xz"


@pytest.fixture
def run(capsys, monkeypatch):
    monkeypatch.setattr(cli, "_prepare_process", lambda: None)
    monkeypatch.setenv("GAME_MOD_TOKEN", TOKEN)

    def run(*arguments):
        status = cli.main(list(map(str, arguments)))
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.sweep
def test_runs_replay_the_same_and_a_changed_decision_is_caught(tmp_path, run):
    with borrow(tmp_path / "first", GAME_MOD_SEED="") as first:
        # A standard run over the gateway's profile, whose seed the game chose.
        menu = first.gateway.decision()
        tutorials = first.gateway.act(menu, menu["legal_actions"][0])
        (no,) = (one for one in tutorials["legal_actions"] if one["action_id"] == "choose/no")
        first.gateway.act(tutorials, no)
        list(play(first.gateway, until=("reward",)))
        first.gateway.send("DELETE", "/play/v1/lease")
        with game_mod.connect(first.url, token=TOKEN) as game:
            game.abandon_run()
            before, state = len(first.inputs()), game.start_run("silent", seed="ABC", ascension=2)
            while state.screen != "ending":
                with pytest.raises(game_mod.RefusedError):
                    game.act(state, "no_decision")
                state = game.act(state, bot.choose(state))
        whole = first.inputs()[before:]
        export = ("export", "--state-dir", tmp_path / "first", "--output")
        assert run(*export, tmp_path / "whole.jsonl") == (0, "")
    assert run(*export, tmp_path / "standard.jsonl", "--run", "2") == (0, "")
    assert run(*export, tmp_path / "whole.jsonl")[1].startswith("cannot_write")
    assert run(*export, tmp_path / "none.jsonl", "--run", "3")[1].startswith("no_such_run")

    with borrow(tmp_path / "second") as second:
        status, printed = run("replay", tmp_path / "whole.jsonl", "--game", second.url)
        assert (status, printed[:4], second.inputs()) == (0, "All ", whole)

    recording = file.read(tmp_path / "standard.jsonl")
    assert recording.header.standard
    with game_mod.simulate(all_actions=True) as game:
        assert game.follow(replay(recording)).screen == "main_menu"
        number = next(one.decision for one in recording.decisions if "play_card" in one.action)
        assert "end_turn" in [
            one.id for one in game.follow(replay(recording, until=number)).actions
        ]
        for action, how in (("end_turn", "turn was 1 and is 2"), ("fly", "the game offers")):
            game.abandon_run()
            changed = recording.decisions[number - 1].model_copy(update={"action": action})
            recording.decisions[number - 1] = changed
            with pytest.raises(
                ToolError, match=f"^replay_differs: at decision {number}, {action}.*{how}"
            ):
                game.follow(replay(recording))


@pytest.mark.sweep
def test_a_run_with_tutorials_replays_on_a_profile_without_them_and_with_them(tmp_path, run):
    with borrow(tmp_path, replace(BRISK, profile="fresh")) as first:
        list(play(first.gateway, until=["reward"]))
        assert "NCombatRulesFtue" in (tmp_path / "logs/screens.log").read_text()
    assert run("export", "--state-dir", tmp_path, "--output", tmp_path / "run") == (0, "")
    for profile in ("unlocked", "fresh"):
        status, printed = run("replay", tmp_path / "run", "--sim", "--profile", profile)
        assert (status, printed[:4]) == (0, "All "), printed


@pytest.mark.sweep
def test_a_recording_of_format_2_replays_exactly_and_again_from_its_last_screen(game, run):
    for _ in range(2):
        replayed = run("replay", RELEASED / "recording-2.jsonl", "--game", game.url)
        assert replayed == (0, "All 137 decisions were the same.\n")


@pytest.mark.own_process
@pytest.mark.parametrize("fault", ["ignore", "throw"])
def test_a_running_games_run_with_a_fault_replays_or_export_says_why_not(
    tmp_path, run, monkeypatch, fault
):
    options, file = replace(BRISK, faults=f"{fault}@3"), tmp_path / "run"
    with borrow(tmp_path, options, GAME_MOD_ACTION_TIMEOUT_MS="700") as first:
        with game_mod.connect(first.url, token=TOKEN) as game:
            for _ in range(6):
                with suppress(game_mod.UnknownOutcomeError):
                    game.act(state := game.decision(), state.actions[0])
        monkeypatch.setenv("GAME_MOD_HOME", str(first.home))
        status, warning = run("export", "--output", file)
        assert file.read_text() in run("export", "--game", first.url)[1]
        assert run("export", "--game", "another")[1].startswith("no_game")
    if fault == "ignore":
        assert (warning, run("replay", file, "--sim")) == (
            "",
            (0, "All 5 decisions were the same.\n"),
        )
    else:
        assert (status, "may_not_replay: the outcome of decision 3 " in warning) == (0, True)
        assert "The outcome of decision 3 was unknown" in run("replay", file, "--sim")[1]


@pytest.mark.own_process
def test_a_game_exports_its_own_run_and_another_replays_it(tmp_path):
    with game_mod.simulate() as game:
        with pytest.raises(ToolError, match=r"^no_such_run"):
            game.export(tmp_path / "run")
        states = [game.start_run("silent", seed="ABC")]
        for _ in range(5):
            states.append(game.act(states[-1], bot.choose(states[-1])))
        game.export(str(tmp_path / "run"))
    with game_mod.simulate() as other:
        with pytest.raises(ToolError, match=r"^invalid_option.*1 to 6"):
            other.replay(tmp_path / "run", until=7)
        assert other.replay(tmp_path / "run", until=5).observation == states[3].observation


@pytest.mark.own_process
def test_a_person_at_a_terminal_chooses_anew_in_a_private_game():
    ours, theirs = pty.openpty()
    os.write(ours, b"?\n1\nq\n")
    command = [GAME_MOD, "replay", RELEASED / "recording-2.jsonl", "--until", "2", "--sim"]
    printed = subprocess.check_output(command, stdin=theirs, text=True)
    os.close(ours)
    os.close(theirs)
    for text in ("Decision 2 of 137 is due.", "end the turn", " e End the turn", "costs 1"):
        assert text in printed


@pytest.mark.own_process
def test_a_character_that_the_simulated_game_lacks_points_to_its_flags(tmp_path, run):
    (file := tmp_path / "fool.jsonl").write_text(FORMAT_1.read_text().replace("IRONCLAD", "FOOL"))
    status, printed = run("replay", file, "--sim")
    assert (status, printed.partition(":")[0], "--api" in printed) == (1, "replay_differs", True)


@pytest.mark.own_process
def test_a_recording_of_format_1_still_replays(run):
    status, printed = run("replay", FORMAT_1, "--sim", "--until", "5")
    assert (status, printed.splitlines()[0]) == (0, "Decision 5 of 6 is due.")
    assert "Only their summaries were compared" in printed


@pytest.mark.sweep
def test_whole_runs_in_a_journal_of_the_first_release_replay_and_a_change_is_caught(tmp_path, run):
    """Its seed, "demo", was handed to the game as it was typed."""
    with closing(sqlite3.connect(tmp_path / "journal-old.sqlite3")) as journal:
        journal.executescript(lzma.decompress(JOURNAL_1.read_bytes()).decode())
    assert run("export", "--state-dir", tmp_path, "--output", tmp_path / "run") == (0, "")
    recording = file.read(tmp_path / "run")
    assert (recording.header.seed, recording.header.verbatim) == ("demo", True)
    with game_mod.simulate(all_actions=True) as game:
        assert game.follow(replay(recording)).screen == "ending"
        game.abandon_run()
        recording.decisions[5].summary["hp"] += 1
    with game_mod.simulate() as game, pytest.raises(ToolError, match=r"decision 6, .*: hp was"):
        game.follow(replay(recording))


@pytest.mark.parametrize(
    ("version", "expected"),
    [(1, "8b21a2d5088e0dd57503f643ca483ed2"), (2, "814b274d7e9f57f4b342bc160caf8e9e")],
)
def test_a_digest_does_not_change_when_the_model_gains_a_field(version, expected):
    with game_mod.simulate(seed="demo") as game:
        state = game.start_run("silent")
        state = game.act(state, state.actions[0])
    ids = [action.id for action in state.actions]
    run = state.observation.run
    richer = state.observation.model_copy(update={"run": run.model_copy(update={"act_name": "X"})})
    poorer = state.observation.model_copy(update={"run": run.model_copy(update={"gold": 1})})
    assert digest(state.observation, ids, version) == expected
    assert digest(richer, [*ids, "new_kind"], version) == expected
    assert digest(poorer, ids, version) != expected


def change(number, **fields):
    def edit(lines):
        lines[number - 1] = json.dumps(json.loads(lines[number - 1]) | fields)
        return lines

    return edit


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda lines: [], "is empty"),
        (lambda lines: lines[:4], "ends after line 4, with 3 of 6"),
        (lambda lines: [*lines[:4], lines[4][:30]], "line 5 is not one whole JSON object"),
        (lambda lines: lines[:3] + lines[4:], "line 4 has decision 4, where decision 3 belongs"),
        (lambda lines: lines[1:], "line 1, "),
        (lambda lines: [lines[0], "[" * 100_000], "line 2 is not"),
        (change(1, version=6, more=1), "has format 6"),
        (change(1, decisions=5), "line 7 has decision 6, where the end belongs"),
        (change(1, character="SILENT"), "line 2 does not start"),
        (change(3, action=None), "line 3, action"),
        (change(3, **{"\x1b": 1}), r"line 3, \x1b"),
    ],
)
def test_a_cut_off_or_edited_file_is_refused_by_its_line_before_any_game_is_sought(
    tmp_path, run, edit, message
):
    lines = edit(FORMAT_1.read_text().splitlines())
    (tmp_path / "run").write_bytes("\r\n".join(lines).encode("utf-16"))
    status, printed = run("replay", tmp_path / "run")
    assert (status, message in printed) == (1, True), printed
