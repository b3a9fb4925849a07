"""`game-mod selftest --sweep`: tries all of the game's content, and reports what failed."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from game_mod.home.mends_file import find_mends_file
from game_mod.protocol.errors import ToolError
from game_mod.protocol.printable import safe
from game_mod.tools.cli.arguments import GAME_DIR, named_path, number, number_for
from game_mod.tools.cli.declaring import add, flag, one_of, switch
from game_mod.tools.cli.simulation import simulation, simulation_of
from game_mod.tools.launching.game_folder import find_game
from game_mod.tools.launching.options import SIMULATION
from game_mod.tools.launching.spec import GameSpec
from game_mod.tools.shipping.redaction import redact
from game_mod.tools.shipping.report_file import block, write_report
from game_mod.tools.shipping.selftest import HEADING
from game_mod.tools.sweep import report
from game_mod.tools.sweep.findings import Findings
from game_mod.tools.sweep.store import open_store
from game_mod.tools.sweep.sweep import Sweep
from game_mod.tools.system.progress import Progress

# A real game takes a core, and up to 1.5 GiB.
_GAMES = 2
# This is the mod's own limit on an action that makes no progress.
_HANG_SECONDS = 20
_OWN = ("sim", "game_dir", "only", "games", "hang_seconds", "folder")


def sweep_flags(to: argparse._ActionsContainer) -> None:
    hang = f"a thing fails if the game stands still for this long (default: {_HANG_SECONDS})"
    flags = (
        one_of(GAME_DIR, switch("--sim", "sweep simulated games")),
        flag(
            "--only WHAT",
            "only a kind, a name, or both as in card:NAME; can be repeated",
            action="append",
        ),
        flag("--games N", f"how many run at once (default: {_GAMES})", number_for("games")),
        flag("--hang-seconds S", hang, number(1, 600)),
        flag("--folder D", "keeps the games' logs (default: a temporary folder)", named_path),
    )
    add(flags, to.add_argument_group("with --sweep"))
    simulation(campaign="rare")(to)


def refuse_sweep_flags(options: argparse.Namespace) -> None:
    for name in (*_OWN, *SIMULATION):
        if (value := getattr(options, name)) is not None and value is not False:
            shown = "fault" if name == "faults" else name.replace("_", "-")
            options.complain(f"--{shown} is for a sweep: give --sweep too")


def run_sweep(options: argparse.Namespace) -> None:
    spec, only = _spec_of(options), sorted(options.only or ())
    # In a sandbox the game has another home than ours, and the user's mends are there.
    home = None if options.sim else find_game(options.game_dir).home()
    mends_file = find_mends_file(os.environ, home)
    with open_store((spec.simulator, spec.installed, spec.speed, only)) as store:
        sweep = Sweep(spec, options.games or _GAMES, only, store)
        try:
            sweep.run(options.folder, partial(_progress, sweep.findings))
        except KeyboardInterrupt:
            print("Stopped. The same command plays the rest.", file=sys.stderr)
            raise
        finally:
            if sweep.findings.is_worth_a_report:
                _write(options, sweep.findings, mends_file)
        # Until the report is written, the same command must be able to go on from here.
        if sweep.findings.is_finished:
            store.clear()
    if failed := len(sweep.findings.failures):
        remedy = (
            "If the report gives lines, add them. Anything else can be mended in a clone, with "
            "`game-mod install --editable`. Please attach the report to a bug report."
        )
        raise ToolError("checks_failed", f"{failed} failed", remedy)


def _spec_of(options: argparse.Namespace) -> GameSpec:
    if options.game or options.instance:
        options.complain("a sweep launches games of its own: leave out --game and --instance")
    if options.profile not in (None, "unlocked"):
        options.complain("a sweep needs the profile unlocked")
    given = simulation_of(options, launches=True)
    seconds = options.hang_seconds or _HANG_SECONDS
    # Without the second, the mod would fall back quietly for a renamed member that it can spare.
    settings = {"GAME_MOD_ACTION_TIMEOUT_MS": f"{seconds}000", "GAME_MOD_CHECK_OPTIONAL": "true"}
    spec = GameSpec(hang_seconds=seconds, settings=settings)
    all_content = {"campaign": "rare"} if options.sim else {}
    return spec.given(sim=options.sim, game_dir=options.game_dir, **all_content | given)


@contextmanager
def _progress(findings: Findings, done: int, total: int) -> Iterator[Callable[[str], None]]:
    """These lines name causes too, and people paste them."""
    with Progress(done, total) as progress:
        yield lambda line: progress.step(redact(line, [*findings.secrets]))


def _write(options: argparse.Namespace, findings: Findings, mends_file: Path) -> None:
    summary = block(report.summary(findings, mends_file), findings.secrets)
    things = block(report.every_thing(findings), findings.secrets)
    try:
        write_report(options.report, f"{HEADING}\n\n{summary}\n\n## Each thing\n\n{things}\n")
    finally:
        print(summary)
    print(safe(f"This is also in {options.report}, with a line for each thing."), file=sys.stderr)
