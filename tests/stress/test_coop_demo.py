"""`game-mod demo --players`, as a user runs it."""

import re
import subprocess

import pytest

from tests.stress import size
from tests.support.servers import GAME_MOD


@pytest.mark.sized
def test_the_demo_plays_a_co_op_run_to_its_end():
    for players, profile in size([(2, "fresh")], [(2, "fresh"), (2, "unlocked"), (4, "unlocked")]):
        command = [GAME_MOD, "demo", f"--players={players}", f"--profile={profile}"]
        output = subprocess.check_output(command, text=True)
        _, *floors, last = output.splitlines()
        assert [line.count("/") for line in floors] == [players] * len(floors)
        ending = rf"(Victory|Defeat) on floor {len(floors)}, after \d+ decisions\."
        assert re.fullmatch(ending, last)
    assert subprocess.run([GAME_MOD, "demo", "--players=5"], capture_output=True).returncode == 2
