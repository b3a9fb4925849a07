"""The command while it loads, and when its output cannot be written."""

import lzma
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import game_mod
from tests.support.servers import GAME_MOD
from tests.support.shared import RELEASED

INTERRUPTED_AT = """
import signal, sys

def interrupt(event, arguments):
    if event == "import" and arguments[0] == sys.argv[1]:
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise RuntimeError("as some libraries do") from None

sys.addaudithook(interrupt)
from game_mod.tools.cli import main
sys.exit(main(["--version"]))
"""


@pytest.mark.parametrize("module", ["argparse", "pydantic", "httpx2"])
def test_ctrl_c_while_the_command_loads_ends_it_quietly(module):
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_AT, module], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")


def test_output_to_a_full_disk_is_an_error_with_a_code(tmp_path):
    with closing(sqlite3.connect(tmp_path / "journal-1.sqlite3")) as journal:
        dump = (RELEASED / "journal-1-of-a-run.sql.xz").read_bytes()
        journal.executescript(lzma.decompress(dump).decode())
    command = [GAME_MOD, "export", "--state-dir", tmp_path]
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert done.stderr.startswith("cannot_write")


def test_the_package_lists_its_public_names():
    listed = [name for name in dir(game_mod) if not name.startswith("__")]
    assert listed == sorted(game_mod.__all__)
