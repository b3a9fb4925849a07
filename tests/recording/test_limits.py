"""Files that are small and would cost much, and runs that a journal or a recording cannot hold."""

import base64
import json
import lzma
import sqlite3
import struct
import tracemalloc
import zlib
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

import game_mod
from game_mod import ToolError
from game_mod.client import checkpoints
from game_mod.ingame.journal import files
from game_mod.ingame.journal.store import RETENTION
from game_mod.recording import file, states
from game_mod.recording.export import doubts_about, find_run
from game_mod.tools import cli
from tests.support.branching import forged, packed
from tests.support.shared import RELEASED

RECORDING = file.read(RELEASED / "recording-2.jsonl")
POINT = checkpoints.read(RELEASED.parent / "checkpoint-1.json")


def xz(data):
    return lzma.compress(data, preset=0)


def with_a_dictionary_of_4_gb(stream):
    header = bytearray(stream[12:20])
    header[4] = 40
    return stream[:12] + header + struct.pack("<I", zlib.crc32(header)) + stream[24:]


def unpack(stream, decisions):
    encoded = file.PackedStates(states=base64.b64encode(stream).decode())
    recording = file.Recording(RECORDING.header, RECORDING.decisions[:decisions], encoded)
    return states.unpack(recording)


@pytest.mark.parametrize(
    ("stream", "why"),
    [
        (lambda: with_a_dictionary_of_4_gb(xz(b"null\n" * 8)), "need more than 83886080 bytes"),
        (lambda: xz(b'{"actions":[' + b"{}," * 20_000 + b"{}]}\n"), "too large, at decision 1"),
        (lambda: xz(b'{"actions":[' + b"0," * 200_000 + b"0]}\n"), "too large, at decision 1"),
        (lambda: xz(b" " * 2**23), "too large, at decision 1"),
        (lambda: xz((b"null" + b" " * 3 * 2**20 + b"\n") * 8), "unpack to more than 18874368"),
        (lambda: xz(b"\n" * 2**20), "outnumber"),
        (lambda: xz(b"null\n" * 8)[:-4], "damaged"),
    ],
)
def test_costly_states_are_refused_before_the_first_is_parsed(stream, why):
    with pytest.raises(ToolError, match=f"^invalid_recording.*{why}"):
        next(unpack(stream(), 8))


def test_states_that_were_packed_again_with_the_highest_preset_open():
    stream = lzma.compress(
        b"null\n" * 2, filters=[{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": 2**26}]
    )
    assert list(unpack(stream, 2)) == [None, None]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("\n" * 100_001, "more than 100000 lines"),
        (json.dumps({"acts": [0] * 20_002}), "line 1 has more than 20000 values"),
    ],
    ids=["lines", "values"],
)
def test_a_recording_with_too_many_parts_is_refused(tmp_path, text, why):
    (tmp_path / "run").write_text(text)
    with pytest.raises(ToolError, match=f"^invalid_recording.*{why}"):
        file.read(tmp_path / "run")


def test_the_saves_of_a_recording_have_one_limit_together(tmp_path, monkeypatch):
    monkeypatch.setattr(file, "MOST_UNPACKED_BYTES", 2**21)
    point = checkpoints.read(forged(POINT, save=packed(b" " * 2**20)))
    restore = {"action": "restore", "checkpoint": point}
    decisions = [one.model_copy(update=restore) for one in RECORDING.decisions[:3]]
    file.save(RECORDING._replace(decisions=decisions), tmp_path / "run")
    with pytest.raises(ToolError, match="saves that unpack to more than"):
        file.read(tmp_path / "run")


@pytest.mark.parametrize("key", ["ids", "actions"])
def test_a_checkpoint_is_refused_at_its_first_faulty_item(key):
    faulty = POINT.model_dump() | {key: [{}] * 100_000}
    tracemalloc.start()
    try:
        with pytest.raises(game_mod.RefusedError, match=f"^invalid_checkpoint.*{key}.0"):
            checkpoints.read(faulty)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


@pytest.fixture
def journal(tmp_path):
    with closing(sqlite3.connect(tmp_path / "journal-1.sqlite3", isolation_level=None)) as opened:
        dump = (RELEASED / "journal-1-of-a-run.sql.xz").read_bytes()
        opened.executescript(lzma.decompress(dump).decode())
        yield opened


