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

from game_mod.bundling.errors import ToolError
from game_mod.bundling.simulator import Pace, SimulatedGame


def add_command(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "run the simulated game with the mod installed, until Ctrl-C"
    parser = commands.add_parser("sim", help=summary, description=summary.capitalize() + ".")
    parser.add_argument(
        "--port",
        metavar="P",
        type=_number(1024, 65535),
        help="the port to listen on (default: STS2_RUNTIME_PORT, or 15526)",
    )
    parser.add_argument(
        "--seed", metavar="S", type=seed, help="the seed of every run (default: a random one each)"
    )
    parser.add_argument(
        "--fps",
        metavar="N",
        type=_number(0, 10_000),
        default=Pace.fps,
        help="frames a second; 0 is uncapped (default: %(default)s)",
    )
    parser.add_argument(
        "--state-dir",
        metavar="D",
        type=Path,
        help="where the game, its mods and its logs go (default: a temporary folder)",
    )
    parser.set_defaults(run=_run)


def seed(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", text):
        raise argparse.ArgumentTypeError("use 1-64 letters, digits, hyphens or underscores")
    return text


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
        stack.enter_context(game.installed())
        if "STS2_RUNTIME_TOKEN" not in os.environ:
            settings["STS2_RUNTIME_TOKEN"] = _make_token(state_dir / "token")
        stack.enter_context(game.running(Pace(fps=options.fps), settings, quiet=False))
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
