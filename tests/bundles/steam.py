"""A user's machine: Steam, and in it the simulated game laid out as the real one."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import game_mod
from game_mod.home.folder import find_homes
from game_mod.home.records import running_games
from game_mod.tools.building.build import build, build_game, compile_c, dotnet_build
from game_mod.tools.building.platforms import WINDOWS
from game_mod.tools.building.toolchain import fetch, find_dotnet
from game_mod.tools.building.variants import DEFAULT_API
from game_mod.tools.launching.simulator import Options
from game_mod.tools.learning.bots import greedy as bot
from tests.support.machine import edit, make_clone, make_game_folder
from tests.support.servers import GAME_MOD
from tests.support.shared import ROOT

_VERDICT = re.compile(r"\[game-mod\] (?!Loaded from)")


def lay_out_game(library, platform, api=DEFAULT_API):
    """With a .NET of its own, which is what makes an application self-contained."""
    game = make_game_folder(library, platform)
    data, is_windows = game / platform.data_folder, platform is WINDOWS
    if is_windows:
        dotnet = fetch("dotnet-runtime-9-win-64", "dotnet-runtime 9.*", ".NET for Windows", WINDOWS)
    else:
        dotnet = find_dotnet().parent
    runtime = max(dotnet.glob("**/shared/Microsoft.NETCore.App/9.*"))
    shutil.copytree(runtime, data, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.json"))
    shutil.copy(max(dotnet.glob("**/host/fxr/9.*/*hostfxr.*")), data)
    for assembly in (build() / "game/data").glob("*.dll"):
        shutil.copy(assembly, data)
    shutil.copy(build_game(api), data)
    included = [{"name": "Microsoft.NETCore.App", "version": runtime.name}]
    options = {
        "includedFrameworks": included,
        "configProperties": {"System.Globalization.Invariant": True},
    }
    (data / "sts2.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))
    flags = [f'-DDATA="{platform.data_folder}"', "-Wno-pedantic", *["-municode"] * is_windows]
    executable = game / f"SlayTheSpire2{'.exe' * is_windows}"
    compile_c(
        executable,
        *flags,
        Path(__file__).with_name("executable.c"),
        target=platform if is_windows else None,
    )
    return game


def add_neighbour(game, scratch):
    """A mod that is loaded before ours."""
    source = shutil.copytree(Path(__file__).with_name("neighbour"), scratch / "source")
    for name in ("Directory.Build.props", "global.json", "nuget.config"):
        shutil.copy(ROOT / "host_shim" / name, source)
    dotnet_build(source, scratch / "built", f"-p:GameData={build() / 'game/data'}")
    (folder := game / "mods/neighbour").mkdir()
    shutil.copy(scratch / "built/bin/Neighbour/release/neighbour.dll", folder)
    (folder / "neighbour.json").write_text(json.dumps({"id": "neighbour", "has_dll": True}))


def command(*arguments, cwd=None, program=GAME_MOD):
    result = subprocess.run([program, *arguments], capture_output=True, text=True, cwd=cwd)
    assert "Traceback" not in result.stderr, result.stderr
    return result


def succeed(*arguments, **options):
    result = command(*arguments, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@contextmanager
def playing(game, start, user_data, log, environment, **options):
    """With no Python to be found, and a PYTHONPATH that would break one. Yields a client."""
    trap = game / "trap"
    trap.mkdir(exist_ok=True)
    for module in ("encodings", "trio", "game_mod"):
        (trap / f"{module}.py").write_text("raise SystemExit('from PYTHONPATH')")
    misled = {"PYTHONPATH": str(trap), "PYTHONHOME": str(trap), "PATH": str(trap)}
    settings = {"HOME": os.environ["HOME"], "STS2_RUNTIME_PORT": "0", "GAME_MOD_SEED": "DEMO"}
    arguments = [
        *start,
        *Options(fps=500, counted_fps=60, animation_ms=33, **options).arguments(user_data),
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    environment = misled | settings | environment
    with subprocess.Popen(
        arguments, cwd=game, env=environment, errors="replace", **pipes
    ) as process:
        try:
            printed = ""
            while not _VERDICT.search(printed) and (line := process.stdout.readline()):
                printed += line
            assert " is listening on " in printed, printed
            with game_mod.connect() as client:
                yield client
            process.stdin.close()
            assert process.wait(20) == 0
        finally:
            process.kill()
    assert "[ERROR]" not in log.read_text(encoding="utf-8")
    assert running_games() == []
    # The host raises no ProcessExit, yet the mod has stopped in good order.
    for home in find_homes():
        assert list(home.glob("games/*.json")) == list(home.glob("journal-*-wal")) == []


def play_the_demos_run(client):
    state, decisions = client.decision(), 0
    while state.screen != "ending":
        state, decisions = client.act(state, bot.choose(state)), decisions + 1
    assert (state.observation.screen.won, decisions) == (True, 137)
    assert (client.health().status, client.health().versions.python[:4]) == ("ready", "3.12")


def clone_with_an_edit(folder):
    """A game that runs this clone says in health that its Python is "edited"."""
    health = make_clone(folder) / "game_mod/ingame/profiles/play/health.py"
    edit(health, "platform.python_version()", '"edited"')
    return folder


def play_a_first_run(client):
    """From a fresh profile's first screen, through the summary and the timeline, to the menu."""
    state, floor, met = client.decision(), 0, set()
    while not (floor and state.screen == "main_menu"):
        state = client.act(state, bot.choose(state))
        floor = state.observation.run.floor if state.observation.run else floor
        met.add(getattr(state.observation.screen, "id", None))
    assert (floor, state.observation.screen.characters) == (48, ("IRONCLAD", "SILENT"))
    assert met >= {"NCombatRulesFtue", "treasure", "timeline", "unlock"}
    assert (client.health().status, client.health().failures) == ("ready", ())
