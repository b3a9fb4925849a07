"""Fills a small disk under launched games, and prints what each step gave. It needs `unshare`."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import game_mod
from game_mod.tools.building.build import build

DISK = Path(sys.argv[1])


@contextmanager
def filled(*, but=0):
    with suppress(OSError), (filler := DISK / "filler").open("wb", buffering=0) as file:
        while True:
            file.write(bytes(2**20))
    os.truncate(filler, filler.stat().st_size - but)
    try:
        yield
    finally:
        filler.unlink()


@contextmanager
def step(name):
    try:
        yield
    except game_mod.ToolError as error:
        print(name, error.code)
    else:
        print(name, "ok")


build()
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "none", DISK], check=True)
tempfile.tempdir = str(DISK)
# There is no room for the game's files, or for a part of them, or for its journal.
for room in (0, 2**19, 3 * 2**19):
    with filled(but=room), step("start"), game_mod.launch(sim=True):
        pass
with game_mod.launch(sim=True) as (launched,):
    with launched.reset() as game, filled():
        try:
            game.start_run("ironclad", seed="A")
        except game_mod.GameError as error:
            print("act", error.code)
        with step("reset"):
            launched.reset()
    with step("play"), launched.reset() as game:
        game.start_run("ironclad", seed="A")
    print("restarts", launched.restarts)
    with filled(), step("restart"):
        launched.restart()
print("left", list(DISK.iterdir()))
