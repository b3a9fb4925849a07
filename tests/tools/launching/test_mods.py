"""Which mods a launched game runs."""

import json

import pytest

import game_mod
from game_mod.tools.building.platforms import MOD_ID
from tests.tools.launching.test_launch import launcher

ODD_MANIFESTS = {
    "mods/marked/marked.json": b'\xef\xbb\xbf{"id": "marked"}',
    "mods/wide/wide.json": '{"id": "wide"}'.encode("utf-16"),
    "mods/notes/notes.json": b'{ // "id": "old"\n "id": "notes", /* more */ }',
    "mods/escaped/escaped.json": rb'{"id": "esc\u00e4ped",}',
    "mods/latin/latin.json": b'{"author": "Andr\xe9", "id": "latin"}',
    "mods/a/b/.c/mod_manifest.json": b'{"id": "nested"}',
    "mods/loose.json": b'{"id": "loose"}',
    "mods/needy/needy.json": f'{{"dependencies": [{{"id": "{MOD_ID}"}}], "id": "needy",}}'.encode(),
    "mods_STEAMTEST/123/workshop.json": b'{"id": "workshop"}',
    "mods/broken/broken.json": b'{"id": "bro',
    "mods/data/list.json": b"[1, 2]",
    "mods/data/number.json": b'{"id": 7}',
    "mods/data/deep.json": b"[" * 100_000,
    "mods/data/empty.json": b"",
}
LOADABLE = {"marked", "wide", "notes", "escäped", "latin", "nested", "loose", "needy", "workshop"}


def add(game, manifests):
    for name, content in manifests.items():
        (game / name).parent.mkdir(parents=True, exist_ok=True)
        (game / name).write_bytes(content)


def mods_of(launched):
    with launched.connect() as game:
        return {mod.id for mod in game.health().mods}


def test_only_our_mod_runs_whatever_the_others_look_like(with_unruly, tmp_path):
    add(with_unruly, ODD_MANIFESTS)
    add(tmp_path, {"elsewhere/linked.json": b'{"id": "linked"}'})
    (with_unruly / "mods/linked").symlink_to(tmp_path / "elsewhere")
    with game_mod.launch() as (launched,):
        assert mods_of(launched) == {MOD_ID}
        # Some versions ignore an entry's source, so no entry at all may name our mod.
        settings = json.loads(next(launched.folder.rglob("settings.save")).read_text())
        assert MOD_ID not in {entry["id"] for entry in settings["mod_settings"]["mod_list"]}
        add(with_unruly, {"mods/late/late.json": b'{"id": "late"}'})
        launched.restart()
        assert mods_of(launched) == {MOD_ID}
    assert not (with_unruly / "unruly-has-run").exists()


def test_the_mods_that_are_asked_for_run(with_unruly):
    add(with_unruly, ODD_MANIFESTS)
    with game_mod.launch(mods=sorted(LOADABLE)) as (launched,):
        assert mods_of(launched) == {MOD_ID, *LOADABLE}
    with launcher("--mod", "unruly", "--mod", "wide") as (_, next_game):
        with game_mod.connect(next_game()["url"]) as game:
            assert {mod.id for mod in game.health().mods} == {MOD_ID, "unruly", "wide"}
        assert (with_unruly / "unruly-has-run").exists()


@pytest.mark.parametrize(
    ("manifest", "asked", "error"),
    [
        (b'{"id": "other"}', ["Other"], "(?s)mod_not_found.*Other.*other"),
        (b'{"id": "other", "has_dll": true}', ["other"], "mod_not_loaded.*other"),
        (b'{"id": /* unforeseen */ "other"}', [], "mod_unwanted.*other"),
    ],
    ids=["absent", "failed", "overlooked"],
)
def test_a_game_with_other_mods_than_those_asked_for_is_not_played(
    installed, manifest, asked, error
):
    add(installed, {"mods/other.json": manifest})
    with pytest.raises(game_mod.ToolError, match=error), game_mod.launch(mods=asked):
        pass