@pytest.mark.parametrize("limit", [(file, "MOST_BYTES"), (states, "MOST_UNPACKED_BYTES")])
def test_no_recording_is_written_that_could_not_be_read(journal, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(*limit, 1000)
    with pytest.raises(ToolError, match=r"^recording_too_large"):
        file.save(find_run([tmp_path], 1, with_states=True), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_run_whose_start_is_forgotten_is_not_passed_over_for_an_older_one(journal, tmp_path):
    with closing(sqlite3.connect(tmp_path / "journal-2.sqlite3")) as older:
        journal.backup(older)
    whole = find_run([tmp_path], 1)
    last_start = "SELECT max(number) FROM receipts WHERE intent LIKE '%start_run%'"
    journal.execute(f"DELETE FROM receipts WHERE number <= ({last_start})")
    journal.execute("UPDATE receipts SET number = number + ?", (RETENTION,))
    with pytest.raises(ToolError, match=r"^no_such_run.*this run began before them"):
        find_run([tmp_path], 1)
    assert find_run([tmp_path], 2) == whole


def test_an_export_says_so_if_a_later_run_was_a_persons(journal, tmp_path):
    whole = find_run([tmp_path], 1)
    assert not list(doubts_about(whole))
    last = "SELECT generation, content FROM snapshots ORDER BY 1 LIMIT 1 OFFSET 9"
    _, content = journal.execute(last).fetchone()
    theirs = zlib.compress(zlib.decompress(content).replace(b'"demo"', b'"THEIRS"'))
    journal.execute("INSERT INTO snapshots VALUES (999999, ?)", (theirs,))
    columns = "instance, session, boot, operation_id, seen, generation, state, intent"
    journal.execute(
        f"INSERT INTO receipts ({columns}, before, after) SELECT {columns}, 999999, 999999 "
        "FROM receipts WHERE intent LIKE '%end_turn%' LIMIT 1"
    )
    recording = find_run([tmp_path], 1)
    assert recording.decisions == whole.decisions
    assert [one.partition(":")[0] for one in doubts_about(recording)] == ["not_the_newest"]


def test_broken_settings_do_not_make_an_export_look_elsewhere(
    journal, tmp_path, capsys, monkeypatch
):
    (tmp_path / "settings.toml").write_text('state_dir = "elsewhere')
    monkeypatch.setenv("GAME_MOD_HOME", str(tmp_path))
    monkeypatch.setattr(cli, "_prepare_process", lambda: None)
    assert cli.main(["export"]) == 1
    assert "settings.toml" in capsys.readouterr().err


def test_a_run_that_cannot_be_exported_does_not_hide_earlier_ones(journal, tmp_path):
    whole = find_run([tmp_path], 1)
    columns = "instance, session, boot, operation_id, generation, state, after"
    journal.execute(
        f"INSERT INTO receipts ({columns}, seen, intent) SELECT {columns}, seen + 1000000, "
        """replace(intent, '"demo"', '7') FROM receipts"""
    )
    with pytest.raises(ToolError, match="not one that this version can export"):
        find_run([tmp_path], 1)
    runs = journal.execute("SELECT count(*) FROM receipts WHERE intent LIKE '%start_run%'")
    assert find_run([tmp_path], runs.fetchone()[0] // 2 + 1) == whole


def test_a_journal_opens_on_a_path_that_names_a_server(journal, tmp_path):
    class Shared(PureWindowsPath):
        """To Windows, //tmp/x is a share of the server tmp. Here it is /tmp/x."""

        def absolute(self):
            return self

    shared = Shared(f"/{tmp_path}/journal-1.sqlite3")
    assert shared.drive.startswith("\\\\")
    with closing(files.open_to_read(shared)) as opened:
        assert opened.execute("SELECT count(*) FROM receipts").fetchone() > (0,)


def test_python_is_told_when_only_summaries_can_be_compared(tmp_path, capsys, monkeypatch):
    def changed(name, projection, **fields):
        header = RECORDING.header.model_copy(update={"projection": projection, "decisions": 2})
        decisions = [one.model_copy(update=fields) for one in RECORDING.decisions[:2]]
        file.save(file.Recording(header, decisions), tmp_path / name)
        return tmp_path / name

    unknown, blank = changed("a", 99, digest="0" * 32), changed("b", 1, digest=None, summary={})
    with game_mod.simulate() as game:
        for path in (unknown, blank):
            with pytest.raises(ToolError, match=r"^only_summaries.*allow_summaries"):
                game.replay(path)
        assert game.replay(unknown, allow_summaries=True).observation.run
        game.abandon_run()
        with pytest.warns(match=r"^only_summaries"):
            assert game.replay(RELEASED / "recording-1.jsonl", until=3).observation.run
        game.abandon_run()
        monkeypatch.setattr(cli, "_prepare_process", lambda: None)
        monkeypatch.setenv("GAME_MOD_TOKEN", game.token)
        assert cli.main(["replay", str(blank), "--game", game.url]) == 0
    assert "For 2 of them the recording has no state to compare." in capsys.readouterr().out
