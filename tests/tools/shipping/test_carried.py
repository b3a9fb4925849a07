"""The bundles in a release's wheel, with small bundles of the test's own."""

import shutil
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from game_mod.tools.building.platforms import LINUX, MOD_ID, WINDOWS
from game_mod.tools.cli import main
from game_mod.tools.launching.game_folder import GameFolder
from game_mod.tools.shipping import bundle, carried, checksums
from game_mod.tools.shipping.doctor import examine
from game_mod.tools.shipping.installer import install
from game_mod.tools.shipping.release import build_wheel
from tests.support.machine import make_bundle, make_game_folder
from tests.support.shared import ROOT

IN_THE_WHEEL = carried.FOLDER.relative_to(ROOT)


@pytest.fixture
def project(tmp_path):
    """This project's packaging without its code, and with a stale bundle in the source tree."""
    project = tmp_path / "project"
    for folder in ("abi", "host_shim", "skills", IN_THE_WHEEL):
        (project / folder).mkdir(parents=True)
    for name in ("pyproject.toml", "README.md", "LICENSE", "game_mod/__init__.py"):
        shutil.copy(ROOT / name, project / name)
    for name in (carried.zip_name(LINUX), "older.zip"):
        (project / IN_THE_WHEEL / name).write_text("stale")
    return project


@pytest.fixture
def game(user, project, tmp_path, monkeypatch):
    """A game, on a machine that has a release's wheel installed."""
    bundles = [
        make_bundle(tmp_path, {"b": one.name}, one).rename(tmp_path / carried.zip_name(one))
        for one in (LINUX, WINDOWS)
    ]
    shutil.unpack_archive(build_wheel(project, bundles, tmp_path), tmp_path / "site", "zip")
    monkeypatch.setattr(carried, "FOLDER", tmp_path / "site" / IN_THE_WHEEL)
    monkeypatch.setattr(bundle, "build_bundle", lambda _: pytest.fail("it began to build"))
    monkeypatch.chdir(tmp_path)
    return GameFolder(make_game_folder(user, LINUX), LINUX)


def doctors_verdicts(game):
    return [one.verdict for one in examine(game) if one.check == "bundle"]


def test_an_ordinary_wheel_takes_no_bundle_from_the_source_tree(project, tmp_path):
    (wheel,) = WheelBuilder(str(project)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        ours = [name for name in archive.namelist() if name.startswith("game_mod/")]
    assert ours == ["game_mod/__init__.py", "game_mod/tools/building/source/LICENSE"]


@pytest.mark.usefixtures("game")
@pytest.mark.parametrize("platform", [LINUX, WINDOWS])
def test_install_takes_the_carried_bundle_of_the_games_platform(tmp_path, platform):
    folder = make_game_folder(tmp_path, platform)
    assert main(["install", "--game-dir", str(folder)]) == 0
    assert (folder / "mods" / MOD_ID / "b").read_text() == platform.name
    assert not (carried.FOLDER / "older.zip").exists()


def test_doctor_notes_an_installed_mod_that_is_not_the_carried_one(game, tmp_path):
    assert doctors_verdicts(game) == ["ok"]
    install(game, make_bundle(tmp_path, {"b": "older"}))
    assert doctors_verdicts(game) == ["note"]
    main(["install", "--game-dir", str(game.path)])
    assert doctors_verdicts(game) == ["ok"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(file.read_bytes()[:-1]),
        lambda file: file.unlink(),
        lambda file: make_bundle(file.parent, {"b": "sound, but of another build"}).replace(file),
        lambda file: file.with_name(checksums.FILE).unlink(),
    ],
)
def test_a_damaged_carried_bundle_is_refused_and_changes_nothing(game, tmp_path, capsys, damage):
    install(game, make_bundle(tmp_path, {"b": "older"}))
    damage(carried.FOLDER / carried.zip_name(LINUX))
    for command in (["install", "--game-dir", str(game.path)], ["bundle"]):
        assert main(command) == 1
        said = capsys.readouterr().err
        assert said.startswith("bad_bundle: this package's own bundle")
        assert "--force-reinstall" in said
    assert ((game.mod / "b").read_text(), (tmp_path / "dist").exists()) == ("older", False)
    assert doctors_verdicts(game) == ["FAIL"]
