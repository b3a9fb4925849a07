"""`install --editable`, with a bundle that has the real binaries and borrows the tests' Python."""

import os
import py_compile
import shutil
from contextlib import closing
from pathlib import Path

import pytest

import game_mod
from game_mod.home.clone import IN_THE_GAME, native_sources
from game_mod.tools.building.game_python import find_python
from game_mod.tools.building.layout import install_mod, write_paths
from game_mod.tools.building.platforms import LINUX, MOD_ID, WINDOWS
from game_mod.tools.cli import main
from game_mod.tools.launching.game_folder import GameFolder
from game_mod.tools.launching.installation import install_simulated
from game_mod.tools.learning.own_game import OwnGame, Setup
from game_mod.tools.shipping import checksums, editable
from game_mod.tools.shipping.bundle import NATIVE_SOURCES
from game_mod.tools.shipping.doctor import examine
from tests.support.machine import (
    add_library,
    edit,
    make_bundle,
    make_clone,
    make_game_folder,
    subscribe,
)
from tests.support.shared import ROOT

HEALTH = "game_mod/ingame/profiles/play/health.py"
A_LINE = "python=platform.python_version()"


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    mod, python = install_mod(tmp_path_factory.mktemp("mods")), find_python()
    packages = Path(LINUX.name, "packages")
    for name in IN_THE_GAME:
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / "game_mod" / name, mod / packages / "game_mod" / name, ignore=ignore)
    shutil.copy(ROOT / "game_mod/__init__.py", mod / packages / "game_mod")
    write_paths(mod, python.library, python.home, [packages, python.packages])
    (mod / NATIVE_SOURCES).write_text("\n".join(native_sources(ROOT)))
    checksums.write(mod)
    return shutil.make_archive(tmp_path_factory.mktemp("zip") / "bundle", "zip", mod.parent)


@pytest.fixture
def clone(user):
    return make_clone(user / "my clone é")


@pytest.fixture
def game(user, bundle, monkeypatch):
    """A game with a plain install. Nothing may be built."""
    add_library(user / ".local/share/Steam", user / "editing")
    installed = install_simulated(user / "editing/steamapps/common/Slay the Spire 2")
    monkeypatch.setenv("DOTNET_ROOT", installed.environment["DOTNET_ROOT"])
    monkeypatch.setattr(editable, "bundle", lambda _: pytest.fail("it began to build"))
    game = GameFolder(installed.folder, LINUX)
    shutil.rmtree(game.mod)
    assert main(["install", "--bundle", bundle]) == 0
    return game


def contents(folder):
    return {name: (folder / name).read_bytes() for name in checksums.files_in(folder)}


def said(game, *checks):
    return [f"{one.verdict} {one.detail}" for one in examine(game) if one.check in checks]


def test_an_edit_and_a_restart_change_the_game_and_nothing_else_of_the_clone_counts(
    game, clone, bundle, monkeypatch
):
    for trap in ("trio.py", "System/__init__.py", ".venv/lib/site-packages/pydantic.py"):
        (clone / trap).parent.mkdir(parents=True, exist_ok=True)
        (clone / trap).write_text("raise SystemExit('from the clone')")
    for stray in ("tools/broken.py", "ingame/host copy.py", "ingame/._host.py"):
        (clone / "game_mod" / stray).write_text("(")
    (clone / "game_mod/ingame/.#host.py").symlink_to("nobody@nowhere")
    edit(clone / HEALTH, A_LINE, 'python="first"')
    # Python would trust this bytecode whatever became of its source.
    py_compile.compile(
        clone / HEALTH, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH
    )
    monkeypatch.chdir(clone / "game_mod/ingame")
    assert main(["install", "--editable"]) == 0
    assert said(game, "source", "files", "clone")[1:] == [
        "ok all match their checksums",
        "ok editable: the game runs the Python of ~/my clone é",
        "ok it compiles, and its C and C# are those of the mod",
    ]

    with game_mod.launch() as (launched,):
        with launched.connect() as client:
            versions = client.health().versions
        assert (versions.python, versions.editable) == ("first", "~/my clone é")
        # This is how Notepad saves "Unicode".
        text = (clone / HEALTH).read_text().replace('"first"', '"other"')
        (clone / HEALTH).write_text(text, encoding="utf-16", newline="\r\n")
        (clone / "game_mod/ingame/.#host.py").unlink()
        before = contents(clone)
        launched.restart()
        with launched.connect() as client:
            edited = client.health().versions
            assert (edited.python, edited.clone_digest != versions.clone_digest) == ("other", True)
            assert client.start_run("silent", seed="A").screen == "map"
    # An evaluation refuses to mix the runs of two builds.
    with closing(OwnGame(Setup(sim=False))) as own:
        assert own.start().mends == (f"a clone's Python {edited.clone_digest}",)

    assert main(["install", "--bundle", bundle]) == 0
    assert (said(game, "clone"), list(game.mod.rglob("*.editable"))) == ([], [])
    assert main(["install", "--editable", str(clone)]) == main(["uninstall"]) == 0
    assert (game.copies_of_the_mod(), contents(clone)) == ([], before)


