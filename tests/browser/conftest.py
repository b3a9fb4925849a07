import pytest

import game_mod
from game_mod.tools.viewer.recordings import Shelf
from game_mod.tools.viewer.server import serving
from tests.browser.chromium import chromium

QUITTER = """
from game_mod.tools.learning.bots import greedy

def choose(state):
    run = state.observation.run
    return None if run.floor == 3 else greedy.choose(state)
"""


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def evaluation(tmp_path_factory):
    """On seed 11, `greedy` falls from 57 to 21 health on floor 32, and dies on floor 40."""
    folder = tmp_path_factory.mktemp("evaluation")
    (folder / "quitter.py").write_text(QUITTER)
    bots = {"greedy": "greedy", "random": "random", "quitter": f"{folder}/quitter.py:choose"}
    options = {"sim": True, "campaign": "full", "games": 2, "quiet": True}
    return game_mod.evaluate(bots, seeds=["2", "11", "12"], output=folder / "results", **options)


@pytest.fixture(scope="session")
def evaluated(evaluation):
    """The address of a viewer that serves the evaluation's recordings."""
    with serving(Shelf(evaluation.folder / "recordings"), 0) as url:
        yield url


@pytest.fixture(scope="session")
def greedy_11(evaluation):
    return game_mod.read_recording(evaluation.folder / "recordings/greedy-11.jsonl")


@pytest.fixture
def viewer(tmp_path):
    """The address of a viewer that serves the test's own folder."""
    with serving(Shelf(tmp_path), 0) as url:
        yield url
