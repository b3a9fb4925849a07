import pytest

from tests.support.simulated import launch


@pytest.fixture
def game(tmp_path):
    with launch(tmp_path) as game:
        yield game
