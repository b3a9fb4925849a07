"""Whatever is wrong with the mod, the game runs on and its log gives the cause and the remedy."""

import re
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from game_mod.tools.building.build import compile_library
from game_mod.tools.launching.simulator import Options
from tests.support.ascension import TOKEN
from tests.support.direct import problem
from tests.support.shared import ROOT
from tests.support.simulated import launch
from tests.support.waiting import eventually

REINSTALL = "Reinstall the mod"


@pytest.fixture
def game(tmp_path):
    """These tests are about the start and the end of a process, so none can borrow a kept one."""
    with launch(tmp_path) as game:
        yield game


def assert_off(game, *texts):
    line = game.wait_for_log("The mod is off.")
    for text in texts:
        assert text in line
    # Freezing is acknowledged from the frame loop, so the loop is still turning.
    with game.frozen():
        assert game.process.poll() is None
    assert game.read_log().count("The mod is off.") == 1
    assert TOKEN not in game.read_log()


def assert_not_listening(game):
    with pytest.raises(ConnectionRefusedError):
        game.gateway.ready()


def set_path(key, value):
    def tamper(game):
        paths = game.mod_folder / "python.paths"
        paths.write_text(re.sub(f"(?m)^{key}=.*", f"{key}={value}", paths.read_text()))

    return tamper


def remove(name):
    return lambda game: (game.mod_folder / name).unlink()


def shadow(module, source):
    """Put a module of ours ahead of the installed one. The path is relative to the mod."""

    def tamper(game):
        (game.mod_folder / "first").mkdir()
        (game.mod_folder / "first" / f"{module}.py").write_text(source)
        paths = game.mod_folder / "python.paths"
        paths.write_text("path=first\n" + paths.read_text())

    return tamper


def library_of_version_2(game):
    abi = shutil.copytree(ROOT / "abi", game.mod_folder / "abi")
    header = abi / "game_mod.h"
    header.write_text(header.read_text().replace("ABI_VERSION 1", "ABI_VERSION 2"))
    compile_library(abi, game.mod_folder / "libgame_mod.so")