def append(name, text):
    def spoil(clone):
        with (clone / name).open("ab") as file:
            file.write(text)

    return spoil


def prepend(name, text):
    return lambda clone: (clone / name).write_text(text + (clone / name).read_text())


FAULTS = {
    "moved": (lambda clone: clone.rename(clone.with_name("moved")), "clone_missing", "not there"),
    "shim": (append("host_shim/Bridge/Shim.cs", b"class New;"), "clone_mismatch", "Shim.cs"),
    "syntax": (prepend(HEALTH, "\nif\n"), "clone_broken", "health.py, line 2, in the clone"),
    "exit": (prepend("game_mod/__init__.py", "raise SystemExit\n"), "clone_broken", "py, line 1"),
    "late": (prepend(HEALTH, "import numpi\n"), "clone_broken", "health.py, line 1.*numpi"),
    "ABI": (append("abi/game_mod.h", b"int more;"), "clone_mismatch", "abi/game_mod.h"),
    "new C#": (append("host_shim/Bridge/Reading/New.cs", b""), "clone_mismatch", "New.cs"),
    "Latin-1": (append(HEALTH, b"# Zo\xeb"), "clone_broken", "neither UTF-8 nor UTF-16"),
}
ONLY_A_START_SHOWS = ("exit", "late")
# These take the same way through the game as the others, so they need no start of their own.
NOT_STARTED = ("ABI", "new C#", "Latin-1")


@pytest.mark.parametrize("fault", FAULTS)
def test_the_game_doctor_and_install_name_what_is_wrong_with_the_clone(game, clone, fault, capsys):
    spoil, code, words = FAULTS[fault]
    assert main(["install", "--editable", str(clone)]) == 0
    before = contents(game.mod)
    spoil(clone)
    if fault not in ONLY_A_START_SHOWS:
        (found,) = said(game, "clone")
        assert (found.startswith(f"FAIL {code}: "), words in found) == (True, True)
        assert "Zoë" not in found
        assert main(["install", "--editable", str(clone)]) == 1
        assert capsys.readouterr().err.startswith(f"{code}: ")
        assert contents(game.mod) == before
    if fault not in NOT_STARTED:
        # The shim writes this line in a frame, so the game has outlived the fault.
        line = f"Its log says:\n.*The mod is off. {code}: .*{words}.*`game-mod install"
        with pytest.raises(game_mod.ToolError, match=line), game_mod.launch():
            pass


def test_a_clone_from_git_on_windows_suits_the_binaries_of_a_workshop_item(game, clone, user):
    for file in (*clone.glob("abi/*"), *clone.rglob("*.cs")):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    (clone / "host_shim/Bridge/obj").mkdir(exist_ok=True)
    (clone / "host_shim/Bridge/obj/AssemblyInfo.cs").touch()
    before = contents(item := subscribe(user / "editing", game.mod))
    assert main(["uninstall"]) == main(["install", "--editable", str(clone)]) == 0
    assert [one[:2] for one in said(game, "files", "clone")] == ["ok", "ok"]
    assert contents(item) == before


def test_a_bundle_from_before_editable_installs_is_refused(game, clone, user, capsys):
    older = make_bundle(user, {"packages/game_mod/__init__.pyc": ""})
    assert main(["install", "--editable", str(clone), "--bundle", str(older)]) == 1
    assert capsys.readouterr().err.startswith("clone_mismatch: ")


@pytest.mark.parametrize(
    ("place", "platform"),
    [
        ("steamapps/common/Slay the Spire 2/mods/clone", LINUX),
        (f"steamapps/common/Slay the Spire 2/mods/{MOD_ID}", LINUX),
        ("what?", WINDOWS),
        ("dot./clone", WINDOWS),
        (os.fsdecode(b"Zo\xeb"), WINDOWS),
    ],
    ids=ascii,
)
@pytest.mark.usefixtures("user")
def test_a_place_that_the_game_cannot_use_is_refused(tmp_path, place, platform, capsys):
    game, clone = make_game_folder(tmp_path, platform), make_clone(tmp_path / place)
    assert main(["install", "--game-dir", str(game), "--editable", str(clone)]) == 1
    assert capsys.readouterr().err.startswith("clone_unusable: ")
