import os
import resource
import stat
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from game_mod import ToolError
from game_mod.client import checkpoints
from game_mod.home.user_files import write_text
from game_mod.recording import file as recordings

TESTS = Path(__file__).parents[1]
RECORDING = recordings.read(TESTS / "released/recording-2.jsonl")
CHECKPOINT = checkpoints.read(TESTS / "checkpoint-1.json")


@contextmanager
def a_disk_with_room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("write", "read", "kept"),
    [
        (recordings.save, recordings.read, RECORDING),
        (checkpoints.write, checkpoints.read, CHECKPOINT),
    ],
)
def test_a_full_disk_leaves_no_file_and_the_next_try_works(tmp_path, write, read, kept):
    with pytest.raises(ToolError, match=r"cannot_write.*too large"), a_disk_with_room_for(100):
        write(kept, tmp_path / "kept")
    assert not list(tmp_path.iterdir())
    write(kept, tmp_path / "kept")
    assert read(tmp_path / "kept") == kept


def test_a_file_is_replaced_only_with_leave_and_only_by_a_whole_one(tmp_path, monkeypatch):
    (file := tmp_path / "mine").write_text("old")
    with pytest.raises(ToolError, match=r"File exists. Name a new file"):
        write_text(file, "new")
    with pytest.raises(ToolError), a_disk_with_room_for(1):
        write_text(file, "new", replace=True)
    monkeypatch.setattr(os, "fsync", mock.Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        write_text(file, "new", replace=True)
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "old")


def test_a_file_that_appears_meanwhile_is_kept(tmp_path, monkeypatch):
    file = tmp_path / "mine"
    monkeypatch.setattr(os, "fsync", lambda _: file.write_text("theirs"))
    with pytest.raises(ToolError):
        write_text(file, "new")
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "theirs")


def test_a_link_stays_a_link_and_a_private_file_private(tmp_path):
    (file := tmp_path / "mine").touch(0o600)
    (link := tmp_path / "link").symlink_to(file)
    write_text(link, "new", replace=True)
    assert link.is_symlink()
    assert (file.read_text(), stat.S_IMODE(file.stat().st_mode)) == ("new", 0o600)


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(pipe, "new")
        assert (reader.read(), pipe.is_fifo()) == ("new", True)
