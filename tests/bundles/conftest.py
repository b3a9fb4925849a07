import subprocess
from types import SimpleNamespace

import pytest

from game_mod.tools.building.platforms import PLATFORMS
from game_mod.tools.shipping.carried import zip_name
from tests.support.shared import ROOT


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """What `make release` writes. Its bundles go through the cache, so each is built only once."""
    folder = tmp_path_factory.mktemp("release")
    # Without --old-file, make might replace the virtual environment that these tests run in.
    subprocess.run(["make", "--old-file=setup", "release", f"DIST={folder}"], cwd=ROOT, check=True)
    (wheel,) = folder.glob("*.whl")
    bundles = {platform: folder / zip_name(platform) for platform in PLATFORMS.values()}
    return SimpleNamespace(wheel=wheel, bundles=bundles, item=folder / "workshop/content")
