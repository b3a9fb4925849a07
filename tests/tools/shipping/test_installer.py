"""Finding the game, and changing its folder, with a small bundle of the test's own."""

import os
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from game_mod.protocol.errors import ToolError
from game_mod.tools.building.platforms import LINUX, MOD_ID, WINDOWS
from game_mod.tools.launching.game_folder import GameFolder, find_game
from game_mod.tools.shipping import checksums
from game_mod.tools.shipping.installer import install, uninstall
from tests.support.machine import add_library, make_bundle, make_game_folder


@pytest.fixture
def game(tmp_path):
    return GameFolder(make_game_folder(tmp_path, LINUX), LINUX)


def contents(folder):
    return {name: (folder / name).read_bytes() for name in checksums.files_in(folder)}


@pytest.mark.parametrize(
    "steam", [".local/share/Steam", ".var/app/com.valvesoftware.Steam/.local/share/Steam"]
)
@pytest.mark.parametrize("platform", [LINUX, WINDOWS])
def test_the_game_is_found_in_any_library_of_any_steam(user, tmp_path, steam, platform):
    with pytest.raises(ToolError, match=r"^game_not_found"):
        find_game(None)
    library = tmp_path / 'other "drive" é'
    add_library(user / steam, library)
    (user / ".steam").mkdir()
    (user / ".steam/root").symlink_to(user / steam)
    path = make_game_folder(library, platform)
    assert find_game(None) == GameFolder(path, platform)
    make_game_folder(user / steam, platform)
    with pytest.raises(ToolError, match=r"^several_games"):
        find_game(None)


def test_a_wrong_folder_and_macos_each_get_their_message(game, tmp_path, monkeypatch):
    for near in (game.path / "mods", game.path.parent):
        with pytest.raises(ToolError, match=r"^not_the_game.*Did you mean .*Slay the Spire 2\?"):
            find_game(near)
    with pytest.raises(ToolError, match=r"^not_the_game.*Browse local files"):
        find_game(Path(__file__))
    (tmp_path / "SlayTheSpire2.app").mkdir()
    with pytest.raises(ToolError, match=r"^unsupported_platform.*macOS"):
        find_game(tmp_path)
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(ToolError, match=r"^unsupported_platform.*macOS"):
        find_game(None)


def test_an_update_and_an_uninstall_take_our_files_and_leave_all_others(game, tmp_path):
    install(game, make_bundle(tmp_path, {"old/a.pyc": "1", "b": "1"}))
    (game.mod / "old/notes.txt").write_text("mine")
    (game.mod.parent / "other.dll").write_text("another mod")
    install(game, make_bundle(tmp_path, {"b": "2"}))
    now = contents(game.mod)
    assert (now["b"], now["old/notes.txt"], "old/a.pyc" in now) == (b"2", b"mine", False)

    with (game.mod / checksums.FILE).open("a") as listing:
        listing.write(f"{'0' * 64}  ../other.dll\n{'0' * 64}  {game.mod.parent / 'other.dll'}\n")
    assert uninstall(game) == ["old/notes.txt"]
    assert list(contents(game.mod.parent)) == ["other.dll", f"{MOD_ID}/old/notes.txt"]
    with pytest.raises(ToolError, match=r"^not_installed"):
        uninstall(game)


def test_an_install_with_python_at_its_top_is_updated_without_remains(game, tmp_path):
    """That is the layout of release 0.1.0 at a6c8256."""
    names = ("python/lib/os.pyc", "packages/game_mod/__init__.pyc", "licences/sts2-game-mod.txt")
    install(game, make_bundle(tmp_path, dict.fromkeys(names, "")))
    assert game.copies_of_the_mod() == [game.mod]
    install(game, make_bundle(tmp_path, {f"{LINUX.name}/{name}": "" for name in names}))
    assert [one.name for one in game.mod.iterdir() if one.is_dir()] == [LINUX.name]


def spoil(bundle):
    with (
        zipfile.ZipFile(bundle) as sound,
        zipfile.ZipFile(bundle.with_name("spoilt"), "w") as spoilt,
    ):
        for name in sound.namelist():
            spoilt.writestr(name, b"x" if name.endswith("/b") else sound.read(name))
    return bundle.with_name("spoilt")


@pytest.mark.parametrize(
    "wrong",
    [
        lambda folder: folder / "none.zip",
        lambda folder: Path(__file__),
        lambda folder: make_bundle(folder, {}, WINDOWS),
        lambda folder: spoil(make_bundle(folder, {"b": "2"})),
    ],
)
def test_a_bad_bundle_changes_nothing(game, tmp_path, wrong):
    install(game, make_bundle(tmp_path, {"b": "1"}))
    before = contents(game.path)
    with pytest.raises(ToolError, match=r"^bad_bundle"):
        install(game, wrong(tmp_path))
    assert contents(game.path) == before


@pytest.mark.parametrize("failing", ["old", MOD_ID])
def test_a_failure_at_either_rename_leaves_the_older_install(game, tmp_path, monkeypatch, failing):
    install(game, make_bundle(tmp_path, {"b": "1"}))
    before, rename = contents(game.path), Path.rename

    def fail_once(path, target):
        if target.name != failing:
            return rename(path, target)
        monkeypatch.undo()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "rename", fail_once)
    with pytest.raises(ToolError, match=r"^install_failed.*No space"):
        install(game, make_bundle(tmp_path, {"b": "2"}))
    assert contents(game.path) == before


def test_an_install_that_was_killed_between_its_renames_loses_nothing(game, tmp_path):
    install(game, make_bundle(tmp_path, {"b": "1"}))
    (game.mod / "notes.txt").write_text("mine")
    (workshop := game.path / f".{MOD_ID}.installing").mkdir()
    game.mod.rename(workshop / "old")
    install(game, make_bundle(tmp_path, {"b": "2"}))
    assert (contents(game.mod)["notes.txt"], workshop.exists()) == (b"mine", False)


def test_missing_permission_has_its_own_message():
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        game, bundle = GameFolder(make_game_folder(folder, LINUX), LINUX), make_bundle(folder, {})
        game.path.chmod(0o555)
        user = os.geteuid()
        os.seteuid(user or 65534)  # root may do anything
        try:
            with pytest.raises(ToolError, match=r"^no_permission"):
                install(game, bundle)
        finally:
            os.seteuid(user)
