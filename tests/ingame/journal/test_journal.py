"""The journal across restarts, and when its file or its disk is not as it should be."""

import resource
import sqlite3
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from game_mod.ingame.core.host import Action
from game_mod.ingame.core.ledger import ConflictError
from game_mod.ingame.core.operation import OperationKey, Reason, Stage, Submission
from game_mod.ingame.core.receipts import StorageError
from game_mod.ingame.journal import boots, files
from game_mod.ingame.journal.rows import SnapshotCodec
from game_mod.ingame.journal.store import Journal, open_journal
from game_mod.protocol.model import Observation
from game_mod.testing import Move, ScriptedHost
from tests.support.bench import LEASE, Bench
from tests.support.direct import Direct, problem
from tests.support.shared import RELEASED
from tests.support.simulated import launch
from tests.support.still import FIGHT, RUN, StillHost, running


@pytest.fixture
def boot(tmp_path):
    count = iter(range(10**6))

    @contextmanager
    def boot(address="here", *, killed=False):
        id = f"b{next(count)}"
        journal = open_journal(tmp_path, address, SnapshotCodec(str), id)
        yield Bench(ScriptedHost({"a": {"go": Move("a")}}), journal=journal, boot=id)
        if killed:
            journal._database.close()
            journal._watch = None
        journal.close()

    return boot


def play(bench, operation_id="op"):
    seen = bench.read()
    receipt = bench.finish(bench.submit("go", seen, operation_id))
    bench.ledger.save()
    assert receipt.stage is Stage.SETTLED
    return seen


def without_state_id(seen):
    return Submission(seen.generation, None, Action("go"), "go")


def test_a_finished_one_replays_an_interrupted_one_is_unknown_and_an_unseen_one_is_stale(boot):
    with boot(killed=True) as first:
        done, seen = play(first, "done"), first.read()
        first.submit("go", seen, "cut")
    with boot() as second:
        assert second.read().generation > seen.generation
        replayed = second.submit("go", done, "done").receipt
        assert (replayed.stage, vars(replayed.snapshot)) == (Stage.SETTLED, vars(seen))
        cut = second.submit("go", seen, "cut").receipt
        assert (cut.stage, cut.reason) == (Stage.UNKNOWN, Reason.INTERRUPTED)
        assert second.finish(second.submit("go", seen, "unseen")).reason is Reason.STALE
        with pytest.raises(ConflictError):
            second.submit("other", done, "done")
        # None of that was acting in this boot.
        assert second.ledger.find(LEASE, "done").receipt.stage is Stage.SETTLED
        assert second.host.inputs == []


def test_a_request_against_this_boot_supersedes_for_good_even_if_it_is_rejected(boot):
    with boot() as first:
        old = play(first)
    with boot() as second:
        seen = second.read()
        wrong = Submission(seen.generation, seen.state_id, None, "wrong", keep_if_invalid=False)
        assert second.finish(second.ledger.submit(LEASE, "op", wrong)).stage is Stage.REJECTED
        assert second.ledger.find(LEASE, "op") is None
    with boot() as third:
        assert third.ledger.find(LEASE, "op") is None
        assert third.submit("go", old).receipt.stage is Stage.SETTLED
        assert third.host.inputs == []


@pytest.mark.parametrize(("killed", "reason"), [(True, Reason.FORGOTTEN), (False, Reason.STALE)])
def test_a_system_that_went_down_with_the_game_may_have_lost_writes(
    boot, monkeypatch, killed, reason
):
    with boot(killed=killed) as first:
        seen = play(first)
    later = time.time() + 600
    monkeypatch.setattr(time, "time", lambda: later)
    with boot() as second:
        assert second.finish(second.submit("go", seen, "unseen")).reason is reason
        assert second.submit("go", seen).receipt.stage is Stage.SETTLED


