"""The `doctor` and `selftest` commands. Their output is safe to paste into a bug report."""

import argparse
import platform
import sys
from pathlib import Path

from game_mod import __version__
from game_mod.protocol.errors import ProblemError, ToolError
from game_mod.tools.cli.arguments import GAME, GAME_DIR, INSTANCE, connect_to, named_path, number
from game_mod.tools.cli.declaring import command, flag, one_of, switch
from game_mod.tools.cli.sweep import refuse_sweep_flags, run_sweep, sweep_flags
from game_mod.tools.launching.game_folder import find_game
from game_mod.tools.shipping.bug_report import make_report
from game_mod.tools.shipping.doctor import examine, examine_mends
from game_mod.tools.shipping.finding import Finding
from game_mod.tools.shipping.redaction import redact
from game_mod.tools.shipping.report_file import require_a_place, write_report
from game_mod.tools.shipping.selftest import HEADING, SelfTest


@command(GAME_DIR, flag("--report FILE", "also write all that a bug report needs", named_path))
def _doctor(options: argparse.Namespace) -> None:
    """Find out why the mod does not work."""
    print(f"game-mod {__version__}, Python {platform.python_version()}, {sys.platform}")
    game, lines = None, []
    try:
        findings = examine(game := find_game(options.game_dir))
    except ToolError as error:
        findings = [
            Finding("FAIL", "game", redact(f"{error.code}: {error.cause}"), redact(error.remedy)),
            *examine_mends(),
        ]
    except OSError as error:
        findings = [Finding("FAIL", "files", redact(str(error)), "See that you may read it.")]
    for verdict, check, detail, remedy in findings:
        lines += [f"{verdict:<5}{check:<10}{detail}", *([f"{'':<15}{remedy}"] if remedy else [])]
    print("\n".join(lines), flush=True)
    if options.report:
        write_report(options.report, make_report(game, lines))
        print(f"The report is in {options.report}", file=sys.stderr)
    if failed := sum(finding.verdict == "FAIL" for finding in findings):
        raise ToolError("checks_failed", f"{failed} failed", "Begin with the first.")


@command(
    GAME,
    INSTANCE,
    one_of(
        flag(
            "--watch SECONDS", "check each screen for this long, while you play", number(1, 86400)
        ),
        switch("--play", "play a throwaway run, from the main menu"),
        switch("--sweep", "launch games, and try all of the game's content in them"),
    ),
    flag("--report FILE", "where to write the report", named_path, default="game-mod-selftest.md"),
    sweep_flags,
    example="--watch 60",
)
def _selftest(options: argparse.Namespace) -> None:
    """Check the mod against the game."""
    require_a_place(options.report, HEADING)
    if options.sweep:
        run_sweep(options)
        return
    refuse_sweep_flags(options)
    with connect_to(options, only_watches=not options.play) as game:
        test = SelfTest(game)
        try:
            if options.play:
                test.play()
            elif options.watch:
                print("Play the game now. Ctrl-C ends this sooner.", flush=True)
                test.watch(options.watch)
        except ProblemError as error:
            test.problems[f"The test could not go on. {error}"] = None
            raise
        finally:
            test.add_failures()
            _write(options.report, "\n".join(test.report()) + "\n")
    if test.problems:
        raise ToolError(
            "checks_failed", "the report lists problems", "Please attach it to a bug report."
        )


def _write(file: Path, report: str) -> None:
    print(report, end="")
    write_report(file, report)
    print(f"This is also in {file}", file=sys.stderr)
