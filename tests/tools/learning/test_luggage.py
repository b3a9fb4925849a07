"""A bot's own files reach a node that lacks them, and are the same parts there."""

import os
import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest

from game_mod.protocol.errors import ToolError
from game_mod.tools.learning.bots.naming import find_bot
from game_mod.tools.learning.evaluation import luggage
from game_mod.tools.learning.evaluation.luggage import Luggage, require_arrival
from game_mod.tools.learning.evaluation.node_player import NodePlayer
from game_mod.tools.learning.evaluation.parts import ABSENT
from game_mod.tools.learning.evaluation.results import Rules, Trial
from game_mod.tools.learning.own_game import Setup
from tests.support.evaluation import PROJECT, write_project


@pytest.fixture
def project(tmp_path, monkeypatch):
    write_project(tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def names_in(packed, project):
    return {file.relative_to(project).as_posix() for file in packed.files}


def test_what_the_bot_names_travels_and_nothing_else(project, monkeypatch):
    bots = [find_bot("mybot.main:Bot,prompt=prompt.txt")]
    assert names_in(Luggage.of(bots), project) == PROJECT.keys() - {
        *("diary.txt", "unused.py", ".env", "mybot/api_key.txt")
    }
    (project / "weights.bin").write_bytes(bytes(5000))
    monkeypatch.setattr(luggage, "MOST_BYTES", 5000)
    assert {"weights.bin", "prompt.txt"} & names_in(Luggage.of(bots), project) == {"prompt.txt"}


def test_a_shared_drive_is_told_from_an_outdated_copy(project):
    packed = Luggage.of([find_bot("mybot.main:Bot")])
    (prompt := project / "prompt.txt").write_text("Lose.")
    for seconds, is_shared in ((5, True), (-5, False)):
        os.utime(prompt, (0, packed.packed_at + seconds))
        assert packed.is_here() == is_shared


def test_a_node_without_the_files_plays_the_same_bot(project, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("on every node")
    with (project / "helpers.py").open("a") as file:
        file.write(f"\nopen({str(outside)!r}).close()")
    names = [f"mybot.main:Bot,prompt={project}/prompt.txt", "mybot/main.py:Bot,prompt=prompt.txt"]
    packed = Luggage.of(bots := list(map(find_bot, names)))
    # Such a file is too large to travel, and has been put on each node.
    del packed.files[project / "weights.bin"]

    def play():
        with closing(NodePlayer(Rules(Setup(sim=True, fps=0), bots, 60, 3), packed)) as player:
            loaded = player.prepare().parts
            runs = [player.play(Trial(bot.name, "1")) for bot in bots]
        return loaded, [(one.result.error, one.result.digest, one.log, one.makers) for one in runs]

    on_the_head = play()
    for name in PROJECT.keys() - {"weights.bin"}:
        (project / name).unlink()
    shutil.rmtree(project / "mybot")
    assert play() == on_the_head
    loaded, ((error, _, log, _), _) = on_the_head
    assert error.startswith("too_many_decisions")
    assert log.startswith("Win. Be bold. 3 rules heavy")
    assert {"file ../helpers.py", "file ../../outside.txt"} < loaded[bots[0].name].keys()
    assert Path("weights.bin").exists()


def test_a_file_that_has_not_reached_a_node_is_no_failure_of_the_bot(project):
    bot, now = find_bot("mybot.main:Bot"), time.time() + 1
    require_arrival({"file ../optional.txt": ABSENT}, bot, now)
    with pytest.raises(ToolError, match=r"file_not_on_node: .*diary\.txt"):
        require_arrival({"file ../diary.txt": ABSENT}, bot, now)