def test_generations_are_reserved_ahead_and_old_boots_are_forgotten(boot, monkeypatch):
    monkeypatch.setattr(boots, "GENERATION_BLOCK", 4)
    monkeypatch.setattr(boots, "KEPT_BOOTS", 2)
    reached = []
    for _ in range(3):
        with boot(killed=True) as bench:
            reached += [play(bench, f"op-{number}").generation for number in range(6)]
    assert reached == sorted(set(reached))
    with boot() as last:
        intent = Submission(reached[0], None, Action("go"), "go")
        assert last.ledger.submit(LEASE, "op-0", intent).receipt.reason is Reason.FORGOTTEN


def test_retention_bounds_the_rows_and_what_is_forgotten_stays_unknown_after_a_restart(tmp_path):
    def open_bench(id):
        journal = Journal(files.open_database(tmp_path / "j"), SnapshotCodec(str), id, retention=10)
        return Bench(ScriptedHost({"a": {"go": Move("a")}}), journal=journal, boot=id)

    first = open_bench("one")
    seen = [play(first, f"op-{number}") for number in range(100)]
    first.journal.close()
    with closing(sqlite3.connect(tmp_path / "j")) as database:
        for table in ("receipts", "snapshots"):
            assert database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] in (10, 11)
    second = open_bench("two")
    states = [second.submit("go", one, f"op-{n}").receipt.stage for n, one in enumerate(seen)]
    assert states == [Stage.UNKNOWN] * 90 + [Stage.SETTLED] * 10


def test_refusals_are_bounded_and_push_out_nothing_that_ran(tmp_path):
    journal = Journal(files.open_database(tmp_path / "j"), SnapshotCodec(str), "one", retention=10)
    bench = Bench(ScriptedHost({"a": {"go": Move("a")}}), journal=journal, boot="one")
    first = play(bench, "ran")
    for number in range(99):
        bench.snapshots.outdate()  # so that each refusal has a state of its own
        bench.finish(bench.submit("fly", bench.read(), f"refused-{number}"))
    again = bench.submit("go", first, "ran").receipt
    assert (again.stage, again.before.state_id) == (Stage.SETTLED, first.state_id)
    for table in ("receipts", "snapshots"):
        assert journal._database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] <= 13


@pytest.mark.own_process
@pytest.mark.parametrize(
    ("ending", "harm"),
    [("", "delete"), ("", "overwrite"), ("-wal", "delete"), ("-wal", "empty"), ("-shm", "empty")],
)
def test_a_journal_that_is_harmed_under_a_running_game_stops_actions_and_nothing_else(
    tmp_path, ending, harm
):
    with launch(tmp_path) as game, Direct(game.url) as direct:
        menu = direct.decision()
        state = direct.act(menu, "start_run/SILENT", operation_id="start").json()["state"]
        file = tmp_path / f"journal-1.sqlite3{ending}"
        if harm == "delete":
            file.unlink()
        else:
            file.write_bytes(b"x" * file.stat().st_size if harm == "overwrite" else b"")
        assert direct.get("health")["status"] == "degraded"
        assert problem(direct.act(state, "save_quit")) == (503, "journal_unavailable", "no")
        assert direct.get("state") == state
    with launch(tmp_path) as game, Direct(game.url) as direct:
        retried = direct.act(menu, "start_run/SILENT", operation_id="start")
        assert problem(retried) == (503, "receipt_forgotten", "maybe")
        direct.step(direct.decision(), "start_run")


def test_two_games_have_a_journal_each_and_find_their_own_again(boot):
    with boot("port 1") as one, boot("port 2") as two:
        ones, twos = play(one), play(two)
        assert ones.generation != twos.generation
    with boot("port 2") as two:
        assert two.ledger.find(LEASE, "op").receipt.submission.state_id == twos.state_id
        assert two.submit("go", ones, "other").receipt.reason is Reason.FORGOTTEN


