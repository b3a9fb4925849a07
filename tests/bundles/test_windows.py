"""The Windows bundle under Wine, laid out as Proton has it."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters, stdio_client

import game_mod
from game_mod.home.records import running_games
from game_mod.tools.building.build import compile_c
from game_mod.tools.building.cache import cache_folder
from game_mod.tools.building.platforms import MOD_ID, WINDOWS
from game_mod.tools.launching.logs import MOST_BYTES
from game_mod.tools.learning.bots import greedy as bot
from game_mod.tools.shipping import checksums, private_python
from tests.bundles.bare import BareMachine
from tests.bundles.contents import check_contents
from tests.bundles.steam import (
    clone_with_an_edit,
    command,
    lay_out_game,
    play_the_demos_run,
    playing,
    succeed,
)
from tests.support.machine import add_library, consent, subscribe
from tests.support.waiting import eventually
from tests.tools.launching.other_mods import build_unruly

WINE = shutil.which("wine")
# Wine's server opens the sockets and files of its programs, so one must not outlive its sandbox
# or serve a program in another.
STOP_WINE = "wineserver --kill; wineserver --wait"


@pytest.fixture
def library(user, tmp_path):
    library = tmp_path / "Jeux vidéo 游戏"
    add_library(user / ".local/share/Steam", library)
    return library


@pytest.fixture
def wine(library):
    """The environment for a prefix of the test's own."""
    assert WINE, "Install Wine."
    prefix = library / "steamapps/compatdata/2868840/pfx"
    prefix.mkdir(parents=True)
    environment = {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mshtml=",
        "USER": "steamuser",
        "LANG": "C.UTF-8",
    }
    setting_up = os.environ | environment | {"WINEDLLOVERRIDES": "mscoree,mshtml="}
    subprocess.run([WINE, "winecfg", "-v", "win10"], env=setting_up, check=True)
    if not (stand_in := prefix / "drive_c/windows/system32/bcryptprimitives.dll").exists():
        source = Path(__file__).with_name("process_prng.c")
        compile_c(stand_in, "-shared", source, "-ladvapi32", target=WINDOWS)
    yield environment
    subprocess.run(["wineserver", "--kill"], env=os.environ | environment)


@pytest.fixture
def in_windows(release, wine, tmp_path):
    """The command and environment for `game-mod` in Windows' Python, from the release's wheel."""
    pip, packages = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "packages"
    wanted = [
        "--platform=win_amd64",
        "--python-version=3.12",
        "--only-binary=:all:",
        "--no-compile",
    ]
    # pip judges markers by the system that it runs on, and would leave out the last two.
    wanted += [f"{release.wheel}[mcp]", "pywin32", "colorama"]
    subprocess.run([*pip, "install", "--target", packages, *wanted], check=True)
    # A player's Python is not in our cache, which the bare machine hides.
    prefix = shutil.copytree(private_python.fetch_python(WINDOWS), tmp_path / "python")
    found = {"PACKAGES": f"Z:{packages}", "WINEPATH": f"Z:{prefix / 'Library/bin'}"}
    # pywin32 needs its .pth file read, and Python's own _wmi calls a function that Wine 8 lacks.
    main = (
        "import os, site, sys; site.addsitedir(os.environ['PACKAGES']); "
        "sys.modules['_wmi'] = None; from game_mod.tools.cli import main; sys.exit(main())"
    )
    return [WINE, str(prefix / "python.exe"), "-c", main], os.environ | wine | found


@pytest.fixture
def windows_command(in_windows, tmp_path):
    command, environment = in_windows

    def run(*arguments):
        result = subprocess.run(
            [*command, *arguments],
            env=environment,
            cwd=tmp_path,
            input="",
            capture_output=True,
            errors="replace",
        )
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run


async def take_a_step_through_mcp(command, environment):
    server = StdioServerParameters(command=command[0], args=[*command[1:], "mcp"], env=environment)
    # Under Wine 8, Python does not start with a file for a standard stream.
    async with Client(stdio_client(server, errlog=subprocess.PIPE)) as client:
        turn = (await client.call_tool("state")).structured_content
        assert "error" not in turn, turn
        on = {"state_id": turn["state_id"], "action": turn["actions"][0]}
        return (await client.call_tool("act", on)).structured_content


def install_on_a_bare_machine(game, in_windows, folder):
    """Install as a player on Windows does, with Steam's folder in the registry."""
    command, environment = in_windows
    steam = ["/v", "SteamPath", "/d", f"Z:{game.parents[2]}"]
    subprocess.run(
        [WINE, "reg", "add", r"HKCU\Software\Valve\Steam", *steam], env=environment, check=True
    )
    local = Path(environment["WINEPREFIX"], "drive_c/users/steamuser/AppData/Local")
    cache = local / "sts2-game-mod/Cache"
    bare = BareMachine(folder, [cache_folder(), cache], environment, stop=STOP_WINE)
    bare.check_what_it_lacks(command[:2], f"Z:{cache}")
    installed = bare.run([*command, "install"])
    assert "Installed for win-64" in installed.stdout, installed.stderr


