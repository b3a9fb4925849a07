"""Finding tools, with the download itself replaced. `make setup` is what really fetches."""

import os
import time

import pytest

from game_mod.protocol.errors import ToolError
from game_mod.tools.building import cache, game_python, toolchain
from game_mod.tools.building.build import compile_c


@pytest.fixture
def fetched(monkeypatch, tmp_path):
    """A machine with no tools and an empty cache; gives the list of what was fetched."""
    specs = []

    async def install(spec, _prefix, _target):
        specs.append(spec)

    for name in ("PATH", "DOTNET_ROOT", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr(toolchain, "_install", install)
    return specs


def fake_dotnet(folder, version):
    dotnet = folder / "dotnet"
    dotnet.write_text(f"#!/bin/sh\necho '{version} [/sdk]'\n")
    dotnet.chmod(0o755)
    return dotnet


def test_an_sdk_that_is_present_is_used(fetched, tmp_path):
    dotnet = fake_dotnet(tmp_path, "9.0.100")
    assert (toolchain.find_dotnet(), fetched) == (dotnet, [])


def test_another_version_is_passed_over_and_the_fetch_happens_once(fetched, tmp_path, capsys):
    fake_dotnet(tmp_path, "8.0.400")
    assert toolchain.find_dotnet() == toolchain.find_dotnet() != tmp_path / "dotnet"
    assert fetched == ["dotnet-sdk 9.*"]
    assert "Fetching the .NET 9 SDK" in capsys.readouterr().err


def test_a_python_without_a_shared_library_gets_that_of_a_bundle(fetched, monkeypatch):
    monkeypatch.setattr(game_python, "_OWN_LIBRARY", "libpython-absent.so")
    monkeypatch.setattr(game_python, "pip_install", lambda *_: None)
    python = game_python.find_python()
    assert python.home.parent == python.packages.parent == cache.cache_folder()
    assert fetched == ["python 3.12.*"]


def test_old_builds_are_pruned_but_not_those_in_use_or_of_another_kind(fetched):
    def fill(name, age):
        folder = cache.cached(name, lambda _: None)
        os.utime(folder / ".complete", (time.time() - age,) * 2)
        return folder

    others = [fill("dotnet-9", 10**7), fill(f"build-{0:016x}-later", 10**7)]
    old = [fill(f"build-{number:016x}", 10**6 - number) for number in range(5)]
    assert [one.exists() for one in old] == [False, False, True, True, True]
    recent = [fill(f"build-{number:016x}", 60) for number in range(5, 10)]
    assert all(one.exists() for one in (*others, *recent))
    assert not any(one.exists() or one.with_suffix(".lock").exists() for one in old)


def test_a_failed_fetch_says_so_and_is_tried_again(fetched, monkeypatch):
    async def fail(_spec, prefix, _target):
        (prefix / "half").touch()
        raise RuntimeError("no route")

    with monkeypatch.context() as patch:
        patch.setattr(toolchain, "_install", fail)
        with pytest.raises(ToolError, match=r"^fetch_failed: .*no route"):
            toolchain.find_dotnet()
    assert not (toolchain.find_dotnet().parents[2] / "half").exists()
    assert len(fetched) == 1


def test_a_missing_compiler_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("CC", "no-such-compiler")
    with pytest.raises(ToolError, match=r"^tool_missing: cannot run no-such-compiler"):
        compile_c(tmp_path / "out")
