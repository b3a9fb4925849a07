import os

import pytest

from tests.support.servers import GAME_MOD
from tests.support.simulated import launch


@pytest.fixture(autouse=True)
def _a_users_shell(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("GAME_MOD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", f"{GAME_MOD.parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def running(tmp_path):
    """A game that an example finds by itself."""
    with launch(tmp_path) as game:
        yield game
