"""The package as a user installs it: outside the checkout, without extras, and with no compiler."""

import subprocess
import sys
from shutil import rmtree, which

import pytest

from game_mod.tools.building.cache import cache_folder
from game_mod.tools.building.platforms import LINUX, MOD_ID
from game_mod.tools.building.toolchain import find_dotnet
from game_mod.tools.shipping import checksums
from tests.bundles.bare import BareMachine
from tests.bundles.contents import check_contents
from tests.bundles.steam import lay_out_game, play_the_demos_run, playing, succeed
from tests.support.machine import add_library, consent, make_clone, make_game_folder
from tests.support.shared import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet"]


def install_package(package, venv):
    """Install it into a new virtual environment, and return the folder of its programs."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    subprocess.run([*PIP, "--python", venv / "bin/python", "install", package], check=True)
    return venv / "bin"


@pytest.mark.usefixtures("release")  # What a release leaves behind must not get into these.
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_demo_bundle_and_install_run(source, tmp_path, monkeypatch):
    if source == "wheel":
        subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
        (package,) = tmp_path.glob("*.whl")
        # An empty cache and an empty PATH, so that it has to fetch every tool.
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    else:
        # Of the files as they are, committed or not.
        repository, author = (
            tmp_path / "source.git",
            ["-c", "user.name=test", "-c", "user.email=test"],
        )
        git = ["git", *author, f"--git-dir={repository}", f"--work-tree={ROOT}"]
        for step in (
            ["init", "--quiet"],
            ["add", "--all"],
            ["commit", "--quiet", "--message=Test"],
        ):
            subprocess.run([*git, *step], cwd=ROOT, check=True)
        package = f"git+{repository.as_uri()}"
    programs = install_package(package, tmp_path / "venv")
    assert list((tmp_path / "venv").glob(f"**/{MOD_ID}-*.zip")) == []
    monkeypatch.setenv("PATH", str(programs))
    here = {"cwd": tmp_path, "program": programs / "game-mod"}

    assert "Victory" in succeed("demo", **here)
    assert succeed("skill", **here).startswith("---\nname: ")
    refused = subprocess.run([here["program"], "mcp"], capture_output=True, text=True, cwd=tmp_path)
    assert refused.stderr.startswith("extra_missing: ")
    succeed("bundle", "--platform", "linux-64", **here)
    check_contents(*(tmp_path / "dist").iterdir())
    game = make_game_folder(tmp_path, LINUX)
    succeed("install", "--game-dir", game, **here)
    assert (game / "mods" / MOD_ID / LINUX.library).is_file()


def test_from_the_releases_wheel_a_bare_machine_installs_a_mod_that_plays(release, user, tmp_path):
    programs = install_package(release.wheel, tmp_path / "venv")
    add_library(user / ".local/share/Steam", tmp_path / "library")
    game, user_data = lay_out_game(tmp_path / "library", LINUX), user / ".local/share/SlayTheSpire2"
    bare = BareMachine(tmp_path, [cache_folder()])
    bare.check_what_it_lacks([programs / "python"], cache_folder(), find_dotnet(), which("cc"))

    def run(*arguments):
        return bare.run([programs / "game-mod", *arguments])

    assert run("install").returncode == 0
    consent(user_data)
    log = user_data / "logs/godot.log"
    with playing(game, [game / "SlayTheSpire2"], user_data, log, {}) as client:
        play_the_demos_run(client)
    doctor = run("doctor")
    assert (doctor.returncode, "carries a sound one for linux-64" in doctor.stdout) == (0, True)
    for platform, made in release.bundles.items():
        check_contents(made)
        assert run("bundle", "--platform", platform.name).returncode == 0
        assert (tmp_path / "dist" / made.name).read_bytes() == made.read_bytes()

    assert run("uninstall").returncode == 0
    assert run("install", "--editable", make_clone(tmp_path / "clone")).returncode == 0

    (carried,) = (tmp_path / "venv").glob(f"lib/**/{release.bundles[LINUX].name}")
    carried.write_bytes(carried.read_bytes()[:-1])
    assert run("install").stderr.startswith("bad_bundle: this package's own bundle")
    # Without its bundles the package has to build, which this machine cannot do.
    rmtree(carried.parent)
    assert run("install").stderr.startswith("cache_unusable")
    assert checksums.find_wrong(game / "mods" / MOD_ID) == []
