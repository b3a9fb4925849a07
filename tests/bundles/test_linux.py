"""The Linux bundle, from `bundle` to `uninstall`."""

import hashlib
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import game_mod
from game_mod.tools.building.platforms import LINUX, MOD_ID
from game_mod.tools.launching import fleet
from game_mod.tools.launching.launch import LaunchedGame
from game_mod.tools.launching.simulator import Options
from game_mod.tools.launching.spec import GameSpec
from game_mod.tools.learning.bots import greedy as bot
from game_mod.tools.shipping import checksums
from tests.bundles.contents import check_contents
from tests.bundles.steam import (
    add_neighbour,
    clone_with_an_edit,
    command,
    lay_out_game,
    play_a_first_run,
    play_the_demos_run,
    playing,
    succeed,
)
from tests.support.machine import add_library, consent, subscribe
from tests.support.waiting import eventually


def test_installed_through_steam_it_plays_a_run_on_nothing_but_its_own_files(user, tmp_path):
    succeed("bundle", "--platform", "linux-64", cwd=tmp_path)
    (bundle,) = (tmp_path / "dist").iterdir()
    check_contents(bundle)

    add_library(user / ".local/share/Steam", tmp_path / "Jeux vidéo 游戏")
    game, user_data = (
        lay_out_game(tmp_path / "Jeux vidéo 游戏", LINUX),
        user / ".local/share/SlayTheSpire2",
    )
    assert "accept" in succeed("install")
    mod = game / "mods" / MOD_ID
    subprocess.run(["sha256sum", "--quiet", "--check", checksums.FILE], cwd=mod, check=True)
    installed = checksums.files_in(mod)
    for binary in mod.rglob("*.so*"):
        assert (
            max(map(int, re.findall(rb"GLIBC_2\.(\d+)", binary.read_bytes())), default=0) <= 17
        ), binary
    assert "FAIL consent" in command("doctor").stdout

    consent(user_data)
    with playing(
        game, [game / "SlayTheSpire2"], user_data, user_data / "logs/godot.log", {}
    ) as client:
        assert "Problems: none" in succeed("selftest", "--play", cwd=tmp_path)
        play_the_demos_run(client)
        assert "answers" in succeed("doctor")
        for refused in (command("install"), command("uninstall")):
            assert (refused.returncode, refused.stderr.split(":")[0]) == (1, "game_running")
        (pid,) = re.findall(r'"pid": (\d+)', succeed("list", "--json"))
        with open(f"/proc/{pid}/maps") as maps:  # noqa: PTH123
            borrowed = {line.split()[-1] for line in maps if " /" in line and str(game) not in line}
        assert [
            one
            for one in borrowed
            if re.search("python|libsqlite|libffi|coreclr|libz|libssl", one.rpartition("/")[2])
        ] == []
    assert checksums.files_in(mod) == installed

    kept = {file: file.read_bytes() for file in (user / ".local/share/sts2-game-mod").glob("[jt]*")}
    succeed("install")
    succeed("uninstall")
    assert list((game / "mods").iterdir()) == []
    assert len(kept) >= 2
    assert {file: file.read_bytes() for file in kept} == kept


