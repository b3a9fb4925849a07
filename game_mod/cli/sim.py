"""`game-mod sim`: runs the simulated game until it is told to stop."""

import argparse
import os
import re
import secrets
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import get_args

from game_mod.bundling.errors import ToolError
from game_mod.bundling.simulator import FAULTS, Options, SimulatedGame
from game_mod.bundling.variants import Api


def add_command(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "run the simulated game with the mod installed, until Ctrl-C"
    parser = commands.add_parser("sim", help=summary, description=summary)
    parser.add_argument(
        "--port",
        metavar="P",
        type=_number(1024, 65535),
        help="the port to listen on (default: STS2_RUNTIME_PORT, or 15526)",
    )
    parser.add_argument(
        "--seed", metavar="S", type=seed, help="the seed of every run (default: standard runs)"
    )
    parser.add_argument(
        "--fps",
        metavar="N",
        type=_number(0, 10_000),
        default=Options.fps,
        help="frames a second; 0 is uncapped (default: %(default)s)",
    )
    parser.add_argument(
        "--state-dir",
        metavar="D",
        type=Path,
        help="where the game, its mods and its logs go (default: a temporary folder)",
    )
    parser.add_argument(
        "--api",
        choices=get_args(Api),
        default="baseline",
        help="the version of the game's API to simulate (default: %(default)s)",
    )
    parser.add_argument(
        "--without",
        metavar="TYPE[.MEMBER]",
        action="append",
        default=[],
        help="remove a type or a member from the game, as a patch might; can be repeated",
    )
    parser.add_argument(
        "--fault",
        metavar="NAME[@N]",
        type=_fault,
        action="append",
        default=[],
        help=f"go wrong at the Nth input, or the first; can be repeated: {', '.join(FAULTS)}",
    )
    parser.set_defaults(run=_run)


def seed(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", text):
        raise argparse.ArgumentTypeError("use 1-64 letters, digits, hyphens or underscores")
    return text


def _fault(text: str) -> str:
    name, _, when = text.partition("@")
    if name not in FAULTS:
        raise argparse.ArgumentTypeError(f"use one of {', '.join(FAULTS)}")
    return f"{name}@{_number(1, 10**6)(when or '1')}"


def _number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", text) or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"use a whole number from {least} to {most}")
        return int(text)

    return parse


def _run(options: argparse.Namespace) -> int:
    # Unwind as for Ctrl-C, so that the game quits in order and a temporary folder goes.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    given = {"STS2_RUNTIME_PORT": options.port, "GAME_MOD_SEED": options.seed}
    settings = {name: str(value) for name, value in given.items() if value is not None}
    with ExitStack() as stack:
        state_dir = options.state_dir or Path(
            stack.enter_context(tempfile.TemporaryDirectory(prefix="game-mod-"))
        )
        game = SimulatedGame(state_dir)
        stack.enter_context(game.installed(options.api))
        if "STS2_RUNTIME_TOKEN" not in os.environ:
            settings["STS2_RUNTIME_TOKEN"] = _make_token(state_dir / "token")
        how = Options(
            options.fps, without=",".join(options.without), faults=",".join(options.fault)
        )
        stack.enter_context(game.running(how, settings, quiet=False))
        if status := game.process.wait():
            raise ToolError("game_exited", f"the game ended with status {status}", "See its log.")
    return 0


def _make_token(file: Path) -> str:
    token = secrets.token_urlsafe(24)
    file.unlink(missing_ok=True)
    file.touch(mode=0o600, exist_ok=False)
    file.write_text(token, encoding="utf-8")
    print(f"STS2_RUNTIME_TOKEN is not set, so a token was made for you in {file}", flush=True)
    return token
