"""Fakes a user's home folder, with Steam and the files by which the game is recognised."""

import json
import shutil
import tempfile
from pathlib import Path

import platformdirs
import pytest

from game_mod.tools.building.platforms import LINUX, MOD_ID
from game_mod.tools.shipping import checksums
from tests.support.shared import ROOT


@pytest.fixture
def user(tmp_path, monkeypatch):
    """Return a fresh home folder. The tests still use the real cache of tools."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(platformdirs.user_cache_path()))
    home = tmp_path / "Zoë 玩家"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    for name in ("GAME_MOD_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    return home


def add_library(steam, library):
    (steam / "steamapps").mkdir(parents=True, exist_ok=True)
    escaped = str(library).replace("\\", "\\\\").replace('"', '\\"')
    listing = f'"libraryfolders"\n{{\n\t"1"\n\t{{\n\t\t"path"\t\t"{escaped}"\n\t}}\n}}\n'
    (steam / "steamapps/libraryfolders.vdf").write_text(listing)


def make_game_folder(library, platform):
    game = library / "steamapps/common/Slay the Spire 2"
    (game / platform.data_folder).mkdir(parents=True)
    (game / platform.data_folder / "sts2.dll").touch()
    (game / "release_info.json").write_text('{"version": "v0.107.1"}')
    return game


def consent(user_data, *, to_mods=True, to_ours=True):
    listed = [{"id": MOD_ID, "source": "mods_directory", "is_enabled": to_ours}]
    account = user_data / "steam/76561198000000001"
    account.mkdir(parents=True, exist_ok=True)
    settings = {"mod_settings": {"mods_enabled": to_mods, "mod_list": listed}}
    (account / "settings.save").write_text(json.dumps(settings))


def make_bundle(folder, files, platform=LINUX):
    """A zip that has the form of a bundle."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in (files | {platform.library: "", f"{MOD_ID}.json": "{}"}).items():
            (file := Path(scratch, MOD_ID, name)).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        checksums.write(Path(scratch, MOD_ID))
        return Path(shutil.make_archive(folder / "bundle", "zip", scratch))


def subscribe(library, content, place="3000000001"):
    """Put an item where Steam does, which keeps neither links nor modes. Return its folder."""
    item = library / "steamapps/workshop/content/2868840" / place
    return shutil.copytree(content, item, copy_function=shutil.copyfile)


def make_clone(folder):
    """Copy what an editable install reads of this checkout."""
    for name in ("game_mod", "abi", "host_shim/Bridge", "host_shim/Entry"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


def edit(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))
