"""The Windows bundle under Wine, laid out as Proton has it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from game_mod.bundling import checksums
from game_mod.bundling.build import compile_c
from game_mod.bundling.platforms import MOD_ID, WINDOWS
from tests.shipping.contents import check_contents
from tests.shipping.steam import command, lay_out_game, play_the_demos_run, playing, succeed
from tests.support.machine import add_library, consent

WINE = shutil.which("wine")


@pytest.fixture
def library(user, tmp_path):
    library = tmp_path / "Jeux vidéo 游戏"
    add_library(user / ".local/share/Steam", library)
    return library


@pytest.fixture
def wine(library):
    """The environment for a prefix of the test's own."""
    assert WINE, "Install Wine."
    prefix = library / "steamapps/compatdata/2868840/pfx"
    prefix.mkdir(parents=True)
    environment = {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mshtml=",
        "USER": "steamuser",
        "LANG": "C.UTF-8",
    }
    setting_up = os.environ | environment | {"WINEDLLOVERRIDES": "mscoree,mshtml="}
    subprocess.run([WINE, "winecfg", "-v", "win10"], env=setting_up, check=True)
    if not (stand_in := prefix / "drive_c/windows/system32/bcryptprimitives.dll").exists():
        source = Path(__file__).with_name("process_prng.c")
        compile_c(stand_in, "-shared", source, "-ladvapi32", target=WINDOWS)
    yield environment
    subprocess.run(["wineserver", "--kill"], env=os.environ | environment)


def test_installed_through_steam_it_plays_a_run_and_is_found_from_linux(library, wine, tmp_path):
    succeed("bundle", "--platform", "win-64", cwd=tmp_path)
    (bundle,) = (tmp_path / "dist").iterdir()
    names = check_contents(bundle)
    assert len({name.lower() for name in names}) == len(names)

    game = lay_out_game(library, WINDOWS)
    assert "win-64" in succeed("install")
    installed = checksums.files_in(game / "mods" / MOD_ID)
    profile = Path(wine["WINEPREFIX"], "drive_c/users/steamuser")
    consent(profile / "AppData/Roaming/SlayTheSpire2")
    user_data = r"C:\users\steamuser\AppData\Roaming\SlayTheSpire2"
    # Wine's own script needs the system's programs; what runs in it sees Windows' PATH alone.
    start = ["/usr/bin/env", "PATH=/usr/bin:/bin", WINE, game / "SlayTheSpire2.exe"]
    with playing(game, start, user_data, wine) as client:
        play_the_demos_run(client)
        assert "answers" in succeed("doctor")
        assert command("uninstall").stderr.startswith("game_running")
    assert (profile / "AppData/Local/sts2-game-mod").stat().st_mode & 0o777 == 0o700
    assert checksums.files_in(game / "mods" / MOD_ID) == installed
