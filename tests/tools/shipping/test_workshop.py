"""The uploader's folder, and a mod that Steam has put in place, with small bundles."""

import json
import os
import re
import shutil

import pytest

import game_mod
from game_mod.protocol.errors import ToolError
from game_mod.tools.building.platforms import LINUX, MANIFEST, MOD_ID, WINDOWS
from game_mod.tools.cli import main
from game_mod.tools.launching.game_folder import GameFolder
from game_mod.tools.launching.installation import find_installed, install_simulated
from game_mod.tools.launching.second_folder import second_folders
from game_mod.tools.shipping import checksums
from game_mod.tools.shipping.doctor import examine
from game_mod.tools.shipping.installer import install
from game_mod.tools.shipping.workshop import make_workspace
from tests.support.machine import add_library, consent, make_bundle, make_game_folder, subscribe
from tests.support.shared import ROOT

IMAGE = ROOT / "docs/pictures/viewer.png"


def release(folder, shared=lambda _: "same", own="own"):
    bundles = [
        make_bundle(
            folder,
            {f"{one.name}/{own}": "", "python.paths": f"home={one.name}\n", "b": shared(one)},
            one,
        ).rename(folder / f"{one.name}.zip")
        for one in (LINUX, WINDOWS)
    ]
    make_workspace(folder / "workshop", bundles, IMAGE)
    return folder / "workshop"


def contents(folder):
    return {name: (folder / name).read_bytes() for name in checksums.files_in(folder)}


@pytest.fixture
def content(tmp_path):
    content = release(tmp_path) / "content"
    (content / MANIFEST).write_text(json.dumps({"version": game_mod.__version__}))
    checksums.write(content)
    return content


