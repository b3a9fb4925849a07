import os
import signal

import pytest
from hypothesis import settings

pytest.register_assert_rewrite(
    "tests.support", "tests.bundles.bare", "tests.bundles.steam", "tests.stress.machine"
)
pytest_plugins = ["tests.kinds", "tests.support.clr", "tests.support.kept", "tests.support.machine"]

from tests.support.direct import Direct  # noqa: E402 - after its asserts are set to be rewritten
from tests.support.kept import borrow  # noqa: E402

# The same examples on every run, and no limit on time: a slow machine is no failure.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The developer's own settings must not reach the games that the tests start.
for name in [name for name in os.environ if name.startswith(("STS2_", "GAME_MOD_"))]:
    del os.environ[name]

# A shell ignores SIGINT in a background job, which the commands that tests interrupt would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _private_home(tmp_path_factory):
    os.environ["GAME_MOD_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture
def game(tmp_path):
    """A new simulated game with a new mod in it, in a kept .NET process."""
    with borrow(tmp_path) as game:
        yield game


@pytest.fixture
def direct(game):
    with Direct(game.url) as direct:
        yield direct