@contextmanager
def running(command, environment):
    """Yield a function that waits for the program's next line. The program is killed in the end."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=environment, **pipes) as process:

        def next_line():
            line = process.stdout.readline()
            assert line, process.stderr.read()
            return line

        try:
            yield next_line
        finally:
            process.kill()


@contextmanager
def launching(game, in_windows, *options):
    command, environment = in_windows
    command = [*command, "launch", "--json", "--game-dir", f"Z:{game}", *options]
    with running(command, environment) as next_line:
        yield lambda: json.loads(next_line())
    eventually(lambda: running_games() == [], 0.1)


def launch_and_kill_the_launcher(game, in_windows):
    """Windows has its own variables for the user data, and its own way to tie a game to us."""
    with launching(game, in_windows) as next_game, game_mod.connect(next_game()["url"]) as client:
        assert client.health().tuning.may_change_user_data
        assert client.start_run("silent", seed="A").screen == "map"


def test_installed_through_steam_it_plays_a_run_and_is_found_from_both_sides(
    release, library, wine, in_windows, windows_command, tmp_path
):
    succeed("bundle", "--platform", "win-64", cwd=tmp_path)
    (bundle,) = (tmp_path / "dist").iterdir()
    names = check_contents(bundle)
    assert len({name.lower() for name in names}) == len(names)

    game = lay_out_game(library, WINDOWS)
    mod, there = game / "mods" / MOD_ID, ("--game-dir", f"Z:{game}")
    assert "win-64" in succeed("install")
    installed, listed = checksums.files_in(mod), checksums.read(mod)
    succeed("uninstall")
    install_on_a_bare_machine(game, in_windows, tmp_path)
    assert checksums.read(mod) == listed
    profile = Path(wine["WINEPREFIX"], "drive_c/users/steamuser")
    consent(profile / "AppData/Roaming/SlayTheSpire2")
    user_data = r"C:\users\steamuser\AppData\Roaming\SlayTheSpire2"
    # Wine's own script needs the system's programs; what runs in it sees Windows' PATH alone.
    start = ["/usr/bin/env", "PATH=/usr/bin:/bin", WINE, game / "SlayTheSpire2.exe"]
    log = profile / "AppData/Roaming/SlayTheSpire2/logs/godot.log"
    with playing(game, start, user_data, log, wine) as client:
        play_the_demos_run(client)
        assert "answers" in succeed("doctor")
        assert command("uninstall").stderr.startswith("game_running")
        assert " ending\n" in windows_command("state").stdout
        doctor = windows_command("doctor")
        assert (doctor.returncode, "carries a sound one for win-64" in doctor.stdout) == (0, True)
        assert "game_running" in windows_command("uninstall", *there).stderr
        assert anyio.run(take_a_step_through_mcp, *in_windows)["status"] == "settled"
        assert not client.health().lease_bound
    assert (profile / "AppData/Local/sts2-game-mod").stat().st_mode & 0o777 == 0o700
    launch_and_kill_the_launcher(game, in_windows)
    assert checksums.files_in(mod) == installed

    assert windows_command("install", *there, "--bundle", f"Z:{bundle}").returncode == 0
    assert checksums.find_wrong(mod) == []
    assert windows_command("uninstall", *there).returncode == 0
    assert list((game / "mods").iterdir()) == list(game.glob(".*")) == []

    # A prefix is slow to make, so this one also serves for the Workshop's item and for a clone.
    item, with_steam = subscribe(library, release.item), (game, [*start, "steam"], user_data, log)
    with playing(*with_steam, wine) as client:
        state = client.decision()
        while state.screen != "rewards":
            state = client.act(state, bot.choose(state))
        assert "the Steam Workshop" in succeed("doctor")
    launch_and_kill_the_launcher(game, in_windows)
    assert "the launcher's folder" in windows_command("uninstall", *there).stdout
    succeed("install", "--editable", clone_with_an_edit(tmp_path / "Zoë's clone 克隆"))
    with playing(*with_steam, wine) as client:
        assert client.health().versions.python == "edited"
    assert checksums.files_in(item) == checksums.files_in(release.item)


HOLD_THE_LOGS = """
import pathlib, sys
logs = pathlib.Path(sys.argv[1])
held = [file.open() for file in logs.iterdir()]
try:
    (logs / "godot.log").rename(logs / "moved.log")
except PermissionError:
    print("held", flush=True)
    sys.stdin.read()
"""


def test_a_launched_game_is_kept_within_its_limits_while_its_logs_are_held_open(
    library, in_windows, tmp_path
):
    game, (command, environment) = lay_out_game(library, WINDOWS), in_windows
    succeed("install")
    shutil.copytree(build_unruly(tmp_path), game / "mods/unruly")
    logs = tmp_path / "games/game-1/logs"
    options = ("--mod", "unruly", "--memory-mib", "800", "--hang-seconds", "3600")
    with launching(game, in_windows, *options, "--folder", f"Z:{logs.parents[1]}") as next_game:
        assert next_game()["restarts"] == 0
        with running([*command[:3], HOLD_THE_LOGS, f"Z:{logs}"], environment) as next_line:
            assert next_line().strip() == b"held"
            (game / "grow").touch()
            with game_mod.connect(next_game()["url"]) as client:
                assert {mod.id for mod in client.health().mods} == {MOD_ID, "unruly"}
                assert client.start_run("silent", seed="A").screen == "map"
            assert "its limit of 800 MiB" in (logs / "godot.previous.log").read_text()
        # Wine 8 cannot free a part of a file, so it stands for a disk without sparse files.
        (game / "flood").touch()
        assert next_game()["restarts"] == 2
        assert "its log passed 256 MiB" in (logs / "godot.previous.log").read_text()
        assert max(file.stat().st_size for file in logs.iterdir()) <= MOST_BYTES