@pytest.fixture
def game(user, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    add_library(user / ".local/share/Steam", user / "library")
    game = GameFolder(make_game_folder(user / "library", LINUX), LINUX)
    (game.path / "SlayTheSpire2").touch(0o755)
    consent(game.user_data())
    return game


def said(game, *checks):
    found = [one for one in examine(game) if one.check in checks]
    return "\n".join(f"{one.verdict} {one.detail} {one.remedy}" for one in found)


def switch(game, **sources):
    listed = [{"id": MOD_ID, "source": name, "is_enabled": on} for name, on in sources.items()]
    (file,) = game.user_data().rglob("settings.save")
    file.write_text(json.dumps({"mod_settings": {"mods_enabled": True, "mod_list": listed}}))


def test_a_new_item_is_private_and_a_later_release_updates_it(tmp_path):
    folder = release(tmp_path, own="older")
    assert json.loads((folder / "workshop.json").read_text())["visibility"] == "private"
    assert (folder / "image.png").stat().st_size < 1e6
    assert not (folder / "mod_id.txt").exists()
    (folder / "previews").mkdir()
    kept = {"mod_id.txt": b"3000000001\r\n", "previews/mine.png": b"mine"}
    for name, data in kept.items():
        (folder / name).write_bytes(data)

    release(tmp_path)
    assert kept.items() <= contents(folder).items()
    # To name the visibility again would hide an item that has been made public.
    assert set(json.loads((folder / "workshop.json").read_text())) == {
        "title", "description", "changeNote", "tags", "dependencies", "contentDescriptors",
    }  # fmt: skip
    now = contents(folder / "content")
    assert set(now) == {
        MANIFEST, checksums.FILE, "python.paths", "b",
        "linux-64/own", LINUX.library, "win-64/own", WINDOWS.library,
    }  # fmt: skip
    assert now["python.paths"] == b"home=linux-64\nhome=win-64\n"
    assert set(checksums.read(folder / "content")) == set(now) - {checksums.FILE}


def test_bundles_that_disagree_leave_nothing_to_upload(tmp_path):
    folder = release(tmp_path)
    with pytest.raises(ToolError, match=r"^bad_bundle: the bundles differ in b"):
        release(tmp_path, shared=lambda one: one.name)
    assert not (folder / "workshop.json").exists()


@pytest.mark.parametrize("library", ["library", ".local/share/Steam"])
@pytest.mark.parametrize("place", ["3000000001", f"3000000001/{MOD_ID}"])
def test_doctor_checks_the_workshops_copy(game, content, user, library, place):
    item = subscribe(user / library, content, place)
    assert said(game, "source", "files").splitlines() == [
        f"ok the Steam Workshop, in ~/{item.relative_to(user)} ",
        "ok all match their checksums ",
    ]
    assert "note" not in said(game, "version")
    assert game.has_mod_at(str(item))
    assert game.has_mod_at("Z:" + str(item).replace("/", "\\"))

    (item / MANIFEST).write_text('{"version": "9.9.9"}')
    assert "note the Workshop's copy is 9.9.9, and this command" in said(game, "version")
    assert said(game, "files").startswith(f"FAIL 1 missing or changed, such as {MANIFEST}")
    assert "subscribe again" in said(game, "files")


def test_doctor_follows_the_games_list_of_mods_to_the_copy_that_loads(game, content, user):
    item = subscribe(user / "library", content)
    switch(game, mods_directory=True, steam_workshop=False)
    assert said(game, "consent").startswith("FAIL this mod is switched off")

    install(game, make_bundle(user, {"b": "1"}))
    (item / "b").unlink()
    assert "note it overrides the Workshop's copy in ~/library" in said(game, "source")
    assert "FAIL" not in said(game, "files", "consent")

    switch(game, mods_directory=False, steam_workshop=True)
    assert said(game, "source").startswith("ok the Steam Workshop")
    assert said(game, "files").startswith("FAIL 1 missing")


def test_a_launched_game_is_given_the_mends_in_the_games_own_home(game, content, user):
    subscribe(user / "library", content)
    environment = find_installed(None, with_other_mods=False).environment
    assert environment == {"GAME_MOD_MEMBERS_FILE": str(game.home() / "members.toml")}


def test_install_and_uninstall_leave_steams_files_and_say_so(game, content, user, capsys):
    item = subscribe(user / "library", content)
    assert main(["install", "--bundle", str(make_bundle(user, {"b": "1"}))]) == 0
    assert f"This overrides the Workshop's copy in {item}" in capsys.readouterr().out
    assert find_installed(None, with_other_mods=False).folder == game.path

    assert main(["uninstall"]) == 0
    assert f"from {item}. To remove it, unsubscribe" in capsys.readouterr().out
    second = find_installed(None, with_other_mods=False).folder
    before = contents(game.path)
    assert main(["uninstall"]) == 1
    out, error = capsys.readouterr()
    assert re.search("(?m)^from_workshop: .*unsubscribe", error)
    assert (str(second) in out, second.exists()) == (True, False)
    assert (contents(item), contents(game.path)) == (contents(content), before)

    second = find_installed(None, with_other_mods=False).folder
    shutil.rmtree(item)
    assert (main(["uninstall"]), second.exists(), main(["uninstall"])) == (0, False, 1)


def test_no_command_follows_a_link_into_steams_files(game, content, user, capsys):
    game.mod.parent.mkdir()
    game.mod.symlink_to(item := subscribe(user / "library", content))
    for command in (["uninstall"], ["install", "--bundle", str(make_bundle(user, {"b": "1"}))]):
        assert main(command) == 1
        assert re.match("from_workshop: .*Remove the link", capsys.readouterr().err)
    assert contents(item) == contents(content)


@pytest.mark.parametrize("updated", ["item", "game"])
def test_an_update_by_steam_reaches_the_next_launch_and_no_running_game(
    game, content, user, updated
):
    def folder():
        return find_installed(None, with_other_mods=False).folder

    item = subscribe(user / "library", content)
    first = folder()
    assert folder() == first
    file, copy = (
        (item / "b", f"mods/{MOD_ID}/b")
        if updated == "item"
        else (game.path / "SlayTheSpire2", "SlayTheSpire2")
    )
    old = file.read_text()
    file.write_text("updated")
    assert ((first / copy).read_text(), (folder() / copy).read_text()) == (old, "updated")


def test_a_launched_game_has_the_workshops_mod_and_those_asked_for(user, tmp_path, monkeypatch):
    add_library(user / ".local/share/Steam", library := tmp_path / "Abonné")
    installed = install_simulated(library / "steamapps/common/Slay the Spire 2")
    monkeypatch.setenv("DOTNET_ROOT", installed.environment["DOTNET_ROOT"])
    game = GameFolder(installed.folder, LINUX)
    subscribe(library, game.mod)
    shutil.rmtree(game.mod)
    for name in ("wanted", "unwanted"):
        (game.mod.parent / f"{name}.json").write_text(json.dumps({"id": name}))
    before = contents(library)

    with game_mod.launch(mods=["wanted"]) as (launched,), launched.connect() as client:
        assert {mod.id for mod in client.health().mods} == {MOD_ID, "wanted"}
        assert client.start_run("silent", seed="A").screen == "map"
        assert main(["uninstall"]) == 1
        (second,) = second_folders(game)
        assert os.access(second / "SlayTheSpire2", os.X_OK)
    main(["uninstall"])
    assert (second_folders(game), contents(library)) == ([], before)