def test_the_workshops_item_plays_and_is_launched_and_then_gives_way_to_a_clone(
    release, user, tmp_path
):
    names = checksums.files_in(release.item)
    assert [name for name in names if name.lower().endswith(".json")] == [f"{MOD_ID}.json"]
    # An uploader on Windows would merge names that differ in case, and Steam keeps no links.
    paths = {path.as_posix() for name in names for path in (Path(name), *Path(name).parents)}
    assert len({path.lower() for path in paths}) == len(paths)
    assert not any(path.is_symlink() for path in release.item.rglob("*"))

    add_library(user / ".local/share/Steam", library := tmp_path / "Jeux vidéo 游戏")
    game, user_data = lay_out_game(library, LINUX), user / ".local/share/SlayTheSpire2"
    item = subscribe(library, release.item, f"3000000001/{MOD_ID}")
    consent(user_data)
    with_steam = (game, [game / "SlayTheSpire2", "steam"], user_data, user_data / "logs/godot.log")
    with playing(*with_steam, {}) as client:
        play_the_demos_run(client)
        assert re.search("(?s)the Steam Workshop.*answers", succeed("doctor"))
    with game_mod.launch() as (launched,), launched.connect() as client:
        assert client.start_run("silent", seed="A").screen == "map"
    assert not (game / "mods").exists()

    assert "overrides" in succeed("install", "--editable", clone_with_an_edit(user / "clone"))
    with playing(*with_steam, {}) as client:
        assert client.health().versions.python == "edited"
    assert "already_started" not in with_steam[-1].read_text()
    assert "unsubscribe" in succeed("uninstall")
    assert (checksums.files_in(item), checksums.find_wrong(item)) == (names, [])


@pytest.mark.parametrize("neighbour_is_first", [True, False])
def test_beside_a_mod_that_uses_openssl_a_fresh_profile_plays_a_full_run(
    user, tmp_path, neighbour_is_first
):
    add_library(user / ".local/share/Steam", tmp_path / "library")
    game, user_data = lay_out_game(tmp_path / "library", LINUX), user / ".local/share/SlayTheSpire2"
    succeed("install")
    add_neighbour(game, tmp_path)
    consent(user_data)
    log, start = user_data / "logs/godot.log", [game / "SlayTheSpire2"]
    if neighbour_is_first:
        (game / "hash-now").touch()
    with playing(
        game, start, user_data, log, {}, campaign="full", profile="fresh", time_scale=20
    ) as client:
        (game / "hash-now").touch()
        eventually(lambda: hashlib.sha256(b"\0").hexdigest() in log.read_text())
        printed = log.read_text()
        assert (
            printed.index("neighbour's hash") < printed.index("is listening")
        ) == neighbour_is_first
        (pid,) = re.findall(r'"pid": (\d+)', succeed("list", "--json"))
        maps = Path(f"/proc/{pid}/maps").read_text().splitlines()
        openssl = [line for line in maps if "libcrypto" in line]
        assert openssl
        assert [line for line in openssl if str(game) in line] == []
        play_a_first_run(client)
    assert "Refused input" not in log.read_text()


@pytest.mark.parametrize("api", ["0.111", "0.114"])
def test_launched_at_the_default_speed_it_plays_a_seeded_run_of_real_length(user, tmp_path, api):
    add_library(user / ".local/share/Steam", tmp_path / "library")
    lay_out_game(tmp_path / "library", LINUX, api)
    succeed("install")
    # `launch()` would do the same, but has no way to tell a real game about campaigns.
    spec = replace(GameSpec().given(sim=False), simulator=Options(campaign="full"))
    with fleet.running(spec, 1, tmp_path / "games") as (supervisor,):
        launched = LaunchedGame(supervisor)
        with launched.reset() as client:
            state, decisions, has_arrows = client.start_run("ironclad", seed="DEMO"), 0, False
            while state.screen != "ending":
                state, decisions = client.act(state, bot.choose(state)), decisions + 1
                has_arrows |= state.screen == "combat" and bool(state.observation.fight.arrows)
            health = client.health()
        assert launched.restarts == 0
    run = state.observation.run
    print(f"{api}: {decisions} decisions, to floor {run.floor}")
    assert (run.seed, run.mode, run.floor) == ("DEM0", "custom", 48)
    assert (health.status, health.failures, health.notes) == ("ready", (), ())
    assert (health.tuning.speed, health.versions.python[:4]) == ("instant", "3.12")
    assert has_arrows == (api == "0.114")
    assert (
        re.findall(r"\[(?:WARN|ERROR)\].*", (launched.folder / "logs/godot.log").read_text()) == []
    )
