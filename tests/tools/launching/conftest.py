import shutil

import pytest

from game_mod.tools.launching.installation import install_simulated
from tests.support.machine import add_library
from tests.tools.launching.other_mods import build_unruly


@pytest.fixture
def installed(user, tmp_path, monkeypatch):
    """The folder of a game that Steam has installed, with the mod in it."""
    add_library(user / ".local/share/Steam", library := tmp_path / "Jeux vidéo")
    game = install_simulated(library / "steamapps/common/Slay the Spire 2")
    monkeypatch.setenv("DOTNET_ROOT", game.environment["DOTNET_ROOT"])
    return game.folder


@pytest.fixture(scope="session")
def _unruly_mod(tmp_path_factory):
    return build_unruly(tmp_path_factory.mktemp("unruly"))


@pytest.fixture
def with_unruly(_unruly_mod, installed):
    """The installed game's folder, with the mod "unruly" beside ours."""
    shutil.copytree(_unruly_mod, installed / "mods/unruly")
    return installed
