"""What a first run in the real game would meet, as a client of the .NET process sees it."""

import lzma
import os
import re
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

import game_mod
from game_mod.tools.launching.simulator import Options
from game_mod.tools.learning.bots import greedy as bot
from game_mod.tools.shipping.selftest import SelfTest
from tests.stress import size
from tests.support.ascension import TOKEN
from tests.support.kept import borrow
from tests.support.servers import GAME_MOD
from tests.support.shared import RELEASED
from tests.support.simulated import BRISK
from tests.support.waiting import eventually

JOURNAL_1 = RELEASED / "journal-1-of-a-run.sql.xz"


@contextmanager
def client_of(state_dir, options, **settings):
    with (
        borrow(state_dir, options, **settings) as game,
        game_mod.connect(game.url, token=TOKEN) as client,
    ):
        yield client


def blocker(client):
    client.state()
    return next((x for x in client.health().reasons if x.startswith("play_blocked")), None)


@pytest.mark.own_process
@pytest.mark.parametrize(
    ("fault", "cause"), [("hang", "stalled"), ("throw", "stalled"), ("person", "paused")]
)
def test_after_a_fault_health_says_what_blocks_play_and_the_run_can_be_left(tmp_path, fault, cause):
    options = replace(BRISK, faults=f"{fault}@2")
    with client_of(tmp_path, options, GAME_MOD_ACTION_TIMEOUT_MS="2000") as game:
        state = game.start_run("ironclad")
        try:
            game.act(state, state.actions[0], timeout=6 if fault == "person" else 60)
        except game_mod.UnknownOutcomeError:
            assert game.health().failures[0].startswith("proof_failed: travel/")
        except game_mod.GameError as error:
            assert (fault, error.code) == ("person", "no_decision")  # noqa: PT017
        assert cause in eventually(lambda: blocker(game))
        assert game.health().status == "degraded"
        assert game.abandon_run().screen == "main_menu"
        assert (game.start_run("silent").screen, game.health().status) == ("map", "ready")


@pytest.mark.own_process
def test_a_stall_on_a_fresh_profiles_first_notice_can_be_left_from_the_command_line(tmp_path):
    options = replace(BRISK, profile="fresh", faults="hang@1")
    with client_of(tmp_path, options, GAME_MOD_ACTION_TIMEOUT_MS="1000") as game:
        with pytest.raises(game_mod.RefusedError, match="shows NVerticalPopup"):
            game.start_run("ironclad")
        with pytest.raises(game_mod.UnknownOutcomeError):
            game.act(game.decision(), "choose/yes")
        command = [GAME_MOD, "act", "resume", "--game", game.url]
        subprocess.run(command, env=os.environ | {"GAME_MOD_TOKEN": TOKEN}, check=True)
        assert game.decision().screen == "main_menu"


@pytest.mark.own_process
def test_what_is_locked_is_refused_with_its_reason():
    with game_mod.simulate(profile="fresh", campaign="full") as game:
        game.act(game.decision(), "choose/yes")
        with pytest.raises(game_mod.RefusedError, match=r"^unknown_character.*one of IRONCLAD\."):
            game.start_run("silent")
        with pytest.raises(game_mod.RefusedError, match=r"^ascension_locked.*Ask for 0 or lower"):
            game.start_run("ironclad", ascension=1)
        with pytest.raises(
            game_mod.RefusedError, match=r"^action_rejected.*CELLAR, GARDEN, PANTRY"
        ):
            game.start_run("ironclad", seed="demo", acts=["garden"])
        run = game.start_run("ironclad", seed="demo").observation.run
        assert (run.seed, run.act_name, len(game.map().nodes) > 50) == ("DEM0", "Cellar", True)


@pytest.mark.own_process
def test_selftest_reports_what_it_takes_to_reproduce_a_failed_read(tmp_path):
    with client_of(tmp_path, replace(BRISK, throwing="RelicModel.Title")) as game:
        test = SelfTest(game)
        test.play()
        test.add_failures()
    report = "\n".join(test.report())
    assert "read_failed: InvalidOperationException in RelicModel.Title: This getter" in report
    assert re.search(r"switched to throw \(on N\w+, with \d+ N\w+, ", report)
    assert "ending: seen" in report


@pytest.mark.sized
@pytest.mark.sweep
@pytest.mark.timeout(900)
def test_one_seed_gives_one_history_by_the_real_clock(tmp_path):
    def history(options):
        with client_of(tmp_path, options) as game:
            states = [game.start_run("ironclad")]
            while states[-1].screen != "ending" and len(states) < size(4, 1000):
                # A state that had moved on by itself would be refused as stale.
                states.append(game.act(states[-1], bot.choose(states[-1])))
        return [(state.observation, state.actions) for state in states]

    speeds = [Options(30), Options(60), Options(240), Options(60, time_scale=20)]
    first, *others = map(history, speeds)
    assert [other == first for other in others] == [True] * 3


@pytest.mark.own_process
def test_a_receipt_of_the_first_release_is_replayed_and_nothing_runs(tmp_path):
    with closing(sqlite3.connect(tmp_path / "journal-1.sqlite3")) as journal:
        journal.executescript(lzma.decompress(JOURNAL_1.read_bytes()).decode())
        query = "SELECT intent ->> 'state_id' FROM receipts WHERE operation_id = 'op-1'"
        (state_id,) = journal.execute(query).fetchone()
    with client_of(tmp_path, BRISK) as game:
        after = game.act(state_id, "travel/node:0:1:monster", operation_id="op-1")
        assert (after.screen, after.observation.run.seed) == ("combat", "demo")
    assert (tmp_path / "logs/inputs.log").read_text() == ""
