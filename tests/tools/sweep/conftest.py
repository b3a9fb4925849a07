import pytest

from tests.support.sweeping import Sweeps


@pytest.fixture
def sweeps(tmp_path):
    return Sweeps(tmp_path)