BROKEN = {
    "no Python": (set_path("library", "gone/libpython.so"), "python_missing", "gone/libpython.so"),
    "not Python": (set_path("library", "libgame_mod.so"), "python_unusable", "CPython 3.11"),
    "no standard library": (set_path("home", "gone"), "python_broken", "gone"),
    "no packages": (set_path("path", "gone"), "python_import_failed", "game_mod"),
    "no dependency": (shadow("trio", "import lost_one"), "python_import_failed", "lost_one"),
    "an import exits": (shadow("cffi", "raise SystemExit(3)"), "python_import_failed", "Exit"),
    "no pythonnet": (remove("Python.Runtime.dll"), "clr_attach_failed", "Python.Runtime.dll"),
    "no C library": (remove("libgame_mod.so"), "shim_failed", "libgame_mod.so"),
    "no bridge": (remove("GameMod.Bridge.dll"), "shim_failed", "GameMod.Bridge.dll"),
    "no paths": (remove("python.paths"), "shim_failed", "python.paths"),
    "wrong ABI": (library_of_version_2, "abi_mismatch", "expected 1, actual 2"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_installation(tmp_path, fault):
    tamper, code, cause = BROKEN[fault]
    with launch(tmp_path, tamper=tamper) as game:
        assert_off(game, code, cause, REINSTALL)
        assert_not_listening(game)


@pytest.mark.parametrize(
    ("name", "value", "code"),
    [
        ("STS2_RUNTIME_TOKEN", "", "token_missing"),
        ("STS2_RUNTIME_TOKEN", f"{TOKEN} {TOKEN}", "invalid_setting"),
        ("STS2_RUNTIME_PORT", "http", "invalid_setting"),
    ],
)
def test_a_setting_that_keeps_the_listener_off(tmp_path, name, value, code):
    with launch(tmp_path, tamper=lambda _: None, **{name: value}) as game:
        assert_off(game, code, name, "Set it to")
        assert_not_listening(game)


def test_a_port_that_is_taken(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        port = str(squatter.getsockname()[1])
        with launch(tmp_path, tamper=lambda _: None, STS2_RUNTIME_PORT=port) as game:
            assert_off(game, "listen_failed", port, "in use", "change STS2_RUNTIME_PORT")


def test_it_loads_by_the_rules_of_the_loader(game):
    phrases = (
        "Found mod manifest file",
        "Loading assembly DLL",
        "Calling initializer method of type",
        f"Loaded from {game.mod_folder}",
        "Finished mod initialization for",
        "RUNNING MODDED!",
        "is listening on",
    )
    for phrase, line in zip(phrases, game.read_log().splitlines(), strict=True):
        assert phrase in line
    assert [path.name for path in game.mod_folder.rglob("*.json")] == ["sts2_game_mod.json"]
    assert not {"sts2.dll", "GodotSharp.dll"} & {path.name for path in game.mod_folder.rglob("*")}


def test_a_second_start_is_refused_and_the_first_goes_on(tmp_path):
    def list_it_twice(game):
        shutil.copy(game.mod_folder / "sts2_game_mod.json", game.mod_folder / "again.json")

    with launch(tmp_path, tamper=list_it_twice) as game:
        game.wait_for_log("already_started")
        game.wait_for_mod()
        assert game.enter_fight().screen == "combat"


def test_it_ignores_the_players_python_and_takes_any_folder_name(tmp_path):
    (tmp_path / "trio.py").write_text("raise RuntimeError('from PYTHONPATH')")
    misleading = {"PYTHONPATH": str(tmp_path), "PYTHONHOME": str(tmp_path), "LC_ALL": "C"}

    def tamper(game):
        paths = game.mod_folder / "python.paths"
        home = re.search("(?m)^home=(.*)", paths.read_text())[1]
        (game.mod_folder.parents[1] / "pÿthon").symlink_to(home)
        set_path("home", "../../pÿthon")(game)

    with launch(tmp_path / "Jeux vidéo = 游戏", tamper=tamper, **misleading) as game:
        game.wait_for_mod()
        assert game.enter_fight().screen == "combat"


def test_the_game_exits_by_itself_with_a_large_heap_and_clients_connected(game):
    gateway = game.gateway
    idle = socket.create_connection(("127.0.0.1", gateway.port))
    halfway = socket.create_connection(("127.0.0.1", gateway.port))
    halfway.sendall(b"GET /health")
    with idle, halfway:
        game.enter_fight()
        game.command("hoard")
        game.quit()
        assert game.process.returncode == 0  # It was not killed for being late.
        assert idle.recv(1) == b""


def test_a_caller_whose_action_is_running_is_answered_when_the_game_exits(tmp_path):
    with launch(tmp_path, Options(animation_ms=1666)) as game, ThreadPoolExecutor() as pool:
        menu = game.gateway.decision()
        waiting = pool.submit(game.gateway.dispatch, menu, menu["legal_actions"][0])
        eventually(game.inputs)
        game.quit()
        assert game.process.returncode == 0  # It was not killed for being late.
        assert waiting.result().outcome == (503, "unknown", "shutting_down")


def test_every_caller_in_a_full_queue_is_answered_when_the_game_exits(direct, game):
    menu = direct.decision()
    game.command("freeze")
    with ThreadPoolExecutor(16) as pool:
        waiting = [pool.submit(direct.act, menu, menu["actions"][0]["id"]) for _ in range(16)]
        eventually(lambda: "game_mod_queue_depth 16" in direct.get("metrics"))
        game.quit()
        assert {problem(one.result()) for one in waiting} == {(503, "shutting_down", "no")}
    assert game.inputs() == []


def test_the_game_can_exit_while_python_is_still_starting(tmp_path):
    with launch(tmp_path, tamper=shadow("trio", "import time; time.sleep(60)")) as game:
        game.wait_for_log("RUNNING MODDED!")
    assert game.process.returncode == 0
    assert "listening" not in game.read_log()