DAMAGE = {
    "no database": lambda data: b"hello" * 1000,
    "empty": lambda data: b"",
    "cut off": lambda data: data[:5000],
    "a page overwritten": lambda data: data[:8192] + b"\xff" * 4096 + data[12288:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_journal_is_set_aside_and_nothing_runs_again(boot, tmp_path, damage, caplog):
    with boot() as first:
        seen = play(first)
    file = tmp_path / "journal-1.sqlite3"
    file.write_bytes(damaged := DAMAGE[damage](file.read_bytes()))
    with boot() as second:
        retry = second.ledger.submit(LEASE, "op", without_state_id(seen))
        assert retry.receipt.reason is Reason.FORGOTTEN
        play(second)
    (aside,) = tmp_path.glob("journal-1.damaged-*.sqlite3")
    assert aside.read_bytes() == damaged
    assert aside.name in caplog.text


def test_a_journal_from_a_newer_release_is_refused_untouched(boot, tmp_path):
    with boot() as first:
        play(first)
    with closing(sqlite3.connect(tmp_path / "journal-1.sqlite3")) as database:
        database.execute(f"PRAGMA user_version = {files.VERSION + 1}")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with boot() as second, pytest.raises(StorageError, match=r"^journal_too_new"):
        second.submit("go", second.read())
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@contextmanager
def no_room(mod):
    """The system itself refuses to let the file grow."""
    (log,) = mod._settings.home.glob("*-wal")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (log.stat().st_size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only(mod):
    """By SQLite's switch, since permissions do not stop root."""
    mod.journal._database.execute("PRAGMA query_only = 1")
    yield
    mod.journal._database.execute("PRAGMA query_only = 0")


def assert_reads_go_on_and_actions_do_not(direct):
    assert problem(direct.act(direct.decision(), "end_turn")) == (503, "journal_unavailable", "no")
    health = direct.get("health")
    assert (health["status"], health["reasons"][0][:19]) == ("degraded", "journal_unavailable")


@pytest.mark.parametrize("trouble", [no_room, read_only])
def test_a_disk_in_trouble_refuses_actions_until_it_is_over(trouble, capsys):
    with running(StillHost(FIGHT, RUN, (Action("end_turn"),))) as mod, Direct(mod.url) as direct:
        with capsys.disabled(), trouble(mod):
            assert_reads_go_on_and_actions_do_not(direct)
        # This host throws at whatever reaches it.
        assert problem(direct.act(direct.decision(), "end_turn"))[1] == "host_action_exception"
        assert direct.get("health")["status"] == "ready"


def test_so_does_a_folder_that_cannot_be_made():
    host = StillHost(FIGHT, RUN, (Action("end_turn"),))
    with running(host, state_dir=Path(__file__, "state")) as mod, Direct(mod.url) as direct:
        assert_reads_go_on_and_actions_do_not(direct)
        assert problem(direct.call("GET", "operations/a"))[:2] == (503, "journal_unavailable")


def test_an_outcome_that_cannot_be_stored_is_still_told_and_is_stored_later(boot):
    with boot(killed=True) as first:
        seen = first.read()
        operation = first.submit("go", seen)
        with read_only(first):
            first.finish(operation)
            first.ledger.save()
            assert first.submit("go", seen).receipt.stage is Stage.SETTLED
        first.ledger.save()
    with boot() as second:
        assert second.submit("go", seen).receipt.stage is Stage.SETTLED


def test_a_journal_of_format_1_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "journal-1.sqlite3")) as database:
        database.executescript((RELEASED / "journal-1.sql").read_text())
    with closing(open_journal(tmp_path, "here", SnapshotCodec(Observation), "now")) as journal:
        receipt = journal.find(OperationKey("", "", "travel"))
    assert (receipt.stage, receipt.before.observation.screen.type) == (Stage.SETTLED, "map")
    assert receipt.snapshot.observation.fight.enemies[0].name == "Cellar Newt"
