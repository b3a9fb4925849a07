"""Health lists the mods that are on, in a game that a person has started."""

import json
from dataclasses import replace

import pytest

import game_mod
from game_mod.tools.building.platforms import MOD_ID
from tests.support.ascension import TOKEN
from tests.support.simulated import BRISK, launch

pytestmark = pytest.mark.own_process


def health_of(game):
    game.wait_for_mod()
    with game_mod.connect(game.url, token=TOKEN) as client:
        client.decision()
        return client.health()


def test_the_mods_that_load_before_and_after_ours_are_listed_and_a_failed_one_is_not(tmp_path):
    def add_mods(game):
        for manifest in ({"id": "Art", "affects_gameplay": False}, {"id": "zoo", "version": "v2"}):
            (game.mod_folder.parent / f"{manifest['id']}.json").write_text(json.dumps(manifest))
        (game.mod_folder.parent / "lost.json").write_text('{"id": "lost", "has_dll": true}')

    with launch(tmp_path, tamper=add_mods) as game:
        mods = health_of(game).mods
        game.kill()
        game.log_file.unlink()  # It has the loader's error about the failed mod.
    assert {(one.id, one.version, one.affects_gameplay) for one in mods} == {
        ("Art", None, False),
        (MOD_ID, game_mod.__version__, False),
        ("zoo", "v2", True),
    }


def test_a_list_that_cannot_be_read_is_not_passed_off_as_empty(tmp_path):
    with launch(tmp_path, replace(BRISK, without="ModManager.GetLoadedMods")) as game:
        assert health_of(game).mods is None
