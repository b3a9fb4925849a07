import pytest

from tests.support.direct import Direct
from tests.support.simulated import launch


@pytest.fixture
def game(tmp_path):
    with launch(tmp_path) as game:
        yield game


@pytest.fixture
def direct(game):
    with Direct(game.url) as direct:
        yield direct
