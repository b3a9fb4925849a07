"""What a user names can be a link or on another drive, and what they own is never lost."""

import errno
import os
import shutil
from pathlib import Path

import pytest

import game_mod
from game_mod.home.tokens import kept_token
from game_mod.protocol.errors import ToolError
from game_mod.tools.building.platforms import LINUX, MOD_ID, WINDOWS
from game_mod.tools.cli import checks
from game_mod.tools.launching.game_folder import GameFolder, find_game
from game_mod.tools.shipping import checksums
from game_mod.tools.shipping.installer import install, uninstall
from game_mod.tools.shipping.redaction import redact
from tests.support.machine import add_library, make_bundle, make_game_folder
from tests.tools.shipping.test_installer import contents


@pytest.fixture
def game(tmp_path):
    """A game with the mod in it."""
    game = GameFolder(make_game_folder(tmp_path, LINUX), LINUX)
    install(game, make_bundle(tmp_path, {"python/a": "1"}))
    return game


@pytest.fixture
def drive(tmp_path, monkeypatch):
    """A folder that nothing can be renamed into or out of."""
    (drive := tmp_path / "drive").mkdir()
    rename = os.rename

    def within_a_drive(*both):
        if len({Path(one).parent.resolve().is_relative_to(drive) for one in both}) > 1:
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        rename(*both)

    monkeypatch.setattr(os, "rename", within_a_drive)
    return drive


@pytest.mark.parametrize(
    ("mine", "bundled"), [("notes", "notes"), ("notes", "notes/a"), ("notes/a", "notes")]
)
def test_a_users_file_with_a_name_from_the_bundle_is_kept(game, tmp_path, mine, bundled):
    (game.mod / mine).parent.mkdir(exist_ok=True)
    (game.mod / mine).write_text("mine")
    before = contents(game.path)
    with pytest.raises(ToolError, match=rf"^file_in_the_way.*{mine}"):
        install(game, make_bundle(tmp_path, {bundled: "ours"}))
    assert contents(game.path) == before


def test_an_install_that_has_lost_its_list_is_mended(game, tmp_path):
    (game.mod / checksums.FILE).unlink()
    install(game, make_bundle(tmp_path, {"python/a": "1"}))
    assert checksums.find_wrong(game.mod) == []


def test_a_file_in_place_of_the_mods_folder_is_kept(game, tmp_path):
    uninstall(game)
    game.mod.write_text("mine")
    with pytest.raises(ToolError, match=r"^file_in_the_way"):
        install(game, make_bundle(tmp_path, {}))
    assert game.mod.read_text() == "mine"


def test_a_users_folders_and_links_outlast_an_update_and_an_uninstall(game, tmp_path):
    (game.mod / "empty").mkdir()
    (game.mod / "private").mkdir(mode=0o700)
    (game.mod / "private/link").symlink_to("absent")
    install(game, make_bundle(tmp_path, {"b": "2"}))
    assert not (game.mod / "python").exists()
    assert uninstall(game) == ["private/link"]
    assert sorted(one.name for one in game.mod.iterdir()) == ["empty", "private"]
    assert (game.mod / "private").stat().st_mode & 0o777 == 0o700


def test_a_users_own_list_of_checksums_does_not_make_their_files_ours(game):
    uninstall(game)
    game.mod.mkdir()
    (game.mod / "thesis.tex").write_text("mine")
    checksums.write(game.mod)
    with pytest.raises(ToolError, match=r"^not_installed"):
        uninstall(game)
    assert (game.mod / "thesis.tex").exists()


def test_what_a_killed_install_set_aside_is_kept_if_its_place_is_taken(game, tmp_path):
    (game.mod / "notes").write_text("mine")
    (workshop := game.path / f".{MOD_ID}.installing").mkdir()
    shutil.copytree(game.mod, workshop / "new" / MOD_ID)
    game.mod.rename(workshop / "old")
    game.mod.mkdir()
    with pytest.raises(ToolError, match=r"^file_in_the_way.*installing"):
        install(game, make_bundle(tmp_path, {}))
    assert (workshop / "old/notes").exists()


@pytest.mark.parametrize("linked", ["mods", f"mods/{MOD_ID}"])
def test_the_mods_can_be_on_another_drive(game, drive, tmp_path, linked):
    (game.mod / "notes").write_text("mine")
    (game.path / linked).symlink_to(shutil.move(game.path / linked, drive / "there"))
    install(game, make_bundle(tmp_path, {"b": "2"}))
    assert ((game.path / linked).is_symlink(), (game.mod / "b").read_text()) == (True, "2")
    assert uninstall(game) == ["notes"]
    assert [Path(name).name for name in contents(drive)] == ["notes"]

    (drive / "there").rename(drive / "unplugged")
    with pytest.raises(ToolError, match=r"is a link to .*there, which is not there"):
        install(game, make_bundle(tmp_path, {}))
    assert not (drive / "there").exists()


def test_a_game_that_is_linked_into_a_second_library_is_one_game(user, tmp_path):
    add_library(steam := user / ".local/share/Steam", tmp_path)
    game = make_game_folder(tmp_path, LINUX)
    (steam / "steamapps/common").symlink_to(game.parent)
    assert find_game(None).path == game


@pytest.mark.parametrize("target", ["unplugged", "link"])
def test_a_link_that_leads_nowhere_is_named(user, game, tmp_path, target):
    (link := tmp_path / "link").symlink_to(tmp_path / target)
    add_library(steam := user / ".local/share/Steam", tmp_path / "none")
    (steam / "steamapps/common").symlink_to(link)
    for use in (
        lambda: find_game(None),
        lambda: find_game(link / "game"),
        lambda: install(game, link),
        game_mod.launch(sim=True, folder=link / "games").__enter__,
    ):
        with pytest.raises(ToolError, match=r"is a link to .*, which is not there"):
            use()


def test_a_tilde_in_a_folder_is_the_users_home(user):
    (user / "file").touch()
    with pytest.raises(ToolError, match=f"{user}/file is a file"):
        game_mod.launch(sim=True, folder="~/file").__enter__()


def test_a_token_can_be_kept_on_a_drive_without_hard_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr(os, "link", refuse)
    assert kept_token(tmp_path / "token") == kept_token(tmp_path / "token")


def test_in_wsl_a_windows_game_is_not_taken_for_one_under_proton(user, tmp_path, monkeypatch):
    monkeypatch.setenv("WSL_DISTRO_NAME", "Ubuntu")
    game = make_game_folder(tmp_path, WINDOWS)
    for given in (game, None):
        with pytest.raises(ToolError, match=r"WSL.*Windows' own Python"):
            find_game(given)
    add_library(user / ".local/share/Steam", tmp_path)
    assert find_game(None).is_under_proton


def test_a_report_does_not_name_a_user_whose_home_is_a_link(user, monkeypatch):
    monkeypatch.setenv("LOGNAME", "zmeyer")
    line = f"in /data/{user.name}/Steam, /scratch/zmeyer and D:\\zmeyer\\Games, not /zmeyers"
    assert (
        redact(line) == r"in /data/<user>/Steam, /scratch/<user> and D:\<user>\Games, not /zmeyers"
    )


def test_a_report_replaces_only_an_earlier_report(tmp_path):
    file = tmp_path / "report.md"
    for run in ("first", "second"):
        checks._write(file, f"# Self-test\n{run}\n")
    assert file.read_text() == "# Self-test\nsecond\n"
    file.write_text("mine")
    with pytest.raises(ToolError, match=r"^cannot_write.*exists"):
        checks._write(file, "# Self-test\n")
    assert file.read_text() == "mine"
